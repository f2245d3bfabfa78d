"""A proposed translation gets a true derivation, whatever the grammar lacks."""

from dataclasses import replace
from functools import partial
from random import Random

import pytest

import chiasm
from chiasm._translate.proposals import PROPOSAL_WEIGHTS, proposals, with_taught_words
from chiasm._translate.rescorers import Features
from chiasm._translate.search import Search, cube_pruning
from chiasm.view.brackets import brackets

from support.tiny import pets_model


def proposing(model, text, **options):
    """The model with a stand-in for the network, which proposes this text and prefers it."""

    def liked(request, nbest):
        return {"Liked": [own == text.split() for own in nbest.words()]}

    weights = {**model.weights, **PROPOSAL_WEIGHTS, "Liked": 999}
    model = model.with_options(weights=weights, **options)
    propose = partial(proposals, lambda source: [text.split(), [], text.split()])
    rescorers = {"the updates": with_taught_words, "liked": Features(liked)}
    search = Search(model._pipeline.search.decoder, [cube_pruning, propose], rescorers)
    return chiasm.Translator(replace(model._pipeline, search=search))


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return pets_model(tmp_path_factory.mktemp("pets"))


@pytest.mark.parametrize("seed", range(40))
def test_a_proposal_has_a_tree_of_both_sides_and_its_features_score(pets, seed, monkeypatch):
    monkeypatch.setattr("chiasm._translate.proposals._MOST_MARKED", 9)
    rng = Random(seed)
    source = rng.choices(["le", "chat", "dort", "hibou", "yak"], k=rng.randint(1, 5))
    words = ["the", "cat", "sleeps", "owl", "emu", "|||"]
    target = rng.choices(words, k=len(source) + rng.randint(0, 2))
    model = proposing(pets, " ".join(target))
    found = model.nbest(" ".join(source), 5)
    best, root = found[0], found[0].derivation
    assert (root.words("source"), root.words("target")) == (source, target)
    terms = (model.weights[name] * value for name, value in best.features.items())
    assert best.score == pytest.approx(sum(terms), abs=1e-3)
    assert len({own.text for own in found}) == len(found)
    assert root._words_from("network").count("emu") == target.count("emu")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("the cat sleeps", []),
        ("the kitten sleeps", [("chat", "kitten")]),
        ("the cat sleeps well", [("[S,1]", "[S,1] well")]),
        ("look the cat sleeps", [("[S,1]", "look [S,1]")]),
    ],
)
def test_marked_rules_are_a_last_resort(pets, text, marked):
    root = proposing(pets, text).translate("le chat dort").derivation
    rules = (node.rule for node in root.walk() if "NetworkWord" in node.rule.features)
    assert [tuple(str(rule).split(" ||| ")[1:]) for rule in rules] == marked


@pytest.mark.parametrize("text", ["cat sleeps", "some kitten naps"])
def test_a_proposal_that_omits_or_invents_is_left_out(pets, text):
    assert proposing(pets, text).translate("le chat dort").text == "the cat sleeps"


def test_the_tree_and_explain_show_the_networks_words(pets):
    model = proposing(pets, "the kitten sleeps")
    rows = str(chiasm.draw_tree(model.translate("le chat dort"))).splitlines()
    assert [row.split()[-3:] for row in rows if "─ NET" in row] == [["chat", "→", "kitten"]]
    assert "(NET{1-2} kitten)" in brackets(model.translate("le chat dort").derivation, "target")
    for wanted in "the kitten sleeps", "the cat sleeps":
        verdict = model.explain("le chat dort", wanted).verdict
        assert verdict.endswith("only the Transformer supports 'kitten'.")


def test_a_glossary_overrules_a_proposal(pets):
    model = proposing(pets, "the kitten sleeps", glossary={"chat": "moggy"})
    assert model.translate("le chat dort").text == "the moggy sleeps"


def test_a_proposal_that_obeys_the_glossary_competes(pets):
    model = proposing(pets, "the moggy naps", glossary={"chat": "moggy"})
    assert model.translate("le chat dort").text == "the moggy naps"


def test_a_correction_overrules_a_proposal_in_another_sentence(tmp_path):
    model = proposing(pets_model(tmp_path).update("le yak dort", "the bison sleeps"), "a cat eats")
    assert model.translate("un yak mange").text == "a bison eats"
    assert model.translate("un chat dort").text == "a cat eats"


def test_explain_blames_a_correction_that_overrules_the_network(tmp_path):
    updated = pets_model(tmp_path).update("le chat dort", "the moggy sleeps")
    model = proposing(updated, "the cat eats").with_options(weights={"UpdateRule": 9})
    why = model.explain("le chat mange", "the cat eats")
    assert (why.output.text, why.kind) == ("the moggy eats", "overruled")
