"""Fine-tuning by low-rank adapters (Hu et al. 2022, "LoRA").

The pretrained weights need no gradients, so a step is a third quicker, in a third of the RAM.
"""

import torch
from torch import Tensor, nn

from chiasm.learn.neural.transformer.module import Module

_RANK = 64


class Adapted(nn.Module):
    """A frozen layer plus `up @ down`, relative to its size so that one rate suits any model.

    Only a `share` of that change counts. Less than all keeps more of what the network knew
    (Wortsman et al. 2022, "Robust Fine-Tuning of Zero-Shot Models").
    """

    # T5 asks for a layer's weight, to cast to its type.
    weight = None
    share = 1.0

    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.layer, self._size = layer, (layer.weight.square().mean().item() / _RANK) ** 0.5
        self.cast = nn.Buffer(layer.weight.to(dtype))
        self.down = nn.Parameter(torch.randn(_RANK, layer.in_features))
        self.up = nn.Parameter(torch.zeros(layer.out_features, _RANK))

    def forward(self, states: Tensor) -> Tensor:
        linear, states = nn.functional.linear, states.to(self.cast.dtype)
        change = linear(linear(states, self.down), self.share * self._size * self.up)
        return linear(states, self.cast, self.layer.bias) + change

    def merged(self) -> nn.Linear:
        weight = self.layer.weight
        weight.data = weight.addmm(self.up, self.down, alpha=self.share * self._size).data
        return self.layer


def adapt(module: Module, dtype: torch.dtype) -> None:
    """From here on, only the adapters learn."""
    for name, layer in list(module.requires_grad_(False).named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, Adapted(layer, dtype))


def set_share(module: Module, share: float) -> None:
    for layer in module.modules():
        if isinstance(layer, Adapted):
            layer.share = share


def merge_adapters(module: Module) -> None:
    for name, layer in list(module.named_modules()):
        if isinstance(layer, Adapted):
            module.set_submodule(name, layer.merged())
