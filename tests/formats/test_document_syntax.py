"""What browsers, site generators and other tools read as syntax. The samples are model-written."""

import io
import re
import zipfile
from dataclasses import replace

import pytest
from lxml import etree

from chiasm.formats.documents.document import Source, Target, read_document
from chiasm.formats.pairs import read_pairs
from chiasm.text.markup import Element, Marked

from support import sample_documents as samples


@pytest.fixture
def document(write):
    def document(name, content, language="de"):
        return read_document(Source(write(name, content), language=language), None)

    return document


@pytest.fixture
def shouted(document):
    """The document as a stub translates it, which puts each `mot` in capitals."""

    def shouted(*file):
        own = document(*file)
        texts = (replace(u.text, text=u.text.text.replace("mot", "MOT")) for u in own.units)
        return own.write([*map(Target, texts)])

    return shouted


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("a.html", '<p translate="no">mot<div>MOT</div><dl><dt translate="no">mot<dd>MOT</dl>'),
        ("a.html", '<table><tr><th translate="no">mot<td>MOT<tr><td>MOT</table>'),
        ("a.html", '<ul><li translate="no"><p>mot<ul><li>mot</ul><li>MOT</ul>'),
        ("a.html", '<html translate="no"><p title=mot>mot<p title="MOT" translate="yes">MOT<p>mot'),
        ("a.html", "<p>MOT <i class=notranslate>mot <b translate>MOT <code>mot</code></b></i> MOT"),
        (
            "a.html",
            '<p translate=no><img alt="MOT" translate=YES><script translate=yes>mot</script>',
        ),
        ("a.html", "<pre translate=yes>MOT\n  MOT\tMOT\n</pre><code translate=yes>MOT</code>"),
        pytest.param("a.html", "<i translate=no>mot<b translate=yes>" * 600, id="deep"),
        (
            "a.md",
            "<div translate=no>\n\nmot\n\n<div translate=yes>\n\n*MOT*\n\n</div>\n\nmot\n</div>",
        ),
        ("a.md", "<div translate=no>\n\nmot <b translate=yes>MOT</b>\n\n</div>\n<p>MOT</p>"),
        ("a.md", "MOT <i translate=no>mot <b translate=yes>MOT</b></i>"),
        ("a.html", '<p>MOT <?php echo $a->mot; ?> MOT<img alt="<?= $a->mot ?>">'),
        ("a.html", '<a href="<?php if ($a > "mot") ?>">MOT</a><?php if ($b->mot): ?>MOT'),
        ("a.html", '<script><!--\nwrite("<script>a()</script>"); mot()\n--></script><p>MOT'),
        ("a.html", '<input placeholder="MOT" aria-label="MOT" value="mot">'),
        ("a.html", '<input type="button" value="MOT"><input type=submit name=a value=mot>'),
        ("a.html", '<textarea placeholder="MOT">title="mot"</textarea>'),
        ("a.html", '<meta name="description" content="MOT"><meta name=author content=mot>'),
        ("a.md", '{{< note title="mot" >}}\nMOT\n{{< /note >}}\n\n[MOT]({{< ref "a mot" >}}) MOT'),
        ("a.md", "{{< highlight go >}}\nmot\n\nmot\n{{< /highlight >}}\n\nMOT [[mot]]"),
        ("a.md", "::: mot MOT\nMOT\n:::\n\n:::mot[MOT]\nMOT\n:::"),
        ("a.md", '!!! mot "MOT"\n    MOT\n\n        mot\n\n=== "MOT"\n\n    MOT\n\n--8<-- "mot"'),
        ("a.md", "MOT[^mot]\n\n[^mot]: MOT\n\n    MOT\n\nMOT\n:   MOT"),
        ("a.md", "MOT :mot_a: ++mot+s++ ~MOT~ ==MOT== [MOT](mot){ .mot } MOT"),
        ("a.md", '<div translate="no">\n\nmot\n\n<div>mot</div>\n\nmot\n\n</div>\n\nMOT'),
        ("a.md", "<div translate = NO>\n\nmot\n\n</div>\n\nMOT <b translate = NO>mot</b>"),
        ("a.md", '<div translate=no title="a>b">\n\nmot\n\n</div>\n\nMOT'),
        ("a.md", '<div className="notranslate">\n\nmot\n\n</div>\n\nMOT'),
        ("a.md", 'MOT <a href="/NoTranslate">MOT</a> <B translate=no>mot</b> MOT'),
        ("a.md", "<div id=notranslate>\n\nMOT\n\n</div>"),
        ("a.md", '<a href="mot">\nMOT\n\nMOT&#10;&#10;MOT'),
        ("a.md", "---\ntitle: 'l''MOT'\nsummary: MOT # mot\nlayout: mot\n---\nMOT"),
        ("a.srt", "1\n00:00:03,000 --> 00:00:04,000\n{y:mot}{b}MOT{/b} MOT\n"),
    ],
)
def test_syntax_stays_and_prose_is_translated(shouted, name, wanted):
    assert shouted(name, wanted.replace("MOT", "mot")).decode() == wanted


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        (
            "a.html",
            '<option>mot "a"<option value="">mot',
            '<option value="mot &quot;a&quot;">MOT "a"<option value="">MOT',
        ),
        ("a.md", "# mot é\n[a](#mot-e)", '# <a id="mot-e"></a>MOT é\n[a](#mot-e)'),
        ("a.html", "<html lang=fr><q lang=it>mot</q>", '<html lang="de"><q lang=it>MOT</q>'),
        (
            "a.md",
            "# Un mot\n\n# mot\n\n[a](#un-mot)",
            '# <a id="un-mot"></a>Un MOT\n\n# MOT\n\n[a](#un-mot)',
        ),
    ],
)
def test_what_depended_on_the_words_still_works(shouted, name, content, wanted):
    assert shouted(name, content).decode() == wanted


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ('<meta charset="iso-8859-9">', "cp1254", "“ş”"),
        ("<meta charset=shift_jis>", "cp932", "①"),
        ("<meta charset=windows-874>", "cp874", "ก"),
        ("<meta charset=utf-16le>", "utf-8", "é"),
        ("<!-- <meta charset=latin1> --><meta charset=utf-8>", "utf-8", "é"),
    ],
)
def test_a_charset_is_read_as_browsers_read_it(document, head, encoding, text):
    [unit] = document("a.html", f"{head}<p>mot {text}".encode(encoding)).units
    assert unit.text.text == f"mot {text}"


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.html", "<p>a <label>b</label> <my-count>c</my-count> <button>d</button>", ["a b c d"]),
        ("a.html", "<p><button>a</button> <button>b</button>", ["a", "b"]),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>a\nb\n<v B>c</v> <v C>d",
            ["a\nb", "c", "d"],
        ),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n-a\n<i>- b</i>\nANN: c", ["a", "b", "c"]),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\na\r\rid\r00:03.000 --> 00:04.000\nb\n",
            ["a", "b"],
        ),
    ],
)
def test_a_unit_is_a_sentence_or_a_speakers_turn(document, name, content, texts):
    assert [unit.text.text for unit in document(name, content).units] == texts


