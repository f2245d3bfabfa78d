"""What a remedy would do to other sentences."""

import math
from collections.abc import Sequence
from functools import cache

from sacrebleu.metrics.chrf import CHRF

from chiasm._translate.pipeline import Pipeline
from chiasm.base.cancelling import cancellable_map
from chiasm.base.errors import InputError
from chiasm.base.progress import progress
from chiasm.eval.references import References, by_sentence, for_sacrebleu
from chiasm.eval.statistics import sentence_chrf
from chiasm.text.glossary import Glossary

# So that the answer takes seconds.
MOST_LINES = 200


class Trial:
    """A set of sentences, with the system's own translations once they are needed."""

    def __init__(
        self, pipeline: Pipeline, name: str, sources: Sequence[str], references: References
    ) -> None:
        self._name, self._sources, self._references = name, sources, references
        self._before = cache(lambda number: _translated(pipeline, sources[number]))

    def effect(self, changed: Pipeline, terms: Glossary | None, threads: int | None) -> str:
        """With `terms`, only the lines that have one can change."""
        wanted = list(by_sentence(self._references))
        judged = [number for number, lines in enumerate(wanted) if lines]
        affected = [
            n for n in judged if not terms or any(changed.terms_in(self._sources[n], terms))
        ]
        if not affected:
            return f"It applies to no line of {self._name}."
        tried = affected[:: math.ceil(len(affected) / MOST_LINES)]

        def both(number: int) -> tuple[str, str]:
            return self._before(number), _translated(changed, self._sources[number])

        outputs = list(progress(cancellable_map(both, tried, threads), "Trying it", len(tried)))
        gains = [
            sentence_chrf(new, wanted[n]) - sentence_chrf(old, wanted[n])
            for n, (old, new) in zip(tried, outputs, strict=True)
        ]
        references = for_sacrebleu([[lines[n] for n in tried] for lines in self._references])
        old, new = (CHRF().corpus_score(side, references) for side in zip(*outputs, strict=True))
        lines = f"{len(affected):,} line{'s' * (len(affected) > 1)} of {self._name}"
        sample = f"{len(tried)} of " * (len(tried) < len(affected))
        return (
            f"On {sample}the {lines}{' with such a term' * bool(terms)}, chrF goes from "
            f"{old.score:.2f} to {new.score:.2f}: {sum(gain > 0 for gain in gains)} better, "
            f"{sum(gain < 0 for gain in gains)} worse."
        )


def _translated(pipeline: Pipeline, line: str) -> str:
    try:
        return pipeline.translate(line).text
    except InputError:  # `translate` copies such a line too.
        return line
