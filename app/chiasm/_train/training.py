"""From parallel text to a tuned model."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from chiasm._api.model import Model
from chiasm._model.folder import Folder, Writer, require_place_for_model
from chiasm._train.building import Builder, Corpus
from chiasm._train.earlier import AddedPairs
from chiasm._train.fitting import Dev, fit
from chiasm._train.induced import Derivations, Rules, chosen_rules
from chiasm._train.inputs import Given, Inputs, Unit, one_or_two
from chiasm._train.presets import PRESETS, PresetName
from chiasm._train.stages import Stages, staging
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, listed
from chiasm.base.work import Workers, thread_count, working
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.links import Links
from chiasm.decoder.features.weights import write_weights
from chiasm.text.compounds import CompoundSplitter

MAX_SYMBOLS, MOST_SYMBOLS = 5, 7
LM_ORDER = 4
CHARACTER_LM_ORDER = 7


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
    induce: bool = False,
    rules: Rules = "extracted",
    mono: Sequence[StrPath] = (),
    lm: StrPath | None = None,
    drop_updates: bool = False,
    seed: int = 0,
    encoding: str = "utf-8",
    threads: int | None = None,
    scheduler: str | None = None,
) -> Model:
    """Learns a model from two files that match line for line, or one of pairs, into `output`.

    Languages default to what the files say. Without `dev`, some pairs are held out for tuning and
    put back afterwards. `mono` is more target text, and `lm` a finished language model instead.
    `unit` says on which sides the tokens are characters, and `preset` how much time to spend.
    `induce` infers a grammar in place of aligning words; `rules` can keep its own, and implies it.
    `scheduler` is a Dask cluster's address. A run that was stopped goes on from its last stage.
    The pairs that `update` added to an earlier model in `output` are kept, unless `drop_updates`.
    """
    if output is None:
        raise InputError("Name the model's folder: train(source, target, output=...).")
    if preset not in PRESETS:
        raise InputError(f"{preset!r} is not a preset. Choose from {', '.join(PRESETS)}.")
    induced = chosen_rules(induce, rules, alignments, unit)
    if dev and not tune:
        log.warning("With --no-tune, --dev is not read. To tune on it, leave out --no-tune.")
    dev_files = one_or_two(dev) if dev and tune else None
    languages = source_lang, target_lang
    given = Given(
        (source, target),
        dev_files,
        alignments,
        listed(mono),
        lm,
        languages,
        tokenized,
        unit,
        encoding,
    )
    options = languages, tokenized, unit, tune, preset, induced, seed, encoding
    require_place_for_model(path := Path(output))
    with working(threads, scheduler) as workers, staging(path, given.files, options) as stages:
        with Folder.replacing(path):  # What would stop the last step shows before the work.
            added = None if drop_updates else AddedPairs.read(path)
        try:
            inputs = given.read(stages, workers)
            if added:
                added.require_languages(
                    (inputs.source.steps.language, inputs.target.steps.language)
                )
            writers, settings = _learn(given, inputs, tune, preset, induced, seed, stages, workers)
        except InputError:
            stages.discard()
            raise
        with Folder.replacing(path) as folder:
            folder = replace(folder, settings=settings).with_files(writers)
            # They are read again under the lock, since an update may have come meanwhile.
            if not drop_updates and (added := AddedPairs.read(path)):
                folder = added.added_to(folder, thread_count(workers))
            folder.commit()
            return Model(replace(folder, journal=None))


def _learn(
    given: Given,
    inputs: Inputs,
    tune: bool,
    preset: PresetName,
    induced: Rules | None,
    seed: int,
    stages: Stages,
    workers: Workers,
) -> tuple[dict[str, Writer], dict[str, Any]]:
    """The model's files and its settings."""
    tokens = inputs.source.text
    splitter, corpus = _aligned(inputs, given.characters, induced, seed, stages, workers)
    builder = Builder(
        PRESETS[preset].suited_to(len(corpus.target.words)),
        induced or "extracted",
        # A rule may hold as much of a sentence as it would if no token were split.
        min(round(MAX_SYMBOLS * len(corpus.source.words) / len(tokens.words)), MOST_SYMBOLS),
        CHARACTER_LM_ORDER if given.characters[1] else LM_ORDER,
        inputs.lm,
        given.lm,
        inputs.more_target,
        seed,
        workers,
    )
    dev = Dev.of(*inputs.dev, splitter) if inputs.dev else None
    if tune and not dev:
        dev = Dev.drawn(tokens, corpus.target, splitter, seed)
    components, weights, record = fit(builder, corpus, dev, stages)
    record |= {"pairs": len(tokens), "skipped": inputs.skipped, "preset": preset, "seed": seed}

    steps = {"source": inputs.source.steps.to_json(), "target": inputs.target.steps.to_json()}
    writers: dict[str, Writer] = {
        **builder.writers(components),
        "aligner": Lexicon.of(corpus.source, corpus.target, corpus.links).save,
        "text.json": lambda path: path.write_text(json.dumps(steps), "utf-8"),
        "weights.txt": partial(write_weights, weights),
    }
    if splitter:
        writers |= {"parts": splitter.save, "tokens": tokens.save}
    return writers, {"search": builder.search, "training": record}


def _aligned(
    inputs: Inputs,
    characters: tuple[bool, bool],
    induced: Rules | None,
    seed: int,
    stages: Stages,
    workers: Workers,
) -> tuple[CompoundSplitter | None, Corpus]:
    """What splits the source's rare words, and the pairs as it splits them, with their links."""
    splitter, source, target = None, inputs.source.text, inputs.target.text
    if not characters[0]:
        # Given links belong to whole tokens.
        splitter, source = CompoundSplitter.learn(source, target, split=inputs.links is None)
    if induced:
        sample = partial(Derivations.sample, source, target, seed, thread_count(workers))
        found = stages.run("derivations", sample, Derivations.save, Derivations.load)
        usage = None if induced == "extracted" else found.usage
        return splitter, Corpus(source, target, found.links, usage)

    def learn_links() -> Links:
        log.info(f"Aligning {len(source):,} pairs")
        return align(source, target, threads=workers, characters=characters)

    links = inputs.links or stages.run("links", learn_links, Links.save, Links.load)
    return splitter, Corpus(source, target, links)
