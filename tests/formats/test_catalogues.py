"""PO files to fill, and PO and XLIFF as pairs. Babel and msgfmt check the model-written results."""

import io
import json
import re
import shutil
import subprocess
from html import escape

import pytest
from babel.messages.pofile import read_po

import chiasm
from chiasm.formats.documents import po
from chiasm.formats.documents.document import Source, Target
from chiasm.formats.kinds import format_of
from chiasm.formats.pairs import read_pairs

from support.sample_documents import PO, XLIFF_1, XLIFF_2
from support.tiny import example_lines

TEMPLATE = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""
EXAMPLE_PAIRS = list(zip(example_lines("fr"), example_lines("en"), strict=True))


def as_po(pairs, language="en"):
    header = "", f"Language: {language}\nX-Source-Language: fr\n"
    quoted = ([json.dumps(text, ensure_ascii=False) for text in pair] for pair in [header, *pairs])
    return "".join(f"msgid {source}\nmsgstr {target}\n\n" for source, target in quoted)


def as_xliff(pairs):
    unit = "<trans-unit><source>{}</source><target>{}</target></trans-unit>"
    body = "".join(unit.format(*map(escape, pair)) for pair in pairs)
    return f'<xliff><file source-language="fr" target-language="en">{body}</file></xliff>'


def pairs_of(path, languages=(None, None)):
    return [pair[:2] for pair in read_pairs(path, languages, "utf-8").pairs]


@pytest.fixture
def copied(write):
    """The catalogue as a translator that copies fills it. msgfmt must accept the result."""

    def copied(content, language="en", notes=()):
        document = po.read(Source(write("a.po", content), language=language))
        result = document.write([Target(unit.text, notes) for unit in document.units])
        if shutil.which("msgfmt"):
            subprocess.run(["msgfmt", "-c", "--use-fuzzy", "-o-", "-"], input=result, check=True)
        return result

    return copied


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_empty_entries_change(copied, newline):
    wanted = (
        PO.replace("#, c-format", "#, fuzzy, c-format")
        .replace('[0] ""\nmsgstr[1] ""', '[0] "%d maison"\nmsgstr[1] "%d maisons"')
        .replace('.\\n"\nmsgstr ""', '.\\n"\nmsgstr "Julie a une <b>petite</b> table.\\n"')
    )
    wanted = re.sub(r"#\| msgid.*", "#, fuzzy", wanted).replace("\n", newline)
    assert re.subn("# chiasm: Draft.*\n", "", copied(PO.replace("\n", newline)).decode()) == (
        wanted,
        2,
    )


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", ["One file", "%d files"]),
        ("pl", ["One file", "%d files", "%d files"]),
        ("ru", ["%d files"] * 3),  # The first form serves 21 too.
        ("zh-CN", ["%d files"]),
    ],
)
def test_a_template_gets_the_languages_plurals(copied, language, forms):
    catalogue = read_po(io.BytesIO(copied(TEMPLATE, language)))
    assert (catalogue.num_plurals, catalogue.charset) == (len(forms), "utf-8")
    assert list(catalogue["One file"].string) == forms and catalogue["One file"].fuzzy


def test_another_charset_becomes_utf_8(copied):
    content = PO.replace("UTF-8", "ISO-8859-2").replace("the auto", "wóz ż").encode("iso-8859-2")
    assert read_po(io.BytesIO(copied(content)))["la voiture"].string == "wóz ż"


@pytest.mark.parametrize(("charset", "escapes"), [("UTF-8", r"\303\xa4"), ("ISO-8859-1", r"\344")])
def test_numeric_escapes_are_bytes_of_the_charset(write, charset, escapes):
    header = f'msgid ""\nmsgstr "Content-Type: text/plain; charset={charset}\\n"\n'
    path = write("a.po", f'{header}\nmsgid "bear"\nmsgstr "B{escapes}r"\n')
    assert pairs_of(path) == [("bear", "Bär")]


def test_a_compressed_document_has_its_format():
    assert [format_of(name).name for name in ("a.PO.gz", "a.srt.zst")] == ["po", "srt"]
    assert not format_of("a.txt.gz")


