"""A stored translation is fitted to its place, and checked first. The text is model-written."""

import csv
import io
import re
import shutil
from random import Random

import pytest

import chiasm
from chiasm._translate.memory.adapting import Adaptation
from chiasm._translate.memory.store import Store
from chiasm.formats.pairs import read_pairs
from chiasm.formats.parallel_text import Context
from chiasm.text.markup import parse_markup

from support.tiny import example_lines, write_sides

HEADER = r"""msgid ""
msgstr "Language: en\nX-Source-Language: fr\nContent-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=4; plural=(n==1 ? 0 : n%10==1 ? 1 : n%10==2 ? 2 : 3);\n"
"""
REVIEWED = r"""
msgid "%d quokka"
msgid_plural "%d quokkas"
msgstr[0] "One wallaby"
msgstr[1] "%d wallaby"
msgstr[2] "%d wallabies, a pair"
msgstr[3] "%d wallabies"

msgid "Un quokka"
msgid_plural "%d quokkas"
msgstr[0] "A roo"
msgstr[1] "%d roo"
msgstr[2] "%d roos, a pair"
msgstr[3] "%d roos"

msgctxt "verbe"
msgid "Marche"
msgstr "Walk"

msgid "Marche"
msgstr "March"

msgctxt "nom"
msgid "Marche"
msgstr "Step"

msgid "Marche "
msgstr "Walking"

msgid "_Marche"
msgstr "Go_ing"

msgid "<b>Marche</b>"
msgstr "<i>Run</i>&#32;&amp;\nhide "

msgid "le"
msgstr " "

msgid "<br>"
msgstr "<hr>"
"""
XLIFF = '<xliff><file source-language="fr" target-language="en">{}</file></xliff>'


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matches")
    texts = write_sides(folder, *(example_lines(side)[:150] for side in ("fr", "en")))
    return chiasm.train(*texts, folder / "model", tune=False, threads=1)


@pytest.fixture
def model(trained, tmp_path):
    return chiasm.load(shutil.copytree(trained.path, tmp_path / "model"))


@pytest.fixture
def translated(write, tmp_path):
    def translated(model, name, content):
        model.translate_file(write(name, content), tmp_path / "out", threads=1)
        return (tmp_path / "out").read_text("utf-8")

    return translated


def refilled(model, translated, write, entries=REVIEWED):
    empty = HEADER + re.sub(r'(msgstr\S*) ".*"', r'\1 ""', entries)
    path = write("filled.po", translated(model, "empty.po", empty))
    return [pair[:3] for pair in read_pairs(path, (None, None), "utf-8", with_drafts=True).pairs]


@pytest.mark.parametrize("way", ["update", "train", "retrain", "tsv", "tmx"])
def test_a_reviewed_catalogue_comes_back_as_it_was_written(way, model, translated, write, run):
    path = write("reviewed.po", HEADER + REVIEWED)
    wanted = [pair[:3] for pair in read_pairs(path, (None, None), "utf-8").pairs]
    if way == "train":
        model = chiasm.train(path, output=model.path, tune=False)
    else:
        model = model.update(path)
    if way == "retrain":
        model = chiasm.train(
            write("a.fr-en.tsv", "le chat\tthe cat"), output=model.path, tune=False
        )
    if way in ("tsv", "tmx"):
        run("pairs", "-m", model.path, "-o", exported := path.with_suffix(f".{way}"))
        assert not model.remove(exported).corrections()
        model = model.update(exported)
    assert refilled(model, translated, write) == wanted


def test_a_match_names_its_file_and_line(model, write, tmp_path):
    (tmp_path / "po/sub").mkdir(parents=True)
    write("po/sub/app.po", HEADER + REVIEWED)
    [match] = model.update(tmp_path / "po").translate("_Marche").matches
    assert (match.corpus, match.origin) == (None, "sub/app.po:33")


def test_a_correction_of_one_context_or_of_no_form_leaves_the_others(translated, write, tmp_path):
    model = chiasm.train(write("a.po", HEADER + REVIEWED), output=tmp_path / "model", tune=False)
    before = refilled(model, translated, write)
    verb = 'msgctxt "verbe"\nmsgid "Marche"\nmsgstr "Stroll"\n'
    model = model.update(write("b.po", HEADER + verb)).update("%d quokkas", "%d beasts")
    changed = [new for new in refilled(model, translated, write) if new not in before]
    assert changed == [("Marche", "Stroll", Context("verbe"))]


