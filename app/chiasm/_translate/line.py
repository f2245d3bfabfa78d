"""A line of an input file. One that cannot be translated costs a warning, never the run."""

from dataclasses import dataclass

from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import TooLarge, log
from chiasm.decoder.segment import Segment


@dataclass(frozen=True)
class Line:
    """A line that could not be read has no segment, and is copied."""

    id: int
    where: str
    text: str
    segment: Segment | None

    def translations(
        self, pipeline: Pipeline, k: int = 1, unique: bool = False
    ) -> list[Translation]:
        if self.segment is None:
            return [Translation(self.text)]
        try:
            found = pipeline.nbest(self.segment, k, unique)
        except TooLarge as error:
            log.warning(f"{self.where}: copied, not translated. {error}")
            return [Translation(self.text)]
        if not found:
            log.warning(f"{self.where}: the grammar has no derivation for this line.")
        return found
