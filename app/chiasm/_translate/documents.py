"""Translates a document into a document."""

import math
from dataclasses import replace
from functools import partial

from chiasm._translate.line import Line, summarised
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import log
from chiasm.base.files import name_of
from chiasm.base.output import require_output, writing
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.decoder.segment import Segment
from chiasm.formats.documents.document import Source, Target, Unit, has_words, read_document
from chiasm.formats.messages.icu import CHOICE
from chiasm.text.accelerators import accelerator_of
from chiasm.text.directives import fault_in, quoted, with_directives
from chiasm.text.language_tags import agree
from chiasm.text.markup import Marked, parse_markup
from chiasm.text.placeholders import lost_placeholders

# How many translations are tried, if the best one has a fault.
_RETRIES = 10


def translate_document(
    pipeline: Pipeline,
    source: Source,
    format: str | None,
    workers: Workers,
    least: float = 0,
) -> None:
    """Nothing is written unless the whole document could be read."""
    require_output(source.output, source.path)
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
    with writing(source.output) as file:
        file.write(content)


def translate_unit(
    pipeline: Pipeline, name: str, unit: Unit, least: float = 0
) -> tuple[Target | None, int, list[str]]:
    """Its target, line and warnings. It has no target if it failed, or is under `least` sure."""
    text = unit.text.text

    def analyse() -> Segment:
        parse = pipeline.source.markup if pipeline.source.is_prose else parse_markup
        marked = with_directives(text, unit.syntaxes, parse) if unit.is_string else unit.text
        segment = replace(pipeline.analyse(marked), context=unit.context, twin=unit.twin)
        return segment if unit.is_string else replace(segment, medium="page")

    line = Line.read(analyse, 0, f"{name}:{unit.line}", text)
    [found], warnings = line.assessed(pipeline)
    is_lost = not found.derivation and (has_words(text) or math.isinf(found.score))
    if is_lost or not line.segment:
        return None, unit.line, warnings
    if unit.is_string and (fault := _fault(pipeline, unit, found)):
        others = pipeline.nbest(line.segment, _RETRIES, unique=True)
        if not (sound := [own for own in others if not _fault(pipeline, unit, own)]):
            return None, unit.line, [f"Left untranslated, since {fault}."]
        found = pipeline.assessor(sound[0])
        warnings = [*found.warnings]
    if (confidence := found.confidence or 0) < least:
        return None, unit.line, warnings
    written = Marked(quoted(found.text, unit.syntaxes))
    marked = found._markup if found._markup and not unit.is_string else written
    return Target(marked, [f"Confidence {confidence:.2f}.", *found.warnings]), unit.line, warnings


def _fault(pipeline: Pipeline, unit: Unit, found: Translation) -> str:
    """Why a program could not use this translation of its string, or else nothing."""
    source, target = unit.text.text, quoted(found.text, unit.syntaxes)
    for is_at_edge in str.startswith, str.endswith:
        if is_at_edge(source, "\n") != is_at_edge(target, "\n"):
            return "only one of the two starts or ends with a line break"
    omits = len(numbers := unit.context.numbers) == 1 or numbers == (0, 1)
    is_correction = any(not match.corpus for match in found.matches)
    if not (is_correction or CHOICE.search(source)):
        if lost := lost_placeholders(source, target)[omits:]:
            return f"it lacks {lost[0]!r}"
        marks = (
            accelerator_of(pipeline.source.markup(source)),
            accelerator_of(pipeline.target.markup(target)),
        )
        if marks[1] and not marks[0]:
            return "it has an accelerator that its source lacks"
    sources = [source, *filter(None, [unit.twin])]
    return "" if CHOICE.search(source) else fault_in(target, sources, unit.syntaxes, omits)
