"""Writes the search's derivations as text, in the style of their source."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import regex

from chiasm._translate.translation import Translation
from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.search.nbest import NBest
from chiasm.text.preprocessor import SPACE, Preprocessor
from chiasm.text.sentence import PLACEHOLDER, Constraint, Sentence
from chiasm.text.style import Habits, Style

_STRAY_STOP = regex.compile(r"^[,:;]|[,:;](?=\s*[.?!:;])|(?<=[,:?!]\s*),|(?<=[?!]\s*)\.")


class Candidate(NamedTuple):
    """A result of the search, not yet rendered. Its `links` are seldom needed."""

    hypothesis: Hypothesis
    truncated: bool
    links: Callable[[], list[Link]]
    # The form that each constraint has taken, after the position of its first word, in that order.
    forms: Sequence[tuple[int, Constraint]]


def candidates_in(nbest: NBest, source: Sentence | None) -> list[Candidate]:
    constraints, found = source.constraints if source else (), []
    for rank, hypothesis in zip(nbest.ranks, nbest.hypotheses(), strict=True):
        placements = nbest.kbest.placements(rank) if constraints else ()
        forms = [(at, constraints[number].forms[form]) for number, form, at in placements]
        forms = [(at, form) for at, form in forms if form.target.tokens]
        found.append(
            Candidate(hypothesis, nbest.truncated, partial(nbest.kbest.links, rank), forms)
        )
    return found


def rendered(
    candidates: Sequence[Candidate], source: Sentence | None, target: Preprocessor
) -> list[Translation]:
    habits = Habits(source, target.openers) if source and target.is_prose else None
    has_masks = source is not None and PLACEHOLDER in source.parts
    translations = []
    for candidate in candidates:
        found, text = candidate.hypothesis, _text(candidate, source, target, habits)
        root = found.derivation
        if source and has_masks:
            root = Derivation._deferred(partial(_unmasked, root, source, text))
        scored = found.score, found.features, root, candidate.truncated
        translations.append(Translation(text.text, *scored, source, text))
    return translations


def _text(
    candidate: Candidate, source: Sentence | None, target: Preprocessor, habits: Habits | None
) -> Sentence:
    """A constraint's text goes in as one word, so that detokenising cannot change it."""
    words, forms = list(candidate.hypothesis.words), candidate.forms
    # The position among the grammar's words of each word to write.
    starts = list(range(len(words)))
    for at, form in reversed(forms):
        own = slice(at, at + len(form.target.tokens))
        words[own], starts[own] = [form.target.text], [at]

    def links() -> list[Link]:
        linked = source.token_links(candidate.links()) if source else []
        return [(i, bisect(starts, j) - 1) for i, j in linked] if forms else linked

    exact = {form.target.text for _, form in forms if form.is_exact}
    marks = {starts.index(at): form for at, form in forms if form.side}
    style = habits.style(words, exact, links, marks) if habits else Style(exact)
    whole = target.render(words, style)
    if source and not target.has_characters and SPACE in words:
        whole = _without_copied_spaces(whole) if any(map(str.isspace, source.written)) else whole
    if source and words and not all(c.target.tokens for c in source.constraints):
        whole = _without_stray_stops(whole)
    if not forms:
        return whole
    tokens, placed = list(whole.tokens), list[Constraint]()
    for at, form in reversed(forms):
        word = starts.index(at)
        placed.insert(0, replace(form, start=tokens[word].start, end=tokens[word].end))
        tokens[word : word + 1] = [t.shifted(tokens[word].start) for t in form.target.tokens]
    return Sentence(whole.text, tokens, placed)


def _unmasked(root: Derivation, source: Sentence, target: Sentence) -> Derivation:
    """The tree with the user's own placeholders at its leaves."""
    return root._respelled(source.unmasked_parts, target.words)


def _without_stray_stops(target: Sentence) -> Sentence:
    """Where quotation marks are left out, the punctuation that set off the speech may collide."""
    written, gaps = target.written, target.gaps
    for match in _STRAY_STOP.finditer(target.text):
        for at in target.covered(*match.span()):
            if written[at] == match[0]:
                written[at] = gaps[at] = ""
                if written[at + 1 :] and (not at or written[at + 1] in ".?!:;"):
                    gaps[at + 1] = ""
    return target.with_text(written, gaps)


def _without_copied_spaces(target: Sentence) -> Sentence:
    """A source of characters has a token for a space, which is copied if no rule translates it."""
    written, gaps = target.written, target.gaps
    for at, word in enumerate(target.words):
        if word == SPACE:
            written[at] = gaps[at] = ""
            gaps[at + 1 : at + 2] = [" " * any(written[:at])]
    return target.with_text(written, gaps)
