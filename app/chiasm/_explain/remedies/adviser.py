"""Tries each kind of remedy that suits a verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from chiasm._explain.explaining import without_limits
from chiasm._explain.explanation import LIMITS, Explanation
from chiasm._explain.remedies.goal import Goal
from chiasm._explain.remedies.pairs import removal
from chiasm._explain.remedies.terms import glossary_entries, whole_entry, with_terms
from chiasm._explain.remedies.trial import Trial
from chiasm._explain.remedies.weights import weight_change
from chiasm._explain.remedy import Remedy, TrainingPair, command_for
from chiasm._translate.memory.entries import Entry
from chiasm._translate.memory.lookup import Layer
from chiasm._translate.memory.store import Store
from chiasm._translate.pipeline import Pipeline, Source
from chiasm.eval.references import References
from chiasm.formats.glossary import glossary_of
from chiasm.formats.parallel_text import Pair

# Gives a source's stored correction, and the pipeline without it.
Forgetting = Callable[[str], tuple[str, Pipeline] | None]
# Gives the two sides of a corpus's line, as they were written.
Written = Callable[[str, int], tuple[str, str] | None]


class Adviser:
    """`model` is the folder that commands name. `dev` has the sources and references for trials."""

    def __init__(
        self,
        pipeline: Pipeline,
        model: str | None = None,
        dev: tuple[Sequence[str], References] | None = None,
        forget: Forgetting | None = None,
        written: Written | None = None,
    ) -> None:
        self._forget, self.written = forget, written
        self._pipeline, self._model, self.dev = pipeline, model, dev
        self._trial = dev and Trial(pipeline, "the development set", *dev)

    def advised(
        self, why: Explanation, source: Source, wanted: str, threads: int | None
    ) -> Explanation:
        found = self.remedies(why, source, wanted)
        tried = [replace(r, effect=self.effect(r.change, threads)) for r in found]
        return replace(why, remedies=tried)

    def remedies(self, why: Explanation, source: Source, wanted: str) -> list[Remedy]:
        """They lack their effects, which take longer."""
        goal, model = Goal(self._pipeline, source, wanted), self._model
        found = [] if why.kind == "produced" else filter(None, _tried(goal, why, self._forget))
        return [
            replace(
                remedy,
                command=model and command_for(remedy.change, model),
                pairs=list(map(self._as_written, remedy.pairs)),
            )
            for remedy in found
        ]

    def _as_written(self, pair: TrainingPair) -> TrainingPair:
        sides = self.written(pair.corpus, pair.line) if self.written else None
        return replace(pair, source=sides[0], target=sides[1]) if sides else pair

    def effect(
        self, change: Mapping[str, Any], threads: int | None, other: Trial | None = None
    ) -> str | None:
        """Tries weights or glossary entries on the development set, or else on the `other` set."""
        pipeline, terms, weights = self._pipeline, change.get("glossary"), change.get("weights")
        if not (trial := self._trial or other):
            return "There is no development set to try it on." if terms or weights else None
        if terms:
            return trial.effect(with_terms(pipeline, terms), glossary_of(terms), threads)
        if weights:
            changed = pipeline.with_options(weights={**pipeline.system.weights, **weights})
            return trial.effect(changed, None, threads)
        return None


def _tried(goal: Goal, why: Explanation, forget: Forgetting | None) -> Iterator[Remedy | None]:
    is_model = goal.pipeline.memory is not None
    is_corrected = any(match.corpus is None for match in why.output.matches)
    if forget and isinstance(goal.source, str) and is_corrected:
        yield _forgetting(goal, goal.source, forget)
    if why.kind == "search" and why.pop_limit:
        yield _wider_search(goal, why.pop_limit)
    if why.kind == "unreachable" and why.limits and not is_model:
        yield _lifted_limits(goal, why)
    if why.wanted and why.wanted.derivation:
        yield removal(goal, why.output, why.wanted.derivation)
    if isinstance(goal.source, str):
        entries = glossary_entries(goal, why.output)
        yield entries if entries or is_model else whole_entry(goal, goal.source)
    if why.wanted and not why.output.matches:
        yield weight_change(goal, why.wanted)
    if isinstance(goal.source, str):
        yield _correction(goal, goal.source)


def _forgetting(goal: Goal, line: str, forget: Forgetting) -> Remedy | None:
    if not ((found := forget(line)) and goal.is_met_by(found[1])):
        return None
    pair = {"source": line.strip(), "target": found[0]}
    return Remedy("remove", "Remove the stored correction.", {"forget": pair})


def _wider_search(goal: Goal, limit: int) -> Remedy | None:
    remedy = Remedy("search", f"Search with --pop-limit {limit}.", {"pop_limit": limit})
    return remedy if goal.is_met_by(goal.pipeline.with_options(pop_limit=limit)) else None


def _lifted_limits(goal: Goal, why: Explanation) -> Remedy | None:
    grammars = without_limits(why.limits, goal.pipeline.system).grammars
    changed = replace(goal.pipeline, search=goal.pipeline.search.with_system(grammars=grammars))
    flags = " ".join(f"--{limit.replace('_', '-')} 0" for limit in why.limits)
    advice = f"Lift {' and '.join(map(LIMITS.__getitem__, why.limits))}: with --grammar, {flags}."
    return Remedy("search", advice, {}) if goal.is_met_by(changed) else None


def _correction(goal: Goal, line: str) -> Remedy | None:
    """The memory answers before the search, so the check needs none of the pair's rules."""
    pipeline, pair = goal.pipeline, {"source": line.strip(), "target": goal.wanted.strip()}
    if not (memory := pipeline.memory):
        return None
    store = Store.of([Entry.of(Pair(pair["source"], pair["target"]), pipeline.source)], None)
    memory = replace(memory, corrections=[*memory.corrections, Layer(store, {})])
    remedy = Remedy("correction", "Store the pair as a correction.", {"correct": pair})
    return remedy if goal.is_met_by(replace(pipeline, memory=memory)) else None
