"""Headings, separators, language tags and foreign formats. The sentences are model-written."""

import subprocess
import sys

import pytest

import chiasm
from chiasm.corpus.parallel import read_parallel
from chiasm.formats.glossary import glossary_of
from chiasm.formats.pairs import read_pairs
from chiasm.text.languages import guess_language, language_code

PAIRS = [("Ein Hund läuft.", "A dog runs."), ("Sie liest gern.", "She likes to read.")]
NONE = None, None


def read(*paths, languages=NONE, encoding="utf-8"):
    source, target = read_parallel(paths, languages, encoding)
    pairs = [pair for pair in zip(source.lines, target.lines, strict=True) if any(pair)]
    return pairs, (source.language, target.language)


def table(headings, row):
    return headings + "\n" + "".join(row.format(*pair, n=n) + "\n" for n, pair in enumerate(PAIRS))


def memory(*units, header="*all*"):
    tuv = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
    body = "".join(f"<tu>{''.join(tuv.format(*v) for v in unit.items())}</tu>\n" for unit in units)
    return f'<tmx><header srclang="{header}"/><body>\n{body}</body></tmx>'


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("headings", "row", "languages"),
    [
        ("No,German,English", "{n},{0},{1}", ("de", "en")),
        ("ID,de,en,NR", "s-{n},{0},{1},0.5", ("de", "en")),
        ("id,de,translation", "{n},{0},{1}", ("de", None)),
        ("English,Source", "{1},{0}", (None, "en")),
        ("No,Deutsch,Xyzish", "{n},{0},{1}", ("de", None)),
        ("DEUTSCH,englisch", "{0},{1}", ("de", "en")),
        ("niemiecki,英语", "{0},{1}", ("de", "en")),
        ("German (Austria),English (US)", "{0},{1}", ("de-AT", "en-US")),
        ("German sentence,text_en,cat", "{0},{1},pets", ("de", "en")),
        ("deu_Latn,eng", "{0},{1}", ("deu-latn", "eng")),
        ("Spanish,Bribri", "{0},{1}", ("es", "bzd")),
        (",de,en", "{n},{0},{1}", ("de", "en")),
        ("Unnamed: 0,TGT,SRC", "{n},{1},{0}", NONE),
        ("Source language,Target language,Source,Target", "de,en,{0},{1}", ("de", "en")),
        ("Source language,Target language", "{0},{1}", NONE),
        ("source_id,Source (de),Target (en)", "{n},{0},{1}", ("de", "en")),
        ("My corpus,May 2024\nde,en", "{0},{1}", ("de", "en")),
        ("My corpus,May,2024\n\nGerman,English", "{0},{1}", ("de", "en")),
        ("de,en", "{0},{1}\nde,en", ("de", "en")),
    ],
)
def test_headings_choose_the_columns(write, caplog, separator, headings, row, languages):
    caplog.set_level("INFO", "chiasm")
    name = "a.tsv" if separator == "\t" else "a.csv"
    path = write(name, table(headings, row).replace(",", separator))
    assert read(path) == (PAIRS, languages)
    assert "read as headings, from" in caplog.text
    assert [term.forms for _, term in glossary_of(path).matches(PAIRS[0][0])] == [[PAIRS[0][1]]]


@pytest.mark.parametrize(
    "start",
    [
        *("German,Deutsch", "Polish,polieren", "French fries,English muffins", "No,Nein"),
        *("cat,kat", "Even,Male", "Yes,Ja", "yes,ja\nit,es", "Danke,Grazie\nJa,Si", "1,one"),
    ],
)
def test_words_are_not_taken_for_headings(write, start):
    content = f"{start}\ndog,Hund\nbird,Vogel\n"
    expected = [tuple(line.split(",")) for line in content.splitlines()]
    assert read(write("a.csv", content)) == (expected, NONE)


