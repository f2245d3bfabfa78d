"""Puts a line's markup round the words that translate what it enclosed.

If the enclosed words are a constituent of the derivation, its target side takes the tags. If not,
they go round the stretch whose word links best agree with them, as in Joanis et al. (2013),
"Transferring Markup Tags in Statistical Machine Translation: A Two-Stream Approach".
A rule may give a word's translation to its neighbour, so the corpus first corrects weak links.
Invariant: every element comes out once, inside its parent and apart from its siblings.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from chiasm._translate.translation import Translation
from chiasm.grammar.extract.index import Index
from chiasm.text.accelerators import Accelerators, accelerator_of, without_accelerator
from chiasm.text.markup import Element, Marked
from chiasm.text.placeholders import is_placeholder
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Sentence, Span, Token

# A word replaces a token's links if its Dice coefficient is this high, and this many times theirs.
_LEAST_DICE, _SURER = 0.05, 2
# How many words away it may lie, and how many of the token's occurrences are counted.
_REACH, _SAMPLE = 20, 200


def with_markup(
    found: Translation, markup: Marked | None, indexes: Sequence[Index], target: Preprocessor
) -> Translation:
    if not (markup and found._source and found._target):
        return found
    projection = _Projection(found._source, found._target, _Alignment(found, indexes))
    elements = projection.placed(without_accelerator(markup).elements, 0, len(found.text))
    text = " ".join(found.text[i:j] for i, j in pairwise([0, *projection.spaces, None]))
    marked = replace(markup, text=text, elements=elements)
    lost = (f"The markup round {text!r} could not be placed." for text in projection.lost)
    found = replace(found, text=marked.written(), _markup=marked, warnings=[*found.warnings, *lost])
    return with_accelerator(found, markup, target)


def with_accelerator(
    found: Translation, source: Marked, target: Preprocessor, key: str = ""
) -> Translation:
    """An accelerator keeps its key if it can, and prefers the word that translates its own."""
    if not ((own := accelerator_of(source)) and found._source and found._markup):
        return found
    token = found._source.covered(own.start, own.start + 1).start
    tokens = target.analyse(text := found._markup.text).tokens
    words = [*(tokens[j] for i, j in found.links if i == token and j < len(tokens)), *tokens]
    offsets = (at for t in words if not is_placeholder(t.word) for at in range(t.start, t.end))
    label_end = len(text.rstrip().partition("\t")[0]) or len(text)
    letters = [at for at in offsets if text[at].isalnum() and at < label_end]
    letters.sort(key=lambda at: text[at].isdigit())
    convention = target.conventions.accelerators or Accelerators()
    marked = convention.added(found._markup, source, letters, key)
    return replace(found, text=marked.written(), _markup=marked)


class _Alignment:
    """Which of the target's tokens translate which of the source's."""

    def __init__(self, found: Translation, indexes: Sequence[Index]) -> None:
        root, source, target = found.derivation, found._source, found._target
        assert root and source and target
        self._source, self._target = source, target
        self._dice = cache(lambda word: [index.dice(word, _SAMPLE) for index in indexes])
        self._fixed = source.fixed_tokens()
        self.targets_of: dict[int, list[int]] = defaultdict(list)
        self._sources_of: dict[int, list[int]] = defaultdict(list)
        for i, j in found.links:
            self.targets_of[i].append(j)
            self._sources_of[j].append(i)
        # Where each sentence starts, and where the last ends.
        self.edges = {0: 0, len(source.tokens): len(target.tokens)}
        self._constituents: dict[range, range] = {}
        # A node's span counts compound parts.
        starts = accumulate((len(token.parts) for token in source.tokens), initial=0)
        token_at = {part: token for token, part in enumerate(starts)}
        sentences = set(map(id, root.children)) if root.rule._origin == "join" else set()
        for node, (start, end) in root._target_spans():
            if node.span[0] in token_at and node.span[1] in token_at:
                tokens = range(token_at[node.span[0]], token_at[node.span[1]])
                self._constituents.setdefault(tokens, range(start, end))
                if id(node) in sentences:
                    self.edges[tokens.start] = start
        self._starts = sorted(self.edges)

    def translation_of(self, tokens: range) -> range:
        if tokens.start in self.edges and tokens.stop in self.edges:
            return range(self.edges[tokens.start], self.edges[tokens.stop])
        own = {j: strength for i in tokens for j, strength in self._surest(i).items()}
        whole = self._constituents.get(tokens)
        return whole if whole and own.keys() <= {*whole} else self._best_linked(own)

    def nearest_links(self, token: int) -> list[int]:
        """The token's links, or else those of the last one before it that has any."""
        return next(filter(None, map(self.targets_of.get, range(token, -1, -1))), [0])

    def _surest(self, i: int) -> dict[int, float]:
        """The token's links with their strengths, or else a much surer word of its sentence.

        That word must suit no other token better, as in Melamed's (2000) competitive linking.
        """
        linked = {j: self._strength(i, j) for j in self.targets_of[i]}
        least = max(_LEAST_DICE, _SURER * max(linked.values(), default=0))
        near = self.nearest_links(i)[0]
        following = bisect_right(self._starts, i)
        start, end = (self.edges[token] for token in self._starts[following - 1 : following + 1])
        surer = [
            (strength, -abs(j - near), j)
            for j in range(max(start, near - _REACH), min(end, near + _REACH + 1))
            if (strength := self._strength(i, j)) >= least
            and all(self._strength(other, j) < strength for other in self._sources_of[j])
        ]
        return {j: strength for strength, _, j in sorted(surer)[-1:]} or linked

    def _strength(self, i: int, j: int) -> float:
        """Only the derivation knows what a term, a literal or an unknown word has become."""
        tables = [self._dice(part) for part in self._source.tokens[i].parts]
        if i in self._fixed or not all(map(any, tables)):
            return j in self.targets_of[i]
        word = self._target.tokens[j].word
        return max(table.get(word, 0) for own in tables for table in own)

    def _best_linked(self, own: Mapping[int, float]) -> range:
        """Kadane's algorithm finds the stretch with the most words of theirs, less the others'."""
        best, best_total, total, start = range(0), 0.0, 0.0, 0
        for j in range(min(own, default=0), max(own, default=-1) + 1):
            if total <= 0:
                total, start = 0, j
            total += 1 + own[j] if j in own else -bool(self._sources_of[j])
            if j in own and total >= best_total:
                best, best_total = range(start, j + 1), total
        return best


