"""Loads a translator from Hugging Face's hub or a folder. None of its own code is run."""

import json
import math
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import langcodes
import torch
import transformers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from chiasm.base.errors import InputError
from chiasm.base.spilling import require_ram
from chiasm.learn.neural.transformer.module import Module
from chiasm.learn.neural.transformer.pieces import Pieces
from chiasm.text.languages import Languages, language_code

# By `model_type`. NLLB has the type of M2M-100.
_FAMILIES = "marian", "m2m_100", "mbart", "t5"
_ADVICE = "Name an OPUS-MT, M2M-100, NLLB, mBART or T5 model, such as google-t5/t5-small."
# An ONNX graph holds 2 GB, and has a byte for each weight.
_MOST_WEIGHTS = 2_500_000_000
_BASE_BYTES, _WEIGHT_BYTES = 1 << 30, 15
# The distance of a language from its variety in another region, by CLDR.
_REGIONAL = 9
_NEVER = -1e4


class Pretrained:
    def __init__(self, name: str) -> None:
        self.name, safely = name, {"trust_remote_code": False}
        with self._loading():
            config = AutoConfig.from_pretrained(name, **safely)
            if config.model_type not in _FAMILIES or not config.is_encoder_decoder:
                raise InputError(
                    f"{name} is a {config.model_type} model, not a translator. {_ADVICE}"
                )
            with torch.device("meta"):
                self.weights: int = AutoModelForSeq2SeqLM.from_config(config).num_parameters()
            if self.weights > _MOST_WEIGHTS:
                raise InputError(
                    f"{name} has {self.weights:,} weights. Name a model of up to {_MOST_WEIGHTS:,}."
                )
            self.bytes = needed = _BASE_BYTES + _WEIGHT_BYTES * self.weights
            require_ram(needed, f"Training with {name}", "name a smaller model")
            if torch.cuda.is_available() and torch.cuda.mem_get_info()[0] < needed:
                raise InputError(
                    f"Training with {name} needs about {needed / 2**30:.1f} GB free on the GPU. "
                    "Name a smaller model, or set CUDA_VISIBLE_DEVICES to nothing to use the CPU."
                )
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, **safely)
            self._config = config
            self._model: Any = self._loaded()

    def _loaded(self) -> Any:
        unused = {"dropout", "dropout_rate", "attention_dropout", "activation_dropout"}
        for name in self._config.to_dict():
            if name in unused or name.endswith("layerdrop"):
                setattr(self._config, name, 0.0)
        model, report = AutoModelForSeq2SeqLM.from_pretrained(
            self.name, config=self._config, dtype=torch.float32, output_loading_info=True
        )
        if missing := report["missing_keys"]:
            raise InputError(f"{self.name} lacks weights, such as {min(missing)}. {_ADVICE}")
        return model

    @contextmanager
    def _loading(self) -> Iterator[None]:
        transformers.logging.set_verbosity_error()
        # For weights in PyTorch's format, it would ask the hub for a second copy.
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # The libraries raise many kinds, and some as plain Exception.
            cause = " ".join(str(error).split("\n")[0].split()).rstrip(".")
            place = "the folder" if Path(self.name).is_dir() else "the name and your connection"
            raise InputError(
                f"--pretrained {self.name} cannot be loaded. Check {place}. ({cause}.)"
            ) from error

    def pieces(self, languages: Languages) -> tuple[Pieces, Pieces]:
        """Each side's pieces, with the codes or the prompt that ask for these languages."""
        tokenizer, family, start = self._tokenizer, self._config.model_type, []
        end, vocabulary = tokenizer.eos_token_id, tokenizer.get_vocab()
        if family == "t5":
            names = (langcodes.get(self._named(own)).language_name() for own in languages)
            prompt = "translate {} to {}:".format(*names)
            start = tokenizer(prompt, add_special_tokens=False).input_ids
        elif family == "marian":
            if codes := tokenizer.supported_language_codes:
                start = [vocabulary[self._code(languages[1], codes)]]
        else:
            codes = [*getattr(tokenizer, "lang_code_to_id", ()), *tokenizer.all_special_tokens]
            tokenizer.src_lang, tokenizer.tgt_lang = (self._code(own, codes) for own in languages)
        source, target = tokenizer("").input_ids, tokenizer(text_target="").input_ids
        # mBART starts from the last symbol of its target, which may be the language's code.
        first = target[-1] if family == "mbart" else self._config.decoder_start_token_id
        at = source.index(end)
        with self._loading():
            return (
                self._side(0, [*start, *source[:at]], source[at:]),
                self._side(1, [first, *target[: target.index(end)]], [end]),
            )

    def _named(self, language: str | None) -> str:
        if not language:
            raise InputError(
                f"{self.name} must be told the languages. Give --source-lang and --target-lang."
            )
        return language_code(language)

    def _code(self, language: str | None, codes: Iterable[str]) -> str:
        """The model's spelling of a language: de, deu_Latn, de_DE or >>deu<<."""
        spelled = {code.strip("<>").removesuffix("_XX"): code for code in codes if code[0] != "<"}
        valid = [tag for tag in spelled if langcodes.tag_is_valid(tag)]
        wanted = (
            language if language and langcodes.tag_is_valid(language) else self._named(language)
        )
        if not (tag := langcodes.closest_supported_match(wanted, valid, _REGIONAL)):
            raise InputError(
                f"{self.name} has no code for {langcodes.get(wanted).display_name()} ({language}). "
                "Name a model that has, or give a related language as --source-lang or "
                "--target-lang."
            )
        return spelled[tag]

    def _side(self, side: int, prefix: list[int], suffix: list[int]) -> Pieces:
        tokenizer, stack = self._tokenizer, self._stacks[side]
        vocabulary = tokenizer.get_vocab()
        if self._config.model_type == "marian":
            segmenter = (tokenizer.spm_source, tokenizer.spm_target)[side].serialized_model_proto()
            vocabulary = (
                tokenizer.target_encoder if side and tokenizer.separate_vocabs else vocabulary
            )
        elif hasattr(tokenizer, "sp_model"):
            segmenter = tokenizer.sp_model.serialized_model_proto()
        else:
            stored = json.loads(tokenizer.backend_tokenizer.to_str())
            segmenter = json.dumps(stored | {"post_processor": None}).encode()
        controls = {*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()}
        spellings = [""] * len(stack.embed_tokens.weight)
        for piece, number in vocabulary.items():
            if piece not in controls and not piece.startswith(">>") and number < len(spellings):
                spellings[number] = piece
        return Pieces(segmenter, spellings, vocabulary[tokenizer.unk_token], prefix, suffix)

    @property
    def _stacks(self) -> tuple[Any, Any]:
        return self._model.get_encoder(), self._model.get_decoder()

    def module(self, sides: tuple[Pieces, Pieces], written: str = "") -> Module:
        """The network, with a vector for each added character. Its embeddings are not trained.

        A character and its twin share the twin's probability, as they do in the `written` text.
        """
        module = Module(self._model, self._model.get_output_embeddings().weight)
        for stack, pieces in zip(self._stacks, sides, strict=True):
            # The sides may share one layer, so each gets its own round the same weights.
            layer = stack.embed_tokens
            weight = _grown(layer.weight, pieces, is_read=True)
            stack.embed_tokens = deepcopy(layer, {id(layer.weight): weight})
        module.output = _grown(module.output, sides[1], is_read=False)
        module.bias = nn.functional.pad(module.bias, (0, len(sides[1].added)))
        for piece, twin in sides[1].twins.items():
            own, other = (written.count(sides[1].spellings[n]) + 0.5 for n in (piece, twin))
            module.bias[piece] = module.bias[twin] + math.log(own / (own + other))
            module.bias[twin] += math.log(other / (own + other))
        if self._config.model_type == "marian":
            module.bias[module.padding] = _NEVER  # Marian has no such piece, so it is untrained.
        return module


def _grown(vectors: Tensor, pieces: Pieces, is_read: bool) -> nn.Parameter:
    """An added character is read much as its base letter is, and is not yet likely as output."""
    vectors, random = vectors.detach(), torch.Generator().manual_seed(0)
    rows, mean, spread = [vectors], vectors.mean(0), vectors.std(0)
    for sign in pieces.added:
        base = unicodedata.normalize("NFKD", sign)[0]
        is_like = is_read and base in pieces.spellings and base not in pieces.added
        start = vectors[pieces.spellings.index(base)] if is_like else mean
        rows.append((start + spread / 2 * torch.randn(len(start), generator=random))[None])
    grown = torch.cat(rows) if pieces.added else vectors
    grown[[*pieces.twins]] = grown[[*pieces.twins.values()]]
    return nn.Parameter(grown, requires_grad=False)
