"""Placeholders, format strings and accelerators come through. The strings are model-written."""

import shutil
import subprocess

import pytest
from babel.messages.pofile import escape

import chiasm
from chiasm.formats.pairs import read_pairs
from chiasm.text.conventions import Conventions
from chiasm.text.directives import fault_in
from chiasm.text.placeholders import placeholders

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
CODES = [
    *("%'d", "%.f", "%0.f", "%td", "%L1", "%<n>s", "%<PRIu64>", "~a", "%count%", "%#@files@"),
    *(
        "$t(menu.save)",
        "%PRODUCTNAME",
        "$NAME$",
        "@:common.file",
        "{ -brand }",
        ":count",
        ":smile:",
    ),
    *("__count__", "-O", "-x", "*.txt", "Ctrl+Shift+Delete", "&&", "C:\\Program Files\\Common"),
]
DIRECTIVES = {
    "c": ["% d", "%jd", "%1$.*2$s", "%.3F", "%%"],
    "python": ["%(user name)s", "%(n) d"],
    "python-brace": ["{n:{w}}", "{n: d}"],
    "java-printf": ["%,d", "%(d", "%1$S"],
    "csharp": ["{0:dd MMM yyyy}"],
    "lisp": ["~A", "~:D", "~{~a~}"],
    "ruby": ["%<b>.2f"],
    "sh": ["$n"],
    "object-pascal": ["%0:s"],
    "qt": ["%10"],
    "boost": ["%1%", "%|1$+5d|"],
    "perl": ["%vd"],
    "php": ["%'*10s"],
    "gcc-internal": ["%qs", "%+D"],
}
LABELS = {
    "_Open": "開く(_O)",
    "_Close the folder": "フォルダを閉じる(_C)",
    "Open the _file": "ファイルを開く(_F)",
    "Save _as...": "名前を付けて保存(_A)...",
    "_Save": "保存(_S)",
    "Close the _file": "ファイルを閉じる(_F)",
    "Contents": "目次(_C)",
    "Folder": "フォルダ",
    "Close": "閉じる",
    "_File": "ファイル",
}


def catalogue(pairs, flags=""):
    return HEADER + "".join(f"{flags}msgid {escape(f)}\nmsgstr {escape(e)}\n\n" for f, e in pairs)


@pytest.fixture
def filled(write, tmp_path):
    def filled(model, sources, flags=""):
        path = write("a.po", catalogue([(source, "") for source in sources], flags))
        model.translate_file(path, tmp_path / "b.po", threads=1)
        return [p.target for p in read_pairs(tmp_path / "b.po", (None, None), "utf-8", True).pairs]

    return filled


@pytest.fixture
def trained(write, tmp_path):
    def trained(pairs):
        path = write("memory.po", catalogue(pairs))
        return chiasm.train(path, None, tmp_path / "model", tune=False, threads=1)

    return trained


@pytest.mark.parametrize("code", CODES)
def test_a_platforms_placeholder_stays_whole(model, code):
    found = model.translate(f"Je vois {code} dans la maison.")
    assert f" {code} " in found.text and code in found.source_words


@pytest.mark.parametrize(
    "line",
    ["-I see.", "Oui. -Non.", "Ein- und -ausgabe", "un shift-click", "50%ig", "~ 5 km", "a:b"],
)
def test_prose_has_no_placeholder(line):
    assert not [*placeholders(line)]


@pytest.mark.parametrize("syntax", DIRECTIVES)
def test_a_flag_decides_the_syntax(model, filled, tmp_path, syntax):
    sources = [f"Je vois {directive} dans la maison" for directive in DIRECTIVES[syntax]]
    found = filled(model, sources, f"#, {syntax}-format\n")
    for directive, text in zip(DIRECTIVES[syntax], found, strict=True):
        assert f" {directive} " in text and "house" in text
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "--check-format", "-f", "-o", "-", tmp_path / "b.po"], check=True)


@pytest.mark.parametrize(
    ("syntax", "source", "target", "compiles"),
    [
        ("c", "%s of %d", "%2$d: %1$s", True),
        ("c", "%s of %d", "%d: %s", False),
        ("c", "%5d", "%d %%", True),
        ("c", "%d", "%d %", False),
        ("c", "all", "100% d'eux", False),
        ("python", "%(a)s %(b)s", "%(b)s %(a)s", True),
        ("python-brace", "{a}", "{a} }", False),
        ("python-brace", "{a}", "{b}", False),
        ("java", "''{0}''", "« {0} »", True),
        ("lisp", "~a~%", "~a", True),
        ("sh", "$a", "$a $b", False),
        ("app", "all", "100% d'eux", True),
        ("rails", "%{a}", "%{a} 5 %", True),
    ],
)
def test_a_translation_is_checked_against_its_source(syntax, source, target, compiles):
    assert (not fault_in(target, [source], [syntax], omits=False)) == compiles


