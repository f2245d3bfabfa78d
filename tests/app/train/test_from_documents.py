"""`train` and `update` take documents and their translations."""

import shutil
import struct
from itertools import accumulate

import pytest
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

import chiasm
from chiasm.base.output import writing
from chiasm.corpus.parallel import read_parallel, zipped
from chiasm.formats.pairs import read_pairs

from support.paths import EXAMPLES

TEXTS = {n: (EXAMPLES / f"train.{n}").read_text("utf-8").splitlines()[:120] for n in ("fr", "en")}
LAYOUTS = {
    "md": lambda texts: "\n\n".join(texts),
    "html": lambda texts: "\n".join(f"<p>{own}</p>\n" for own in texts),
    "srt": lambda texts: "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{own}\n\n" for own in texts),
}


def document(language, ending, start=0):
    lines = TEXTS[language][start : start + 60]
    return LAYOUTS[ending](" ".join(lines[at : at + 3]) for at in range(0, len(lines), 3))


@pytest.fixture
def folders(tmp_path):
    for language in TEXTS:
        (tmp_path / language / "guide").mkdir(parents=True)
        (tmp_path / language / "index.md").write_text(document(language, "md"), "utf-8")
        page = tmp_path / language / "guide" / f"one.{language}.html"
        page.write_text(document(language, "html", 60), "utf-8")
        (tmp_path / language / "logo.png").write_bytes(b"\x89PNG\0")
    return tmp_path / "fr", tmp_path / "en"


def pairs_of(*files):
    return zipped(*read_parallel(files))


@pytest.mark.parametrize(("ours", "theirs"), [("md", "md"), ("html", "md"), ("srt", "srt")])
def test_a_document_gives_its_sentences(write, ours, theirs):
    found = pairs_of(
        write(f"a.{ours}", document("fr", ours)), write(f"b.{theirs}", document("en", theirs))
    )
    assert [pair[:2] for pair in found] == [*zip(*TEXTS.values(), strict=True)][:60]


def test_a_model_of_two_folders_knows_its_languages_and_each_pairs_place(folders, tmp_path, caplog):
    (folders[0] / "new.md").write_text("Un chat.", "utf-8")
    model = chiasm.train(*folders, tmp_path / "model", tune=False)
    found = model.translate(TEXTS["fr"][64])
    assert (model.languages, found.text, found.confidence) == (("fr", "en"), TEXTS["en"][64], 0.8)
    assert found.matches[0].origin == "guide/one.en.html:3"
    assert "Skipping 1 files with no partner" in caplog.text


def test_the_translations_may_lie_inside_the_source_folder(folders):
    expected = pairs_of(*folders)
    inner = shutil.move(folders[1], folders[0] / "en")
    assert len(pairs_of(folders[0], inner)) == len(expected) > 100


def test_corpus_takes_two_folders(run, folders, tmp_path):
    files = EXAMPLES / "dev.fr", EXAMPLES / "dev.en"
    run("train", *files, "--corpus", *folders, "--no-tune", "-o", tmp_path / "model")
    assert chiasm.load(tmp_path / "model").translate(TEXTS["fr"][5]).matches[0].corpus == "fr"


def test_an_aligned_pair_ranks_below_a_persons(model, folders, tmp_path):
    own = chiasm.load(shutil.copytree(model.path, tmp_path / "model"))
    own = own.update(TEXTS["fr"][0], "A person wrote this.").update(*folders)
    first, second = map(own.translate, TEXTS["fr"][:2])
    assert (first.text, first.confidence) == ("A person wrote this.", 1)
    assert (second.confidence, [*second.features]) == (0.8, ["ExactMatch"])


def test_a_match_takes_the_new_pages_own_code(write, tmp_path):
    more = {
        "fr": "\n\nCopiez `a.txt` dans `b/` avec soin.",
        "en": "\n\nInto `b/` carefully copy `a.txt`.",
    }
    files = [write(f"{n}.md", document(n, "md") + more[n]) for n in TEXTS]
    model = chiasm.train(*files, tmp_path / "model", tune=False)
    model.translate_file(write("new.md", "Copiez `x` dans `y` avec soin.\n"), tmp_path / "out.md")
    assert (tmp_path / "out.md").read_text("utf-8") == "Into `y` carefully copy `x`.\n"


