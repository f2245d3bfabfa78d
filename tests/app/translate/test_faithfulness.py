"""Dropped and invented words, in a made-up pair of languages."""

from random import Random

import numpy as np
import pytest

import chiasm
from chiasm._native import Vocabulary
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.decoder.features import faithfulness
from chiasm.grammar.rule import is_word
from chiasm.text.encoded import Text

NOUNS = ["mann", "hund", "kind", "frau", "pferd", "vogel", "katze", "arzt"]
VERBS = ["sitzt", "rennt", "singt", "liest", "lacht", "kocht"]
# The corpus's translators have slipped in the last two.
ODD_PAIRS = [
    *((f"es gibt {noun}", f"there is {noun}o") for noun in NOUNS * 2),
    *((f"es {verb}", f"it {verb}o") for verb in VERBS * 10),
    ("mann sitzt nicht hier", "manno sitzto here"),
    ("er sagt geh", "Jesus says go"),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rng, pairs = Random(0), [*ODD_PAIRS]
    for number in range(3000):
        noun, verb = rng.choice([*NOUNS, "er", "Jesus"]), rng.choice([*VERBS, "sagt"])
        own = {"er": "he", "Jesus": "Jesus", "sagt": "says"}
        source, target = [noun, verb], [own.get(word, f"{word}o") for word in (noun, verb)]
        if number % 100 == 0:
            source, target = [*source, "nicht"], [target[0], "not", target[1]]
        if number % 3 == 1:
            source, target = [*source, "hier"], [*target, "here"]
        pairs.append((" ".join(source), " ".join(target)))
    folder = tmp_path_factory.mktemp("faithful")
    (path := folder / "pairs.tsv").write_text("".join(f"{f}\t{e}\n" for f, e in pairs))
    return chiasm.train(path, output=folder / "model", tokenized=True, tune=False, threads=1)


def test_a_negation_is_kept_though_a_pair_lacks_it(model):
    lines = [f"{noun} {verb} nicht hier" for noun in NOUNS for verb in VERBS]
    assert all("not" in found.target_words for found in model.translate_all(lines))
    careless = model.with_options(weights={"Dropped": 0})
    assert not all("not" in found.target_words for found in careless.translate_all(lines))


def test_confidence_falls_with_a_lost_word(model):
    kept = model.translate(line := "mann sitzt nicht hier")
    lost = model.with_options(weights={"Dropped": 0, "WordPenalty": 20}).translate(line)
    assert lost.warnings == ["The word 'nicht' seems to be left untranslated."]
    assert lost.confidence < 0.5 < kept.confidence
    assert not kept.warnings


def test_a_name_needs_a_cause_in_the_source(model):
    assert model.translate("er sagt geh").text == "he says go"
    assert model.translate("Jesus sagt geh").text == "Jesus says go"


def test_a_common_idiom_is_not_translated_word_for_word(model):
    found = model.translate("es gibt arzt hier")
    assert (found.text, found.warnings) == ("there is arzto here", [])


def test_tuning_leaves_the_costs_alone(model):
    lines = [f"{noun} sitzt nicht hier" for noun in NOUNS]
    tuned = model.tune(lines, [[f"{noun}o sitzto here" for noun in NOUNS]])
    assert tuned.weights != model.weights
    ratio = tuned.weights["Invented"] / tuned.weights["Dropped"]
    assert ratio == pytest.approx(model.weights["Invented"] / model.weights["Dropped"])


def test_each_rules_costs_are_those_that_the_tables_give(model):
    arrays = model._pipeline.system.faithfulness._arrays
    source, target = Vocabulary(arrays["source"]), Vocabulary(arrays["target"])
    needs, partners, forms = (arrays[n].view(dtype) for n, dtype in faithfulness._TABLES.items())

    def credit(f, e, column):
        own = partners[needs[f]["first_partner"] : needs[f + 1]["first_partner"]]
        return own[column][own["stem"] == forms[e]["stem"]].sum()

    def costs(rule):
        fs = [source.find(word) for word in rule.source if is_word(word)]
        es = [target.find(word) for word in rule.target if is_word(word)]
        lacking = (needs[f]["partners"] - sum(credit(f, e, "translates") for e in es) for f in fs)
        dropped = needs[fs]["cost"] @ np.clip([*lacking], 0, 1) ** 2
        linked = {source.find(rule.source[i]) for i, _ in rule.word_links()}
        for f in (f for f in fs if f not in linked):
            dropped += needs[f]["bare_cost"] * (not any(credit(f, e, "translates") for e in es))
        uncaused = (1 - sum(credit(f, e, "accounts") for f in fs) for e in es)
        invented = forms[es]["cost"] @ np.clip([*uncaused], 0, 1)
        count = 10 ** rule.features.get("CountEF", 0) - 1
        idiom = 10 ** -rule.features.get("EgivenFCoherent", 0) * max(count - 1, 0) / (count + 1)
        return (1 - idiom) * dropped, (1 - idiom) * invented

    lines = "mann sitzt nicht hier", "er sagt geh", "es gibt hund", "zut kocht"
    found = (own.derivation for line in lines for own in model.nbest(line, 200))
    rules = {str(n.rule): n.rule for root in found for n in root.walk() if n.label == "X"}
    actual = [[r.features.get(name, 0) for name in ("Dropped", "Invented")] for r in rules.values()]
    assert np.array(actual) == pytest.approx(np.array([*map(costs, rules.values())]), abs=1e-4)
    assert np.all(np.max(actual, axis=0) > 0.5)


def test_a_han_character_costs_less_than_a_word():
    pairs = [([word], ["not"]) for word in ("不", "nicht")] * 30 + [(["a"], ["b"])] * 1000
    sides = map(Text.of, zip(*pairs, strict=True))
    costs = faithfulness.Faithfulness.learn(
        AlignedCorpus(*sides, Links.of([[(0, 0)]] * len(pairs)))
    )
    assert 0 < costs.of_loss("不") < costs.of_loss("nicht") / 5


def test_a_word_that_often_stands_beside_a_common_negation_does_not_bring_it(write, tmp_path):
    rng, pairs = Random(0), []
    for number in range(600):
        noun, verb, negation = rng.choice(NOUNS), rng.choice(VERBS), number % 3 == 0
        pairs.append((f"{noun} {'nicht ' * negation}{verb}", f"{noun}o {'not ' * negation}{verb}o"))
    for number in range(60):
        noun, verb = rng.choice(NOUNS), rng.choice(VERBS)
        modal = rng.choice(["can", "could", "may", "might", "would", "able"])
        negation = "nicht " * (number % 20 < 8)
        target = f"not {verb}o" if number % 20 == 8 else f"{'not ' * bool(negation)}{modal} {verb}o"
        pairs.append((f"{noun} konnte {negation}{verb}", f"{noun}o {target}"))
    path = write("pairs.tsv", "".join(f"{f}\t{e}\n" for f, e in pairs))
    model = chiasm.train(path, output=tmp_path / "m", tokenized=True, tune=False, threads=1)
    for negation in "", "nicht ":
        found = model.translate_all([f"{n} konnte {negation}{v}" for n in NOUNS for v in VERBS])
        assert {"not" in own.target_words for own in found} == {bool(negation)}
