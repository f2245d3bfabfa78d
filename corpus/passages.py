"""Cuts documents into sentences, and pairs those with the sentences of their translations."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import NamedTuple

from chiasm.base.errors import log
from chiasm.base.files import name_of
from chiasm.corpus.align.bead_model import Passage
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.sentences import Bead, Bitext, align_sentences
from chiasm.formats.documents.document import Unit, has_words
from chiasm.text.languages import Languages
from chiasm.text.layout import sentences_of
from chiasm.text.markup import BREAKS
from chiasm.text.placeholders import OBJECTS
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.prose import Prose

# A less likely pair is doubtful.
_LEAST_CONFIDENCE = 0.5
# By chance, a pair's mean score stays below this, in all but the first few.
_CHANCE_SCORE, _FEW_PAIRS = 0.25, 4
# A pair is doubtful too if it and this many beads on each side seem unrelated.
_NEIGHBOURS = 8
# Two pages of one site share menus and headings, but less than this share of their text.
_LEAST_COVERED = 1 / 3
# A longer text that both sides have was left untranslated. A shorter one may be a name.
_LONGEST_NAME = 3
_OBJECT, _SPACE = re.compile(f"[{OBJECTS}]"), re.compile(rf"[ \t\r\n{BREAKS}]+")


class Learned(NamedTuple):
    """What a model knows that helps to pair sentences."""

    preprocessors: Sequence[Preprocessor]
    lexicon: Callable[[], Lexicon]


class Version(NamedTuple):
    """A document in one language. `name` is its path within the folder that was given."""

    path: str
    name: str
    units: Sequence[Unit]


@dataclass(frozen=True)
class SentencePair:
    """Sentences that translate each other, by their numbers from 0. In a gap, one side has none.

    `confidence` is the chance that just these belong together, and `origin` their file and line.
    Training takes those that are `kept`.
    """

    source: list[int]
    target: list[int]
    confidence: float
    source_text: str
    target_text: str
    origin: str
    kept: bool


def paired(
    documents: Sequence[Sequence[Version]],
    languages: Languages,
    learned: Learned | None = None,
    threads: int | None = None,
) -> list[SentencePair]:
    """Takes each document and its translation, and gives all their sentences in order."""
    own = learned.preprocessors if learned else (None, None)
    sides = (_sentences([d[n] for d in documents], languages[n], own[n]) for n in (0, 1))
    bitexts, lexicon = [*zip(*sides, strict=True)], learned.lexicon() if learned else None
    full, found = [*filter(all, bitexts)], list[SentencePair]()
    paths = iter(align_sentences(full, threads, lexicon) if full else ())
    for versions, bitext in zip(documents, bitexts, strict=True):
        beads = next(paths) if all(bitext) else []
        sure = {bead for at, bead in enumerate(beads) if _is_sure(beads, at)}
        if not _are_related(beads) or _covered(sure, bitext) < _LEAST_COVERED:
            beads = [Bead(range(n, n + 1), range(0), 1, 0) for n in range(len(bitext[0]))]
            beads += (Bead(range(0), range(n, n + 1), 1, 0) for n in range(len(bitext[1])))
            names = " and ".join(name_of(version.path) for version in versions)
            if beads:
                log.warning(f"{names} do not seem to translate each other, so they give no pairs.")
        found += (_pair(bead, bitext, versions, bead in sure) for bead in beads)
    pairs = [own for own in found if own.source and own.target]
    kept, alone = sum(own.kept for own in pairs), len(found) - len(pairs)
    log.info(
        f"Paired the sentences: {kept:,} pairs kept, {len(pairs) - kept:,} left out as doubtful "
        f"or untranslated, and {alone:,} sentences with no partner"
    )
    return found


def _sentences(
    versions: Sequence[Version], language: str | None, text: Preprocessor | None
) -> Iterator[list[Passage]]:
    """A model's own `text` cuts the sentences as it will when it translates."""
    if not (text and text.is_prose):
        prose = (u.text.text for own in versions for u in own.units if not u.is_line)
        text = Prose.learn([texts], language)[0] if (texts := [*prose]) else Preprocessor()
    for version in versions:
        units = version.units
        if units and units[0].is_line:
            lines = [" ".join(unit.text.text.split()) for unit in units]
            rows = zip(units, lines, [*lines[1:], "."], strict=True)
            yield [Passage(line, unit.line, not after) for unit, line, after in rows if line]
        else:
            yield [passage for unit in units for passage in _passages(unit, text)]


