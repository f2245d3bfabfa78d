"""Learns which target stems each source word brings about, wherever they stand in the pair.

An aligner must put every word somewhere, so in a small corpus rare words collect the words round
them. The noisy-OR model (Pearl 1988, "Probabilistic Reasoning in Intelligent Systems") does not:
each source word causes a stem with a chance of its own, and a stem may also appear with no cause.
Invariant: a stem that one word explains gives the other words of its pair next to no credit.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, PairTable, Vocabulary
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text, spellings

Ids = NDArray[np.int32]
Numbers = NDArray[np.float64]

_STEM_LETTERS, _ITERATIONS, _BLOCK_WORDS = 5, 6, 4096
# EM visits this many pairs of words at most. The rest of the corpus counts by its links.
_MOST_MEETINGS = 20_000_000
_LEAST_CHANCE = 0.002
# A trigger that no link bears out must explain this many occurrences.
_LEAST_UNLINKED = 2.5
# A link moves only to a trigger with this chance and count, which is this many times as strong.
_SURE_CHANCE, _SURE_COUNT, _STRONGER = 0.3, 6, 10


@dataclass(frozen=True)
class Triggers:
    """The word `sources[n]` causes the stem `targets[n]` by `chances[n]`. They are in order.

    The counts are of the sentence pairs, of `size` in all, that have each source word or stem.
    """

    stem_of: Ids
    sources: Ids
    targets: Ids
    chances: Numbers
    links: Numbers
    source_counts: Numbers
    stem_counts: Numbers
    size: int

    @classmethod
    def learn(cls, corpus: AlignedCorpus) -> Self:
        stem_of, is_sampled = _stems(corpus), _sample(corpus)
        sample, rest = corpus.select(is_sampled), corpus.select(~is_sampled)
        bags = [
            (_Bags.of(b.source, b.source.words), _Bags.of(b.target, stem_of[b.target.words]))
            for b in sample.blocks(_BLOCK_WORDS)
        ]
        source_counts, stem_counts = np.zeros(len(corpus.source.vocabulary)), np.zeros(len(stem_of))
        for sources, stems in bags:
            np.add.at(source_counts, sources.ids, 1)
            np.add.at(stem_counts, stems.ids, 1)
        start = _first_chances(bags, _stem_links(sample, stem_of), source_counts, stem_counts)
        caused = _expected_counts(bags, start, source_counts, stem_counts, len(sample.source))
        caused.add(*_stem_links(rest, stem_of).to_arrays())
        source_counts += rest.source.counts()
        stem_counts += np.bincount(stem_of, rest.target.counts(), len(stem_of))
        f, e, counts = caused.to_arrays()
        links = _stem_links(corpus, stem_of).find(f, e)
        kept = np.flatnonzero((links > 0) | (counts >= _LEAST_UNLINKED))
        kept = kept[np.lexsort((e[kept], f[kept]))]
        chances = np.minimum(counts / (source_counts[f] + 1), 0.995)
        columns = f[kept], e[kept], chances[kept], links[kept].astype(np.float64)
        return cls(stem_of, *columns, source_counts, stem_counts, len(corpus.source))


def relinked(corpus: AlignedCorpus) -> AlignedCorpus:
    """Moves each target word's links to a source word that is a far likelier cause of it.

    Rules then keep a rare negation with its translation. A large corpus has no such need.
    """
    if not _sample(corpus).all():
        return corpus
    found = Triggers.learn(corpus)
    f, e, chances = found.sources, found.targets, found.chances
    is_sure = (chances >= _SURE_CHANCE) & (chances * found.source_counts[f] >= _SURE_COUNT)
    is_sure &= chances >= 4 * found.stem_counts[e] / found.size
    every, sure = _table(f, e, chances), _table(f[is_sure], e[is_sure], chances[is_sure])
    blocks = (_moved(b, found.stem_of, every, sure) for b in corpus.blocks(_BLOCK_WORDS))
    return replace(corpus, links=Links.of_blocks(links.as_block() for links in blocks))


def _moved(corpus: AlignedCorpus, stem_of: Ids, every: PairTable, sure: PairTable) -> Links:
    source, target = corpus.sides
    words, stems, (own, other) = source.words, stem_of[target.words], corpus.linked_positions()
    present = np.zeros(len(stems))
    np.maximum.at(present, other, every.find(words[own], stems[other]))
    numbers = target.sentence_numbers
    i, j = _meetings(source.sentence_numbers, numbers)
    chances = sure.find(words[i], stems[j])
    i, j, chances = (column[chances > _STRONGER * present[j]] for column in (i, j, chances))
    shares = [
        (at - text.starts[numbers[j]]) / text.lengths[numbers[j]]
        for at, text in ((i, source), (j, target))
    ]
    best = np.lexsort((abs(shares[0] - shares[1]), -chances))
    # A source word accounts for a stem once, and a target word gets one new link.
    uses = i << 32 | stems[j]
    best = best[~np.isin(uses[best], own << 32 | stems[other])]
    for key in j, uses:
        best = best[np.sort(np.unique(key[best], return_index=True)[1])]
    (new := np.full(len(stems), -2))[j[best]] = i[best]
    stays = new[other] < 0
    # A neighbour that would have no link left may be part of an idiom, as `il` is in `il y a`.
    stays |= (abs(new[other] - own) == 1) & ~np.isin(own, own[stays])
    i, j = np.append(own[stays], i[best]), np.append(other[stays], j[best])
    rows = numbers[j], i - source.starts[numbers[j]], j - target.starts[numbers[j]]
    return Links.of_rows(np.column_stack(rows), len(source))


class _Bags(NamedTuple):
    """The different words of each sentence: `ids[n]` is in sentence `numbers[n]`."""

    numbers: NDArray[np.int64]
    ids: Ids

    @classmethod
    def of(cls, text: Text, ids: Ids) -> Self:
        keys = np.unique((text.sentence_numbers << 32 | ids)[text.words >= FIRST_WORD])
        return cls(keys >> 32, keys.astype(np.int32))


def _first_chances(
    bags: Sequence[tuple[_Bags, _Bags]], links: PairTable, sources: Numbers, stems: Numbers
) -> PairTable:
    """EM starts from the links, and a little of how often two words meet."""
    met = PairTable()
    for source, target in bags:
        i, j = _meetings(source.numbers, target.numbers)
        met.add(source.ids[i], target.ids[j], np.ones(len(i), np.float32))
    f, e, counts = met.to_arrays()
    counts = links.find(f, e) + 0.2 * counts**2 / np.maximum(sources[f], stems[e])
    return _table(f, e, np.minimum(counts / (sources[f] + 1), 0.9))


def _expected_counts(
    bags: Sequence[tuple[_Bags, _Bags]],
    chances: PairTable,
    sources: Numbers,
    stems: Numbers,
    size: int,
) -> PairTable:
    """How often each word causes each stem, by EM. A stem's `leak` is its chance with no cause."""
    leaks = 0.3 * stems / size
    # A chance that has reached 0 stays there, so each iteration keeps fewer meetings.
    meetings: Iterable[Any]
    meetings = (_meetings(source.numbers, target.numbers) for source, target in bags)
    for _ in range(_ITERATIONS):
        caused, leaked, kept = PairTable(), np.zeros(len(stems)), []
        for (source, target), (i, j) in zip(bags, meetings, strict=True):
            alive = np.flatnonzero(own := chances.find(source.ids[i], target.ids[j]))
            i, j, own = i[alive], j[alive], own[alive]
            kept.append(np.array([i, j], np.int32))
            absent = np.exp(np.bincount(j, np.log1p(-own), len(target.ids)))
            present = 1 - absent * (1 - leaks[target.ids])
            caused.add(source.ids[i], target.ids[j], (own / present[j]).astype(np.float32))
            np.add.at(leaked, target.ids, leaks[target.ids] / present)
        f, e, counts = caused.to_arrays()
        chances = _table(f, e, np.minimum(counts / (sources[f] + 1), 0.995))
        leaks, meetings = np.minimum(leaked / size + 1e-7, 0.9), kept
    return caused


