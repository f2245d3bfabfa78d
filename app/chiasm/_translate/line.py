"""A line of an input file. One that cannot be translated costs a warning, never the run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError, TooLarge, log
from chiasm.decoder.segment import PIECE_WORDS, Segment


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