def _passages(unit: Unit, text: Preprocessor) -> Iterator[Passage]:
    marked, line = unit.text, text.analyse(unit.text.text)
    places = sentences_of(line) if line.tokens else []
    tags = [(own.start, own.opening) for own in marked.walk()]
    for place in places:
        start, end = line.tokens[place[0]].start, line.tokens[place[-1]].end
        own = _SPACE.sub(" ", marked.text[start:end])
        codes = [marked.codes.get(sign, sign) for sign in _OBJECT.findall(own)]
        codes += (code for at, code in tags if start <= at < end)
        yield Passage(own, unit.line, place is places[-1], codes)


def _is_sure(beads: Sequence[Bead], at: int) -> bool:
    near = beads[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
    return beads[at].is_pair and beads[at].confidence > _LEAST_CONFIDENCE and _are_related(near)


def _covered(beads: Collection[Bead], bitext: Bitext) -> float:
    """The share of a side's characters that are in these beads, for the side where it is larger."""
    numbers = [n for own in beads for n in own.source], [n for own in beads for n in own.target]
    return max(
        sum(len(side[n].text) for n in own) / sum(len(passage.text) for passage in side)
        for side, own in zip(bitext, numbers, strict=True)
    )


def _are_related(beads: Sequence[Bead]) -> bool:
    """A gap costs only its first bead, since either side may be a small part of the other."""
    pairs = [own.score for own in beads if own.is_pair]
    gaps = (own.score for before, own in pairwise(beads) if before.is_pair and not own.is_pair)
    return bool(pairs) and sum(pairs) + sum(gaps) > _CHANCE_SCORE * (len(pairs) - _FEW_PAIRS)


def _pair(bead: Bead, bitext: Bitext, versions: Sequence[Version], is_sure: bool) -> SentencePair:
    """An object, such as a span of code, becomes a placeholder with one number on both sides."""
    runs = (
        bitext[0][bead.source.start : bead.source.stop],
        bitext[1][bead.target.start : bead.target.stop],
    )
    objects = [
        [c for own in run for c in own.codes[: len(_OBJECT.findall(own.text))]] for run in runs
    ]
    free, numbers = dict(enumerate(objects[0], 1)), list[int]()
    for code in objects[1]:
        numbers.append(next((n for n, own in free.items() if own == code), 0))
        free.pop(numbers[-1], None)
    others = chain(free, count(len(objects[0]) + 1))
    source = _written(runs[0], iter(range(1, len(objects[0]) + 1)))
    target = _written(runs[1], (number or next(others) for number in numbers))
    is_copy = source == target and len(source.split()) > _LONGEST_NAME
    is_whole = has_words(source) and has_words(target) and len(objects[0]) == len(objects[1])
    is_kept = is_whole and is_sure and not is_copy
    # In plain text, blank lines are counted.
    sources, targets = (
        [own.line - 1 for own in run] if run and version.units[0].is_line else [*places]
        for run, places, version in zip(runs, (bead.source, bead.target), versions, strict=True)
    )
    origin = f"{versions[bool(target)].name}:{runs[bool(target)][0].line}"
    return SentencePair(sources, targets, bead.confidence, source, target, origin, is_kept)


def _written(run: Sequence[Passage], numbers: Iterator[int]) -> str:
    text = "".join(own.text + " " * (own.text[-1] not in "。！？") for own in run).rstrip(" ")
    return _OBJECT.sub(lambda _: f"{{{next(numbers)}}}", text)