def _meetings(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    """Every pair of places at which two sorted arrays have the same number, as two rows."""
    starts = first.searchsorted(second)
    sizes = first.searchsorted(second, "right") - starts
    others = np.repeat(np.arange(len(second)), sizes)
    return np.stack([np.arange(len(others)) + (starts + sizes - sizes.cumsum())[others], others])


def _table(sources: Ids, stems: Ids, chances: Numbers) -> PairTable:
    kept = chances >= _LEAST_CHANCE
    (table := PairTable()).add(sources[kept], stems[kept], chances[kept].astype(np.float32))
    return table


def _stems(corpus: AlignedCorpus) -> Ids:
    """Each target word's first letters or its last, whichever unites more of a word's links."""
    words = [word.lower() for word in spellings(corpus.target.vocabulary)]
    sources, targets, _ = corpus.link_counts.to_arrays()
    choices = (
        np.array([*range(FIRST_WORD), *Vocabulary().add_all([w[cut] for w in words])], np.int32)
        for cut in (slice(_STEM_LETTERS), slice(-_STEM_LETTERS, None))
    )
    return min(choices, key=lambda ids: len(np.unique(np.int64(sources) << 32 | ids[targets])))


def _stem_links(corpus: AlignedCorpus, stem_of: Ids) -> PairTable:
    sources, targets, counts = corpus.link_counts.to_arrays()
    return _table(sources, stem_of[targets], counts.astype(np.float64))


def _sample(corpus: AlignedCorpus) -> NDArray[np.bool_]:
    meetings = max(int(corpus.source.lengths @ corpus.target.lengths), 1)
    return corpus.source.even_sample(len(corpus.source.words) * _MOST_MEETINGS // meetings)
