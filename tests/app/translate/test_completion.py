"""`complete`, and the simulated typist."""

import json
import pickle
import shutil
from random import Random

import pytest

import chiasm
from chiasm._translate.completion.completer import uncovered
from chiasm.eval.typing import TypingScore, typed
from chiasm.text.preprocessor import Preprocessor

from support.paths import EXAMPLES

SOURCE = "Je ne veux pas vendre la maison de ma tante."
SOURCES = [
    SOURCE,
    "Je vois <b>le chien</b> de %(a)s. Julie a 3 vélos.",
    "- Paul pense : « Le chat dort &amp; mange. »\n- Il a un &Livre",
    "{n, plural, one {Je vois un chat.} other {Je vois # chats.}}",
    "<br>",
    "",
]
PIECES = [
    "I",
    " see",
    " the",
    " d",
    "og",
    " ",
    ".",
    ",",
    "<b>",
    "</",
    "%(",
    "“",
    " Ju",
    "3",
    "\n",
    "犬",
    "E\u0301",
    "&",
]


@pytest.mark.parametrize(
    ("prefix", "rest"),
    [
        ("", "I do not want to sell my aunt's house."),
        ("I d", "o not want to sell my aunt's house."),
        ("I do not", " want to sell my aunt's house."),
        ("i  do not ", "want to sell my aunt's house."),
        ("I really do not wish to ", "sell my aunt's house."),
        ("I do not want to sell my aunt's home", "."),
        ("I do not want to sell my aunt's house.", ""),
    ],
)
def test_the_rest_translates_what_is_not_covered(model, prefix, rest):
    assert model.complete(SOURCE, prefix).text == prefix + rest


def test_a_prefix_in_another_order_is_not_repeated(model):
    found = model.complete("Le chat dort dans la cuisine.", "In the kitchen, the ")
    assert found.text.count("kitchen") == 1 and "cat" in found.text


@pytest.mark.parametrize("seed", range(60))
def test_any_prefix_is_kept_to_the_letter_and_the_tree_yields_the_text(model, seed):
    source, prefix = (rng := Random(seed)).choice(SOURCES), ""
    for piece in rng.choices(PIECES, k=8):
        found = model.complete(source, prefix := prefix + piece)
        assert found.text.startswith(prefix)
        assert "%(a)s" in found.text or "%(a)s" not in source
        if source == SOURCE:
            assert (
                "".join(found.target_words).lower()
                == "".join(model._pipeline.target.words(found.text)).lower()
                or "<" in prefix
                or "&" in prefix
            )
            assert found.derivation.words("source") == model.tokenize(source, parts=True)


def test_the_answer_does_not_depend_on_earlier_keystrokes(model):
    prefixes = ["I do not want to s", "I", "My aunt", "I do not want to sell my", "I do "]
    fresh = [model.with_options().complete(SOURCE, own) for own in prefixes]
    assert [model.complete(SOURCE, own) for own in prefixes] == fresh
    assert pickle.loads(pickle.dumps(model)).complete(SOURCE, "I") == fresh[1]


def test_only_a_changed_rule_is_marked(model):
    found = model.complete(SOURCE, "I do not want to flog ")
    assert "flog" in found.derivation._words_from("typed") and "TYPED" in chiasm.draw_tree(
        found
    ).render("svg")
    assert not model.complete(SOURCE, "I do not ").derivation._words_from("typed")
    assert found.score == pytest.approx(
        sum(model.weights.get(n, 0) * v for n, v in found.features.items())
    )


def test_placeholders_terms_and_tags_hold(model):
    assert model.complete("%(a)s voit %(b)s.", "%(b)s is seen by ").text.count("%(a)s") == 1
    assert model.complete("Je vois %(name)s.", "I see %(").text == "I see %(name)s."
    for prefix in "I see <", "I see <b>the d", "I see ":
        assert model.complete("Je vois <b>le chien</b>.", prefix).text == "I see <b>the dog</b>."
    own = model.with_options(glossary={"chien": "hound"})
    assert own.complete("Je vois le chien.", "I spot the ").text == "I spot the hound."


@pytest.mark.parametrize(
    ("prefix", "rest"),
    [
        ("I see the big ", "hunting hound."),
        ("I see the hunting ", "hound."),
        ("I see the h", "unting hound."),
    ],
)
def test_the_rest_never_starts_in_the_middle_of_a_term(model, prefix, rest):
    own = model.with_options(glossary={"chien": "hunting hound"})
    found = own.complete("Je vois le chien.", prefix)
    assert (found.text, found.warnings) == (prefix + rest, [])