@pytest.mark.parametrize(
    ("name", "content", "pairs"),
    [
        ("a.tsv", '"Ja"\t"Yes"\n42\t42\n"Nein"\t"No"\n', ["Ja|Yes", "42|42", "Nein|No"]),
        ("a.tsv", '"n"\t"de"\t"en"\n1\t"Ja"\t"Yes"\n2\t"Wahr"\tTRUE\n', ["Ja|Yes", "Wahr|TRUE"]),
        ("a.csv", "Ja, gut;Yes, good\nNa, du;Hi, you\n", ["Ja, gut|Yes, good", "Na, du|Hi, you"]),
        ("a.csv", "Ja, gut;Yes\nNa, du\nSo, so;So\n", ["Ja, gut|Yes", "Na, du|", "So, so|So"]),
        ("a.csv", "1,5 m;1,5 m\n", ["1,5 m|1,5 m"]),
        ("a.csv", "Ja; gut,Yes; good\n", ["Ja; gut|Yes; good"]),
        ("a.csv", 'Ja,Yes\nNein,"No\n"\n', ["Ja|Yes", "Nein|No"]),
        ("a.csv", '"Halt" sagt er,"Stop" he says\n', ['"Halt" sagt er|"Stop" he says']),
        ("a.txt", "sep=;\nJa;Yes\n", ["Ja|Yes"]),
    ],
)
def test_separators_and_quotes(write, name, content, pairs):
    assert ["|".join(pair) for pair in read(write(name, content))[0]] == pairs


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_excels_encodings(write, encoding):
    path = write("a.txt", table("de\ten", "{0}\t{1}\r").encode(encoding))
    assert read(path, encoding=encoding)[0] == PAIRS
    assert [*glossary_of(path, NONE, encoding).matches(PAIRS[0][0])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("No,English", "{n},{1}"), "a.csv:1: the column No holds numbers"),
        (table("id,de,translation", "key,{0},{1}"), "a.csv:1: .* id, de and translation"),
        (table("Source,Original,Target", "web,{0},{1}"), "a.csv:1: .* Source and Original"),
        (table("src_lang,src,tgt\nen,a,b", "de,{0},{1}"), "a.csv:1: .* several languages"),
        (table(",0,1", "{n},{0},{1}"), "a.csv:1: this line has 3 columns"),
        ('a,b\n"Say \\"no\\"",c\n', 'a.csv:2: .* write " twice'),
    ],
)
def test_an_ambiguous_table_is_refused(write, content, message):
    with pytest.raises(chiasm.InputError, match=message):
        read(write("a.csv", content))


@pytest.mark.parametrize("kind", ["csv", "tmx"])
@pytest.mark.parametrize(
    ("tags", "wanted", "chosen"),
    [
        ("zh-TW zh-CN", "zh-CN", "zh-CN"),
        ("zh-CN zh-HK", "cmn_Hant", "zh-HK"),
        ("zh zh-Hant", "zh-TW", "zh-Hant"),
        ("zh-TW", "zh", "zh-TW"),
        ("sr-Cyrl sr-Latn", "sr-Latn", "sr-Latn"),
        ("sr", "sr-Latn", "sr"),
        ("pt-PT pt-BR", "pt-BR", "pt-BR"),
        ("fr deu", "de", "deu"),
        ("fr ko", "kor", "ko"),
        ("da nb-NO", "no", "nb-NO"),
        ("es hch", "hch", "hch"),
        ("en-GB", "en-GB", "en-GB"),
        ("zh-TW", "zh-CN", None),
        ("sr-Cyrl", "sr-Latn", None),
        ("zh-TW zh-CN", "zh", None),
    ],
)
def test_a_named_script_or_region_is_honoured(write, caplog, kind, tags, wanted, chosen):
    unit = {tag: f"in {tag}" for tag in ["en", *tags.split()]}
    rows = f"{','.join(unit)}\n{','.join(unit.values())}"
    path = write(f"a.{kind}", memory(unit) if kind == "tmx" else rows)
    if chosen:
        assert read(path, languages=("en", wanted))[0] == [("in en", f"in {chosen}")]
        assert all(record.levelname == "INFO" for record in caplog.records)
    else:
        with pytest.raises(chiasm.InputError, match="script"):
            read(path, languages=("en", wanted))


def test_scripts_named_in_words(write):
    path = write("a.csv", "Serbian (Cyrillic),Serbian (Latin),Chinese (Taiwan),简体中文\na,b,c,d")
    assert read(path, languages=("sr-Latn", "zh-CN"))[0] == [("b", "d")]
    assert read(path, languages=("sr-Cyrl", "zh-Hant"))[0] == [("a", "c")]


def test_another_region_is_read_only_in_place_of_an_absent_one(write, caplog):
    path = write("a.tmx", memory({"en": "a", "pt-PT": "b"}, {"en": "c", "pt-AO": "d"}))
    assert read(path, languages=("en", "pt-AO"))[0] == [("a", ""), ("c", "d")]
    assert read(path, languages=("en", "pt-BR"))[0] == [("a", "b"), ("c", "d")]
    assert "there is no pt-BR" in caplog.text


