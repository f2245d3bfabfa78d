"""The noisy-OR model against a plain EM, and the choice of held-out runs."""

import math
from collections import Counter, defaultdict
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from chiasm.corpus.align import triggers
from chiasm.corpus.align.triggers import Triggers, relinked
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.corpus.selection import strangest_runs
from chiasm.text.encoded import Text


def corpus_of(triples):
    sources, targets, links = zip(*triples, strict=True)
    return AlignedCorpus(Text.of(sources), Text.of(targets), Links.of(links))


def random_triples(rng, count):
    for _ in range(count):
        source = rng.choices("abcdefgh", k=rng.randint(1, 5))
        target = [word.upper() if rng.random() < 0.8 else rng.choice("WXYZ") for word in source]
        yield source, target, [(at, at) for at in range(len(source)) if rng.random() < 0.7]


def chances_in(corpus):
    """By a source word and a target word with that stem."""
    found, (source, target) = Triggers.learn(corpus), corpus.sides
    word_of = {stem: word for word, stem in enumerate(found.stem_of.tolist())}
    rows = zip(found.sources.tolist(), found.targets.tolist(), found.chances, strict=True)
    return {(source.vocabulary[f], target.vocabulary[word_of[e]]): p for f, e, p in rows}


def plain_em(triples):
    bags = [({*source}, {*target}) for source, target, _ in triples]
    sources, stems = (Counter(word for bag in bags for word in bag[side]) for side in (0, 1))
    met = Counter((f, e) for own, others in bags for f in own for e in others)
    links = Counter((f[i], e[j]) for f, e, own in triples for i, j in own)
    chances = {
        (f, e): min((links[f, e] + 0.2 * n**2 / max(sources[f], stems[e])) / (sources[f] + 1), 0.9)
        for (f, e), n in met.items()
    }
    leaks = {e: 0.3 * count / len(bags) for e, count in stems.items()}
    for _ in range(6):
        caused, leaked = defaultdict(float), defaultdict(float)
        for own, others in bags:
            for e in others:
                present = 1 - (1 - leaks[e]) * math.prod(1 - chances[f, e] for f in own)
                leaked[e] += leaks[e] / present
                for f in own:
                    caused[f, e] += chances[f, e] / present
        chances = {(f, e): count / (sources[f] + 1) for (f, e), count in caused.items()}
        leaks = {e: count / len(bags) for e, count in leaked.items()}
    return {pair: chances[pair] for pair in met if links[pair] or caused[pair] >= 2.5}


@pytest.mark.parametrize("seed", range(10))
def test_the_chances_are_those_of_a_plain_em_in_any_blocks(seed):
    triples = [*random_triples(Random(seed), 60)]
    with patch.multiple(triggers, _LEAST_CHANCE=1e-30, _BLOCK_WORDS=7 + 20 * seed):
        assert chances_in(corpus_of(triples)) == pytest.approx(plain_em(triples), abs=1e-3)


def test_pairs_outside_the_sample_count_by_their_links():
    triples = [*random_triples(Random(0), 200), *[(["rare"], ["selten"], [(0, 0)])] * 3]
    with patch.object(triggers, "_MOST_MEETINGS", 10):
        assert chances_in(corpus := corpus_of(triples))["rare", "selten"] == 3 / (3 + 1)
        assert relinked(corpus) is corpus


@pytest.mark.parametrize("spell", ["{}{}", "{1}{0}"], ids=["suffixes", "prefixes"])
def test_forms_share_a_stem_at_whichever_end_it_is(spell):
    forms = [(stem, spell.format(stem, affix)) for stem in ("kitab", "somol") for affix in "aeiou"]
    found = Triggers.learn(corpus_of(([f], [e], [(0, 0)]) for f, e in forms))
    assert len(found.sources) == 2


def test_a_link_moves_from_a_rare_word_to_the_sure_cause():
    rng, words = Random(0), [f"w{number}" for number in range(30)]
    triples = [(own := rng.sample(words, 3), own, [(0, 0), (1, 1), (2, 2)]) for _ in range(300)]
    triples += [(["nicht", word], ["not", word], [(0, 0), (1, 1)]) for word in words]
    stray = ["nicht", "w1", "rare"], ["not", "w1", "seldom"], [(1, 1), (2, 0), (2, 2)]
    idiom = ["nicht", "w2"], ["not"], [(1, 0)]
    *same, moved, kept = relinked(corpus_of([*triples, stray, idiom])).links.sentences()
    assert same == [links for _, _, links in triples]
    assert (moved, kept) == ([(0, 0), (1, 1), (2, 2)], [(0, 0), (1, 0)])


def test_the_held_out_runs_are_those_with_no_parallels():
    rng = Random(0)
    gospel, letter = ([rng.choices(range(50), k=8) for _ in range(n)] for n in (225, 50))
    words = [[number] for number in range(100, 150)]
    text = Text.of([*map(str, line)] for line in [*gospel[:220], *letter, *gospel[:220], *words])
    with patch("chiasm.corpus.selection._COMPARED_RUNS", 100):
        assert strangest_runs(text, np.arange(len(text)), 50).tolist() == [*range(220, 270)]
    assert len(strangest_runs(text, np.arange(3), 1)) == 1
