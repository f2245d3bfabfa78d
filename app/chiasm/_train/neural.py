"""The stage of `train --neural`: the Transformers, trained in the time that is left."""

import time

from chiasm._model.components import Transformer, transformers
from chiasm._train.run import Run
from chiasm.base.errors import log
from chiasm.corpus.aligned import AlignedCorpus

# Tuning on a sentence takes about as long as training on this many pairs.
_PAIRS_PER_DEV_SENTENCE = 75
_LEAST_WORDS = 100_000


def is_enough_for_transformer(corpus: AlignedCorpus) -> bool:
    if (words := int(corpus.target.lengths.sum())) < _LEAST_WORDS:
        log.warning(
            f"{words:,} target words are too few for a Transformer to help, so the model gets "
            f"none. It needs {_LEAST_WORDS:,}."
        )
    return words >= _LEAST_WORDS


def trained_transformers(run: Run, corpus: AlignedCorpus, dev_sentences: int) -> Transformer:
    """A checkpoint is the stage itself, which records how far its training has come."""
    kind, minutes, seed = transformers(), run.options.neural_minutes, run.options.seed
    model = run.stage(Transformer.role, kind, lambda: kind.untrained(corpus, seed))
    if model.progress.share == 1:
        return Transformer(model)
    from chiasm.learn.neural.transformer.training import TimeBudget, train

    assert minutes
    log.info(f"Training the Transformer, for a model within {minutes:g} minutes")
    left = max(60 * minutes - (time.monotonic() - run.start), 30 * minutes)
    budget = TimeBudget(left, _PAIRS_PER_DEV_SENTENCE * dev_sentences)
    for _ in train(model, corpus, budget, seed, run.threads):
        saved = run.keep({Transformer.role: model.save})
    return Transformer.load(saved)
