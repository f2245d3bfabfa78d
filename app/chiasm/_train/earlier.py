"""Carries added and removed pairs over from an earlier model into the one that replaces it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from chiasm._model.erasing import erased
from chiasm._model.folder import Folder
from chiasm._model.migration import corrections_store
from chiasm._model.removals import ROLES, Removals
from chiasm._model.training_pairs import TrainingPairs
from chiasm._model.updates import layer_numbers, role
from chiasm._model.updating import with_entries
from chiasm._translate.memory.entries import Entry
from chiasm._translate.memory.lookup import is_replaced
from chiasm.base.errors import InputError, log
from chiasm.text.preprocessor import Preprocessor

_REMEDY = "Train into another folder, or give --drop-updates to go on without those pairs."


@dataclass(frozen=True)
class EarlierEdits:
    """The corrections, oldest first, the removed pairs' hashes, and the model's preprocessors."""

    path: Path
    corrections: list[Entry]
    removed: list[str]
    # The pairs that a repeated `remove` must not erase.
    spared: list[str]
    source: Preprocessor
    target: Preprocessor

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """The caller holds the folder's lock. The earlier model's other files may be damaged."""
        try:
            folder = Folder.unchecked(path)
            roles = [role(number, "pairs") for number in layer_numbers(folder)]
            spared = folder.settings.get("spared", [])
            if not ((needed := [*roles, *folder.files.keys() & ROLES]) or spared):
                return None
            folder.verify(*needed, "text.json")
            stores = [
                corrections_store(folder.file(own), folder.file("text.json")) for own in roles
            ]
            corrections = [
                entry
                for at, store in enumerate(stores)
                for entry in sorted(store, key=lambda entry: entry.line)
                if not is_replaced(entry, stores[at + 1 :])
            ]
            removed = Removals.of(folder).hashes
            return cls(path, corrections, removed, spared, *folder.preprocessors())
        except InputError as error:
            raise InputError(
                f"{error}\nSo any pairs that `update` added to {path} cannot be kept. {_REMEDY}"
            ) from error

    def require_languages(self, preprocessors: Sequence[Preprocessor]) -> None:
        for before, after in zip((self.source, self.target), preprocessors, strict=True):
            old, new = before.language, after.language
            if old and new and old != new:
                raise InputError(
                    f"{self.path} holds {len(self.corrections) + len(self.removed):,} pairs from "
                    f"`update` or `remove`, with text in {old} where the new corpus has {new}. "
                    f"{_REMEDY}"
                )

    def applied_to(self, folder: Folder, threads: int | None) -> Folder:
        """Training has left the removed pairs out, unless they were removed while it ran."""
        self.require_languages(folder.preprocessors())
        if self.removed and (late := TrainingPairs(folder).with_hashes(self.removed)):
            folder = erased(folder, late)
        folder = Removals(sorted(self.removed)).saved_in(folder)
        if self.spared:
            folder = replace(folder, settings={**folder.settings, "spared": self.spared})
        if not self.corrections:
            return folder
        entries = [self._rekeyed(entry, folder.preprocessors()[0]) for entry in self.corrections]
        log.info(
            f"Keeping the {len(entries):,} pairs that `update` added; --drop-updates drops them"
        )
        return with_entries(folder, entries, "the added pairs", threads)

    def _rekeyed(self, entry: Entry, source: Preprocessor) -> Entry:
        """If its source is only a guess, the old key still finds it under the same tokeniser."""
        is_guess = Entry.of(entry.pair, self.source).key != entry.key
        return entry if is_guess else Entry.of(entry.pair, source)
