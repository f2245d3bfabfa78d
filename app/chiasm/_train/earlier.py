"""Carries added and removed pairs over from an earlier model into the one that replaces it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from chiasm._model.corpora import REMOVED, Removed, removed_pairs, with_removed
from chiasm._model.folder import Folder
from chiasm._model.training_pairs import TrainingPairs
from chiasm._model.updates import layer_numbers, role
from chiasm._model.updating import with_pairs
from chiasm._translate.memory.corrections import Corrections
from chiasm._translate.memory.entries import Entry, key_of
from chiasm.base.errors import InputError, log
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.style import Style

_REMEDY = "Train into another folder, or give --drop-updates to go on without those pairs."


@dataclass(frozen=True)
class EarlierEdits:
    """The added pairs, oldest first, the removed ones, and the text steps of their tokens."""

    path: Path
    pairs: list[Entry]
    removed: list[Removed]
    source: Preprocessor
    target: Preprocessor

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """The caller holds the folder's lock. The earlier model's other files may be damaged."""
        try:
            folder = Folder.unchecked(path)
            roles = [role(number, "pairs") for number in layer_numbers(folder)]
            if not (roles or REMOVED in folder.files):
                return None
            folder.verify(*roles, "text.json")
            pairs = [pair for name in roles for pair in Corrections.load(folder.file(name))]
            return cls(path, pairs, removed_pairs(folder), *folder.preprocessors())
        except InputError as error:
            raise InputError(
                f"{error}\nSo any pairs that `update` added to {path} cannot be kept. {_REMEDY}"
            ) from error

    def require_languages(self, preprocessors: Sequence[Preprocessor]) -> None:
        for before, after in zip((self.source, self.target), preprocessors, strict=True):
            old, new = before.language, after.language
            if old and new and old != new:
                raise InputError(
                    f"{self.path} holds {len(self.pairs) + len(self.removed):,} pairs from "
                    f"`update` or `remove`, with text in {old} where the new corpus has {new}. "
                    f"{_REMEDY}"
                )

    def applied_to(self, folder: Folder, threads: int | None) -> Folder:
        self.require_languages(folder.preprocessors())
        if self.removed:
            training = TrainingPairs(folder)
            found = {pair for old in self.removed for pair in training.again(old)}
            log.info(f"Leaving out the {len(found):,} pairs that `remove` removed")
            folder = with_removed(folder, [*found])
        if not self.pairs:
            return folder
        entry_of = folder.entry_maker()
        pairs = {new.key: new for new in (self._retokenized(p, entry_of) for p in self.pairs)}
        log.info(f"Keeping the {len(pairs):,} pairs that `update` added; --drop-updates drops them")
        return with_pairs(folder, list(pairs.values()), "the added pairs", threads)

    def _retokenized(self, pair: Entry, entry_of: Callable[[str, str], Entry]) -> Entry:
        """A pair that was stored without its line is detokenised, and its key checks the result."""
        if pair.line:
            return entry_of(pair.line, pair.text)
        words = pair.source.words
        guesses = (
            self.source.render(words).text,
            self.source.render(words, Style(words)).text,
        )
        for line in guesses:
            if key_of(self.source.analyse(line).written) == pair.key:
                return entry_of(line, pair.text)
        # The old key still finds the sentence, as long as the tokeniser is the same.
        return replace(entry_of(guesses[0], pair.text), key=pair.key, pattern=pair.key, line="")
