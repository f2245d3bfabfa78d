"""Which files are lines of text, and what the others are told. The samples are model-written."""

import pytest

import chiasm
from chiasm.formats.kinds import FORMATS, format_of

from support.tiny import example_lines, write_sides

# Each file, and a word of the message that refuses it.
REFUSED = {
    "en.JSONL": ('{"title": "Le chat"}', "one .json file"),
    "wide.svg": ("<a>Le chat</a>".encode("utf-16"), "itstool"),
    "mark.usx": ("<usx>Le chat</usx>", "USFM"),
    "links.mdx": ("See [the docs](/docs).\n", "mdx2po"),
    "types.ts": ("type Page = {\n", "xgettext"),
    "query.sql": ("-- Cats\nselect a from b\n", "source code"),
    "app.ts": ('<?xml version="1.0"?>\n<!DOCTYPE TS>', "lconvert"),
    "texts.ts": ('export const title = "Le chat";\n', "xgettext"),
    "film.ass": ("[Script Info]\nTitle: Le chat\n", "SRT"),
    "index.rst": ("Le chat\n=======\n", "sphinx-build"),
    "page.mdx": ("Le chat.\n\n<Tabs>\n", "mdx2po"),
    "run.pl": ('# Greets.\nprint "Le chat";\n', "source code"),
    "Main.cs": ("using System;\n", "source code"),
    "site.css": ("p { color: red; }\n", "source code"),
    "terms.csv": ("le chat,the cat\n", "file of pairs"),
    "book.xlsx": (b"PK\3\4\xff", "spreadsheet"),
    "app.qm": (b"\x3c\xb8\x64\x18\0\0\0\0", "lconvert"),
    "memory.tmx": ("<tmx/>", "TMX"),
}
# An ending that is also a language's code, with a line that has some of the format's signs.
CORPORA = {
    "train.pl": "Przepisy (zob. art. 3);\nuse strict;\n",
    "film.pl": "[muzyka]\n",
    "chat.pl": "@anna dzięki\n",
    "talk.cs": "-- Ahoj.\n-- Nazdar.\n",
    "test.cs": "Soubor {0} nelze otevřít.\n",
    "dev.ts": "Ndzi ku vonile.\n",
    "dev.arb": "مرحبا {0}\n",
    "dev.lua": "Moyo webe.\n",
    "dev.ml": "നമസ്കാരം\n",
    "en.json.txt": "Le chat\n",
    "corpus.f": "Le chat\n",
    "dev.en.0": "Le chat\n",
    "README": "Le chat\n",
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    texts = write_sides(folder, *(example_lines(side)[:20] for side in ("fr", "en")))
    return chiasm.train(*texts, folder / "model", tune=False, threads=1).path


@pytest.mark.parametrize("name", REFUSED)
def test_another_format_is_refused_by_name_with_a_way_forward(name, model, run, write, tmp_path):
    (content, advice), out = REFUSED[name], tmp_path / "out"
    path = write(name, content)
    for command in (
        ["translate", path, "-m", model, "-o", out],
        ["translate", path, "-m", model, "--format", "json", "-o", out],
        ["tree", path, "-m", model],
        ["tokenize", path],
        ["evaluate", path, path],
        ["train", path, path, "-o", out],
    ):
        [message] = run(*command, status=2).stderr.splitlines()
        assert advice in message and name in message and not out.exists()
    with pytest.raises(chiasm.InputError, match=advice):
        chiasm.load(model).translate_file(path, out)


@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_is_lines_though_its_ending_is_a_formats_too(name, model, run, write):
    translated = run("translate", write(name, CORPORA[name]), "-m", model).stdout
    assert translated == run("translate", "-m", model, input=CORPORA[name]).stdout


@pytest.mark.parametrize("name", ["en.json", "notes.md"])
def test_any_text_is_lines_on_request(name, model, run, write):
    command = "translate", write(name, "- Le chat\n- Le chien\n"), "-m", model, "--nbest", 1
    assert "--input-format text" in run(*command, status=2).stderr
    assert len(run(*command, "--input-format", "text").stdout.splitlines()) == 2


def test_every_ending_is_claimed_whatever_its_case_or_compression():
    for ending in (ending for format in FORMATS for ending in format.endings.split()):
        assert ending in format_of(f"missing.{ending.upper()}.gz").endings.split()
