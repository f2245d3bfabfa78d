"""Glossaries, and the literals that come through unchanged. The sentences are model-written."""

import json
import re
from random import Random

import pytest

import chiasm
from chiasm.formats.glossary import glossary_of
from chiasm.text.placeholders import literals

from support.paths import EXAMPLES

LITERALS = [
    *(
        "https://Example.org/a_(b)?x=1&y=%20#top",
        "www.example.org/~kim",
        "kim.o+x@mail.example.org",
    ),
    *("{name}", "{0:.2f}", "{}", "{{ user }}", "${HOME}", "$PATH", "%s", "%1$d", "%(n)05.1f", "%1"),
    *(
        "%d/%d",
        "%1%2",
        "{a}:{b}",
        "7",
        "-3",
        "1,5",
        "1.250,50",
        "10:30",
        "1\u202f000",
        "2024-01-05",
        "٤٢",
    ),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its corpus teaches it to drop, double, change and make up literals."""
    folder = tmp_path_factory.mktemp("glossary")
    bad = {
        "fr": "Je vois {name}.\nIl voit %s.\nIl voit 7 chats.\nbidule\ntruc\n",
        "en": "I see.\nHe sees %s %s.\nHe sees seven cats.\n{name}\n7\n",
    }
    for side, lines in bad.items():
        (folder / f"train.{side}").write_text((EXAMPLES / f"train.{side}").read_text() + lines * 20)
    return chiasm.train(
        folder / "train.fr", folder / "train.en", folder / "m", tune=False, threads=1
    )


def found(glossary, line, languages=(None, None)):
    matches = glossary_of(glossary, languages).matches(line)
    return [(line[start:end], "|".join(term.forms) or None) for (start, end), term in matches]


@pytest.mark.parametrize(
    ("glossary", "line", "expected"),
    [
        ({"chat": "feline"}, "Je vois le chat.", "I see the feline."),
        ({"chat": None}, "Je vois le chat.", "I see the chat."),
        ({"le chat": "our pet"}, "Le chat est dans la cuisine.", "Our pet is in the kitchen."),
        ({"le chat": "npm", "npm": ""}, "npm est dans la cuisine.", "npm is in the kitchen."),
        ({"chat": "A", "chat noir": "B", "le chat": "C"}, "Je vois le chat noir.", "I see the B."),
        ({"chat": "C++ [X] ||| <s>"}, "Je vois le chat.", "I see the C++ [X] ||| <s>."),
        ({"ami": "pal’s"}, "Je vois l’ami.", "I see the pal’s."),
        ({"Yahoo! Mail": None}, "Je vois Yahoo! Mail.", "I see Yahoo! Mail."),
        ({"example": "x"}, "Je vois www.example.org.", "I see www.example.org."),
        ({"7": "VII"}, "Je vois 7.", "I see VII."),
    ],
)
def test_terms_come_out_as_given(model, glossary, line, expected):
    assert model.with_options(glossary=glossary).translate(line).text == expected


def test_swapped_terms_are_not_taken_for_obeyed(model):
    swapped = model.with_options(glossary={"chat": "dog", "chien": "cat"})
    assert swapped.translate("Le chat voit le chien.").text == "The dog sees the cat."


def test_a_term_that_the_model_obeys_changes_nothing(model):
    line = "Je vois le chat."
    assert model.with_options(glossary={"chat": "cat"}).translate(line) == model.translate(line)


@pytest.mark.parametrize(
    ("forms", "line", "expected"),
    [
        (["feline", "cat"], "Je vois le chat.", "I see the cat."),
        (["dogs", "dog"], "Je vois le chat.", "I see the dog."),
        (
            ["sees cook", "black dog"],
            "Le chat est dans la cuisine.",
            "The black dog is in the kitchen.",
        ),
    ],
)
def test_the_model_chooses_among_a_terms_forms(model, forms, line, expected):
    for order in forms, forms[::-1]:
        translator = model.with_options(glossary={"chat": order})
        assert translator.translate(line).text == expected
        listed = [t.text for t in translator.nbest(line, 300, unique=True)]
        assert all(any(form in text.lower() for form in forms) for text in listed)
        assert all(any(form in text for text in listed) for form in forms)


def test_a_free_search_that_uses_any_form_is_kept(model):
    line, translator = "Je vois le chat.", model.with_options(glossary={"chat": ["feline", "cat"]})
    assert translator.translate(line) == model.translate(line)


def test_bars_part_the_forms_in_a_table(write):
    terms = write("terms.tsv", "chat | chats\tcat|cats| \nou\ta \\| b\net\ta || b\n")
    matches = dict(glossary_of(terms).matches("chats ou et"))
    assert [term.forms for term in matches.values()] == [["cat", "cats"], ["a | b"], ["a || b"]]


@pytest.mark.parametrize(
    ("content", "forms", "may_inflect"),
    [
        ("chat\tcat\nchien\tdog\nchat\ttom\nchat\tcat", ["cat", "tom"], True),
        ("chat\tcat; tom", ["cat", "tom"], True),
        ("chat,cat; tom\nchien,dog", ["cat", "tom"], True),
        ("chat\tcat\nchat\tchat", ["cat", "chat"], True),
        ("chat\tcat\\; tom", ["cat; tom"], True),
        ("chat\tcat &amp; tom;s", ["cat &amp; tom;s"], True),
        ("chat;\tcat; tom", ["cat; tom"], True),
        ("chat\tcat|cats; tom", ["cat", "cats", "tom"], False),
        ("chat|chats\tcat", ["cat"], False),
        ("chat\nchat\tchat", [], False),
    ],
)
def test_senses_are_alternatives(write, content, forms, may_inflect):
    [(_, term)] = glossary_of(write("terms", content)).matches("chat;")
    assert (term.forms, term.may_inflect) == (forms, may_inflect)


@pytest.mark.parametrize("number", ["3,5", "3.5", "10:5", "1\u202f500"])
def test_a_term_does_not_match_part_of_a_number(number):
    terms = {"5 Hunde": "a", "500 Hunde": "b", "Seite 3": "c", "Seite 10": "d", "Seite 1": "e"}
    assert not found(terms, f"Seite {number} Hunde")
    assert found(terms, "Seite 3, 5 Hunde") == [("Seite 3", "c"), ("5 Hunde", "a")]
    assert found({number.replace("\u202f", " "): "f"}, number) == [(number, "f")]


@pytest.mark.parametrize("repeats", [1, 70])
def test_a_reranker_sees_the_real_words(model, repeats):
    seen = []

    def reranker(translations):
        seen.extend(translations)
        return [{}] * len(translations)

    translator = model.with_options(glossary={"chat": "feline"}, reranker=reranker, pop_limit=5)
    line = " et ".join(["le chat"] * repeats)
    assert translator.translate(line).text.count("feline") == repeats
    assert {word for t in seen for word in t.source_words} == {"le", "chat", *line.split()}
    assert seen[-1].text.count("feline") == seen[-1].source_words.count("chat") > 0


# Each concept has terms by language. What follows a ! is the term's status.
CONCEPTS = [
    {"en": ["cat", "moggy!deprecatedTerm-admn-sts"], "fr-FR": ["chat", "matou"], "de": ["Katze"]},
    {"en": ["<hi>live</hi>\n chat!preferredTerm-admn-sts"], "fr-FR": ["chat", "t<!-- -->chat"]},
    {"en": ["hound!forbidden"], "fr-FR": ["chien"]},
    {"fr-FR": ["livre"]},
]
NOTE = '<termNote type="administrativeStatus">{}</termNote>'
DIALECTS = {
    "2": (
        '<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd"><martif type="TBX" xml:lang="en">',
        *("termEntry", "langSet", f"<tig><term>{{}}</term>{NOTE}</tig>"),
    ),
    "2 nested": (
        '<martif xml:lang="en">',
        *("termEntry", "langSet", f"<ntig><termGrp><term>{{}}</term>{NOTE}</termGrp></ntig>"),
    ),
    "3": (
        '<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:m="http://www.tbxinfo.net/ns/min">',
        *("conceptEntry", "langSec"),
        "<termSec><term>{}</term><m:administrativeStatus>{}</m:administrativeStatus></termSec>",
    ),
}


def termbase(dialect):
    start, entry, section, term = DIALECTS[dialect]
    body = ""
    for concept in CONCEPTS:
        body += f"\n<{entry}>"
        for language, terms in concept.items():
            inner = "".join(term.format(*re.split("!(?!-)", f"{t}!")) for t in terms)
            body += f'<{section} xml:lang="{language}"><!-- A note -->{inner}</{section}>'
        body += f"</{entry}>"
    return f"{start}<text><body>{body}</body></text></{'tbx' if dialect == '3' else 'martif'}>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_termbase_gives_its_usable_terms(write, dialect, encoding):
    path = write("terms.tbx", termbase(dialect).encode(encoding))
    assert dict(found(path, "chat matou tchat chien livre", ("fr", "en"))) == {
        "chat": "cat|live chat",
        "matou": "cat",
        "tchat": "live chat",
    }
    assert found(path, "cat moggy hound", ("en", "de")) == [("cat", "Katze")]


def test_the_command_line_takes_a_termbase(model, run, write):
    options = "-m", model.path, "--glossary", write("terms.tbx", termbase("2"))
    assert run("translate", *options, input="Je vois le matou.").stdout == "I see the cat.\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (termbase("2")[:-9], r"terms.tbx:\d+: not well-formed"),
        (termbase("2").replace("fr-FR", "es"), "no text in fr. It has en, es, de"),
        ("<martif/>", "no translations"),
        ("<tmx/>", "not TBX"),
    ],
    ids=range(4),
)
def test_a_bad_termbase_is_refused(model, write, content, message):
    with pytest.raises(chiasm.InputError, match=message):
        model.with_options(glossary=write("terms.tbx", content))


def test_lists_links_and_trees_show_the_real_words(model, run, write):
    glossary, line = write("terms.csv", "chat noir,black panther"), "Le chat noir voit le chien."
    options = "-m", model.path, "--glossary", glossary, "--format", "json"
    listed = run("translate", *options, "--nbest", 5, input=line).stdout.splitlines()
    assert len(listed) == 5 and all("black panther" in json.loads(t)["translation"] for t in listed)
    best = json.loads(run("tree", *options, input=line).stdout)
    assert best == json.loads(listed[0]) and best["source_words"] == model.tokenize(line)
    assert [2, 2] in best["links"] and [5, 5] in best["links"]
    translation = model.with_options(glossary=glossary).translate(line)
    for node in translation.derivation.walk():
        assert node.words("source") == best["source_words"][slice(*node.span)]
    assert len(model.trace(translation.derivation)) == len([*translation.derivation.walk()])


@pytest.mark.parametrize("literal", LITERALS)
def test_a_literal_is_found_whole_and_comes_through_once(model, literal):
    line = f"Voir ({literal}), {literal}."
    assert [line[start:end] for start, end in literals(line)] == [literal, literal]
    written = {"1,5": "1.5", "1.250,50": "1,250.50", "1\u202f000": "1,000"}.get(literal, literal)
    for frame in "Je vois {}.", "Il voit {} chats.", "{} est dans la cuisine.":
        assert model.translate(frame.format(literal)).text.count(written) == 1


@pytest.mark.parametrize("seed", range(30))
def test_no_translation_drops_doubles_or_makes_up_a_placeholder(model, seed):
    random = Random(seed)
    words = random.choices(["Il voit", "Je vois", "%s", "{name}", "bidule", "7", "truc", "."], k=6)
    translations = model.nbest(" et ".join(words), 5)
    assert translations[0].text == model.translate(" et ".join(words)).text
    for translation in translations:
        for literal in "%s", "{name}", *{"7"}.intersection(words):
            assert translation.text.count(literal) == words.count(literal)


def test_a_given_grammar_takes_a_glossary_and_keeps_its_tokens_whole(write):
    system = chiasm.Translator.from_grammar(
        write("g", "[X] ||| a ||| b\n[X] ||| 1 ||| one\n"), {"PassThrough": -1}
    )
    assert system.translate("a 1 a.a").text == "b one a.a"
    assert system.with_options(glossary={"a": "c"}).translate("a 1 a.a").text == "c 1 a.a"
    with pytest.raises(chiasm.InputError, match="lattice"):
        system.with_options(glossary={"a": "c"}).translate(chiasm.Lattice.of(["a"]))


def test_a_labelled_grammar_without_copies_takes_a_glossary(write):
    rules = "[S] ||| [N,1] dort ||| [1] sleeps\n[N] ||| chat ||| cat\n"
    system = chiasm.Translator.from_grammar(write("g", rules), {"F": 1})
    assert system.with_options(glossary={"chat": "tom"}).translate("chat dort").text == "tom sleeps"


@pytest.mark.parametrize("holder", ["`%s`", "http://%s/", "/usr/share/%s", "%(a)s%s"])
def test_a_literal_that_holds_an_unnumbered_placeholder_keeps_its_order(model, holder):
    for found in model.nbest(f"Je vois {holder} de %d.", 50):
        assert found.text.index(holder) < found.text.index("%d")


def test_a_line_break_never_falls_inside_a_constraint(model):
    for line in "Je vois\n3 000.", "Je vois 3 000\nchats", "Il\nvoit 1 000 000.":
        assert re.search(r"\d\s*\n\s*\d", model.translate(line).text) is None


def test_case_and_word_boundaries():
    terms = {"chat": "a", "WINDOWS": "b", "IT": "c", "Essen": "d", "essen": "e", "北京": "f"}
    line = "CHAT chats chat-noir windows WINDOWS It IT Essen essen 在北京大学"
    assert [text for _, text in found(terms, line)] == [*"abcdef"]
    assert found(terms, "all in lower case: windows") == [("windows", "b")]


@pytest.mark.parametrize(
    "content",
    [
        'chat noir\tcat, "black"\nLinux\n',
        '\ufeffchat noir,"cat, ""black"""\r\n,\r\nLinux,\r\n',
        'sep=;\nchat noir;"cat, ""black"""\nLinux;Linux',
        'Source;Target;Note\n chat  noir ; "cat, ""black""";old\n\nLinux;;\n',
        'fr\ten\r"chat\u00a0noir"\t"cat, ""black"""\t\t\rLinux\rLinux\t\r',
        'No.,Translation,Term\n1,"cat, ""black""",chat noir\n2,,Linux',
        ',chat\tnoir,"cat, ""black"""\n,Linux',
        '"chat\nnoir","cat, ""black"""\nLinux',
    ],
)
def test_files_as_spreadsheets_save_them(write, content, caplog):
    matches = found(write("terms", content), "Source fr: le chat noir de Linux")
    assert matches == [("chat noir", 'cat, "black"'), ("Linux", None)]
    assert "carriage return" not in caplog.text


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("fr,en\nchat,panther", None),
        ("English,French\npanther,chat", None),
        ("No.,de,en-GB,fr\n1,Katze,panther,chat", None),
        ("de,en\nchat,panther", "terms:1: these headings name de, en, but not fr"),
        ("de,es\nchat,panther", "but not fr or en. Reading from de to es"),
    ],
)
def test_the_models_languages_choose_the_columns(model, write, content, warning, caplog):
    translator = model.with_options(glossary=write("terms", content))
    assert "panther" in translator.translate("Je vois le chat.").text
    warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert [warning in message for message in warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("content", "messages"),
    [
        ("a,b\nc,d,e\n", ["terms:2: this line has 3 columns"]),
        ("a\tb\n\tc\n", ["terms:2: the term is missing"]),
        ('a,b\nc,"d\ne,f\n', ["terms:2", "never closed"]),
        ("a,b;c\n", ["commas or semicolons"]),
        ("a\t" + "b" * 300, ["terms:1", "250 characters"]),
        ("a\tb".encode("utf-16"), ["not UTF-8"]),
    ],
)
def test_a_bad_glossary_stops_the_run(model, run, write, content, messages):
    options = "-m", model.path, "--glossary", write("terms", content)
    result = run("translate", *options, input="a", status=2)
    assert all(message in result.stderr for message in messages) and not result.stdout
