"""Word links of a parallel text, and their `i-j` files."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm.base.arrays import ArrayFormat
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines, shared_length
from chiasm.base.spilling import gathered, slices, spilled
from chiasm.text.encoded import Text
from chiasm.text.splitting import Split

Link = tuple[int, int]
Rows = NDArray[np.int32]

_FORMAT = ArrayFormat("set of word links", version=1)
_BLOCK_PAIRS = 10_000
_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@dataclass(frozen=True)
class Links:
    """Pair `n` has the rows `pairs[starts[n]:starts[n + 1]]`: (source, target), sorted, from 0."""

    pairs: Rows
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Iterable[Iterable[Link]]) -> Self:
        positions, starts = array("i"), array("q", [0])
        for links in sentences:
            positions.extend(position for link in sorted(set(links)) for position in link)
            starts.append(len(positions) // 2)
        return cls(np.array(positions, np.int32).reshape(-1, 2), np.array(starts, np.int64))

    @classmethod
    def of_blocks(cls, blocks: Iterable[tuple[Rows, NDArray[np.int64]]]) -> Self:
        """Joins blocks. Each has the rows of some pairs, and how many rows each pair has."""
        counts = [np.zeros(1, np.int64)]

        def rows() -> Iterator[Rows]:
            for pairs, own in blocks:
                counts.append(own)
                yield pairs.reshape(-1, 2)

        return cls(gathered(rows(), (np.int32, 2)), spilled(np.concatenate(counts).cumsum()))

    @classmethod
    def of_rows(cls, rows: NDArray[np.integer], size: int) -> Self:
        """Takes rows of a pair's number, below `size`, and a link. Rows may repeat."""
        rows = np.unique(rows, axis=0)
        return cls(rows[:, 1:].astype(np.int32, "C"), rows[:, 0].searchsorted(np.arange(size + 1)))

    @classmethod
    def read(
        cls, path: StrPath, source: Text, target: Text, source_path: StrPath, has_gaps: bool = False
    ) -> Self:
        """The links of a file, checked against the text that they link.

        With `has_gaps`, some pairs have been emptied since, and their links are dropped.
        """
        lines = enumerate(read_lines(path), 1)
        parsed = (_parse(line, f"{name_of(path)}:{number}") for number, line in lines)
        blocks = takewhile(len, (cls.of(islice(parsed, _BLOCK_PAIRS)) for _ in count()))
        links = cls.of_blocks(block.as_block() for block in blocks)
        if has_gaps:
            is_kept = np.append(source.lengths + target.lengths > 0, np.ones(len(links), bool))
            links = links.select(is_kept[: len(links)]).spread(is_kept[: len(links)])
        shared_length((source_path, source.lengths), (path, np.diff(links.starts)))
        links = cls(links.pairs, links.starts.take(np.arange(len(source) + 1), mode="clip"))
        for cut in slices(len(links), _BLOCK_PAIRS):
            part, lengths = links.part(cut), (source.part(cut).lengths, target.part(cut).lengths)
            sizes = np.column_stack(lengths)[part.sentence_numbers]
            for row in np.flatnonzero((part.pairs >= sizes).any(axis=1))[:1]:
                (i, j), (m, n) = part.pairs[row], sizes[row]
                raise InputError(
                    f"{name_of(path)}:{cut.start + part.sentence_numbers[row] + 1}: link {i}-{j} "
                    f"is out of range for a pair of {m} and {n} words. Links count from 0, source "
                    "first, and must come from the same tokenised text."
                )
        return links

    def as_block(self) -> tuple[Rows, NDArray[np.int64]]:
        return self.pairs, np.diff(self.starts)

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, {"pairs": self.pairs, "starts": self.starts})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(**_FORMAT.load(path)[0])

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sentence_numbers(self) -> NDArray[np.int32]:
        """For each link, the pair that it belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def sentence(self, number: int) -> list[Link]:
        rows = self.pairs[self.starts[number] : self.starts[number + 1]]
        return [(i, j) for i, j in rows.tolist()]

    def sentences(self) -> Iterator[list[Link]]:
        return map(self.sentence, range(len(self)))

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        if chosen.all():
            return self

        def selected(cut: slice) -> tuple[Rows, NDArray[np.int64]]:
            counts = np.diff((part := self.part(cut)).starts)
            return part.pairs[np.repeat(chosen[cut], counts)], counts[chosen[cut]]

        return self.of_blocks(map(selected, slices(len(self), _BLOCK_PAIRS)))

    def part(self, cut: slice) -> Self:
        starts = self.starts[cut.start : cut.stop + 1]
        return type(self)(self.pairs[starts[0] : starts[-1]], starts - starts[0])

    def spread(self, chosen: NDArray[np.bool_]) -> Self:
        """Undoes `select`: these pairs stand where `chosen` is true, and the rest have no links."""
        return type(self)(self.pairs, self.starts[np.concatenate([[0], np.cumsum(chosen)])])

    def replaced(self, numbers: NDArray[np.int64], others: "Links") -> Self:
        """Replaces the links of the pairs with these ascending numbers by `others`, in order."""
        kept = ~np.isin(self.sentence_numbers, numbers)
        owners = np.append(self.sentence_numbers[kept], numbers[others.sentence_numbers])
        order = np.argsort(owners, kind="stable")
        starts = np.searchsorted(owners[order], np.arange(len(self) + 1))
        return type(self)(np.vstack([self.pairs[kept], others.pairs])[order], starts)

    def of_tokens(self, split: Split) -> Self:
        """Turns links that start at the parts of compounds into links that start at the tokens."""
        numbers = self.sentence_numbers
        tokens = split.owners[split.text.starts[numbers] + self.pairs[:, 0]]
        return self.of_rows(np.column_stack([numbers, tokens, self.pairs[:, 1]]), len(self))

    def lines(self) -> Iterator[str]:
        return map(format_links, self.sentences())


def format_links(links: Iterable[Link]) -> str:
    return " ".join(f"{i}-{j}" for i, j in links)


def _parse(line: str, where: str) -> Iterator[Link]:
    for token in line.split():
        if not (link := _LINK.fullmatch(token)):
            raise InputError(f"{where}: {token!r} is not a link. Write links as in '0-0 1-2'.")
        yield int(link[1]), int(link[2])
