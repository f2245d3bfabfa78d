"""Completes a line's translation that somebody has begun to type (Barrachina et al. 2009)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from chiasm._translate.completion.continuation import Continuation, Dictionary
from chiasm._translate.completion.retyping import Typed
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.rendering import Candidate, rendered
from chiasm._translate.sentences import best_joined, joined_pieces
from chiasm._translate.tags import with_markup
from chiasm._translate.translation import Translation, no_translation
from chiasm.base.errors import InputError
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.prefixes import PrefixSearch, with_any_order
from chiasm.decoder.segment import Segment
from chiasm.text.sentence import Span

MAX_PREFIX_WORDS, MAX_PREFIX_CHARACTERS = 400, 10_000
# The forests of this many sentences are kept, and the drafts of this many later ones.
MOST_FORESTS, _MOST_DRAFTS = 8, 64
_JOINING_MARKS = {",", ";", ":", "-", "–", "—"}


class Completer:
    """Its caches find a sentence's piece by its source line and its place there."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, decoder = pipeline, Decoder(with_any_order(pipeline.system))
        dictionary = Dictionary(pipeline.system.indexes)

        @lru_cache(MOST_FORESTS)
        def prepared(source: str) -> tuple[Segment, list[tuple[Segment, list[Segment]]]]:
            """The line, and each of its sentences with its pieces."""
            sentences = pipeline.sentences(line := pipeline.prepare(source))
            return line, [(own, pipeline.pieces(pipeline.constrained(own))) for own in sentences]

        @lru_cache(MOST_FORESTS)
        def continuation(source: str, number: int, piece: int) -> Continuation:
            segment = prepared(source)[1][number][1][piece]
            return Continuation(pipeline, PrefixSearch(decoder, segment), dictionary)

        @lru_cache(_MOST_DRAFTS)
        def draft(source: str, number: int, piece: int) -> list[Candidate]:
            return pipeline.search.best(
                prepared(source)[1][number][1][piece], pipeline.target, 1, False
            )

        self._prepared, self._continuation, self._draft = prepared, continuation, draft

    def __call__(self, source: str, prefix: str) -> Translation:
        _require_short(len(prefix), MAX_PREFIX_CHARACTERS, "characters")
        pipeline, (line, sentences) = self._pipeline, self._prepared(source)
        if not (prefix and sentences) or pipeline.stored(line) or pipeline.is_message(line):
            if (whole := pipeline.translate(line)).text.startswith(prefix):
                return replace(whole, _typed=len(pipeline.target.markup(prefix).text))
            if not sentences or pipeline.is_message(line):
                return Translation(prefix)
        typed = Typed.read(prefix, line, pipeline.target)
        _require_short(len(typed.sentence.tokens), MAX_PREFIX_WORDS, "words")
        if not (all(lists := [*self._sentences(source, typed)]) and line.sentence):
            return replace(no_translation(), text=prefix)
        [found] = best_joined(line.sentence, lists, 1, False, pipeline.target.sentence_gap)
        found = typed.spliced(found)
        found = replace(found, warnings=[*found.warnings, *_lacking(line, found.text)])
        found = with_markup(found, line.markup, pipeline.system.indexes, pipeline.target)
        return replace(
            found, text=typed.written(found), _markup=None, _typed=len(typed.sentence.text)
        )

    def _sentences(self, source: str, typed: Typed) -> Iterator[list[Translation]]:
        """Each sentence takes typed words until its translation ends. The last takes all."""
        pipeline, (_, sentences) = self._pipeline, self._prepared(source)
        words: Sequence[str] = typed.sentence.words
        for number, (sentence, pieces) in enumerate(sentences):
            # The typist has joined it to the last one by a mark, and typed none of its words.
            is_joined = number and len(words) == 1 and words[0] in _JOINING_MARKS
            is_last, found = number == len(sentences) - 1, list[Candidate]()
            match = None if sentence.is_line else pipeline.stored(sentence)
            if match and _starts(match.target_words, words, typed.half_word, is_last):
                words = words[len(match.target_words) :]
                yield [match]
                continue
            for at in range(len(pieces)):
                if words:
                    place = (number, at + 1) if pieces[at + 1 :] else (number + 1, 0)
                    following = partial(self._continuation, source, *place)
                    own, words = self._continuation(source, number, at)(
                        words, typed.half_word, following if sentences[place[0] :] else None
                    )
                else:
                    own = self._draft(source, number, at)
                found += own
            whole = [joined_pieces(found)] if found[1:] else found
            text = pipeline.constrained(sentence).sentence
            best = rendered(whole, text, pipeline.target) if len(found) == len(pieces) else []
            yield [*map(_without_capital, best)] if is_joined else best


def uncovered(found: Translation) -> tuple[str, list[Span]]:
    """The source without markup, and those of its words that only the completion translates."""
    if not (found._source and found._target and found.derivation):
        return "", []
    typed = sum(token.end <= found._typed for token in found._target.tokens)
    later = {i for i, j in found.links if j >= typed} - {i for i, j in found.links if j < typed}
    linked, tokens = {i for i, _ in found.links}, found._source.tokens
    is_later, spans = typed < len(found._target.tokens), list[Span]()
    for at in reversed(range(len(tokens))):  # A word with no link goes with the one after it.
        is_later = at in later if at in linked else is_later
        spans += [(tokens[at].start, tokens[at].end)] * is_later
    return found._source.text, spans[::-1]


def _without_capital(found: Translation) -> Translation:
    """The word after the mark is spelled as within a sentence."""
    target = found._target
    assert target
    written = target.written
    if written[1:] and written[1] == target.words[1].capitalize():
        written[1] = target.words[1]
    return replace(found, text=(own := target.with_text(written, target.gaps)).text, _target=own)


def _lacking(line: Segment, text: str) -> Iterator[str]:
    """A warning for each term, number and placeholder that the prefix has replaced or skipped."""
    codes = line.markup.codes if line.markup else {}
    for own in line.sentence.constraints if line.sentence else ():
        forms = "|".join(re.escape(form.target.text) for form in own.forms[::-1])
        if forms[:1].isdigit():  # A 3 is no part of 33 or 3.5.
            forms = rf"(?<!\d)(?<!\d[.,])(?:{forms})(?![.,]?\d)"
        text, count = re.subn(forms, " ", text, count=1, flags=re.IGNORECASE)
        if not (count or own.side):
            yield f"The translation lacks {codes.get(own.target.text, own.target.text)!r}."


def _starts(stored: Sequence[str], typed: Sequence[str], half: str, is_last: bool) -> bool:
    """Whether a stored translation agrees with the words that are typed for it."""
    if len(typed) > len(stored):
        return not is_last and [*typed[: len(stored)]] == [*stored]
    *whole, last = typed or [""]
    own = stored[len(whole)] if typed else ""
    return whole == [*stored[: len(whole)]] and (
        own.lower().startswith(last.lower()) if half else own == last
    )


def _require_short(size: int, most: int, unit: str) -> None:
    if size > most:
        raise InputError(
            f"The prefix has {size:,} {unit}, past the limit of {most:,}. Split the line."
        )
