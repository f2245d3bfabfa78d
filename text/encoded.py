"""Tokenised text as integers."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END, Vocabulary
from chiasm.base.arrays import ArrayFormat
from chiasm.base.files import StrPath, read_lines, shared_length
from chiasm.base.work import Workers, is_cluster, map_in_order

_FORMAT = ArrayFormat("tokenised text", version=1)

_BATCH_LINES = 10_000


@dataclass(frozen=True)
class Text:
    """Sentences end to end in `words`, each followed by `SENTENCE_END`."""

    vocabulary: Vocabulary
    words: NDArray[np.int32]

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Self:
        vocabulary, words = Vocabulary(), array("i")
        for sentence in sentences:
            words.extend(vocabulary.add_all(sentence))
            words.append(SENTENCE_END)
        return cls(vocabulary, np.frombuffer(words, np.int32))

    @classmethod
    def tokenized(
        cls, lines: Iterable[str], tokenize: Callable[[str], Sequence[str]], workers: Workers
    ) -> Self:
        """A cluster takes batches of lines. Threads would gain nothing, since this is Python."""
        if not is_cluster(workers):
            return cls.of(map(tokenize, lines))
        rest, vocabulary = iter(lines), Vocabulary()
        batches = iter(lambda: list(islice(rest, _BATCH_LINES)), [])
        texts = map_in_order(lambda batch: Text.of(map(tokenize, batch)), batches, workers)
        words = [text.renumbered(vocabulary.add) for text in texts]
        return cls(vocabulary, np.concatenate([np.zeros(0, np.int32), *words]))

    @classmethod
    def read(cls, path: StrPath, encoding: str = "utf-8") -> Self:
        """A file of one sentence a line, with any white space between tokens."""
        return cls.of(line.split() for line in read_lines(path, encoding))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        arrays = _FORMAT.load(path)[0]
        return cls(Vocabulary(arrays["vocabulary"]), arrays["words"])

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, {"vocabulary": self.vocabulary.to_array(), "words": self.words})

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each sentence starts in `words`, and last the size of `words`."""
        return np.concatenate([[0], np.flatnonzero(self.words == SENTENCE_END) + 1])

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts) - 1

    def counts(self) -> NDArray[np.int64]:
        """How often each id of the vocabulary occurs, `SENTENCE_END` included."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(counts, self.words, 1)  # bincount would copy the text into 64 bits.
        return counts

    def frequencies(self) -> Counter[str]:
        """How often each word occurs, if it does."""
        counts = self.counts()[FIRST_WORD:].tolist()
        return +Counter(dict(zip(spellings(self.vocabulary), counts, strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.vocabulary.to_array(), self.words)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __add__(self, other: "Text") -> "Text":
        """Both texts, in a vocabulary that numbers this one's words as before."""
        if not len(other):
            return self
        vocabulary = Vocabulary(self.vocabulary.to_array())
        return Text(vocabulary, np.concatenate([self.words, other.renumbered(vocabulary.add)]))

    def renumbered(self, id_of: Callable[[str], int]) -> NDArray[np.int32]:
        """The words in the ids of another vocabulary."""
        ids = np.arange(len(self.vocabulary), dtype=np.int32)
        ids[FIRST_WORD:] = list(map(id_of, spellings(self.vocabulary)))
        return ids[self.words]

    def compacted(self, spelling: Callable[[str], str] = str) -> "Text":
        """The text in a new vocabulary of only the words that occur, each spelled anew."""
        vocabulary, ids = Vocabulary(), np.arange(len(self.vocabulary), dtype=np.int32)
        seen = FIRST_WORD + np.flatnonzero(self.counts()[FIRST_WORD:])
        ids[seen] = vocabulary.add_all([spelling(self.vocabulary[word]) for word in seen.tolist()])
        return Text(vocabulary, self.words if np.array_equal(ids[seen], seen) else ids[self.words])

    def respelled(self, spelling: Callable[[str], str]) -> "Text":
        """Like `compacted`, but a text in which no word changes stays as it is."""
        is_same = all(spelling(word) == word for word in spellings(self.vocabulary))
        return self if is_same else self.compacted(spelling)

    def expansion(self, parts_of: Callable[[str], list[str]]) -> tuple[NDArray[np.int32], "Text"]:
        """Replaces each token by its parts. Returns how many each has, and the new text."""
        vocabulary, occurs = Vocabulary(), self.counts() > 0
        parts = [[word] for word in range(FIRST_WORD)] + [
            vocabulary.add_all(parts_of(self.vocabulary[word])) if occurs[word] else []
            for word in range(FIRST_WORD, len(self.vocabulary))
        ]
        sizes = np.array(list(map(len, parts)), np.int32)
        table = np.fromiter(chain.from_iterable(parts), np.int32)
        # Each token's parts are a run of the table.
        repeats = sizes[self.words]
        shifts = (np.cumsum(sizes, dtype=np.int32) - sizes)[self.words]
        shifts -= np.cumsum(repeats, dtype=np.int32) - repeats
        words = table[np.arange(repeats.sum(), dtype=np.int32) + np.repeat(shifts, repeats)]
        return repeats, Text(vocabulary, words)

    def sentence(self, number: int) -> list[str]:
        ids = self.words[self.starts[number] : self.starts[number + 1] - 1]
        return [self.vocabulary[word] for word in ids.tolist()]

    def sentences(self) -> Iterator[list[str]]:
        return map(self.sentence, range(len(self)))

    def split(self, sizes: Iterable[int]) -> list["Text"]:
        """Runs of this many sentences each, which share the vocabulary."""
        ends = self.starts[list(accumulate(sizes))]
        return [Text(self.vocabulary, words) for words in np.split(self.words, ends[:-1])]

    def spread(self, words: int) -> NDArray[np.bool_]:
        """Chooses evenly spaced sentences that have about this many words, or else all."""
        share = min(1, words / len(self.words))
        return np.asarray(np.diff(np.ceil(share * np.arange(len(self) + 1))) > 0)

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        """The sentences where `chosen` is true, with the same vocabulary."""
        return type(self)(self.vocabulary, self.words[np.repeat(chosen, self.lengths + 1)])


def matching(*named: tuple[StrPath, Text]) -> list[Text]:
    """Texts that must match line for line, without the blank lines that some have at the end."""
    count = shared_length(*((name, text.lengths.tolist()) for name, text in named))
    return [Text(text.vocabulary, text.words[: text.starts[count]]) for _, text in named]


def read_sides(source: StrPath, target: StrPath, encoding: str = "utf-8") -> tuple[Text, Text]:
    """Two tokenised files that match line for line."""
    sources, targets = matching(*((path, Text.read(path, encoding)) for path in (source, target)))
    return sources, targets


def spellings(vocabulary: Vocabulary, first: int = FIRST_WORD) -> list[str]:
    """Its words in order, from the id `first`: by default, all but the reserved ones."""
    return [vocabulary[word] for word in range(first, len(vocabulary))]


def _unpickled(vocabulary: NDArray[np.uint8], words: NDArray[np.int32]) -> Text:
    return Text(Vocabulary(vocabulary), words)
