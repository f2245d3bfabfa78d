"""Inflected forms of terms and unknown words, and dictionaries. The language is made up."""

from random import Random

import pytest

import chiasm

STEMS = {
    "walk": "gehen",
    "jump": "springen",
    "talk": "reden",
    "look": "schauen",
    "play": "spielen",
    "pull": "ziehen",
}
WORDS = {
    **{form: e for f, e in STEMS.items() for form in (f, f"{f}ed", f"wa{f}")},
    **{f"un{f}": f"ent{e}" for f, e in STEMS.items()},
    **{"corn": "mais", "corned": "gepökelt", "lift": "heben", "for": "für", "the": "das"},
}


@pytest.fixture
def model(write, tmp_path):
    rng = Random(0)
    lines = [rng.sample(list(WORDS), 3) for _ in range(400)]
    source = write("f", "\n".join(map(" ".join, lines)))
    target = write("e", "\n".join(" ".join(map(WORDS.get, line)) for line in lines))
    return chiasm.train(source, target, tmp_path / "m", tune=False, threads=1)


def test_a_term_matches_the_forms_that_the_corpus_shows(model):
    for glossary, line, expected in [
        ({"walk": "laufen"}, "the walked", "das laufen"),
        ({"walk": "laufen"}, "the wawalk", "das laufen"),
        ({"kick": "treten"}, "the kicked", "das treten"),
        ({"kick corn": "tritt"}, "the kicked corn", "das tritt"),
        ({"kick": "treten", "kicked": "trat"}, "the kicked", "das trat"),
        ({"kick": "treten"}, "the kicks", "das kicks"),
        ({"kick": "treten"}, "the unkick", "das unkick"),
        ({"corn": "korn"}, "the corned", "das gepökelt"),
        ({"the": "der"}, "for lift", "für heben"),
        ({"kick": None}, "the kicked", "das kicked"),
    ]:
        assert model.with_options(glossary=glossary).translate(line).text == expected


def test_a_term_with_listed_source_forms_matches_only_those(model, write):
    translator = model.with_options(glossary=write("terms.tsv", "kick|kicks\ttreten"))
    assert translator.translate("the kicked").text == "das kicked"


def test_an_unknown_word_loses_a_prefix_unless_that_changes_the_meaning(model):
    assert model.translate("the walift").text == "das heben"
    assert model.translate("the unlift").text == "das unlift"


def test_a_dictionary_keeps_its_senses_and_leaves_the_language_model_alone(model, write, caplog):
    rows = [f"wort{letter}\tword{letter}" for letter in "abcdefghijklmnopqrst"]
    rows += ["kick\ttreten; stoßen", "corn\tkorn", "corn\tgetreide"]
    path, before = write("words.tsv", "\n".join(rows)), model.translate("the corn")
    updated = model.update(path)
    assert len(updated.corrections()) == 24
    after = updated.translate("the corn")
    assert (after.text, after.score) == (before.text, pytest.approx(before.score))
    assert updated.translate("corn").text == "mais"
    assert updated.translate("worta").matches
    listed = {found.text for found in updated.nbest("the kicked", 2, unique=True)}
    assert listed == {"das treten", "das stoßen"}
    assert len(updated.update(path).corrections()) == 24
    assert not updated.remove(path).corrections()
    model.with_options(glossary=path)
    assert "looks like a dictionary" in caplog.text


def test_a_dictionary_among_the_corpora_gets_no_language_model(model, write, tmp_path):
    words = write("words.tsv", "\n".join(f"wort{c}\tword{c}" for c in "abcdefghijklmnopqrst"))
    both = chiasm.train(tmp_path / "f", tmp_path / "e", tmp_path / "b", corpora=[words], tune=False)
    found = both.translate("the worta")
    assert found.text == "das worda"
    assert [name for name in found.features if name.startswith("LanguageModel_c")] == []
    assert both.weights["LanguageModel"] == model.weights["LanguageModel"]


@pytest.mark.parametrize("kind", ["tsv", "po"])
def test_one_word_strings_get_their_last_correction(model, write, kind):
    pairs = [(f"wort{letter}", f"word{letter}") for letter in "abcdefghijklmnopqr"]
    pairs += [("lift", "an; aus" if kind == "po" else "aufzug")]
    pairs += [("corn", "korn"), ("corn", "getreide")]
    row = "{}\t{}\n" if kind == "tsv" else 'msgid "{}"\nmsgstr "{}"\n\n'
    rows = [row.format(*pair) for pair in pairs[: None if kind == "tsv" else -1]]
    updated = model.update(write(f"strings.{kind}", "".join(rows)))
    wanted = dict(pairs[: len(rows)])
    assert {line: updated.translate(line).text for line in wanted} == wanted
