"""Erases training pairs from every file of a model.

Invariant: afterwards no file has a word that only those pairs had, and no language model an n-gram
that only they had. The other pairs keep their links, and the networks their parameters.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from chiasm._model.components import COMPONENTS, Erasure, Networks, components_in
from chiasm._model.corpora import Corpus, corpus_store, source_tokens, tokens_writer, writers_of
from chiasm._model.development import development_writers, stored_development_set
from chiasm._model.folder import Folder, Writer, discard_stages
from chiasm._model.removals import Place, Removals, hashes_of
from chiasm._model.updates import UpdateLayer, trained_identity
from chiasm._translate.memory.store import Store
from chiasm.base.errors import InputError, log
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.lm.pruning import without_ngrams_of
from chiasm.lm.table import NgramTable
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.encoded import Text, spellings
from chiasm.text.stored import with_only_words

# These are written again, unless nothing of them is left.
_OPTIONAL_ROLES = "dev.json", *(kind.role for kind in COMPONENTS)


def erased(folder: Folder, places: Collection[Place]) -> Folder:
    corpora, removals = Corpus.all_in(folder), Removals.of(folder)
    lines = {place[:2] for place in places}
    chosen = [~np.isin(c.index.lines, [n for name, n in lines if name == c.name]) for c in corpora]
    is_kept, whole = np.concatenate(chosen), reduce(add, (c.index.corpus() for c in corpora))
    if not is_kept.any():
        raise InputError(
            f"{folder.path} would have no training pair left, so nothing was removed. Delete it."
        )
    gone, kept = whole.select(~is_kept), whole.select(is_kept).compacted()
    tokens = reduce(add, source_tokens(folder, corpora)).select(is_kept).compacted()

    changed = {name for name, _ in lines}
    corpora = [
        replace(c, index=c.index.select(own)) if c.name in changed else c
        for c, own in zip(corpora, chosen, strict=True)
    ]
    writers = _component_writers(folder, corpora, gone, kept) | {"aligner": Lexicon.of(kept).save}
    writers |= _text_writers(folder, tokens, kept) | _pair_writers(folder, places)
    training = {**folder.settings["training"], "pairs": len(tokens)}
    settings = {**folder.settings, "training": training, "identity": trained_identity(folder)}
    folder = replace(folder.without(_OPTIONAL_ROLES), settings=settings).with_files(writers)
    discard_stages(folder.path)
    hidden = [place for place in removals.hidden if place[:2] not in lines]
    return Removals([*removals.erased, *sorted(p.hash for p in places)], hidden).saved_in(folder)


def without_unused_words(folder: Folder) -> Folder:
    """An erased pair's word stays in the preprocessors for as long as a correction has it."""
    corpora = Corpus.all_in(folder)
    tokens = reduce(add, source_tokens(folder, corpora)).compacted()
    whole = reduce(add, (corpus.index.corpus() for corpus in corpora)).compacted()
    return folder.with_files(_text_writers(folder, tokens, whole))


def _component_writers(
    folder: Folder, corpora: Sequence[Corpus], gone: AlignedCorpus, kept: AlignedCorpus
) -> dict[str, Writer]:
    corpora = [_without_ngrams(corpus, gone.target, kept.target) for corpus in corpora]
    source, target = ({*spellings(side.vocabulary)} for side in kept.sides)
    # A language model may know more words, from `--mono`.
    lms = (spellings(c.lm.ngrams.vocabulary) for c in corpora if isinstance(c.lm, NgramTable))
    erasure = Erasure(gone, kept, (source, target), target.union(*lms))
    components = components_in(folder)
    if any(isinstance(own, Networks) for own in components):
        log.warning(
            "The model's neural networks have learned from the removed text. It cannot be read in "
            "them, but it may still sway a translation. Train again for networks without it."
        )
    left = (type(own)(value) for own in components if (value := own.without(erasure)))
    return writers_of(corpora, left)


def _without_ngrams(corpus: Corpus, gone: Text, kept: Text) -> Corpus:
    if isinstance(corpus.lm, NgramTable):
        return replace(corpus, lm=without_ngrams_of(corpus.lm, gone, kept))
    if corpus.lm:
        log.warning("The model's KenLM file cannot be changed. Make it again if it has that text.")
    return corpus


def _text_writers(folder: Folder, tokens: Text, kept: AlignedCorpus) -> dict[str, Writer]:
    """The preprocessors keep the corrections' words too, so that their keys stay the same."""
    layers = [layer.index.texts for layer in UpdateLayer.all_in(folder)]
    sources, targets = (
        {word for text in texts for word in spellings(text.vocabulary)}
        for texts in zip((tokens, kept.target), *layers, strict=True)
    )
    before, after = (steps.to_json() for steps in folder.preprocessors())
    steps = {"source": with_only_words(before, sources), "target": with_only_words(after, targets)}
    writers: dict[str, Writer] = {"text.json": lambda p: p.write_text(json.dumps(steps), "utf-8")}
    if isinstance(splitter := folder.splitter(), CompoundSplitter):
        splitter = splitter.with_only_words({*sources, *spellings(kept.source.vocabulary)})
        writers["parts"] = splitter.save
    return writers | (
        {"tokens": tokens_writer(tokens, kept.source)} if "tokens" in folder.files else {}
    )


def _pair_writers(folder: Folder, places: Collection[Place]) -> dict[str, Writer]:
    """The files that hold pairs as they were written."""
    lines, hashes = {place[:2] for place in places}, {place.hash for place in places}
    writers: dict[str, Writer] = {}
    if store := corpus_store(folder):
        entries = (entry for entry in store if (entry.corpus, entry.line) not in lines)
        writers["memory"] = Store.of(entries, folder.preprocessors()[1].language).save
    sources, references = stored_development_set(folder) or ([], [[]])
    pairs, own = zip(sources, references[0], strict=True), folder.preprocessors()[0].conventions
    if kept := [(f, e) for f, e in pairs if hashes.isdisjoint(hashes_of(f, e or "", own))]:
        writers |= development_writers([f for f, _ in kept], [[e for _, e in kept]])
    return writers
