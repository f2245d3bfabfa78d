"""The training pairs as they were written, for exact matches.

The text is compressed in blocks, so the file is a small part of a model and opens at once. A source
is stored only if its key does not determine it. Word links are in the model's index.
"""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self

import numpy as np

from chiasm._translate.memory.entries import key_of, pattern_of
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import MALFORMED, damaged
from chiasm.base.files import StrPath
from chiasm.formats.parallel_text import Pair
from chiasm.text.preprocessor import Preprocessor

_FORMAT = ArrayFormat("translation memory", version=1)
_BLOCK_PAIRS, _CACHED_BLOCKS = 256, 64
# A pattern may have thousands of sentences, such as votes on numbered amendments.
_MOST_FOR_PATTERN = 4


class Record(NamedTuple):
    """`number` counts the pairs of all corpora from 0, and `uses` those with this translation."""

    source: str
    target: str
    context: str
    number: int
    uses: int


class CorpusMemory:
    def __init__(self, arrays: Arrays, name: StrPath = "") -> None:
        self._arrays, self._name = arrays, name
        self._block = lru_cache(_CACHED_BLOCKS)(partial(_block, arrays))

    @classmethod
    def of(cls, pairs: Iterable[Pair], source: Preprocessor) -> Self:
        records, keys = _records(pairs, source)
        blocks = [
            zlib.compress(json.dumps(records[at : at + _BLOCK_PAIRS], ensure_ascii=False).encode())
            for at in range(0, len(records), _BLOCK_PAIRS)
        ]
        table = np.array(sorted(keys), np.uint64).reshape(-1, 2)
        return cls(
            {
                "keys": table[:, 0].copy(),
                "records": table[:, 1].astype(np.uint32),
                "starts": np.cumsum([0, *map(len, blocks)]),
                "blocks": np.frombuffer(b"".join(blocks), np.uint8),
            }
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, _):
            require_types(arrays, {"keys": np.uint64, "starts": np.int64, "blocks": np.uint8})
            return cls({n: arrays[n] for n in ("keys", "records", "starts", "blocks")}, path)

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, self._arrays)

    def find(self, key: int, context: str, line: str) -> list[Record]:
        """Those of this context come first, then those spelled as `line`, then the commonest."""
        first, last = (
            self._arrays["keys"].searchsorted(np.uint64(key), s) for s in ("left", "right")
        )
        try:
            found = list(map(self._at, self._arrays["records"][first:last].tolist()))
            return sorted(found, key=lambda r: (r.context != context, r.source != line, -r.uses))
        except (zlib.error, *MALFORMED) as error:
            raise damaged(self._name, "a pair cannot be read") from error

    def _at(self, place: int) -> Record:
        block, within = divmod(place, _BLOCK_PAIRS)
        return Record(*self._block(block)[within])


def _block(arrays: Arrays, number: int) -> Any:
    start, end = arrays["starts"][number : number + 2]
    return json.loads(zlib.decompress(arrays["blocks"][start:end].data))


def _records(
    pairs: Iterable[Pair], source: Preprocessor
) -> tuple[list[Record], list[tuple[int, int]]]:
    """The different pairs, and each key with the place of a record that it finds."""
    numbers: dict[Pair, int] = {}
    uses = Counter[tuple[str, str]]()
    for number, pair in enumerate(pairs):
        if pair.source.strip() and pair.target.strip():
            numbers.setdefault(pair, number)
            uses[pair.source, pair.target] += 1
    records, keys, patterns = list[Record](), list[tuple[int, int]](), defaultdict(list)
    # For each key, the one line that has it, if that is plain text with no literals.
    only_lines: dict[int, str | None] = {}
    for place, ((line, text, context), number) in enumerate(numbers.items()):
        plain = source.markup(line).text
        tokens = [plain[start:end] for start, end in source.tokenize(plain)]
        keys.append((key := key_of(tokens), place))
        if (pattern := pattern_of(tokens)) != key:
            patterns[pattern].append(place)
        is_only = pattern == key and line == plain.strip() == only_lines.get(key, line)
        only_lines[key] = line if is_only else None
        records.append(Record(line, text, context, number, uses[line, text]))
    for key, place in keys:
        if only_lines[key]:
            records[place] = records[place]._replace(source="")
    for pattern, places in patterns.items():
        commonest = sorted(places, key=lambda place: -records[place].uses)[:_MOST_FOR_PATTERN]
        keys += ((pattern, place) for place in commonest)
    return records, keys
