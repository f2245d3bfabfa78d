"""Tokenised text as integers."""

import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, islice, pairwise, starmap
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END, Vocabulary
from chiasm.base.arrays import ArrayFormat
from chiasm.base.files import StrPath, read_lines, shared_length
from chiasm.base.lazy import cached_property
from chiasm.base.spilling import gathered, slices
from chiasm.base.work import Workers, is_cluster, map_in_order

# Version 1 has plain `words`, and version 2 `deflated` ones. Under version 3 of the manifest, a
# model leaves out the sentences that its index has.
_FORMAT = ArrayFormat("tokenised text", version=2)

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
        """Tokenises lines, in batches on a cluster. Threads would gain nothing under the GIL."""
        rest, vocabulary = iter(lines), Vocabulary()
        batches = iter(lambda: list(islice(rest, _BATCH_LINES)), [])
        workers = workers if is_cluster(workers) else 1
        texts = map_in_order(lambda batch: Text.of(map(tokenize, batch)), batches, workers)
        return cls(vocabulary, gathered((t.renumbered(vocabulary.add) for t in texts), np.int32))

    @classmethod
    def read(cls, path: StrPath, encoding: str = "utf-8") -> Self:
        """A file of one sentence a line, with any white space between tokens."""
        return cls.of(line.split() for line in read_lines(path, encoding))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, _):
            words = arrays["words"] if "words" in arrays else _inflated(arrays["deflated"])
            return cls(Vocabulary(arrays["vocabulary"]), words)

    def save(self, path: StrPath) -> None:
        deflated = gathered((np.frombuffer(b, np.uint8) for b in _deflated(self.words)), np.uint8)
        _FORMAT.save(path, {"vocabulary": self.vocabulary.to_array(), "deflated": deflated})

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each sentence starts in `words`, and last the size of `words`."""
        return sentence_starts(self.words[block] for block in slices(len(self.words)))

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts) - 1

    @property
    def sentence_numbers(self) -> NDArray[np.int64]:
        """For each place in `words`, the sentence that it belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths + 1)

    def counts(self) -> NDArray[np.int64]:
        """How often each id of the vocabulary occurs, `SENTENCE_END` included."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        for block in slices(len(self.words)):
            np.add.at(counts, self.words[block], 1)
        return counts

    def frequencies(self) -> Counter[str]:
        """How often each word occurs, if it does."""
        return frequencies_of(self.vocabulary, self.counts())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.vocabulary.to_array(), self.words)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __add__(self, other: "Text") -> "Text":
        """Both texts, in a vocabulary that numbers this one's words as before."""
        if not len(other):
            return self
        vocabulary = Vocabulary(self.vocabulary.to_array())
        return Text(vocabulary, gathered([self.words, other.renumbered(vocabulary.add)], np.int32))

    def renumbered(self, id_of: Callable[[str], int]) -> NDArray[np.int32]:
        """The words in the ids of another vocabulary."""
        return self.looked_up(ids_in(self.vocabulary, id_of))

    def looked_up(self, table: NDArray[Any]) -> NDArray[Any]:
        """Each word's entry in a table by id."""
        return gathered((table[self.words[part]] for part in slices(len(self.words))), table.dtype)

    def sums(self, table: NDArray[Any]) -> NDArray[Any]:
        """For each sentence, the sum of its words' entries and that of its end."""
        add = partial(np.add.reduceat, dtype=table.dtype)
        return gathered((add(table[b.words], b.starts[:-1]) for b in self.blocks()), table.dtype)

    def compacted(self, spelling: Callable[[str], str] = str) -> "Text":
        """The text in a new vocabulary of only the words that occur, each spelled anew."""
        vocabulary, ids = Vocabulary(), np.arange(len(self.vocabulary), dtype=np.int32)
        seen = FIRST_WORD + np.flatnonzero(self.counts()[FIRST_WORD:])
        ids[seen] = vocabulary.add_all([spelling(self.vocabulary[word]) for word in seen.tolist()])
        return Text(
            vocabulary, self.words if np.array_equal(ids[seen], seen) else self.looked_up(ids)
        )

    def respelled(self, spelling: Callable[[str], str]) -> "Text":
        """Like `compacted`, but a text in which no word changes stays as it is."""
        is_same = all(spelling(word) == word for word in spellings(self.vocabulary))
        return self if is_same else self.compacted(spelling)

    def expansion(self, parts_of: Callable[[str], list[str]]) -> tuple[NDArray[np.int32], "Text"]:
        """Replaces each token by its parts. Returns how many each id has, and the new text."""
        vocabulary, occurs = Vocabulary(), self.counts() > 0
        parts = [[word] for word in range(FIRST_WORD)] + [
            vocabulary.add_all(parts_of(self.vocabulary[word])) if occurs[word] else []
            for word in range(FIRST_WORD, len(self.vocabulary))
        ]
        sizes = np.array(list(map(len, parts)), np.int32)
        table = np.fromiter(chain.from_iterable(parts), np.int32)
        firsts = np.cumsum(sizes) - sizes

        def expanded(words: NDArray[np.int32]) -> NDArray[np.int32]:
            """Each token's parts are a run of the table."""
            repeats = sizes[words]
            shifts = firsts[words] - (np.cumsum(repeats) - repeats)
            return np.asarray(table[np.arange(repeats.sum()) + np.repeat(shifts, repeats)])

        blocks = (expanded(self.words[block]) for block in slices(len(self.words)))
        return sizes, Text(vocabulary, gathered(blocks, np.int32))

    def ids(self, number: int) -> NDArray[np.int32]:
        """One sentence's word ids, without its end."""
        return self.words[self.starts[number] : self.starts[number + 1] - 1]

    def sentence(self, number: int) -> list[str]:
        return [self.vocabulary[word] for word in self.ids(number).tolist()]

    def sentences(self) -> Iterator[list[str]]:
        return map(self.sentence, range(len(self)))

    def cuts(self, words: int | None = None) -> list[slice]:
        """Slices of whole sentences with about this many words each, by default `BLOCK`."""
        firsts = self.starts.searchsorted([run.start for run in slices(len(self.words), words)])
        return list(starmap(slice, pairwise(sorted({*firsts.tolist(), len(self)}))))

    def part(self, cut: slice) -> Self:
        """A view of these sentences, with no copy."""
        return type(self)(
            self.vocabulary, self.words[self.starts[cut.start] : self.starts[cut.stop]]
        )

    def blocks(self) -> Iterator[Self]:
        return map(self.part, self.cuts())

    def split(self, sizes: Iterable[int]) -> list["Text"]:
        """Runs of this many sentences each, which share the vocabulary."""
        ends = self.starts[list(accumulate(sizes))]
        return [Text(self.vocabulary, words) for words in np.split(self.words, ends[:-1])]

    def even_sample(self, words: int) -> NDArray[np.bool_]:
        """Chooses evenly spaced sentences that have about this many words, or else all."""
        share = min(1, words / len(self.words))
        return np.asarray(np.diff(np.ceil(share * np.arange(len(self) + 1))) > 0)

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        """The sentences where `chosen` is true, with the same vocabulary."""
        if chosen.all():
            return self
        parts = ((self.part(cut), chosen[cut]) for cut in self.cuts())
        blocks = (part.words[np.repeat(own, part.lengths + 1)] for part, own in parts)
        return type(self)(self.vocabulary, gathered(blocks, np.int32))


