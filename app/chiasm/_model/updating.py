"""Adds sentence pairs to a model folder, reading and rewriting little but the newest layer.

Layers merge as in a log-structured tree (O'Neil et al. 1996). Invariant: each holds at least
`GROWTH` times the words of the next, so there are few, and a large one is seldom rewritten.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from chiasm._model.aligning import saved_lexicon
from chiasm._model.components import sequence_models
from chiasm._model.folder import Folder, Writer
from chiasm._model.updates import PARTS, Layer, role
from chiasm._translate.memory.corrections import Corrections
from chiasm._translate.memory.entries import Entry, EntryMaker
from chiasm._translate.memory.lookup import lost_placeholders
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, shared_length
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.new_words import widened
from chiasm.corpus.align.placeholders import tied
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.checks import warn_if_swapped, warn_of_copies
from chiasm.corpus.links import Links
from chiasm.decoder.features.sequences import text_of_units
from chiasm.grammar.extract.index import Index
from chiasm.lm.adaptation import factors
from chiasm.lm.models import load_lm
from chiasm.text.encoded import Text

GROWTH = 4
# A layer with fewer words takes no longer to rewrite than the program takes to start.
SMALL_WORDS = 30_000

Lines = tuple[StrPath, Sequence[str]]


def add_pairs(model: StrPath, source: Lines, target: Lines, threads: int | None) -> int:
    """Takes each side's name and lines, and says how many pairs it added."""
    with Folder.editing(model) as folder:
        pairs = _read(source, target, folder.entry_maker())
        with_pairs(folder, pairs, name_of(source[0]), threads).commit()
    return len(pairs)


def with_pairs(folder: Folder, pairs: list[Entry], name: str, threads: int | None) -> Folder:
    """The folder with these pairs aligned and merged into its newest layer."""
    known = saved_lexicon(folder)
    seen = [(s.vocabulary, s.language.frequencies) for s in (known.source, known.target)]
    warn_if_swapped(_texts(pairs), seen, name)
    warn_of_copies(_texts(pairs), (name, "its translations"))
    merged = {pair.key: pair for pair in _aligned(pairs, known, folder, threads)}

    return with_layer(folder, merged)


def with_layer(folder: Folder, merged: dict[int, Entry], removed: Collection[int] = ()) -> Folder:
    """Merges aligned pairs into the newest layers, down to the oldest that has a `removed` key."""
    layers, dropped = Layer.all_in(folder), set()
    while layers and (
        layers[-1].words < max(SMALL_WORDS, GROWTH * _words(merged))
        or any(any(layer.pairs.with_key(key)) for layer in layers for key in removed)
    ):
        # The merged layer's new checksum would hide any damage.
        folder.verify(role(len(layers) - 1, "pairs"))
        merged = {c.key: c for c in layers.pop().pairs} | merged
        dropped |= {role(len(layers), part) for part in PARTS}
    if not (merged := {key: pair for key, pair in merged.items() if key not in removed}):
        return folder.without(dropped)
    parts = _layer([*merged.values()], folder, layers)
    return folder.without(dropped).with_files({role(len(layers), p): parts[p] for p in parts})


def _read(source: Lines, target: Lines, entry_of: EntryMaker) -> list[Entry]:
    names = f"{name_of(source[0])} and {name_of(target[0])}"
    shared_length(*((name, list(map(str.strip, side))) for name, side in (source, target)))
    pairs, halves = [], []
    for number, (f, e) in enumerate(zip(source[1], target[1], strict=False), 1):
        if "\n" in f.strip() + e.strip() and not entry_of.source.is_prose:
            raise InputError(f"{names}: pair {number} has a line break. Give each line as a pair.")
        pair = entry_of(f.strip(), e.strip())
        if pair.target and entry_of.source.is_prose and (lost := lost_placeholders(f, e)):
            log.warning(f"{name_of(target[0])}:{number}: the translation lacks {', '.join(lost)}.")
        if pair.source.tokens and pair.target:
            pairs.append(pair)
        elif pair.source.tokens or pair.target:
            halves.append(number)
    if not pairs:
        raise InputError(
            f"{names} have no pair to add. "
            "Give one sentence a line, with its translation on the same line of the other."
        )
    if halves:
        log.warning(
            f"Skipped {len(halves):,} pairs with an empty side, the first at line {halves[0]}."
        )
    return pairs


def _aligned(
    pairs: Sequence[Entry], known: Lexicon, folder: Folder, threads: int | None
) -> Iterator[Entry]:
    source, target = folder.preprocessors()
    characters = source.has_characters, target.has_characters
    links = align(*_texts(pairs), threads=threads, known=known, characters=characters)
    for number, pair in enumerate(pairs):
        own = widened(links.sentence(number), pair.source.parts, pair.target, known)
        if source.masks_placeholders:
            spelled = pair.source.words, target.words(pair.text)
            own = tied(own, (pair.source.parts, pair.target), spelled)
        yield replace(pair, links=own)


def _layer(pairs: list[Entry], folder: Folder, older: Sequence[Layer]) -> dict[str, Writer]:
    pairs = sorted(pairs, key=lambda pair: pair.key)
    corpus = AlignedCorpus(*_texts(pairs), Links.of(pair.links for pair in pairs))
    trained, lexicon = Index.load(folder.file("index")), Lexicon.load(folder.file("aligner"))
    lms = [load_lm(folder.file("lm")), *(layer.factors for layer in older)]
    writers: dict[str, Writer] = {
        "index": Index.of(corpus, trained.limits, trained.sampling).save,
        "lm": factors(corpus.target, lms, lexicon.target.share).save,
        "aligner": Lexicon.of(corpus).save,
        "pairs": Corrections.of(pairs).save,
    }
    for units, lm in sequence_models(folder).items():
        lms = [lm, *(layer.sequences[units] for layer in older if units in layer.sequences)]
        writers[f"{units}_lm"] = factors(text_of_units(units, corpus), lms).save
    return writers


def _texts(pairs: Sequence[Entry]) -> tuple[Text, Text]:
    return Text.of(pair.source.parts for pair in pairs), Text.of(pair.target for pair in pairs)


def _words(pairs: dict[int, Entry]) -> int:
    return sum(len(pair.target) + 1 for pair in pairs.values())
