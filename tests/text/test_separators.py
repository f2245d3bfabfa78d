"""The sentences are model-written."""

import pytest

import chiasm
from chiasm.text.encoded import Text
from chiasm.text.separators import Separators

PAIRS = [
    ("about 2.5 km", "etwa 2,5 km"),
    ("at 7.25 km", "bei 7,25 km"),
    ("about 4,000 people", "etwa 4.000 Leute"),
    ("see section 4.2", "siehe Abschnitt 4.2"),
]


def learn(pairs):
    return Separators.learn(*(Text.of(map(str.split, side)) for side in zip(*pairs, strict=True)))


def converted(separators, line):
    before, number, after = line.split("_")
    return separators.converted(number, before, after, " ")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("_1,500_dogs", "1.500"),
        ("Monday_-1,234,567.89_", "-1.234.567,89"),
        ("_0.125_", "0,125"),
        ("walk_3.5_km", "3,5"),
        ("about_3.5_", "3,5"),
        ("walk_1.5–2.5_km", "1,5–2,5"),
    ],
)
def test_a_quantity_is_converted(line, expected):
    assert converted(learn(PAIRS), line) == expected


@pytest.mark.parametrize(
    "line",
    [
        *("about_1.2.3_km", "GTK_3.24_km", "version_2.0_", "section_1.100_", "_2.1_Aims"),
        *("at_10.30_", "at_10:30_", "at_3.5.2020_", "at_127.0.0.1_", "about_1,2,3_", "about_1500_"),
        *("Version_1.500_", "Version_1.500_see"),
        *("about_007.5_", "about_1-2.5-3_", "about_12,34_"),
    ],
)
def test_anything_else_is_kept(line):
    assert converted(learn(PAIRS), line) == line.split("_")[1]


def test_a_comma_needs_no_unit_but_a_verse_and_an_address_stay():
    separators = learn([pair[::-1] for pair in PAIRS])
    assert converted(separators, "hat_3,5_Hunde") == converted(separators, "Kim_3,5_Euro") == "3.5"
    for line in "Johannes_3,16_sagt", "bei_192.168.100.200_", "bei_2.0_km", "am_3.5.2020_":
        assert converted(separators, line) == line.split("_")[1]


def test_each_mark_implies_the_other():
    assert converted(learn(PAIRS[:2]), "_1,500.5_") == "1500,5"
    assert converted(learn([PAIRS[2]] * 2), "_1,500.5_") == "1.500,5"


def test_a_corpus_that_copies_teaches_nothing():
    assert not learn([PAIRS[0]])
    assert learn([(f, f) for f, _ in PAIRS] * 20 + PAIRS[:2]) is None


@pytest.mark.parametrize("space", [" ", "\xa0", "\u202f"])
def test_a_model_writes_the_corpus_s_marks_until_those_pairs_are_removed(write, tmp_path, space):
    pairs = [(f"Etwa {n}.000 Leute.", f"Environ {n}{space}000 personnes.") for n in (2, 3)]
    pairs += [("Etwa zwei Leute.", "Environ deux personnes."), ("Leute.", "Personnes.")]
    source, target = (
        write(n, "\n".join(s)) for n, s in zip("fe", zip(*pairs, strict=True), strict=True)
    )
    model = chiasm.train(source, target, tmp_path / "m", tune=False, threads=1)
    assert model.translate("Etwa 1.500 Leute.").text == f"Environ 1{space}500 personnes."
    for code in "f(1.500)", "[1.500]", "x=1.500":
        assert "1.500" in model.translate(f"Etwa {code} Leute.").text
    assert "1.500" in model.remove(*pairs[0]).translate("Etwa 1.500 Leute.").text
    back = chiasm.train(target, source, tmp_path / "back", tune=False, threads=1)
    assert back.translate("Environ 1\xa0500 personnes.").text == "Etwa 1.500 Leute."


@pytest.mark.parametrize(
    ("languages", "given", "expected"),
    [
        ("de en", "1.500", "1,500"),
        ("de en", "3,5", "3.5"),
        ("de en", "3,5kg", "3.5kg"),
        ("de en", "1.500m", "1,500m"),
        ("de en", "3,5x2,5m", "3.5x2.5m"),
        ("de en", "1,5-Liter", "1.5-Liter"),
        ("en de", "1,500.25", "1.500,25"),
        ("en de", "3.5kg", "3,5kg"),
        ("en fr", "1,500m", "1\xa0500m"),
        ("fr en", "1\xa0500", "1,500"),
        ("fr en", "1\xa0500,5", "1,500.5"),
        *(("fr en", kept, kept) for kept in ("3.141", "Jean 3,16 Marie")),
        *(("de en", kept, kept) for kept in ("v1.500", "1.2.3a", "f(3,5px)", "3.5.2020")),
        *(("en de", kept, kept) for kept in ("802.11n", "2.0b1", "3.11")),
        *((languages, "1,500", "1,500") for languages in ("en ja", "de pl", "en bzd")),
        ("en es", "3.5kg", "3,5kg"),
        *((f"en {region}", "3.5kg", "3.5kg") for region in ("es-MX", "es_MX.UTF-8", "de_CH@euro")),
        ("es-MX de", "3.5kg", "3,5kg"),
    ],
)
def test_cldr_decides_where_the_corpus_has_no_separators(
    write, tmp_path, languages, given, expected
):
    tags = dict(zip(["source_lang", "target_lang"], languages.split(), strict=True))
    source, target = map(write, "fe", ["ka 2 kg\nka 3 kg\n", "po 2 kg\npo 3 kg\n"])
    model = chiasm.train(source, target, tmp_path / "m", tune=False, threads=1, **tags)
    for own in model, model.update("ka mi", "po mu"):
        assert own.translate(f"ka {given}").text == f"po {expected}"
