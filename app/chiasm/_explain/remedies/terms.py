"""Finds a few glossary entries that give the wanted translation.

A candidate is a phrase pair that is consistent with the output's word links (Koehn et al. 2003,
"Statistical Phrase-Based Translation"), with the wanted words in place of the output's. Entries are
added greedily. Invariant: each brings the decoded output closer to the wanted translation.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

from chiasm._explain.remedies.goal import Goal
from chiasm._explain.remedy import Remedy
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.formats.glossary import glossary_of
from chiasm.text.glossary import MAX_CHARACTERS
from chiasm.text.sentence import Sentence, Span

# More or longer entries would be the correction in disguise.
_MOST_ENTRIES, _SOURCE_WORDS, _TARGET_WORDS = 3, 3, 4
_TRIES = 8
# A glossary's file reads these as syntax.
_SYNTAX = frozenset('"|\\\t\n')


def glossary_entries(goal: Goal, output: Translation) -> Remedy | None:
    target, terms = goal.pipeline.target, dict[str, str]()
    wanted = target.analyse(target.markup(goal.wanted).text)

    def distance(found: Translation) -> int:
        return _distance(target.words(found.text), target.words(goal.wanted))

    for _ in range(_MOST_ENTRIES):
        best, best_terms = output, terms
        for source, text in _candidates(output, wanted):
            tried = {**terms, source: text}
            found = with_terms(goal.pipeline, tried).translate(goal.source)
            if goal.is_met(found):
                return _remedy(tried)
            if distance(found) < distance(best):
                best, best_terms = found, tried
        if best is output:
            break
        output, terms = best, best_terms
    return None


def whole_entry(goal: Goal, line: str) -> Remedy | None:
    """The last resort of a system that cannot store a correction."""
    terms = {line: goal.wanted}
    is_met = _is_entry(line, goal.wanted) and goal.is_met_by(with_terms(goal.pipeline, terms))
    return _remedy(terms) if is_met else None


def with_terms(pipeline: Pipeline, terms: Mapping[str, str]) -> Pipeline:
    new, old = glossary_of(terms), pipeline.glossary
    return replace(pipeline, glossary=old.updated(new) if old else new)


def _candidates(output: Translation, wanted: Sentence) -> list[tuple[str, str]]:
    """First those that would leave the fewest differences, and then the shortest."""
    if not (output._source and output._target):
        return []
    old, new = ([word.lower() for word in side.words] for side in (output._target, wanted))
    places, before, ranks = _places(old, new), _distance(old, new), {}
    wrong, missing = Counter(old) - Counter(new), Counter(new) - Counter(old)
    for (i, end_i), (j, end_j) in _phrase_pairs(output._source, output._target, output):
        for start, end in product(places[j], places[end_j]):
            ours, theirs = Counter(new[start:end]), Counter(old[j:end_j])
            added, dropped = ours - theirs, theirs - ours
            # An entry that only adds, drops or moves words gives a term its neighbours' meaning.
            is_swap = added and dropped and added <= missing and dropped <= wrong
            if is_swap and end_i - i - 1 <= end - start <= _TARGET_WORDS:
                left = _distance([*old[:j], *new[start:end], *old[end_j:]], new)
                entry = _text(output._source, i, end_i), _text(wanted, start, end)
                if left < before and _is_entry(*entry):
                    ranks[entry] = left, end_i - i, end - start
    return sorted(ranks, key=ranks.__getitem__)[:_TRIES]


def _phrase_pairs(
    source: Sentence, target: Sentence, output: Translation
) -> Iterator[tuple[Span, Span]]:
    """Spans of tokens. A target span may take in the unlinked words beside it."""
    owners = [at for at, token in enumerate(target.tokens) for _ in token.parts]
    links = [(i, owners[j]) for i, j in output.links if j < len(owners)]
    size, longest = len(source.tokens), min(_SOURCE_WORDS, max(len(source.tokens) - 1, 1))
    for start, length in product(range(size), range(1, longest + 1)):
        inside = [j for i, j in links if start <= i < start + length]
        outside = {j for i, j in links if not start <= i < start + length}
        if inside and start + length <= size:
            first, last = min(inside), max(inside) + 1
            for j, end_j in product((first, first - 1), (last, last + 1)):
                if 0 <= j < end_j <= len(target.tokens) and outside.isdisjoint(range(j, end_j)):
                    yield (start, start + length), (j, end_j)


def _places(old: Sequence[str], new: Sequence[str]) -> Mapping[int, set[int]]:
    """For each position between the old words, those that may answer to it among the new."""
    places = defaultdict[int, set[int]](set)
    for tag, i, end_i, j, end_j in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for at in range(i, end_i + 1):
            places[at].update([j + at - i] if tag == "equal" else range(j, end_j + 1))
    return places


def _distance(old: Sequence[str], new: Sequence[str]) -> int:
    """How many words must be deleted or inserted."""
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return len(old) + len(new) - 2 * sum(block.size for block in blocks)


def _text(sentence: Sentence, start: int, end: int) -> str:
    """The tokens as they are written, but without a capital that only opens the sentence."""
    first, last = sentence.tokens[start], sentence.tokens[end - 1]
    if not all(any(map(str.isalnum, token.word)) for token in (first, last)):
        return ""  # A term neither starts nor ends with punctuation.
    text = sentence.text[first.start : last.end]
    return text[:1].lower() + text[1:] if first.word[:1].islower() else text


def _is_entry(*sides: str) -> bool:
    return all(
        len(side) <= MAX_CHARACTERS and any(map(str.isalnum, side)) and _SYNTAX.isdisjoint(side)
        for side in sides
    )


def _remedy(terms: Mapping[str, str]) -> Remedy:
    entries = "; ".join(f"{source} → {target}" for source, target in terms.items())
    return Remedy("glossary", f"Add to the glossary: {entries}", {"glossary": terms})
