"""The pairs that `update` was given, found by their source sentences."""

import json
from collections.abc import Iterator, Sequence
from operator import index
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._translate.memory.entries import Entry
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import MALFORMED, damaged
from chiasm.base.files import StrPath, name_of
from chiasm.base.lazy import cached_property
from chiasm.text.sentence import Sentence

_NEWLINE = "\x1e"
_FORMAT = ArrayFormat("list of corrections", version=1)


class Corrections:
    """Entries as JSON records end to end, in the order of their keys."""

    def __init__(self, arrays: Arrays, name: str = "") -> None:
        self._arrays, self._name = arrays, name

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        """No two may have one key."""
        ordered = sorted(entries, key=lambda entry: entry.key)
        records = list(map(_record, ordered))
        lines = (entry.line.replace("\n", _NEWLINE) for entry in ordered)
        return cls(
            {
                "keys": np.array([entry.key for entry in ordered], np.uint64),
                "starts": np.cumsum([0, *map(len, records)]),
                "records": np.frombuffer(b"".join(records), np.uint8),
                "lines": np.frombuffer("\n".join(lines).encode(), np.uint8),
                "patterns": np.array([entry.pattern for entry in ordered], np.uint64),
            }
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, _):
            require_types(arrays, {"keys": np.uint64, "starts": np.int64, "records": np.uint8})
            require_types(arrays, {"patterns": np.uint64, "lines": np.uint8})
            starts = arrays["starts"]
            if (len(starts), starts[-1]) != (len(arrays["keys"]) + 1, len(arrays["records"])):
                raise ValueError("the keys and the records do not match")
        return cls(arrays, name_of(path))

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, self._arrays)

    def __len__(self) -> int:
        return len(self._arrays["keys"])

    def __iter__(self) -> Iterator[Entry]:
        return map(self._at, range(len(self)))

    def with_key(self, key: int) -> Iterator[Entry]:
        keys = self._arrays["keys"]
        number = int(np.searchsorted(keys, np.uint64(key)))
        if number < len(keys) and keys[number] == key:
            yield self._at(number)

    def like(self, pattern: int) -> Iterator[Entry]:
        return map(self._at, np.flatnonzero(self._patterns == pattern).tolist())

    @property
    def _patterns(self) -> NDArray[np.uint64]:
        return self._arrays.get("patterns", self._arrays["keys"])[: len(self)]

    @cached_property
    def _lines(self) -> list[str]:
        stored = bytes(self._arrays.get("lines", b"")).decode(errors="replace").split("\n")
        return [line.replace(_NEWLINE, "\n") for line in stored] + [""] * len(self)

    def _at(self, number: int) -> Entry:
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
            key, pattern = int(self._arrays["keys"][number]), int(self._patterns[number])
            return Entry(key, pattern, self._lines[number], text, source, target, links)
        except MALFORMED as error:
            raise damaged(self._name, "a pair cannot be read") from error


def _record(entry: Entry) -> bytes:
    source = entry.source
    splits = [(t.word, len(t.parts)) for t in source.tokens] if source.parts != source.words else []
    return json.dumps([entry.text, source.parts, entry.target, entry.links, splits]).encode()
