"""The translation memory: the pairs that `update` was given, found by their source sentences."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import index
from typing import Self

import numpy as np

from chiasm._translate.translation import Translation
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import MALFORMED, damaged
from chiasm.base.files import StrPath, name_of
from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.segment import Segment
from chiasm.grammar.rule import Rule
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Sentence

_FORMAT = ArrayFormat("list of corrections", version=1)


def key_of(sentence: Sentence) -> int:
    """The key ignores spacing, the kind of apostrophe and Unicode's normal forms, but not case."""
    spelling = unicodedata.normalize("NFC", "\n".join(sentence.written).replace("’", "'"))
    return int.from_bytes(hashlib.blake2b(spelling.encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Entry:
    """`line` and `text` are the two sides as they were written. A stored pair may lack its `line`.

    `links` join the parts of `source` to the words of `target`.
    """

    key: int
    line: str
    text: str
    source: Sentence
    target: Sequence[str]
    links: Sequence[Link] = ()


class MemoryFile:
    """Entries as JSON records end to end, in the order of their keys."""

    def __init__(self, arrays: Arrays, name: str = "") -> None:
        self._arrays, self._name = arrays, name

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        """No two may have one key."""
        ordered = sorted(entries, key=lambda entry: entry.key)
        records = list(map(_record, ordered))
        return cls(
            {
                "keys": np.array([entry.key for entry in ordered], np.uint64),
                "starts": np.cumsum([0, *map(len, records)]),
                "records": np.frombuffer(b"".join(records), np.uint8),
                "lines": np.frombuffer("\n".join(e.line for e in ordered).encode(), np.uint8),
            }
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, _):
            require_types(arrays, {"keys": np.uint64, "starts": np.int64, "records": np.uint8})
            starts = arrays["starts"]
            if (len(starts), starts[-1]) != (len(arrays["keys"]) + 1, len(arrays["records"])):
                raise ValueError("the keys and the records do not match")
        return cls(arrays, name_of(path))

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, self._arrays)

    def __len__(self) -> int:
        return len(self._arrays["keys"])

    def __iter__(self) -> Iterator[Entry]:
        stored = bytes(self._arrays.get("lines", b"")).decode(errors="replace")
        return map(self._at, range(len(self)), chain(stored.split("\n"), repeat("")))

    def find(self, key: int) -> Entry | None:
        keys = self._arrays["keys"]
        number = int(np.searchsorted(keys, np.uint64(key)))
        return self._at(number) if number < len(keys) and keys[number] == key else None

    def _at(self, number: int, line: str = "") -> Entry:
        start, end = self._arrays["starts"][number : number + 2]
        try:
            text, parts, target, links, splits = json.loads(
                bytes(self._arrays["records"][start:end])
            )
            source, links = Sentence.of_parts(parts, splits), [(i, j) for i, j in links]
            "".join([text, source.text, *parts, *target]).encode()
            if not all(
                0 <= index(i) < len(parts) and 0 <= index(j) < len(target) for i, j in links
            ):
                raise ValueError("a link leaves its pair")
            if source.parts != parts:
                raise ValueError("the parts are miscounted")
            return Entry(int(self._arrays["keys"][number]), line, text, source, target, links)
        except MALFORMED as error:
            raise damaged(self._name, "a pair cannot be read") from error


def _record(entry: Entry) -> bytes:
    source = entry.source
    splits = [(t.word, len(t.parts)) for t in source.tokens] if source.parts != source.words else []
    return json.dumps([entry.text, source.parts, entry.target, entry.links, splits]).encode()


@dataclass(frozen=True)
class Memory:
    # Oldest first.
    files: Sequence[MemoryFile] = ()

    def find(self, segment: Segment, target: Preprocessor) -> Translation | None:
        """The latest stored translation, unless it lacks a term that the glossary requires."""
        if not (self.files and (sentence := segment.sentence)) or segment.target:
            return None
        key = key_of(sentence)
        entry = next(filter(None, (file.find(key) for file in reversed(self.files))), None)
        terms = (c.target.text.casefold() for c in sentence.constraints if c.is_term)
        if not entry or not all(term in entry.text.casefold() for term in terms):
            return None
        source, features = entry.source, {"Correction": 1.0}
        if len(source.tokens) == len(sentence.tokens):  # The stored words get the input's offsets.
            pairs = zip(source.tokens, sentence.tokens, strict=True)
            source = Sentence(
                sentence.text, [a._replace(start=b.start, end=b.end) for a, b in pairs]
            )
        rule = Rule("S", (*source.parts,), (*entry.target,), features, (*entry.links,), "memory")
        root = Derivation(rule, (0, len(rule.source)))
        return Translation(
            entry.text, 0.0, features, root, False, source, target.analyse(entry.text)
        )


def headed_by(
    match: Translation | None, found: list[Translation], k: int, unique: bool
) -> list[Translation]:
    if not match:
        return found
    return [match, *(t for t in found if not unique or t.text != match.text)][:k]
