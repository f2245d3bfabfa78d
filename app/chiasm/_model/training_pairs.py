"""Finds training pairs by their text or their place, in all of a model's corpora."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from chiasm._model.corpora import Corpus, corpus_store, source_tokens
from chiasm._model.development import stored_development_set
from chiasm._model.folder import Folder
from chiasm._model.removals import Place, hash_of, hashes_of, readings, squeezed_words
from chiasm._translate.memory.entries import Entry
from chiasm.base.errors import InputError
from chiasm.formats.parallel_text import Pair
from chiasm.text.encoded import Text
from chiasm.text.sentence import PLACEHOLDER

# In a place, this stands for the development set. No corpus has this name.
_DEVELOPMENT = ""


class TrainingPairs:
    """A pair is always found with its copies, which have its hash. Hidden pairs are found too.

    If only pairs with some `sources` will be sought, most of the index need not be hashed.
    """

    def __init__(self, folder: Folder, sources: Iterable[str] | None = None) -> None:
        self._folder, self._corpora = folder, Corpus.all_in(folder)
        self._store, self._own = corpus_store(folder), folder.preprocessors()[0].conventions
        self._hashes: dict[tuple[str, int], str] = {}
        self._copies = defaultdict[str, list[tuple[str, int]]](list)
        self._translations = defaultdict[str, list[str]](list)
        for corpus, line, source, target in self._indexed(sources):
            self._add(corpus, line, source, target)
        # A pair that was too long or lopsided for the index is still in the memory.
        indexed = {
            (c.name, line) for c in self._corpora if self._store for line in c.index.lines.tolist()
        }
        for entry in self._store or ():
            if entry.source and (entry.corpus, entry.line) not in indexed:
                self._add_text(str(entry.corpus), entry.line, entry.source, entry.target)
        lines, references = stored_development_set(folder) or ([], [[]])
        for line, (source, wanted) in enumerate(zip(lines, references[0], strict=True), 1):
            if not any(own in self._copies for own in hashes_of(source, wanted or "", self._own)):
                self._add_text(_DEVELOPMENT, line, source, wanted or "")

    def matching(self, wanted: Pair) -> set[Place]:
        """If `wanted` has no target, any will do. Only the memory knows the case of a source."""
        key, hashes = Entry.of(wanted, text := self._folder.preprocessors()[0]).key, set[str]()
        for entry in self._store.with_key(key) if self._store else ():
            if (place := (str(entry.corpus), entry.line)) not in self._hashes:
                self._add_text(*place, wanted.source, entry.target)  # It was stored without one.
            hashes.add(self._hashes[place])
        if not hashes and {*text.units(wanted.source)} == {PLACEHOLDER}:
            return set()  # Any lone placeholder, such as a file's path, has this hash.
        if wanted.target:
            return self.with_hashes(hashes_of(wanted.source, wanted.target, self._own))
        return self.with_hashes(hashes) if hashes else self.with_source(wanted.source)

    def with_source(self, source: str) -> set[Place]:
        """The source may be in any case."""
        found = (self._translations[own] for own in readings(source, self._own))
        return self.with_hashes(chain.from_iterable(found))

    def at(self, name: str, line: int) -> set[Place]:
        if name not in (names := [corpus.name for corpus in self._corpora]):
            remedy = f"Its corpora are {', '.join(names)}."
        elif (name, line) in self._hashes:
            return self.with_hashes([self._hashes[name, line]])
        else:
            remedy = "Training may have skipped it, or it has been removed."
        raise InputError(f"The model has no pair at {name}:{line}. Nothing was removed. {remedy}")

    def with_hashes(self, hashes: Iterable[str]) -> set[Place]:
        return {Place(c, line, own) for own in hashes for c, line in self._copies.get(own, ())}

    def _indexed(self, sources: Iterable[str] | None) -> Iterator[tuple[str, int, str, str]]:
        before, after = self._folder.preprocessors()
        lengths = [len(own) + 1 for source in sources or () for own in readings(source, self._own)]
        texts = source_tokens(self._folder, self._corpora)
        for corpus, tokens in zip(self._corpora, texts, strict=True):
            targets = corpus.index.texts[1].part(slice(0, len(tokens)))
            tables = squeezed_words(tokens, before), squeezed_words(targets, after)
            sizes = tokens.sums(np.array(list(map(len, tables[0])), np.int32))
            chosen = np.isin(sizes, lengths) | (sources is None)
            sides = map(_joined, (tokens.select(chosen), targets.select(chosen)), tables)
            for line, f, e in zip(corpus.index.lines[chosen].tolist(), *sides, strict=True):
                yield corpus.name, line, f, e

    def _add_text(self, corpus: str, line: int, source: str, target: str) -> None:
        self._add(corpus, line, readings(source, self._own)[0], readings(target, self._own)[0])

    def _add(self, corpus: str, line: int, source: str, target: str) -> None:
        self._hashes[place := (corpus, line)] = own = hash_of(source, target)
        self._copies[own].append(place)
        self._translations[source].append(own)


def _joined(text: Text, table: NDArray[np.object_]) -> Iterator[str]:
    for block in text.blocks():
        yield from "".join(table[block.words]).split("\n")[:-1]
