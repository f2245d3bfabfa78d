from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

import chiasm
from chiasm._api.lines import is_configured, peer_output
from chiasm._api.model import Model
from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm._cli.parameters import is_folder, whole
from chiasm._translate.line import Line, Warnings
from chiasm._translate.summary import Outcome, Summary
from chiasm._translate.translation import Translation
from chiasm.base.errors import log
from chiasm.base.files import name_of
from chiasm.base.output import require_output
from chiasm.base.progress import progress
from chiasm.decoder.system import MAX_NBEST
from chiasm.formats.kinds import DOCUMENTS, LINES, format_of
from chiasm.view.brackets import as_field

# The exit statuses for a file that failed, and for what --strict finds.
_FAILED, _IMPERFECT = 2, 3


@click.command()
@click.argument("paths", metavar="[FILE|DIR]...", nargs=-1)
@partial(system.options, repeats=True)
@system.glossary
@click.option(
    "--input-format",
    type=click.Choice(["plf", *DOCUMENTS], case_sensitive=False),
    help="text is lines, plf a lattice on each line, and paragraphs wrapped text.  "
    "[default: as FILE ends]",
)
@options.encoding
@options.threads
@click.option("--nbest", type=whole(1, MAX_NBEST), metavar="K", help="List the K best derivations.")
@click.option("--unique", is_flag=True, help="With --nbest, list distinct strings.")
@click.option("--mbr", is_flag=True, help="Rank by expected BLEU (minimum Bayes risk), not score.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "nbest", "json"], case_sensitive=False),
    help="What to write.  [default: text; nbest with --nbest; with --config, as its decoder]",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="X",
    default=0,
    help="Leave an entry or a line empty if its confidence is lower.",
)
@click.option("--in-place", is_flag=True, help="Fill catalogues where they lie.")
@click.option("--redo-drafts", is_flag=True, help="Also redo the drafts that nobody has edited.")
@click.option("--strict", is_flag=True, help="Exit with 3 if a segment is empty or has a warning.")
@options.scheduler
@click.option(
    "-o",
    "--output",
    metavar="FILE|DIR",
    default="-",
    help="Write here instead of standard output. Several files need a folder.",
)
def translate(
    paths: tuple[str, ...],
    translators: list[Translator],
    input_format: str | None,
    nbest: int | None,
    unique: bool,
    mbr: bool,
    layout: str | None,
    in_place: bool,
    strict: bool,
    output: str,
    **rest: Any,
) -> None:
    """Translate documents, folders, or lines of text.

    A document is a catalogue such as .po, a file of keys such as .json, a page, subtitles, .docx
    or .usfm. If a file of keys exists at the output, only its missing keys are filled. Of several
    models, each catalogue gets that of its language. With no FILE, standard input is read.
    """
    translators = [own.with_options(mbr=True) if mbr else own for own in translators]
    path, layout = paths[0] if paths else "-", layout or ("nbest" if nbest else None)
    is_project = in_place or len(translators) > 1 or is_folder(output, paths)
    may_be_document = not (input_format or layout) and isinstance(translators[0], Model)
    named = format_of(path) if may_be_document and not is_project else None
    kind = named.name if named else input_format
    is_document = kind in DOCUMENTS and kind != LINES.name
    if (is_project or is_document) and (layout or kind == "plf"):
        raise click.UsageError(
            "A document is written as one, and so is each of several files. "
            "Leave out --nbest and --format."
        )
    if is_project:
        folder = None if output == "-" else output
        files = paths, translators, folder
        log.info(summary := chiasm.translate_files(*files, in_place=in_place, format=kind, **rest))
    elif is_document:
        summary = translators[0].translate_file(path, output, format=kind, **rest)
    else:
        require_output(output, path)
        source = lines.Input(
            path, rest["encoding"], input_format, rest["threads"], rest["scheduler"]
        )
        listing = layout, nbest, unique, rest["min_confidence"]
        summary = _translate_lines(translators[0], source, *listing, output)
    if summary.failed:
        raise click.exceptions.Exit(_FAILED)
    if strict and (summary.empty or summary.warned):
        log.error(f"--strict: {summary.empty:,} left empty, and {summary.warned:,} with warnings.")
        raise click.exceptions.Exit(_IMPERFECT)


def _translate_lines(
    translator: Translator,
    source: lines.Input,
    layout: str | None,
    nbest: int | None,
    unique: bool,
    least: float,
    output: str,
) -> Summary:
    """Each line is written as soon as it is done, so this can serve a pipe."""
    summary, warnings = Summary(), Warnings()
    is_peers = layout in (None, "nbest") and is_configured(translator)
    if least and (is_peers or layout not in (None, "text")):
        raise click.UsageError("--min-confidence goes with a document or with --format text.")
    if is_peers:
        if click.get_current_context().params["strict"]:
            raise click.UsageError("With --config, --strict needs --format text or json.")
        read = (source.line(translator, *n) for n in progress(source.numbered(), "Translating"))
        k = (nbest or 1) if layout else None
        options.write_lines(peer_output(translator, read, source.workers(), k, unique), output)
        return summary
    show_one = _LAYOUTS[layout or "text"]

    def show(line: Line, translations: list[Translation]) -> tuple[str, Outcome]:
        kept = [t for t in translations if (t.confidence or 0) >= least]
        text = "\n".join(show_one(line.id, translation) for translation in kept)
        return text, Outcome.of(line.text, translations[0], bool(kept))

    def counted() -> Iterator[str]:
        found = source.translate(
            translator, show, nbest or 1, unique, layout == "json" or least > 0
        )
        for (text, outcome), number, own in found:
            summary._count(outcome)
            warnings.add(name_of(source.path), number, own)
            yield text
        warnings.log()

    options.write_lines(counted(), output)
    return summary


def _nbest_line(number: int, translation: Translation) -> str:
    text = as_field(translation.text)
    features = " ".join(
        f"{name}={value:.7g}" for name, value in sorted(translation.features.items())
    )
    return f"{number} ||| {text} ||| {features} ||| {translation.score:.8g}"


_LAYOUTS: dict[str, Callable[[int, Translation], str]] = {
    "text": lambda number, translation: translation.text,
    "nbest": _nbest_line,
    "json": lambda number, translation: lines.json_line(number, translation.to_json()),
}
