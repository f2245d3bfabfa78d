"""Sentence boundary detection within a paragraph."""

from collections.abc import Sequence

import regex

from chiasm.text.marks import APOSTROPHES, MARKS, enclosures
from chiasm.text.sentence import Sentence

FINAL_MARKS = frozenset(".!?。！？।؟")
_END = regex.compile(r"\p{Sentence_Terminal}")
# A closing quotation mark is not among them, since the sentence may go on: “好吗？”他问。
_NEEDS_NO_SPACE = frozenset("。！？｡")
_OPENS = regex.compile(r"[\p{Lu}\p{Lt}\p{Lo}\p{Nd}\p{Co}{%$]")
_OPENING_MARK = regex.compile(r"[\p{Ps}\p{Pi}\p{Pd}\"'»¿¡]")


def sentence_starts(line: Sentence) -> list[int]:
    """The position of the first token of each sentence but the first.

    The tokeniser has left their periods on abbreviations, so a period that stands alone may end a
    sentence. None ends before a lower-case word, inside brackets, or inside a quoted phrase.
    """
    tokens, starts = line.written, []
    enclosed, has_ended, has_word = _enclosed(line), False, False
    for at, token in enumerate(tokens):
        may_start = has_ended and has_word and at not in enclosed
        may_start = may_start and _is_apart(line, at) and _opens(tokens, at)
        if may_start and not _is_inner_period(line, tokens, at):
            starts.append(at)
            has_ended = has_word = False
        if _END.fullmatch(token):
            has_ended = True
        elif any(map(str.isalnum, token)) or token in ",，;；":
            has_ended = False
            has_word |= any(map(str.isalpha, token))
    return starts


def break_strength(word: str) -> int:
    """How well a sentence that is too long for one search can be cut after this word."""
    return 2 if word in FINAL_MARKS else word in set(",;:，；：、،")


def may_be_ordinal(word: str) -> bool:
    """Whether a period after it may be the ordinal's, as in German or Turkish."""
    return word.isdigit() and len(word) <= 2


def _is_apart(line: Sentence, at: int) -> bool:
    before, token = line.tokens[at - 1 : at + 1]
    return before.end < token.start or before.word in _NEEDS_NO_SPACE


def _is_inner_period(line: Sentence, tokens: Sequence[str], at: int) -> bool:
    """Whether the period before this token is like that of `No. 5`, or of `am 3. Mai`."""
    before, period, after = tokens[at - 2 : at + 1]
    is_numbered = before.istitle() and len(before) <= 3 and after.isdigit()
    is_ordinal = may_be_ordinal(before) and line.tokens[at].word[0].isupper()
    return period == "." and (is_numbered or is_ordinal)


def _opens(tokens: Sequence[str], at: int) -> bool:
    firsts = (token for token in tokens[at : at + 4] if not _OPENING_MARK.fullmatch(token))
    return bool(_OPENS.match(next(firsts, "")))


def _enclosed(line: Sentence) -> set[int]:
    """The tokens that marks keep in their sentence. Of whole quoted sentences, only the mark."""
    words, found = line.words, set[int]()
    for opening, closing, is_quotation, _ in enclosures(line):
        if opening is not None and closing and words[closing] not in APOSTROPHES:
            last = next(
                (words[at] for at in range(closing, opening, -1) if words[at] not in MARKS), ""
            )
            is_speech = is_quotation and _END.fullmatch(last)
            found.update(range(closing if is_speech else opening + 1, closing + 1))
    return found
