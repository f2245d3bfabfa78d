"""A model's training corpora. Each has an index and a language model, with weights of its own."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from chiasm._model.folder import Folder, Writer
from chiasm._native import LanguageModel
from chiasm.base.errors import malformed_as
from chiasm.decoder.system import Lm
from chiasm.grammar.extract.index import Index
from chiasm.lm.models import load_lm
from chiasm.lm.table import NgramTable

REMOVED = "removed.json"


class Removed(NamedTuple):
    """A training pair that the user has removed. Its text finds it again in a later training."""

    corpus: str
    line: int
    source: str
    target: str


@dataclass(frozen=True)
class Corpus:
    """The first corpus's features have the plain names, and the others' end in their own."""

    number: int
    index: Index
    lm: LanguageModel | None

    @classmethod
    def all_in(cls, folder: Folder) -> list[Self]:
        found, removed = [], removed_pairs(folder)
        for number, (name, _) in enumerate(listed_corpora(folder.settings)):
            lines = {pair.line for pair in removed if pair.corpus == name}
            index = Index.load(folder.file(f"index{number or ''}"), name, lines)
            lm = f"lm{number or ''}"
            has_lm = lm in folder.files or not number
            found.append(cls(number, index, load_lm(folder.file(lm)) if has_lm else None))
        return found

    def writers(self) -> dict[str, Writer]:
        """A KenLM model has no writer, since its file is copied."""
        lm = {f"lm{self.number or ''}": self.lm.save} if isinstance(self.lm, NgramTable) else {}
        return {f"index{self.number or ''}": self.index.save, **lm}

    @property
    def suffix(self) -> str:
        return f"_{self.index.name}" if self.number else ""

    @property
    def lms(self) -> list[Lm]:
        names = f"LanguageModel{self.suffix}", f"LanguageModel_OOV{self.suffix}"
        return [Lm(self.lm, *names)] if self.lm else []


def listed_corpora(settings: Mapping[str, Any]) -> Sequence[tuple[str, int]]:
    """Each corpus's name and its number of lines. Format 1 has one corpus, and records neither."""
    with malformed_as("The model's list of corpora is damaged. Train again."):
        first, *others = settings.get("corpora", [("corpus", 0)])  # An empty list is damage too.
        return [(str(name), int(lines)) for name, lines in (first, *others)]


def removed_pairs(folder: Folder) -> list[Removed]:
    if REMOVED not in folder.files:
        return []
    with malformed_as(f"{folder.file(REMOVED)}: this file is damaged. Copy the model again."):
        return [Removed(*pair) for pair in json.loads(folder.file(REMOVED).read_bytes())]


def with_removed(folder: Folder, removed: Sequence[Removed]) -> Folder:
    """Format 1 has no such list, and a release that reads only that would use the pairs again."""
    if not removed:
        return folder.without({REMOVED})
    text = json.dumps(sorted(set(removed)), ensure_ascii=False)
    changed = folder.with_files({REMOVED: lambda path: path.write_text(text, "utf-8")})
    return replace(changed, version=max(folder.version, 2))
