"""Word lattices, the input to parsing."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Self

from chiasm import _native
from chiasm._native import SENTENCE_END, SENTENCE_START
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
        nodes = [[(a.end, a.word, [*a.features.items()]) for a in arcs] for arcs in self.nodes]
        return native_lattice(nodes, with_markers)


def native_lattice(
    nodes: Sequence[Sequence[tuple[int, Any, Any]]], with_markers: bool
) -> _native.Lattice:
    """Each arc is an end, a word and features. The sentence markers shift every position by one."""
    if with_markers:
        inner = ([(end + 1, word, features) for end, word, features in arcs] for arcs in nodes)
        nodes = [[(1, SENTENCE_START, ())], *inner, [(len(nodes) + 2, SENTENCE_END, ())]]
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
