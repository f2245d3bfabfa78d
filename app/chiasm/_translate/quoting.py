"""Makes each quotation mark and bracket a constraint, in the style of the corpus's target side."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chiasm.base.lazy import cached_property
from chiasm.decoder.segment import Segment
from chiasm.grammar.extract.index import Index
from chiasm.text.marks import APOSTROPHES, CLOSERS, IN_CODE, MARKS, enclosures, is_quotation_mark
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Constraint, Sentence, Token

# A source's mark, or "" for any quotation mark, and whether it lies inside a quotation.
_Use = tuple[str, bool]

_SAMPLE, _LEAST_EXAMPLES = 200, 3
# The target does without a quotation mark if under this share of enough pairs have any.
_SELDOM, _ENOUGH_PAIRS = 0.2, 20
_DOUBLE, _SINGLE = '"“”„«»「」', "'‘’‚‹›『』"
_NESTED = str.maketrans(_DOUBLE + _SINGLE, _SINGLE + _DOUBLE)
_ALL, _CERTAIN = sorted(MARKS), sorted(MARKS - APOSTROPHES)


class Quoting:
    """It reads the style from the indexes when a line first needs it, so no model stores it."""

    def __init__(self, indexes: Sequence[Index], target: Preprocessor) -> None:
        self._indexes = indexes
        self._closers = {mark: CLOSERS[mark] for mark in target.opening_marks(CLOSERS)}

    def with_constraints(self, line: Sentence) -> Sentence:
        """A mark inside a term or a placeholder belongs to that."""
        if MARKS.isdisjoint(line.words):
            return line
        taken = line.fixed_tokens()
        free = replace(line, tokens=[t for at, t in enumerate(line.tokens) if at not in taken])
        found = [*line.constraints, *self._constraints(free)]
        return replace(line, constraints=sorted(found, key=lambda constraint: constraint.start))

    def with_reserved(self, sentence: Segment) -> Segment:
        """Beside a quotation, an apostrophe that stands alone would be read as one of its marks."""
        constraints = sentence.sentence.constraints if sentence.sentence else ()
        marks = _ALL if any(is_quotation_mark(c.target.text) for c in constraints) else _CERTAIN
        # Nor may a rule make a pair out of two apostrophes or inch marks.
        taken = sentence.sentence.fixed_parts() if sentence.sentence else ()
        has_lone = any(word in MARKS and at not in taken for at, word in enumerate(sentence.words))
        closers = {} if has_lone else self._closers
        return replace(sentence, reserved=[*sentence.reserved, *marks], closers=closers)

    def _constraints(self, line: Sentence) -> Iterator[Constraint]:
        by_depth: dict[int, str | None] = {}
        for opening, closing, is_quotation, depth in enclosures(line):
            ends = [None if at is None else line.tokens[at] for at in (opening, closing)]
            mark, start, *_ = next(filter(None, ends))
            if IN_CODE.match(line.text, start):
                style = None
            elif is_quotation:
                style = by_depth[depth] = self._quotation(mark, depth, by_depth.get(depth - 1))
            else:
                style = self._styles.get((mark, False))
            for own, other, side in zip(ends, ends[::-1], (1, -1), strict=True):
                if not own:
                    continue
                found = Constraint(own.start, own.end, Sentence.of([]), False, False)
                if style != "":
                    found = replace(found, side=side, partner=other and other.start)
                    found = self._written_as(style[side < 0] if style else own.word, found)
                yield found

    def _written_as(self, text: str, mark: Constraint) -> Constraint:
        """The rules of the corpus's other styles serve too, and are written in this one."""
        known = (style[mark.side < 0] for style in self._styles.values() if style)
        alike = filter(is_quotation_mark, known) if is_quotation_mark(text) else ()
        words = (Token(text, 0, 1, (part,)) for part in dict.fromkeys([text, *alike]))
        first, *others = (replace(mark, target=Sentence(text, [word])) for word in words)
        return replace(first, others=others)

    def _quotation(self, mark: str, depth: int, outer: str | None) -> str | None:
        """The target's two marks, or "" if it writes none. None keeps the source's."""
        usual = self._styles.get(("", depth % 2 == 1))
        style = self._styles.get((mark, depth % 2 == 1), usual)
        return outer.translate(_NESTED) if outer is not None and style in (None, outer) else style

    @cached_property
    def _styles(self) -> dict[_Use, str]:
        votes: dict[_Use, Counter[str]] = defaultdict(Counter)
        for index in self._indexes:
            for source, target in index.pairs_with(CLOSERS, _SAMPLE):
                for use, style in _examples(Sentence.of(source), Sentence.of(target)):
                    votes[use][style] += 1
        styles = {}
        for use, counts in votes.items():
            total, unmarked = counts.total(), counts.pop("", 0)
            if total >= _ENOUGH_PAIRS and total - unmarked < _SELDOM * total:
                styles[use] = ""
            elif total - unmarked >= _LEAST_EXAMPLES:
                styles[use] = max(counts, key=counts.__getitem__)
        return styles


def _examples(source: Sentence, target: Sentence) -> Iterator[tuple[_Use, str]]:
    """Pairs of one kind translate each other in order, if the two sides have as many."""
    for is_quotation in True, False:
        own, theirs = (_pairs(side, is_quotation) for side in (source, target))
        if is_quotation and not any(map(is_quotation_mark, target.words)):
            theirs = [("", False)] * len(own)
        for (marks, is_nested), (style, _) in zip(own, theirs, strict=False):
            if len(own) == len(theirs):
                uses = [*dict.fromkeys(marks), *[""] * is_quotation]
                yield from (((mark, is_nested), style) for mark in uses)


def _pairs(line: Sentence, is_quotation: bool) -> list[tuple[str, bool]]:
    """The two marks of each pair of this kind, and whether it is a quotation inside another."""
    words = line.words
    return [
        (words[opening] + words[closing], is_quotation and depth % 2 == 1)
        for opening, closing, kind, depth in enclosures(line)
        if kind == is_quotation and opening is not None and closing is not None
    ]