def test_escapes_and_notes(copied):
    filled = copied('msgid "a \\"b\\"\\t\\\\ \\101"\nmsgstr ""\n', notes=["Look\nhere."])
    _, message = read_po(io.BytesIO(filled))
    assert (message.string, message.user_comments[:-1]) == ('a "b"\t\\ A', ["chiasm: Look here."])


def test_a_plurals_notes_name_their_form(copied):
    message = read_po(io.BytesIO(copied(TEMPLATE, "pl", notes=["Look."])))["One file"]
    assert message.user_comments[:-1] == [f"chiasm: msgstr[{form}]: Look." for form in range(3)]


@pytest.mark.parametrize(
    ("name", "content"), [("a.po", PO), ("a.xlf", XLIFF_1), ("a.xlf", XLIFF_2)]
)
def test_only_peoples_translations_are_pairs(write, name, content):
    assert pairs_of(write(name, content)) == [("le journal", "the gazette")]


def test_a_folder_is_read_in_one_language_and_either_direction(write, tmp_path):
    for folder in "sub", ".hidden":
        (tmp_path / folder).mkdir()
    write("a.po", as_po([("chat", "cat")], "en_GB"))
    write("sub/b.xlf", as_xliff([("chien", "dog")]))
    write(".hidden/c.po", as_po([("vache", "cow")]))
    write("d.po", as_po([("chat", "Katze")], "de"))
    assert pairs_of(tmp_path, (None, "en")) == [("chat", "cat"), ("chien", "dog")]
    assert pairs_of(tmp_path, ("de", "fr")) == [("Katze", "chat")]
    with pytest.raises(chiasm.InputError, match="Choose one with --target-lang"):
        pairs_of(tmp_path)
    with pytest.raises(chiasm.InputError, match="no translations into pl"):
        pairs_of(tmp_path, (None, "pl"))
    with pytest.raises(chiasm.InputError, match=r"b\.xlf goes from fr into en"):
        pairs_of(tmp_path / "sub/b.xlf", ("es", "en"))


def test_entries_are_scored_by_key_and_not_by_place(run, write, tmp_path):
    reference = write("a.po", as_po(EXAMPLE_PAIRS[:9]))
    output = write("b.xlf", as_xliff(EXAMPLE_PAIRS[8::-1]))
    assert json.loads(run("evaluate", output, reference, "--json").stdout)["chrf"] == 100
    assert (
        "lacks 4 of 9" in run("evaluate", write("c.po", as_po(EXAMPLE_PAIRS[:5])), reference).stderr
    )
    write("d.po", as_po([(EXAMPLE_PAIRS[0][0], "Another file words it differently.")]))
    assert json.loads(run("evaluate", tmp_path, tmp_path, "--json").stdout)["chrf"] == 100


def test_train_tune_update_fill_and_score(run, write, tmp_path):
    (tmp_path / "memory").mkdir()
    write("memory/a.po", as_po(EXAMPLE_PAIRS[:100]))
    write("memory/b.xlf", as_xliff(EXAMPLE_PAIRS[100:200]))
    model, filled = tmp_path / "model", tmp_path / "filled.po"
    dev = write("dev.xlf", as_xliff(EXAMPLE_PAIRS[200:210]))
    run("train", tmp_path / "memory", "--dev", dev, "-o", model, "--threads", 1)
    run("update", "-m", model, write("new.po", as_po([("le zèbre", "the zebra")])))
    known = [("le zèbre", "the zebra"), EXAMPLE_PAIRS[0], EXAMPLE_PAIRS[150]]
    empty = [(source, "") for source, _ in known]
    run("translate", write("empty.po", as_po(empty)), "-m", model, "-o", filled)
    reference = write("reference.po", as_po(known))
    assert pairs_of(filled) == []
    for arguments in (filled, reference), (reference, "-m", model):
        assert json.loads(run("evaluate", *arguments, "--json").stdout)["chrf"] == 100
    other = run("translate", write("de.po", as_po(empty, "de")), "-m", model, status=2)
    assert "asks for translations into de" in other.stderr
