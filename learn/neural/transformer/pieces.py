"""Subword pieces by byte-pair encoding (Sennrich et al. 2016), from the SentencePiece library."""

import io
import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any, Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from chiasm.text.encoded import Text

PAD, START, END, UNKNOWN = range(4)

Sentences = Sequence[Sequence[int]]

# No word has a tab, so none can be taken for a reserved piece.
_RESERVED: dict[str, Any] = {
    f"{name}_{field}": value
    for name, number in {"pad": PAD, "bos": START, "eos": END, "unk": UNKNOWN}.items()
    for field, value in {"id": number, "piece": f"\t{name}"}.items()
}
_MOST_MERGES = 8_000
_SAMPLE_WORDS = 2_000_000
# Attention is quadratic, and one long word can have any number of pieces.
_MOST_PIECES = 600
# SentencePiece reads this mark of our tokens as a space, so a noncharacter stands in for it.
_MARK, _STAND_IN = "▁", "\ufdd0"
# White space of one byte each. No word has any.
_BLANKS = "\t\n\v\f\r\x1c\x1d\x1e\x1f"


class Pieces:
    def __init__(self, stored: bytes) -> None:
        self.stored, self._processor = stored, SentencePieceProcessor(model_proto=stored)

    @classmethod
    def learn(cls, text: Text) -> Self:
        """Learns the pieces. A small text gets few, so that the network sees each of them often."""
        text, stored = text.select(text.even_sample(_SAMPLE_WORDS)), io.BytesIO()
        letters = len({*"".join(text.frequencies())})
        SentencePieceTrainer.train(
            sentence_iterator=map(_line, text.sentences()),
            model_writer=stored,
            model_type="bpe",
            vocab_size=letters + min(5 * math.isqrt(len(text.words)), _MOST_MERGES),
            hard_vocab_limit=False,
            character_coverage=1,
            normalization_rule_name="identity",
            minloglevel=2,
            **_RESERVED,
        )
        return cls(stored.getvalue())

    def __len__(self) -> int:
        return len(self._processor)

    def with_only_words(self, kept: Iterable[str]) -> Self:
        """Erases each piece that none of these words has, by spelling it as white space. Ids stay.

        The stored message has each piece after its length, so the new spelling is as long.
        """
        text, stored = _MARK + _line(list(kept)).replace(" ", _MARK), self.stored
        pieces = dict.fromkeys(self._processor.id_to_piece(list(range(UNKNOWN + 1, len(self)))))
        blanks = cache(lambda size: map("".join, product(_BLANKS, repeat=size)))
        for piece in (piece for piece in pieces if piece.strip() and piece not in text):
            unused = (blank for blank in blanks(len(piece.encode())) if blank not in pieces)
            stored = stored.replace(_field(piece), _field(next(unused, piece)))
        return type(self)(stored)

    def of(self, words: Sequence[str]) -> list[int]:
        """Encodes the words as pieces, and truncates a sentence that has too many."""
        return list(self._processor.encode(_line(words))[:_MOST_PIECES])

    def words(self, pieces: Sequence[int]) -> list[str]:
        return list(self._processor.decode(list(pieces)).replace(_STAND_IN, _MARK).split())


def _field(piece: str) -> bytes:
    """A piece in the protocol buffer: its tag, its length, itself, and the tag of its score."""
    return b"\x0a%c%b\x15" % (len(piece.encode()), piece.encode())


def _line(words: Sequence[str]) -> str:
    return " ".join(words).replace(_MARK, _STAND_IN)
