"""Converts a grammar to another syntax. Values keep their meaning, so weights carry over."""

from collections.abc import Iterator

import numpy as np

from chiasm._native import RuleWriter, Syntax
from chiasm.base.arrays import is_packed
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.grammar.table import (
    DENSE_PREFIXES,
    Dialect,
    SyntaxName,
    dense_names,
    load_packed,
    text_blocks,
)

_BLOCK_RULES = 10_000


def converted(path: StrPath, to: SyntaxName, syntax: SyntaxName | None = None) -> Iterator[str]:
    """Yields blocks of lines, in the file's order. A value with no name is written without one."""
    if is_packed(path):
        table, syntax = load_packed(path, syntax)
        places = np.arange(len(table), dtype=np.uint32)
    else:
        dialect, blocks = Dialect(syntax).settled(text_blocks(path))
        (table, places), syntax = dialect.read(blocks, name_of(path)), dialect.syntax or "cdec"
    dense = map(table.names.features.find, dense_names(table, DENSE_PREFIXES[syntax]))
    # Joshua's own converter leaves a Moses rule's links as they are.
    links_nonterminals = to == "moses" or (syntax, to) == ("moses", "joshua")
    writer = RuleWriter(table.names, Syntax[to], list(dense), links_nonterminals)
    try:
        for start in range(0, len(places), _BLOCK_RULES):
            yield table.write(writer, places[start : start + _BLOCK_RULES])
    except InputError as error:
        raise InputError(f"{name_of(path)} cannot be converted. {error}") from error
