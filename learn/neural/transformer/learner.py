"""One network's optimisation, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear
from torch.nn.utils.rnn import pad_sequence

from chiasm.learn.neural.transformer.module import Module

# The source with its prefix and suffix, and the same of the target.
Pair = tuple[Sequence[int], Sequence[int]]

_DECAY, _MOMENTUM = 0.05, 0.95
_SMOOTHING = 0.1
# The logits of this many pieces fit the cache.
_CHUNK = 256
_NO_PIECE = -100


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def precision() -> torch.dtype:
    """Without instructions for it, bfloat16 is far slower."""
    if device() == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if is_native else torch.float32


@dataclass(frozen=True)
class Recipe:
    batch_pieces: int
    adam_rate: float
    # With 0, AdamW optimises the matrices too.
    muon_rate: float
    warm_up_steps: int
    # More epochs would only overfit.
    most_epochs: float
    # Dropout grows by this with each doubling of the epochs, since overfitting needs repeated text.
    dropout_growth: float


class Learner:
    """Optimises the layers' matrices with Muon, and any embeddings and norms with AdamW.

    Muon (Jordan et al. 2024) steps along the orthogonal matrix nearest to the momentum. The one in
    torch computes that in bfloat16, which takes three times as long on most CPUs.
    The softmax is over the `written` pieces, which are few of a pretrained network's.
    """

    def __init__(self, module: Module, written: Sequence[int], prefix: int, recipe: Recipe) -> None:
        self.module, self._prefix, self._recipe = module.to(device()).train(), prefix, recipe
        self._written = torch.tensor(written, device=device())
        trained = {name: own for name, own in module.named_parameters() if own.requires_grad}
        matrices = [own for name, own in trained.items() if ".layers." in name and own.ndim == 2]
        self._momenta = {own: torch.zeros_like(own) for own in matrices if recipe.muon_rate}
        others = [own for own in trained.values() if own not in self._momenta]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)

    def add_gradient(self, pairs: Sequence[Pair], scale: float) -> float:
        """Of cross-entropy with label smoothing. Threads may call it at once. Returns its mean."""
        vectors, bias = self.module.output[self._written], self.module.bias[self._written]
        with torch.autocast(device(), precision(), enabled=precision() != torch.float32):
            states, pieces = self._states(pairs)
            wanted, cast = torch.searchsorted(self._written, pieces), vectors.to(precision())
            chunks = zip(states.split(_CHUNK), wanted.split(_CHUNK), strict=True)
            losses = (
                cross_entropy(linear(own, cast, bias), ids, reduction="sum") for own, ids in chunks
            )
            # The mean of a state's logits is its logit for the mean vector, which is far cheaper.
            loss = sum(losses, _SMOOTHING * ((vectors[wanted] - vectors.mean(0)) * states).sum())
        torch.autograd.backward(scale * loss)
        return loss.item() / len(wanted)

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Follows the gradient, at this share of the highest rates."""
        self._adam.param_groups[0]["lr"] = share * self._recipe.adam_rate
        self._adam.step()
        for matrix, momentum in self._momenta.items():
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
            size = max(1, len(matrix) / matrix.shape[1]) ** 0.5
            matrix.sub_(_DECAY * matrix + size * update, alpha=share * self._recipe.muon_rate)
        self.module.zero_grad()

    @torch.no_grad()
    def foretold(self, pairs: Sequence[Pair]) -> list[bool]:
        """Whether each target piece is the network's first choice, given those before it."""
        self.module.set_dropout(0)
        with torch.autocast(device(), precision(), enabled=precision() != torch.float32):
            states, pieces = self._states(pairs)
        best = linear(states.float(), self.module.output, self.module.bias).argmax(1)
        return (best == pieces).tolist()

    def _states(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        """Each target piece after the prefix, and the state from which it is to be foretold."""
        sources, targets = zip(*pairs, strict=True)
        source, target = _padded(sources, self.module.padding), _padded(targets, _NO_PIECE)
        given = target[:, :-1].where(target[:, :-1] != _NO_PIECE, self.module.padding)
        states = self.module.states(source, given)[:, self._prefix - 1 :]
        wanted = target[:, self._prefix :]
        return states[wanted != _NO_PIECE], wanted[wanted != _NO_PIECE]


def _padded(sentences: Sequence[Sequence[int]], padding: int) -> Tensor:
    return pad_sequence([*map(torch.tensor, sentences)], True, padding).to(device())


def orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which keep the singular vectors and bring their values near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.square().sum().sqrt() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix
