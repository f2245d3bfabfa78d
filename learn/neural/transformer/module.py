"""A network in PyTorch: one of Hugging Face's encoder-decoders, pretrained or new.

A new one is the Transformer of Vaswani et al. (2017), "Attention Is All You Need", at a size for a
CPU. Its layers normalise their input (Xiong et al. 2020), as those of the class Pegasus do.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PegasusConfig, PegasusModel

from chiasm.learn.neural.transformer.pieces import PAD

_POSITIONS = 512


@dataclass(frozen=True)
class Shape:
    source_pieces: int
    target_pieces: int
    width: int = 128
    hidden: int = 256
    heads: int = 4
    encoder_layers: int = 3
    decoder_layers: int = 2


class Module(nn.Module):
    """The logits of a decoder's state are `scale * output @ state + bias`."""

    def __init__(self, model: Any, output: Tensor) -> None:
        super().__init__()
        self.encoder, self.decoder, self.output = model.get_encoder(), model.get_decoder(), output
        self.bias: Tensor = nn.Buffer(
            getattr(model, "final_logits_bias", torch.zeros(1, len(output)))[0]
        )
        is_scaled = getattr(model.config, "scale_decoder_outputs", False)
        self.scale: float = output.shape[1] ** -0.5 if is_scaled else 1.0
        # On a CPU, the gradient of fused attention takes ten times as long for short sentences.
        for stack in self.encoder, self.decoder:
            stack.config._attn_implementation = "eager"
        self.padding: int = model.config.pad_token_id

    @classmethod
    def untrained(cls, shape: Shape) -> "Module":
        """Each side has its own embeddings, and the output shares the target's."""
        width = shape.width
        sizes = {
            f"{side}_{name}": size
            for side in ("encoder", "decoder")
            for name, size in {"attention_heads": shape.heads, "ffn_dim": shape.hidden}.items()
        }
        layers = {"encoder_layers": shape.encoder_layers, "decoder_layers": shape.decoder_layers}
        settings = {"activation_function": "relu", "scale_embedding": True, "dropout": 0.0}
        positions = {"max_position_embeddings": _POSITIONS, "pad_token_id": PAD}
        every: dict[str, Any] = sizes | layers | settings | positions
        model = PegasusModel(PegasusConfig(vocab_size=2, d_model=width, **every))
        angles = torch.arange(_POSITIONS)[:, None] * 1000 ** -(torch.arange(0, width, 2) / width)
        stacks = (model.encoder, shape.source_pieces), (model.decoder, shape.target_pieces)
        for stack, pieces in stacks:
            stack.embed_tokens = nn.Embedding(pieces, width)
            nn.init.normal_(stack.embed_tokens.weight, std=0.5 / width**0.5)
            stack.embed_positions.weight.data = torch.cat([angles.sin(), angles.cos()], dim=1)
            stack.embed_positions.requires_grad_(False)
        for layer in model.modules():
            if isinstance(layer, nn.Linear):
                layer.register_parameter("bias", None)
                layer.reset_parameters()
        return cls(model, model.decoder.embed_tokens.weight)

    def states(self, source: Tensor, given: Tensor) -> Tensor:
        """The decoder's state after each of the given pieces. Both sides are padded at the end."""
        mask = source != self.padding
        encoded = self.encoder(source, attention_mask=mask)[0]
        seen = {"encoder_hidden_states": encoded, "encoder_attention_mask": mask}
        states: Tensor = self.decoder(given, **seen, use_cache=False)[0]
        return states * self.scale

    def set_dropout(self, share: float) -> None:
        """Only sublayers' outputs and embeddings get it, since more is slow on a CPU."""
        for layer in self.modules():
            if not any(kind in type(layer).__name__ for kind in ("Attention", "Dense")):
                if isinstance(dropout := getattr(layer, "dropout", None), float):
                    layer.dropout = share  # type: ignore[assignment]
                elif isinstance(dropout, nn.Dropout):
                    dropout.p = share