def test_times_rise_whatever_order_the_words_take(document):
    cue = document("a.vtt", "WEBVTT\n\n00:01.000 --> 00:09.000\na <00:02.000>b <00:03.000>c")
    swapped = Marked("a c b", [Element(2, 2, "<00:03.000>"), Element(4, 4, "<00:02.000>")])
    assert cue.write([Target(swapped)]).endswith(b"a <00:02.000>c <00:03.000>b")


def word_body(shouted, paragraphs):
    body = samples.word_part("document", "".join(f"<p>{own}</p>" for own in paragraphs))
    archive = zipfile.ZipFile(io.BytesIO(shouted("a.docx", samples.docx(body))))
    return etree.fromstring(archive.read("word/document.xml"))


def test_words_fields_are_translated_whole_or_not_at_all(shouted):
    mot = samples.run("mot")
    computed = samples.field("BIBLIOGRAPHY", f"{mot}</p><p>{mot}</p><p>{mot}")
    link = f'<fldSimple w:instr="HYPERLINK a">{mot}</fldSimple>'
    root = word_body(
        shouted, [f"<dir>{mot}</dir>", link, computed, samples.field("hyperlink a", mot)]
    )
    assert [t.text for t in root.iter("{*}t")] == ["MOT", "MOT", "mot", "mot", "mot", "MOT"]


