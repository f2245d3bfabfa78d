"""A source with its wanted translation, and the check that every remedy must pass."""

from dataclasses import dataclass

from chiasm._explain.explaining import is_wanted
from chiasm._translate.pipeline import Pipeline, Source
from chiasm._translate.translation import Translation


@dataclass(frozen=True)
class Goal:
    pipeline: Pipeline
    source: Source
    wanted: str

    def is_met(self, output: Translation) -> bool:
        return is_wanted(self.pipeline, output, self.wanted)

    def is_met_by(self, changed: Pipeline) -> bool:
        return self.is_met(changed.translate(self.source))
