"""Options and output that many commands share."""

from collections.abc import Callable, Iterable

import click

from chiasm._cli.parameters import whole
from chiasm.base.output import require_not_input, writing

Command = Callable[..., None]

input_file = click.argument("file", default="-")
output = click.option(
    "-o", "--output", metavar="FILE", default="-", help="Write here instead of standard output."
)
encoding = click.option(
    "--encoding",
    metavar="NAME",
    default="utf-8",
    show_default=True,
    help="Of the sentences and terms that are read, such as utf-16 or cp1252.",
)
threads = click.option(
    "--threads", type=whole(1, 1024), metavar="N", help="Work on this many.  [default: all cores]"
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on a Dask cluster, such as tcp://HOST:8786."
)
metric = click.option(
    "--metric",
    type=click.Choice(["bleu", "chrf", "chrf++", "exact"], case_sensitive=False),
    help="What tuning raises.  [default: the model's; at first chrf++]",
)
seed = click.option(
    "--seed", type=whole(0), metavar="N", default=0, help="Seeds the random draws.  [default: 0]"
)
trees = click.option(
    "--trees", metavar="FILE", help="Label the rules from the target's Penn or CoNLL-U trees."
)
labels = click.option("--labels", type=int, metavar="N", help="Induce this many labels instead.")


def write_lines(lines: Iterable[str], path: str) -> None:
    """Writes lines. On standard output each is flushed, so a command can answer through a pipe."""
    with writing(path) as file:
        for line in lines:
            file.write(f"{line}\n".encode())
            if path == "-":
                file.flush()
        for translator in click.get_current_context().ensure_object(list):
            from chiasm._api.lines import named_files  # Only a command with a system loads it.

            require_not_input(path, *named_files(translator))  # A line can name a grammar.
