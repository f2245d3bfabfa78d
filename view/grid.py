"""The layout of an alignment grid: source words down the side, target words along the top.

A rule is a box around the words that it covers, with a hole for each of its children. Each axis is
spaced like a bracketed sentence, with room for every bracket, so that no two boxes share an edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from chiasm.decoder.derivation import SIDES, Side
from chiasm.view.drawing import (
    FONT_SIZE,
    GREY,
    MARGIN,
    PALETTE,
    Box,
    Drawing,
    Group,
    Polyline,
    Rectangle,
    tint,
)
from chiasm.view.lettering import ems, is_right_to_left
from chiasm.view.nodes import Node, Part, TreePair
from chiasm.view.phrases import PhrasePair

_CELL, _DOT, _BORDER, _LABEL_GAP = 22, 11, 3, 8
# The gap between a hole and the box in it, and between outlines of phrases that differ by a word.
_RIM = 2.5


@dataclass(frozen=True)
class _Axis:
    """Where each part starts and ends."""

    extents: dict[Part, tuple[float, float]]

    def middle(self, part: Part) -> float:
        return sum(self.extents[part]) / 2


def grid_drawing(pair: TreePair, outlined: Sequence[PhrasePair] = ()) -> Drawing:
    """Draws the grid. `outlined` are phrase pairs that may overlap, coloured by source length."""
    root = pair.root
    left, top = (MARGIN + _longest_label(root, side) + _LABEL_GAP for side in SIDES)
    cell = _CELL + 2 * _RIM * max((phrase.length - 1 for phrase in outlined), default=0)
    rows, columns = _axis(root, "source", top, cell), _axis(root, "target", left, cell)
    right, bottom = max(columns.extents[root]), max(rows.extents[root])

    def area(row: Part, column: Part, rim: float = 0) -> Rectangle:
        (x, end_x), (y, end_y) = columns.extents[column], rows.extents[row]
        return Rectangle(x - rim, y - rim, end_x + rim, end_y + rim)

    sources, targets = map(root.words, SIDES)
    guides = [[(left, rows.middle(word)), (right, rows.middle(word))] for word in sources]
    guides += [[(columns.middle(word), top), (columns.middle(word), bottom)] for word in targets]
    groups = []
    for node in root.nodes():
        if not node.is_glue:
            holes = [area(child, child) for child in node.children()]
            box = Box(area(node, node, -_RIM), node.colour, tint(node.colour, 0.17), 5, holes)
            groups.append(Group("node", [box], node.number, node.rule))
    groups.append(Group("guides", [Polyline(ends, GREY, width=1, opacity=0.15) for ends in guides]))
    for phrase in outlined:
        (i, end_i), (j, end_j), level = *phrase, phrase.length - 1
        rim = _RIM * level - (cell - _CELL) / 2 - 1
        outline = area(sources[i], targets[j], rim) | area(
            sources[end_i - 1], targets[end_j - 1], rim
        )
        groups.append(Group("phrase", [Box(outline, PALETTE[level % len(PALETTE)], None, 5)]))
    for source, target in pair.linked_words():
        dot = Rectangle.around((columns.middle(target), rows.middle(source)), _DOT, _DOT)
        groups.append(Group("link", [Box(dot, None, source.node.colour, 2)], source.node.number))
    for leaf in root.leaves("source"):
        at = (left - _LABEL_GAP, rows.middle(leaf))
        groups.append(leaf.drawn(at, "end"))
    for leaf in root.leaves("target"):
        at = (columns.middle(leaf), top - _LABEL_GAP)
        groups.append(leaf.drawn(at, "start", turned=True))
    return Drawing(right + MARGIN, bottom + MARGIN, pair.description, groups)


def _longest_label(root: Node, side: Side) -> float:
    return FONT_SIZE * max(ems(leaf.text) for leaf in root.leaves(side))


def _axis(root: Node, side: Side, origin: float, cell: float) -> _Axis:
    room: dict[Part, float] = dict.fromkeys(root.leaves(side), cell)
    for node in reversed(root.nodes(side)):
        room[node] = sum(room[part] for part in node.parts[side]) + 2 * _margin(node)
    is_reversed = side == "target" and is_right_to_left(word.text for word in root.words(side))
    extents: dict[Part, tuple[float, float]] = {root: (origin, origin + room[root])}
    for node in root.nodes(side):
        edge = extents[node][0] + _margin(node)
        for part in reversed(node.parts[side]) if is_reversed else node.parts[side]:
            extents[part], edge = (edge, edge + room[part]), edge + room[part]
    return _Axis(extents)


def _margin(node: Node) -> float:
    """Room for the rim of the hole that the node is in, and for a border around its own holes."""
    return _RIM + (_BORDER if node.children() and not node.is_glue else 0)
