"""Documents keep all but their words. The samples are model-written."""

import html
import io
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from random import Random

import lxml.html
import pytest
from lxml import etree
from markdown_it import MarkdownIt

import chiasm
from chiasm.formats.documents.document import Source, Target, read_document
from chiasm.text.markup import Marked

from support import sample_documents as samples
from support.paths import EXAMPLES, ROOT, STORED
from support.sample_documents import SAMPLES

TEXT_FILES = ["a.html", "a.md", "a.srt", "a.vtt", "a.txt"]
SYNTAX = [*"<&*\"'_`[]()|\\!#>-+~= a", "<b>", "&amp;", "1.", "**", "```", "[a]: b", "-->"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    texts = EXAMPLES / "train.fr", EXAMPLES / "train.en"
    return chiasm.train(*texts, tmp_path_factory.mktemp("model"), tune=False, threads=1).path


@pytest.fixture
def translated(model, run, write):
    def translated(name, content=None, *options):
        path = write(name, SAMPLES[name][1] if content is None else content)
        return run("translate", path, "-m", model, "--threads", 1, *options).stdout_bytes

    return translated


@pytest.fixture
def rewritten(write):
    """The document as a stub translates it. By default the stub copies."""

    def rewritten(name, content, translate=lambda text: text):
        document = read_document(Source(write(name, content)), SAMPLES[name][0])
        assert document.units
        return document.write([Target(translate(unit.text)) for unit in document.units])

    return rewritten


def word_xml(content, part="document"):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read(f"word/{part}.xml"))


def word_pieces(root):
    """Each character with its run's settings and parent, and each other thing in a run."""
    for run in root.iter("{*}r"):
        place = run.getparent().tag, [setting.tag for setting in run.iterfind("{*}rPr/*")]
        for piece in run.xpath("*[local-name() != 'rPr']"):
            is_text = piece.tag.endswith("}t")
            whole = [(piece.tag, piece.text, piece.items())]
            yield from ((item, place) for item in (piece.text if is_text else whole))


def inner(node):
    return re.sub(r"^<[^>]*>|<[^>]*>$", "", etree.tostring(node, with_tail=False).decode())


def rendered(markdown):
    return MarkdownIt().enable(["table", "strikethrough"]).render(markdown)


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_copy_gives_back_the_bytes(rewritten, name, mark, newline):
    content = (mark + SAMPLES[name][1].decode().replace("\n", newline)).encode()
    assert rewritten(name, content) == content


@pytest.mark.parametrize("name", ["a.xlf", "a.xliff"])
def test_a_copy_gives_each_target_its_source(rewritten, name):
    original = b"\xef\xbb\xbf" + SAMPLES[name][1].replace(b"\n", b"\r\n")
    content = rewritten(name, original)
    assert content.split(b"<source>")[0].startswith(original.split(b"<file")[0])
    assert content.count(b"\n") == content.count(b"\r\n") and content.endswith(b"\r\n")
    for segment in etree.fromstring(content).xpath("//*[@id='new' or @id='copy']"):
        assert inner(segment.find("{*}target")) == inner(segment.find("{*}source"))


def test_a_copy_gives_back_each_character_of_a_word_file_in_its_format(rewritten):
    old, new = samples.docx(), rewritten("a.docx", samples.docx())
    assert list(word_pieces(word_xml(new))) == list(word_pieces(word_xml(old)))
    assert zipfile.ZipFile(io.BytesIO(new)).read("word/media/a") == b"la porte"


@pytest.mark.parametrize("seed", range(150))
def test_a_copy_of_any_markdown_renders_alike(rewritten, seed):
    random = Random(seed)
    pieces = [*SYNTAX, "mot ", "mot", "\n", "\n\n", "\n- ", "\n> ", "[a](b)", "![c](d)", "<i>"]
    text = "mot " + "".join(random.choices(pieces, k=25))
    old, new = (rendered(t) for t in (text, rewritten("a.md", text).decode()))
    assert html.unescape(new).split() == html.unescape(old).split()


