"""Entries in a file, found by their keys.

They are compressed in blocks, so the file is a small part of a model and opens at once.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, groupby
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._translate.memory.entries import Entry
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import MALFORMED, damaged
from chiasm.base.files import StrPath
from chiasm.formats.parallel_text import Context
from chiasm.text.placeholders import numbers
from chiasm.text.plurals import plural_forms

# Version 2 holds corrections too, and each pair's plural form and origin.
FORMAT = ArrayFormat("translation memory", version=2)

_BLOCK_ENTRIES, _CACHED_BLOCKS = 64, 256
# A pattern may have thousands of entries, such as votes on numbered amendments.
_MOST_FOR_PATTERN = 16


class Store:
    """The entries lie in the order of their `patterns`. `keys` are sorted, with their `places`."""

    block_entries = _BLOCK_ENTRIES

    def __init__(self, arrays: Arrays, name: StrPath = "") -> None:
        self._arrays, self._name = arrays, name
        self._block = lru_cache(_CACHED_BLOCKS)(partial(_block, arrays))

    @classmethod
    def of(cls, entries: Iterable[Entry], language: str | None) -> Self:
        """`language` is the target's."""
        groups = groupby(sorted(entries, key=_order), lambda entry: entry.pattern)
        ordered = [entry for _, group in groups for entry in _varied([*group], language)]
        starts = range(0, len(ordered), _BLOCK_ENTRIES)
        texts = (json.dumps(ordered[at : at + _BLOCK_ENTRIES], ensure_ascii=False) for at in starts)
        blocks = [zlib.compress(text.encode()) for text in texts]
        keys = np.array([entry.key for entry in ordered], np.uint64)
        places = np.argsort(keys, kind="stable").astype(np.uint32)
        return cls(
            {
                "keys": keys[places],
                "places": places,
                "patterns": np.array([entry.pattern for entry in ordered], np.uint64),
                "starts": np.cumsum([0, *map(len, blocks)]),
                "blocks": np.frombuffer(b"".join(blocks), np.uint8),
            }
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with FORMAT.checking(path) as (arrays, _):
            types = {"keys": np.uint64, "places": np.uint32, "patterns": np.uint64}
            require_types(arrays, types := types | {"starts": np.int64, "blocks": np.uint8})
            return cls({name: arrays[name] for name in types}, path)

    def save(self, path: StrPath) -> None:
        FORMAT.save(path, self._arrays)

    def __len__(self) -> int:
        return len(self._arrays["places"])

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._at(range(len(self))))

    def with_key(self, key: int) -> list[Entry]:
        return self._at(self._arrays["places"][run_of(self._arrays["keys"], key)].tolist())

    def with_pattern(self, pattern: int) -> list[Entry]:
        """Only the first few, which differ in as many ways as the entries do."""
        return self._at(
            range(len(self))[run_of(self._arrays["patterns"], pattern)][:_MOST_FOR_PATTERN]
        )

    def _at(self, places: Iterable[int]) -> list[Entry]:
        try:
            size = self.block_entries
            return [self._entry(self._block(at // size)[at % size], at) for at in places]
        except (zlib.error, *MALFORMED) as error:
            raise damaged(self._name, "a pair cannot be read") from error

    def _entry(self, record: Any, place: int) -> Entry:
        source, target, (name, form, numbers, singular), *rest = record
        return Entry(source, target, Context(name, form, (*numbers,), singular), *rest)


def run_of(keys: NDArray[np.uint64], key: int) -> slice:
    first = int(keys.searchsorted(sought := np.uint64(key)))
    is_there = first < len(keys) and keys[first] == sought
    return slice(first, int(keys.searchsorted(sought, "right")) if is_there else first)


def _block(arrays: Arrays, number: int) -> Any:
    start, end = arrays["starts"][number : number + 2]
    return json.loads(zlib.decompress(arrays["blocks"][start:end].data))


def _order(entry: Entry) -> tuple[int, int, int]:
    """Within a pattern, the corpus's commonest pair comes first, and the latest correction."""
    return entry.pattern, -entry.uses, entry.line if entry.corpus else -entry.line


def _varied(alike: Sequence[Entry], language: str | None) -> Iterable[Entry]:
    """Of a pattern's many entries, the first for each plural form go before the second ones."""
    if len(alike) <= _MOST_FOR_PATTERN:
        return alike
    seen, turns = Counter[object](), list[list[Entry]]()
    for entry in alike:
        forms = (plural_forms(entry.source[i:j], language) for i, j in numbers(entry.source))
        kind = entry.context.numbers, *forms
        turns += [[]] if seen[kind] == len(turns) else []
        turns[seen[kind]].append(entry)
        seen[kind] += 1
    return chain.from_iterable(turns)
