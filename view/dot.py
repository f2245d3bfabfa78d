"""Derivations as one Graphviz graph, in which `dot` makes each one's two trees face each other."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from chiasm.decoder.derivation import SIDES, Side
from chiasm.view.drawing import GREY, tint
from chiasm.view.lettering import is_right_to_left
from chiasm.view.nodes import Node, Part, TreePair

_HEADER = """digraph derivations {
graph [nodesep=0.12, ranksep=0.3];
node [fontname="Noto Sans", shape=plaintext, width=0, height=0.3, margin="0.07,0.03"];
edge [dir=none];"""
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def dot(figures: Sequence[TreePair | str]) -> str:
    """Writes the graph. A string stands for a missing derivation. Hidden edges keep one column."""
    lines, ends = [_HEADER], []
    for number, figure in enumerate(figures):
        if isinstance(figure, str):
            lines.append(f'n{number} [label={_quoted(figure)}, fontcolor="{GREY}"];')
            ends.append((f"n{number}", f"n{number}"))
        else:
            lines += _trees(figure, number)
            ends.append((f"s{number}_0", f"t{number}_0"))
    lines += (f"{bottom} -> {top} [style=invis];" for (_, bottom), (top, _) in pairwise(ends))
    return "\n".join([*lines, "}"])


def _trees(pair: TreePair, number: int) -> Iterator[str]:
    root = pair.root
    ids = {
        side: {part: f"{side[0]}{number}_{place}" for place, part in enumerate(root.walk(side))}
        for side in SIDES
    }
    for side in SIDES:
        yield from _tree(root, side, ids[side])
    for source, target in pair.linked_words():
        style = f'color="{tint(source.node.colour, 0.55)}", minlen=2, weight=4'
        yield f"{ids['source'][source]} -> {ids['target'][target]} [{style}];"
    # Even with no links, the source sentence lies above the target.
    source, target = (root.leaves(side)[0] for side in SIDES)
    yield f"{ids['source'][source]} -> {ids['target'][target]} [style=invis, minlen=2, weight=0];"


def _tree(root: Node, side: Side, ids: dict[Part, str]) -> Iterator[str]:
    for node in root.nodes(side):
        colours = f'color="{node.colour}", fontcolor="{node.colour}"'
        badge = f'shape=box, style="rounded,filled", fillcolor="{tint(node.colour, 0.1)}"'
        yield f"{ids[node]} [label={_quoted(node.name)}, {colours}, {badge}];"
        # Heavy edges are kept short and upright, which holds a rule over its words.
        weight = 1 if node.is_glue else 8
        for part in node.parts[side]:
            upper, lower = (node, part) if side == "source" else (part, node)
            yield f'{ids[upper]} -> {ids[lower]} [color="{node.colour}", weight={weight}];'
    leaves = root.leaves(side)
    for leaf in leaves:
        yield f'{ids[leaf]} [label={_quoted(leaf.text)}, fontcolor="{leaf.node.colour}"];'
    if is_right_to_left(word.text for word in root.words(side)):
        leaves.reverse()
    yield f"{{rank=same; edge [style=invis]; {' -> '.join(ids[leaf] for leaf in leaves)}}}"


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'
