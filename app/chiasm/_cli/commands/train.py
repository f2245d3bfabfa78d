import shlex
import time
from subprocess import list2cmdline
from typing import Any, get_args

import click

import chiasm
from chiasm._cli import options
from chiasm._cli.parameters import size
from chiasm._train.options import NEURAL_MINUTES, Rules, Unit
from chiasm._train.presets import PresetName
from chiasm.base.errors import log
from chiasm.base.files import WINDOWS
from chiasm.eval.statistics import metric_named
from chiasm.formats.kinds import pairs_format_of


class _Train(click.Command):
    """--dev and --corpus take one file or two, and click's options have a fixed arity."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        padded: list[str] = []
        # Only after the first corpus can a second file not be SRC or TGT.
        has_corpus = bool(args[1:]) and args[0][:1] != "-"
        has_corpus = has_corpus and (args[1][:1] != "-" or bool(pairs_format_of(args[0])))
        for argument in [*args, "--"]:
            is_option = argument.startswith("-") and argument != "-"
            if (
                is_option
                and padded
                and (padded[-2:-1] == ["--dev"] or padded[-1].startswith("--dev="))
            ):
                padded.append("")
            if has_corpus and not is_option and padded[-2:-1] == ["--corpus"]:
                padded[-2] = "--corpus-files"
            padded.append(argument)
        return super().parse_args(ctx, padded[:-1])


@click.command(cls=_Train)
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="[TGT]", required=False)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The folder to write.")
@click.option("--source-lang", metavar="L", help="Such as de or zh.  [default: from SRC's name]")
@click.option("--target-lang", metavar="L", help="Such as en.  [default: from TGT's name]")
@click.option(
    "--dev", nargs=2, metavar="SRC [REF]", help="Tune on these.  [default: hold some pairs out]"
)
@click.option("--tune/--no-tune", default=True, help="Without tuning, use the default weights.")
@options.metric
@click.option(
    "--preset",
    type=click.Choice(get_args(PresetName), case_sensitive=False),
    default="default",
    show_default=True,
    help="Trade time, now and when translating, for quality.",
)
@click.option("--neural", is_flag=True, help="Train a Transformer too, and decode with both.")
@click.option(
    "--neural-minutes",
    type=float,
    metavar="N",
    help=f"The time for all of training. Implies --neural.  [default: {NEURAL_MINUTES}]",
)
@click.option(
    "--pretrained",
    metavar="NAME",
    help="Start the Transformer from this Hugging Face translator or folder. Implies --neural.",
)
@click.option("--tokenized", is_flag=True, help="No tokenising or recasing, now or later.")
@click.option(
    "--unit",
    type=click.Choice(get_args(Unit), case_sensitive=False),
    default="word",
    show_default=True,
    help="Whether tokens are words or characters, on both sides or on one.",
)
@click.option("--alignments", metavar="FILE", help="Use these `i-j` links of the tokens.")
@options.trees
@options.labels
@click.option("--induce", is_flag=True, help="Infer a grammar, and take the links from that.")
@click.option(
    "--rules",
    type=click.Choice(get_args(Rules), case_sensitive=False),
    default="extracted",
    show_default=True,
    help="Hiero rules from the links, the induced rules, or both. The last two imply --induce.",
)
@click.option("--mono", metavar="FILE", multiple=True, help="More target text; may repeat.")
@click.option("--lm", metavar="FILE", help="Use this language model of the target's tokens.")
@click.option(
    "--corpus",
    metavar="FILE",
    multiple=True,
    help="More pairs, with their own weights; may repeat.",
)
@click.option(
    "--corpus-files", nargs=2, metavar="SRC TGT", multiple=True, help="The same, from two files."
)
@click.option(
    "--exact-matches/--no-exact-matches",
    default=None,
    help="A training sentence gets its stored translation.  [default: for memories and documents]",
)
@click.option(
    "--drop-updates", is_flag=True, help="Forget what `update` and `remove` did to MODEL."
)
@click.option(
    "--memory",
    type=size,
    metavar="SIZE",
    help="Stay within this, as in 1G, by spilling to TMPDIR. The model is the same.",
)
@options.seed
@options.encoding
@options.threads
@options.scheduler
def train(output: str, dev: tuple[str, str] | None, **arguments: Any) -> None:
    """Learn a tuned model from parallel text.

    Give two files of raw text that match line for line, or one file of pairs. That has a tab or
    ||| between the two sides, or is CSV, TMX, PO, MO or XLIFF. A folder of such files will do too.
    So will a document or a file of keys and its translation, or two folders of them.
    A run that was stopped goes on from its last finished stage.
    """
    start = time.monotonic()
    arguments["corpora"] = [*arguments.pop("corpus"), *arguments.pop("corpus_files")]
    model = chiasm.train(output=output, dev=dev[0] if dev and not dev[1] else dev, **arguments)
    described = chiasm.info(model.path)
    record, total = described["training"], sum(file["size"] for file in described["files"].values())
    tuning = "not tuned"
    if "dev_sentences" in record:
        title = metric_named(metric := described["metric"])
        tuning = f"{title} {record[f'dev_{metric}']:.2f} on {record['dev_sentences']:,} sentences"
    quoted = list2cmdline([output]) if WINDOWS else shlex.quote(output)
    log.info(
        f"\nWrote {output} ({total / 1e6:,.1f} MB) in {time.monotonic() - start:,.0f} s.\n"
        f"  Pairs:   {record['pairs']:,} used, {record['skipped']:,} skipped\n"
        f"  Tuning:  {tuning}\n"
        f"Next: chiasm translate -m {quoted} FILE"
    )
