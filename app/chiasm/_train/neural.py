"""The stage of `--neural` and `--pretrained`: Transformers, trained in the time that is left."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from chiasm._model.components import Transformer
from chiasm._train.building import Chosen
from chiasm._train.inputs import Inputs
from chiasm._train.options import MOST_NEURAL_WORDS
from chiasm._train.run import Run
from chiasm.base.errors import log
from chiasm.learn.neural.transformer.ensemble import Transformers
from chiasm.learn.neural.transformer.pieces import START, Pieces
from chiasm.learn.neural.transformer.pretrained import Pretrained
from chiasm.learn.neural.transformer.training import Checkpoint, TimeBudget, Trainer
from chiasm.learn.neural.transformer.wording import VERBATIM, Wording
from chiasm.text.placeholders import is_placeholder
from chiasm.text.preprocessor import PartsOf, Preprocessor

T = TypeVar("T")
# The words of a source, and of its translation.
_Pair = tuple[Sequence[str], Sequence[str]]
_Pairs = Sequence[_Pair]

_LEAST_WORDS = 100_000
# A network is judged on this many pairs at most, and on one in 20 of a small corpus.
_JUDGED, _HELD_OUT_STEP = 300, 20
# A network that knows a language foretells far more than this share of its pieces.
_LEAST_ACCURACY = 0.35
# The shares of fine-tuning's changes that are tried. A smaller one serves other texts better, so it
# wins unless its accuracy is lower by this much.
_SHARES, _NEGLIGIBLE = (0, 0.5, 0.75, 1), 0.002
# The time to leave for the later steps: in all, and for each sentence of the development set.
_SPARE_SECONDS, _DEV_SECONDS, _DEV_PAIRS = 25, 0.05, 4
# Tuning may take this share of the time. A sentence takes longer for each of the network's weights.
_TUNING_SHARE, _WEIGHT_SECONDS = 0.15, 1e-9


class NeuralStage:
    """It is made before the long work, so that a pretrained model that is no use stops the run."""

    def __init__(self, run: Run, inputs: Inputs, pretrained: Pretrained | None) -> None:
        self._run, self._inputs, self._pretrained = run, inputs, pretrained
        self._sides = pretrained.pieces(inputs.languages) if pretrained else ()
        self.pretrained_bytes = pretrained.bytes if pretrained else 0

    @classmethod
    def of(cls, run: Run, inputs: Inputs, pretrained: Pretrained | None) -> "NeuralStage | None":
        if pretrained or (words := int(inputs.texts[1].lengths.sum())) >= _LEAST_WORDS:
            return cls(run, inputs, pretrained)
        log.warning(
            f"{words:,} target words are too few for a Transformer to help, so the model gets "
            f"none. It needs {_LEAST_WORDS:,}, or --pretrained."
        )
        return None

    @property
    def most_dev_sentences(self) -> int:
        """With no minutes for fine-tuning, tuning gets what it would of a quarter of an hour."""
        weights = self._pretrained.weights if self._pretrained else 0
        seconds = _TUNING_SHARE * 60 * (self._run.options.neural_minutes or 15)
        return int(seconds / (_DEV_SECONDS + _WEIGHT_SECONDS * weights))

    def trained(
        self, chosen: Chosen, dev: Sequence[tuple[str, str]], parts_of: PartsOf
    ) -> Transformer:
        def train() -> Transformers:
            pairs, judged = self._pairs(chosen, dev)
            if self._pretrained:
                return self._fine_tuned(self._pretrained, pairs, judged, len(dev))
            return self._new(pairs, judged, len(dev), parts_of)

        return Transformer(self._run.stage(Transformer.role, Transformers, train))

    def _pairs(self, chosen: Chosen, dev: Sequence[tuple[str, str]]) -> tuple[_Pairs, _Pairs]:
        """Those to learn from, and those on which the networks are judged."""
        texts = [own if chosen is None else own.select(chosen) for own in self._inputs.texts]
        sample, text = texts[1].even_sample(MOST_NEURAL_WORDS), self._inputs.preprocessors
        source, target = (own.select(sample).sentences() for own in texts)
        pairs = list(zip(source, target, strict=True))
        if dev:
            return pairs, [(text[0].words(f), text[1].words(e)) for f, e in _sample(dev)]
        step = max(len(pairs) // _JUDGED, _HELD_OUT_STEP)
        return [own for n, own in enumerate(pairs) if n % step] or pairs, pairs[::step]

    def _new(
        self, pairs: _Pairs, judged: _Pairs, dev_sentences: int, parts_of: PartsOf
    ) -> Transformers:
        """New networks read the grammar's own words, whose compounds are split."""

        def split(words: Sequence[str]) -> list[str]:
            return [part for w in words for part in ([w] if is_placeholder(w) else parts_of(w))]

        def texts(pairs: _Pairs) -> Iterator[list[str]]:
            return _texts(((split(f), e) for f, e in pairs), [VERBATIM] * 2, [None] * 2)

        sources, targets = zip(*texts(pairs), strict=True)
        sides = Pieces.learn(sources, []), Pieces.learn(targets, [START])
        run, learned = self._run, zip(sources, targets, strict=True)
        trainer = Trainer(sides, learned, None, run.options.seed, run.threads)
        self._train(trainer, dev_sentences)
        return trainer.finished(trainer.accuracy(texts(judged)))

    def _fine_tuned(
        self, pretrained: Pretrained, pairs: _Pairs, judged: _Pairs, dev_sentences: int
    ) -> Transformers:
        options, text = self._run.options, self._inputs.preprocessors
        words = {word for pair in pairs for word in chain(*pair) if not is_placeholder(word)}
        # The preprocessors write capitals and curly apostrophes.
        signs = {*"".join(words), *"".join(word[0] for word in words).upper(), "’"}
        source, target = (own.with_characters(signs) for own in self._sides)
        written = " ".join(chain.from_iterable(words for _, words in pairs))
        start = pretrained.module(sides := (source, target), written)
        trainer = Trainer(sides, _texts(pairs, text, sides), start, options.seed, self._run.threads)
        # It has seen none of the pairs yet, and a small corpus has very few held out.
        if (known := trainer.accuracy(_texts(_sample(pairs), text, sides))) < _LEAST_ACCURACY:
            log.warning(
                f"{options.pretrained} does not seem to know these languages: it foretells only "
                f"{known:.0%} of the translations' pieces. To gain, name a model that does."
            )
        if not options.neural_minutes:
            return trainer.finished(known)
        held_out, accuracies = [*_texts(judged, text, sides)], {}
        self._train(trainer, dev_sentences)
        for share in _SHARES:
            trainer.keep(share)
            accuracies[share] = trainer.accuracy(held_out)
        least = max(accuracies.values()) - _NEGLIGIBLE
        trainer.keep(share := next(own for own in _SHARES if accuracies[own] >= least))
        before, after = accuracies[0], accuracies[share]
        log.info(
            f"Of held-out pieces, the network foretold {before:.1%} before fine-tuning and "
            f"{after:.1%} after. Keeping {share:.0%} of the change"
        )
        return trainer.finished(known + after - before)

    def _train(self, trainer: Trainer, dev_sentences: int) -> None:
        run, minutes = self._run, self._run.options.neural_minutes
        assert minutes
        log.info(f"Training the Transformer, for a model within {minutes:g} minutes")
        spare = _SPARE_SECONDS + _DEV_SECONDS * dev_sentences
        left = max(60 * minutes - (time.monotonic() - run.start) - spare, 30 * minutes)
        budget = TimeBudget(left, _DEV_PAIRS * dev_sentences)
        # Windows cannot replace the checkpoint while a variable keeps it mapped.
        resumed = trainer.resumed(run.stage("checkpoint", Checkpoint, Checkpoint))
        for done in trainer.train(resumed, budget):
            run.keep({"checkpoint": done.save})


def _sample(pairs: Sequence[T]) -> Sequence[T]:
    return pairs[:: len(pairs) // (_JUDGED + 1) + 1]


def _texts(
    pairs: Iterable[_Pair], writers: Sequence[Preprocessor], sides: Sequence[Pieces | None]
) -> Iterator[list[str]]:
    for pair in pairs:
        wording = Wording(pair[0])
        yield [wording.text(*side) for side in zip(pair, writers, sides, strict=True)]
