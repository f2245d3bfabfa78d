"""The Transformer of Vaswani et al. (2017), "Attention Is All You Need", at a size for a CPU.

Layers normalise their input (Xiong et al. 2020), and the output shares the target's embeddings.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from chiasm.learn.neural.transformer.pieces import PAD, Sentences


@dataclass(frozen=True)
class Shape:
    """A model stores its shape, so these defaults may change."""

    source_pieces: int
    target_pieces: int
    width: int = 128
    hidden: int = 256
    heads: int = 4
    encoder_layers: int = 3
    decoder_layers: int = 2


class Transformer(nn.Module):
    """Pieces have the shape (sentences, positions), and states (sentences, positions, width)."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.source = nn.Embedding(shape.source_pieces, width)
        self.target = nn.Embedding(shape.target_pieces, width)
        for embedding in self.source, self.target:
            nn.init.normal_(embedding.weight, std=0.5 / width**0.5)

        def layers(kind: type[nn.Module], count: int) -> nn.ModuleList:
            sizes, how = (width, shape.heads, shape.hidden), {"batch_first": True, "bias": False}
            return nn.ModuleList(kind(*sizes, 0, norm_first=True, **how) for _ in range(count))

        self.encoder = layers(nn.TransformerEncoderLayer, shape.encoder_layers)
        self.decoder = layers(nn.TransformerDecoderLayer, shape.decoder_layers)
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        # Dropout applies only to embeddings and sublayer outputs, since more is slow on a CPU.
        self.dropout = nn.Dropout(0)
        for layer in *self.encoder, *self.decoder:
            layer.dropout1 = layer.dropout2 = layer.dropout3 = self.dropout

    def encode(self, source: Tensor) -> Tensor:
        states = self._embedded(self.source(source), torch.arange(source.shape[1]).to(source))
        for layer in self.encoder:
            states = layer(states, src_key_padding_mask=source == PAD)
        return self.encoder_norm.forward(states)

    def decode(
        self, target: Tensor, attends: Tensor, encoded: Tensor, padding: Tensor | None = None
    ) -> Tensor:
        """`attends[i, j]` says whether piece j is i or precedes it, so pieces may form a tree."""
        states = self._embedded(self.target(target), attends.sum(1) - 1)
        for layer in self.decoder:
            states = layer(states, encoded, ~attends, memory_key_padding_mask=padding)
        return self.decoder_norm.forward(states)

    def logits(self, states: Tensor) -> Tensor:
        return states @ self.target.weight.T

    def _embedded(self, vectors: Tensor, positions: Tensor) -> Tensor:
        width = self.shape.width
        angles = positions[:, None] * 1000 ** -(torch.arange(0, width, 2).to(vectors) / width)
        waves = torch.cat([angles.sin(), angles.cos()], dim=1)
        return self.dropout.forward(vectors * width**0.5 + waves)


def padded(sentences: Sentences) -> Tensor:
    longest = max(map(len, sentences))
    return torch.tensor([[*own, *[PAD] * (longest - len(own))] for own in sentences])
