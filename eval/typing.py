"""Simulates a translator who types the references, and takes each completed word that is right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from chiasm.text.sentence import Span


@dataclass(frozen=True)
class TypingScore:
    """A word is `foretold` if it is offered before any of its letters. A mark counts as a word."""

    words: int = 0
    foretold: int = 0
    characters: int = 0
    keystrokes: int = 0

    @property
    def next_words(self) -> float:
        """In per cent, as is `keystrokes_saved`."""
        return 100 * self.foretold / max(self.words, 1)

    @property
    def keystrokes_saved(self) -> float:
        return 100 * (self.characters - self.keystrokes) / max(self.characters, 1)

    @classmethod
    def _total(cls, scores: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*(vars(own).values() for own in scores), strict=True)))

    def __str__(self) -> str:
        return (
            f"Next words foretold  {self.next_words:5.1f}%  ({self.foretold:,} of {self.words:,})\n"
            f"Keystrokes saved     {self.keystrokes_saved:5.1f}%  "
            f"({self.keystrokes:,} keys for {self.characters:,} characters)"
        )


def typed(
    reference: str, complete: Callable[[str], str], tokenize: Callable[[str], Sequence[Span]]
) -> TypingScore:
    """One key types a character, or takes the completion to the end of its word with its space."""

    def offers(at: int, end: int) -> bool:
        text = complete(reference[:at])
        return text.startswith(reference[:end]) and any(own == end for _, own in tokenize(text))

    spans, done, foretold, keys = tokenize(reference), 0, 0, 0
    for start, end in spans:
        first = next((at for at in range(done, end) if offers(at, end)), end)
        foretold += first == start or (first < start and offers(start, end))
        keys, done = keys + first - done + (first < end), end
    return TypingScore(len(spans), foretold, done, keys)
