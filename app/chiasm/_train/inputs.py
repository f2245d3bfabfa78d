"""Reads and checks all that `train` is given, so that a fault shows before the long work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, get_args

from chiasm._native import LanguageModel, Vocabulary
from chiasm._train.stages import Stages
from chiasm.base.arrays import ArrayFormat
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, listed
from chiasm.base.work import Workers, progress
from chiasm.corpus.checks import (
    Texts,
    warn_of_copies,
    warn_of_dev,
    warn_of_languages,
    warn_of_swapped_stretch,
    warn_of_unspaced,
)
from chiasm.corpus.cleaning import CHARACTER_LIMITS, usable_pairs
from chiasm.corpus.drift import warn_of_drift
from chiasm.corpus.links import Links
from chiasm.formats.pairs import Side, read_parallel, read_sentences
from chiasm.lm.models import load_lm
from chiasm.text.encoded import Text, matching
from chiasm.text.languages import Languages
from chiasm.text.preprocessor import Characters, Preprocessor, Prose

Unit = Literal["word", "char", "source-char", "target-char"]
# Two files that match line for line, or a file of pairs and None.
Files = tuple[StrPath, StrPath | None]

_FORMAT = ArrayFormat("prepared text", version=1)


@dataclass(frozen=True)
class Prepared:
    """One side of the training text, and the steps that made its tokens."""

    name: str
    language: str | None
    steps: Preprocessor
    text: Text


@dataclass(frozen=True)
class Inputs:
    """The two sides and the links are those of the usable pairs."""

    source: Prepared
    target: Prepared
    skipped: int
    dev: Texts | None
    links: Links | None
    more_target: Text
    lm: LanguageModel | None


@dataclass(frozen=True)
class Given:
    """The files, and how to read them."""

    corpus: Files
    dev: Files | None
    alignments: StrPath | None
    mono: Sequence[StrPath]
    lm: StrPath | None
    languages: Languages
    tokenized: bool
    unit: Unit
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.lm and self.mono:
            raise InputError(
                "--mono adds to the language model that --lm replaces. Give one of them."
            )
        if self.unit not in (units := get_args(Unit)):
            raise InputError(f"{self.unit!r} is not a unit. Choose from {', '.join(units)}.")
        if self.tokenized and self.unit == "char":
            raise InputError("--tokenized keeps words whole and --unit char splits them. Give one.")

    @property
    def characters(self) -> tuple[bool, bool]:
        """Whether the source's tokens are characters, and whether the target's are."""
        return self.unit in ("char", "source-char"), self.unit in ("char", "target-char")

    @property
    def files(self) -> list[StrPath | None]:
        """Each in a place of its own."""
        return [*self.corpus, *(self.dev or (None, None)), self.alignments, self.lm, *self.mono]

    def read(self, stages: Stages, workers: Workers) -> Inputs:
        source, target = stages.run("text", partial(self._prepare, workers), _save, _load)
        texts, names = (source.text, target.text), (source.name, target.name)
        dev = _read_dev(self.dev, source, target, self.encoding) if self.dev else None
        links = Links.read(self.alignments, *texts, source.name) if self.alignments else None
        mono = chain.from_iterable(read_sentences(path, self.encoding) for path in self.mono)
        more = Text.tokenized(mono, target.steps.words, workers)
        lm = load_lm(self.lm) if self.lm else None
        warn_of_drift(texts, names)
        warn_of_copies(texts, names)
        warn_of_unspaced(source.text, source.name, "source-char")
        warn_of_unspaced(target.text, target.name, "target-char")
        if self.unit == "word":
            warn_of_languages(texts, names, [source.language, target.language])
            warn_of_swapped_stretch(texts, source.name)
        usable = usable_pairs(*texts, *(() if self.unit == "word" else CHARACTER_LIMITS))
        if not usable.any():
            raise InputError(
                f"{source.name} and {target.name} have no pair to learn from. "
                "Give one sentence a line, with its translation on the same line of the other file."
            )
        source, target = (replace(side, text=side.text.select(usable)) for side in (source, target))
        links = links.select(usable) if links else None
        return Inputs(source, target, int((~usable).sum()), dev, links, more, lm)

    def _prepare(self, workers: Workers) -> list[Prepared]:
        sides = zip(
            read_parallel(*self.corpus, self.languages, self.encoding), self.characters, strict=True
        )
        prepared = [self._prepare_side(side, spells, workers) for side, spells in sides]
        texts = matching(*((side.name, side.text) for side in prepared))
        return [replace(side, text=text) for side, text in zip(prepared, texts, strict=True)]

    def _prepare_side(self, side: Side, spells: bool, workers: Workers) -> Prepared:
        lines = progress(side.lines, f"Reading {side.name}")
        if spells or self.tokenized:
            steps = Characters() if spells else Preprocessor()
            text = Text.tokenized(lines, steps.words, workers)
        else:
            steps, text = Prose.learn(lines, side.language, workers)
        return Prepared(side.name, side.language, steps, text)


def one_or_two(files: StrPath | Sequence[StrPath]) -> Files:
    match listed(files):
        case [pairs]:
            return pairs, None
        case [source, target]:
            return source, target
    raise InputError("The development set is one file of pairs, or a source and a reference file.")


def _read_dev(files: Files, source: Prepared, target: Prepared, encoding: str) -> Texts:
    first, second = read_parallel(*files, (source.language, target.language), encoding)
    sources, references = matching(
        (first.name, Text.of(map(source.steps.words, first.lines))),
        (second.name, Text.of(map(target.steps.words, second.lines))),
    )
    if not sources.lengths.any():
        raise InputError(f"{first.name} has no sentence to tune on. Give some, or --no-tune.")
    warn_of_drift((sources, references), (first.name, second.name))
    warn_of_copies((sources, references), (first.name, second.name))
    warn_of_dev((sources, references), (source.text, target.text), first.name)
    # A sentence with no reference would tune the model to say less.
    whole = (sources.lengths > 0) == (references.lengths > 0)
    if not (whole & (sources.lengths > 0)).any():
        raise InputError(f"{second.name} has no reference to tune on. Give some, or --no-tune.")
    if not whole.all():
        log.warning(
            f"Skipped {(~whole).sum():,} pairs of the development set with an empty side "
            f"(first at line {whole.argmin() + 1})."
        )
    return sources.select(whole), references.select(whole)


def _save(sides: list[Prepared], path: Path) -> None:
    arrays: dict[str, Any] = {f"words{n}": side.text.words for n, side in enumerate(sides)}
    arrays |= {f"names{n}": side.text.vocabulary.to_array() for n, side in enumerate(sides)}
    _FORMAT.save(path, arrays, {"sides": [(s.name, s.language, s.steps.to_json()) for s in sides]})


def _load(path: Path) -> list[Prepared]:
    arrays, meta = _FORMAT.load(path)
    return [
        Prepared(
            name,
            language,
            Preprocessor.from_json(steps),
            Text(Vocabulary(arrays[f"names{n}"]), arrays[f"words{n}"]),
        )
        for n, (name, language, steps) in enumerate(meta["sides"])
    ]
