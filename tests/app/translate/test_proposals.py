"""A proposed translation gets a true derivation, whatever the grammar lacks."""

from dataclasses import dataclass, replace
from itertools import combinations, permutations
from random import Random

import pytest

import chiasm
from chiasm._translate.marked_rules import is_buildable
from chiasm._translate.proposals import PROPOSAL_WEIGHTS, Proposals
from chiasm.view.brackets import brackets

from support.tiny import pets_model


class Letters:
    """Each character is a piece."""

    suffix = (0,)

    def can_write(self, text):
        return "猫" not in text

    def of(self, text):
        return list(map(ord, text))

    def text(self, pieces):
        return "".join(map(chr, pieces[:-1]))


@dataclass
class Parrot:
    """A stand-in for a network. It proposes what `says` gives for its source, and prefers that."""

    says: object
    source = target = Letters()
    is_pretrained, stand_in, rivals = True, "X{}", 2

    def scored(self, source, advice, targets, weights):
        own = (*self.target.of(self.says(source)), 0)
        every = [*targets, own, (0,)] if weights else targets
        return {target: {"Liked": target == own} for target in every}


def proposing(model, text, liking=999, **options):
    weights = {**model.weights, **PROPOSAL_WEIGHTS, "TransformerOnly": 0, "Liked": liking}
    pipeline = model.with_options(weights=weights, **options)._pipeline
    network = Parrot(text if callable(text) else lambda source: text)
    rescorer = Proposals(network, (pipeline.source, pipeline.target), pipeline.system.indexes[:1])
    search = pipeline.search.with_rescorers({"transformer": rescorer})
    return chiasm.Translator(replace(pipeline, search=search))


@pytest.fixture(autouse=True)
def long_sources(monkeypatch):
    monkeypatch.setattr("chiasm._translate.proposals._MOST_SOURCE_PIECES", 500)


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return pets_model(tmp_path_factory.mktemp("pets"))


@pytest.mark.parametrize("seed", range(60))
def test_any_proposal_has_a_tree_of_both_sides_and_its_features_score(pets, seed):
    rng, longest = Random(seed), 70 if seed % 10 == 0 else 8
    source = rng.choices(["le", "chat", "dort", "hibou", "yak", "un"], k=rng.randint(1, longest))
    words = ["the", "cat", "sleeps", "owl", "emu", "|||", "a"]
    target = rng.choices(words, k=rng.randint(1, longest))
    model = proposing(pets, " ".join(target), liking=9999)
    found = model.nbest(" ".join(source), 5)
    best, root = found[0], found[0].derivation
    assert (root.words("source"), root.words("target")) == (source, target)
    terms = (model.weights[name] * value for name, value in best.features.items())
    assert best.score == pytest.approx(sum(terms), abs=1e-2)
    assert len({own.text for own in found}) == len(found)
    assert [own.score for own in found] == sorted((own.score for own in found), reverse=True)
    assert best == model.translate(" ".join(source))
    assert root._words_from("network").count("emu") == target.count("emu")


@pytest.mark.parametrize("size", range(7))
def test_links_are_buildable_unless_they_have_an_inside_out_pattern(size):
    def is_inside_out(order):
        quadruples = combinations(order, 4)
        return any(c < a < d < b or b < d < a < c for a, b, c, d in quadruples)

    for order in permutations(range(size)):
        assert is_buildable(enumerate(order)) != is_inside_out(order)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("the cat sleeps", []),
        ("the kitten sleeps", [("chat", "kitten")]),
        ("the cat sleeps well", [("[X,1]", "[X,1] well")]),
        ("look the cat sleeps", [("[X,1]", "look [X,1]")]),
        ("sleeps the cat", [("[X,1] [X,2]", "[X,2] [X,1]")]),
        ("the cat", [("dort", "")]),
        ("the catnap", [("chat dort", "catnap")]),
    ],
)
def test_marked_rules_are_a_last_resort(pets, text, marked):
    root = proposing(pets, text).translate("le chat dort").derivation
    rules = (node.rule for node in root.walk() if "MarkedRule" in node.rule.features)
    assert [tuple(str(rule).split(" ||| ")[1:]) for rule in rules] == marked