@pytest.mark.parametrize(
    ("name", "is_code"),
    [
        *((own, True) for own in ("HTML Code", "Verbatim Char", "Inline code", "CodeBlock")),
        *((own, False) for own in ("Postal Code", "Code Caption", "Plain Text")),
    ],
)
def test_words_code_styles_are_not_translated(document, shouted, name, is_code):
    styles = (
        '<style w:styleId="b"><basedOn w:val="a"/></style>'
        f'<style w:styleId="a"><name w:val="{name}"/><basedOn w:val="b"/></style>'
    )
    code = samples.run("mot(", '<rStyle w:val="a"/>') + samples.run("mot) ", '<rStyle w:val="b"/>')
    mot = samples.run("mot")
    body = f'<p>{code}{mot}</p><p><pPr><pStyle w:val="b"/></pPr>{mot}</p>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", samples.word_part("document", body))
        archive.writestr("word/styles.xml", samples.word_part("styles", styles))
    archive = zipfile.ZipFile(io.BytesIO(shouted("a.docx", file.getvalue())))
    root = etree.fromstring(archive.read("word/document.xml"))
    assert "".join(root.itertext()) == ("mot(mot) MOTmot" if is_code else "MOT(MOT) MOTMOT")
    assert len([*root.iter("{*}rStyle")]) == 2
    assert len(document("a.docx", file.getvalue()).units[0].text.codes) == is_code


def test_a_split_runs_revision_gets_its_own_id(shouted):
    run = '<r><rPr><rPrChange w:id="6"/></rPr><t>mot</t><tab/><t>mot</t></r>'
    ids = [change.values()[0] for change in word_body(shouted, [run]).iter("{*}rPrChange")]
    assert len({*ids}) == len(ids) == 3


def test_words_main_part_may_have_any_name(document):
    relation = (
        '<Relationships><Relationship Type="a/officeDocument" Target="/b/c.xml"/></Relationships>'
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", relation)
        archive.writestr("b/c.xml", samples.word_part("document", f"<p>{samples.run('mot')}</p>"))
    assert [unit.text.text for unit in document("a.docx", file.getvalue()).units] == ["mot"]


def xliff(*sources):
    units = "".join(f"<unit><segment><source>{own}</source></segment></unit>" for own in sources)
    return f'<xliff version="2.0"><file>{units}</file></xliff>'


def targets_of(content):
    return re.findall("<target[^>]*>(.*?)</target>", content.decode())


def test_each_of_trados_sentences_is_filled_and_learned_alone(shouted, write):
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'
    content = (
        f"<xliff><trans-unit><source>a</source><seg-source>{marks.format('un', 'mot')}</seg-source>"
        f"<target>{marks.format('eins', '')}</target></trans-unit></xliff>"
    )
    assert targets_of(shouted("a.xlf", content)) == [marks.format("eins", "MOT")]
    pairs = read_pairs(write("a.xlf", content), (None, None), "utf-8").pairs
    assert [pair[:2] for pair in pairs] == [("un", "eins")]


def test_xliffs_markers_and_order_are_obeyed(model, run, write):
    spared = '<sm id="m" translate="no"/>la maison<em startRef="m"/>'
    ordered = 'la <pc id="1" canReorder="firstNo">maison</pc> <pc id="2" canReorder="no">bleue</pc>'
    message = '{n, plural, =0 {la table} other {<ph id="1"/> tables}}'
    path = write("a.xlf", xliff(f"la maison {spared}", ordered, message))
    first, second, third = targets_of(run("translate", path, "-m", model.path).stdout_bytes)
    assert first == f"the house {spared}"
    assert re.findall(r'<pc id="(\d)"[^<]*</pc>', second) == ["1", "2"] and "blue" in second
    assert re.fullmatch(r'\{n, plural, =0 \{the table\} one \{<ph id="1"/> \w+\} other .*', third)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("[Julie] a une [voiture] rouge.", ["Julie", "car"]),
        ("Julie a une [voiture] rouge [aujourd'hui].", ["car", "today"]),
        ("la [voiture] de [Paul]", ["car", "Paul"]),
    ],
)
def test_codes_in_a_fixed_order_keep_their_words(model, run, write, source, wanted):
    source = source.replace("[", '<pc id="1" canReorder="firstNo">', 1)
    path = write(
        "a.xlf", xliff(source.replace("[", '<pc id="2" canReorder="no">').replace("]", "</pc>"))
    )
    [target] = targets_of(run("translate", path, "-m", model.path).stdout_bytes)
    assert re.findall(r'<pc id="(\d)"[^>]*>(.*?)</pc>', target) == [*zip("12", wanted, strict=True)]


