"""Pairs the sentences of documents and their translations.

As in Moore (2002) and Braune and Fraser (2010), a first pass finds sure pairs by little more than
lengths, the word aligner learns from those, and later passes use its links. All the documents
share what is learned.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END, PairTable
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.band import REACH, Band, Ints, longest_chain
from chiasm.corpus.align.bead_model import BeadModel, Passage, Side
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.model import stem
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.text.encoded import Text, ids_in
from chiasm.text.segmentation import UNSPACED

# A document's sentences, and its translation's.
Bitext = Sequence[Sequence[Passage]]

# A long text has enough sure pairs sooner.
_PASSES, _PASSES_IF_LONG = 5, 3
# Beads this likely are learned from, and the next pass searches this many sentences round them.
_SURE, _MARGIN = 0.8, 4
# A long document is searched this many sentences at a time. The last few are searched again.
_WINDOW, _OVERLAP = 2000, 300
# The word aligner learns from a sample of this many words, in pairs of up to this length.
_MOST_WORDS, _LONGEST_PAIR = 400_000, 150
# Each sign of a script without spaces is a token.
_TOKEN = regex.compile(rf"(?V1)\d+|[\p{{L}}\p{{M}}--[{UNSPACED}\p{{Line_Break=SA}}]]+|[^\s.,]")


class Bead(NamedTuple):
    """The numbers of sentences that translate each other, and the chance that this is just so.

    `score` is the log odds that the bead is no accident.
    """

    source: range
    target: range
    confidence: float
    score: float

    @property
    def is_pair(self) -> bool:
        return bool(self.source and self.target)


class _Path(NamedTuple):
    """Bead n goes from the corner `beads[n, 0]` to `beads[n, 1]`."""

    beads: Ints
    confidences: NDArray[np.float32]
    scores: NDArray[np.float32]

    @classmethod
    def joined(cls, paths: Iterable[Self]) -> Self:
        nothing = np.zeros((0, 2, 2), np.int64), *np.zeros((2, 0), np.float32)
        return cls(*map(np.concatenate, zip(nothing, *paths, strict=True)))

    @property
    def sure_pairs(self) -> Ints:
        is_pair = (self.beads[:, 1] > self.beads[:, 0]).all(axis=1)
        return np.asarray(self.beads[is_pair & (self.confidences > _SURE)])

    def listed(self, corner: Ints) -> list[Bead]:
        rows = zip(
            (self.beads - corner).tolist(),
            self.confidences.tolist(),
            self.scores.tolist(),
            strict=True,
        )
        return [Bead(range(a, c), range(b, d), round(p, 3), s) for ((a, b), (c, d)), p, s in rows]


def align_sentences(
    bitexts: Sequence[Bitext], threads: int | None = None, known: Lexicon | None = None
) -> list[list[Bead]]:
    """Each side of each must have a sentence. `known` has the word links of earlier text."""
    passages = [[own for bitext in bitexts for own in bitext[side]] for side in (0, 1)]
    corners = np.cumsum([(0, 0), *([*map(len, bitext)] for bitext in bitexts)], axis=0)
    words = Text.of([*_TOKEN.findall(own.text.lower()), *own.codes] for own in chain(*passages))
    stems = words.compacted(_stem).split(corners[-1])
    sides = [Side(*own) for own in zip(passages, stems, strict=True)]
    whole, anchors, margin = _Path.joined([]), _rare_words(words.split(corners[-1])), REACH
    for number in range(_PASSES if len(words.words) < _MOST_WORDS else _PASSES_IF_LONG):
        model = BeadModel(sides, whole.beads, *_links(stems, whole.sure_pairs, known, threads))
        search = partial(_searched, model, anchors, margin)
        found = map_in_order(search, pairwise(corners), threads if bitexts[1:] else 1)
        paths = [*progress(found, f"Pairing sentences, pass {number + 1}", len(bitexts), "file")]
        anchors, margin = (whole := _Path.joined(paths)).sure_pairs[:, 0], _MARGIN
    return [path.listed(corner) for path, corner in zip(paths, corners, strict=False)]


def _searched(model: BeadModel, anchors: Ints, margin: int, corners: tuple[Ints, Ints]) -> _Path:
    """One document's path. The `anchors` are sorted by their rows."""
    (at, end), parts = corners, list[_Path]()
    anchors = anchors[slice(*anchors[:, 0].searchsorted([at[0], end[0]]))]
    anchors = longest_chain(anchors[((anchors > at) & (anchors < end)).all(axis=1)])
    while (at < end).any():
        ahead, rows = np.vstack([at, anchors[(anchors > at).all(axis=1)], end]), end[0] - at[0] + 1
        band = Band.through(ahead - at, min(rows, _WINDOW), margin)
        path = _Path(*model.best_path(band, at))
        is_kept = (rows <= _WINDOW) | (path.beads[:, 0, 0] < at[0] + _WINDOW - _OVERLAP)
        parts.append(_Path(path.beads[is_kept], path.confidences[is_kept], path.scores[is_kept]))
        at = parts[-1].beads[-1, 1]
    return _Path.joined(parts)


def _rare_words(texts: Sequence[Text]) -> Ints:
    """The pairs of sentences that share a word which each side has once, such as a name."""
    is_rare = (texts[0].counts() == 1) & (texts[1].counts() == 1)
    is_rare[:FIRST_WORD] = False
    places = [np.flatnonzero(is_rare[text.words]) for text in texts]
    by_word = (own[np.argsort(text.words[own])] for text, own in zip(texts, places, strict=True))
    found = np.column_stack(
        [t.sentence_numbers[own] for t, own in zip(texts, by_word, strict=True)]
    )
    return found[np.argsort(found[:, 0])]


def _links(
    stems: Sequence[Text], pairs: Ints, known: Lexicon | None, threads: int | None
) -> tuple[PairTable, list[Ints]]:
    """How often two stems are linked in these pairs, and how often each occurs there."""
    vocabulary, links = stems[0].vocabulary, PairTable()
    seen = [np.zeros(len(vocabulary), np.int64)] * 2
    pairs = pairs[:: 1 + len(stems[0].words) // _MOST_WORDS]
    spans = np.stack([text.starts[pairs[:, :, n]] for n, text in enumerate(stems)])
    sizes = np.diff(spans)[..., 0] - np.diff(pairs, axis=1)[:, 0].T
    if (spans := spans[:, ((sizes > 0) & (sizes < _LONGEST_PAIR)).all(axis=0)]).size:
        source, target = map(_joined, stems, spans)
        links = AlignedCorpus(source, target, align(source, target, threads=threads)).link_counts
        seen = [source.counts(), target.counts()]
    if known:
        sides = known.source, known.target
        ids = [ids_in(side.vocabulary, lambda w: vocabulary.find(_stem(w))) for side in sides]
        sources, targets = ids[0][known.sources], ids[1][known.targets]
        shared = (sources > 0) & (targets > 0)
        links.add(sources[shared], targets[shared], known.links[shared])
        for n, side in enumerate(sides):
            seen[n] = seen[n] + np.bincount(ids[n], side.language.frequencies, len(vocabulary))
    return links, seen


def _joined(text: Text, spans: Ints) -> Text:
    """Each span of words as one sentence."""
    words = np.concatenate([text.words[start:end] for start, end in spans.tolist()])
    is_kept = words != SENTENCE_END
    is_kept[np.diff(spans)[:, 0].cumsum() - 1] = True
    return Text(text.vocabulary, words[is_kept])


def _stem(token: str) -> str:
    """Numbers and codes stay whole."""
    return (token[0].isalpha() and stem(token)) or token
