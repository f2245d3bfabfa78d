"""A stored pair, and the keys by which its source is found."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from chiasm.formats.parallel_text import ALIGNED, SENSE, Context, Pair
from chiasm.text.placeholders import KEYED_CODE, is_whole
from chiasm.text.preprocessor import Preprocessor


class Entry(NamedTuple):
    """A pair as it was written, with its markup. An earlier release may not have kept `source`.

    A correction has no `corpus`. `line` is the pair's place in its index, from 1, and `uses`
    counts the corpora's pairs with this source and target.
    """

    source: str
    target: str
    context: Context
    origin: str
    key: int
    pattern: int
    corpus: str | None = None
    line: int = 0
    uses: int = 1

    @classmethod
    def of(cls, pair: Pair, source: Preprocessor) -> Self:
        return cls(*pair, *keys_of(source.markup(pair.source).text, source))

    @property
    def pair(self) -> Pair:
        return Pair(self.source, self.target, self.context, self.origin)

    @property
    def is_correction(self) -> bool:
        return not self.corpus and self.context != ALIGNED

    @property
    def identity(self) -> tuple[int, str, Context, str]:
        """A later correction replaces those with the same words, markup and context.

        A word's senses do not replace each other.
        """
        return self.key, unspaced(self.source), self.context, self.target * (self.context == SENSE)


def keys_of(text: str, source: Preprocessor) -> tuple[int, int]:
    """The key and the pattern of a text without markup."""
    tokens = source.keyed_tokens(text)
    return key_of(tokens), pattern_of(tokens)


def key_of(tokens: Iterable[str]) -> int:
    """The key ignores spacing, the kind of apostrophe and Unicode's normal forms, but not case."""
    # Stored keys have the placeholder %'d as three tokens.
    spelling = _standard("\n".join(tokens).replace("%'", "%\n'\n"))
    return int.from_bytes(hashlib.blake2b(spelling.encode(), digest_size=8).digest())


def pattern_of(tokens: Sequence[str]) -> int:
    """A key that also ignores which placeholders and numbers the sentence has."""
    return key_of("\0" if is_whole(t, KEYED_CODE) else "\1" if _is_number(t) else t for t in tokens)


def unspaced(text: str) -> str:
    return _standard("".join(text.split()))


def _standard(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("’", "'"))


def _is_number(token: str) -> bool:
    return token[0].isdecimal() and not any(map(str.isalpha, token))
