from collections.abc import Callable

import click

from chiasm._api.lines import is_configured, peer_output
from chiasm._api.model import Model
from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm._cli.parameters import whole
from chiasm._translate.line import summarised
from chiasm._translate.translation import Translation
from chiasm.base.files import name_of
from chiasm.base.progress import progress
from chiasm.decoder.system import MAX_NBEST
from chiasm.formats.kinds import DOCUMENTS, format_of
from chiasm.view.brackets import as_field


@click.command()
@system.options
@system.glossary
@click.option(
    "--input-format",
    type=click.Choice(["text", "plf", *DOCUMENTS], case_sensitive=False),
    help="text is lines, plf a lattice on each line, and paragraphs wrapped text.  "
    "[default: as FILE ends]",
)
@lines.input_options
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
@options.scheduler
@options.output
def translate(
    source: lines.Input,
    translator: Translator,
    nbest: int | None,
    unique: bool,
    mbr: bool,
    layout: str | None,
    min_confidence: float,
    output: str,
) -> None:
    """Translate a document, or lines of text.

    A document is a catalogue such as .po, a file of keys such as .json, a page, subtitles, .docx
    or .usfm. If a file of keys exists at the output, only its missing keys are filled. With no
    FILE, standard input is read.
    """
    translator = translator.with_options(mbr=True) if mbr else translator
    layout = layout or ("nbest" if nbest else None)
    may_be_document = not (source.format or layout) and isinstance(translator, Model)
    named = format_of(source.path) if may_be_document else None
    if (kind := named.name if named else source.format) in DOCUMENTS:
        if layout:
            raise click.UsageError("A document is written as one. Leave out --nbest and --format.")
        return translator.translate_file(
            source.path,
            output,
            format=kind,
            min_confidence=min_confidence,
            encoding=source.encoding,
            threads=source.threads,
            scheduler=source.scheduler,
        )
    is_peers = layout in (None, "nbest") and is_configured(translator)
    if min_confidence and (is_peers or layout not in (None, "text")):
        raise click.UsageError("--min-confidence goes with a document or with --format text.")
    if is_peers:
        read = (source.line(translator, *n) for n in progress(source.numbered(), "Translating"))
        k = (nbest or 1) if layout else None
        return options.write_lines(
            peer_output(translator, read, source.workers(), k, unique), output
        )
    show_one = _LAYOUTS[layout or "text"]

    def show(number: int, translations: list[Translation]) -> str:
        kept = (t for t in translations if (t.confidence or 0) >= min_confidence)
        return "\n".join(show_one(number, translation) for translation in kept)

    assesses = layout == "json" or min_confidence > 0
    shown = source.translate(translator, show, nbest or 1, unique, assesses)
    options.write_lines(summarised(name_of(source.path), shown), output)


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
