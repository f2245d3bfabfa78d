import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import click
from click.core import ParameterSource

from chiasm._api.lines import assessed
from chiasm._api.model import load
from chiasm._api.reporting import translated
from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm.base.files import name_of, read_matching
from chiasm.base.output import writing
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order
from chiasm.corpus.parallel import read_sentences
from chiasm.eval import metrics
from chiasm.eval.aer import evaluate_links
from chiasm.eval.checks import bleu_tokenizer
from chiasm.eval.significance import Bootstrap, Comparison, conclusion, verdicts
from chiasm.formats.entries import is_catalogue, read_entries
from chiasm.formats.kinds import CSV, TSV, format_of, require_lines
from chiasm.view.report import ScoredTexts, report_page


@click.command()
@click.argument("hypotheses", metavar="HYP")
@click.argument("references", metavar="[REF...]", nargs=-1)
@system.model
@click.option(
    "--tokenize",
    type=click.Choice(metrics.TOKENIZERS),
    help="BLEU's tokeniser; none for text that is already tokenised.  "
    "[default: 13a; for a script without spaces, zh or char]",
)
@click.option("--lowercase", is_flag=True, help="Ignore case, as TER always does.")
@click.option("--baseline", metavar="HYP", help="Compare with this, by the paired bootstrap.")
@click.option("--html", metavar="FILE", help="Also write a report, as one web page.")
@click.option("--source", metavar="FILE", help="The source text, for a report without -m.")
@click.option("--links", is_flag=True, help="Score word links against gold ones: AER.")
@click.option("--typing", is_flag=True, help="With -m, simulate typing REF with completion.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
@options.seed
@options.encoding
@options.threads
@options.output
def evaluate(
    hypotheses: str,
    references: tuple[str, ...],
    model: str | None,
    tokenize: str | None,
    lowercase: bool,
    baseline: str | None,
    html: str | None,
    source: str | None,
    links: bool,
    typing: bool,
    as_json: bool,
    seed: int,
    threads: int | None,
    output: str,
    encoding: str,
) -> None:
    """Score translations against references, by BLEU and more.

    BLEU, chrF and TER are sacreBLEU's. Each REF is a whole set of references.
    With -m, HYP is a source text, which the model translates first.
    PO and XLIFF files, or folders of them, are matched entry by entry. With -m, one is enough.
    """
    if not (references or (model and is_catalogue(hypotheses))):
        raise click.UsageError("Missing argument 'REF...'.")
    references = references or (hypotheses,)
    if typing:
        _require_only(
            "--typing", references, "links", "tokenize", "lowercase", "baseline", "html", "source"
        )
        if not model:
            raise click.UsageError("--typing needs a model. Give -m MODEL.")
        texts = _read(hypotheses, references, None, None, model, encoding)
        wanted = [own or "" for own in texts.references[0]]
        own = load(model).evaluate_typing(texts.hypotheses, wanted, threads=threads)
        shares = {"next_words": own.next_words, "keystrokes_saved": own.keystrokes_saved}
        options.write_lines([json.dumps(asdict(own) | shares) if as_json else str(own)], output)
        return
    if links:
        _require_only(
            "--links",
            references,
            "model",
            "tokenize",
            "lowercase",
            "baseline",
            "html",
            "source",
            "encoding",
        )
        score = evaluate_links(hypotheses, references[0])
        options.write_lines([json.dumps(asdict(score)) if as_json else str(score)], output)
        return
    if source and (model or not html):
        raise click.UsageError(
            "--source goes with --html, and not with -m: HYP is then the source."
        )
    if html:
        _check_report_name(html)
    texts = _read(hypotheses, references, baseline, source, model, encoding)
    texts.warn_of_drift(are_sources=model is not None)

    # The report's file is opened first, so that a wrong name does not waste a translation.
    with writing(html) if html else nullcontext() as page:
        if model:
            translator, file = load(model), lines.Input(hypotheses, encoding, "text", threads)
            texts = _translate(texts, translator, file)
            tokenize = tokenize or bleu_tokenizer(texts.references, translator.languages[1])
        bootstrap = Bootstrap(texts.systems, texts.references, tokenize, lowercase, seed)
        if page:
            page.write(report_page(texts, bootstrap).encode())
    if baseline:
        result = bootstrap.comparison(), len(texts.hypotheses)
        options.write_lines([json.dumps(_fields(*result)) if as_json else _table(*result)], output)
    else:
        scores = bootstrap.scores()
        options.write_lines([json.dumps(scores.to_json()) if as_json else str(scores)], output)


def _check_report_name(html: str) -> None:
    """Whoever takes --html for a flag would otherwise lose the file named after it."""
    if Path(html).is_file() and not {".html", ".htm"} & {*Path(html.lower()).suffixes}:
        raise click.UsageError(
            f"--html would overwrite {html}. Give the report a name that ends in .html."
        )


def _require_only(flag: str, references: tuple[str, ...], *others: str) -> None:
    context = click.get_current_context()
    for name in others:
        if context.get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} does not go with {flag}.")
    if references[1:]:
        raise click.UsageError(f"{flag} takes two files, of which the second is the reference.")


