import click

from chiasm._api.model import Model
from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm._model.folder import Folder
from chiasm.base.errors import InputError, log
from chiasm.base.files import name_of, read_matching
from chiasm.decoder.features.weights import write_weights
from chiasm.eval.statistics import MetricName


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("references", metavar="REF...", nargs=-1, required=True)
@system.options
@lines.input_format
@options.metric
@options.encoding
@options.threads
@options.scheduler
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write the weights here.  [default: into the model, or to standard output]",
)
def tune(
    source: str,
    references: tuple[str, ...],
    translator: Translator,
    input_format: str | None,
    metric: MetricName | None,
    threads: int | None,
    scheduler: str | None,
    output: str | None,
    encoding: str,
) -> None:
    """Find weights that give a better score on a development set."""
    if isinstance(translator, Model) and not output:
        with Folder.editing(translator.path):
            pass  # It refuses a model that cannot be changed, before the work starts.
    lines.require_format(input_format, source, *references)
    sources, *wanted = read_matching(source, *references, encoding=encoding)
    segments = []
    for number, line in enumerate(sources, 1):
        try:
            segments.append(translator.read(line, lattice=input_format == "plf"))
        except InputError as error:
            raise InputError(f"{name_of(source)}:{number}: {error}") from error
    tuned = translator.tune(segments, wanted, metric=metric, threads=threads, scheduler=scheduler)
    if isinstance(tuned, Model) and not output:
        tuned.save_weights()
        log.info(f"Saved the weights in {tuned.path}.")
    else:
        write_weights(tuned.weights, output or "-")
