"""Extraction against Chiang's definition, tried on every pair of spans."""

import math
import re
from collections import Counter, defaultdict
from itertools import product
from random import Random
from statistics import mean

import pytest

import chiasm
from chiasm import Translator
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.search import Search
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.system import Grammar, PassThrough, System, glue
from chiasm.grammar.extract.bitext import Limits
from chiasm.grammar.extract.extraction import indexed_rules
from chiasm.grammar.extract.index import Index, Sampling
from chiasm.text.encoded import Text

from support.extraction import (
    as_options,
    as_text,
    phrase_pairs,
    random_corpus,
    random_limits,
    rule_uses,
    spell,
)

NEGATION = "je ne veux pas travailler", "i do not want to work", "0-0 1-1 1-2 2-3 2-4 3-2 4-5"
LIMIT_NAMES = "max_span", "max_symbols", "max_nonterminals", "tight"
NO_SAMPLING = Sampling(occurrences=10**6, tries=10**6, rules=10**6)


@pytest.fixture
def extract(run, write):
    def extract(source, target, links, *options):
        files = write("source", source), write("target", target), write("links", links)
        return read_rules(run("extract", *files, "--threads", 1, *options).stdout)

    return extract


def read_rules(text):
    """From (source, target) to features."""
    rows = [line.split(" ||| ") for line in text.splitlines()]
    rules = {
        (source, target): {n: float(v) for n, v in (f.split("=") for f in features.split())}
        for _, source, target, features, _ in rows
    }
    assert len(rules) == len(rows)
    return rules


def word_costs(corpus):
    """For each target word of each pair, -log10 of its mean probability given its source words."""

    def partners(source, links, j):
        return [source[i] for i, k in links if k == j] or [None]

    joint = Counter(
        (f, e) for s, t, links in corpus for j, e in enumerate(t) for f in partners(s, links, j)
    )
    for source, _, links in corpus:
        joint.update((f, None) for i, f in enumerate(source) if i not in dict(links))
    totals = Counter(f for f, _ in joint.elements() if f)
    totals[None] = sum(count for (f, _), count in joint.items() if f is None)
    return [
        [
            -math.log10(mean(joint[f, e] / totals[f] for f in partners(s, links, j)))
            for j, e in enumerate(t)
        ]
        for s, t, links in corpus
    ]


def expected_rules(corpus, limits):
    """A rule counts once for each place where its source words stand."""
    places, costs = defaultdict(set), defaultdict(list)
    target_costs = word_costs(corpus)
    source_costs = word_costs([(t, s, [(j, i) for i, j in links]) for s, t, links in corpus])
    for n, pair in enumerate(corpus):
        for rule, own_source, own_target, _ in rule_uses(*pair, limits):
            places[rule].add((n, own_source))
            e_given_f = sum(target_costs[n][j] for j in own_target)
            costs[rule].append((e_given_f, sum(source_costs[n][i] for i in own_source)))
    sources, targets = Counter(), Counter()
    for (source, target), found in places.items():
        sources[source] += len(found)
        targets[target.replace("2", "1")] += len(found)
    return {
        (source, target): (
            {
                "EgivenF": math.log10(sources[source] / len(found)),
                "FgivenE": math.log10(targets[target.replace("2", "1")] / len(found)),
                "CountEF": math.log10(1 + len(found)),
                "IsSingletonF": sources[source] == 1,
                "IsSingletonFE": len(found) == 1,
            },
            costs[source, target],
        )
        for (source, target), found in places.items()
    }


def test_the_seven_phrase_pairs_of_a_negation(extract):
    assert set(extract(*NEGATION, "--phrases-only")) == {
        ("je", "i"),
        ("veux", "want to"),
        ("travailler", "work"),
        ("ne veux pas", "do not want to"),
        ("ne veux pas travailler", "do not want to work"),
        ("je ne veux pas", "i do not want to"),
        NEGATION[:2],
    }
    assert ("ne [X,1] pas", "do not [X,1]") in extract(*NEGATION)


