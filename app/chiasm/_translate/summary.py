"""What became of the segments and the files of a run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from chiasm._translate.translation import Translation


class Outcome(NamedTuple):
    """One segment's, as counts. A blank line has none."""

    matched: int = 0
    drafted: int = 0
    empty: int = 0
    warned: int = 0

    @classmethod
    def of(cls, text: str, found: Translation, is_written: bool) -> Self:
        if not text.strip():
            return cls()
        if not (is_written and found.text):
            return cls(empty=1)
        is_matched = len(found.matches) >= max(len(found._sentences), 1)
        was_copied = not (found.derivation or found._markup) and any(map(str.isalpha, text))
        return cls(is_matched, not is_matched, 0, bool(found.warnings) or was_copied)


@dataclass
class Summary:
    """The segments that were `matched` in the memory, `drafted` by the search, or left `empty`.

    `warned` of the first two kinds have a warning. Each file that `failed` has its error.
    """

    matched: int = 0
    drafted: int = 0
    empty: int = 0
    warned: int = 0
    files: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)

    def _count(self, outcome: Outcome) -> None:
        for name, count in outcome._asdict().items():
            vars(self)[name] += count

    def __str__(self) -> str:
        return (
            f"Files: {len(self.files):,} done, {len(self.skipped):,} skipped, "
            f"{len(self.failed):,} failed. Segments: {self.matched:,} matched, "
            f"{self.drafted:,} drafted, {self.empty:,} left empty, {self.warned:,} with warnings."
        )
