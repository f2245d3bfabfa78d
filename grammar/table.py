"""Grammars as tables: read from text in a peer's syntax, or mapped from a packed file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from chiasm._native import GrammarFile, Names, RuleTable, Syntax, Vocabulary, rule_table
from chiasm.base.arrays import ArrayFormat, Arrays, is_packed
from chiasm.base.errors import InputError, malformed_as
from chiasm.base.files import StrPath, name_of, read_blocks
from chiasm.base.progress import progress
from chiasm.grammar.rule import Rule
from chiasm.text.encoded import spellings

SyntaxName = Literal["cdec", "joshua", "moses"]

# What each decoder calls the unnamed values of its usual grammar, before their number.
DENSE_PREFIXES = {"cdec": "PhraseModel_", "joshua": "tm_pt_", "moses": "TranslationModel0_"}

_FORMAT = ArrayFormat("packed grammar", version=1, checksummed=True)
_VOCABULARIES = ("source_words", "target_words", "labels", "features")
_ARRAYS = ("trie", "heads", "targets", "layouts", "values", "links")
# Only in a Moses rule does the first field hold something before its label.
_MOSES_RULE = re.compile(r"\s*(?:#[^|\n]*\n\s*)*[^\n|]*\S[ \t]+\[[^\s|]+\][ \t]+\|\|\|")


@dataclass(frozen=True)
class Dialect:
    """How a text grammar is read. With no `syntax` it is cdec's, unless it is plainly Moses's."""

    syntax: SyntaxName | None = None
    dense_prefix: str | None = None
    sparse_prefix: str = ""
    dense_count: int | None = None

    def settled(self, blocks: Iterable[str]) -> tuple[Self, Iterator[str]]:
        """Detects the syntax if none is given. Returns the dialect, and all the blocks."""
        blocks = iter(blocks)
        first = next(blocks, "")
        syntax = self.syntax or ("moses" if _MOSES_RULE.match(first) else "cdec")
        return replace(self, syntax=syntax), chain([first], blocks)

    def read(self, blocks: Iterable[str], name: str) -> tuple[RuleTable, NDArray[np.uint32]]:
        """The table, and the place in it of each of the text's rules."""
        syntax = self.syntax or "cdec"
        prefix = self.dense_prefix or DENSE_PREFIXES[syntax]
        count = -1 if self.dense_count is None else self.dense_count
        file = GrammarFile(name, Syntax[syntax], prefix, self.sparse_prefix, count)
        for block in blocks:
            file.add(block)
        return file.finish()


def load_grammar(path: StrPath, dialect: Dialect | None = None) -> RuleTable:
    """A text grammar or a packed one. Either way its features have the dialect's names."""
    if not is_packed(path):
        return parse_grammar(text_blocks(path), name_of(path), dialect)
    dialect = dialect or Dialect()
    table, syntax = load_packed(path, dialect.syntax)
    if not (dialect.dense_prefix or dialect.sparse_prefix):
        return table
    features, usual = Vocabulary(), DENSE_PREFIXES[syntax]
    if dialect.dense_count not in (None, count := len(dense_names(table, usual))):
        raise InputError(
            f"{name_of(path)}: its rules have {count} scores but num-features is "
            f"{dialect.dense_count}. Make them agree."
        )
    for name in spellings(table.names.features):
        place = dense_place(name, usual)
        prefix = dialect.dense_prefix or usual
        features.add(dialect.sparse_prefix + name if place is None else f"{prefix}{place}")
    return table_of({**arrays_of(table), "features": features.to_array()}, path)


def load_packed(path: StrPath, wanted: SyntaxName | None) -> tuple[RuleTable, SyntaxName]:
    """Returns the table, and the syntax that it was packed from."""
    arrays, meta = _FORMAT.load(path)
    syntax = meta.get("syntax", "cdec")
    if syntax not in get_args(SyntaxName):
        raise InputError(f"{name_of(path)}: its header is damaged. Make it again.")
    if wanted not in (None, syntax):
        raise InputError(
            f"{name_of(path)}: this grammar was read as {syntax} when it was packed, and is "
            f"wanted as {wanted}. Pack it with --grammar-format {wanted}."
        )
    return table_of(arrays, path), syntax


def dense_place(feature: str, prefix: str) -> int | None:
    """The number in the name of an unnamed value."""
    match = re.fullmatch(rf"{re.escape(prefix)}(0|[1-9][0-9]{{0,3}})", feature)
    return int(match[1]) if match else None


def dense_names(table: RuleTable, prefix: str) -> list[str]:
    """The names of the unnamed values, from the first to the last that any rule has."""
    places = [dense_place(name, prefix) for name in spellings(table.names.features)]
    count = max((place + 1 for place in places if place is not None), default=0)
    return [f"{prefix}{place}" for place in range(count)]


def text_blocks(path: StrPath) -> Iterable[str]:
    return progress(read_blocks(path), f"Reading {name_of(path)}", unit="MB")


def parse_grammar(blocks: Iterable[str], name: str, dialect: Dialect | None = None) -> RuleTable:
    """Parses blocks of whole lines. `name` is for messages."""
    dialect, blocks = (dialect or Dialect()).settled(blocks)
    return dialect.read(blocks, name)[0]


def table_of_rules(rules: Iterable[Rule]) -> RuleTable:
    """The rules must be well formed: unlike a grammar file's, they are not checked."""
    return rule_table([rule._plain() for rule in rules])


def save_grammar(table: RuleTable, path: StrPath, syntax: SyntaxName | None = None) -> None:
    """`syntax` is the one that gave the table's unnamed values their names and their meaning."""
    _FORMAT.save(path, arrays_of(table), {"syntax": syntax or "cdec"})


def arrays_of(table: RuleTable) -> Arrays:
    vocabularies = {name: getattr(table.names, name).to_array() for name in _VOCABULARIES}
    return vocabularies | dict(zip(_ARRAYS, table.arrays(), strict=True))


def table_of(arrays: Arrays, path: StrPath) -> RuleTable:
    with malformed_as(f"{name_of(path)}: its rules are damaged. Make it again."):
        names = Names(*(Vocabulary(arrays[name]) for name in _VOCABULARIES))
        return RuleTable(names, *(arrays[name] for name in _ARRAYS))
