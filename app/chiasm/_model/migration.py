"""Reads what earlier releases stored as today's types. It never changes a folder."""

import json
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chiasm._translate.memory.entries import Entry, key_of, keys_of
from chiasm._translate.memory.store import FORMAT, Store, run_of
from chiasm.base.arrays import ArrayFormat, Arrays, describe, require_types
from chiasm.base.errors import damaged
from chiasm.decoder.rule_makers import PINNED, PINNED_WEIGHT
from chiasm.formats.parallel_text import NO_CONTEXT, Context, Pair
from chiasm.text.markup import Marked
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.stored import preprocessor_from_json
from chiasm.text.style import Style

_CORRECTIONS = ArrayFormat("list of corrections", version=1)


def migrated(settings: dict[str, Any], version: int) -> dict[str, Any]:
    """A manifest's settings, with each that its version lacks. `more_weights` add to its file's."""
    if version >= 3:
        return settings
    # Version 1 has one corpus, and a fixed weight for the updates' language model.
    weights = {PINNED: PINNED_WEIGHT} | ({} if "corpora" in settings else {"UpdateLM": 0.5})
    first = {"corpora": [["corpus", 0]], "metric": "bleu", "training": {}, "more_weights": weights}
    search = {"beam": 0, "extracts": True, **settings.get("search", {})}
    search["shortlist"] = search.get("shortlist") or 100
    return {**first, **settings, "search": search}


def read_preprocessors(path: Path) -> tuple[Preprocessor, Preprocessor]:
    try:
        stored = json.loads(path.read_bytes())
        conventions = asdict(Preprocessor.conventions)
        first = {"reads_tags": False, "openers": [], "conventions": conventions}
        source, target = (preprocessor_from_json(first | stored[s]) for s in ("source", "target"))
        return source, target
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError, UnicodeError) as error:
        raise damaged(path, "it lacks a setting") from error


def read_memory(path: Path, source: Preprocessor, corpora: Sequence[tuple[str, int]]) -> Store:
    if describe(path)["version"] != 1:
        return Store.load(path)
    with FORMAT.checking(path) as (arrays, _):
        types = {"keys": np.uint64, "records": np.uint32, "starts": np.int64, "blocks": np.uint8}
        require_types(own := {name: arrays[name] for name in types}, types)
    return _FirstStore(own, path, source, corpora)


def corrections_store(path: Path, text: Path) -> Store:
    """`text` is the file of the model's preprocessors."""
    if describe(path)["kind"] != _CORRECTIONS.kind:
        return Store.load(path)
    source, target = read_preprocessors(text)
    with _CORRECTIONS.checking(path) as (arrays, _):
        return Store.of(_corrections(arrays, source), target.language)


class _FirstStore(Store):
    """Version 1 has one table of `keys` and patterns, and a plural form's index in its context."""

    block_entries = 256

    def __init__(
        self, arrays: Arrays, name: Path, source: Preprocessor, corpora: Sequence[tuple[str, int]]
    ) -> None:
        super().__init__(arrays, name)
        self._keys_of = lru_cache(1000)(lambda line: keys_of(source.markup(line).text, source))
        self._names = [name for name, _ in corpora]
        self._starts = [0, *accumulate(lines for _, lines in corpora)][:-1]

    def __len__(self) -> int:
        return int(self._arrays["records"].max(initial=0)) + 1

    def with_key(self, key: int) -> list[Entry]:
        places = self._arrays["records"][run_of(self._arrays["keys"], key)].tolist()
        return sorted(self._at(places), key=lambda entry: -entry.uses)

    def with_pattern(self, pattern: int) -> list[Entry]:
        return self.with_key(pattern)

    def _entry(self, record: Any, place: int) -> Entry:
        """A source that its key determines was left out."""
        source, target, context, number, uses = record
        name, _, form = context.partition("\x04")
        keys = self._keys_of(source) if source else (int(self._key_at[place]),) * 2
        corpus = bisect(self._starts, number) - 1
        where = self._names[corpus], number - self._starts[corpus] + 1
        return Entry(
            source, target, Context(name, int(form) if form else None), "", *keys, *where, uses
        )

    @cached_property
    def _key_at(self) -> NDArray[np.uint64]:
        keys = np.zeros(len(self), np.uint64)
        keys[self._arrays["records"]] = self._arrays["keys"]
        return keys


def _corrections(arrays: Arrays, source: Preprocessor) -> Iterator[Entry]:
    """They lie in the order of their index. The earliest have neither lines nor patterns."""
    keys, starts, records = arrays["keys"].tolist(), arrays["starts"], arrays["records"].tobytes()
    patterns = arrays.get("patterns", arrays["keys"]).tolist()
    lines = (
        arrays["lines"].tobytes().decode().split("\n") if "lines" in arrays else [""] * len(keys)
    )
    for at, (key, pattern, line) in enumerate(zip(keys, patterns, lines, strict=True)):
        target, parts, _, _, splits = json.loads(records[starts[at] : starts[at + 1]])
        is_known, line = bool(line), line.replace("\x1e", "\n")
        if not is_known:
            line, is_known = _rendered([word for word, _ in splits] or parts, key, source)
        entry = Entry(line, target.encode().decode(), NO_CONTEXT, "", key, pattern)
        # The first release had a tag's pieces in the key.
        if is_known and (key == pattern or source.markup(line) != Marked(line)):
            entry = Entry.of(Pair(*entry[:2]), source)
        yield entry._replace(line=at + 1)


def _rendered(words: Iterable[str], key: int, source: Preprocessor) -> tuple[str, bool]:
    """The text of these words, and whether their key confirms its case."""
    words = list(words)
    guesses = [source.render(words).text, source.render(words, Style(words)).text]
    confirmed = [line for line in guesses if key_of(source.keyed_tokens(line)) == key]
    return (confirmed or guesses)[0], bool(confirmed)
