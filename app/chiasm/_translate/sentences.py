"""Splits a line into sentences and a long sentence into pieces, and joins their translations."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate, islice, pairwise

from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.segment import PIECE_WORDS, Segment
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.text.preprocessor import PartsOf, Preprocessor
from chiasm.text.sentence import Sentence
from chiasm.text.sentence_ends import break_strength, sentence_starts

# What a combination costs against the best, and the rank chosen for each sentence so far.
_Choice = tuple[float, tuple[int, ...]]


def split_sentences(line: Sentence, source: Preprocessor, parts_of: PartsOf) -> list[Sentence]:
    """Each sentence keeps the line's tokens, and is truecased as a sentence of its own."""
    if not (firsts := sentence_starts(line)):
        return [line]
    edges = [0, *(line.tokens[first].start for first in firsts), len(line.text)]
    sentences = []
    for (start, end), (first, last) in zip(
        pairwise(edges), pairwise([0, *firsts, None]), strict=True
    ):
        spans = [(token.start - start, token.end - start) for token in line.tokens[first:last]]
        constraints = [
            replace(c, start=c.start - start, end=c.end - start)
            for c in line.constraints
            if start <= c.start < end
        ]
        sentence = source.analyse(line.text[start:end], parts_of, spans)
        sentences.append(replace(sentence, constraints=constraints))
    return sentences


def split_long(segment: Segment) -> Iterator[Segment]:
    """Cuts after the strongest, latest punctuation in the second half of each stretch."""
    words, start = segment.lattice.words, 0
    while start < len(words):
        end = len(words)
        if end - start > PIECE_WORDS:
            ends = range(start + PIECE_WORDS, start + PIECE_WORDS // 2, -1)
            end = max(ends, key=lambda end: break_strength(words[end - 1]))
        yield replace(segment, source=Sentence.of(words[start:end]))
        start = end


def joined(parts: Sequence[Hypothesis | Translation]) -> Hypothesis:
    """Puts the derivations in order under one rule, which has no features."""
    children: list[Derivation] = []
    features: dict[str, float] = {}
    for part in parts:
        assert part.derivation
        offset = children[-1].span[1] if children else 0
        steps = ((n.rule, (n.span[0] + offset, n.span[1] + offset)) for n in part.derivation.walk())
        children.append(Derivation._of(steps))
        for name, value in part.features.items():
            features[name] = features.get(name, 0.0) + value
    slots = tuple(Nonterminal(child.label, index) for index, child in enumerate(children))
    rule = Rule(children[0].label, slots, slots, _origin="join")
    root = Derivation(rule, (0, children[-1].span[1]), (*children,))
    return Hypothesis((*root.words("target"),), sum(part.score for part in parts), features, root)


def best_joined(
    lists: Sequence[Sequence[Translation]], k: int, unique: bool, language: str | None
) -> list[Translation]:
    """The `k` best ways to take one translation from each sentence's list."""
    if not all(lists):
        return []
    choices = reduce(partial(_extended, k=k), lists, [(0.0, tuple[int, ...]())])
    found = [
        _paragraph([options[rank] for options, rank in zip(lists, ranks, strict=True)], language)
        for _, ranks in choices
    ]
    firsts = {translation.text: translation for translation in reversed(found)}
    return [t for t in found if not unique or firsts[t.text] is t]


def _extended(choices: list[_Choice], options: Sequence[Translation], k: int) -> list[_Choice]:
    """A list that is not in the order of its scores, as after MBR, keeps its own order."""
    costs = accumulate((options[0].score - option.score for option in options), max)

    def with_option(rank: int, more: float) -> Iterator[_Choice]:
        return ((cost + more, (*ranks, rank)) for cost, ranks in choices)

    return list(islice(heapq.merge(*(with_option(*ranked) for ranked in enumerate(costs))), k))


def _paragraph(parts: Sequence[Translation], language: str | None) -> Translation:
    whole, truncated = joined(parts), any(part.truncated for part in parts)
    source = Sentence.joined([part._source for part in parts if part._source], "")
    space = "" if language in ("zh", "ja") else " "
    target = Sentence.joined([part._target for part in parts if part._target], space)
    return Translation(
        target.text, whole.score, whole.features, whole.derivation, truncated, source, target
    )
