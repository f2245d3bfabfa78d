"""Puts a line's markup round the words that translate what it enclosed.

If the enclosed words are a constituent of the derivation, its target side takes the tags. If not,
they go round the stretch whose word links best agree with them, as in Joanis et al. (2013),
"Transferring Markup Tags in Statistical Machine Translation: A Two-Stream Approach".
Invariant: every element comes out once, inside its parent and apart from its siblings.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from chiasm._translate.translation import Translation
from chiasm.text.markup import Element, Marked
from chiasm.text.placeholders import is_placeholder
from chiasm.text.sentence import Sentence, Span


def with_markup(found: Translation, markup: Marked | None) -> Translation:
    if not (markup and found._source and found._target):
        return found
    projection = _Projection(found, found._source, found._target)
    elements = projection.placed(markup.elements, 0, len(found.text))
    marked = replace(markup, text=found.text, elements=elements)
    warnings = [f"The markup round {text!r} could not be placed." for text in projection.lost]
    warnings = [*found.warnings, *warnings]
    return replace(found, text=marked.written(), _markup=marked, warnings=warnings)


class _Projection:
    def __init__(self, found: Translation, source: Sentence, target: Sentence) -> None:
        self._source, self._target, self.lost = source, target, list[str]()
        self._targets_of, self._sources_of = defaultdict(list), defaultdict(list)
        for i, j in found.links:
            self._targets_of[i].append(j)
            self._sources_of[j].append(i)
        starts = accumulate((len(token.parts) for token in source.tokens), initial=0)
        token_at = {part: token for token, part in enumerate(starts)}
        # Both of these map the source's tokens to the target's.
        self._constituents: dict[range, range] = {}
        self._sentence_edges = {0: 0, len(source.tokens): len(target.tokens)}
        root = found.derivation
        assert root
        sentences = set(map(id, root.children)) if root.rule._origin == "join" else set()
        for node, (start, end) in root._target_spans():
            if node.span[0] in token_at and node.span[1] in token_at:
                tokens = range(token_at[node.span[0]], token_at[node.span[1]])
                self._constituents.setdefault(tokens, range(start, end))
                if id(node) in sentences:
                    self._sentence_edges[tokens.start] = start

    def placed(self, elements: Sequence[Element], start: int, end: int) -> list[Element]:
        """Places siblings within these offsets of the target. The longest choose first."""
        taken, found = bytearray(end - start), {}
        for number, element in sorted(enumerate(elements), key=lambda e: e[1].start - e[1].end):
            first, last = (min(max(at, start), end) - start for at in self._span(element))
            if (free := taken.find(0, first, last)) >= 0:
                first, last = free, last if (stop := taken.find(1, free, last)) < 0 else stop
                taken[first:last] = b"\1" * (last - first)
            else:
                last = first
            if first == last and (text := self._source.text[element.start : element.end].strip()):
                self.lost.append(text)
            found[number] = first + start, last + start
        return list(self._in_order(elements, found))

    def _in_order(self, elements: Sequence[Element], spans: dict[int, Span]) -> Iterator[Element]:
        """An empty element that fell inside a sibling moves to that one's end."""
        done = 0
        for number in sorted(spans, key=lambda n: (spans[n], n)):
            start, done = (max(at, done) for at in spans[number])
            children = self.placed(elements[number].children, start, done)
            yield replace(elements[number], start=start, end=done, children=children)

    def _span(self, element: Element) -> Span:
        source, target = self._source, self._target
        covered = source.covered(element.start, element.end) if element.closing else range(0)
        if not (covered and target.tokens and (words := self._translation_of(covered))):
            return (at := self._point(element)), at
        before = source.text[element.start : source.tokens[covered[0]].start]
        after = source.text[source.tokens[covered[-1]].end : element.end]
        first, last = (target.tokens[min(j, len(target.tokens) - 1)] for j in (words[0], words[-1]))
        return self._before(first.start, before), self._past(last.end, after)

    def _translation_of(self, covered: range) -> range:
        if covered.start in self._sentence_edges and covered.stop in self._sentence_edges:
            return range(self._sentence_edges[covered.start], self._sentence_edges[covered.stop])
        if covered in self._constituents:
            return self._constituents[covered]
        linked = [j for i in covered for j in self._targets_of[i]]
        # Kadane's algorithm finds the stretch with the most words of its own, less the others'.
        best, total, start = (0, range(0)), 0, 0
        for j in range(min(linked, default=0), max(linked, default=-1) + 1):
            if total <= 0:
                total, start = 0, j
            if sources := self._sources_of[j]:
                total += 1 if any(i in covered for i in sources) else -1
            if total >= max(best[0], 1) and any(i in covered for i in sources):
                best = total, range(start, j + 1)
        return best[1]

    def _point(self, element: Element) -> int:
        """The offset for a tag that encloses nothing. It stays with the word that it touches."""
        source, target, at = self._source, self._target, element.start
        position = bisect_right(source.tokens, at, key=lambda token: token.end)
        if element.is_accelerator:
            return self._letter(source.text[at], position)
        if not target.tokens:
            return min(at, len(target.text))
        is_last = position == len(source.tokens)
        follows = position > 0 and (is_last or source.tokens[position - 1].end == at)
        own = position - follows
        if position in self._sentence_edges:
            j = self._sentence_edges[position] - follows
        else:
            linked = (self._targets_of[i] for i in range(own, -1, -1))
            j = (max if follows else min)(next(filter(None, linked), [0]))
        ours, theirs = target.tokens[min(max(j, 0), len(target.tokens) - 1)], source.tokens[own]
        if follows:
            return self._past(ours.end, source.text[theirs.end : at])
        return self._before(ours.start, source.text[at : theirs.start])

    def _past(self, at: int, layout: str) -> int:
        """A tag keeps any space or marker between it and its word, if the target has that too."""
        return at + len(layout) * self._target.text.startswith(layout, at)

    def _before(self, at: int, layout: str) -> int:
        return at - len(layout) * self._target.text.endswith(layout, 0, at)

    def _letter(self, key: str, position: int) -> int:
        """An accelerator keeps its key if it can, and prefers the word that translates its own."""
        tokens, text = self._target.tokens, self._target.text
        words = [tokens[j] for j in self._targets_of[position] if j < len(tokens)] + [*tokens]
        letters = [at for t in words if not is_placeholder(t.word) for at in range(t.start, t.end)]
        letters = [at for at in letters if text[at].isalpha()]
        return min(letters, key=lambda at: text[at].lower() != key.lower(), default=0)