@pytest.mark.parametrize("seed", range(60))
def test_a_translation_that_looks_like_markup_stays_text(rewritten, seed):
    text = "".join(Random(seed).choices(SYNTAX, k=1 + seed % 6)).strip() or "*"

    def result(name, content):
        return rewritten(name, content, lambda _: Marked(text))

    page = lxml.html.fromstring(result("a.html", "<p title=mot><i title='mot'>1</i></p>"))
    assert page.get("title") == text
    assert lxml.html.fromstring(result("a.html", "<p>mot</p>")).text == text
    for markdown, tag in ("mot", "p"), ("- mot", "li"), ("| mot |\n| - |", "th"):
        page = rendered(result("a.md", markdown).decode())
        assert html.unescape(re.search(f"<{tag}>([^<]*)</{tag}>", page)[1]) == text
    assert etree.fromstring(result("a.xlf", samples.XLIFF_1)).findtext(".//{*}target") == text
    assert word_xml(result("a.docx", samples.docx())).findtext(".//{*}t") == text
    cue = result("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nmot").decode().split("\n")[-1]
    assert html.unescape(cue) == text and not {"<", ">"} & set(cue)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("a.html", ["Julie has a <B>small</B> table.<br>", "alt='the car'", "<li>the table"]),
        ("a.md", ["title: the house", "- [x] Julie has a **small** table[^1].", "![the table]"]),
        ("a.srt", ["{\\an8}Julie has a <i>small</i> table.\n2\n", "- the house\n- the newspaper"]),
        ("a.vtt", [" \n<v porte>Julie has a <c.porte>small</c> table.\n\n00:03.000 -->"]),
    ],
)
def test_words_are_translated_and_the_rest_is_spared(translated, name, wanted):
    """Whatever must not be translated has the word porte."""
    text = translated(name).decode()
    assert [piece for piece in wanted if piece not in text] == []
    assert text.count("porte") == SAMPLES[name][1].count(b"porte") and "maison" not in text


def test_code_spans_that_come_to_touch_stay_two(rewritten):
    text = rewritten("a.md", "`a` et `b`", lambda t: replace(t, text=t.text.replace(" et ", "")))
    assert rendered(text.decode()).count("<code>") == 2


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.html", "<p>{}</p>"),
        ("a.html", '<p title="{}">'),
        ("a.md", "<div>{}</div>"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n{}"),
    ],
)
def test_a_character_reference_may_have_any_number_of_digits(rewritten, name, frame):
    text = f"caf&#{'0' * 5000}233; &#{'9' * 5000};"
    assert rewritten(name, frame.format(text)).decode() == frame.format("café \ufffd")


def test_a_deep_list_hides_nothing(translated):
    text = "- " * 12 + "la maison\n\nla maison\n"
    assert translated("a.md", text).decode() == text.replace("la maison", "the house")


def test_wrapped_text_is_lines_unless_it_is_asked_for(translated):
    text = translated("a.txt", None, "--input-format", "paragraphs").decode()
    assert re.fullmatch(r"  Julie has a\s+small\s+table.\n\n \nthe house\n", text)
    lines = translated("a.md", "    la maison\n", "--input-format", "text")
    assert lines == b"    the house\n"


@pytest.mark.parametrize(
    ("name", "small", "state"),
    [
        ("a.xlf", '<g id="1">small</g>', 'state="needs-review-translation"'),
        ("a.xliff", '<pc id="1">small</pc>', 'state="translated" subState="chiasm:mt"'),
    ],
)
def test_xliff_gets_targets_where_people_gave_none(translated, name, small, state):
    content = translated(name)
    targets = {n.getparent().get("id"): inner(n) for n in etree.XML(content).iter("{*}target")}
    assert targets["new"].startswith(f"Julie has a {small} ") and 'id="2"/>' in targets["new"]
    assert re.fullmatch("the <.*>house<.*>", targets["copy"])
    assert targets["done"] == "the gazette" and not {"spared"} & targets.keys()
    assert content.decode().count(state) == 2
    assert re.search(b'(target-language|trgLang)="en"', content)


def test_word_runs_links_fields_and_notes(translated):
    root = word_xml(content := translated("a.docx"))
    texts = ["".join(t.text for t in p.iter("{*}t")) for p in root.iter("{*}p")]
    assert (texts[0], texts[2]) == ("Julie has a small table.", "the blue house")
    assert [b.getparent().getnext().text for b in root.iter("{*}b")] == ["small"]
    assert root.findtext(".//{*}hyperlink//{*}t") == "the newspaper" and "porte" in texts[1]
    marks = [mark.values()[0] for mark in root.iter("{*}fldChar")]
    assert marks == ["begin", "separate", "end"] * 2
    assert word_xml(content, "footnotes").findtext(".//{*}t") == "the car"


