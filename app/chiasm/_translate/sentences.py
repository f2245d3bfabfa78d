"""Splits a line into sentences and a long sentence into pieces, and joins their translations."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate, chain, islice, pairwise

from chiasm._translate.rendering import Candidate
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.segment import Segment
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.text.layout import NEWLINE, rewrapped, sentences_of
from chiasm.text.sentence import Sentence, Span, Token
from chiasm.text.sentence_ends import break_strength

# Makes the sentence of a text whose tokens lie at these places.
Analyser = Callable[[str, Sequence[Span]], Sentence]
# What a combination costs against the best, and the rank chosen for each sentence so far.
_Choice = tuple[float, tuple[int, ...]]

# A cut may move this many words for each step in the strength of punctuation.
_CUT_REACH = 3


def split_sentences(line: Sentence, analyse: Analyser) -> list[Sentence]:
    """Each sentence keeps its tokens, and is truecased as a sentence of its own."""
    if (places := sentences_of(line)) == [range(len(line.tokens))]:
        return [line]
    starts, sentences = [constraint.start for constraint in line.constraints], []
    for place in places:
        spans = [(token.start, token.end) for token in line.tokens[place.start : place.stop]]
        own = slice(bisect_left(starts, spans[0][0]), bisect_left(starts, spans[-1][1]))
        tokens = analyse(line.text, spans).tokens
        sentences.append(replace(line, tokens=tokens, constraints=line.constraints[own]))
    return sentences


def with_targets(
    sentences: Sequence[Segment], wanted: Sequence[Sentence], knows: Callable[[str], bool]
) -> Iterator[Segment]:
    """Gives each sentence its share of the wanted text: one sentence, or a stretch of words."""
    tokens = [token for sentence in wanted for token in sentence.tokens]
    ends = list(accumulate(len(sentence.tokens) for sentence in wanted))
    if len(wanted) != len(sentences):
        sizes = list(accumulate(len(sentence.words) for sentence in sentences))
        ends = [_cut_near(size * len(tokens) / sizes[-1], tokens) for size in sizes[:-1]]
    for sentence, (start, end) in zip(
        sentences, pairwise([0, *ends[: len(sentences) - 1], None]), strict=False
    ):
        own = Sentence(wanted[0].text if wanted else "", tokens[start:end])
        # A copied word keeps the source's spelling, which the target's truecaser cannot know.
        copies = {word.casefold(): word for word in sentence.words}
        words = [w if knows(w) else copies.get(w.casefold(), w) for w in own.parts]
        yield replace(sentence, target=Lattice.of(words), wanted=own.own_text if own.tokens else "")


def _cut_near(position: float, tokens: Sequence[Token]) -> int:
    def cost(end: int) -> float:
        return abs(end - position) - _CUT_REACH * break_strength(tokens[end - 1].word)

    return min(range(1, len(tokens)), key=cost, default=0)


def split_long(segment: Segment, size: int) -> Iterator[Segment]:
    """Cuts each piece after the strongest punctuation in its second half, outside constraints.

    A piece has up to `size` words, and leaves at least a third of what is left for the next.
    """
    sentence = segment.sentence
    assert sentence
    words = [Token(part, t.start, t.end, (part,)) for t in sentence.tokens for part in t.parts]
    spans, start = list(sentence.constrained_parts()), 0
    later = {at: end for _, (first, end) in spans for at in range(first + 1, end)}
    while start < len(words):
        end = len(words)
        if end - start > size:
            reach = min(size, 2 * (end - start) // 3)
            ends = range(start + reach, start + reach // 2, -1)
            end = max(ends, key=lambda end: break_strength(words[end - 1].word))
        end = later.get(end, end)
        own = [constraint for constraint, (first, _) in spans if start <= first < end]
        yield replace(segment, source=replace(sentence, tokens=words[start:end], constraints=own))
        start = end


def joined_pieces(pieces: Sequence[Candidate]) -> Candidate:
    words = chain.from_iterable(piece.hypothesis.words for piece in pieces)
    whole = Hypothesis((*words,), *joined([piece.hypothesis for piece in pieces]))
    starts = accumulate((len(piece.hypothesis.words) for piece in pieces), initial=0)
    forms = [
        (n + at, form) for n, own in zip(starts, pieces, strict=False) for at, form in own.forms
    ]
    return Candidate(whole, any(piece.truncated for piece in pieces), whole.derivation.links, forms)


def joined(
    parts: Sequence[Hypothesis | Translation],
) -> tuple[float, dict[str, float], Derivation]:
    """The summed scores and features, and the derivations under one rule, which has no features."""

    def root() -> Derivation:
        children: list[Derivation] = []
        for part in parts:
            assert part.derivation
            offset, nodes = children[-1].span[1] if children else 0, part.derivation.walk()
            steps = ((n.rule, (n.span[0] + offset, n.span[1] + offset)) for n in nodes)
            children.append(Derivation._of(steps))
        slots = tuple(Nonterminal(child.label, index) for index, child in enumerate(children))
        rule = Rule(children[0].label, slots, slots, _origin="join")
        return Derivation(rule, (0, children[-1].span[1]), (*children,))

    features: dict[str, float] = {}
    for part in parts:
        for name, value in part.features.items():
            features[name] = features.get(name, 0.0) + value
    return sum(part.score for part in parts), features, Derivation._deferred(root)


def best_joined(
    line: Sentence, lists: Sequence[Sequence[Translation]], k: int, unique: bool, space: str
) -> list[Translation]:
    """The `k` best ways to take one translation from each sentence's list, in the line's layout."""
    if len(lists) == 1:
        if lists[0] and _is_whole_line(lists[0][0]):
            return list(lists[0])
        return [_laid_out(line, [only], space) for only in lists[0]]
    if not all(lists):
        return []
    choices = reduce(partial(_extended, k=k), lists, [(0.0, tuple[int, ...]())])
    found = [
        _laid_out(line, [options[rank] for options, rank in zip(lists, ranks, strict=True)], space)
        for _, ranks in choices
    ]
    firsts = {translation.text: translation for translation in reversed(found)}
    return [t for t in found if not unique or firsts[t.text] is t]


def _is_whole_line(found: Translation) -> bool:
    source = found._source
    return bool(source and source.own_text == source.text and not NEWLINE.search(source.text))


def _extended(choices: list[_Choice], options: Sequence[Translation], k: int) -> list[_Choice]:
    """A list that is not in the order of its scores, as after MBR, keeps its own order."""
    costs = accumulate((options[0].score - option.score for option in options), max)

    def with_option(rank: int, more: float) -> Iterator[_Choice]:
        return ((cost + more, (*ranks, rank)) for cost, ranks in choices)

    return list(islice(heapq.merge(*(with_option(*ranked) for ranked in enumerate(costs))), k))


def _laid_out(line: Sentence, parts: Sequence[Translation], space: str) -> Translation:
    """Copies all that lies round the sentences. A plain space between two becomes `space`."""
    text, done, sources, targets = "", 0, list[Token](), list[Token]()
    for part in parts:
        assert part._source and part._target
        gap = line.text[done : part._source.tokens[0].start]
        text += space if sources and gap in ("", " ", "  ") else gap
        target = part._target if part.matches else rewrapped(part._source, part._target)
        sources += part._source.tokens
        targets += (token.shifted(len(text)) for token in target.tokens)
        text, done = text + target.text, sources[-1].end
    text += line.text[done:]
    first = parts[0]
    whole = joined(parts) if parts[1:] else (first.score, first.features, first.derivation)
    sides = replace(line, tokens=sources), Sentence(text, targets)
    truncated = any(part.truncated for part in parts)
    warnings = [warning for part in parts for warning in part.warnings]
    matches = [match for part in parts for match in part.matches]
    found = Translation(text, *whole, truncated, *sides, warnings=warnings, matches=matches)
    return replace(found, _sentences=parts) if parts[1:] or matches else found
