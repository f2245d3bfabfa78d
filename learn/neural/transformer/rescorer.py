"""Two Transformers as features: one writes a translation forwards, and one backwards.

Each is weakest at the end that it writes last, so they gain most together (Liu et al. 2016,
"Agreement on Target-bidirectional Neural Machine Translation").
"""

import json
import math
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import safetensors.torch
import torch
from numpy.typing import ArrayLike
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from chiasm.base.errors import MALFORMED, InputError, damaged
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.search.nbest import Columns, NBest
from chiasm.learn.neural.transformer.decoding import beam_search, log_probs
from chiasm.learn.neural.transformer.network import Shape, Transformer
from chiasm.learn.neural.transformer.pieces import END, Pieces

# Each network's feature, and the step with which it goes through the target.
DIRECTIONS = {"TransformerForward": 1, "TransformerBackward": -1}
# Log probabilities favour short translations. This count of words makes up for it.
LENGTH = "TransformerLength"

_VERSION = 1
_BEAM = 5
# Each step of the beam reads its prefixes again, so a longer source could take minutes.
_MOST_SEARCHED_PIECES = 120


@contextmanager
def _inference() -> Iterator[None]:
    """Rounding depends on the number of threads, so each sentence gets one."""
    torch.set_num_threads(1)
    with torch.inference_mode():
        yield


@dataclass
class Progress:
    """How far training has come. `share` goes from 0 to 1."""

    share: float = 0
    seconds: float = 0
    epochs: float = 0


@dataclass(frozen=True)
class Transformers:
    source: Pieces
    target: Pieces
    networks: dict[str, Transformer]
    progress: Progress

    @classmethod
    def untrained(cls, corpus: AlignedCorpus, seed: int) -> Self:
        source, target = Pieces.learn(corpus.source), Pieces.learn(corpus.target)
        torch.manual_seed(seed)
        networks = {name: Transformer(Shape(len(source), len(target))) for name in DIRECTIONS}
        return cls(source, target, networks, Progress())

    def starting_weights(self) -> dict[str, float]:
        return dict.fromkeys(self.networks, 4.0) | {LENGTH: 4.5}

    def with_only_words(self, source: Set[str], target: Set[str]) -> Self:
        sides = self.source.with_only_words(source), self.target.with_only_words(target)
        return replace(self, source=sides[0], target=sides[1])

    @_inference()
    def propose(self, source: Sequence[str]) -> list[list[str]]:
        """Each network's best translations, best first."""
        if len(pieces := self._source(source)) > _MOST_SEARCHED_PIECES:
            return []
        return [
            self.target.words(target[:: DIRECTIONS[name]])
            for name, network in self.networks.items()
            for target in beam_search(network, _memory(network, pieces), _BEAM)
        ]

    @_inference()
    def scores(self, source: Sequence[str], targets: Sequence[Sequence[str]]) -> Columns:
        """Probabilities are in log10."""
        pieces = list(map(self.target.of, targets))
        columns: dict[str, ArrayLike] = {LENGTH: list(map(len, targets))}
        for name, network in self.networks.items():
            ordered = [own[:: DIRECTIONS[name]] for own in pieces]
            columns[name] = log_probs(
                network, _memory(network, self._source(source)), ordered
            ) / math.log(10)
        return columns

    def __call__(self, nbest: NBest) -> Columns:
        """The networks read a lattice as the path that the search prefers."""
        return self.scores(nbest.top(1).hypotheses()[0].derivation.words("source"), nbest.words())

    def _source(self, words: Sequence[str]) -> tuple[int, ...]:
        return (*self.source.of(words), END)

    def save(self, path: Path) -> None:
        tensors = nn.ModuleDict(self.networks).state_dict()
        for side, pieces in ("source", self.source), ("target", self.target):
            tensors[side] = torch.tensor(list(pieces.stored), dtype=torch.uint8)
        shapes = {name: asdict(network.shape) for name, network in self.networks.items()}
        header = {"version": _VERSION, "shapes": shapes, "progress": asdict(self.progress)}
        path.write_bytes(safetensors.torch.save(tensors, {"chiasm": json.dumps(header)}))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["chiasm"])
            if header["version"] > _VERSION:
                raise InputError(f"{path}: its format is newer than this release. Upgrade chiasm.")
            tensors = safetensors.torch.load_file(path)
            sides = [Pieces(tensors.pop(side).numpy().tobytes()) for side in ("source", "target")]
            networks = {name: Transformer(Shape(**header["shapes"][name])) for name in DIRECTIONS}
            nn.ModuleDict(networks).eval().load_state_dict(tensors)
            return cls(sides[0], sides[1], networks, Progress(**header["progress"]))
        except InputError:
            raise
        except (*MALFORMED, RuntimeError, SafetensorError) as error:
            raise damaged(path, "it does not hold a whole Transformer") from error


@lru_cache(16)
def _memory(network: Transformer, source: tuple[int, ...]) -> Tensor:
    """Proposing and scoring share the encoder's states."""
    return network.encode(torch.tensor([source]))
