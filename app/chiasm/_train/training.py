"""The steps from parallel text to a tuned model, in order."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from traceback import clear_frames
from typing import TYPE_CHECKING, Any

from chiasm._model.components import require_neural_extra
from chiasm._model.corpora import tokens_writer
from chiasm._model.development import development_writers
from chiasm._model.folder import Folder, Writer, require_place_for_model
from chiasm._train.budget import require_budget_for_files, require_budget_for_text
from chiasm._train.building import Builder
from chiasm._train.earlier import EarlierEdits
from chiasm._train.fitting import development_set, fit
from chiasm._train.induced import Derivations
from chiasm._train.inputs import Inputs, read_inputs
from chiasm._train.options import Options
from chiasm._train.run import Run, running
from chiasm.base.errors import InputError, log
from chiasm.base.spilling import has_budget, is_spilling_fault
from chiasm.base.work import Workers
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.runs import by_words
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.corpus.word_forms import learn_alternations
from chiasm.decoder.features.weights import write_weights
from chiasm.learn.induce.phrases import Usage
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.encoded import Text
from chiasm.text.preprocessor import unsplit
from chiasm.text.splitting import CodePoints, Splitter

if TYPE_CHECKING:
    from chiasm._train.neural import NeuralStage


def train_model(path: Path, options: Options, drop_updates: bool, workers: Workers) -> None:
    require_place_for_model(path)
    require_budget_for_files(options)
    if options.neural_minutes is not None:
        require_neural_extra("--pretrained" if options.pretrained else "--neural", trains=True)
    with Folder.replacing(path):  # Whatever would stop the last step fails here, early.
        edits = None if drop_updates else EarlierEdits.read(path)
    options = replace(options, removed=sorted(edits.removed) if edits else ())
    with running(path, options, workers) as run:
        try:
            _train(path, run, edits, drop_updates)
        except InputError as error:
            clear_frames(error.__traceback__)  # They would keep the stages mapped.
            raise


def _train(path: Path, run: Run, edits: EarlierEdits | None, drop_updates: bool) -> None:
    """Windows cannot delete mapped files, so the stages are unmapped when this returns."""
    # A pretrained model is the likeliest to fail, and that must not discard an earlier run's work.
    neural_stage = _neural_stage(run)
    try:
        neural = neural_stage(inputs := read_inputs(run))
        require_budget_for_text(inputs, run.options, neural.pretrained_bytes if neural else 0)
        if edits:
            edits.require_languages(inputs.preprocessors)
        writers, settings = _learn(run, inputs, neural)
    except (InputError, OSError) as error:
        if isinstance(error, InputError) or (has_budget() and is_spilling_fault(error)):
            run.discard()
        raise
    with Folder.replacing(path) as folder:
        folder = replace(folder, settings=settings).with_files(writers)
        # The pairs are read again under the lock, since an update may have come meanwhile.
        if not drop_updates and (edits := EarlierEdits.read(path)):
            folder = edits.applied_to(folder, run.threads)
        folder.commit()


def _neural_stage(run: Run) -> Callable[[Inputs], "NeuralStage | None"]:
    if run.options.neural_minutes is None:
        return lambda _: None
    from chiasm._train.neural import NeuralStage
    from chiasm.learn.neural.transformer.pretrained import Pretrained

    name = run.options.pretrained
    return partial(NeuralStage.of, run, pretrained=None if name is None else Pretrained(name))


def _learn(
    run: Run, inputs: Inputs, neural: "NeuralStage | None"
) -> tuple[dict[str, Writer], dict[str, Any]]:
    """Returns the model's files and its settings."""
    options, sides = run.options, zip(inputs.texts, inputs.preprocessors, strict=True)
    tokens, target = (text.respelled(preprocessor.unit) for text, preprocessor in sides)
    # Given links belong to whole tokens, so those cannot be split.
    splitter, source = _split(tokens, target, options.characters[0], inputs.links is None)
    links, usage = (inputs.links, None) if inputs.links else _links(run, source, target)
    builder = Builder(run, inputs, AlignedCorpus(source, target, links), usage)
    if isinstance(splitter, CompoundSplitter):
        splitter.alternations = learn_alternations(builder.corpus)
    (before, after), dev = inputs.preprocessors, development_set(inputs, options)
    built, fitted = fit(
        builder, dev, (before, after), splitter.guess if splitter else unsplit, neural
    )

    sizes = {"pairs": len(tokens), "skipped": sum(n for _, n in inputs.corpora) - len(tokens)}
    record = {**fitted.record, **sizes, "preset": options.preset, "seed": options.seed}
    steps = {"source": before.to_json(), "target": after.to_json()}
    writers: dict[str, Writer] = {
        **builder.writers(built),
        "aligner": Lexicon.of(builder.corpus).save,
        "text.json": lambda path: path.write_text(json.dumps(steps), "utf-8"),
        "weights.txt": partial(write_weights, fitted.weights),
    }
    if isinstance(splitter, CompoundSplitter):
        writers["parts"] = splitter.save
    if splitter:
        writers["tokens"] = tokens_writer(tokens, source)
    if dev:
        writers |= development_writers(dev.sources, [dev.references])
    if options.keeps_memory:
        writers["memory"] = run.copy("memory")
    spelling = {"code_points": True} if isinstance(splitter, CodePoints) else {}
    confidence = {"confidence": fitted.confidence} if fitted.confidence else {}
    return writers, {**builder.settings, **confidence, **spelling, "training": record}


def _split(
    source: Text, target: Text, has_characters: bool, may_split: bool
) -> tuple[Splitter | None, Text]:
    if not has_characters:
        return CompoundSplitter.learn(source, target, split=may_split)
    return (CodePoints(), CodePoints().split(source).text) if may_split else (None, source)


def _links(run: Run, source: Text, target: Text) -> tuple[Links, Usage | None]:
    """Also returns the induced phrase pairs, if the model is to have them as rules."""
    options = run.options
    if options.induce:
        sample = partial(Derivations.sample, source, target, options.seed, run.threads)
        found = run.stage("derivations", Derivations, sample)
        return found.links, None if options.rules == "extracted" else found.usage

    def learn() -> Links:
        log.info(f"Aligning {len(source):,} pairs")
        link = partial(align, threads=run.workers, characters=options.characters)
        return link(source, target) if any(options.characters) else by_words(link, source, target)

    return run.stage("links", Links, learn), None
