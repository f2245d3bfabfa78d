"""Subword pieces by byte-pair encoding (Sennrich et al. 2016), from the SentencePiece library."""

import io
import math
from collections.abc import Iterable, Sequence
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
# The protocol buffer's tags of a piece's spelling and of its score.
_PIECE_FIELD, _SCORE_FIELD = 0x0A, b"\x15"
# `str.split` takes these for white space, and five of them spell any piece's number.
_BLANKS, _BLANK_BYTES = b"\t\n\v\f\r\x1c\x1d\x1e\x1f", 5


class Pieces:
    def __init__(self, stored: bytes) -> None:
        self.stored, self._processor = stored, SentencePieceProcessor(model_proto=stored)

    @classmethod
    def learn(cls, text: Text) -> Self:
        """A small text gets few pieces, so that the network sees each of them often."""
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
        """Every piece keeps its id, but one that none of these words has is spelled as white space.

        The stored message has each piece after its length, so the new spelling is as long.
        """
        text, stored = _MARK + _line(list(kept)).replace(" ", _MARK), self.stored
        for number in range(UNKNOWN + 1, len(self)):
            piece = self._processor.id_to_piece(number)
            if (
                len(piece) > 1
                and (size := len(piece.encode())) >= _BLANK_BYTES
                and piece not in text
            ):
                blank = bytes(
                    _BLANKS[number // len(_BLANKS) ** n % len(_BLANKS)] for n in range(size)
                )
                head = bytes([_PIECE_FIELD, size])
                stored = stored.replace(
                    head + piece.encode() + _SCORE_FIELD, head + blank + _SCORE_FIELD
                )
        return type(self)(stored)

    def of(self, words: Sequence[str]) -> list[int]:
        """The networks read only the start of a sentence that has too many pieces."""
        return list(self._processor.encode(_line(words))[:_MOST_PIECES])

    def words(self, pieces: Sequence[int]) -> list[str]:
        return list(self._processor.decode(list(pieces)).replace(_STAND_IN, _MARK).split())


def _line(words: Sequence[str]) -> str:
    return " ".join(words).replace(_MARK, _STAND_IN)
