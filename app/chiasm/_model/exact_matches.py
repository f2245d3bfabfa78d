"""Looks a sentence up among a model's training pairs."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from chiasm._model.corpora import Corpus, listed_corpora
from chiasm._model.folder import Folder
from chiasm._translate.memory.corpus import CorpusMemory
from chiasm._translate.memory.entries import Entry, EntryMaker


class ExactMatches:
    def __init__(self, folder: Folder, corpora: Sequence[Corpus], entry_of: EntryMaker) -> None:
        self._memory = CorpusMemory.load(folder.file("memory"))
        self._corpora, self._entry_of = corpora, entry_of
        self._starts = [0, *accumulate(lines for _, lines in listed_corpora(folder.settings))][:-1]

    def __call__(self, key: int, context: str, line: str, plain: str) -> Iterator[Entry]:
        for record in self._memory.find(key, context, line):
            corpus = bisect(self._starts, record.number) - 1
            index, number = self._corpora[corpus].index, record.number - self._starts[corpus] + 1
            if number not in index.removed:
                entry = self._entry_of(record.source or plain, record.target)
                links = pair[2] if (pair := index.pair(number)) else ()
                origin = str(index.name), number
                yield replace(entry, links=links, origin=origin, context=record.context)
