"""Where the sentences of a paragraph start."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from chiasm.text.placeholders import Span

_END = regex.compile(r"\p{Sentence_Terminal}")
# A closing quotation mark is not among them, since the sentence may go on: “好吗？”他问。
_NEEDS_NO_SPACE = frozenset("。！？｡")
_OPENS = regex.compile(r"[\p{Lu}\p{Lt}\p{Lo}\p{Nd}{%$]")
_OPENING_MARK = regex.compile(r"[\p{Ps}\p{Pi}\p{Pd}\"'»¿¡]")
# Single quotation marks cannot be told from apostrophes.
_CLOSERS = {
    **{"(": ")", "[": "]", "（": "）", "「": "」", "『": "』", "《": "》"},
    **{'"': '"', "“": "”", "„": '“”"', "«": "»", "»": "«"},
}


def sentence_starts(line: str, spans: Sequence[Span]) -> Iterator[int]:
    """The offset of each sentence but the first, given where the line's tokens lie.

    The tokeniser has left their periods on abbreviations, so a period that stands alone may end a
    sentence. None ends inside a quotation or brackets, or before a lower-case word.
    """
    tokens = [line[start:end] for start, end in spans]
    depths, has_ended, has_word = _depths(tokens), False, False
    for at, token in enumerate(tokens):
        is_apart = at > 0 and (spans[at - 1][1] < spans[at][0] or tokens[at - 1] in _NEEDS_NO_SPACE)
        if has_ended and has_word and is_apart and not depths[at] and _opens(tokens, at):
            yield spans[at][0]
            has_ended = has_word = False
        if _END.fullmatch(token):
            has_ended = True
        elif any(map(str.isalnum, token)) or token in ",，;；":
            has_ended = False
            has_word |= any(map(str.isalpha, token))


def _opens(tokens: Sequence[str], at: int) -> bool:
    firsts = (token for token in tokens[at : at + 4] if not _OPENING_MARK.fullmatch(token))
    return bool(_OPENS.match(next(firsts, "")))


def _depths(tokens: Sequence[str]) -> list[int]:
    """How many pairs of marks are open before each token. A mark that never closes is not one."""
    changes, unclosed = [0] * (len(tokens) + 1), list[int]()
    for at, token in enumerate(tokens):
        if unclosed and token in _CLOSERS[tokens[unclosed[-1]]]:
            changes[unclosed.pop() + 1] += 1
            changes[at + 1] -= 1
        elif token in _CLOSERS:
            unclosed.append(at)
    return list(accumulate(changes))
