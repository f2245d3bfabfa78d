"""Translates documents into documents."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from chiasm._translate.line import Line, Warnings
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.summary import Outcome, Summary
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.base.files import name_of
from chiasm.base.output import require_output, writing
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.decoder.segment import Segment
from chiasm.formats.documents.document import (
    Document,
    Source,
    Target,
    Unit,
    has_words,
    read_document,
)
from chiasm.formats.messages.icu import CHOICE
from chiasm.text.accelerators import accelerator_of
from chiasm.text.directives import fault_in, quoted, with_directives
from chiasm.text.markup import BREAKS, Marked, Piece, parse_markup
from chiasm.text.placeholders import lost_placeholders

# How many translations are tried, if the best one has a fault.
_RETRIES = 10


class Sink(Protocol):
    """Where translated documents go. `has_changed` says whether any unit got a target."""

    def write(self, source: Source, content: bytes, has_changed: bool) -> None: ...

    def failed(self, source: Source, error: InputError) -> None: ...


class Result(NamedTuple):
    """A unit has no target if its translation failed, or was not sure enough."""

    target: Target | None
    outcome: Outcome
    warnings: Sequence[str]


class _OneFile:
    def write(self, source: Source, content: bytes, has_changed: bool) -> None:
        with writing(source.output) as file:
            file.write(content)

    def failed(self, source: Source, error: InputError) -> None:
        raise error


def translate_document(
    pipeline: Pipeline, source: Source, format: str | None, workers: Workers, least: float
) -> Summary:
    """Nothing is written unless the whole document could be read."""
    require_output(source.output, source.path)
    read = [(source, read_document(source, format))]
    translate_documents(pipeline, read, 1, _OneFile(), summary := Summary(), workers, least)
    return summary


def translate_documents(
    pipeline: Pipeline,
    documents: Iterable[tuple[Source, Document]],
    count: int,
    sink: Sink,
    summary: Summary,
    workers: Workers,
    least: float,
) -> None:
    """All their units pass through one pool, so no core waits at the end of a small file."""
    opened, warnings = deque[tuple[Source, Document]](), Warnings()

    def units() -> Iterator[tuple[str, Unit] | None]:
        """None announces each document."""
        for source, document in documents:
            opened.append((source, document))
            yield None
            yield from ((name_of(source.path), unit) for unit in document.units)

    results = map_in_order(partial(_result, pipeline, least), units(), workers)
    starts = (opened.popleft() for _ in results)
    for source, document in progress(starts, "Translating", count, "file") if count > 1 else starts:
        own = islice(results, size := len(document.units))
        found = [*filter(None, own if count > 1 else progress(own, "Translating", size, "segment"))]
        targets = [result.target for result in found]
        try:
            sink.write(source, document.write(targets), any(targets))
        except InputError as error:
            sink.failed(source, error)
            continue
        summary.files.append(Path(source.path))
        for unit, result in zip(document.units, found, strict=True):
            summary._count(result.outcome)
            warnings.add(name_of(source.path), unit.line, result.warnings)
    warnings.log()


def _result(pipeline: Pipeline, least: float, named: tuple[str, Unit] | None) -> Result | None:
    return translate_unit(pipeline, *named, least) if named else None


def translate_unit(pipeline: Pipeline, name: str, unit: Unit, least: float = 0) -> Result:
    """A translation with less confidence than `least` is not used."""
    text = unit.text.text
    line = Line.read(partial(_analysed, pipeline, unit), 0, f"{name}:{unit.line}", text)
    [found], warnings = line.assessed(pipeline, assesses=least > 0 or not unit.is_line)
    if line.segment and not _is_in_order(unit, found):
        others = pipeline.nbest(line.segment, _RETRIES, unique=True)
        if not (sound := [own for own in others if _is_in_order(unit, own)]):
            return translate_unit(pipeline, name, _cut_at_ordered(unit), least)
        found = pipeline.assessor(sound[0])
        warnings = [*found.warnings]
    plain = found._markup.text if found._markup else text
    is_lost = not found.derivation and (has_words(plain) or math.isinf(found.score))
    is_written = unit.is_line or not (is_lost or line.segment is None)
    if is_written and line.segment and unit.is_string and (fault := _fault(pipeline, unit, found)):
        others = pipeline.nbest(line.segment, _RETRIES, unique=True)
        if not (sound := [own for own in others if not _fault(pipeline, unit, own)]):
            return Result(None, Outcome(empty=1), [f"Left untranslated, since {fault}."])
        found = pipeline.assessor(sound[0])
        warnings = [*found.warnings]
    if (confidence := found.confidence or 0) < least or not is_written:
        return Result(None, Outcome.of(text, found, False), warnings)
    is_page = not (unit.is_string or unit.is_line)
    marked = (is_page and found._markup) or Marked(quoted(found.text, unit.syntaxes))
    target = Target(marked, [f"Confidence {confidence:.2f}.", *found.warnings])
    return Result(target, Outcome.of(text, found, True), warnings)


def _is_in_order(unit: Unit, found: Translation) -> bool:
    if unit.is_string or not (unit.ordered and found._markup):
        return True
    return (*(p.code for p in found._markup.pieces() if p.code in unit.ordered),) == unit.ordered


def _cut_at_ordered(unit: Unit) -> Unit:
    """Each ordered tag ends a sentence, so that no word or code can cross it."""
    pieces = (
        Piece("break", own.code, BREAKS[1])
        if own.kind in ("open", "close") and own.code in unit.ordered
        else own
        for own in unit.text.pieces()
    )
    return replace(unit, text=Marked.of(pieces), ordered=())


def _analysed(pipeline: Pipeline, unit: Unit) -> Segment:
    if unit.is_line:
        return pipeline.read(unit.text.text)
    if not unit.is_string:
        return replace(pipeline.analyse(unit.text), context=unit.context, medium="page")
    parse = pipeline.source.markup if pipeline.source.is_prose else parse_markup
    marked = with_directives(unit.text.text, unit.syntaxes, parse)
    return replace(pipeline.analyse(marked), context=unit.context, twin=unit.twin)


def _fault(pipeline: Pipeline, unit: Unit, found: Translation) -> str:
    """Why a program could not use this translation of its string, or else nothing."""
    source, target = unit.text.text, quoted(found.text, unit.syntaxes)
    for is_at_edge in str.startswith, str.endswith:
        if is_at_edge(source, "\n") != is_at_edge(target, "\n"):
            return "only one of the two starts or ends with a line break"
    omits = len(numbers := unit.context.numbers) == 1 or numbers == (0, 1)
    is_correction = "Correction" in found.features
    if not (is_correction or CHOICE.search(source)):
        if lost := lost_placeholders(source, target)[omits:]:
            return f"it lacks {lost[0]!r}"
        sides = (source, pipeline.source), (target, pipeline.target)
        marks = [accelerator_of(with_directives(t, unit.syntaxes, p.markup)) for t, p in sides]
        if marks[1] and not marks[0]:
            return "it has an accelerator that its source lacks"
    sources = [source, *filter(None, [unit.twin])]
    return "" if CHOICE.search(source) else fault_in(target, sources, unit.syntaxes, omits)
