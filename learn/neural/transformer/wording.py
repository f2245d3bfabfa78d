"""Turns the grammar's words into the text that a network reads and writes, and back."""

import re
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from chiasm.text.casing import sentence_openings
from chiasm.text.placeholders import is_placeholder
from chiasm.text.preprocessor import SPACE, Preprocessor

if TYPE_CHECKING:
    from chiasm.learn.neural.transformer.pieces import Pieces

# Pretrained networks copy such a name unchanged, even before fine-tuning.
STAND_IN = "X{}"
VERBATIM = Preprocessor()


class Wording:
    """The texts of one source sentence and of its translations.

    A placeholder, or a word with a character that the network lacks, gets a stand-in. It has the
    same one on both sides, so the network says where each of them goes.
    """

    def __init__(self, source: Sequence[str], stand_in: str = STAND_IN) -> None:
        self._source = text = " ".join(source)
        self._names = (stand_in.format(n) for n in count(1) if STAND_IN.format(n) not in text)
        self._stand_ins: dict[str, str] = {}

    def text(self, words: Sequence[str], writer: Preprocessor, pieces: "Pieces | None") -> str:
        """Without `pieces`, any character will do."""
        for word in words:
            is_hidden = is_placeholder(word) or (pieces and not pieces.can_write(word))
            is_space = word == SPACE and writer.has_characters
            if is_hidden and not is_space and word not in self._stand_ins:
                self._stand_ins[word] = next(self._names)
        whole = writer.render(words)
        if self._stand_ins.keys().isdisjoint(words):
            return whole.text
        return whole.with_text(map(self._stand_ins.get, words, whole.written), whole.gaps).text

    def words(self, text: str, writer: Preprocessor) -> list[str]:
        """Words that share a stand-in take its places in turn. An invented one leaves no words."""
        invented = {*re.findall(STAND_IN.format("[0-9]+"), text)} - {*self._stand_ins.values()}
        if self._stand_ins and any(name not in self._source for name in invented):
            return []
        waiting = list(self._stand_ins.items())

        def restored(match: re.Match[str]) -> str:
            first, *others = (pair for pair in waiting if pair[1] == match[0])
            if others:
                waiting.remove(first)
            return first[0]

        if names := "|".join(map(re.escape, self._stand_ins.values())):
            text = re.sub(f"(?:{names})(?![0-9])", restored, text)
        # Inside a sentence the network knows better than the truecaser: `halten` is not `Halten`.
        words, written = (sentence := writer.analyse(text)).words, sentence.written
        for at in {*range(len(words))} - {*sentence_openings(words)}:
            words[at] = written[at] if written[at].lower() == words[at].lower() else words[at]
        return words
