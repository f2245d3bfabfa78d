"""Word lattices, the input to parsing."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Self

from chiasm import _native
from chiasm.base.errors import InputError
from chiasm.formats.plf import parse_plf


@dataclass(frozen=True)
class Arc:
    word: str
    end: int
    features: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Lattice:
    """The arcs that leave each node. Arcs lead forwards, and the last node is not listed."""

    nodes: Sequence[Sequence[Arc]]

    def __post_init__(self) -> None:
        for node, arcs in enumerate(self.nodes):
            for arc in arcs:
                is_finite = all(map(math.isfinite, arc.features.values()))
                if not (node < arc.end <= len(self.nodes) and arc.word and is_finite):
                    raise InputError(
                        f"{arc} cannot leave node {node}. Give it a word, finite features, and "
                        f"an end from {node + 1} to {len(self.nodes)}."
                    )

    @staticmethod
    def from_plf(text: str) -> "Lattice":
        """Parses one line of PLF. An arc's scores are the features `LatticeCost_0` and so on."""
        return Lattice([[Arc(*arc) for arc in arcs] for arcs in parse_plf(text)])

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        return cls([[Arc(word, end)] for end, word in enumerate(words, 1)])

    @property
    def words(self) -> list[str]:
        return [arc.word for arcs in self.nodes for arc in arcs]

    @property
    def is_sentence(self) -> bool:
        return all([arc.end for arc in arcs] == [end] for end, arcs in enumerate(self.nodes, 1))

    def longest_path(self) -> int:
        lengths = [0] * (len(self.nodes) + 1)
        for node, arcs in enumerate(self.nodes):
            for arc in arcs:
                lengths[arc.end] = max(lengths[arc.end], lengths[node] + 1)
        return lengths[-1]

    def native(self, with_markers: bool = False) -> _native.Lattice:
        """The lattice for C++. The sentence markers shift every position by one."""
        nodes: list[list[tuple[int, str | int, list[tuple[str, float]]]]] = [
            [(arc.end + with_markers, arc.word, list(arc.features.items())) for arc in arcs]
            for arcs in self.nodes
        ]
        if with_markers:
            nodes.insert(0, [(1, _native.SENTENCE_START, [])])
            nodes.append([(len(nodes) + 1, _native.SENTENCE_END, [])])
        return _native.Lattice(nodes)


def split_compounds(lattice: Lattice, parts_of: Callable[[str], list[str]]) -> Lattice:
    """An arc becomes a chain, whose new nodes follow the one that it leaves."""
    spellings = {word: parts_of(word) for word in lattice.words}
    sizes = (1 + sum(len(spellings[arc.word]) - 1 for arc in arcs) for arcs in lattice.nodes)
    places = list(accumulate(sizes, initial=0))
    nodes: list[list[Arc]] = []
    for arcs in lattice.nodes:
        first: list[Arc] = []
        nodes.append(first)
        for arc in arcs:
            *parts, last = spellings[arc.word]
            node = first
            for part in parts:
                node.append(Arc(part, len(nodes)))
                nodes.append(node := [])
            node.append(Arc(last, places[arc.end], arc.features))
    return Lattice(nodes)
