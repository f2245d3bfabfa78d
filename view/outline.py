"""Pictures for the terminal: a derivation with a row for each rule, and a grid of word links."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import regex
from wcwidth import wcswidth

from chiasm.decoder.derivation import SIDES, Side
from chiasm.view.drawing import GREY, PALETTE
from chiasm.view.nodes import Leaf, Node, TreePair

# The terminal's own colours, which its theme makes readable.
_ANSI = {GREY: 39, **dict(zip(PALETTE, (34, 31, 32, 35, 33, 36, 95), strict=True))}
_NARROWEST_COLUMN = 6
_FEWEST_GRID_COLUMNS = 3
_GLUE_PIECES_SHOWN = 4


class _Word(NamedTuple):
    text: str
    colour: str = GREY


_Cell = Sequence[_Word]


class _Row(NamedTuple):
    """A row of the tree. `below` continues the branches on the further lines of a wrapped row."""

    node: Node
    branch: str
    below: str


def outline(pair: TreePair, written: Sequence[str], width: int, colour: bool) -> str:
    """The two sentences, and under them the tree, its source spans and its rules' two sides."""
    root = pair.root
    sentences = [
        map(_word, root.words(side)) if text == root.sentence(side) else map(_Word, text.split())
        for side, text in zip(SIDES, written, strict=True)
    ]
    lines = [_coloured(line, colour) for words in sentences for line in _wrapped([*words], width)]

    rows = list(_rows(root, deepest=max(width // 3, 6)))
    tree = max(wcswidth(row.branch + row.node.name) for row in rows)
    spans = max(len(_span(row.node)) for row in rows)
    cells = {side: [_side(row.node, side) for row in rows] for side in SIDES}
    wanted = (max(map(_width, cells[side])) for side in SIDES)
    source_width, target_width = _column_widths(width - tree - spans - len("    " + " → "), *wanted)

    lines.append("")
    for row, source, target in zip(rows, *cells.values(), strict=True):
        node = row.node
        start = row.branch + _coloured([_word(node)], colour, tree - wcswidth(row.branch))
        start, arrow = f"{start}  {_span(node):{spans}}", "→"
        wrapped = _wrapped(source, source_width), _wrapped(target, target_width)
        for left, right in zip_longest(*wrapped, fillvalue=()):
            sides = f"{_coloured(left, colour, source_width)} {arrow} {_coloured(right, colour)}"
            lines.append(f"{start}  {sides}".rstrip())
            start, arrow = f"{row.below:{tree + 2 + spans}}", " "
    return "\n".join(lines)


def text_grid(pair: TreePair, width: int, colour: bool) -> str:
    """A row for each source word. A grid too wide for the window comes in parts."""
    sources, targets = map(pair.root.words, SIDES)
    links = set(pair.links)
    margin = max((wcswidth(word.text) for word in sources), default=0) + 1
    longest = max((wcswidth(word.text) for word in targets), default=0)
    step = max((width - margin - longest) // 2 + 1, _FEWEST_GRID_COLUMNS)
    parts = []
    for first in range(0, len(targets) or 1, step):
        columns = range(len(targets))[first : first + step]
        lines = [
            " " * margin + "│ " * (j - first) + _coloured([_word(targets[j])], colour)
            for j in columns
        ]
        for i, word in enumerate(sources):
            marks = [
                _Word("■", word.node.colour) if (i, j) in links else _Word("·") for j in columns
            ]
            lines.append(_coloured([_word(word)], colour, margin) + _coloured(marks, colour))
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _rows(root: Node, deepest: int) -> Iterator[_Row]:
    """Yields a row for each node. Indentation past `deepest` columns is cut off on the left."""

    def cut(indent: str) -> str:
        return indent if len(indent) <= deepest else "…" + indent[1 - deepest :]

    stack = [(root, "", "")]
    while stack:
        node, branch, indent = stack.pop()
        children = node.children()
        yield _Row(node, cut(branch), cut(indent) + "│" * bool(children))
        for place, child in enumerate(reversed(children)):
            fork, onward = ("├─ ", "│  ") if place else ("└─ ", "   ")
            stack.append((child, indent + fork, indent + onward))


def _span(node: Node) -> str:
    return f"{node.span[0]}-{node.span[1]}"


def _word(part: Node | Leaf) -> _Word:
    return (
        _Word(part.name, part.colour)
        if isinstance(part, Node)
        else _Word(part.text, part.node.colour)
    )


def _side(node: Node, side: Side) -> _Cell:
    words = [_word(part) for part in node.parts[side]]
    if node.is_glue and len(words) > _GLUE_PIECES_SHOWN:
        return [*words[:2], _Word("…"), words[-1]]
    return words


def _column_widths(room: int, left: int, right: int) -> tuple[int, int]:
    """Divides the width in half, but gives one column whatever the other does not need."""
    room = max(room, 2 * _NARROWEST_COLUMN)
    left = min(left, max(room // 2, room - right))
    return left, room - left


def _width(cell: _Cell) -> int:
    return int(wcswidth(" ".join(word.text for word in cell)))


def _wrapped(cell: _Cell, width: int) -> list[_Cell]:
    lines: list[list[_Word]] = [[]]
    for piece in (piece for word in cell for piece in _broken(word, width)):
        if lines[-1] and _width([*lines[-1], piece]) > width:
            lines.append([])
        lines[-1].append(piece)
    return [*lines]


def _broken(word: _Word, width: int) -> Iterator[_Word]:
    """Breaks a word that is wider than a line, between grapheme clusters."""
    piece = ""
    for character in regex.findall(r"\X", word.text):
        if piece and wcswidth(piece + character) > width:
            yield _Word(piece, word.colour)
            piece = ""
        piece += character
    yield _Word(piece, word.colour)


def _coloured(cell: _Cell, colour: bool, padded_to: int = 0) -> str:
    words = (f"\x1b[{_ANSI[w.colour]}m{w.text}\x1b[0m" if colour else w.text for w in cell)
    return " ".join(words) + " " * (padded_to - _width(cell))
