"""Writes a network as two ONNX graphs, with its matrices in 8 bits.

A sentence reads all the decoder's weights at each piece, so their size decides its time.
"""

import logging
import re
import warnings
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.export import Dim
from transformers import DynamicCache, EncoderDecoderCache

from chiasm.learn.neural.transformer.module import Module
from chiasm.learn.neural.transformer.network import LISTED, Graphs

# This many weights of a row share a scale, and so do as many activations.
_BLOCK = 128
_KEYS_AND_VALUES = re.compile(r".*(EncDecAttention\.[kv]|encoder_attn\.[kv]_proj)")


def exported(module: Module) -> Graphs:
    """This uses the module up."""
    module = module.cpu().eval().requires_grad_(False)
    output = _Output(module.scale * module.output, module.bias)
    for stack in module.encoder, module.decoder:
        stack.embed_tokens = _Embedding(stack.embed_tokens)
        for name, layer in list(stack.named_modules()):
            if isinstance(layer, nn.Linear):
                stack.set_submodule(name, _Linear(layer.weight, layer.bias))
    encoder, decoder = _Encoder(module), _Decoder(module, output)
    source, pieces, free = torch.full((1, 7), 5), torch.full((3, 1), 5), Dim.DYNAMIC
    encoded = encoder(source)
    past = encoded[:, :, :, :5].repeat(3, 1, 1, 1, 1)
    given = {"pieces": (pieces, {0: free}), "past": (past, {0: free, 3: free})}
    return Graphs(
        _graph(encoder, {"source": (source, {1: free})}),
        _graph(decoder, given | {"encoded": (encoded, {3: free})}),
    )


def _graph(module: nn.Module, inputs: dict[str, tuple[Tensor, Any]]) -> NDArray[np.uint8]:
    examples, shapes = zip(*inputs.values(), strict=True)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(), examples, input_names=[*inputs], dynamic_shapes=shapes, verbose=False
        )
    assert program
    # The nodes' notes name files of this machine.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    return np.frombuffer(program.model_proto.SerializeToString(), np.uint8)


class _Encoder(nn.Module):
    """From the source's pieces to each decoder layer's keys and values for them."""

    def __init__(self, module: Module) -> None:
        super().__init__()
        layers, config = module.decoder.named_modules(), module.decoder.config
        self.projections = nn.ModuleList(own for n, own in layers if _KEYS_AND_VALUES.fullmatch(n))
        self.heads = getattr(config, "decoder_attention_heads", config.num_attention_heads)
        self.encoder = module.encoder

    def forward(self, source: Tensor) -> Tensor:
        states = self.encoder(source)[0]
        projected = torch.stack([project(states) for project in self.projections], dim=1)
        return torch.unflatten(projected, 3, (self.heads, -1)).transpose(2, 3)


class _Decoder(nn.Module):
    """From one more piece of each prefix to the fields of a `Step`."""

    def __init__(self, module: Module, output: nn.Module) -> None:
        super().__init__()
        self.decoder, self.output = module.decoder, output

    def forward(self, pieces: Tensor, past: Tensor, encoded: Tensor) -> tuple[Tensor, ...]:
        parts = (own.unbind(1) for own in (past, encoded))
        own, source = (DynamicCache(zip(p[::2], p[1::2], strict=True)) for p in parts)
        # The cache has all that the layers need of the source, but they ask for its shape.
        shape = encoded.new_zeros(1, encoded.shape[3], self.decoder.config.d_model)
        cache = EncoderDecoderCache(own, source)
        states = self.decoder(pieces, encoder_hidden_states=shape, cache=cache, use_cache=True)[0]
        log_probs = self.output(states[:, 0]).log_softmax(1)
        layers: list[Any] = own.layers
        present = [part for layer in layers for part in (layer.keys, layer.values)]
        likeliest = log_probs.topk(min(LISTED, log_probs.shape[1]))[1]
        return log_probs, likeliest, torch.stack(present, dim=1)


def _quantised(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers from -127 to 127, and a scale for each run along the last axis."""
    scales = matrix.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / scales).round_(), scales


class _Linear(nn.Module):
    """ONNX Runtime's MatMulNBits. Each row is rounded on its own, so no prefix sways another."""

    # T5 asks for a layer's weight, to cast to its type.
    weight = None

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._sizes = {"N": len(weight), "K": weight.shape[1], "bits": 8, "block_size": _BLOCK}
        padded = nn.functional.pad(weight, (0, -weight.shape[1] % _BLOCK))
        whole, scales = _quantised(padded.unflatten(1, (-1, _BLOCK)))
        self.whole, self.scales = nn.Buffer(whole.add_(128).byte()), nn.Buffer(scales[..., 0])
        self.bias = nn.Buffer(bias) if bias is not None and bias.any() else None

    def forward(self, states: Tensor) -> Tensor:
        product: Tensor = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulNBits",
            (states, self.whole, self.scales),
            {**self._sizes, "accuracy_level": 4},
            dtype=torch.float32,
            shape=(*states.shape[:-1], self._sizes["N"]),
            version=1,
        )
        return product if self.bias is None else product + self.bias


class _Output(_Linear):
    """A few columns of the embeddings are far larger than the rest, and would swamp their blocks.

    So the states take each column's scale (Xiao et al. 2023, "SmoothQuant"). Centring the columns
    shifts all logits alike.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        columns = weight.std(0).clamp(min=1e-12)
        super().__init__(weight.sub_(weight.mean(0)).div_(columns), bias)
        self.columns = nn.Buffer(columns)

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(states * self.columns)


class _Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        # Some families scale their vectors in this layer.
        whole, scales = _quantised(embedding(torch.arange(len(embedding.weight))))
        self.whole, self.scales = nn.Buffer(whole.char()), nn.Buffer(scales)

    def forward(self, pieces: Tensor) -> Tensor:
        look_up = nn.functional.embedding
        return look_up(pieces, self.whole).float() * look_up(pieces, self.scales)
