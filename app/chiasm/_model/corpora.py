"""A model's training corpora. Each has an index and a language model, with weights of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from chiasm._model.components import Component
from chiasm._model.folder import Folder, Writer
from chiasm._model.migration import read_memory
from chiasm._model.removals import Removals
from chiasm._native import SENTENCE_END, LanguageModel
from chiasm._translate.memory.store import Store
from chiasm.decoder.system import Lm
from chiasm.grammar.extract.index import Index
from chiasm.lm.models import load_lm
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, spellings


@dataclass(frozen=True)
class Corpus:
    """The first corpus's features have the plain names, and the others' end in their own."""

    number: int
    index: Index
    lm: LanguageModel | None

    @classmethod
    def all_in(cls, folder: Folder) -> list[Self]:
        found, hidden = [], Removals.of(folder).hidden
        for number, (name, _) in enumerate(folder.corpora):
            lines = {place.line for place in hidden if place.corpus == name}
            index = Index.load(folder.file(f"index{number or ''}"), name, lines)
            lm = f"lm{number or ''}"
            has_lm = lm in folder.files or not number
            found.append(cls(number, index, folder.loaded(load_lm, lm) if has_lm else None))
        return found

    def writers(self) -> dict[str, Writer]:
        """A KenLM model has no writer, since its file is copied."""
        lm = {f"lm{self.number or ''}": self.lm.save} if isinstance(self.lm, NgramTable) else {}
        return {f"index{self.number or ''}": self.index.save, **lm}

    @property
    def name(self) -> str:
        return str(self.index.name)

    @property
    def suffix(self) -> str:
        return f"_{self.name}" if self.number else ""

    @property
    def lms(self) -> list[Lm]:
        names = f"LanguageModel{self.suffix}", f"LanguageModel_OOV{self.suffix}"
        return [Lm(self.lm, *names)] if self.lm else []


def writers_of(
    corpora: Sequence[Corpus], components: Iterable[Component[Any]]
) -> dict[str, Writer]:
    every = [*(corpus.writers() for corpus in corpora), *(own.writers() for own in components)]
    return {role: write for writers in every for role, write in writers.items()}


def corpus_store(folder: Folder) -> Store | None:
    """The corpora's pairs, if the model keeps them."""
    if "memory" not in folder.files:
        return None
    return read_memory(folder.file("memory"), folder.preprocessors()[0], folder.corpora)


def source_tokens(folder: Folder, corpora: Sequence[Corpus]) -> list[Text]:
    """Each corpus's source in whole tokens. Its index has compounds split."""
    texts = [corpus.index.texts[0].part(slice(0, corpus.index.size)) for corpus in corpora]
    if "tokens" not in folder.files:
        return texts
    folder.verify("tokens")
    stored = Text.load(folder.file("tokens")).split(map(len, texts))
    return [*map(_filled, stored, texts)]


def tokens_writer(tokens: Text, parts: Text) -> Writer:
    """A sentence with no split word is left empty, since the index has it."""

    def sums(text: Text) -> NDArray[np.uint64]:
        words = map(str.encode, spellings(text.vocabulary, first=0))
        return text.sums(np.array([*map(xxh3_64_intdigest, words)], np.uint64))

    is_split = sums(tokens) != sums(parts)
    split, ends = tokens.select(is_split).compacted(), np.flatnonzero(~is_split)
    words = np.insert(split.words, split.starts[ends - np.arange(len(ends))], SENTENCE_END)
    return Text(split.vocabulary, words).save


def _filled(stored: Text, parts: Text) -> Text:
    is_own = stored.lengths > 0
    both = stored.select(is_own) + parts.select(~is_own)
    is_own = np.repeat(is_own, np.where(is_own, stored.lengths, parts.lengths) + 1)
    words = np.empty_like(both.words)
    words[is_own], words[~is_own] = np.split(both.words, [np.count_nonzero(is_own)])
    return Text(both.vocabulary, words)
