"""Unknown names, and capitals that the corpus leaves in doubt. The text is model-written."""

from itertools import product
from operator import eq
from random import Random

import pytest

import chiasm
from chiasm.corpus.align.monotone import align_monotone
from chiasm.text.encoded import Text

from support.tiny import write_sides

CYRILLIC = str.maketrans("bdklmnrtaiouBDKLMNRT", "бдклмнртаиоуБДКЛМНРТ")
FRAMES = {"je vois {} ici": "вижу {} здесь", "il aime {} aussi": "любит {} тоже"}


def names(count):
    rng, syllables = Random(0), [*map("".join, product("bdklmnrt", "aiou"))]
    return [*dict.fromkeys("".join(rng.choices(syllables, k=3)).title() for _ in range(count))]


NEW, KNOWN = names(200)[:20], names(200)[20:]


def trained(folder, respell, **options):
    pairs = [
        (source.format(name), target.format(respell(name)))
        for name, (source, target) in zip(KNOWN, [*FRAMES.items()] * len(KNOWN), strict=False)
    ]
    texts = write_sides(folder, *zip(*pairs, strict=True))
    return chiasm.train(*texts, folder / "model", tune=False, threads=1, **options)


@pytest.fixture(scope="module", params=["fast", "default"])
def model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    return trained(folder, lambda name: name.translate(CYRILLIC), preset=request.param)


def test_unknown_names_are_respelled_as_the_corpus_respells_others(model):
    found = [model.translate(f"je vois {name} ici").text for name in NEW]
    assert found == [f"вижу {name.translate(CYRILLIC)} здесь" for name in NEW]


def test_a_respelled_name_is_still_reported_as_unknown(model):
    found = model.translate(f"je vois {NEW[0]} ici")
    assert found.features["Transliterated"] == 1
    assert f"The word {NEW[0]!r} is unknown to the model." in found.warnings


@pytest.mark.parametrize("word", ["bakumi", "BAKUMI", "BaKumi", "Bakumé", "Ba"])
def test_other_words_and_unknown_letters_are_copied(model, word):
    assert model.translate(f"je vois {word} ici").text == f"вижу {word} здесь"


def test_a_taught_name_is_not_respelled(tmp_path):
    model = trained(tmp_path, lambda name: name.translate(CYRILLIC))
    model = model.update([f"je vois {NEW[0]} ici"], ["вижу Пётр здесь"])
    assert model.translate(f"il aime {NEW[0]} aussi").text == "любит Пётр тоже"


def test_a_language_that_copies_names_gets_no_transliteration(tmp_path):
    assert "Transliterated" not in trained(tmp_path, str).weights


def test_a_capital_with_a_dot_is_one_character(tmp_path):
    model = trained(tmp_path, lambda name: f"İ{name.lower()}")
    assert model.translate(f"je vois {NEW[0]} ici").text.split()[1].startswith("İ")


def test_mining_keeps_the_respelled_pairs_and_drops_the_unrelated():
    words, rng = [name.lower() for name in names(600)], Random(1)
    others = [
        word.translate(CYRILLIC) for word in words[:200] + rng.sample(words, len(words) - 200)
    ]
    links = align_monotone(Text.of(map(list, words)), Text.of(map(list, others)), is_noisy=True)
    is_kept = [bool(own) for own in links.sentences()]
    assert all(is_kept[:200])
    assert sum(is_kept[200:]) < 5


@pytest.mark.parametrize(("noun", "expected"), [("plik", "usuń"), ("Plik", "Usuń")])
def test_a_word_seen_only_at_the_start_takes_the_case_of_its_source(tmp_path, noun, expected):
    """A language with capitals on its nouns keeps the capital."""
    pairs = {
        "Remove": "Usuń",
        "Remove file": f"Usuń {noun}",
        "Open file": f"Otwórz {noun}",
        "Now open file": f"Teraz otwórz {noun}",
        "Now": "Teraz",
        "Tom": "Tomek",
    }
    texts = write_sides(tmp_path, [*pairs] * 3, [*pairs.values()] * 3)
    model = chiasm.train(*texts, tmp_path / "model", tune=False, threads=1)
    assert model.translate("Now remove file").text == f"Teraz {expected} {noun}"
    assert model.translate("remove file").text == f"{expected} {noun}"
    assert model.translate("Remove file").text == f"Usuń {noun}"
    assert model.translate("Now open Tom").text == "Teraz otwórz Tomek"
    model = model.update(["Click remove"], ["Kliknij Usuń"])
    assert model.translate("Now remove file").text == f"Teraz Usuń {noun}"


def test_any_unknown_word_is_respelled_where_the_corpus_has_loanwords_in_katakana(tmp_path):
    syllables = map("".join, product("bdklmnrt", "aiou"))
    signs = dict(
        zip(
            syllables,
            "バビボブダヂドヅカキコクヤイヨユマミモムナニノヌラリロルタチトツ",
            strict=True,
        )
    )

    def respell(word):
        return "".join(signs[word[at : at + 2]] for at in range(0, len(word), 2))

    frames, loans = [("open {} now", "今{}を開く"), ("the {} stops", "{}が止まる")], names(400)[20:]
    pairs = [
        (source.format(word), target.format(respell(word)))
        for word, (source, target) in product(map(str.lower, loans), frames)
    ]
    texts = write_sides(tmp_path, *zip(*pairs, strict=True))
    model = chiasm.train(*texts, tmp_path / "m", source_lang="en", target_lang="ja", tune=False)
    words = [name.lower() for name in NEW]
    found = "".join(model.translate(f"open {word} now").text[1:-3] for word in words)
    # The model of target characters may overrule a sign.
    assert sum(map(eq, found, wanted := "".join(map(respell, words)))) >= 0.85 * len(wanted)
    assert "BAKUMI" in model.translate("open BAKUMI now").text
