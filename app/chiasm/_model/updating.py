"""Adds sentence pairs to a model folder, reading and rewriting little but the newest layer.

Layers merge as in a log-structured tree (O'Neil et al. 1996). Invariant: each holds at least
`GROWTH` times the words of the next, so there are few, and a large one is seldom rewritten.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._model.aligning import saved_lexicon
from chiasm._model.components import SEQUENCE_MODELS
from chiasm._model.folder import Folder, Writer
from chiasm._model.updates import UpdateLayer, role
from chiasm._translate.memory.entries import Entry
from chiasm._translate.memory.store import Store
from chiasm.base.errors import InputError, log
from chiasm.corpus.align.aligner import align, alignable
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.new_words import link_unseen_words
from chiasm.corpus.align.placeholders import tied
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.checks import warn_if_swapped, warn_of_copies
from chiasm.corpus.links import Links
from chiasm.decoder.features.sequences import text_of_units
from chiasm.formats.dictionary import is_word_list
from chiasm.formats.parallel_text import SENSE, Pair
from chiasm.grammar.extract.index import Index
from chiasm.lm.adaptation import factors
from chiasm.lm.models import load_lm
from chiasm.text.encoded import Text
from chiasm.text.placeholders import lost_placeholders

GROWTH = 4
# A layer with fewer words takes little longer to rewrite than an empty one.
SMALL_WORDS = 300
_LONGEST_HEADWORD = 4


@dataclass(frozen=True)
class _Batch:
    """Corrections, oldest first, each with its sentence pair in `corpus`."""

    entries: Sequence[Entry]
    corpus: AlignedCorpus

    @classmethod
    def of(cls, layer: UpdateLayer) -> Self:
        entries, corpus = sorted(layer.store, key=lambda entry: entry.line), layer.index.corpus()
        if len(entries) != len(corpus.source):
            raise InputError("The model's corrections are damaged. Copy the model again.")
        return cls(entries, corpus)

    def where(self, is_kept: Callable[[Entry], bool]) -> Self:
        chosen = np.array(list(map(is_kept, self.entries)), bool)
        return type(self)(list(compress(self.entries, chosen)), self.corpus.select(chosen))

    def after(self, older: Self) -> Self:
        """Both, without the older corrections that these replace."""
        keys, own = {e.key for e in self.entries}, {e.identity for e in self.entries}
        older = older.where(lambda entry: entry.key not in keys or entry.identity not in own)
        return type(self)([*older.entries, *self.entries], older.corpus + self.corpus)


def with_pairs(
    folder: Folder, pairs: Sequence[Pair], name: str, threads: int | None
) -> tuple[Folder, int]:
    """Also says how many pairs it added. `name` says where they come from."""
    source, target = folder.preprocessors()
    entries, halves = dict[object, Entry](), []
    for number, pair in enumerate(pairs, 1):
        where = pair.origin or f"Pair {number}"
        if "\n" in pair.source + pair.target and not (source.is_prose or pair.origin):
            raise InputError(f"{where} has a line break. Give each line as a pair.")
        if not (pair.source and pair.target):
            halves += [number] * bool(pair.source or pair.target)
            continue
        lost = lost_placeholders(pair.source, pair.target) if source.is_prose else []
        if lost := lost[
            len(pair.context.numbers) == 1 :
        ]:  # A form for one number may spell it out.
            log.warning(f"{where}: the translation lacks {', '.join(lost)}.")
        entries.pop(key := (pair.source, pair.context, pair.context == SENSE and pair.target), None)
        entries[key] = Entry.of(pair, source)
    if not any(source.words(e.source) and target.words(e.target) for e in entries.values()):
        raise InputError(
            f"{name}: there is no pair to add. "
            "Give one sentence a line, with its translation on the same line of the other."
        )
    if halves:
        log.warning(
            f"Skipped {len(halves):,} pairs with an empty side, the first at line {halves[0]}."
        )
    return with_entries(folder, [*entries.values()], name, threads), len(entries)


def with_entries(
    folder: Folder, entries: Sequence[Entry], name: str, threads: int | None
) -> Folder:
    """The folder with these corrections aligned and merged into its newest layers."""
    return _merged(folder, _Batch(entries, _aligned(folder, entries, name, threads)), ())


def without_corrections(folder: Folder, removed: Collection[Entry]) -> Folder:
    nothing = AlignedCorpus(Text.of([]), Text.of([]), Links.of([]))
    return _merged(folder, _Batch([], nothing), removed)


def _aligned(
    folder: Folder, entries: Sequence[Entry], name: str, threads: int | None
) -> AlignedCorpus:
    """Analyses the pairs as the training text was. One with no words on a side gets no links."""
    (before, after), parts_of = folder.preprocessors(), folder.parts_of()
    sources = [before.analyse(before.markup(entry.source).text, parts_of) for entry in entries]
    targets = [after.words(entry.target) for entry in entries]
    units = [(f.parts, [*map(after.unit, e)]) for f, e in zip(sources, targets, strict=True)]
    texts = Text.of(f for f, _ in units), Text.of(e for _, e in units)
    known = saved_lexicon(folder, *texts)
    seen = [(side.vocabulary, side.language.frequencies) for side in (known.source, known.target)]
    warn_if_swapped(texts, seen, name)
    warn_of_copies(texts, (name, "its translations"))
    usable, characters = alignable(*texts), (before.has_characters, after.has_characters)
    selected = (text.select(usable) for text in texts)
    links = align(*selected, threads=threads, known=known, characters=characters).spread(usable)
    rows = [
        link_unseen_words(own, *pair, known)
        for own, pair in zip(links.sentences(), units, strict=True)
    ]
    if before.masks_placeholders:
        spelled = zip((sentence.words for sentence in sources), targets, strict=True)
        rows = list(map(tied, rows, units, spelled))
    return AlignedCorpus(*texts, Links.of(rows))


def _merged(folder: Folder, batch: _Batch, removed: Collection[Entry]) -> Folder:
    """Merges down to the oldest layer with a removed source, so that no replaced pair returns."""
    layers, keys = UpdateLayer.all_in(folder), {entry.key for entry in removed}
    deepest = (n for n, layer in enumerate(layers) if any(map(layer.store.with_key, keys)))
    kept = next(deepest, len(layers))
    while layers and (
        len(layers) > kept
        or layers[-1].words < max(SMALL_WORDS, GROWTH * len(batch.corpus.target.words))
    ):
        batch = batch.after(_Batch.of(layers.pop()))
        folder = folder.without([r for r in folder.files if r.startswith(role(len(layers), ""))])
    if not (batch := batch.where(lambda entry: entry not in removed)).entries:
        return folder
    parts = _layer(batch, folder, layers)
    return folder.with_files({role(len(layers), part): write for part, write in parts.items()})


def _is_running_text(entries: Sequence[Entry], folder: Folder) -> NDArray[np.bool_]:
    """A word list lacks function words, so a language model adapted to it would drop them."""
    lengths = [len(entry.source.split()) for entry in entries]
    has_list = folder.preprocessors()[0].is_prose and is_word_list(lengths)
    return np.array(lengths) > (_LONGEST_HEADWORD if has_list else -1)


def _layer(batch: _Batch, folder: Folder, older: Sequence[UpdateLayer]) -> dict[str, Writer]:
    corpus, trained = batch.corpus.compacted(), folder.loaded(Index.load, "index")
    entries = (entry._replace(line=line) for line, entry in enumerate(batch.entries, 1))
    lms = [folder.loaded(load_lm, "lm"), *(layer.factors for layer in older)]
    share = folder.loaded(Lexicon.load, "aligner").target.share
    text = corpus.select(_is_running_text(batch.entries, folder)).compacted()
    writers: dict[str, Writer] = {
        "pairs": Store.of(entries, folder.preprocessors()[1].language).save,
        "index": Index.of(corpus, trained.limits, trained.sampling).save,
        "lm": factors(text.target, lms, share).save,
    }
    for kind in (kind for kind in SEQUENCE_MODELS if kind.role in folder.files):
        lms = [kind.load(folder).value, *(o.sequences[kind] for o in older if kind in o.sequences)]
        writers[kind.role] = factors(text_of_units(kind.units, text), lms).save
    return writers