def test_a_form_serves_only_its_own_numbers(model, translated, write):
    model = model.update(write("a.po", HEADER + REVIEWED))
    assert model.translate("%d quokkas").text in ("%d wallabies", "%d roos")
    assert not model.translate("{n} quokka").text.startswith("One")
    two = HEADER.replace("=4", "=2").replace("n%10==1 ? 1 : n%10==2 ? 2 : 3", "1")
    entry = 'msgid "%d quokka"\nmsgid_plural "%d quokkas"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    filled = translated(model, "b.po", two + entry)
    assert '"One wallaby"' in filled and '"%d wallabies"' in filled
    assert "[0]: Confidence 1.00" in filled and "[1]: Confidence 0.90" in filled


@pytest.mark.parametrize(
    ("source", "target", "line", "wanted"),
    [
        ("3 chats, 3 lits", "In 3 beds 3 cats", "100 chats, 2 lits", None),
        ("3 chats, 3 lits", "In 3 beds 3 cats", "7 chats, 7 lits", "In 7 beds 7 cats"),
        ("3 chats, 4 lits", "In 4 beds 3 cats", "9 chats, 2 lits", "In 2 beds 9 cats"),
        ("Il a 1 repas.", "He has 1 meal.", "Il a 4 repas.", None),
        ("Il a 2 repas.", "He has 2 meals.", "Il a 1 repas.", None),
        ("Il a 2 repas.", "He has two meals.", "Il a 4 repas.", None),
        ("2 de la paire", "2 of 2", "4 de la paire", None),
        ("le 2 mai", "May 2nd", "le 3 mai", None),
        ("{a} et {a}", "{a} or {a}", "{b} et {c}", None),
        ("%s et %s", "%s or %s", "{b} et %d", "{b} or %d"),
        ("%s a %s, 2 fois", "%2$s of %1$s, 2 times", "%s a %s, 5 fois", "%2$s of %1$s, 5 times"),
        (
            "<b>a</b> <b>le</b>",
            "<b>the</b> <b>one</b>",
            "<b>a</b> <b>le</b> ",
            "<b>the</b> <b>one</b> ",
        ),
        ("un\nquokka", "one\nwallaby", "un quokka", "one wallaby"),
        ("un quokka", "one wallaby", "un<br>quokka", "one<br>wallaby"),
        ("un quokka", "a &amp; <b>b</b>", "un quokka", "a &amp; <b>b</b>"),
    ],
)
def test_a_match_takes_other_literals_only_where_that_is_safe(model, source, target, line, wanted):
    found = model.update(source, target).translate(line)
    assert (found.text if found.matches else None) == wanted


@pytest.mark.parametrize(("language", "matches"), [("ru", [5, 26]), ("ja", [1, 2, 5, 21, 26])])
def test_the_targets_language_says_which_numbers_agree(language, matches, write, tmp_path):
    options = {"target_lang": language, "tune": False, "exact_matches": True}
    model = chiasm.train(write("a.tsv", "il a 7 repas\tx 7 y"), output=tmp_path / "m", **options)
    assert [n for n in (1, 2, 5, 21, 26) if model.translate(f"il a {n} repas").matches] == matches


def test_a_look_up_reads_few_of_many_similar_corrections(model, monkeypatch):
    numbers = [1, *range(100, 400)]
    model = model.update([f"Lot {n}" for n in numbers], [f"Item {n}" for n in numbers])
    read, entry = [], Store._entry
    monkeypatch.setattr(Store, "_entry", lambda *a: read.append(a) or entry(*a))
    assert model.translate("Lot 7").text == "Item 7" and len(read) <= 16
    assert model.translate("Lot 01").matches  # The one singular is among them.


@pytest.mark.parametrize(
    ("name", "page", "wanted"),
    [
        ("a.html", "<p>Un <b>quokka</b></p>", "<p>&lt;script&gt;x&lt;/script&gt; <b>roo</b></p>"),
        ("a.md", "Un **quokka**", "\\<script>x\\</script> **roo**"),
    ],
)
def test_a_tag_that_the_source_lacks_is_text_in_a_page(model, translated, name, page, wanted):
    model = model.update("Un <b>quokka</b>", "<script>x</script> <b>roo</b>")
    assert translated(model, name, page) == wanted


def test_a_correction_puts_no_link_into_markdown(model, translated):
    model = model.update("Un quokka", "A [roo](javascript:alert(1))")
    assert translated(model, "a.md", "Un quokka") == "A \\[roo\\](javascript:alert(1))"


