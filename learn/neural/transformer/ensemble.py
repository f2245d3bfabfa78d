"""A model's Transformers, as it stores them: one that writes forwards, and perhaps one backwards.

Each is weakest at the end that it writes last, so they gain most together (Liu et al. 2016,
"Agreement on Target-bidirectional Neural Machine Translation").
"""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from chiasm.base.arrays import ArrayFormat
from chiasm.learn.neural.transformer.advice import Advice, Gram
from chiasm.learn.neural.transformer.decoding import Beam, decoded
from chiasm.learn.neural.transformer.features import (
    BACKWARD,
    COPY,
    FORWARD,
    LENGTH,
    ONLY,
    PHRASE,
    PIECE,
    REQUIRED,
)
from chiasm.learn.neural.transformer.network import Graphs, Network
from chiasm.learn.neural.transformer.pieces import MOST_PIECES, Pieces
from chiasm.learn.neural.transformer.wording import STAND_IN

# Version 1 is a safetensors file, and version 2 has ONNX graphs.
_FORMAT = ArrayFormat("Transformer", version=2)
_SIDES, _SETTINGS = ("source", "target"), ("is_pretrained", "accuracy", "stand_in")


class _Search(NamedTuple):
    """`rivals` is how many of the grammar's translations compete, and `weight` is the networks'."""

    beam: int
    rivals: int
    weight: float


# A pretrained network is slower than the small ones, and has less to gain from the grammar.
_PRETRAINED, _NEW = _Search(4, 2, 16.0), _Search(6, 10, 10.0)
_WEIGHTS = {LENGTH: 4.5, ONLY: 9.0, PIECE: 4.0, PHRASE: 0.7, COPY: 0.0, REQUIRED: 5.0}
# Below this accuracy a network soon writes nonsense, so its weights start far lower.
_TRUSTED_ACCURACY, _DISTRUST = 0.5, 6


@dataclass(frozen=True)
class Transformers:
    source: Pieces
    target: Pieces
    networks: Mapping[str, Network]
    # Pretrained networks read running text, and the others the grammar's own words.
    is_pretrained: bool
    # The share of held-out pieces that the forward network foretells.
    accuracy: float
    stand_in: str = STAND_IN

    @property
    def _search(self) -> _Search:
        return _PRETRAINED if self.is_pretrained else _NEW

    @property
    def rivals(self) -> int:
        return self._search.rivals

    def starting_weights(self) -> dict[str, float]:
        trust = min(self.accuracy / _TRUSTED_ACCURACY, 1) ** _DISTRUST
        weights = dict.fromkeys(self.networks, self._search.weight / len(self.networks)) | _WEIGHTS
        return {name: trust * weight for name, weight in weights.items()}

    def with_only_words(self, source: Set[str], target: Set[str]) -> Self:
        """Pretrained pieces are not the corpus's."""
        if self.is_pretrained:
            return self
        names = set(map(self.stand_in.format, range(10)))
        sides = (
            self.source.with_only_words(source | names),
            self.target.with_only_words(target | names),
        )
        return replace(self, source=sides[0], target=sides[1])

    def scored(
        self,
        source: str,
        advice: Advice,
        targets: Sequence[Gram],
        weights: Mapping[str, float] | None,
        start: Gram = (),
        letters: str = "",
    ) -> dict[Gram, dict[str, float]]:
        """The features of each target. With `weights`, the beam adds its own, under that advice.

        Those begin with `start` and `letters`.
        """
        given = self.source.framed(source)
        beam = (
            _beam(self._search.beam, advice, weights)
            if weights and len(given) < MOST_PIECES
            else None
        )
        beam = beam and replace(beam, start=start, letters=letters)
        found = {FORWARD: decoded(self.networks[FORWARD], given, self.target, targets, beam)}
        if BACKWARD in self.networks:
            turned = {(*own[-2::-1], own[-1]): own for own in found[FORWARD]}
            scores = decoded(self.networks[BACKWARD], given, self.target, [*turned])
            found[BACKWARD] = {own: scores[other] for other, own in turned.items()}
        return {
            own: {name: scores[own] / math.log(10) for name, scores in found.items()}
            | {LENGTH: len(own), **advice.features(own)}
            for own in found[FORWARD]
        }

    def save(self, path: Path) -> None:
        arrays = {
            f"{n}.{k}": v for n, own in self.networks.items() for k, v in vars(own.graphs).items()
        }
        meta = {"networks": [*self.networks], **{name: vars(self)[name] for name in _SETTINGS}}
        for side, own in zip(_SIDES, (self.source, self.target), strict=True):
            arrays[side] = np.frombuffer(own.segmenter, np.uint8)
            meta[side] = [own.spellings, own.unknown, own.prefix, own.suffix, own.added]
        _FORMAT.save(path, arrays, meta)

    @classmethod
    def load(cls, path: Path) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            source, target = (Pieces(arrays[side].tobytes(), *meta[side]) for side in _SIDES)
            graphs = {
                n: Graphs(arrays[f"{n}.encoder"], arrays[f"{n}.decoder"]) for n in meta["networks"]
            }
            networks = {name: Network(own) for name, own in graphs.items()}
            return cls(source, target, networks, **{name: meta[name] for name in _SETTINGS})


def _beam(width: int, advice: Advice, weights: Mapping[str, float]) -> Beam | None:
    """The beam's scores are the weighted features, in nats. One network stands for both."""
    if (nat := (weights.get(FORWARD, 0) + weights.get(BACKWARD, 0)) / math.log(10)) <= 0:
        return None
    own = {name: weights.get(name, 0) / nat for name in _WEIGHTS}
    return Beam(width, own[LENGTH], partial(advice.gains, weights=own))
