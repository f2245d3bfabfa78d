"""Users' words as labels: their visible form, their width and their direction."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import regex

# Controls, and invisible characters but for the joiners and tags that shape words and emoji.
_UNSEEN = regex.compile(
    r"(?V1)[[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{NChar}]--[\u200c\u200d\U000e0020-\U000e007f]]"
)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

# The reader's fonts are unknown, so these are upper estimates, in ems. The first match counts.
_WIDTHS = [
    (regex.compile(characters), ems)
    for characters, ems in [
        (r"[\p{Mn}\p{Me}\p{Cf}]", 0.0),
        (r"[ijl.,:;'‘’ ]", 0.3),
        (r'[frtI!"()\[\]/\\-]', 0.42),
        (r"[mwMW@%æœÆŒ…—мжшщюыфМЖШЩЮЫФ]", 1.0),
        (r"[\p{Lu}&#+<=>^~]", 0.78),
        (r"[\p{ASCII}\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Thai}«»“”„]", 0.62),
        (r"[سشصض]", 1.1),
        (r"[\p{Block=Arabic}\p{Devanagari}]", 0.7),
        (r"\p{Extended_Pictographic}", 1.3),
        (r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]", 1.02),
        (r"[﷽⸻⸺\p{Cuneiform}]", 10.0),
        (r"[\p{Tamil}\p{Malayalam}\p{Myanmar}\p{Khmer}\p{Sinhala}\p{Arabic}]", 1.4),
        (r"(?s).", 1.1),
    ]
]


def visible(text: str) -> str:
    """Escapes characters that would control a terminal, break XML or be invisible."""
    return _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text)


def subscripted(label: str, subscript: str) -> str:
    return label + subscript.translate(_SUBSCRIPTS)


def ems(text: str) -> float:
    """The room to leave for the text, as a multiple of its font's size."""
    return sum(map(_ems, text))


def is_right_to_left(words: Iterable[str]) -> bool:
    """Decides by the majority of letters, so that a foreign name does not reverse a sentence."""
    directions = [unicodedata.bidirectional(letter) for word in words for letter in word]
    return directions.count("R") + directions.count("AL") > directions.count("L")


@cache
def _ems(character: str) -> float:
    unaccented = unicodedata.normalize("NFD", character)[0]
    return next(width for characters, width in _WIDTHS if characters.match(unaccented))
