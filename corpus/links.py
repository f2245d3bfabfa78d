"""Word links of a parallel text, and their `i-j` files."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm.base.arrays import ArrayFormat
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines, shared_length
from chiasm.text.compounds import Split
from chiasm.text.encoded import Text

Link = tuple[int, int]

_FORMAT = ArrayFormat("set of word links", version=1)
_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@dataclass(frozen=True)
class Links:
    """Pair `n` has the rows `pairs[starts[n]:starts[n + 1]]`: (source, target), sorted, from 0."""

    pairs: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Iterable[Iterable[Link]]) -> Self:
        positions, starts = array("i"), array("q", [0])
        for links in sentences:
            positions.extend(position for link in sorted(set(links)) for position in link)
            starts.append(len(positions) // 2)
        return cls(np.array(positions, np.int32).reshape(-1, 2), np.array(starts, np.int64))

    @classmethod
    def read(cls, path: StrPath, source: Text, target: Text, source_path: StrPath) -> Self:
        """The links of a file, checked against the text that they link."""
        lines = enumerate(read_lines(path), 1)
        links = cls.of(_parse(line, f"{name_of(path)}:{number}") for number, line in lines)
        shared_length(
            (source_path, source.lengths.tolist()), (path, np.diff(links.starts).tolist())
        )
        links = cls(links.pairs, links.starts.take(np.arange(len(source) + 1), mode="clip"))
        sizes = np.column_stack([source.lengths, target.lengths])[links.sentence_numbers]
        for row in np.flatnonzero((links.pairs >= sizes).any(axis=1))[:1]:
            (i, j), (m, n) = links.pairs[row], sizes[row]
            raise InputError(
                f"{name_of(path)}:{links.sentence_numbers[row] + 1}: link {i}-{j} is out of range "
                f"for a pair of {m} and {n} words. Links count from 0, source first, and must "
                "come from the same tokenised text."
            )
        return links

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
        counts = np.diff(self.starts)
        starts = np.concatenate([[0], np.cumsum(counts[chosen])])
        return type(self)(self.pairs[np.repeat(chosen, counts)], starts)

    def spread(self, chosen: NDArray[np.bool_]) -> Self:
        """Undoes `select`: these pairs stand where `chosen` is true, and the rest have no links."""
        return type(self)(self.pairs, self.starts[np.concatenate([[0], np.cumsum(chosen)])])

    def replaced(self, numbers: NDArray[np.int64], others: "Links") -> Self:
        """These pairs, whose numbers ascend, get the other links in turn."""
        kept = ~np.isin(self.sentence_numbers, numbers)
        owners = np.append(self.sentence_numbers[kept], numbers[others.sentence_numbers])
        order = np.argsort(owners, kind="stable")
        starts = np.searchsorted(owners[order], np.arange(len(self) + 1))
        return type(self)(np.vstack([self.pairs[kept], others.pairs])[order], starts)

    def of_tokens(self, split: Split) -> Self:
        """Turns links that start at the parts of compounds into links that start at the tokens."""
        numbers = self.sentence_numbers
        tokens = split.owners[split.text.starts[numbers] + self.pairs[:, 0]]
        rows = np.unique(np.column_stack([numbers, tokens, self.pairs[:, 1]]), axis=0)
        return type(self)(rows[:, 1:].copy(), np.searchsorted(rows[:, 0], np.arange(len(self) + 1)))

    def lines(self) -> Iterator[str]:
        return map(format_links, self.sentences())


def format_links(links: Iterable[Link]) -> str:
    return " ".join(f"{i}-{j}" for i, j in links)


def _parse(line: str, where: str) -> Iterator[Link]:
    for token in line.split():
        if not (link := _LINK.fullmatch(token)):
            raise InputError(f"{where}: {token!r} is not a link. Write links as in '0-0 1-2'.")
        yield int(link[1]), int(link[2])
