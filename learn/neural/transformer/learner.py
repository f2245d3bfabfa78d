"""One network's optimisation, a batch at a time."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from chiasm.learn.neural.transformer.network import Transformer, padded
from chiasm.learn.neural.transformer.pieces import END, PAD, START, Sentences

BATCH_PIECES = 1_500

_ADAM_RATE, _MUON_RATE, _DECAY, _MOMENTUM = 0.01, 0.02, 0.05, 0.95
_SMOOTHING = 0.1
# The logits of this many pieces fit the cache.
_CHUNK = 256


class Learner:
    """Optimises the layers' matrices with Muon, and the embeddings and norms with AdamW.

    Muon (Jordan et al. 2024) steps along the orthogonal matrix nearest to the momentum. The one in
    torch computes that in bfloat16, which takes three times as long on most CPUs.
    """

    def __init__(self, network: Transformer) -> None:
        self._network = network.train()
        layers = *network.encoder.parameters(), *network.decoder.parameters()
        self._momenta = {own: torch.zeros_like(own) for own in layers if own.ndim == 2}
        others = [own for own in network.parameters() if own not in self._momenta]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)

    def step(
        self,
        sources: Sentences,
        targets: Sentences,
        rate: float,
        dropout: float,
    ) -> float:
        """`rate` is a share of the highest learning rate. Returns the loss for each piece."""
        self._network.dropout.p, self._adam.param_groups[0]["lr"] = dropout, rate * _ADAM_RATE
        loss = self._loss(sources, targets)
        torch.autograd.backward(loss / BATCH_PIECES)
        self._adam.step()
        with torch.no_grad():
            for matrix, momentum in self._momenta.items():
                assert matrix.grad is not None
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                size = max(1, len(matrix) / matrix.shape[1]) ** 0.5
                matrix.sub_(_DECAY * matrix + size * update, alpha=rate * _MUON_RATE)
        self._network.zero_grad()
        return loss.item() / sum(len(target) + 1 for target in targets)

    def _loss(self, sources: Sentences, targets: Sentences) -> Tensor:
        """Cross-entropy with label smoothing, summed over the target's pieces."""
        network, vectors = self._network, self._network.target.weight
        source = padded([[*own, END] for own in sources]).to(vectors.device)
        target = padded([[START, *own, END] for own in targets]).to(vectors.device)
        given, wanted = target[:, :-1], target[:, 1:]
        attends = given.new_ones(given.shape[1], given.shape[1], dtype=torch.bool).tril()
        states = network.decode(given, attends, network.encode(source), source == PAD)
        states, wanted = states[wanted != PAD], wanted[wanted != PAD]
        chunks = zip(torch.split(states, _CHUNK), torch.split(wanted, _CHUNK), strict=True)
        losses = (cross_entropy(network.logits(own), ids, reduction="sum") for own, ids in chunks)
        # The mean of a state's logits is its logit for the mean embedding, which is far cheaper.
        return sum(losses, _SMOOTHING * ((vectors[wanted] - vectors.mean(0)) * states).sum())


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
