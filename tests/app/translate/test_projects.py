"""Many files at once, and the loop of fill, review, update and refill."""

import gzip
import re
import shutil

import pytest

import chiasm
from chiasm._translate import documents
from chiasm.formats.pairs import read_pairs

from support.paths import EXAMPLES

HEADER = 'msgid ""\nmsgstr "Language: {}\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
ENTRIES = 'msgid "Je vois le chat."\nmsgstr ""\n\nmsgid "Je vois le chien."\nmsgstr ""\n'
SOURCES = "Je vois le chat.", "Je vois le chien."
XLIFF = {
    "1.2": '<xliff version="1.2"><file source-language="fr" target-language="en"><body>\n'
    + "".join(
        f' <trans-unit id="{n}">\n  <source>{f}</source>\n </trans-unit>\n'
        for n, f in enumerate(SOURCES)
    )
    + "</body></file></xliff>\n",
    "2.0": '<xliff version="2.0" srcLang="fr" trgLang="en"><file id="f"><unit id="u">\n'
    + "".join(f" <segment><source>{f}</source></segment>\n" for f in SOURCES)
    + "</unit></file></xliff>\n",
}


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def contents(folder):
    files = (own for own in folder.rglob("[!.]*") if own.is_file())
    return {own.relative_to(folder).as_posix(): own.read_text("utf-8") for own in files}


@pytest.fixture
def own(model, tmp_path):
    return chiasm.load(shutil.copytree(model.path, tmp_path / "model"))


@pytest.fixture(scope="module")
def shouter(tmp_path_factory):
    """It writes English in capitals, and calls that German."""
    folder = tmp_path_factory.mktemp("shouter")
    (folder / "a.de").write_text((EXAMPLES / "train.en").read_text("utf-8").upper(), "utf-8")
    return chiasm.train(EXAMPLES / "train.fr", folder / "a.de", folder / "model", tune=False)


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("in/b.md", "[a](../a.md#le-vélo)"),
        ("b.md", "[a]: /docs/a/#le-v%C3%A9lo"),
        ("b.md", '[a]({{< relref "a.md#le-vélo" >}})'),
        ("b.html", '<a href="a.html#le-vélo">a</a>'),
    ],
)
def test_a_heading_keeps_the_id_that_another_file_links_to(model, tmp_path, name, link):
    others = "[a](https://example.org/#le-chat) [a](#le-chat)"
    files = {"a.md": "# Le vélo\n# Le chat\n", name: link, "c.md": others}
    chiasm.translate_files([tree(tmp_path / "docs", files)], [model], tmp_path / "out", threads=1)
    assert contents(tmp_path / "out")["a.md"] == '# <a id="le-vélo"></a>The bicycle\n# The cat\n'


def test_a_folder_becomes_the_same_tree(run, model, tmp_path):
    files = {
        "a.md": "# Le chat\n",
        "in/b.txt": "Je vois le chat.\n\nJe vois Zyx.\n",
        "fr.json": '{"a": "Le chien"}',
    }
    others = {
        "logo.png": "\0",
        "pom.xml": "<project/>",
        "de.json": '{"a": "Hund"}',
        ".git/c.md": "Le chat",
    }
    source = tree(tmp_path / "docs", files | others)
    result = run("translate", source, "-m", model.path, "-o", tmp_path / "out")
    assert contents(tmp_path / "out") == {
        name: run("translate", source / name, "-m", model.path).stdout for name in files
    }
    assert "Files: 3 done, 3 skipped, 0 failed." in result.stderr
    assert "Segments: 0 matched, 4 drafted, 0 left empty, 1 with warnings." in result.stderr


def test_several_paths_keep_the_folders_that_tell_them_apart(model, tmp_path):
    tree(tmp_path, {"a/x.md": "Le chat", "b/x.md": "Le chien"})
    chiasm.translate_files(
        [tmp_path / "a/x.md", tmp_path / "b", tmp_path / "a"], model, tmp_path / "out"
    )
    assert contents(tmp_path / "out") == {"a/x.md": "The cat", "b/x.md": "The dog"}