@pytest.mark.parametrize(
    ("unit", "wanted"),
    [
        ('translate="no"', 'mot <mrk id="a" translate="yes">MOT</mrk> mot'),
        ('translate="no"', 'mot <sm id="a" translate="yes"/>MOT<em startRef="a"/> mot'),
        ("", 'MOT <mrk id="a" translate="no">mot <mrk id="b" translate="yes">MOT</mrk></mrk> MOT'),
        (
            "",
            '<sm id="a" translate="no"/>mot <mrk id="b" translate="yes">MOT</mrk> mot'
            '<em startRef="a"/> MOT',
        ),
    ],
)
def test_xliffs_nearest_translate_attribute_counts(shouted, unit, wanted):
    content = xliff(wanted.replace("MOT", "mot")).replace("<unit>", f"<unit {unit}>")
    assert targets_of(shouted("a.xlf", content)) == [wanted]


@pytest.mark.parametrize(
    ("entries", "wanted"),
    [
        ('msgid "un \\\nmot"\nmsgstr ""', 'msgstr "un MOT"'),
        (
            '# a\ndomain "a"\nmsgid "mot"\nmsgstr ""',
            'domain "a"\n#, fuzzy\nmsgid "mot"\nmsgstr "MOT"',
        ),
        ('#, fuzzy\n#, no-wrap\nmsgid "mot"\nmsgstr ""', "#, fuzzy, no-wrap\n"),
        (
            'msgid "a"\nmsgstr "Gr\\366\\337e\\n \\\\366"\n\nmsgid "mot"\nmsgstr ""',
            '"Größe\\n \\\\366"',
        ),
        ('msgid "translator-credits"\nmsgstr ""\n\nmsgid "mot"\nmsgstr ""', 'credits"\nmsgstr ""'),
        (
            'msgid "Un mot de %2$s"\nmsgid_plural "%1$d mots de %2$s"\nmsgstr[0] ""',
            '[0] "%1$d MOTs',
        ),
    ],
)
def test_a_catalogue_is_read_as_msgfmt_reads_it(shouted, entries, wanted):
    header = 'msgid ""\nmsgstr "Language: ru\\nContent-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
    assert wanted in re.sub("# chiasm.*\n", "", shouted("a.po", header + entries, "ru").decode())


def test_wrapped_prose_gets_a_hint(model, run, write):
    wrapped = (
        "Julie a une petite table dans la cuisine de la\n"
        + "maison et Paul a une voiture bleue devant la\n" * 2
    )
    for text, is_hinted in (f"{wrapped}porte.", True), (wrapped.lower(), False):
        result = run("translate", write("a.txt", text), "-m", model.path)
        assert ("--input-format paragraphs" in result.stderr) == is_hinted


def test_a_bleu_of_nothing_is_explained(run, write):
    for text, is_explained in ("Open file\nSave", True), ("Open the new file\nSave", False):
        result = run("evaluate", write("a", text), write("b", text))
        assert ("No translation has four words" in result.stderr) == is_explained