@pytest.mark.parametrize("seed", range(60))
def test_rules_and_features_follow_the_definition(seed, extract):
    rng = Random(seed)
    corpus, limits = random_corpus(rng), random_limits(rng)
    found, expected = extract(*as_text(corpus), *as_options(limits)), expected_rules(corpus, limits)
    assert found.keys() == expected.keys()
    for rule, (features, costs) in expected.items():
        values = defaultdict(float, found[rule])
        assert all(abs(values[name] - value) < 1e-4 for name, value in features.items()), rule
        lexical = values["LexEgivenF"], values["LexFgivenE"]
        assert any(math.dist(lexical, pair) < 1e-4 for pair in costs), rule
        assert sum(lexical) < min(map(sum, costs)) + 1e-4, rule


@pytest.mark.parametrize("seed", range(10))
def test_phrases_only_gives_every_phrase_pair(seed, extract):
    corpus = random_corpus(Random(seed))
    assert set(extract(*as_text(corpus), "--phrases-only")) == {
        (spell(source, f, [])[0], spell(target, e, [])[0])
        for source, target, links in corpus
        for f, e in phrase_pairs(source, target, links, Limits())
    }


def can_apply(symbols, words):
    if not symbols or not words:
        return not symbols and not words
    sizes = range(1, len(words) + 1) if "[" in symbols[0] else [1] * (symbols[0] == words[0])
    return any(can_apply(symbols[1:], words[size:]) for size in sizes)


@pytest.mark.parametrize("seed", range(20))
def test_a_filter_keeps_the_rules_that_can_apply_unchanged(seed, extract, write):
    rng = Random(seed)
    text, limits = as_text(random_corpus(rng)), random_limits(rng)
    lines = [rng.choices("abcq", [3, 3, 3, 1], k=rng.randint(0, 6)) for _ in range(2)]
    stretches = [
        w[i : i + n + 1] for w in lines for i, n in product(range(6), range(limits.max_span))
    ]
    wanted = write("wanted", "".join(" ".join(words) + "\n" for words in lines))
    assert extract(*text, *as_options(limits), "--for", wanted) == {
        rule: features
        for rule, features in extract(*text, *as_options(limits)).items()
        if any(can_apply(rule[0].split(), words) for words in stretches)
    }


@pytest.mark.parametrize("seed", range(30))
def test_the_index_without_sampling_equals_extraction(seed, extract, run, tmp_path):
    rng = Random(seed)
    parts = 40 if seed < 3 else 2  # A word's places are tested in blocks of 64.
    corpus, limits = [p for _ in range(parts) for p in random_corpus(rng)], random_limits(rng)
    extracted = extract(*as_text(corpus), *as_options(limits))
    files = [tmp_path / name for name in ("source", "target", "links")]
    source, target = map(Text.read, files[:2])
    links = Links.read(files[2], source, target, files[0])
    index = Index.of(AlignedCorpus(source, target, links), limits, NO_SAMPLING)
    for features in extracted.values():
        features.pop("FgivenE", None)
    assert read_rules("".join(indexed_rules(index, threads=1))) == extracted

    # The parser reaches rules by another way than the listing does.
    options = {name: getattr(limits, name) for name in LIMIT_NAMES}
    chiasm.extract(*files, tmp_path / "grammar", **options, threads=1)
    weights = {"CountEF": 1, "EgivenFCoherent": -1}
    grammars = [Grammar(index.rules, limits.max_span), glue()]
    on_demand = Translator(
        Pipeline(Search(Decoder(System(grammars, weights, pass_through=PassThrough()))))
    )
    from_text = Translator.from_grammar(tmp_path / "grammar", weights, max_span=limits.max_span)
    for words in corpus[0][0], rng.choices("abc", k=6):
        one, other = (t.forest(" ".join(words)) for t in (on_demand, from_text))
        assert (one.count(), one.log_z) == (other.count(), pytest.approx(other.log_z, abs=1e-3))


