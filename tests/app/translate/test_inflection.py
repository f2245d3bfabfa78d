"""Other forms of a stem, for rare words, terms and plural entries. The languages are made up."""

import re

import pytest

import chiasm
from chiasm._translate.memory.entries import key_of
from chiasm.view.brackets import brackets

STEMS = {"cat": "kotok", "dog": "sobak", "hen": "kurok", "fox": "lisok", "owl": "sovok"}
HEADER = (
    'msgid ""\nmsgstr ""\n"Language: xx\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n>1 && n<5 ? 1 : 2;\\n"\n\n'
)


@pytest.fixture(params=["{}{}", "{1}{0}"], ids=["suffixes", "prefixes"])
def spell(request):
    return request.param.format


@pytest.fixture
def model(spell, write, tmp_path):
    """A subject has the affix a, and an object u. Only `cat` has shown both for its stem."""
    pairs = [(f"{f} sleeps", f"{spell(e, 'a')} spit") for f, e in STEMS.items()]
    pairs += [(f"see {f}", f"vizhu {spell(e, 'u')}") for f, e in STEMS.items()]
    pairs = [*pairs * 8, *[("kitty sleeps", f"{spell('kotok', 'a')} spit")] * 2]
    pairs += [("see cart", f"vizhu {spell('kotok', 'ar')}"), ("wolf", spell("volok", "a"))] * 2
    path = write("pairs.tsv", "".join(f"{f}\t{e}\n" for f, e in pairs))
    return chiasm.train(path, output=tmp_path / "model", tokenized=True, tune=False, threads=1)


def test_context_chooses_a_form_that_the_word_was_never_seen_with(model, spell):
    assert model.translate("kitty sleeps").text == f"{spell('kotok', 'a')} spit"
    found = model.with_options(weights={"LanguageModel": 3}).translate("see kitty")
    assert found.text == f"vizhu {spell('kotok', 'u')}"
    assert "(INF{1-2}" in brackets(found.derivation, "target")


def test_an_inflected_rule_leads_to_the_pairs_of_its_stem_and_its_affix(model, spell):
    found = model.with_options(weights={"Inflected": 20}).translate("kitty")
    [entry] = (own for own in model.trace(found.derivation) if "Inflected" in own.features)
    stem, new, old = (" ".join(e.target.words[slice(*e.target.span)]) for e in entry.examples)
    assert (stem, entry.examples[0].source.words) == (spell("kotok", "a"), ["kitty", "sleeps"])
    assert (new, old) in [(spell(own, "u"), spell(own, "a")) for own in STEMS.values()]


def test_no_form_is_made_up(model, spell):
    found = model.with_options(weights={"Inflected": 20}).translate("see wolf")
    assert found.target_words[-1] == spell("volok", "a")


def test_a_term_is_inflected_unless_it_is_listed_or_left_alone(model, spell, write):
    subject, other = spell("sobak", "a"), spell("sobak", "u")

    def last_word(glossary, line="see puppy"):
        options = {"glossary": glossary, "weights": {"LanguageModel": 3}}
        return model.with_options(**options).translate(line).target_words[-1]

    assert last_word({"puppy": subject}) == other
    assert last_word({"puppy": [subject, "zzz"]}) == subject
    assert last_word(write("terms.tsv", f"puppy\t{subject}|zzz")) == subject
    assert last_word({subject: None}, f"see {subject}") == subject


def test_erasing_the_pairs_erases_their_forms(model, spell):
    for line in "hen sleeps", "see hen":
        model = model.remove(line)
    assert not any(b"kurok" in path.read_bytes() for path in model.path.iterdir())


def test_each_plural_form_agrees_with_its_numbers(spell, write, tmp_path):
    def entry(singular, plural, forms):
        strings = "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(forms))
        return f'msgid "{singular}"\nmsgid_plural "{plural}"\n{strings}\n'

    def forms(stem, pattern="%d {}"):
        return [pattern.format(spell(stem, affix)) for affix in ("a", "i", "ov")]

    memory = [entry(f"%d {f}", f"%d {f}s", forms(e)) for f, e in [*STEMS.items()][:3]]
    singles = {"fox": "a", "foxes": "i", "of foxes": "ov", "many foxes": "i"}
    memory += (f'msgid "{f}"\nmsgstr "{spell("lisok", e)}"\n\n' for f, e in singles.items())
    memory.append('msgid "left"\nmsgstr "ostalos"\n\n')
    memory.append(f'msgid "%d foxes left"\nmsgstr "%d {spell("lisok", "ov")} ostalos"\n\n')
    path = write("memory.po", HEADER + "".join(memory))
    model = chiasm.train(path, output=tmp_path / "model", tune=False, threads=1)
    wanted = [entry(f"%d {f} left", f"%d {f}{s} left", [""] * 3) for f, s in [("fox", "es")]]
    wanted.append(entry("%'d fox", "%'d foxes", [""] * 3))
    wanted.append(entry("%d yeti", "%d yetis", [""] * 3))
    model.translate_file(write("new.po", HEADER + "".join(wanted)), tmp_path / "out.po")
    found = re.findall(r'msgstr\[\d\] "(.*)"', (tmp_path / "out.po").read_text())
    assert found[:6] == [*forms("lisok", "%d {} ostalos"), *forms("lisok", "%'d {}")]
    assert found[6:] == ["%d yeti", "%d yetis", "%d yetis"]


def test_a_stored_key_still_finds_a_string_with_a_grouped_number():
    assert key_of(["%'d", "files"]) == key_of(["%", "'", "d", "files"])


def test_an_inflected_term_takes_the_form_that_the_corpus_gives_its_source(write, tmp_path):
    nouns = {"dog": "Hund", "day": "Tag", "way": "Weg", "job": "Beruf", "key": "Stift"}
    pairs = [(f + s, e + ending) for f, e in nouns.items() for s, ending in (("", ""), ("s", "e"))]
    pairs += [("file", "Datei"), ("files", "Dateien"), ("new", "neu"), ("news", "neuigkeiten")]
    path = write("pairs.tsv", "".join(f"all {f}\talle {e}\n" for f, e in pairs * 5))
    model = chiasm.train(path, output=tmp_path / "m", tokenized=True, tune=False, threads=1)
    translator = model.with_options(glossary={"file": "Datei", "new": "frisch", "dog": "Tag"})
    found = [translator.translate(f"all {word}").text for word in ("files", "news", "dogs")]
    assert found == ["alle Dateien", "alle neuigkeiten", "alle Tag"]