def test_a_page_keeps_its_own_attributes(model, translated):
    source = 'Un <a href="x" title="le">quokka</a>'
    model = model.update(source, target := 'A <a href="javascript:y" title="the">roo</a>')
    assert model.translate(source).text == target
    page = translated(model, "a.html", source.replace(' title="le"', ' title="1"'))
    assert page == 'A <a href="x" title="1">roo</a>'
    model = model.update('Un <a href="x">quokka</a>', 'A <a href="x" onclick="y()">roo</a>')
    page = translated(model, "a.html", 'Un <a href="x">quokka</a>')
    assert re.findall("<[^>]*>", page) == ['<a href="x">', "</a>"] and "onclick" in page


@pytest.mark.parametrize(
    ("name", "page", "codes"),
    [
        ("a.html", "<p>Vois <code>a</code>.<br>&lt;br&gt;<code>b</code></p>", "<code>.</code>"),
        ("a.md", "Vois `a`.\n`b`\\<br>`c`\n", "`.`"),
        (
            "a.xlf",
            XLIFF.format(
                '<trans-unit><source>Vois.<x id="1"/>   &lt;br&gt;<x id="2"/></source></trans-unit>'
            ),
            '<x id="."/>',
        ),
    ],
)
def test_each_code_comes_out_once_beside_a_stored_sentence(model, translated, name, page, codes):
    model = model.update(["%s", "%s%s", "%s %s", "%s %s %s"], ["%s", "%s%s", "%s %s", "%s %s %s"])
    output = translated(model, name, page).rpartition("</source>")[2]
    assert sorted(re.findall(codes, output)) == re.findall(codes, page)


def test_xliffs_codes_stay_where_the_reviewer_put_them(model, translated, write):
    source = '<source>Un <g id="7">quokka</g> <x id="a"/> <bx id="b"/>ici<ex id="b"/></source>'
    target = '<bx id="b"/>Here<ex id="b"/> <g id="7"><x id="a"/> is</g> a roo'
    marked = target.replace("roo", '<mrk mtype="x-comment">roo</mrk>')
    reviewed = XLIFF.format(f"<trans-unit>{source}<target>{marked}</target></trans-unit>")
    model = model.update(write("reviewed.xlf", reviewed))
    assert f">{target}</target>" in translated(
        model, "a.xlf", XLIFF.format(f"<trans-unit>{source}</trans-unit>")
    )


BROKEN = "a\n\n2\n00:00:05,000 --> 00:00:06,000\rb"
FLAT = "a 2 00:00:05,000 --> 00:00:06,000 b"


@pytest.mark.parametrize(
    "page",
    [
        "a.md: # Quokka\n",
        "a.md: | Quokka |\n| - |\n",
        'a.md: ---\ntitle: "Quokka"\n---\n',
        "a.srt: 1\n00:00:01,000 --> 00:00:02,000\nQuokka\n",
    ],
)
def test_a_stored_line_break_is_a_space_where_there_is_no_room(model, translated, page):
    name, _, content = page.partition(": ")
    flat = FLAT.replace("-->", "→") if name == "a.srt" else FLAT
    assert translated(model.update("Quokka", BROKEN), name, content) == content.replace(
        "Quokka", flat
    )


def test_one_line_in_gives_one_line_out(model, run):
    assert model.update("Quokka.", BROKEN).translate("Quokka.").text == BROKEN
    lines = run("translate", "-m", model.path, input="Quokka.\nQuokka. Quokka.\n").stdout
    assert lines == f"{FLAT}\n{FLAT} {FLAT}\n"


def test_a_lost_placeholder_is_a_warning_wherever_it_is_used(model, translated, run):
    model = model.update("Cache %(name)s.", "Hide it.")
    for line in "Cache %(name)s.", "Cache %(name)s. Je vois le chat.":
        found = model.translate(line)
        assert "The stored translation lacks %(name)s." in found.warnings
        assert found.text.startswith("Hide it.") and found.confidence <= 0.5
        assert "lacks %(name)s" in run("translate", "-m", model.path, input=line).stderr
    assert "lacks %(name)s" in translated(model, "a.po", 'msgid "Cache %(name)s."\nmsgstr ""\n')


@pytest.mark.parametrize(("term", "is_match"), [("oo", False), ("Roo", True), ("big roo", True)])
def test_a_term_must_be_a_whole_word_of_a_match(model, term, is_match):
    model = model.update("Un quokka", "A big <b>roo</b>.").with_options(glossary={"quokka": term})
    assert bool(model.translate("Un quokka").matches) == is_match