def test_a_pair_whose_code_differs_is_listed_but_not_kept(write):
    more = {"fr": "\n\nCopiez `a` avec soin.", "en": "\n\nCopy `a` to `b` or `c` with care."}
    last = chiasm.align_sentences(*(write(f"{n}.md", document(n, "md") + more[n]) for n in TEXTS))[
        -1
    ]
    assert (last.target_text, last.kept) == ("Copy {1} to {2} or {3} with care.", False)


def test_what_was_left_untranslated_is_not_learned(write):
    same = "\n\nCe paragraphe est resté en français."
    found = pairs_of(*(write(f"{n}.md", document(n, "md") + same) for n in TEXTS))
    assert len(found) == 60


def test_folders_of_keys_and_lines_pair_as_they_stand(tmp_path):
    for language, word in {"fr": "Ouvrir", "en": "Open"}.items():
        (folder := tmp_path / language / "app").mkdir(parents=True)
        (folder / f"{language}.json").write_text(f'{{"open": "{word}"}}', "utf-8")
        (folder / "notes.txt").write_text(f"{word} !\n", "utf-8")
        (folder / "pom.xml").write_text(f"<project>{word}</project>", "utf-8")
    found = [(*pair[:2], pair.origin) for pair in pairs_of(tmp_path / "fr", tmp_path / "en")]
    assert found == [("Ouvrir", "Open", "app/en.json:1"), ("Ouvrir !", "Open !", "app/notes.txt:1")]


@pytest.mark.parametrize("name", ["notes.{}", "notes_{}.txt", "notes.{}.txt.gz"])
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_files_match_but_for_their_languages(tmp_path, name, case):
    for language, word in {"fr": b"Ouvrir", "en": b"Open"}.items():
        (tmp_path / language).mkdir()
        with writing(tmp_path / language / name.format(case(language))) as file:
            file.write(word)
    assert [pair[:2] for pair in pairs_of(tmp_path / "fr", tmp_path / "en")] == [("Ouvrir", "Open")]


def test_a_malformed_file_is_named_and_the_others_are_read(folders, caplog):
    expected = pairs_of(*folders)
    for folder in folders:
        (folder / "cut.docx").write_text(folder.name, "utf-8")
        (folder / "app.json").write_text(f'{{"{folder.name}": "a"}}', "utf-8")
    assert pairs_of(*folders) == expected and chiasm.align_sentences(*folders)
    assert caplog.text.count("cut.docx") == 2 and "no key or verse in common" in caplog.text


def test_a_compiled_catalogue_has_the_pairs_of_its_source(write, tmp_path):
    source = shutil.copy(EXAMPLES / "catalogues/messages.po", tmp_path)
    with (tmp_path / "messages.po").open("rb") as po, (tmp_path / "messages.mo").open("wb") as mo:
        write_mo(mo, read_po(po))
    ours, theirs, both = (
        read_pairs(path, (None, None), "utf-8")
        for path in (tmp_path / "messages.mo", source, tmp_path)
    )
    assert {p[:3] for p in ours.pairs} == {p[:3] for p in theirs.pairs} and ours.languages == (
        "en",
        "fr",
    )
    assert len(both.pairs) == len(theirs.pairs)
    with pytest.raises(chiasm.InputError, match=r"not a whole \.mo file"):
        pairs_of(write("cut.mo", (tmp_path / "messages.mo").read_bytes()[:100]))


@pytest.mark.parametrize("order", "<>")
def test_a_compiled_catalogue_may_have_any_header(write, order):
    header = "PO-Revision-Date: today\nLanguage: de\nContent-Type: text/plain; charset=latin1\n"
    texts = "", "menu\x04Open", "a hen\0hens", header, "Öffnen", "ein Huhn\0Hühner"
    offsets = accumulate((len(text) + 1 for text in texts), initial=20 + 8 * len(texts))
    table = [n for text, at in zip(texts, offsets, strict=False) for n in (len(text), at)]
    start = struct.pack(f"{order}17I", 0x950412DE, 0, 3, 20, 44, *table)
    path = write("a.mo", start + "".join(f"{text}\0" for text in texts).encode("latin-1"))
    pairs, languages = read_pairs(path, (None, None), "utf-8")
    assert [pair[:2] for pair in pairs] == [
        ("Open", "Öffnen"),
        ("a hen", "ein Huhn"),
        ("hens", "Hühner"),
    ]
    assert (pairs[0].context.name, languages) == ("menu", ("en", "de"))


def test_a_template_and_its_translation_are_the_catalogues_pairs():
    catalogue = EXAMPLES / "catalogues/messages.po"
    assert pairs_of(EXAMPLES / "untranslated.po", catalogue) == pairs_of(catalogue)