def test_a_stored_translation_that_would_not_compile_gives_way(trained, filled):
    model = trained([("Copy %d files", "Kopiere %s Dateien"), ("Copy files", "Kopiere Dateien")])
    assert filled(model, ["Copy %d files"], "#, c-format\n")[0].count("%d") == 1


def test_a_draft_that_would_not_compile_is_left_with_a_warning(trained, filled, caplog):
    model = trained([("all", "100 %"), ("all done", "100 % fertig")])
    assert filled(model.with_options(glossary={"all": "100 %"}), ["all"], "#, c-format\n") == []
    assert "a.po:5: Left untranslated, since it has a stray sign" in caplog.text


def test_javas_apostrophes_are_doubled(trained, filled):
    model = trained([("the water", "l'eau"), ("the water {0}", "l'eau {0}")])
    assert filled(model, ["the water {1}"], "#, java-format\n") == ["l''eau {1}"]


def test_javas_quoted_argument_is_learned_and_translated_as_an_argument(write, tmp_path):
    source = write("en.properties", "a=open ''{0}''\nb=the file\nc=open\nd=open ''{0}'' '{x}'")
    target = write("fr.properties", "a=ouvrir « {0} »\nb=le fichier\nc=ouvrir\n")
    model = chiasm.train(source, target, tmp_path / "model", tune=False, threads=1)
    model.translate_file(source, output := tmp_path / "out.properties", threads=1)
    first, *_, last = output.read_text().splitlines()
    assert first == r"a=ouvrir \u00ab {0} \u00bb" and last.endswith(" '{x}'")


def test_escaped_braces_may_look_like_a_placeholder(model, filled):
    found = filled(model, ["{{a}} dans la maison {a}"], "#, python-brace-format\n")
    assert found == ["{{a}} in the house {a}"]


def test_the_corpus_shows_its_own_placeholders(trained):
    pairs = [
        (f"Open [[{name}]] now", f"[[{name}]] jetzt öffnen") for name in ("user", "page", "it")
    ]
    model = trained([*pairs, ("file", "Datei"), ("Open file now", "Datei jetzt öffnen")])
    assert model.translate("Open [[file]] now").source_words[1] == "[[file]]"
    model = model.remove(*pairs[0])
    assert not model.translate(pairs[0][0]).matches


def test_a_kept_word_makes_no_shape_and_a_corpus_overrules_a_kind():
    pairs = [(f"Press [OK] or Ctrl+{key}", f"[OK] oder Strg+{key}, OK") for key in "ABCDEFGHIJ"]
    source, _ = Conventions.learn(pairs)
    assert (source.shapes, source.prose) == ([], ["shortcut"])


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("_Close the file", "ファイルを閉じる(_C)"),
        ("&Contents: Save", "目次: 保存(&C)"),
        ("Sa&ve", "保存(&V)"),
        ("~Save as...", "名前を付けて保存(~S)..."),
        ("&Open\tCtrl+O", "開く(&O)\tCtrl+O"),
        ("Fol_der", "フォルダ(_D)"),
        ("_File", "ファイル(_F)"),
        ("Contents", "目次"),
        ("Close the folder", "フォルダを閉じる"),
    ],
)
def test_an_accelerator_takes_the_corpus_convention(trained, filled, source, wanted):
    assert filled(trained(LABELS.items()), [source]) == [wanted]


def test_a_directive_or_a_lone_tag_does_not_leave_an_entry_empty(trained, filled):
    model = trained([("~Open", "~Відкрити"), ("~Save", "~Зберегти"), ("~File", "~Файл")])
    assert filled(model, ["~aFile", "<h3>"], "#, lisp-format\n") == ["~aФайл", "<h3>"]


def test_a_token_that_is_masked_keeps_its_spelling(trained, filled):
    model = trained([("-x is set", "-x est mis"), ("%s is set", "%s est mis")])
    assert filled(model, ["-O is set."])[0].startswith("-O est mis")


def test_an_ampersand_in_an_unknown_word_is_an_accelerator(trained):
    model = trained([("&Open", "&Ouvrir"), ("&Save", "&Sauver"), ("&File", "&Fichier")])
    texts = [model._pipeline.source.markup(own).text for own in ("V&ST", "LV&2", "R&D")]
    assert texts == ["VST", "LV2", "R&D"]


def test_an_accelerator_is_told_from_a_name(trained):
    pairs = [
        (f"_{word} the file name", f"_Имя файла {n}")
        for n, word in enumerate(["Do", "See", "Try", "Use", "Get"])
    ]
    model = trained([*pairs, ("the filename", "имя"), ("the frequency", "частота")])
    assert model.translate("the freq_uency").text == "_частота"
    assert "file_name" in model.translate("the file_name").text


def test_a_stored_placeholder_is_no_match_for_a_whole_message(write, tmp_path):
    memory = write("a.po", catalogue([("%s", "%s"), ("%d cats", "%d chats")]))
    model = chiasm.train(memory, output=tmp_path / "model", tune=False)
    assert "chats" in model.translate("{n, plural, one {# cat} other {# cats}}").text