@pytest.mark.parametrize(
    ("prefix", "lost"),
    [
        ("Julie has 4 ", ["3"]),
        ("Julie has 33 ", ["3"]),
        ("Julie has 3 bicycles and a dog.", ["hunting hound"]),
        ("Julie has 3 ", []),
    ],
)
def test_a_number_or_a_term_that_the_prefix_replaces_gets_a_warning(model, prefix, lost):
    own = model.with_options(glossary={"chien": "hunting hound"})
    warnings = own.complete("Julie a 3 vélos et un chien.", prefix).warnings
    assert [w for w in warnings if "lacks" in w] == [f"The translation lacks {t!r}." for t in lost]


def test_a_stored_translation_completes_its_sentence(model, tmp_path):
    own = chiasm.load(shutil.copytree(model.path, tmp_path / "model"))
    own = own.update("Le chat dort.", "Asleep is the tom.")
    assert own.complete("Le chat dort.", "Asl").text == "Asleep is the tom."
    both = own.complete("Je vois le chien. Le chat dort.", "I spot the dog. As")
    assert both.text == "I spot the dog. Asleep is the tom."


@pytest.mark.parametrize(
    ("prefix", "rest"),
    [
        ("I see the dog, and she h", "as a bicycle."),
        ("I see the dog and she ", "has a bicycle."),
        ("I see the dog and she has a bicycle.", ""),
        ("I see the dog, ", "she has a bicycle."),
        ("I see the dog", ". She has a bicycle."),
        ("I see the big ", "dog. She has a bicycle."),
        ("I see the dog again. ", "She has a bicycle."),
    ],
)
def test_a_typist_may_join_two_sentences(model, prefix, rest):
    found = model.complete("Je vois le chien. Elle a un vélo. Je vois le chat.", prefix)
    assert found.text == f"{prefix}{rest} I see the cat."


@pytest.mark.parametrize("source", [SOURCE, SOURCE.replace("la maison", "<b>la maison</b>")])
def test_the_uncovered_words_are_those_of_the_rest(model, source):
    text, spans = uncovered(model.complete(source, "I do not want to sell "))
    assert " ".join(text[i:j] for i, j in spans) == "la maison de ma tante ."


def test_a_prefix_has_a_limit(model):
    with pytest.raises(chiasm.InputError, match="past the limit of 400"):
        model.complete(SOURCE, "a " * 401)


def test_the_typist_counts_each_key():
    def complete(prefix):
        return next((own for own in ("a cat sat", "a cow sat") if own.startswith(prefix)), prefix)

    # a: taken. cow: space, c, o, taken. sat: taken. up: three letters.
    assert typed("a cow sat up", complete, Preprocessor().tokenize) == TypingScore(4, 2, 12, 9)


def test_the_commands(run, model, write):
    assert run("complete", "-m", model.path, SOURCE, "I d").stdout.startswith("I do not want")
    sides = ((EXAMPLES / f"test.{n}").read_text("utf-8").splitlines()[:5] for n in ("fr", "en"))
    files = map(write, ("a.fr", "a.en"), map("\n".join, sides))
    score = json.loads(run("evaluate", "-m", model.path, *files, "--typing", "--json").stdout)
    assert 70 < score["next_words"] <= 100 and 50 < score["keystrokes_saved"] < 100


@pytest.mark.parametrize(
    ("source", "prefix", "expected"),
    [
        ("JE NE VEUX PAS TRAVAILLER.", "I DO NOT W", "I DO NOT WANT TO WORK."),
        ("Je ne veux pas travailler.", "I do not Wa", "I do not Want to work."),
        ("Il regarde le film.", "He is watching the film!", "He is watching the film!"),
        ("Il regarde le film.", "He is watching the film ", "He is watching the film ."),
        (SOURCE, "I do not want to sell my aunt’", "I do not want to sell my aunt’s house."),
    ],
)
def test_what_typists_really_type(model, source, prefix, expected):
    assert model.complete(source, prefix).text == expected


def test_an_elision_and_a_decomposed_accent_are_continued(tmp_path):
    french = chiasm.train(EXAMPLES / "train.en", EXAMPLES / "train.fr", tmp_path, tune=False)
    assert french.complete("I have not found the book.", "Je n'").text.startswith("Je n'ai ")
    assert (
        french.complete("She is very tired.", "Elle est tre\u0300").text.split()[2] == "tre\u0300s"
    )
