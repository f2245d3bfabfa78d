"""A stored pair, and the keys by which its source sentence is found."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chiasm.corpus.links import Link
from chiasm.text.placeholders import is_placeholder
from chiasm.text.preprocessor import PartsOf, Preprocessor
from chiasm.text.sentence import Sentence


@dataclass(frozen=True)
class Entry:
    """`line` and `text` are the two sides as they were written. A stored pair may lack its `line`.

    `links` join the parts of `source` to `target`, which has the words as the grammar sees them.
    """

    key: int
    pattern: int
    line: str
    text: str
    source: Sentence
    target: Sequence[str]
    links: Sequence[Link] = ()
    # The corpus and the line in it. A correction has neither.
    origin: tuple[str, int] | None = None
    context: str = ""


@dataclass(frozen=True)
class EntryMaker:
    """Analyses a line and its translation as the model's training text was."""

    source: Preprocessor
    target: Preprocessor
    parts_of: PartsOf

    def __call__(self, line: str, text: str) -> Entry:
        source = self.source.analyse(self.source.markup(line).text, self.parts_of)
        keys = key_of(source.written), pattern_of(source.written)
        return Entry(*keys, line, text, source, self.target.units(text))


def key_of(tokens: Iterable[str]) -> int:
    """The key ignores spacing, the kind of apostrophe and Unicode's normal forms, but not case."""
    spelling = unicodedata.normalize("NFC", "\n".join(tokens).replace("’", "'"))
    return int.from_bytes(hashlib.blake2b(spelling.encode(), digest_size=8).digest())


def pattern_of(tokens: Iterable[str]) -> int:
    """A key that also ignores which placeholders and numbers the sentence has."""
    return key_of("\0" if is_placeholder(t) else "\1" if _is_number(t) else t for t in tokens)


def _is_number(token: str) -> bool:
    return token[0].isdecimal() and not any(map(str.isalpha, token))
