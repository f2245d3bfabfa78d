"""Finds the stretches of a line whose translation is fixed: terms, placeholders and numbers."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, product, starmap

import regex

from chiasm._translate.sentences import Analyser
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import System
from chiasm.grammar.extract.usage import usage_of
from chiasm.learn.inflection import Inflector, inflector_of, shared_start
from chiasm.text.encoded import spellings
from chiasm.text.glossary import Term
from chiasm.text.marks import IN_CODE
from chiasm.text.placeholders import has_placeholder, is_unnumbered, numbers, placeholders
from chiasm.text.preprocessor import SPACE, Preprocessor
from chiasm.text.sentence import PLACEHOLDER, Constraint, Sentence, Span
from chiasm.text.separators import Separators

_DIRECTION_MARK = regex.compile(r"\p{Bidi_Control}")
# The most words that a side of a rule can hold.
_RULE_WORDS = 255
# A usual translation has this share of the links of the commonest one.
_USUAL_SHARE = 0.4
_COMMON, _SURE_STEM = 10, 5
_MOST_INFLECTED = 50


def find_constraints(
    line: Sentence,
    source: Preprocessor,
    terms: Mapping[Span, Term],
    separators: Separators | None,
    inflector: Inflector | None,
    target: Preprocessor,
) -> list[Constraint]:
    """In prose, a constraint may start or end inside a token."""
    if not (may_cut := source.is_prose):
        starts, ends = {t.start for t in line.tokens}, {t.end for t in line.tokens}
        terms = {(i, j): term for (i, j), term in terms.items() if i in starts and j in ends}
    found = []
    for start, end in _longest([*terms, *_copied(line, source)], len(line.text)):
        term, copy = terms.get((start, end)), _DIRECTION_MARK.sub("", line.text[start:end])
        if separators and may_cut and not (term or IN_CODE.match(line.text, start)):
            space = target.render(["1", "000"]).gaps[1] or " "
            copy = separators.converted(copy, *_neighbours(line, start, end), space)
        given, forms = term.forms if term else (), []
        for text in given or [copy]:
            is_exact = not given or not text.islower() or "'" in text
            is_ordered = not term and is_unnumbered(text)
            if (translation := target.analyse(text)).tokens:
                forms.append(Constraint(start, end, translation, bool(term), is_exact, is_ordered))
        if term and term.may_inflect and inflector:
            sources = [part for at in line.covered(start, end) for part in line.tokens[at].parts]
            is_changed = line.text[start:end].lower() != term.source.lower()
            forms_of = partial(inflector.term_forms, sources=sources, is_changed=is_changed)
            listed = {form.target.text for form in forms}
            forms += [
                replace(form, target=target.analyse(text), is_inflected=True)
                for form in forms
                for text in _inflected(form.target, forms_of)
                if text not in listed
            ][:_MOST_INFLECTED]
        # The parser takes the first form that fits, and `cat` fits wherever `black cat` does.
        forms.sort(key=lambda form: len(form.target.tokens))
        found += [replace(first, others=forms[1:]) for first in forms[:1]]
    return found


def _inflected(term: Sentence, forms_of: Callable[[str], list[str]]) -> Iterator[str]:
    """The term with its words in other forms. Each keeps the capital that the user gave it."""
    choices = []
    for word, written in zip(term.words, term.written, strict=True):
        forms = forms_of(word) if written[1:] == word[1:] else []
        choices.append([written, *(written[0] + f[1:] if f[0] == word[0] else f for f in forms)])
    for words in islice(product(*choices), 1, _MOST_INFLECTED):
        yield term.with_text(words, term.gaps).text


def may_be_form(system: System, word: str, base: str, term: Term) -> bool:
    """False if the corpus translates a word of the text unlike `base`, a word of the term."""
    inflector = inflector_of(system)

    def usual(word: str) -> tuple[set[str], int]:
        """Its usual translations, and its count."""
        usages = [usage_of(spelling, system.indexes) for spelling in {word, word.capitalize()}]
        counts = sum((usage.translations for usage in usages), Counter[str]())
        least = _USUAL_SHARE * max(counts.values(), default=0)
        return {own for own in counts if counts[own] >= least}, sum(u.seen for u in usages)

    def are_alike(own: str, other: str) -> bool:
        forms = [
            own,
            *(form for form, _ in (inflector.inflections.forms(own) if inflector else ())),
        ]
        least = min(_SURE_STEM, max(len(own), len(other)) - 1)
        is_near = len(shared_start([own.lower(), other.lower()])) >= max(least, 3)
        return is_near or other.lower() in map(str.lower, forms)

    (ours, seen), (theirs, _) = usual(word), usual(base)
    # The corpus would have the base of so common a word, so `for` is no form of `ford`.
    if not theirs and seen >= _COMMON:
        theirs = {own for form in term.forms for own in form.split()}
    return not (ours and theirs) or any(starmap(are_alike, product(ours, theirs)))


def constrained(segment: Segment, placeholders: Sequence[str], analyse: Analyser) -> Segment:
    """The sentence as the parser needs it. `placeholders` are those that the grammar can write."""
    assert segment.sentence
    if not segment.sentence.constraints:
        return replace(segment, reserved=placeholders) if placeholders else segment
    edges = [edge for c in segment.sentence.constraints for edge in (c.start, c.end)]
    sentence = cut_at(segment.sentence, edges, analyse)
    fitting = [
        c
        for c, (start, end) in sentence.constrained_parts()
        if max(end - start, len(c.forms[-1].target.tokens)) <= _RULE_WORDS
    ]
    copied = [word for c in fitting if not c.is_term for word in c.target.words]
    reserved = [*placeholders, *(word for word in copied if any(map(str.isdigit, word)))]
    if any(map(str.isdigit, copied)):  # Where spaces group digits, a rule could add thousands.
        reserved.append("000")
    if any(map(has_placeholder, copied)):  # A format string must get no more of its syntax.
        reserved += ["%", "{", "}"]
    return replace(segment, source=replace(sentence, constraints=fitting), reserved=reserved)


def placeholders_in(system: System, code: str) -> list[str]:
    """The grammars' target words that no rule may make up."""
    words = (word for g in system.grammars for word in spellings(g.rules.names.target_words))
    return [
        word
        for word in words
        if not word.isalpha() and word != SPACE and any(placeholders(word, code))
    ]


