"""Splits a source's tokens into the parts that the grammar sees."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm.text.encoded import Text
from chiasm.text.preprocessor import SPACE


@dataclass(frozen=True)
class Split:
    """A text of tokens, how many parts each of its ids has, and the text of those parts."""

    tokens: Text
    sizes: NDArray[np.int32]
    text: Text

    @property
    def owners(self) -> NDArray[np.int32]:
        """For each position in `text`, the token's place in its sentence."""
        places = np.arange(len(self.tokens.words), dtype=np.int32)
        places -= np.repeat(self.tokens.starts[:-1].astype(np.int32), self.tokens.lengths + 1)
        return np.repeat(places, self.sizes[self.tokens.words])


class Splitter(ABC):
    @abstractmethod
    def parts(self, word: str) -> list[str]: ...

    def guess(self, word: str, is_learned: Callable[[str], bool] = lambda _: False) -> list[str]:
        return self.parts(word)

    def forms(self, word: str) -> list[str]:
        """What may be other inflected forms of a lower-case word."""
        return []

    def split(self, text: Text) -> Split:
        return Split(text, *text.expansion(self.parts))


class CodePoints(Splitter):
    """Sets a character's marks apart, since a script has far fewer marks than syllables."""

    def parts(self, word: str) -> list[str]:
        return [word] if word == SPACE else list(word)
