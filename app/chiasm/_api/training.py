"""Trains a model from files."""

from collections.abc import Sequence
from pathlib import Path

from chiasm._api.model import Model, load
from chiasm._train.options import NEURAL_MINUTES, Files, Options, Rules, Unit
from chiasm._train.presets import PresetName
from chiasm._train.training import train_model
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, listed
from chiasm.base.spilling import within_budget
from chiasm.base.work import working
from chiasm.eval.statistics import MetricName


def train(
    source: StrPath,
    target: StrPath | None = None,
    output: StrPath | None = None,
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
    dev: StrPath | tuple[StrPath, StrPath] | None = None,
    tune: bool = True,
    preset: PresetName = "default",
    tokenized: bool = False,
    unit: Unit = "word",
    alignments: StrPath | None = None,
    trees: StrPath | None = None,
    labels: int | None = None,
    induce: bool = False,
    rules: Rules = "extracted",
    mono: Sequence[StrPath] = (),
    lm: StrPath | None = None,
    corpora: Sequence[StrPath | tuple[StrPath, StrPath]] = (),
    exact_matches: bool | None = None,
    metric: MetricName | None = None,
    neural: bool = False,
    neural_minutes: float | None = None,
    pretrained: StrPath | None = None,
    drop_updates: bool = False,
    seed: int = 0,
    encoding: str = "utf-8",
    threads: int | None = None,
    scheduler: str | None = None,
    memory: int | None = None,
) -> Model:
    """Learns a model from two files that match line for line, or one of pairs, into `output`.

    Languages default to what the files say. Without `dev`, some pairs are held out for tuning and
    put back afterwards. `mono` is more target text, and `lm` a finished language model instead.
    `corpora` are more pairs, each with weights of its own. With `exact_matches`, a training
    sentence gets its stored translation; that is the default for PO, XLIFF and TMX.
    `unit` says on which sides the tokens are characters, and `preset` how much time to spend.
    `trees` has a parse of each target sentence to label the rules; `labels` induces that many.
    `induce` infers a grammar in place of aligning words; `rules` can keep its own, and implies it.
    `neural` adds a Transformer. `neural_minutes` is the time for all of training, and implies it.
    So does `pretrained`, the name or folder of a Hugging Face translator for it to start from.
    `scheduler` is a Dask cluster's address. A run that was stopped goes on from its last stage.
    `memory` is a budget in bytes. What does not fit in it goes to temporary files.
    The pairs that `update` added to an earlier model in `output` are kept, unless `drop_updates`.
    """
    if output is None:
        raise InputError("Name the model's folder: train(source, target, output=...).")
    if dev and not tune:
        log.warning("With --no-tune, --dev is not read. To tune on it, leave out --no-tune.")
    if isinstance(corpora, str):
        raise InputError("`corpora` must be a list of corpora, not one string.")
    every = [[source] if target is None else [source, target], *map(listed, corpora)]
    files = Files(every, listed(dev) if dev and tune else (), alignments, listed(mono), lm, trees)
    languages, induce = (source_lang, target_lang), induce or rules != "extracted"
    if neural_minutes is None and (neural or pretrained is not None):
        neural_minutes = NEURAL_MINUTES
    options = Options(
        files,
        languages,
        encoding=encoding,
        tokenized=tokenized,
        unit=unit,
        induce=induce,
        rules=rules,
        preset=preset,
        tune=tune,
        seed=seed,
        exact_matches=exact_matches,
        metric=metric,
        neural_minutes=neural_minutes,
        pretrained=None if pretrained is None else str(pretrained),
        labels=labels,
    )
    with within_budget(memory), working(threads, scheduler) as workers:
        train_model(Path(output), options, drop_updates, workers)
    return load(output)