def test_a_stored_translations_own_tags_are_text(write, tmp_path):
    pairs = write("a.tsv", "la voiture\tthe car\nle chat\tthe cat\n")
    model = chiasm.train(pairs, None, tmp_path / "model", tune=False, threads=1)
    model = model.update("chat & chien", "<b>cat</b> & dog", threads=1)
    body = samples.word_part("document", f"<p>{samples.run('chat &amp; chien')}</p>")
    model.translate_file(write("a.docx", samples.docx(body)), tmp_path / "b.docx", threads=1)
    text = word_xml((tmp_path / "b.docx").read_bytes()).findtext(".//{*}t")
    assert text in ("<b>cat</b> & dog", "cat & dog")


def test_a_page_keeps_the_encoding_that_it_declares(rewritten):
    page = "<meta charset=ISO-8859-1><p>été".encode("cp1252")
    assert rewritten("a.html", page, lambda _: Marked("é ż")).endswith(b"<p>\xe9 &#380;")


@pytest.mark.parametrize("name", SAMPLES)
def test_a_pipe_and_an_old_model(run, name):
    format, content = SAMPLES[name]
    options = "--input-format", format, "-m", STORED / "v1/raw", "--threads", 1
    result = run("translate", *options, input=content).stdout_bytes
    assert b"Julie has a" in (etree.tostring(word_xml(result)) if format == "docx" else result)


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return f'<!DOCTYPE xliff [<!ENTITY e0 "ha">{entities}]><xliff>&e9;</xliff>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.po", 'msgid "a"\nmsgstr ""\n\n# b\nmsgid "b\nmsgstr ""\n', ":5: this is not a whole"),
        ("a.po", samples.PO.replace("n != 1", "n +"), ":2: Plural-Forms is wrong"),
        ("a.po", samples.PO.replace("UTF-8", "none"), ":5: none is not an encoding"),
        ("a.xlf", "<xliff>\n<file>\n</xliff>", ":3: not well-formed"),
        ("a.xlf", "<html/>", ":1: this is not XLIFF"),
        ("a.xlf", "<xliff>\n<trans-unit/></xliff>", ":2: this segment has no <source>"),
        ("a.xlf", laughs(), ":1: not well-formed"),
        (
            "a.xlf",
            '<!DOCTYPE xliff [<!ENTITY a SYSTEM "a.xlf">]><xliff>&a;</xliff>',
            ":1: not well",
        ),
        ("a.srt", samples.SRT + "\n3\nla table\n", ":9: this cue has no times"),
        ("a.vtt", samples.SRT, ":1: this is not WebVTT"),
        ("a.md", b"a\n\xff", ":2: byte 0xff"),
        ("a.html", "<p>a\n<!-- b\n<p>c", ":2: this tag or comment never ends"),
        ("a.html", "a\n\0", ":2: this is not text"),
        ("a.docx", samples.docx()[:-30], " is not a whole .docx"),
        ("a.docx", samples.docx("<a>\n<b></a>"), ", word/document.xml:2: not well-formed"),
        *((f"a.{e}", "\0", " is a ") for e in ("tmx", "xlsx", "doc", "odt", "PDF")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_gets_one_error_and_no_file(model, run, write, name, content, message):
    output = (path := write(name, content)).with_name("output")
    error = run("translate", path, "-m", model, "-o", output, status=2).stderr
    assert name + message in error and error.count("\n") == 1 and not output.exists()


def test_an_archive_unpacks_only_to_the_limit(rewritten, monkeypatch):
    monkeypatch.setattr("chiasm.formats.documents.docx.MAX_BYTES", 1 << 20)
    with pytest.raises(chiasm.InputError, match="unpacks to over 1 MB"):
        rewritten("a.docx", samples.docx(samples.WORD_BODY + " " * (1 << 20)))


@pytest.mark.posix
def test_the_manuals_example(tmp_path, monkeypatch):
    page = (ROOT / "docs/documents.md").read_text("utf-8")
    code, printed = re.search(r"```sh\n(.*?)```\s*```\n(.*?)```", page, re.DOTALL).groups()
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    assert subprocess.check_output(["/bin/sh", "-ec", code], cwd=tmp_path, text=True) == printed


@pytest.mark.parametrize(("name", "other"), [("a.html", "a.HTM"), ("a.md", "a.markdown")])
def test_a_format_has_its_other_endings(translated, name, other):
    assert translated(other, SAMPLES[name][1]) == translated(name)
