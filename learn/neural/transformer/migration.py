"""Reads version 1 of the Transformers: PyTorch's own layers, in a safetensors file."""

import json
import re
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from chiasm.base.errors import MALFORMED, damaged
from chiasm.learn.neural.transformer.ensemble import Transformers
from chiasm.learn.neural.transformer.export import exported
from chiasm.learn.neural.transformer.features import BACKWARD, FORWARD
from chiasm.learn.neural.transformer.module import Module, Shape
from chiasm.learn.neural.transformer.network import Network
from chiasm.learn.neural.transformer.pieces import START, Pieces

# Applied in order, these turn the name of a module's weight into the stored one's.
_RENAMINGS = {
    r"^encoder\.embed_tokens": "source",
    r"^(decoder\.embed_tokens\.weight|output)": "target.weight",
    r"coder\.layer_norm": "coder_norm",
    "self_attn_layer_norm": "norm1",
    r"(^encoder.*)final_layer_norm|encoder_attn_layer_norm": r"\1norm2",
    "final_layer_norm": "norm3",
    r"layers\.": "",
    "encoder_attn": "multihead_attn",
    "fc": "linear",
    r"[qkv]_proj\.": "in_proj_",
}


def first_version(path: Path) -> Transformers:
    """Its networks saw every placeholder as the grammar does."""
    try:
        with safe_open(path, "pt") as file:
            shapes = json.loads(file.metadata()["chiasm"])["shapes"]
        stored = safetensors.torch.load_file(path)
        source = Pieces.learned(stored["source"].numpy().tobytes(), [])
        target = Pieces.learned(stored["target"].numpy().tobytes(), [START])
        modules = {n: _module(Shape(**shapes[n]), stored, n) for n in (FORWARD, BACKWARD)}
    except (*MALFORMED, RuntimeError, SafetensorError) as error:
        raise damaged(path, "it does not hold a whole Transformer") from error
    networks = {name: Network(exported(module)) for name, module in modules.items()}
    return Transformers(source, target, networks, is_pretrained=False, accuracy=1, stand_in="{{}}")


def _module(shape: Shape, stored: dict[str, Tensor], network: str) -> Module:
    """The layers' norms had no biases, and queries, keys and values shared one matrix."""
    module = Module.untrained(shape)
    for name, weight in module.named_parameters():
        if weight.requires_grad and not ("layers" in name and name.endswith("bias")):
            old = name
            for pattern, replacement in _RENAMINGS.items():
                old = re.sub(pattern, replacement, old)
            part = re.search(r"([qkv])_proj", name)
            value = stored[f"{network}.{old}"]
            weight.data.copy_(value.chunk(3)["qkv".index(part[1])] if part else value)
    return module
