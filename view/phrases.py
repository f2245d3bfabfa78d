"""The phrase pairs that given word links allow, and the way that they nest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chiasm.corpus.links import Link
from chiasm.decoder.derivation import SIDES, Side
from chiasm.text.sentence import Span
from chiasm.view.lettering import visible
from chiasm.view.nodes import Leaf, Node, TreePair, name_and_colour


class PhrasePair(NamedTuple):
    source: Span
    target: Span

    @property
    def length(self) -> int:
        return self.source[1] - self.source[0]


def phrase_pairs(links: Sequence[Link]) -> list[PhrasePair]:
    """The tight phrase pairs: no link leaves one, and each starts and ends with linked words.

    They come by their start in the source, and with one start the longest first.
    """
    targets_of: dict[int, list[int]] = {}
    sources_of: dict[int, list[int]] = {}
    for i, j in sorted(links):
        targets_of.setdefault(i, []).append(j)
        sources_of.setdefault(j, []).append(i)

    def starting_at(first: int) -> Iterator[PhrasePair]:
        low = high = targets_of[first][0]
        reach = first  # The last source word that target words low to high link to.
        for last in (i for i in targets_of if i >= first):
            new_low, new_high = min(low, targets_of[last][0]), max(high, targets_of[last][-1] + 1)
            for j in (*range(new_low, low), *range(high, new_high)):
                sources = sources_of.get(j, [first])
                if sources[0] < first:
                    return
                reach = max(reach, sources[-1])
            low, high = new_low, new_high
            if reach <= last:
                yield PhrasePair((first, last + 1), (low, high))

    return [pair for first in targets_of for pair in reversed([*starting_at(first)])]


def nesting(pairs: Sequence[PhrasePair]) -> list[PhrasePair]:
    """The phrase pairs that cross no other: the strong common intervals.

    Every other tight pair is a run of neighbours among these.
    """
    spans = [pair.source for pair in pairs]
    size = max((end for _, end in spans), default=0)
    earliest_start, latest_end = [size] * (size + 1), [0] * size
    for start, end in spans:
        earliest_start[end] = min(earliest_start[end], start)
        latest_end[start] = max(latest_end[start], end)
    return [
        pair
        for pair, (start, end) in zip(pairs, spans, strict=True)
        if min(earliest_start[start + 1 : end], default=start) >= start
        and max(latest_end[start + 1 : end], default=end) <= end
    ]


def nested(
    source: Sequence[str], target: Sequence[str], links: Sequence[Link], pairs: Sequence[PhrasePair]
) -> TreePair:
    """A node for each phrase pair, in the order that `nesting` gives, under a root of glue."""
    root = Node(0, "S", (0, len(source)), is_glue=True)
    spans = {root: PhrasePair(root.span, (0, len(target)))}
    children: dict[Node, list[Node]] = {root: []}
    above = [root]
    for number, pair in enumerate(pairs, 1):
        while above[-1].span[1] < pair.source[1]:
            above.pop()
        children[above[-1]].append(node := Node(number, "X", pair.source, is_glue=False))
        spans[node], children[node] = pair, []
        above.append(node)

    def fill(node: Node, side: Side, words: Sequence[str]) -> Iterator[Node | Leaf]:
        child_at = {getattr(spans[child], side)[0]: child for child in children[node]}
        position, end = getattr(spans[node], side)
        while position < end:
            child = child_at.get(position)
            yield child or Leaf(visible(words[position]), node)
            position = getattr(spans[child], side)[1] if child else position + 1

    for node in spans:
        for side, words in zip(SIDES, (source, target), strict=True):
            node.parts[side] = [*fill(node, side, words)] or [Leaf("ε", node, is_word=False)]
    name_and_colour(root)
    return TreePair(root, links)