class _Projection:
    """Turns offsets in the source's text into offsets in the target's."""

    def __init__(self, source: Sentence, target: Sentence, alignment: _Alignment) -> None:
        self._source, self._target, self._alignment = source, target, alignment
        # The text of each element that has come out empty.
        self.lost: list[str] = []
        # The target's offsets at which a space is added, in order.
        self.spaces: list[int] = []

    def placed(self, siblings: Sequence[Element], start: int, end: int) -> list[Element]:
        """Places the elements within these offsets of the target, and shifts them past `spaces`."""
        spans, placed, done = self._apart(siblings, start, end), [], start
        for number in sorted(spans, key=lambda number: (spans[number], number)):
            element = siblings[number]
            # An empty element that fell inside a sibling moves to that one's end.
            first, done = (max(at, done) for at in spans[number])
            if first == done and (text := self._source.text[element.start : element.end].strip()):
                self.lost.append(text)
            if self._lacks_space(element, first):
                self.spaces.append(first)
            opening = first + len(self.spaces)
            children = self.placed(element.children, first, done)
            closing = done + len(self.spaces)
            placed.append(replace(element, start=opening, end=closing, children=children))
        return placed

    def _lacks_space(self, element: Element, at: int) -> bool:
        """An empty element between two spaces needs both, and the target has one between words."""
        source, target = self._source.text, self._target.text
        is_spaced = source[element.start - 1 : element.end + 1] == "  "
        has_one = target[at : at + 1] == " " and bool(target[at - 1 : at].strip())
        return is_spaced and has_one and self.spaces[-1:] != [at]

    def _apart(self, siblings: Sequence[Element], start: int, end: int) -> dict[int, Span]:
        """From the longest down, each takes the first stretch of its span that is still free."""
        taken, spans = bytearray(end - start), {}
        for number, element in sorted(enumerate(siblings), key=lambda e: e[1].start - e[1].end):
            wanted = (min(max(at, start), end) - start for at in self._span(element))
            first, last = _first_free(taken, *wanted)
            taken[first:last] = b"\1" * (last - first)
            spans[number] = start + first, start + last
        return spans

    def _span(self, element: Element) -> Span:
        source = self._source
        covered = source.covered(element.start, element.end) if element.closing else range(0)
        words = covered and self._alignment.translation_of(covered)
        if not (words and self._target.tokens):
            return (at := self._point(element)), at
        before = source.text[element.start : source.tokens[covered[0]].start]
        after = source.text[source.tokens[covered[-1]].end : element.end]
        return self._start_of(words[0], before), self._end_of(words[-1], after)

    def _point(self, element: Element) -> int:
        """The offset for a tag that encloses nothing. It stays with the word that it touches."""
        source, at, alignment = self._source, element.start, self._alignment
        following = bisect_right(source.tokens, at, key=lambda token: token.end)
        if not self._target.tokens:
            return min(at, len(self._target.text))
        edge, last = alignment.edges.get(following), following - 1
        if following == len(source.tokens) or (following and source.tokens[last].end == at):
            word = max(alignment.nearest_links(last)) if edge is None else edge - 1
            return self._end_of(word, source.text[source.tokens[last].end : at])
        word = min(alignment.nearest_links(following)) if edge is None else edge
        return self._start_of(word, source.text[at : source.tokens[following].start])

    def _start_of(self, word: int, layout: str) -> int:
        """A tag keeps any space or marker between it and its word, if the target has that too."""
        at = self._token(word).start
        return at - len(layout) if self._target.text.endswith(layout, 0, at) else at

    def _end_of(self, word: int, layout: str) -> int:
        at = self._token(word).end
        return at + len(layout) if self._target.text.startswith(layout, at) else at

    def _token(self, word: int) -> Token:
        return self._target.tokens[min(max(word, 0), len(self._target.tokens) - 1)]


def _first_free(taken: bytearray, start: int, end: int) -> Span:
    """The first run of zeros between these offsets, or else an empty span at the start."""
    if (first := taken.find(0, start, end)) < 0:
        return start, start
    last = taken.find(1, first, end)
    return first, end if last < 0 else last