def test_a_malformed_file_is_named_and_the_others_are_done(run, model, tmp_path):
    source = tree(tmp_path / "in", {"a.po": 'msgid "a"\nmsgstr', "b.md": "Le chat"})
    result = run("translate", source, "-m", model.path, "-o", tmp_path / "out", status=2)
    assert re.search(r"Error: .*a\.po:1: this is not a whole entry", result.stderr)
    assert contents(tmp_path / "out") == {"b.md": "The cat"}


def test_an_output_inside_the_input_is_not_read_again(model, tmp_path):
    source = tree(tmp_path / "in", {"a.md": "Le chat"})
    for _ in range(2):
        chiasm.translate_files(source, model, source / "out")
    assert contents(source) == {"a.md": "Le chat", "out/a.md": "The cat"}
    with pytest.raises(chiasm.InputError, match="would replace their sources"):
        chiasm.translate_files(source, model, source)


@pytest.mark.posix
def test_links_do_not_lead_out_of_the_tree(model, tmp_path):
    outside = tree(tmp_path / "outside", files := {"a.po": HEADER.format("en") + ENTRIES})
    (source := tmp_path / "in").mkdir()
    (source / "folder").symlink_to(outside)
    (source / "file.po").symlink_to(outside / "a.po")
    assert not chiasm.translate_files(source, model, in_place=True).files
    assert contents(outside) == files


def test_only_an_unedited_output_is_replaced(own, tmp_path):
    source = tree(tmp_path / "in", {"a.md": "Le chat", "b.md": "Le chat", "c.md": "Le chat"})
    out = tree(tmp_path / "out", {"c.md": "Mine"})
    chiasm.translate_files(source, own, out)
    tree(out, {"b.md": "Edited"})
    summary = chiasm.translate_files(source, own.update("Le chat", "The tom"), out)
    assert contents(out) == {"a.md": "The tom", "b.md": "Edited", "c.md": "Mine"}
    assert [path.name for path in summary.failed] == ["b.md", "c.md"]


def test_an_earlier_output_inside_the_input_is_not_read(model, tmp_path):
    source = tree(tmp_path / "in", {"a.md": "Le chat"})
    for name in "first", "second":
        chiasm.translate_files(source, model, source / name)
    assert [*sorted(contents(source))] == ["a.md", "first/a.md", "second/a.md"]


def test_translations_in_a_folder_are_not_translated_again(model, tmp_path):
    originals = "fr/guide/a.md", "b.fr.md", "how-to.md", "os/c.md", "notes.fr"
    others = "de/guide/a.md", "b.de.md", "en/d.md", "notes.en", "Makefile.am"
    source = tree(tmp_path / "site", dict.fromkeys(originals + others, "Le chat"))
    summary = chiasm.translate_files(source, model, tmp_path / "out")
    assert {*contents(tmp_path / "out")} == {*originals} and len(summary.skipped) == len(others)


def test_a_format_that_is_given_cannot_overwrite_a_file(model, tmp_path):
    files = {"a.po": HEADER.format("en") + ENTRIES, "b.json": '"Le chat"', "out/b.json": "Mine"}
    tree(tmp_path, files)
    assert chiasm.translate_files(tmp_path / "a.po", model, in_place=True, format="text").failed
    assert chiasm.translate_files(
        tmp_path / "b.json", model, tmp_path / "out", format="text"
    ).failed
    assert contents(tmp_path) == files


def test_an_output_may_not_be_another_input(model, tmp_path):
    tree(tmp_path, {"in/in/a.json": '{"a": "Le chat"}', "in/a.json": (text := '{"b": "Le chien"}')})
    assert chiasm.translate_files(tmp_path / "in", model, tmp_path).failed
    assert contents(tmp_path)["in/a.json"] == text


def test_a_file_that_is_saved_during_its_translation_is_kept(model, write, monkeypatch):
    def saving(*given):
        path.write_text("# Mine", "utf-8")
        return translate_unit(*given)

    path, translate_unit = write("a.po", HEADER.format("en") + ENTRIES), documents.translate_unit
    monkeypatch.setattr(documents, "translate_unit", saving)
    summary = chiasm.translate_files(path, model, in_place=True, threads=1)
    assert "was changed during" in summary.failed[path] and path.read_text("utf-8") == "# Mine"


