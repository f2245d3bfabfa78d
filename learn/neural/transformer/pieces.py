"""Cuts text into a network's subword pieces, and joins them again."""

import io
import math
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import groupby, product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from tokenizers import Tokenizer

# The ids of the pieces that `learn` reserves.
PAD, START, END, UNKNOWN = range(4)
# Attention is quadratic, and the networks have positions for 512 pieces.
MOST_PIECES = 500

# No word has a tab, so none can be taken for a reserved piece.
_RESERVED: dict[str, Any] = {
    f"{name}_{field}": value
    for name, number in {"pad": PAD, "bos": START, "eos": END, "unk": UNKNOWN}.items()
    for field, value in {"id": number, "piece": f"\t{name}"}.items()
}
_MOST_MERGES = 8_000
# SentencePiece reads this mark of our tokens as a space, so a noncharacter stands in for it.
_MARK, _STAND_IN = "▁", "\ufdd0"
# No segmenter knows this private character, so each makes a piece of its own of it.
_GAP = "\U0010fffd"
# White space of one byte each. No word has any.
_BLANKS = "\t\n\v\f\r\x1c\x1d\x1e\x1f"


@dataclass(frozen=True, eq=False)
class Pieces:
    """One side's pieces. A sentence goes to the network between `prefix` and `suffix`."""

    # A SentencePiece model, or the JSON of a Hugging Face tokeniser.
    segmenter: bytes
    # By id. A language code or another control symbol is spelled as white space, or not at all.
    spellings: Sequence[str]
    unknown: int
    prefix: Sequence[int]
    suffix: Sequence[int]
    # The last of the spellings, which are characters that the segmenter lacks.
    added: str = ""

    @classmethod
    def learn(cls, lines: Sequence[str], prefix: Sequence[int]) -> Self:
        """Byte-pair encoding (Sennrich et al. 2016). A small text gets few pieces, seen often."""
        words, stored = sum(line.count(" ") + 2 for line in lines), io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=(line.replace(_MARK, _STAND_IN) for line in lines),
            model_writer=stored,
            model_type="bpe",
            vocab_size=len(set().union(*lines)) + min(5 * math.isqrt(words), _MOST_MERGES),
            hard_vocab_limit=False,
            character_coverage=1,
            normalization_rule_name="identity",
            minloglevel=2,
            **_RESERVED,
        )
        return cls.learned(stored.getvalue(), prefix)

    @classmethod
    def learned(cls, segmenter: bytes, prefix: Sequence[int]) -> Self:
        processor = SentencePieceProcessor(model_proto=segmenter)
        spellings = processor.id_to_piece(list(range(UNKNOWN + 1, len(processor))))
        return cls(segmenter, [*[""] * (UNKNOWN + 1), *spellings], UNKNOWN, prefix, [END])

    def __len__(self) -> int:
        return len(self.spellings)

    def can_write(self, text: str) -> bool:
        return all(sign in self._ids or sign.isspace() for sign in text.replace(_MARK, _STAND_IN))

    def with_characters(self, characters: Iterable[str]) -> Self:
        """Adds a piece for each of these that it cannot write."""
        added = "".join(
            sorted(sign for sign in {*characters} - {_MARK} if not self.can_write(sign))
        )
        return replace(self, spellings=[*self.spellings, *added], added=added)

    @cached_property
    def twins(self) -> dict[int, int]:
        """The piece that each added character had when the text was normalised, as `，` had `,`."""
        plain = {self._ids[own]: unicodedata.normalize("NFKC", own) for own in self.added}
        known = self._ids.keys() - set(self.added)
        return {piece: self._ids[own] for piece, own in plain.items() if own in known}

    def with_only_words(self, kept: Iterable[str]) -> Self:
        """Erases each learned piece that none of these words has, by spelling it as white space.

        Ids stay. The segmenter has each piece after its length, so the new spelling is as long.
        """
        text, stored = "".join(_MARK + w.replace(_MARK, _STAND_IN) for w in kept), self.segmenter
        blanks = cache(lambda size: map("".join, product(_BLANKS, repeat=size)))
        pieces = {*self.spellings}
        for piece in (piece for piece in self._ids if piece not in text):
            unused = (blank for blank in blanks(len(piece.encode())) if blank not in pieces)
            stored = stored.replace(_field(piece), _field(next(unused, piece)))
        return self.learned(stored, self.prefix)

    def of(self, text: str) -> list[int]:
        """The pieces of the text, cut short if it has too many."""
        return [piece for word in text.split() for piece in self._of_word(word)][:MOST_PIECES]

    def framed(self, text: str) -> list[int]:
        return [*self.prefix, *self.of(text), *self.suffix]

    def text(self, pieces: Iterable[int]) -> str:
        return " ".join(self.spelled(pieces).split())

    def spelled(self, pieces: Iterable[int]) -> str:
        """With the space that starts a word."""
        spelled = "".join(self.spellings[piece] for piece in pieces)
        return spelled.replace(_MARK, " ").replace(_STAND_IN, _MARK)

    def starting(self, text: str) -> NDArray[np.int64]:
        """The pieces with which a text that starts so can start."""
        text, (spellings, ids) = text.replace(_MARK, _STAND_IN).replace(" ", _MARK), self._sorted
        longer = ids[bisect_left(spellings, text) : bisect_left(spellings, f"{text}\U0010ffff")]
        shorter = [self._ids[text[:at]] for at in range(1, len(text)) if text[:at] in self._ids]
        return np.append(longer, np.array(shorter, np.int64))

    @cached_property
    def _sorted(self) -> tuple[list[str], NDArray[np.int64]]:
        return (own := sorted(self._ids)), np.array([*map(self._ids.__getitem__, own)], np.int64)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.spellings) if piece.strip()}

    @cached_property
    def _of_word(self) -> Callable[[str], list[int]]:
        """Each run of added characters is hidden from the segmenter, as one gap."""
        segment = _segmenting(self.segmenter)

        def pieces(word: str) -> list[int]:
            shown, runs, found = "", list[list[int]](), []
            for is_known, run in groupby(word.replace(_MARK, _STAND_IN), self._is_segmented):
                if is_known:
                    shown += "".join(run)
                else:
                    shown += _GAP
                    runs.append([self._ids.get(sign, self.unknown) for sign in run])
            for piece in segment(shown):
                gap = runs.pop(0) if runs and piece not in self._ids else []
                parts = [piece] if piece in self._ids else piece
                found += gap or [self._ids.get(own, self.unknown) for own in parts]
            return found

        return lru_cache(1 << 15)(pieces)

    def _is_segmented(self, sign: str) -> bool:
        return sign in self._ids and sign not in self.added


def _segmenting(segmenter: bytes) -> Callable[[str], list[str]]:
    if not segmenter.startswith(b"{"):
        return SentencePieceProcessor(model_proto=segmenter).encode_as_pieces
    tokenizer = Tokenizer.from_buffer(segmenter)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A user's `</s>` is text.
    return lambda word: tokenizer.encode(word, add_special_tokens=False).tokens


def _field(piece: str) -> bytes:
    """A piece in the protocol buffer: its tag, its length, itself, and the tag of its score."""
    return b"\x0a%c%b\x15" % (len(piece.encode()), piece.encode())
