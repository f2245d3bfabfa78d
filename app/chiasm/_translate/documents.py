"""Translates a document into a document."""

import math
from dataclasses import replace
from functools import partial

from chiasm._translate.line import Line, summarised
from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import log
from chiasm.base.files import StrPath, name_of
from chiasm.base.output import require_output, writing
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.decoder.segment import Segment
from chiasm.formats.documents.document import Source, Target, Unit, has_words, read_document
from chiasm.text.language_tags import agree
from chiasm.text.markup import Marked


def translate_document(
    pipeline: Pipeline,
    source: Source,
    output: StrPath,
    format: str | None,
    workers: Workers,
    least: float = 0,
) -> None:
    """Nothing is written unless the whole document could be read."""
    require_output(output, source.path)
    document = read_document(source, format)
    name = name_of(source.path)
    if document.language and not agree((None, document.language), (None, source.language)):
        log.warning(
            f"{name} asks for translations into {document.language}, and the model writes "
            f"{source.language}. Check that it is the right model."
        )
    results = map_in_order(
        partial(translate_unit, pipeline, name, least=least), document.units, workers
    )
    shown = progress(results, "Translating", len(document.units), "segment")
    content = document.write(list(summarised(name, shown)))
    with writing(output) as file:
        file.write(content)


def translate_unit(
    pipeline: Pipeline, name: str, unit: Unit, least: float = 0
) -> tuple[Target | None, int, list[str]]:
    """Its target, line and warnings. It has no target if it failed, or is under `least` sure."""

    def analyse() -> Segment:
        segment = replace(pipeline.analyse(unit.text), context=unit.context, twin=unit.twin)
        return segment if unit.is_string else replace(segment, medium="page")

    line = Line.read(analyse, 0, f"{name}:{unit.line}", unit.text.text)
    [found], warnings = line.assessed(pipeline)
    is_lost = not found.derivation and (has_words(line.text) or math.isinf(found.score))
    if is_lost or not line.segment or (confidence := found.confidence or 0) < least:
        return None, unit.line, warnings
    text = found._markup if found._markup and not unit.is_string else Marked(found.text)
    return Target(text, [f"Confidence {confidence:.2f}.", *found.warnings]), unit.line, warnings
