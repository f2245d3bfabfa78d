"""The layout of a derivation: its two trees face each other, with word links between them.

Each subtree has a stretch of the row to itself, wide enough for all its labels, and a node stands
one level beyond its highest child. Nodes on one level are thus in different stretches, so no two
labels overlap and no branch crosses another.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from chiasm.decoder.derivation import SIDES, Side
from chiasm.view.drawing import (
    FONT_SIZE,
    MARGIN,
    SUBSCRIPT_SCALE,
    Box,
    Drawing,
    Group,
    Label,
    Point,
    Polyline,
    Rectangle,
    Shape,
    tint,
)
from chiasm.view.lettering import ems, is_right_to_left
from chiasm.view.nodes import Node, Part, TreePair

_LEVEL, _WORD_GAP, _CLEARANCE = 38, 10, 13
_BADGE_HEIGHT, _BADGE_PADDING = 24, 7
# The shorter sentence is spread out, so that links run straighter, but no further than this.
_MAX_STRETCH = 1.6


@dataclass(frozen=True)
class _Tree:
    """The layout of one side's tree. Leaves are on level 0."""

    width: float
    x: dict[Part, float]
    level: dict[Part, int]


def tree_drawing(pair: TreePair) -> Drawing:
    root, links = pair.root, pair.linked_words()
    trees = {side: _arranged(root, side) for side in SIDES}
    width = max(tree.width for tree in trees.values())
    across = {side: _across(root, side, trees[side], width) for side in SIDES}

    # Links that reach far get more height, so that they can be told apart.
    reach = max((abs(across["source"][s] - across["target"][t]) for s, t in links), default=0)
    source_row = MARGIN + _BADGE_HEIGHT / 2 + _LEVEL * trees["source"].level[root]
    target_row = source_row + min(70 + reach / 10, 170)
    rows = {"source": (source_row, -_LEVEL), "target": (target_row, _LEVEL)}
    at = {
        side: {
            part: (x, rows[side][0] + rows[side][1] * trees[side].level[part])
            for part, x in across[side].items()
        }
        for side in SIDES
    }
    groups = [_link(at["source"][s], at["target"][t], s.node) for s, t in links]
    for side in SIDES:
        groups += (_node(node, side, at[side]) for node in root.nodes(side))
        groups += (leaf.drawn(at[side][leaf]) for leaf in root.leaves(side))
    height = at["target"][root][1] + _BADGE_HEIGHT / 2 + MARGIN
    return Drawing(width + 2 * MARGIN, height, pair.description, groups)


def _arranged(root: Node, side: Side) -> _Tree:
    nodes, leaves = root.nodes(side), root.leaves(side)
    room: dict[Part, float] = {leaf: FONT_SIZE * ems(leaf.text) + _WORD_GAP for leaf in leaves}
    level: dict[Part, int] = dict.fromkeys(leaves, 0)
    for node in reversed(nodes):
        rooms = [room[part] for part in node.parts[side]]
        # The outermost branches must stand clear of the node's badge.
        flanks = (rooms[0] + rooms[-1]) / 2 + _WORD_GAP if len(rooms) > 1 else 0
        room[node] = max(_badge_width(node) + _WORD_GAP + flanks, sum(rooms))
        level[node] = 1 + max(level[part] for part in node.parts[side])

    left: dict[Part, float] = {root: 0}
    for node in nodes:
        parts = node.parts[side]
        slack = room[node] - sum(room[part] for part in parts)
        edge, gap = (
            (left[node], slack / (len(parts) - 1)) if parts[1:] else (left[node] + slack / 2, 0)
        )
        for part in parts:
            left[part], edge = edge, edge + room[part] + gap

    x: dict[Part, float] = {leaf: left[leaf] + room[leaf] / 2 for leaf in leaves}
    for node in reversed(nodes):
        half = (_badge_width(node) + _WORD_GAP) / 2
        middle = _middle([x[part] for part in node.parts[side]], half)
        x[node] = min(max(middle, left[node] + half), left[node] + room[node] - half)
    return _Tree(room[root], x, level)


def _middle(branches: list[float], half_badge: float) -> float:
    """A node's position: the middle of its branches, or on one that would graze its badge."""
    middle = (branches[0] + branches[-1]) / 2
    near = [x for x in branches[1:-1] if abs(x - middle) < half_badge]
    return min(near, key=lambda x: abs(x - middle), default=middle)


def _across(root: Node, side: Side, tree: _Tree, width: float) -> dict[Part, float]:
    """Each part's x, with the tree centred and the words in reading order."""
    stretch = min(width / tree.width, _MAX_STRETCH)
    if is_right_to_left(word.text for word in root.words(side)):
        stretch = -stretch
    return {part: MARGIN + width / 2 + (x - tree.width / 2) * stretch for part, x in tree.x.items()}


def _badge_width(node: Node) -> float:
    letters = ems(node.label) + SUBSCRIPT_SCALE * ems(node.subscript)
    return FONT_SIZE * letters + 2 * _BADGE_PADDING


def _node(node: Node, side: Side, at: dict[Part, Point]) -> Group:
    badge = Rectangle.around(at[node], _badge_width(node), _BADGE_HEIGHT)
    shapes: list[Shape] = [
        *_branches(node, side, at),
        Box(badge, node.colour, tint(node.colour, 0.1), corner=7),
        Label(at[node], node.label, node.colour, node.subscript),
    ]
    return Group("node", shapes, node.number, node.rule)


def _branches(node: Node, side: Side, at: dict[Part, Point]) -> Iterator[Polyline]:
    """Draws a horizontal bar behind the badge, and a vertical branch from it to each part."""
    (middle, y), towards_words = at[node], 1 if side == "source" else -1
    tips = [(at[p][0], at[p][1] - towards_words * _CLEARANCE) for p in node.parts[side]]
    if len(tips) == 1:
        yield Polyline([(middle, y), tips[0]], node.colour)
        return
    first, *inner, last = tips
    yield Polyline([first, (first[0], y), (last[0], y), last], node.colour, corner=9)
    yield from (Polyline([(tip[0], y), tip], node.colour) for tip in inner)


def _link(source: Point, target: Point, node: Node) -> Group:
    ends = [(source[0], source[1] + _CLEARANCE), (target[0], target[1] - _CLEARANCE)]
    return Group("link", [Polyline(ends, tint(node.colour, 0.55), width=1.2)], node.number)
