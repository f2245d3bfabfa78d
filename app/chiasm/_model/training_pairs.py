"""Finds the training pairs that are to be removed, in all of a model's corpora."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from chiasm._model.corpora import Corpus, Removed
from chiasm._model.exact_matches import ExactMatches
from chiasm._model.folder import Folder
from chiasm._translate.memory.entries import Entry
from chiasm.base.errors import InputError
from chiasm.text.encoded import Text, spellings


class TrainingPairs:
    """Pairs that have been removed already are not found."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._corpora = folder, Corpus.all_in(folder)
        self._indexes = {str(corpus.index.name): corpus.index for corpus in self._corpora}
        self.entry_of = folder.entry_maker()

    def matching(self, wanted: Entry) -> list[Removed]:
        """If `wanted` has no target, any will do."""
        return [*self._indexed(wanted.source.parts, wanted.target), *self._skipped(wanted)]

    def at(self, name: str, line: int) -> list[Removed]:
        """The pair on this line, and its copies."""
        if name not in self._indexes:
            remedy = f"Its corpora are {', '.join(self._indexes)}."
        elif pair := self._indexes[name].pair(line):
            return [*self._indexed(pair[0], pair[1])]
        else:
            remedy = "If training skipped that pair, name it by its source sentence."
        raise InputError(f"The model has no pair at {name}:{line}. Nothing was removed. {remedy}")

    def again(self, old: Removed) -> list[Removed]:
        """Finds an earlier model's pair, whose detokenised text may not give the same tokens."""
        return self.matching(self.entry_of(old.source, old.target)) or [*self._respelled(old)]

    def _indexed(self, source: Sequence[str], target: Sequence[str]) -> Iterator[Removed]:
        for name, index in self._indexes.items():
            for line in index.lines_with(source):
                pair = index.pair(line)
                if pair and line not in index.removed and (not target or pair[1] == [*target]):
                    yield self._written(name, int(index.lines.searchsorted(line)))

    def _skipped(self, wanted: Entry) -> Iterator[Removed]:
        """A pair that was too long or lopsided for the index is still an exact match."""
        stored = self._memory
        for entry in stored(wanted.key, "", wanted.line, wanted.source.text) if stored else ():
            assert entry.origin
            name, line = entry.origin
            is_wanted = not wanted.target or entry.target == wanted.target
            if is_wanted and not self._indexes[name].pair(line):
                yield Removed(name, line, entry.line, entry.text)

    def _respelled(self, old: Removed) -> Iterator[Removed]:
        """The pairs that differ from this one only in spacing and case."""
        wanted = [_squeezed(old.source), _squeezed(old.target)]
        for name, lengths in self._lengths.items():
            for number in np.flatnonzero((lengths == [*map(len, wanted)]).all(axis=1)).tolist():
                pair = self._written(name, number)
                if [_squeezed(pair.source), _squeezed(pair.target)] == wanted:
                    yield pair

    def _written(self, name: str, number: int) -> Removed:
        source, target = (text.sentence(number) for text in self._texts[name])
        texts = self.entry_of.source.render(source).text, self.entry_of.target.render(target).text
        return Removed(name, int(self._indexes[name].lines[number]), *texts)

    @cached_property
    def _memory(self) -> ExactMatches | None:
        has_one = "memory" in self._folder.files
        return ExactMatches(self._folder, self._corpora, self.entry_of) if has_one else None

    @cached_property
    def _texts(self) -> dict[str, tuple[Text, Text]]:
        """Each corpus in whole tokens, since the next training may split compounds otherwise."""
        indexes = self._indexes.values()
        sources, targets = (
            [index.texts[side].split([index.size, 0])[0] for index in indexes] for side in (0, 1)
        )
        if "tokens" in self._folder.files:
            self._folder.verify("tokens")
            sources = Text.load(self._folder.file("tokens")).split(i.size for i in indexes)
        return dict(zip(self._indexes, zip(sources, targets, strict=True), strict=True))

    @cached_property
    def _lengths(self) -> dict[str, NDArray[np.int64]]:
        """The squeezed lengths of each pair's two sides."""
        return {name: np.column_stack([*map(_lengths, own)]) for name, own in self._texts.items()}


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("’", "'").casefold()


def _lengths(text: Text) -> NDArray[np.int64]:
    words = [len(_squeezed(word)) for word in spellings(text.vocabulary)]
    table = np.array([0] * (len(text.vocabulary) - len(words)) + words, np.int32)
    return text.sums(table).astype(np.int64)
