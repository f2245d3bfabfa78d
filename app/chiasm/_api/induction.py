"""Induces a grammar and word links from tokenised parallel text, and writes them to a folder."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, reading
from chiasm.base.output_folder import OutputFolder
from chiasm.formats.kinds import require_lines
from chiasm.grammar.rule import rule_line
from chiasm.learn.induce.induction import Learned, learn, reestimate
from chiasm.learn.induce.iteration import Checkpoint
from chiasm.learn.induce.settings import ITERATIONS, Method, Settings
from chiasm.text.encoded import Text, read_sides
from chiasm.view.svg import svg
from chiasm.view.trace import trace_drawing

_FILES = "grammar", "links", "trace.tsv", "trace.svg"


@dataclass(frozen=True)
class Induction:
    """The files that `induce` wrote, and the objective's value at each iteration."""

    grammar: Path
    links: Path
    trace: tuple[float, ...]


def induce(
    source: StrPath,
    target: StrPath,
    output: StrPath,
    *,
    method: Method | None = None,
    grammar: StrPath | None = None,
    iterations: int | None = None,
    categories: int = Settings.categories,
    max_rank: int = Settings.max_rank,
    max_phrase: int = Settings.max_phrase,
    max_length: int = Settings.max_length,
    beam: int = Settings.beam,
    seed: int = 0,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Induction:
    """Learns a probabilistic grammar from tokenised text, and writes it to the folder `output`.

    The method is `sample` by default, or `em` if a `grammar` gives the rules. After an
    interruption, the same call goes on from the last whole iteration to the same result.
    """
    method = method or ("em" if grammar else "sample")
    iterations = ITERATIONS.get(method, 1) if iterations is None else iterations
    settings = Settings(
        method, iterations, categories, max_rank, max_phrase, max_length, beam, seed
    )
    if grammar:
        _check_for_given_rules(grammar, settings)
    require_lines(source, target)
    texts = read_sides(source, target, encoding)
    run = {**asdict(settings), "text": _digest(texts), "grammar": grammar and _file_digest(grammar)}
    folder = OutputFolder(output, _FILES, source, target, grammar)
    checkpoint = Checkpoint(folder.path / "checkpoint", run)
    checkpoint.load()  # Refuses a foreign or damaged checkpoint before the work starts.
    if grammar:
        learned = reestimate(grammar, *texts, settings, checkpoint, threads)
    else:
        learned = learn(*texts, settings, checkpoint, threads)
    induction = _write(learned, folder)
    checkpoint.path.unlink()
    log.info(
        f"Wrote {len(learned.rules):,} rules, learned from {learned.parsed.sum():,} of "
        f"{len(learned.parsed):,} pairs, to {induction.grammar}."
    )
    return induction


def _check_for_given_rules(grammar: StrPath, settings: Settings) -> None:
    if settings.method == "sample":
        raise InputError("The sampler learns its own rules. Give --grammar with --method em or vb.")
    for name in "categories", "max_rank", "max_phrase":
        if getattr(settings, name) != getattr(Settings, name):
            raise InputError(f"--grammar gives the rules, so leave out --{name.replace('_', '-')}.")
    if grammar == "-" or Path(grammar).is_fifo():
        raise InputError(f"{name_of(grammar)}: --grammar is read twice. Give a file, not a pipe.")
    if settings.beam != Settings.beam:
        log.warning("With --grammar nothing is pruned, so --beam has no effect.")


def _digest(texts: Iterable[Text]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.vocabulary.to_array().tobytes() + text.words.tobytes())
    return digest.hexdigest()


def _file_digest(path: StrPath) -> str:
    with reading(path) as file:
        return hashlib.sha256(file.read()).hexdigest()


def _write(learned: Learned, folder: OutputFolder) -> Induction:
    trace = tuple(record["objective"] for record in learned.trace)
    table = [["iteration", *learned.trace[0]]] + [
        [str(number), *(f"{value:.12g}" for value in record.values())]
        for number, record in enumerate(learned.trace, 1)
    ]
    files: dict[str, Iterable[str]] = {
        "grammar": map(rule_line, learned.rules),
        "links": learned.links.lines(),
        "trace.tsv": map("\t".join, table),
        "trace.svg": [svg([trace_drawing(trace, learned.objective.capitalize())])],
    }
    for name, lines in files.items():
        folder.write_text(name, (f"{line}\n" for line in lines))
    return Induction(folder.path / "grammar", folder.path / "links", trace)