def test_a_catalogue_with_no_header_has_the_language_of_its_path(model, tmp_path):
    names = "en.po", "en/b.po", "c.en.po.gz", "pl.po", "pl/b.po", "c.pl.po.gz", "d.pot.gz"
    for name in names:
        path = tree(tmp_path, {name: ENTRIES}) / name
        path.write_bytes((gzip.compress if name.endswith(".gz") else bytes)(ENTRIES.encode()))
    summary = chiasm.translate_files(tmp_path, model, in_place=True)
    assert {*summary.files} == {tmp_path / name for name in names[:3]}
    assert b"I see the cat." in gzip.decompress((tmp_path / names[2]).read_bytes())


def test_a_second_model_adds_its_language_to_an_output(model, shouter, tmp_path):
    file = re.search("(?s)<file.*</file>", XLIFF["1.2"])[0]
    text = XLIFF["1.2"].replace(file, file + file.replace('"en"', '"de"'))
    source, out = tree(tmp_path / "in", {"a.xlf": text}), tmp_path / "out"
    for models in [model], [model, shouter]:
        assert chiasm.translate_files(source, models, out).files == [source / "a.xlf"]
    assert all(own in contents(out)["a.xlf"] for own in ("the cat", "THE CAT"))


def test_a_file_of_keys_keeps_its_values(model, tmp_path):
    source = tree(tmp_path / "fr", {"app.json": '{"a": "Le chat", "b": "Le chien"}'})
    out = tree(tmp_path / "en", {"app.json": '{"a": "Mine"}'})
    chiasm.translate_files(source, model, out, redo_drafts=True)
    assert contents(out) == {"app.json": '{"a": "Mine", "b": "The dog"}'}


def test_each_catalogue_gets_the_model_of_its_language(run, model, shouter, tmp_path):
    named = {"a.po": "en_GB", "de/LC_MESSAGES/b.po": "", "pl.po": "pl", "app.pot": ""}
    files = {name: HEADER.format(language) + ENTRIES for name, language in named.items()}
    source = tree(tmp_path / "locale", files | {"notes.md": "Le chat"})
    before = contents(source)
    result = run("translate", source, "-m", shouter.path, "-m", model.path, "--in-place")
    after = contents(source)
    assert "I see the cat." in after.pop("a.po") and "THE CAT" in after.pop("de/LC_MESSAGES/b.po")
    assert after.items() <= before.items() and "no model was given for (pl)" in result.stderr


@pytest.mark.parametrize("where", [["--in-place"], []])
def test_a_catalogue_in_another_language_is_refused(run, model, write, where):
    path = write("a.po", text := HEADER.format("pl") + ENTRIES)
    result = run("translate", path, "-m", model.path, *where, status=2)
    assert "asks for translations into pl" in result.stderr and not result.stdout
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.po", HEADER.format("en") + ENTRIES), *(("a.xlf", own) for own in XLIFF.values())],
)
def test_only_unedited_drafts_are_redone(own, write, name, text):
    def filled(model, **options):
        assert not chiasm.translate_files(path, model, in_place=True, **options).failed
        return path.read_text("utf-8")

    path = write(name, text)
    first = filled(own)
    assert first == filled(own) == filled(own, redo_drafts=True)
    write(name, edited := first.replace("I see the dog.", "I spot the dog."))
    taught = own.update(SOURCES, ["I see the tom.", "I see the hound."])
    assert filled(taught) == edited
    redone = filled(taught, redo_drafts=True)
    assert "I see the tom." in redone and "I spot the dog." in redone
    assert redone.count("Confidence") == 2 and redone.count("\n") == edited.count("\n")
    assert filled(taught, redo_drafts=True) == redone


