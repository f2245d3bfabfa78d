"""Minimum Bayes risk, and features that a user writes in Python."""

import math
from random import Random

import pytest
from sacrebleu.metrics import BLEU

from chiasm import InputError, Translator
from chiasm.decoder.search.mbr import expected_bleu

# No weight of LogProb makes every capital win.
CASES = "".join(
    f"[X] ||| {word} ||| {word} ||| LogProb=-1\n[X] ||| {word} ||| {word.upper()} ||| LogProb={p}\n"
    for word, p in zip("abcd", [-1.125, -0.5, -1.25, -0.5], strict=True)
)
SOURCES = ["a b c d", "d c b a a", "b b a c d c"]


def capitals(rule):
    return {"Capitals": sum(isinstance(s, str) and s.isupper() for s in rule.target)}


def capitals_of_each(translations):
    return [{"Capitals": sum(map(str.isupper, t.target_words))} for t in translations]


@pytest.fixture
def cases(write):
    return Translator.from_grammar(write("g", CASES), {"LogProb": 1, "PassThrough": -9})


@pytest.fixture(params=[{"rule_features": capitals}, {"reranker": capitals_of_each}])
def featured(request, cases):
    return cases.with_options(**request.param)


def test_a_feature_of_ones_own_is_weighed(featured, cases):
    assert featured.translate("a b").text == "a B"
    found = featured.with_options(weights={"Capitals": 1.25}).nbest("a b", 4, unique=True)
    assert [(t.text, t.features.get("Capitals"), t.score) for t in found] == [
        ("A B", 2, 0.875),
        ("a B", 1, -0.25),
        ("A b", 1, -0.875),
        ("a b", None, -2),
    ]
    assert "Capitals" not in cases.translate("a b").features


def test_a_feature_of_ones_own_is_tuned(featured):
    references = [source.upper() for source in SOURCES]
    tuned = featured.tune(SOURCES, [references], threads=2)
    assert tuned.weights["Capitals"] > 0
    assert [t.text for t in tuned.translate_all(SOURCES, threads=2)] == references


def test_rule_features_reach_the_forest(cases):
    forest = cases.with_options(rule_features=capitals, weights={"Capitals": 0.125}).forest("a")
    assert forest.expected_features()["Capitals"] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rule_features": lambda rule: {"F": math.nan}}, InputError, "finite"),
        ({"rule_features": lambda rule: 1 / 0}, ZeroDivisionError, "division"),
        ({"reranker": lambda found: [{"F": math.inf}] * len(found)}, InputError, "finite"),
        ({"reranker": lambda found: []}, InputError, "for each of"),
        ({"reranker": lambda found: [1.0] * len(found)}, InputError, "dict of features"),
    ],
)
def test_a_faulty_function_raises_in_the_caller(options, error, message, cases):
    with pytest.raises(error, match=message):
        list(cases.with_options(**options).translate_all(SOURCES, threads=2))


def test_mbr_prefers_the_consensus(run, write):
    options = {"p q r s": -1.0, "a b c d": -1.1, "a b c e": -1.2, "f b c d": -1.2}
    grammar = write(
        "g", "".join(f"[S] ||| w ||| {e} ||| LogProb={p}\n" for e, p in options.items())
    )
    assert run("translate", "--grammar", grammar, input="w").stdout == "p q r s\n"
    assert run("translate", "--grammar", grammar, "--mbr", input="w\n\nv").stdout == "a b c d\n\n\n"


@pytest.mark.parametrize("seed", range(20))
def test_against_one_sure_candidate_the_gain_is_sentence_bleu(seed):
    rng = Random(seed)
    sure, other = (["a", *rng.choices("abc", k=rng.randint(3, 8))] for _ in range(2))
    stats = BLEU(effective_order=True).sentence_score(" ".join(other), [" ".join(sure)])
    precisions = [(m + 1) / (n + 1) for m, n in zip(stats.counts, stats.totals, strict=True)]
    expected = [1, stats.bp * math.prod(precisions) ** 0.25]
    assert expected_bleu([sure, other], [0, -1000]) == pytest.approx(expected)
