"""Carries the pairs that `update` added from an earlier model into the one that replaces it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from chiasm._model.folder import Folder
from chiasm._model.updates import layer_numbers, role
from chiasm._model.updating import tokenized_pair, with_pairs
from chiasm._translate.memory import Correction, Corrections, key_of
from chiasm.base.errors import InputError, log
from chiasm.text.languages import Languages
from chiasm.text.preprocessor import Preparation

_REMEDY = "Train into another folder, or give --drop-updates to go on without those pairs."


@dataclass(frozen=True)
class AddedPairs:
    """The pairs, oldest first, and the text steps that made their tokens."""

    path: Path
    pairs: list[Correction]
    source: Preparation
    target: Preparation

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """The caller holds the folder's lock. The earlier model's other files may be damaged."""
        try:
            folder = Folder.unchecked(path)
            if not (roles := [role(number, "pairs") for number in layer_numbers(folder)]):
                return None
            folder.verify(*roles)
            pairs = [pair for name in roles for pair in Corrections.load(folder.file(name))]
            return cls(path, pairs, *folder.preparations())
        except InputError as error:
            raise InputError(
                f"{error}\nSo any pairs that `update` added to {path} cannot be kept. {_REMEDY}"
            ) from error

    def require_languages(self, languages: Languages) -> None:
        for old, new in zip((self.source.language, self.target.language), languages, strict=True):
            if old and new and old != new:
                raise InputError(
                    f"{self.path} holds {len(self.pairs):,} pairs from `update`, with text in "
                    f"{old} where the new corpus has {new}. {_REMEDY}"
                )

    def added_to(self, folder: Folder, threads: int | None) -> Folder:
        source, target = folder.preparations()
        self.require_languages((source.language, target.language))
        pairs = {new.key: new for new in (self._retokenized(p, source, target) for p in self.pairs)}
        log.info(f"Keeping the {len(pairs):,} pairs that `update` added; --drop-updates drops them")
        return with_pairs(folder, list(pairs.values()), "the added pairs", threads)

    def _retokenized(
        self, pair: Correction, source: Preparation, target: Preparation
    ) -> Correction:
        """A pair that was stored without its line is detokenised, and its key checks the result."""
        words = pair.translation().source_words
        guesses = pair.line, self.source.text(words), self.source.text(words, exact=words)
        for line in guesses:
            if key_of(line, self.source) == pair.key:
                return tokenized_pair(line, pair.text, source, target)
        # The old key still finds the sentence, as long as the tokeniser is the same.
        return replace(tokenized_pair(guesses[1], pair.text, source, target), key=pair.key)