def _read(
    first: str,
    references: tuple[str, ...],
    baseline: str | None,
    source: str | None,
    model: str | None,
    encoding: str,
) -> ScoredTexts:
    names = (
        [("System", model), ("Source", first)] if model else [("System", first), ("Source", source)]
    )
    names += [("Baseline", baseline), *(("Reference", path) for path in references)]
    shown = [(role, name_of(path)) for role, path in names if path]
    outputs = [*filter(None, [None if model else first, baseline])]
    if is_catalogue(references[0]):
        sources, wanted, found = read_entries(references, outputs, encoding)
        text = {**dict(zip(outputs, found, strict=True)), **({first: sources} if model else {})}
    else:
        paths = [first, *references, *filter(None, [baseline, source])]
        columns = {p: [*read_sentences(p, encoding)] for p in paths if format_of(p) in (CSV, TSV)}
        require_lines(*(path for path in paths if path not in columns))
        text = dict(zip(paths, read_matching(*paths, encoding=encoding), strict=True))
        text |= {path: cells[: len(text[path])] for path, cells in columns.items()}
        sources, wanted = text.get(source or "", []), [text[path] for path in references]
    other = text[baseline] if baseline else None
    return ScoredTexts(text[first], wanted, other, None if model else sources or None, names=shown)


def _translate(texts: ScoredTexts, translator: Translator, source: lines.Input) -> ScoredTexts:
    found = map_in_order(
        lambda item: assessed(translator, source.line(translator, *item))[0][0],
        enumerate(texts.hypotheses),
        source.threads,
    )
    return translated(texts, translator, [*progress(found, "Translating", len(texts.hypotheses))])


def _fields(comparison: Comparison, sentences: int) -> dict[str, object]:
    baseline = comparison.baseline.to_json()
    del baseline["signatures"]
    tests = {"p_values": comparison.p_values, "verdicts": verdicts(comparison, sentences)}
    return comparison.system.to_json() | {"baseline": baseline, **tests}


def _table(comparison: Comparison, sentences: int) -> str:
    rows, found = ["     system  baseline  change      p  verdict"], verdicts(comparison, sentences)
    for name, title in metrics.TITLES.items():
        ours, theirs = getattr(comparison.system, name), getattr(comparison.baseline, name)
        rows.append(
            f"{title:4} {ours:6.2f}  {theirs:8.2f}  {ours - theirs:+6.2f}  "
            f"{comparison.p_values[name]:.3f}  {found[name]:15}  "
            f"{comparison.system.signatures[name]}"
        )
    rows.append(f"{comparison.system._others()} (baseline: {comparison.baseline._others()})")
    return "\n".join([*rows, conclusion(comparison, sentences)])
