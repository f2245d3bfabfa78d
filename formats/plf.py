"""Lattices in PLF, such as `((('el',-0.1,1),('del',-2.3,2),),(('de',0,1),),)`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from chiasm.base.errors import InputError

MAX_NODES = 2_000
MAX_ARCS = 50_000

_EPSILON = "*EPS*"
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
# A quote inside a word needs no escape where no comma follows it, since Joshua has none.
_WORD = r"""(?:'(?:[^'\\]|\\.|'(?!\s*,))*'|"(?:[^"\\]|\\.)*")"""
_ARC = re.compile(
    rf"\(\s*(?P<word>{_WORD})\s*,\s*(?:\{{(?P<named>(?:{_QUOTED}|[^'\"{{}}])*)\}}\s*,)?"
    r"(?P<numbers>[^()]*)\)\s*,?\s*"
)
_NAMED = re.compile(rf"\s*({_QUOTED})\s*:([^,]*),?\s*")
_OPEN, _CLOSE = re.compile(r"\s*\(\s*"), re.compile(r"\)\s*,?\s*")


class Arc(NamedTuple):
    word: str
    end: int
    features: Mapping[str, float]


def require_small_lattice(nodes: int, arcs: int) -> None:
    if nodes > MAX_NODES or arcs > MAX_ARCS:
        raise InputError(
            f"A lattice has up to {MAX_NODES:,} nodes and {MAX_ARCS:,} arcs. Prune it."
        )


def looks_like_plf(text: str) -> bool:
    return bool(re.match(r"\s*\(\s*(\(\s*\(|\)\s*$)", text))


def parse_plf(text: str, score_name: str = "LatticeCost_{}") -> list[list[Arc]]:
    """The arcs that leave each node. An unnamed score is called `score_name`, with its place."""
    if not text.strip():
        return []
    reader, nodes, arcs = _Reader(text), list[list[Arc]](), 0
    reader.expect(_OPEN, "'('")
    while reader.take(_OPEN):
        nodes.append([])
        while arc := reader.take(_ARC):
            nodes[-1].append(_arc(arc, len(nodes) - 1, score_name))
            require_small_lattice(0, arcs := arcs + 1)
        require_small_lattice(len(nodes), 0)
        reader.expect(_CLOSE, "an arc such as ('word',0.5,1), or ')'")
    reader.expect(_CLOSE, "'(' or ')'")
    reader.expect(re.compile("$"), "the end of the line")
    if any(arc.end > len(nodes) for node in nodes for arc in node):
        raise InputError("An arc jumps past the lattice's last node. Check its last number.")
    return _without_epsilons(nodes)


@dataclass
class _Reader:
    text: str
    position: int = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def expect(self, pattern: re.Pattern[str], wanted: str) -> None:
        if not self.take(pattern):
            raise InputError(f"This is not PLF: column {self.position + 1} should have {wanted}.")


def _arc(match: re.Match[str], start: int, score_name: str) -> Arc:
    *scores, jump = match["numbers"].strip().removesuffix(",").split(",")
    named = [(_unquoted(name), value) for name, value in _NAMED.findall(match["named"] or "")]
    named += [(score_name.format(place), score) for place, score in enumerate(scores)]
    word = _unquoted(match["word"])
    try:
        arc = Arc(word, start + int(jump), {name: float(value) for name, value in named})
        is_sound = arc.end > start and all(map(math.isfinite, arc.features.values()))
    except ValueError:
        is_sound = False
    if not is_sound or word.split() != [word] or _NAMED.sub("", match["named"] or "").strip():
        raise InputError(
            f"The arc at column {match.start() + 1} is malformed. Give one word, finite scores, "
            "and a jump of 1 or more."
        )
    return arc


def _unquoted(quoted: str) -> str:
    return re.sub(r"""\\(['"\\])""", r"\1", quoted[1:-1])


def _without_epsilons(nodes: list[list[Arc]]) -> list[list[Arc]]:
    """Removes epsilon arcs, by folding each run into the next word, or at the end into the last.

    A path with no word is dropped. If no other is left, the lattice is the empty one.
    """
    if not any(arc.word == _EPSILON for arcs in nodes for arc in arcs):
        return nodes
    end, size = len(nodes), 0
    words: list[list[Arc]] = [[] for _ in range(end + 1)]
    ways_out: list[list[Mapping[str, float]]] = [[] for _ in range(end)] + [[{}]]

    def onwards(arc: Arc) -> Iterator[Arc]:
        if arc.word == _EPSILON:
            yield from (Arc(a.word, a.end, _sum(arc.features, a.features)) for a in words[arc.end])
            return
        if arc.end < end:
            yield arc
        yield from (Arc(arc.word, end, _sum(arc.features, way)) for way in ways_out[arc.end])

    for node in reversed(range(end)):
        for arc in nodes[node]:
            before = len(words[node]) + len(ways_out[node])
            words[node] += onwards(arc)
            if arc.word == _EPSILON:
                ways_out[node] += [_sum(arc.features, way) for way in ways_out[arc.end]]
            require_small_lattice(0, size := size + len(words[node]) + len(ways_out[node]) - before)
    return words[:end] if words[0] or not ways_out[0] else []


def _sum(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for name, value in (*first.items(), *second.items()):
        total[name] += value
    return dict(total)
