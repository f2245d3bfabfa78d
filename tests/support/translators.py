"""Tiny random translators of each Hugging Face family, with tokenisers of their own classes."""

import json

import sentencepiece
import torch
import transformers as hf

from support.tiny import example_lines

FAMILIES = "t5", "marian", "marian-multi", "m2m100", "nllb", "mbart", "mbart50"
_SIZES = {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 2, "attention_heads": 2, "ffn_dim": 24}.items()
} | {"d_model": 16, "init_std": 0.3, "max_position_embeddings": 512}


def tiny_translator(family, folder):
    """Saves it in the folder, as `save_pretrained` does, and returns its tokeniser and model."""
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    tokenizer = _tokenizer(family, folder)
    size = max(tokenizer.get_vocab().values()) + 101
    ids = {"vocab_size": size, "pad_token_id": tokenizer.pad_token_id}
    ids |= {"eos_token_id": tokenizer.eos_token_id}
    if family == "t5":
        sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 2}
        config = hf.T5Config(**ids, **sizes, decoder_start_token_id=0)
    elif family.startswith("marian"):
        start = {"decoder_start_token_id": tokenizer.pad_token_id, "scale_embedding": True}
        config = hf.MarianConfig(**ids, **_SIZES, **start, activation_function="swish")
    else:
        kind = hf.MBartConfig if family.startswith("mbart") else hf.M2M100Config
        config = kind(**ids, **_SIZES, decoder_start_token_id=2, scale_embedding=True)
    model = hf.AutoModelForSeq2SeqLM.from_config(config).eval()
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return tokenizer, model


def _tokenizer(family, folder):
    path, vocabulary = folder / "pieces.model", folder / "pieces.json"
    lines = [*example_lines("fr"), *example_lines("en"), "translate French to English: X0123456789"]
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=file,
            vocab_size=200,
            character_coverage=1,
            minloglevel=2,
        )
    own = sentencepiece.SentencePieceProcessor(str(path))
    scored = [(own.id_to_piece(n), own.get_score(n)) for n in range(3, len(own))]
    fairseq = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    if family == "t5":
        controls = [(name, 0.0) for name in ("<pad>", "</s>", "<unk>")]
        return hf.T5Tokenizer([*controls, *scored], extra_ids=0)
    if family == "nllb":
        letters = sorted({letter for piece, _ in scored for letter in piece})
        pieces = [*(name for name, _ in fairseq), *letters, "▁l", "▁le"]
        return hf.NllbTokenizer(_numbered(pieces), [("▁", "l"), ("▁l", "e")])
    if family.startswith("mbart"):
        kind = hf.MBartTokenizer if family == "mbart" else hf.MBart50Tokenizer
        return kind([*fairseq, *scored])
    # The ids of these two are not those of their SentencePiece models.
    pieces = [piece for piece, _ in reversed(scored)]
    if family == "m2m100":
        vocabulary.write_text(json.dumps(_numbered([*(name for name, _ in fairseq), *pieces])))
        return hf.M2M100Tokenizer(str(vocabulary), str(path))
    codes = [">>deu<<", ">>eng<<"] if family == "marian-multi" else []
    vocabulary.write_text(json.dumps(_numbered(["</s>", "<unk>", *codes, *pieces, "<pad>"])))
    return hf.MarianTokenizer(str(path), str(path), str(vocabulary))


def _numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces)}
