"""The steps from parallel text to a tuned model, in order."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from chiasm._model.folder import Folder, Writer, require_place_for_model
from chiasm._train.building import Builder
from chiasm._train.earlier import AddedPairs
from chiasm._train.fitting import development_set, fit
from chiasm._train.induced import Derivations
from chiasm._train.inputs import Inputs, read_inputs
from chiasm._train.options import Options
from chiasm._train.run import Run, running
from chiasm.base.errors import InputError, log
from chiasm.base.work import Workers
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.placeholders import with_tied_placeholders
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.decoder.features.weights import write_weights
from chiasm.learn.induce.phrases import Usage
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.encoded import Text


def train_model(path: Path, options: Options, drop_updates: bool, workers: Workers) -> None:
    require_place_for_model(path)
    with running(path, options, workers) as run:
        with Folder.replacing(path):  # Whatever would stop the last step fails here, early.
            added = None if drop_updates else AddedPairs.read(path)
        try:
            inputs = read_inputs(run)
            if added:
                added.require_languages(inputs.preprocessors)
            writers, settings = _learn(run, inputs)
        except InputError:
            run.discard()
            raise
        with Folder.replacing(path) as folder:
            folder = replace(folder, settings=settings).with_files(writers)
            # The pairs are read again under the lock, since an update may have come meanwhile.
            if not drop_updates and (added := AddedPairs.read(path)):
                folder = added.added_to(folder, run.threads)
            folder.commit()


def _learn(run: Run, inputs: Inputs) -> tuple[dict[str, Writer], dict[str, Any]]:
    """Returns the model's files and its settings."""
    options, sides = run.options, zip(inputs.texts, inputs.preprocessors, strict=True)
    tokens, target = (text.respelled(preprocessor.unit) for text, preprocessor in sides)
    splitter, source = None, tokens
    if not options.characters[0]:
        # Given links belong to whole tokens, so those cannot be split.
        splitter, source = CompoundSplitter.learn(tokens, target, split=inputs.links is None)
    links, usage = (inputs.links, None) if inputs.links else _links(run, source, target)
    corpus = AlignedCorpus(source, target, links)
    if inputs.preprocessors[0].masks_placeholders:
        corpus = with_tied_placeholders(corpus, inputs.texts)
    builder = Builder(run, inputs, corpus, usage)
    components, weights, record = fit(builder, development_set(inputs, splitter, options))

    record |= {"pairs": len(tokens), "skipped": sum(n for _, n in inputs.corpora) - len(tokens)}
    record |= {"preset": options.preset, "seed": options.seed}
    steps = {"source": inputs.preprocessors[0].to_json()}
    steps |= {"target": inputs.preprocessors[1].to_json()}
    writers: dict[str, Writer] = {
        **builder.writers(components),
        "aligner": Lexicon.of(source, target, corpus.links).save,
        "text.json": lambda path: path.write_text(json.dumps(steps), "utf-8"),
        "weights.txt": partial(write_weights, weights),
        **({"parts": splitter.save, "tokens": tokens.save} if splitter else {}),
    }
    if options.keeps_memory:
        writers["memory"] = run.copy("memory")
    return writers, {**builder.settings, "training": record}


def _links(run: Run, source: Text, target: Text) -> tuple[Links, Usage | None]:
    """Also returns the induced phrase pairs, if the model is to have them as rules."""
    options = run.options
    if options.induce:
        sample = partial(Derivations.sample, source, target, options.seed, run.threads)
        found = run.stage("derivations", Derivations, sample)
        return found.links, None if options.rules == "extracted" else found.usage

    def learn() -> Links:
        log.info(f"Aligning {len(source):,} pairs")
        return align(source, target, threads=run.workers, characters=options.characters)

    return run.stage("links", Links, learn), None
