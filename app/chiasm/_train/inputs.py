"""Reads and checks all that `train` is given, so that a fault shows before the long work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._model.removals import hashes_of
from chiasm._native import LanguageModel, Vocabulary
from chiasm._train.options import Options
from chiasm._train.presets import Preset
from chiasm._train.run import Run
from chiasm._translate.memory.entries import Entry
from chiasm._translate.memory.store import Store
from chiasm.base.arrays import ArrayFormat
from chiasm.base.errors import InputError, log
from chiasm.base.progress import progress
from chiasm.base.spilling import SpilledLines
from chiasm.corpus import checks
from chiasm.corpus.checks import TextPair
from chiasm.corpus.cleaning import CHARACTER_LIMITS, usable_pairs
from chiasm.corpus.drift import warn_of_drift
from chiasm.corpus.links import Links
from chiasm.corpus.parallel import SideLines, read_parallel, read_sentences, zipped
from chiasm.corpus.parses import constituents
from chiasm.formats.dictionary import is_word_list
from chiasm.formats.entries import is_catalogue
from chiasm.formats.parallel_text import Pair
from chiasm.grammar.extract.labels import SpanLabels, syntactic_labels
from chiasm.lm.models import load_lm
from chiasm.text.conventions import Conventions, words_in
from chiasm.text.encoded import Text, matching, spellings
from chiasm.text.languages import Languages
from chiasm.text.moses.prose import MosesProse
from chiasm.text.preprocessor import Characters, Preprocessor
from chiasm.text.prose import Prose
from chiasm.text.stored import preprocessor_from_json, with_only_words

_FORMAT = ArrayFormat("prepared text", version=2)
# Conventions are learned from this much of each corpus.
_SAMPLE_PAIRS, _SAMPLE_LINES = 100_000, 5000


@dataclass(frozen=True)
class Inputs:
    """The texts and the links are those of the usable pairs, with the corpora end to end."""

    languages: Languages
    preprocessors: Sequence[Preprocessor]
    texts: TextPair
    # Each corpus's name and its number of lines.
    corpora: Sequence[tuple[str, int]]
    # For each pair, the number of its corpus and its line there, from 1.
    owners: NDArray[np.int64]
    lines: NDArray[np.uint32]
    dev: tuple[list[str], list[str]] | None
    links: Links | None
    mono: Text
    lm: LanguageModel | None
    labels: SpanLabels | None

    @cached_property
    def word_lists(self) -> list[int]:
        """The later corpora that are dictionaries. They show nothing of running text."""
        lengths = (self.texts[0].lengths[self.owners == n] for n in range(1, len(self.corpora)))
        return [number for number, own in enumerate(lengths, 1) if is_word_list(own.tolist())]


@dataclass(frozen=True)
class Tokenized:
    """The first stage. `names` and `texts` have the two sides of each corpus."""

    languages: Languages
    preprocessors: Sequence[Preprocessor]
    names: Sequence[tuple[str, str]]
    texts: Sequence[TextPair]

    @classmethod
    def read(cls, run: Run) -> Self:
        options = run.options
        corpora, samples = zip(*map(_sampled, _read_corpora(options)), strict=True)
        sample = [*chain.from_iterable(samples)]
        conventions = Conventions.learn(sample)
        corpora = (*(_without_removed(f, e, options.removed, conventions[0]) for f, e in corpora),)
        if options.keeps_memory:
            corpora = (*((source.kept(), target.kept()) for source, target in corpora),)
        names = [(source.name, target.name) for source, target in corpora]
        tokenized = partial(_tokenized, run, sample)
        sides = map(tokenized, zip(*corpora, strict=True), (0, 1), conventions)
        languages, preprocessors, texts = zip(*sides, strict=True)
        matched = [matching(*zip(n, t, strict=True)) for n, *t in zip(names, *texts, strict=True)]
        if options.keeps_memory:
            entries = _entries(corpora, options.corpus_names, preprocessors[0])
            run.keep({"memory": Store.of(entries, preprocessors[1].language).save})
        return cls(languages, preprocessors, names, [(f, e) for f, e in matched])

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        for number, text in enumerate(chain.from_iterable(self.texts)):
            arrays |= {f"words{number}": text.words, f"names{number}": text.vocabulary.to_array()}
        steps = [preprocessor.to_json() for preprocessor in self.preprocessors]
        _FORMAT.save(path, arrays, {"sides": [self.languages, steps, self.names]})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, meta = _FORMAT.load(path)
        (languages, steps, names), numbers = meta["sides"], range(len(arrays) // 2)
        texts = (Text(Vocabulary(arrays[f"names{n}"]), arrays[f"words{n}"]) for n in numbers)
        pairs = list(zip(texts, texts, strict=True))
        return cls(languages, list(map(preprocessor_from_json, steps)), names, pairs)


def read_inputs(run: Run) -> Inputs:
    options, files = run.options, run.options.files
    read = run.stage("text", Tokenized, partial(Tokenized.read, run), "memory")
    source, target = (sum(side[1:], side[0]) for side in zip(*read.texts, strict=True))
    dev = _read_dev(options, read, (source, target)) if files.dev else None
    given = files.alignments
    links = (
        Links.read(given, source, target, read.names[0][0], bool(options.removed))
        if given
        else None
    )
    lines = chain.from_iterable(read_sentences(path, options.encoding) for path in files.mono)
    mono = Text.tokenized(lines, read.preprocessors[1].units, run.workers)
    lm = load_lm(files.lm) if files.lm else None
    check = partial(_usable, options, read.languages)
    usable = np.concatenate(list(map(check, read.texts, read.names)))
    texts, links = (source.select(usable), target.select(usable)), links and links.select(usable)
    labels = None
    if files.trees:
        trees = constituents(files.trees, target, read.names[0][1], options.encoding)
        labels = syntactic_labels(target, trees, Preset.max_span).select(target, usable)
    sizes = [len(source) for source, _ in read.texts]
    owners = np.repeat(np.arange(len(sizes)), sizes)[usable]
    numbers = np.concatenate([np.arange(1, size + 1, dtype=np.uint32) for size in sizes])[usable]
    corpora = list(zip(options.corpus_names, sizes, strict=True))
    preprocessors = read.preprocessors
    # Without a memory `remove` cannot find a skipped pair, so no vocabulary may keep its words.
    if not (usable.all() or options.keeps_memory):
        texts = texts[0].compacted(), texts[1].compacted()
        before, after = (
            preprocessor_from_json(with_only_words(own.to_json(), {*spellings(text.vocabulary)}))
            for own, text in zip(preprocessors, texts, strict=True)
        )
        preprocessors = before, after
    return Inputs(
        read.languages, preprocessors, texts, corpora, owners, numbers, dev, links, mono, lm, labels
    )


def _read_corpora(options: Options) -> Iterator[tuple[SideLines, SideLines]]:
    """The earlier corpora's languages choose a later one's direction and columns."""
    languages = options.languages
    for files in options.files.corpora:
        source, target = read_parallel(files, languages, options.encoding)
        languages = source.language, target.language
        yield source, target


def _sampled(
    sides: tuple[SideLines, SideLines],
) -> tuple[tuple[SideLines, SideLines], list[tuple[str, str]]]:
    """The sides, still unread, and a sample: of all a file's pairs, or else the first lines."""
    if pairs := sides[0].pairs:
        return sides, [pair[:2] for pair in pairs[:: 1 + len(pairs) // _SAMPLE_PAIRS]]
    rests = [iter(side.lines) for side in sides]
    firsts = [[*islice(rest, _SAMPLE_LINES)] for rest in rests]
    source, target = (
        replace(s, lines=chain(*own)) for s, *own in zip(sides, firsts, rests, strict=True)
    )
    return (source, target), [*zip(*firsts, strict=False)]


def _without_removed(
    source: SideLines, target: SideLines, removed: Sequence[str], conventions: Conventions
) -> tuple[SideLines, SideLines]:
    """Empties the removed pairs' lines, so that nothing learns from them and the rest keep theirs.

    The sides are read one after the other, so they wait in temporary files.
    """
    if not (hashes := frozenset(removed)):
        return source, target
    sides, left_out = (SpilledLines(), SpilledLines()), []
    for number, pair in enumerate(zip_longest(source.lines, target.lines), 1):
        if is_removed := None not in pair and not hashes.isdisjoint(hashes_of(*pair, conventions)):
            left_out.append(number)
        for side, line in zip(sides, pair, strict=True):
            if line is not None:
                side.append("" if is_removed else line)
    if left_out:
        log.warning(
            f"Leaving out {len(left_out):,} pairs of {source.name} (first at line {left_out[0]}), "
            "which `remove` removed. Case, markup and placeholders do not count, so if you have "
            "repaired only those, give the pair to `update`."
        )
    return replace(source, lines=sides[0]), replace(target, lines=sides[1])


def _entries(
    corpora: Sequence[tuple[SideLines, SideLines]], names: Sequence[str], source: Preprocessor
) -> Iterator[Entry]:
    """Each different pair of each context, at the first line that has it."""
    firsts, uses = dict[object, tuple[Pair, str, int]](), Counter[object]()
    for name, sides in zip(names, corpora, strict=True):
        for line, pair in enumerate(zipped(*sides), 1):
            if pair.source and pair.target:
                firsts.setdefault(pair[:3], (pair, name, line))
                uses[pair[:2]] += 1
    for pair, name, line in firsts.values():
        yield Entry.of(pair, source)._replace(corpus=name, line=line, uses=uses[pair[:2]])


def _tokenized(
    run: Run,
    sample: Sequence[tuple[str, str]],
    parts: Sequence[SideLines],
    side: int,
    conventions: Conventions,
) -> tuple[str | None, Preprocessor, list[Text]]:
    """Learns one side's preprocessor from all the corpora, and applies it to each."""
    language = next(filter(None, (part.language for part in parts)), None)
    lines = [progress(part.lines, f"Reading {part.name}") for part in parts]
    options, name = run.options, parts[0].name
    if options.characters[side] or options.tokenized:
        plain = Characters() if options.characters[side] else Preprocessor()
        return language, plain, [Text.tokenized(part, plain.words, run.workers) for part in lines]
    if options.files.alignments:  # They count the tokens that `tokenize` gives without a model.
        moses, text = MosesProse.learn(lines[0], language, run.workers)
        return language, moses, [text]
    prose, texts, spaced = Prose.learn(
        lines,
        language,
        run.workers,
        is_source=not side,
        masks_placeholders=options.unit == "word",
        conventions=conventions,
        words=words_in(pair[side] for pair in sample),
    )
    checks.warn_of_irregular_spacing(spaced, prose.is_spaced_as_usual, name)
    return language, prose, texts


def _usable(
    options: Options, languages: Languages, texts: TextPair, names: tuple[str, str]
) -> NDArray[np.bool_]:
    """Warns of what looks wrong in one corpus, and marks the pairs to learn from."""
    warn_of_drift(texts, names)
    checks.warn_of_copies(texts, names)
    checks.warn_of_unspaced(texts[0], names[0], "source-char")
    checks.warn_of_unspaced(texts[1], names[1], "target-char")
    if options.unit == "word":
        checks.warn_of_languages(texts, names, list(languages))
        checks.suggest_characters(texts, names)
        checks.warn_of_swapped_stretch(texts, names[0])
    usable = usable_pairs(*texts, *(() if options.unit == "word" else CHARACTER_LIMITS))
    if not usable.any():
        raise InputError(
            f"{names[0]} and {names[1]} have no pair to learn from. "
            "Give one sentence a line, with its translation on the same line of the other file."
        )
    return usable


def _read_dev(options: Options, read: Tokenized, training: TextPair) -> tuple[list[str], list[str]]:
    sides = read_parallel(options.files.dev, read.languages, options.encoding)
    sides = _without_removed(*sides, options.removed, read.preprocessors[0].conventions)
    first, second = (side.kept() for side in sides)
    sources, references = matching(
        (first.name, Text.of(map(read.preprocessors[0].words, first.lines))),
        (second.name, Text.of(map(read.preprocessors[1].words, second.lines))),
    )
    if not sources.lengths.any():
        raise InputError(f"{first.name} has no sentence to tune on. Give some, or --no-tune.")
    warn_of_drift((sources, references), (first.name, second.name))
    checks.warn_of_copies((sources, references), (first.name, second.name))
    checks.warn_of_dev((sources, references), training, first.name)
    if not ((sources.lengths > 0) & (references.lengths > 0)).any():
        raise InputError(f"{second.name} has no reference to tune on. Give some, or --no-tune.")
    # `evaluate` puts each string of a catalogue on one line too.
    flat = (lambda line: " ".join(line.split())) if is_catalogue(options.files.dev[0]) else str
    lines, wanted = ([*map(flat, side.lines)][: len(sources)] for side in (first, second))
    return lines, wanted