def test_two_scripts_are_not_mixed(write):
    path = write("a.tmx", memory({"en": "a", "zh-CN": "b"}, {"en": "c", "zh-TW": "d"}, header="en"))
    with pytest.raises(chiasm.InputError, match="needs --target-lang"):
        read(path)


def test_the_code_that_chooses_tokeniser_rules():
    codes = {"cmn_Hans": "zh", "GER": "de", "rum": "ro", "pt-BR": "pt"}
    codes |= {code: code for code in ("tl", "no", "nb", "iw", "sh", "kor", "bam", "yue", "xx")}
    assert {tag: language_code(tag) for tag in codes} == codes
    endings = "txt", "src", "tgt", "tok", "dev", "tsv", "bak", "in", "out", "sh", "ref", "tl"
    assert [guess_language(f"a.{ending}") for ending in endings] == [*[None] * 11, "tl"]


def test_translating_does_not_import_langcodes(write):
    command = "-m", "chiasm", "translate", "--grammar", write("g", "[X] ||| a ||| b\n")
    done = subprocess.run([sys.executable, "-v", *command], input=b"a", capture_output=True)
    assert done.stdout == b"b\n" and b"import 'langcodes'" not in done.stderr


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ('eins<ph type="lb"/>zwei', "eins zwei"),
        ('eins <ph type="x-tab"/> zwei', "eins zwei"),
        ("(eins)<ut>&lt;br/></ut>(zwei)", "(eins) (zwei)"),
        ("eins<ept>&lt;/li></ept><bpt>&lt;li></bpt>zwei", "eins zwei"),
        ('eins.<ph x="1"/>Zwei<ph x="2">{2}</ph>.', "eins. Zwei."),
        ('Hun<ph type="x-soft-hyphen"/>de<!-- plural -->', "Hunde"),
        ("<ph>&lt;b></ph>H<ph>&lt;/b></ph>un<bpt>{1}</bpt>de", "Hunde"),
        ("北<ph/>京", "北京"),
    ],
)
def test_a_code_parts_words_where_it_stands_for_a_break(write, segment, text):
    assert read(write("a.tmx", memory({"de": segment, "en": "x"}, header="de")))[0] == [(text, "x")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("character", ["&#x1E;", "&#11;", "&#0;", "\x1f", "&#xFFFF;", "&#xD800;"])
def test_a_character_that_xml_forbids_loses_nothing_else(
    write, caplog, monkeypatch, encoding, character
):
    monkeypatch.setattr("chiasm.formats.tmx._BLOCK_BYTES", 7)
    units = {"de": f"ä{character}b", "en": "c"}, {"de": "d &amp; &#xE4;", "en": "&amp;#x1E;"}
    content = f'<?xml version="1.0" encoding="{encoding}"?>' + memory(*units, header="de")
    assert read(write("a.tmx", content.encode(encoding)))[0] == [("ä b", "c"), ("d & ä", "&#x1E;")]
    assert "a.tmx:2: a character that XML forbids is read as a space (1 in" in caplog.text


@pytest.mark.parametrize(
    ("headings", "row"), [("Original;Übersetzung", "{0};{1}"), ("Target;Ausgangstext", "{1};{0}")]
)
def test_one_known_heading_of_two_is_enough(write, headings, row):
    assert read(write("a.csv", table(headings, row)))[0] == PAIRS


def test_a_side_that_heads_a_list_of_words_gets_a_warning(write, caplog):
    assert read(write("a.csv", "original;ursprünglich\ndog;Hund\n"))[0][0][0] == "original"
    assert "a.csv:1: original and ursprünglich are read as a pair" in caplog.text


@pytest.mark.parametrize(
    ("headings", "row"), [("id,text", "{n},{0}"), ("id,text", "s{n}7,{0}"), ("Satz,Nr.", "{0},{n}")]
)
def test_keys_beside_one_text_are_no_pairs(write, headings, row):
    with pytest.raises(chiasm.InputError, match=r"a.csv:1: the column \S+ holds numbers"):
        read(write("a.csv", table(headings, row)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", memory({"de": "a", "en": "b"}), "TMX memory.*give it alone"),
        ("a.tbx", "<tbx>", "TBX termbase"),
        ("a.xml", '<?xml version="1.0"?>\n<martif type="TBX">', "TBX termbase"),
        ("a.de", "<xliff>", "XLIFF"),
        ("a.de", '<?xml version="1.0"?>\n<doc>', "XML"),
        ("a.en", '# A title\n\nmsgid "a"\nmsgstr "b"\n', "gettext"),
        ("a.json5", '{\n  "a": "b",\n  "c": "d"\n}', "JSON"),
        ("a.XLSX", b"PK\3\4\xff", "CSV UTF-8"),
    ],
)
def test_another_format_is_refused_with_a_remedy(write, name, content, message):
    path = write(name, content)
    may_be_tbx = name.endswith((".tbx", ".xml"))
    for reader in read, lambda path: read(path, path), *[glossary_of] * (not may_be_tbx):
        with pytest.raises(chiasm.InputError, match=f"{name}.*{message}"):
            reader(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.tmx", memory()), ("a.csv", table("de;en", "{0};{1}")), ("a.tsv", "a\tb\n")],
)
def test_two_files_of_pairs_are_not_two_sides(run, write, tmp_path, name, content):
    files = write(name, content), write(f"b{name}", content)
    assert " alone" in run("train", *files, "-o", tmp_path / "model", status=2).stderr


def test_a_side_may_be_one_column_or_hold_tags(write, caplog):
    files = write("a.csv", '"Ja, gut"\n\nNein\n'), write("a.tmx.en", "<b>Yes</b>, good\n\nNo\n")
    assert read(*files)[0] == [("Ja, gut", "<b>Yes</b>, good"), ("Nein", "No")]
    assert not caplog.messages
    read(files[0], write("b.en", "1\tYes\n\n3\tNo\n"))
    assert "b.en seems to have columns" in caplog.text


def test_merged_verses_are_skipped(write, caplog):
    files = write("a", "a\nb\nc\nd\ne\n"), write("b", "A\nB C D\n<range>\n<range>\nE\n")
    assert [pair for pair in read(*files)[0] if all(pair)] == [("a", "A"), ("e", "E")]
    assert "Skipping 2 <range>" in caplog.text and "first at line 3" in caplog.text


@pytest.mark.parametrize(
    ("source", "options", "warnings"),
    [
        ("The dog's asleep.", [], ["source equals the target in 100%"]),
        ("สุนัขกำลังนอนหลับอยู่", [], ["--unit source-char"]),
        ("ဒီခွေးကအိပ်ပျော်နေတယ်", [], ["--unit source-char"]),
        ("这只狗正在房间里面睡觉", ["--tokenized"], ["--unit source-char"]),
        ("สุนัขกำลังนอนหลับอยู่", ["--unit", "source-char"], []),
        ("สุนัข กำลัง นอน หลับ อยู่", [], []),
        ("Der Rettungshundestaffelführer schläft.", [], []),
    ],
)
def test_training_warns_of_copies_and_of_unspaced_text(
    run, write, tmp_path, source, options, warnings
):
    files = write("a.fr", f"{source}\n" * 3), write("a.en", "The dog's asleep.\n" * 3)
    printed = run("train", *files, *options, "--no-tune", "-o", tmp_path / "model").stderr
    assert all(warning in printed for warning in warnings)
    assert printed.count("source equals") + printed.count("--unit char") == len(warnings)


def test_merged_verses_are_not_tuned_on(run, write, tmp_path):
    files = write("a", "a b\nc d\ne f\n"), write("b", "u v\nw x y z\n<range>\n")
    run("train", *files, "--dev", *files, "-o", tmp_path / "model")
    assert '"dev_sentences": 1' in (tmp_path / "model" / "manifest.json").read_text()


@pytest.mark.parametrize("separator", "\t,;")
def test_an_edited_table_from_pairs_keeps_its_contexts(write, separator):
    rows = [
        ["Reviewed"],
        ["Target", "Source", "Notes", "Context", "Plural form", "Numbers", "Singular"],
        ["'=1", '"a\nb"', "fine", "verb", "0", "1", ""],
        ["y", "x"],
    ]
    path = write("pairs.csv", "".join(separator.join(row) + "\r\n" for row in rows))
    pairs = [pair for pair in read_pairs(path, (None, None), "utf-8").pairs if pair.source]
    assert [pair[:3] for pair in pairs] == [
        ("a\nb", "=1", ("verb", 0, (1,), "")),
        ("x", "y", ("", None, (), "")),
    ]
    assert [pair.origin for pair in pairs] == ["pairs.csv:3", "pairs.csv:5"]
