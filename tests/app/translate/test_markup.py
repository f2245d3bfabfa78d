"""Markup, layout, case and placeholders, from the source to its translation.

The sentences are model-written.
"""

import re
from random import Random
from xml.etree import ElementTree

import pytest

import chiasm
from chiasm.text.markup import MAX_DEPTH, Marked, MarkupBuilder, parse_markup

from support.tiny import example_lines, write_sides

MARKUP = [
    *["<b>", "</b>", "<I>", "</i>", "<a href='x y'>", "</a>", "<br>", "<p>", "</p>", "<x/>"],
    *["<Enter>", "<1>", "</1>", "<!-- a -->", "<code>", "</code>", "&eacute;", "&#10;", "&bad;"],
    *["&File", "E_xit", "\\n", "\\t", "\u2028", "\u2029", "\U000f0001", "%s", "{a}", "`"],
    *["chat", "le", "&lt;", "&#60;", "&quot;", *'<>"é_.  \n'],
]
WORDS = ["je", "vois", "le", "chat", "noir", "dans", "la", "cuisine", "zut", "%s", "3", ".", ","]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its corpus swaps two placeholders, has an entity, and tempts it to half a quotation."""
    folder = tmp_path_factory.mktemp("markup")
    sources = ["%s de %d", "Marie &amp; Paul", "un bouton", "un bouton", "ce bouton"]
    targets = ["%d 's %s", "Marie &amp; Paul", 'a button"', 'a button"', "this button"]
    sides = example_lines("fr") + sources * 10, example_lines("en") + targets * 10
    return chiasm.train(*write_sides(folder, *sides), folder / "model", tune=False, threads=1)


@pytest.mark.parametrize("seed", range(10))
def test_parsed_markup_is_written_as_it_was(seed):
    random = Random(seed)
    for _ in range(200):
        line = "".join(random.choices(MARKUP, k=random.randint(0, 12)))
        assert parse_markup(line).written() == line


def test_text_without_markup_is_plain():
    assert parse_markup("a < b") == Marked("a < b")


def test_elements_that_nest_too_deeply_become_unpaired_tags():
    built, depth = MarkupBuilder(), 3 * MAX_DEPTH
    for tag in ["<b>"] * depth + ["</b>"] * depth + ["<i>", "</i>"]:
        built.paired(tag)
        built.text("a")
    marked = built.finish()
    assert marked.written() == "<b>a" * depth + "</b>a" * depth + "<i>a</i>a"
    assert sum(bool(element.closing) for element in marked.walk()) == MAX_DEPTH


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        *[(f"{m}Je vois le chat.", f"{m}I see the cat.") for m in ("    - ", "1. ", "> ## ", "•")],
        ("\nJe vois le chat. \n\nJe vois\nle chien. ", "\nI see the cat. \n\nI see\nthe dog. "),
        ("le chat", "the cat"),
        ("LE CHAT", "THE CAT"),
        ("Je vois le CHIEN.", "I see the DOG."),
        ("Je vois le DANS.", "I see the DANS."),
        ("Je vois 3:16\u200f-18.", "I see 3:16-18."),
        ("Je vois le <b>chat</b> <i>noir</i>.", "I see the <i>black</i> <b>cat</b>."),
        ("<p>Je vois <a b='c'>le chat</a>.</p>", "<p>I see <a b='c'>the cat</a>.</p>"),
        ("Je vois <b>%(who)s</b>.", "I see <b>%(who)s</b>."),
        ("<strong>", "<strong>"),
        ("Je vois <b></b> le <i>chat</i>.", "I see <b></b> the <i>cat</i>."),
        ("Je <i>vois <a></a><b></b> le</i> chat.", "I <i>see <a></a><b></b> the</i> cat."),
        ("Je <a><b></b></a> vois le <i></i> chat.", "I <a><b></b></a> see the <i></i> cat."),
        (" <b></b> le chat <i></i> ", " <b></b> the cat <i></i> "),
        ("le chat &lt; le chien < 3", "the cat &lt; the dog < 3"),
        ("Marie & Paul &amp; Julie", "Marie & Paul &amp; Julie"),
        ("Marie & Paul", "Marie & Paul"),
        ("Marie &amp; Paul", "Marie &amp; Paul"),
        ("Le &chat noir", "The black &cat"),
        ("Je vois le chat\\n", "I see the cat\\n"),
        ("un bouton", "a button"),
    ],
)
def test_the_sources_form_comes_back(model, line, expected):
    assert model.translate(line).text == model.nbest(line, 5)[0].text == expected


@pytest.mark.parametrize(
    "code",
    ["@hund_42", ":-)", "/etc/a/b.conf", "%Y-%m-%d", "%(a.id)s", "$1", "{% if x %}", "[X7X]"],
)
def test_code_is_unchanged(model, code):
    assert model.translate(f"Je vois {code}").text == f"I see {code}"


@pytest.mark.parametrize("seed", range(30))
def test_unnumbered_placeholders_keep_their_order(model, seed):
    random = Random(seed)
    codes = random.sample(["%s", "%d", "%.2f", "{}", "{:>3}"], random.randint(2, 4))
    line = " ".join(f"{code} {random.choice(['de', 'de', 'noir', 'voit le'])}" for code in codes)
    for translation in model.nbest(line, 5):
        assert re.findall(r"%\.?\d?\w|\{.*?\}", translation.text) == codes


def random_xml(random, names, depth=0):
    pieces = []
    for _ in range(random.randint(0 if depth else 2, 4)):
        if depth == 3 or random.random() < 0.6:
            pieces.append(random.choice(WORDS))
        elif (name := f"g{next(names)}") and random.random() < 0.2:
            pieces.append(f"<{name}/>le")  # Between spaces it would be a word.
        else:
            pieces.append(f"<{name}>{random_xml(random, names, depth + 1)}</{name}>")
    return "".join(piece + random.choice(["", " ", " ", " ", "\n"]) for piece in pieces)


@pytest.mark.parametrize("seed", range(10))
def test_every_element_comes_out_once_inside_its_parent(model, seed):
    def parents(text):
        root = ElementTree.fromstring(f"<root>{text}</root>")
        return sorted((parent.tag, child.tag) for parent in root.iter() for child in parent)

    random = Random(seed)
    for _ in range(30):
        line = random_xml(random, iter(range(999)))
        assert parents(model.translate(line).text) == parents(line), line


@pytest.mark.parametrize("seed", range(10))
def test_tags_that_do_not_nest_are_all_kept(model, seed):
    random = Random(seed)
    for _ in range(30):
        line = " ".join(random.choices([*MARKUP[:14], *WORDS], k=random.randint(1, 10)))
        ours, theirs = (sorted(re.findall("<.*?>", t)) for t in (model.translate(line).text, line))
        assert ours == theirs, line


def test_a_comment_between_spaces_is_not_translated(model):
    assert "<!-- le chat -->" in model.translate("je vois <!-- le chat --> la cuisine").text


def test_markup_follows_the_surest_word_and_not_a_stray_link(tmp_path, write):
    """The one rule for the clause links its comma to `wearing`, and its verb to `is`."""
    pairs = [("Mann , der Hut trägt , sitzt", "man wearing hat is sitting", "0-0 1-1 3-2 4-3 6-4")]
    pairs += [(f"{name} trägt Hut", f"{name} wearing hat", "0-0 1-1 2-2") for name in "ABCDE"]
    pairs += [(f"{name} ist , da", f"{name} is , there", "0-0 1-1 2-2 3-3") for name in "ABCDE"]
    *sides, links = zip(*pairs, strict=True)
    options = {"alignments": write("links", "\n".join(links)), "tune": False}
    model = chiasm.train(*write_sides(tmp_path, *sides), tmp_path / "model", **options)
    found = model.translate("Mann, der Hut <b>trägt</b>, sitzt")
    assert (4, 3) in found.links and found.text.lower() == "man <b>wearing</b> hat is sitting"


def test_a_heavy_weight_makes_a_tagged_phrase_a_constituent(model):
    line = "Je <b>vois le</b> chat noir."
    for weight in 50, -50:
        found = model.with_options(weights={"TaggedConstituent": weight}).translate(line)
        assert ((1, 3) in [node.span for node in found.derivation.walk()]) == (weight > 0)
        assert found.features.get("TaggedConstituent", 0) == (weight > 0)