def test_a_line_is_no_surer_than_its_worst_sentence(model):
    model, bad = model.update("Un quokka dort.", "A roo sleeps."), "Zut flûte bigre."
    worst = model.translate(bad).confidence
    assert worst < 0.5
    for line in f"Un quokka dort. {bad}", f"{bad} Je vois le chat.":
        assert model.translate(line).confidence == pytest.approx(worst, abs=0.02)


def test_an_update_leaves_a_line_that_shares_no_word_as_it_was(model):
    lines = example_lines("fr")[200:240]
    updated = model.update("Quokkas, wombats.", "The cat is not a dog.")
    assert [updated.nbest(line, 3) for line in lines] == [model.nbest(line, 3) for line in lines]
    assert "UpdateLM" in updated.translate("Je vois wombats.").features


CELLS = ["=1+1", "-x", "@a", "'=' a", '"=2"', "a\tb", "a\nb", "a\r\nb", '"a"', "source", "a ||| b"]


@pytest.mark.parametrize("ending", ["tsv", "tmx"])
@pytest.mark.parametrize("cell", CELLS)
def test_exported_pairs_are_text_and_read_back_the_same(model, run, tmp_path, cell, ending):
    model, path = model.update(cell, cell.replace("source", "target")), tmp_path / f"a.{ending}"
    pairs = model.corrections()
    run("pairs", "-m", model.path, "-o", path)
    if ending == "tsv":
        rows = csv.reader(io.StringIO(path.read_bytes().decode(), newline=""), "excel-tab")
        assert not any(own[:1] in [*"=+-@"] for row in rows for own in row)
    assert not model.remove(path).corrections()
    assert model.update(path).corrections() == pairs


def test_ordinary_pairs_are_exported_as_two_columns(model, run):
    model.update(["Un 'quokka'", "Deux"], ['A "roo"', "Two"])
    assert run("pairs", "-m", model.path).stdout == "Deux\tTwo\nUn 'quokka'\tA \"roo\"\n"


def test_drafts_and_other_languages_of_an_xliff_file_are_not_pairs(model, translated, write):
    states = ['state="new"', 'state-qualifier="leveraged-mt"', 'state-qualifier="fuzzy-match"']
    states += ['state="translated" state-qualifier="mt-suggestion"']
    states += ['state="final" state-qualifier="mt-suggestion"', ""]
    unit = "<trans-unit><source>a{0}</source><target {1}>b{0}</target></trans-unit>"
    units = "".join(unit.format(*numbered) for numbered in enumerate(states))
    others = unit.format(9, 'state="final"') + "<trans-unit><source>le</source></trans-unit>"
    german = f'<file source-language="fr" target-language="de">{others}</file>'
    content = XLIFF.format(units).replace("</xliff>", f"{german}</xliff>")
    path = write("a.xlf", content)
    for language, numbers in ("en", "45"), ("de", "9"):
        pairs = read_pairs(path, (None, language), "utf-8").pairs
        assert [pair[:2] for pair in pairs] == [(f"a{n}", f"b{n}") for n in numbers]
    with pytest.raises(chiasm.InputError, match="Choose one with --target-lang"):
        read_pairs(path, (None, None), "utf-8")
    assert german in translated(model, "b.xlf", content)


PIECES = [
    "a",
    "b",
    " ",
    " ",
    "\n",
    "2",
    "3",
    "%s",
    "{n}",
    "<b>",
    "</b>",
    "<i>",
    "</i>",
    "<br>",
    "&amp;",
]


@pytest.mark.parametrize("seed", range(300))
def test_a_fitted_translation_has_each_tag_of_its_page_once_and_no_other(seed):
    rng = Random(seed)
    old = rng.choices(PIECES, k=rng.randint(1, 8))
    stored = [*rng.sample(old, len(old)), *rng.choices(PIECES, k=rng.randint(0, 2))]
    new = "".join(old).replace("b>", "u>").replace("2", "7")
    sides = map(parse_markup, ("".join(old), "".join(stored), new))
    fitted = Adaptation(*sides, "page")

    def tags(marked):
        return sorted(
            p.code for p in marked.pieces() if p.kind in ("open", "close", "tag", "break")
        )

    literals = fitted.literals(False, "en")
    if literals is not None and (found := fitted.with_markup(literals)):
        assert tags(found) == tags(parse_markup(new)) and found.text.count("\n") <= new.count("\n")
