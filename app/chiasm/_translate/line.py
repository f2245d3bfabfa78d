"""A line of an input file. One that cannot be translated costs a warning, never the run."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation, no_translation
from chiasm.base.errors import InputError, TooLarge, log
from chiasm.decoder.segment import PIECE_WORDS, Segment

_NAMED_LINES = 5
# Warnings of one kind differ only in what they quote.
_QUOTED = re.compile(r"""['"].*['"]""")


@dataclass(frozen=True)
class Line:
    """A line that could not be read has no segment, and is copied."""

    id: int
    where: str
    text: str
    segment: Segment | None

    @classmethod
    def read(cls, analyse: Callable[[], Segment], number: int, where: str, text: str) -> Self:
        try:
            segment = analyse()
        except InputError as error:
            log.warning(f"{where}: copied, not translated. {error}")
            return cls(number, where, text, None)
        return cls(int(segment.id or number), where, text, segment)

    def translations(
        self, pipeline: Pipeline, k: int = 1, unique: bool = False
    ) -> list[Translation]:
        if self.segment is None:
            return [Translation(self.text)]
        if self.segment.is_long and any(part.is_long for part in pipeline.sentences(self.segment)):
            log.warning(
                f"{self.where}: this line has {len(self.segment.lattice.nodes):,} words, past the "
                f"limit of {PIECE_WORDS} for one search, so it is translated in pieces. To choose "
                "the cuts, put each sentence on a line of its own."
            )
        try:
            found = pipeline.nbest(self.segment, k, unique)
        except TooLarge as error:
            log.warning(f"{self.where}: copied, not translated. {error}")
            return [Translation(self.text)]
        for warning in found[0].warnings if found else ():
            log.warning(f"{self.where}: {warning}")
        if not found:
            log.warning(f"{self.where}: the grammar has no derivation for this line.")
        return found

    def assessed(
        self, pipeline: Pipeline, k: int = 1, unique: bool = False, assesses: bool = True
    ) -> tuple[list[Translation], list[str]]:
        """There is at least one. Also gives the best one's warnings that have not been logged."""
        best, *rest = self.translations(pipeline, k, unique) or [no_translation()]
        assessor = pipeline.assessor
        found = [*map(assessor, [best, *rest])] if assesses else [assessor.warned(best), *rest]
        return found, [warning for warning in found[0].warnings if warning not in best.warnings]


@dataclass
class _Kind:
    first: str
    count: int = 0
    places: dict[tuple[str, int], None] = field(default_factory=dict)


class Warnings:
    """Collects the warnings of a run, and logs each kind once."""

    def __init__(self) -> None:
        self._kinds: dict[str, _Kind] = {}

    def add(self, name: str, line: int, warnings: Iterable[str]) -> None:
        for warning in warnings:
            kind = self._kinds.setdefault(_QUOTED.sub("", warning), _Kind(warning))
            kind.count, kind.places[name, line] = kind.count + 1, None

    def log(self) -> None:
        for kind in self._kinds.values():
            places = [*islice(kind.places, _NAMED_LINES)]
            name, line = places[0]
            named = [str(at) if file == name else f"{file}:{at}" for file, at in places]
            more = f" and {n:,} more" if (n := len(kind.places) - len(named)) else ""
            where = f"line{'s' * bool(named[1:])} {', '.join(named)}{more}"
            count = f" {kind.count:,} such warnings, in {where}." if kind.count > 1 else ""
            log.warning(f"{name}:{line}: {kind.first}{count}")
