"""Fine-tuning by low-rank adapters (Hu et al. 2022, "LoRA").

The pretrained weights need no gradients, so a step is a third quicker, in a third of the RAM.
"""

import torch
from torch import Tensor, nn

from chiasm.learn.neural.transformer.module import Module

_RANK = 64


class Adapted(nn.Module):
    """A frozen layer plus `up @ down`, relative to its size so that one rate suits any model."""

    # T5 asks for a layer's weight, to cast to its type.
    weight = None

    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.layer, self._size = layer, (layer.weight.square().mean().item() / _RANK) ** 0.5
        self.cast = nn.Buffer(layer.weight.to(dtype))
        self.down = nn.Parameter(torch.randn(_RANK, layer.in_features))
        self.up = nn.Parameter(torch.zeros(layer.out_features, _RANK))

    def forward(self, states: Tensor) -> Tensor:
        linear, states = nn.functional.linear, states.to(self.cast.dtype)
        change = linear(linear(states, self.down), self._size * self.up)
        return linear(states, self.cast, self.layer.bias) + change

    def merged(self) -> nn.Linear:
        self.layer.weight.data = self.layer.weight.addmm(self.up, self.down, alpha=self._size).data
        return self.layer


def adapt(module: Module, dtype: torch.dtype) -> None:
    """From here on, only the adapters learn."""
    for name, layer in list(module.requires_grad_(False).named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, Adapted(layer, dtype))


def remove_adapters(module: Module, keep_changes: bool) -> None:
    for name, layer in list(module.named_modules()):
        if isinstance(layer, Adapted):
            module.set_submodule(name, layer.merged() if keep_changes else layer.layer)
