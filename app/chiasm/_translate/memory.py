"""The pairs that `update` was given, found again by their source sentences."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from operator import index
from typing import Self

import numpy as np

from chiasm._model.folder import damaged
from chiasm._translate.translation import Translation
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import MALFORMED
from chiasm.base.files import StrPath, name_of
from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.parts import Splits
from chiasm.grammar.rule import Rule
from chiasm.text.preprocessor import Preparation

CORRECTION = "Correction"

_FORMAT = ArrayFormat("list of corrections", version=1)
_FEATURES = {CORRECTION: 1.0}


def key_of(line: str, steps: Preparation) -> int:
    """The same for lines that differ only in their spacing, apostrophes or Unicode form."""
    spelling = unicodedata.normalize("NFC", "\n".join(steps.cut(line.replace("’", "'"))))
    return int.from_bytes(hashlib.blake2b(spelling.encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Correction:
    """`line` and `text` are the two sides as they were written; the rest is in tokens or parts.

    A stored pair may lack its `line`.
    """

    key: int
    text: str
    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[Link]
    splits: Splits = ()
    line: str = ""

    def translation(self) -> Translation:
        rule = Rule("S", (*self.source,), (*self.target,), _FEATURES, (*self.links,))
        root = Derivation(rule, (0, len(self.source)))
        return Translation(self.text, 0.0, _FEATURES, root, _splits=self.splits)


class Corrections:
    """JSON records end to end, in the order of their keys."""

    def __init__(self, arrays: Arrays, name: str = "") -> None:
        self._arrays, self._name = arrays, name

    @classmethod
    def of(cls, corrections: Sequence[Correction]) -> Self:
        """No two may have one key."""
        ordered = sorted(corrections, key=lambda correction: correction.key)
        records = [
            json.dumps([c.text, c.source, c.target, c.links, c.splits]).encode() for c in ordered
        ]
        return cls(
            {
                "keys": np.array([correction.key for correction in ordered], np.uint64),
                "starts": np.cumsum([0, *map(len, records)]),
                "records": np.frombuffer(b"".join(records), np.uint8),
                "lines": np.frombuffer("\n".join(c.line for c in ordered).encode(), np.uint8),
            }
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        arrays = _FORMAT.load(path)[0]
        try:
            require_types(arrays, {"keys": np.uint64, "starts": np.int64, "records": np.uint8})
            if (len(arrays["keys"]) + 1, len(arrays["records"])) != (
                len(arrays["starts"]),
                arrays["starts"][-1],
            ):
                raise ValueError("the keys and the records do not match")
        except MALFORMED as error:
            raise damaged(path, "its arrays disagree") from error
        return cls(arrays, name_of(path))

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, self._arrays)

    def __len__(self) -> int:
        return len(self._arrays["keys"])

    def __iter__(self) -> Iterator[Correction]:
        stored = bytes(self._arrays.get("lines", b"")).decode(errors="replace")
        lines = chain(stored.split("\n"), repeat(""))
        return (replace(self._at(number), line=next(lines)) for number in range(len(self)))

    def find(self, key: int) -> Correction | None:
        keys = self._arrays["keys"]
        number = int(np.searchsorted(keys, np.uint64(key)))
        return self._at(number) if number < len(keys) and keys[number] == key else None

    def _at(self, number: int) -> Correction:
        start, end = self._arrays["starts"][number : number + 2]
        try:
            text, source, target, links, splits = json.loads(
                self._arrays["records"][start:end].tobytes()
            )
            key = int(self._arrays["keys"][number])
            links, splits = [(i, j) for i, j in links], [(w, n) for w, n in splits]
            "".join([text, *source, *target, *(word for word, _ in splits)]).encode()
            if not all(
                0 <= index(i) < len(source) and 0 <= index(j) < len(target) for i, j in links
            ):
                raise ValueError("a link leaves its pair")
            if splits and sum(index(parts) for _, parts in splits) != len(source):
                raise ValueError("the parts are miscounted")
            return Correction(key, text, source, target, links, splits)
        except MALFORMED as error:
            raise damaged(self._name, "a pair cannot be read") from error
