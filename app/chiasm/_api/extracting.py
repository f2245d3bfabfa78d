"""Extracts a grammar file from aligned text."""

from chiasm.base.files import StrPath
from chiasm.base.output import require_output, writing
from chiasm.corpus.links import Links
from chiasm.corpus.parses import constituents
from chiasm.formats.kinds import require_lines
from chiasm.grammar.extract import extraction
from chiasm.grammar.extract.bitext import Limits
from chiasm.grammar.extract.labels import syntactic_labels
from chiasm.learn.induce.labels import induced_labels, require_one_source_of_labels
from chiasm.text.encoded import Text, read_sides


def extract(
    source: StrPath,
    target: StrPath,
    links: StrPath,
    output: StrPath,
    *,
    trees: StrPath | None = None,
    labels: int | None = None,
    seed: int = 0,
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
    defaults to 5, or with `phrases_only` to the span. The rules get their labels from `trees`, a
    parse of each target sentence, or else `labels` says how many to induce.
    """
    if max_symbols is None:
        max_symbols = max_span if phrases_only else Limits.max_symbols
    limits = Limits(max_span, max_symbols, 0 if phrases_only else max_nonterminals, tight)
    require_one_source_of_labels(trees, labels)
    require_output(output, source, target, links, only_for, trees)
    require_lines(source, target, only_for)
    sources, targets = read_sides(source, target, encoding)
    aligned = Links.read(links, sources, targets, source)
    wanted = Text.read(only_for, encoding) if only_for else None
    spans = induced_labels(targets, labels, max_span, seed) if labels else None
    if trees:
        spans = syntactic_labels(targets, constituents(trees, targets, target, encoding), max_span)
    with writing(output) as file:
        for block in extraction.extract(sources, targets, aligned, limits, wanted, threads, spans):
            file.write(block)