def test_a_dropped_word_counts_against_a_proposal_and_gets_a_warning(tmp_path):
    sleeping = [(f"un x{n} dort", f"a x{n} sleeps") for n in range(5000)]
    model = pets_model(tmp_path, [*sleeping, *((f"un x{n} pas", f"a x{n} not") for n in range(25))])
    assert proposing(model, "the cat", 18).translate("le chat pas").text == "the cat not"
    assert proposing(model, "cat the not", 18).translate("le chat pas").text == "cat the not"
    [warning] = proposing(model, "the cat").translate("le chat pas").warnings
    assert "'pas' seems to be left untranslated" in warning


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("X2 sees X1.", "%(b)s sees %(a)s."),
        ("X1 watches X2.", "%(a)s watches %(b)s."),
        ("X1 watches.", None),
        ("X1 watches X2 and X2.", None),
        ("X1 watches X2 and %d.", None),
        ("X1 watches X2 and X3.", None),
    ],
)
def test_the_network_orders_placeholders_but_cannot_lose_or_add_one(model, said, text):
    source = "%(a)s voit %(b)s."
    assert proposing(model, said).translate(source).text == (text or model.translate(source).text)


@pytest.mark.parametrize(
    ("source", "said", "text"),
    [
        ("%s voit %d.", "X2 sees X1.", None),
        ("Il voit 12 chats.", "He spots 21 cats.", None),
        ("Il voit 1200 chats.", "He spots 1,200 cats.", "He spots 1200 cats."),
        ("Il voit Paul.", "He spots paul and The Cat.", "He spots paul and The Cat."),
        ("Il voit 猫.", "X1 is what he spots.", "猫 is what he spots."),
        ("Il voit <b>le chat</b>.", "He spots the cat.", "He spots <b>the cat</b>."),
        ('Il voit "le chat".', "He spots „the cat“.", 'He spots "the cat".'),
        ('Il voit "le chat".', "He spots the cat.", None),
    ],
)
def test_a_proposal_keeps_what_any_translation_must(model, source, said, text):
    assert proposing(model, said).translate(source).text == (text or model.translate(source).text)


def test_the_network_gets_a_long_sentence_a_clause_at_a_time(pets):
    clauses = ["un yak " * 30 + ",", "le yak " * 40 + ",", "un emu " * 20 + "."]
    model = proposing(pets, lambda source: source[:500].replace("yak", "gnu"), liking=9999)
    found = model.translate(source := " ".join(clauses))
    assert found.text == source.replace("yak", "gnu")
    assert found.derivation.words("source") == source.split()


def test_the_network_reads_terms_and_corrected_words_translated(tmp_path):
    updated = pets_model(tmp_path).update("le yak dort", "the bison sleeps")
    model = proposing(updated, lambda source: source, glossary={"chat": "old moggy"})
    assert model.translate("un yak mange un chat").text == "un bison mange un old moggy"


def test_the_tree_and_explain_show_the_networks_words(pets):
    model = proposing(pets, "the kitten sleeps")
    rows = str(chiasm.draw_tree(model.translate("le chat dort"))).splitlines()
    assert [row.split()[-3:] for row in rows if "─ NET" in row] == [["chat", "→", "kitten"]]
    assert "(NET{1-2} kitten)" in brackets(model.translate("le chat dort").derivation, "target")
    for wanted in "the kitten sleeps", "the cat sleeps":
        verdict = model.explain("le chat dort", wanted).verdict
        assert verdict.endswith("only the Transformer supports 'kitten'.")


def test_a_word_that_the_network_translates_gets_no_warning(pets):
    assert pets.translate("le yak dort").warnings
    assert not proposing(pets, "the bison sleeps").translate("le yak dort").warnings


def test_a_glossary_overrules_a_proposal(pets):
    model = proposing(pets, "the kitten sleeps", glossary={"chat": "moggy"})
    assert model.translate("le chat dort").text == "the moggy sleeps"


def test_a_proposal_that_obeys_the_glossary_competes(pets):
    model = proposing(pets, "the moggy naps", glossary={"chat": "moggy"})
    assert model.translate("le chat dort").text == "the moggy naps"


def test_a_correction_overrules_a_proposal_in_another_sentence(tmp_path):
    model = proposing(
        pets_model(tmp_path).update("le yak dort", "the bison sleeps"), "a cat eats", 50
    )
    assert model.translate("un yak mange").text == "a bison eats"
    assert model.translate("un chat dort").text == "a cat eats"


def test_explain_blames_a_correction_that_overrules_the_network(tmp_path):
    updated = pets_model(tmp_path).update("le chat dort", "the moggy sleeps")
    model = proposing(updated, "the cat eats", 50).with_options(weights={"UpdateRule": 9})
    why = model.explain("le chat mange", "the cat eats")
    assert (
        why.output.text == "the moggy eats" and why.differences[0].feature == "TransformerUntaught"
    )