@pytest.mark.parametrize(
    ("comments", "is_redone"),
    [
        ('#, fuzzy\n#| msgid "Je vois le rat."\n', True),
        ("#, fuzzy\n", False),
        ('#| msgid "a"\n', False),
    ],
)
def test_msgmerges_guess_is_redone_and_a_persons_fuzzy_entry_is_not(
    model, write, comments, is_redone
):
    path = write(
        "a.po", f'{HEADER.format("en")}{comments}msgid "Je vois le chat."\nmsgstr "The rat"\n'
    )
    chiasm.translate_files(path, model, in_place=True, redo_drafts=True)
    assert ('msgstr "The rat"' not in (text := path.read_text("utf-8"))) == is_redone
    assert text.count('"The rat"') == 1
    chiasm.translate_files(path, model, in_place=True, redo_drafts=True)
    assert path.read_text("utf-8") == text
    assert ("#|" in text) == ("#|" in comments and not is_redone)


@pytest.mark.parametrize(("guess", "is_redone"), [("The rat", True), ("The tom", False)])
def test_a_guess_that_differs_from_its_origin_was_edited(model, write, guess, is_redone):
    entries = 'msgid "Le rat"\nmsgstr "The rat"\n\n#, fuzzy\n#| msgid ""\n#| "Le rat"\n'
    path = write("a.po", f'{HEADER.format("en")}{entries}msgid "Le chat"\nmsgstr "{guess}"\n')
    assert chiasm.translate_files(path, model, in_place=True, redo_drafts=True).drafted == is_redone


@pytest.mark.parametrize(
    ("old", "new", "is_redone"),
    [
        ("needs-review-translation", "new", True),
        ("needs-review-translation", "translated", False),
        ('<seg id="1"/>', '<seg id="1" conf="Draft"/>', True),
        ('<seg id="1"/>', '<seg id="1" conf="Translated"/>', False),
    ],
)
def test_a_draft_that_was_confirmed_in_xliff_is_learned_and_not_redone(
    model, write, old, new, is_redone
):
    marked = (
        '<seg-source><mrk mtype="seg" mid="1">Je vois le <g id="2">chat</g>.</mrk></seg-source>'
    )
    text = XLIFF["1.2"].replace(
        "chat.</source>", f'chat.</source>{marked}<seg-defs><seg id="1"/></seg-defs>'
    )
    chiasm.translate_files(path := write("a.sdlxliff", text), model, in_place=True)
    write(path.name, path.read_text("utf-8").replace(old, new, 1))
    summary = chiasm.translate_files(path, model, in_place=True, redo_drafts=True)
    assert summary.drafted == 1 + is_redone
    assert len(read_pairs(path, (None, None), "utf-8").pairs) == 1 - is_redone


def test_a_rewrapped_draft_keeps_its_bytes(model, write):
    chiasm.translate_files(
        path := write("a.po", HEADER.format("en") + ENTRIES), model, in_place=True
    )
    write("a.po", text := path.read_text("utf-8").replace("I see ", 'I see "\n"'))
    assert chiasm.translate_files(path, model, in_place=True, redo_drafts=True).drafted == 2
    assert path.read_text("utf-8") == text


def test_a_draft_that_was_approved_is_not_redone(own, write):
    chiasm.translate_files(path := write("a.po", HEADER.format("en") + ENTRIES), own, in_place=True)
    write("a.po", text := path.read_text("utf-8").replace("#, fuzzy\n", ""))
    chiasm.translate_files(path, own.update(SOURCES[0], "No."), in_place=True, redo_drafts=True)
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("text", "options", "status"),
    [("Le chat\n\n", [], 0), ("Le zyx", [], 3), ("Le chat", ["--min-confidence", 1], 3)],
)
def test_strict_fails_on_a_warning_or_an_empty_segment(
    run, model, write, tmp_path, name, text, options, status
):
    for output in [], ["-o", f"{tmp_path}/out/"]:
        run(
            "translate",
            write(name, text),
            "-m",
            model.path,
            "--strict",
            *options,
            *output,
            status=status,
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give either a folder"),
        (["--in-place", "-o", "out"], "Give either"),
        (["--nbest", 2], "as one"),
    ],
)
def test_a_wrong_call_is_refused(run, model, tmp_path, options, message):
    assert message in run("translate", tmp_path, "-m", model.path, *options, status=2).stderr
