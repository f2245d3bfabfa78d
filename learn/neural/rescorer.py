"""Neural features for n-best lists. They see more context than the search can."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from chiasm._native import FIRST_WORD, SENTENCE_END, Vocabulary
from chiasm.base.arrays import ArrayFormat, require_types
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath
from chiasm.base.progress import progress
from chiasm.base.spilling import gathered
from chiasm.base.work import map_in_order
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.search.nbest import Columns, NBest
from chiasm.learn.neural.contexts import VIEWS, Pairs, View, sums_by_sentence
from chiasm.learn.neural.network import Examples, Ids, Network
from chiasm.text.encoded import Text, ids_in, spellings

# Log probabilities favour short translations. This count of words makes up for it.
LENGTH = "NeuralLength"

# Version 2 has matrices of 8 bits, each with a row of scales.
_FORMAT = ArrayFormat("set of neural networks", version=2)
_MOST_WORDS = 15_000
# The networks learn from at most this many words, which bounds their memory.
_CORPUS_WORDS = 5_000_000


@dataclass(frozen=True)
class Schedule:
    """Each view gets a network, which sees each example `epochs` times, up to `draws` in all."""

    views: Sequence[str]
    epochs: int
    draws: int
    # The networks' layers have this share of their full width.
    width: float = 1


@dataclass(frozen=True)
class NeuralFeatures:
    """Rare words are left out of the vocabularies, so the networks learn the unknown word too."""

    source: Vocabulary
    target: Vocabulary
    networks: Mapping[str, Network]

    @classmethod
    def learn(cls, corpus: AlignedCorpus, settings: Schedule, seed: int, threads: int) -> Self:
        from threadpoolctl import threadpool_limits

        log.info(f"Training {len(settings.views)} networks")
        corpus = corpus.select(corpus.target.even_sample(min(settings.draws, _CORPUS_WORDS)))
        draws = min(settings.epochs * len(corpus.target.words), settings.draws)
        known, names = [_common_words(side) for side in corpus.sides], settings.views
        size = max(map(len, known))
        ids = [
            ids_in(side.vocabulary, words.find)
            for side, words in zip(corpus.sides, known, strict=True)
        ]
        examples = {name: _examples(VIEWS[name], corpus, ids) for name in names}

        def fit(name: str) -> Network:
            random = np.random.default_rng([seed, *name.encode()])
            return Network.fit(examples[name], 2 * size, size, draws, random, settings.width)

        # Each network has one thread, since the rounding of BLAS depends on how many it uses.
        with threadpool_limits(1, "blas"):
            networks = progress(
                map_in_order(fit, names, threads), "Training", len(names), "network"
            )
            return cls(known[0], known[1], dict(zip(names, networks, strict=True)))

    def starting_weights(self) -> dict[str, float]:
        return dict.fromkeys(self.networks, 0.8 / len(self.networks)) | {LENGTH: 0.1}

    def with_only_words(self, source: Set[str], target: Set[str]) -> Self:
        return replace(
            self, source=_blanked(self.source, source), target=_blanked(self.target, target)
        )

    def __call__(self, nbest: NBest) -> Columns:
        """Probabilities are in log10."""
        source, target, links = nbest.kbest.aligned(self.source, self.target)
        pairs = Pairs(source, target, links.reshape(-1, 2))
        values = {LENGTH: sums_by_sentence(target, target != SENTENCE_END)}
        for name, network in self.networks.items():
            scores = network.log_probs(VIEWS[name].examples(pairs))
            if not np.isfinite(scores).all():
                raise InputError("The model's networks are damaged. Train again.")
            values[name] = VIEWS[name].totals(pairs, scores) / math.log(10)
        return {name: column[nbest.ranks] for name, column in values.items()}

    def save(self, path: StrPath) -> None:
        arrays: dict[str, Any] = {
            "source": self.source.to_array(),
            "target": self.target.to_array(),
        }
        for name, network in self.networks.items():
            for part, matrix in vars(network).items():
                scales = np.maximum(np.abs(matrix).max(0, keepdims=True), 1e-20) / 127
                arrays[f"{name}.{part}"] = np.rint(matrix / scales).astype(np.int8)
                arrays[f"{name}.{part}.scales"] = scales
        _FORMAT.save(path, arrays, {"networks": list(self.networks)})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            matrices = {
                name: own * arrays[f"{name}.scales"] if f"{name}.scales" in arrays else own
                for name, own in arrays.items()
                if "." in name
            }
            require_types(matrices, {"*": np.float32}, ndim=2)
            networks = {
                name: Network(*(matrices[f"{name}.{part.name}"] for part in fields(Network)))
                for name in meta["networks"]
            }
            if networks.keys() - VIEWS:
                raise ValueError("a network has an unknown name")
            return cls(Vocabulary(arrays["source"]), Vocabulary(arrays["target"]), networks)


def _examples(view: View, corpus: AlignedCorpus, ids: Sequence[Ids]) -> Examples:
    """`ids` turn each side's words into the networks' own."""

    def rows(block: AlignedCorpus) -> Ids:
        links = np.column_stack(block.linked_positions()).astype(np.int32)
        pairs = Pairs(ids[0][block.source.words], ids[1][block.target.words], links)
        contexts, words = view.examples(pairs)
        return np.column_stack([contexts, words]).ravel()

    table = gathered(map(rows, corpus.blocks()), np.int32)
    predicted = corpus.source if view.by_source else corpus.target
    table = table.reshape(len(predicted.words), -1)
    return Examples(table[:, :-1], table[:, -1])


def _blanked(old: Vocabulary, kept: Set[str]) -> Vocabulary:
    """Every word keeps its id. Any but these gets a name that no token can have."""
    (new := Vocabulary()).add_all(
        [w if w in kept else f"\n{n}" for n, w in enumerate(spellings(old))]
    )
    return new


def _common_words(text: Text) -> Vocabulary:
    counts = text.counts()[FIRST_WORD:]
    commonest = np.argsort(-counts, kind="stable")[:_MOST_WORDS]
    vocabulary = Vocabulary()
    vocabulary.add_all(
        [text.vocabulary[FIRST_WORD + w] for w in commonest.tolist() if counts[w] > 1]
    )
    return vocabulary