def frequencies_of(vocabulary: Vocabulary, counts: NDArray[np.int64]) -> Counter[str]:
    """The words that occur, with their `counts`, which are by id."""
    return +Counter(dict(zip(spellings(vocabulary), counts[FIRST_WORD:].tolist(), strict=True)))


def sentence_starts(blocks: Iterable[NDArray[np.int32]]) -> NDArray[np.int64]:
    """Where each sentence starts in these blocks of words, and last where the text ends."""

    def ends() -> Iterator[NDArray[np.int64]]:
        start = 1
        for block in blocks:
            yield start + np.flatnonzero(block == SENTENCE_END)
            start += len(block)

    return gathered(chain([np.zeros(1)], ends()), np.int64)


def matching(*named: tuple[StrPath, Text]) -> list[Text]:
    """Texts that must match line for line, without the blank lines that some have at the end."""
    count = shared_length(*((name, text.lengths) for name, text in named))
    return [Text(text.vocabulary, text.words[: text.starts[count]]) for _, text in named]


def read_sides(source: StrPath, target: StrPath, encoding: str = "utf-8") -> tuple[Text, Text]:
    """Two tokenised files that match line for line."""
    sources, targets = matching(*((path, Text.read(path, encoding)) for path in (source, target)))
    return sources, targets


def spellings(vocabulary: Vocabulary, first: int = FIRST_WORD) -> list[str]:
    """Its words in order, from the id `first`: by default, all but the reserved ones."""
    return [vocabulary[word] for word in range(first, len(vocabulary))]


def only_words(vocabulary: Vocabulary, kept: Container[str]) -> Vocabulary:
    """A vocabulary of only the `kept` words, in the same order."""
    (fewer := Vocabulary()).add_all([word for word in spellings(vocabulary) if word in kept])
    return fewer


def ids_in(vocabulary: Vocabulary, id_of: Callable[[str], int]) -> NDArray[np.int32]:
    """For each id of the vocabulary, the word's id in another."""
    ids = np.arange(len(vocabulary), dtype=np.int32)
    ids[FIRST_WORD:] = list(map(id_of, spellings(vocabulary)))
    return ids


def _deflated(words: NDArray[np.int32]) -> Iterator[bytes]:
    stream = zlib.compressobj(level=1)
    yield from (stream.compress(words[block].data) for block in slices(len(words)))
    yield stream.flush()


def _inflated(deflated: NDArray[np.uint8]) -> NDArray[np.int32]:
    try:
        return np.frombuffer(zlib.decompress(deflated.data), np.int32)
    except zlib.error as error:
        raise ValueError(error) from error


def _unpickled(vocabulary: NDArray[np.uint8], words: NDArray[np.int32]) -> Text:
    return Text(Vocabulary(vocabulary), words)