def test_the_features_of_a_rules_shape_and_of_its_places():
    source = Text.of(line.split() for line in ["a b u c"] * 3 + ["b", "b"])
    target = Text.of(line.split() for line in ["z y v v x"] * 3 + ["w", "w"])
    links = Links.of([[(0, 4), (1, 1), (3, 0)]] * 3 + [[(0, 0)], []])
    index = Index.of(
        AlignedCorpus(source, target, links), Limits(tight=True, shapes=True), NO_SAMPLING
    )
    rules = read_rules("".join(indexed_rules(index, threads=1)))
    names = "UnlinkedF", "UnlinkedE", "Reordering", "Rules", "TwoGaps", "IsRareFE"
    for rule, shape in {
        ("a b u c", "z y v v x"): [1, 2, 0, 1, 0, 0],
        ("[X,1] b", "y v v [X,1]"): [0, 2, 1, 1, 0, 0],
        ("[X,1] b u [X,2]", "[X,2] y v v [X,1]"): [1, 2, 1, 1, 1, 0],
        ("b", "w"): [0, 0, 0, 1, 0, 1],
    }.items():
        assert [rules[rule][name] for name in names] == shape, rule
    # Of the five places of b, three give y, one gives w, and the unlinked one gives no rule.
    found = [10 ** rules["b", "y"][name] for name in ("EgivenF", "EgivenFCoherent", "SampleCountF")]
    assert found == pytest.approx([4 / 3, 5 / 3, 1 + 5])


def test_a_rule_keeps_the_links_of_its_words(run, write):
    rules = run("extract", *(write(f"{n}", text) for n, text in enumerate(NEGATION))).stdout
    (rule,) = (line for line in rules.splitlines() if "||| ne [X,1] pas |||" in line)
    assert rule.endswith("||| 0-0 0-1 2-1")


def test_threads_do_not_change_the_grammar(run, write):
    rng = Random(0)
    corpus = [pair for _ in range(150) for pair in random_corpus(rng)]
    files = [write(f"{n}", text) for n, text in enumerate(as_text(corpus))]
    one, four = (run("extract", *files, "--tight", "--threads", n).stdout for n in (1, 4))
    assert one == four
    assert read_rules(one).keys() == expected_rules(corpus, Limits(tight=True)).keys()


def test_unlinked_words_at_the_edge_stay_inside_their_sentence(extract):
    phrases = extract("a b\nc\n", "x y z\nw\n", "0-0 1-1\n0-0\n", "--phrases-only")
    assert set(phrases) == {
        *(("a", "x"), ("b", "y"), ("b", "y z")),
        *(("a b", "x y"), ("a b", "x y z"), ("c", "w")),
    }


def test_the_grammar_of_a_long_pair_grows_linearly(extract):
    def size(length):
        lines = (
            " ".join(form.format(n) for n in range(length)) for form in ("f{}", "e{}", "{0}-{0}")
        )
        return len(extract(*lines, "--max-span", 6))

    short, longer = size(20), size(21)
    assert size(500) == short + 480 * (longer - short)


@pytest.mark.parametrize(
    ("target", "links", "message"),
    [
        ("x\ny\n", "0-0\n0-1\n", r"links:2: .*0-1"),
        ("x\ny\n", "0-0\nzero\n", r"links:2: .*zero"),
        ("x\ny\n", "0-0\n", r"source has 2 lines but .*links has 1"),
        ("x\n", "0-0\n0-0\n", r"source.* 2 .*target.* 1"),
        (b"x\ncaf\xe9\n", "0-0\n0-0\n", r"target:2: .*UTF-8"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(target, links, message, run, write, tmp_path):
    files = write("source", "a\nb\n"), write("target", target), write("links", links)
    result = run("extract", *files, "-o", tmp_path / "grammar", status=2)
    assert re.search(message, result.stderr)
    assert not (tmp_path / "grammar").exists()
