"""Packs grammars and language models, and converts a grammar to another syntax."""

import re
from itertools import chain

from chiasm.base.arrays import is_packed, require_uncompressed
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.base.output import require_output, writing
from chiasm.grammar.io.conversion import converted
from chiasm.grammar.table import Dialect, SyntaxName, parse_grammar, save_grammar, text_blocks
from chiasm.lm.arpa import names_arpa, parse_arpa
from chiasm.lm.table import NgramTable

_ARPA_HEADER = re.compile(r"^[ \t]*\\data\\\s*$", re.MULTILINE)


def pack(path: StrPath, output: StrPath, *, grammar_format: SyntaxName | None = None) -> None:
    """Writes a text grammar or an ARPA model as a file that opens at once."""
    if is_packed(path):
        raise InputError(f"{name_of(path)} is packed already. Give a text grammar or an ARPA file.")
    if names_arpa(output):
        raise InputError(f"{output}: a packed file is not text. Give it a name such as lm.pack.")
    require_uncompressed(output)
    require_output(output, path)
    dialect, blocks = Dialect(grammar_format).settled(text_blocks(path))
    first = next(blocks)
    blocks = chain([first], blocks)
    if _ARPA_HEADER.search(first):
        model = NgramTable.of(parse_arpa(blocks, name_of(path)))
        model.save(output)
        log.info(f"Packed {sum(model.ngrams.counts):,} n-grams.")
        return
    table = parse_grammar(blocks, name_of(path), dialect)
    if not len(table):
        raise InputError(f"{name_of(path)} is empty. Give a text grammar or an ARPA file.")
    save_grammar(table, output, dialect.syntax)
    log.info(f"Packed {len(table):,} rules, read in the syntax of {dialect.syntax}.")


def convert(
    path: StrPath, output: StrPath, *, to: SyntaxName, grammar_format: SyntaxName | None = None
) -> None:
    """Writes a text or packed grammar in the syntax of cdec, Joshua or Moses."""
    require_output(output, path)
    with writing(output) as file:
        file.writelines(block.encode() for block in converted(path, to, grammar_format))