def cut_at(sentence: Sentence, cuts: Sequence[int], analyse: Analyser) -> Sentence:
    """Splits any token that has one of these offsets inside it. They must be in order."""
    spans: list[Span] = []
    for _, start, end, _ in sentence.tokens if cuts else ():
        inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        spans += pairwise([start, *dict.fromkeys(inside), end])
    if len(spans) <= len(sentence.tokens):
        return sentence
    return replace(sentence, tokens=analyse(sentence.text, spans).tokens)


def _copied(line: Sentence, source: Preprocessor) -> Iterator[Span]:
    """Yields the tokens that hold a placeholder, and numbers that stand alone (not 3rd or 6月)."""
    text, may_cut = line.text, source.is_prose

    def whole(start: int, end: int) -> Span:
        covered = line.covered(start, end)
        return line.tokens[covered[0]].start, line.tokens[covered[-1]].end

    yield from starmap(whole, placeholders(text, source.conventions.code))
    # A token may be masked for its own spelling, though the line round it hides the placeholder.
    yield from ((own.start, own.end) for own in line.tokens if own.parts == (PLACEHOLDER,))
    for start, end in numbers(text):
        first, last = whole(start, end)
        # Moses's tokeniser takes any small German number with a period for an ordinal.
        ends_line = may_cut and text[end : end + 2].strip() == "." and last == line.tokens[-1].end
        if start == first and (end == last or ends_line) and text[end : end + 1] != "月":
            yield start, end


def _neighbours(line: Sentence, start: int, end: int) -> tuple[str, str]:
    """The grammar's words before and after this stretch. At an edge of the line, one is empty."""
    own, tokens = line.covered(start, end), line.tokens
    before = tokens[own.start - 1].parts[-1] if own.start else ""
    return before, tokens[own.stop].parts[0] if own.stop < len(tokens) else ""


def _longest(spans: Sequence[Span], size: int) -> list[Span]:
    """Where spans overlap, the longest wins, and then the first."""
    taken, chosen = bytearray(size), []
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end))
    return sorted(chosen)
