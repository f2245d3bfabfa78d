"""What the translation memory has put into a translation, in place of the search's result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chiasm._translate.memory.entries import Entry
from chiasm._translate.memory.matches import Matcher
from chiasm._translate.pipeline import Pipeline, Source
from chiasm._translate.translation import Translation


def stored_pairs(pipeline: Pipeline, source: Source, found: Translation) -> Iterator[Entry | None]:
    """The entry behind each of the translation's matches."""
    line, memory = pipeline.prepare(source), pipeline.memory
    segments = pipeline.sentences(line) if found._sentences else [line]
    for segment, part in zip(segments, _parts(found), strict=False):
        if memory and segment.sentence and part.matches:
            matcher = Matcher(segment, segment.sentence, memory.source, memory.target)
            made = ((own[0], matcher.translation(*own)) for own in memory._ranked(matcher))
            same = (e for e, t in made if t and (t.text, t.matches) == (part.text, part.matches))
            yield next(same, None)


def search_best(pipeline: Pipeline, source: Source, first: Translation) -> Translation:
    """What would head the n-best list that `first` heads, if nothing were stored."""
    return replace(pipeline, memory=None).translate(source) if first.matches else first


def gap(found: Translation, best: Translation) -> float | None:
    """How far its searched sentences score above the search's best. None if it has none."""
    if not found.matches:
        return found.score - best.score
    parts = zip(_parts(found), _parts(best), strict=False)
    gaps = [ours.score - theirs.score for ours, theirs in parts if not ours.matches]
    return sum(gaps) if gaps else None


def _parts(found: Translation) -> Sequence[Translation]:
    return found._sentences or [found]
