"""Extracts a grammar file from aligned text."""

from chiasm.base.files import StrPath
from chiasm.base.output import require_output, writing
from chiasm.corpus.links import Links
from chiasm.formats.kinds import require_lines
from chiasm.grammar.extract import extraction
from chiasm.grammar.extract.bitext import Limits
from chiasm.text.encoded import Text, read_sides


def extract(
    source: StrPath,
    target: StrPath,
    links: StrPath,
    output: StrPath,
    *,
    tight: bool = False,
    phrases_only: bool = False,
    only_for: StrPath | None = None,
    max_span: int = Limits.max_span,
    max_symbols: int | None = None,
    max_nonterminals: int = Limits.max_nonterminals,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> None:
    """Writes the Hiero grammar of tokenised, aligned text, in cdec's syntax.

    `only_for` keeps the rules that can apply to that text. `max_symbols` bounds a source side, and
    defaults to 5, or with `phrases_only` to the span.
    """
    if max_symbols is None:
        max_symbols = max_span if phrases_only else Limits.max_symbols
    limits = Limits(max_span, max_symbols, 0 if phrases_only else max_nonterminals, tight)
    require_output(output, source, target, links, only_for)
    require_lines(source, target, only_for)
    sources, targets = read_sides(source, target, encoding)
    aligned = Links.read(links, sources, targets, source)
    wanted = Text.read(only_for, encoding) if only_for else None
    with writing(output) as file:
        for block in extraction.extract(sources, targets, aligned, limits, wanted, threads):
            file.write(block.encode())
