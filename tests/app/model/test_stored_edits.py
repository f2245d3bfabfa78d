"""Models of earlier releases keep their matches, corrections and removals.

The text is model-written. To write the models that a folder of `stored/` lacks, run
`PYTHONPATH=tests python tests/app/model/test_stored_edits.py v3`.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

import chiasm

from support.paths import STORED
from support.tiny import example_lines, write_sides

HEADER = r"""msgid ""
msgstr "Language: pl\nContent-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14)"
" ? 1 : 2);\n"
"""
CATALOGUE = rf"""{HEADER}
msgid "Open"
msgstr "Otwórz"

msgctxt "state"
msgid "Open"
msgstr "Otwarty"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "Jeden plik"
msgstr[1] "%d pliki"
msgstr[2] "%d plików"

msgid "_Save the file"
msgstr "_Zapisz plik"

msgid "Open the <b>file</b> now"
msgstr "Teraz otwórz <b>plik</b>"

msgid "Page 2 of 12"
msgstr "Z 12 stron 2"

msgid "Open the folder"
msgstr "Otwórz katalog"

msgid "Save the folder"
msgstr "Zapisz katalog"

msgid "Ask Zorblat about the folder"
msgstr "Zapytaj Zorblata o katalog"

msgid "Ask Quimby about %s"
msgstr "Zapytaj Quimbiego o %s"

msgid "Nope"
msgstr "{"Przenigdy " * 12}nie"
"""
NOTES = [
    ("Save the note", "Zapisz notatkę"),
    ("Open the note", "Otwórz notatkę"),
    ("Ask Quimby about {name}", "Zapytaj Quimbiego o {name}"),
]
DEV = [("Save the note now", "Teraz zapisz notatkę"), ("Open the file", "Otwórz plik")]
# Each list becomes one layer of updates.
UPDATES = [
    [
        ("Close the folder", "Zwiń katalog"),
        ("Close the <i>note</i> now", "Teraz zamknij <i>notatkę</i>"),
        ("Close %(name)s", "Zamknij %(name)s"),
        ("Step 5 of the note", "Notatki krok 5"),
        ("Two\nlines", "Dwa\nwiersze"),
        ("Feed the quokka", "Nakarm kuoka"),
        ("Feed the wombat", "Nakarm wombata"),
        ("Close the file", "Zamknij plik"),
    ],
    [("Close the folder", "Zamknij katalog")],
]
REMOVED = ["Ask Quimby about %s", "Nope"]
ASKED = [
    *(source for layer in UPDATES for source, _ in layer),
    *REMOVED,
    *("Close {it}", "Step 7 of the note", "Page 3 of 15", "Save the note", "Open the folder"),
]


def store_catalogue(path, work):
    """It has two corpora, a memory, a development set, word biases, updates and removals."""
    (work / "app.po").write_text(CATALOGUE, "utf-8")
    for name, pairs in ("notes.tsv", NOTES), ("dev.tsv", DEV):
        (work / name).write_text("".join(f"{f}\t{e}\n" for f, e in pairs), "utf-8")
    options = {"corpora": [work / "notes.tsv"], "dev": work / "dev.tsv", "threads": 1}
    model = chiasm.train(work / "app.po", output=path, **options)
    with patch("chiasm._model.updating.SMALL_WORDS", 0):
        for layer in UPDATES:
            model = model.update(*zip(*layer, strict=True))
    model.remove(REMOVED)


def store_mixed(path, work):
    """A model of the first release, which a later one has changed."""
    model = chiasm.load(shutil.copytree(STORED / "v1/raw", path))
    model.update("Voici <b>2</b> lamas.", "Here are <b>2</b> llamas.").remove(
        ["Paul a 2 chats.", "Il a bidule."]
    )


def store_linked(path, work):
    """It has Moses's tokeniser, given links, and more text for the language model."""
    texts = write_sides(work, *(example_lines(side)[:12] for side in ("fr", "en")))
    (work / "links").write_text("0-0 1-1\n" * 12)
    (work / "mono").write_text("\n".join(example_lines("en")[12:20]), "utf-8")
    options = {"alignments": work / "links", "mono": [work / "mono"], "tune": False}
    chiasm.train(*texts, path, **options).remove(example_lines("fr")[0])


def store_names(path, work):
    """It has several alignments, and respells names."""
    cyrillic = str.maketrans("bdklmaiouBDKLM", "бдклмаиоуБДКЛМ")
    names = [f"{a}{b}{c}{b}" for a in "BDKLM" for b in "aiou" for c in "bdk"]
    targets = [f"вижу {name.translate(cyrillic)} здесь" for name in names]
    texts = write_sides(work, [f"je vois {name} ici" for name in names], targets)
    chiasm.train(*texts, path, preset="best", tune=False).remove("je vois Baba ici")


# Each model's maker, and the lines that it is asked.
MODELS = {
    "catalogue": (store_catalogue, ASKED),
    "mixed": (
        store_mixed,
        ["Voici <b>3</b> lamas.", "Paul a 2 chats.", "Il a bidule.", "Elle a bidule."],
    ),
    "linked": (store_linked, example_lines("fr")[:2]),
    "names": (store_names, ["je vois Baba ici", "je vois Mola ici"]),
}
NAMES = [f"{v.name}/{m}" for v in sorted(STORED.glob("v*")) for m in MODELS if (v / m).exists()]


def answers(path, work):
    """A translation that the search made may improve, so only stored ones are recorded."""
    model, asked = chiasm.load(path), MODELS[path.name][1]
    found = {line: model.translate(line) for line in asked}
    chiasm.export(model, work / "export", only_for=[])
    return {
        "corrections": sorted(map(list, model.corrections())),
        "removed": chiasm.info(path, verify=True)["removed_pairs"],
        "matches": {line: t.text if t.matches else None for line, t in found.items()},
        "sources": sorted({*(work / "export/source").read_text("utf-8").splitlines()}),
    }


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_has_its_matches_corrections_and_removals(name, tmp_path):
    recorded = json.loads((STORED / f"{name}.json").read_bytes())
    recorded["corrections"].sort()
    assert answers(STORED / name, tmp_path) == recorded


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith("catalogue")])
def test_a_stored_memory_keeps_its_contexts_and_plural_forms(name, write, tmp_path):
    kept = CATALOGUE.partition('msgid "Ask Quimby')[0]
    empty = HEADER + re.sub(r'(msgstr\S*) ".*"', r'\1 ""', kept.removeprefix(HEADER))
    chiasm.load(STORED / name).translate_file(write("empty.po", empty), tmp_path / "filled.po")
    assert re.sub("(?m)^#.*\n", "", (tmp_path / "filled.po").read_text("utf-8")) == kept


if __name__ == "__main__":
    for name, (store, _) in MODELS.items():
        if not (path := STORED / sys.argv[1] / name).exists():
            with TemporaryDirectory() as work:
                store(path, Path(work))
                recorded = json.dumps(answers(path, Path(work)), indent=1, ensure_ascii=False)
            path.with_suffix(".json").write_bytes(f"{recorded}\n".encode())
