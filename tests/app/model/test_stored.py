"""Files that earlier releases wrote still open, and give the answers that they gave then.

When a format changes, keep the old folders and add one, as tests/stored/README.md says.
"""

import json
import logging
import shutil
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

import chiasm

from support.paths import EXAMPLES, STORED
from support.tiny import (
    as_if_large,
    example_lines,
    small_networks,
    tiny_model,
    tiny_transformer,
    write_sides,
)

VERSIONS = sorted(STORED.glob("v*"))
PAIRS = 18
SENTENCE = "布朗 昨天 深夜 从 上海 到达 了 北京 。"

# Each model has this number of example pairs, and these options.
MODELS = {
    "raw": (110, {}),
    "tokenized": (40, {"tokenized": True}),
    "characters": (4, {"unit": "char"}),
    "induced": (12, {"rules": "both"}),
    "corpora": (20, {"exact_matches": True}),
    "transformer": (40, {"neural": True}),
    "compact": (60, {}),
    "inflected": (150, {}),
    "labelled": (30, {"labels": 4}),
    "packed": (110, {}),
}
# These pairs are model-written. They give the raw model a compound and some literals.
MORE_PAIRS = [
    ("Je vois le film.", "I see the film."),
    ("Je vois notrefilm.", "I see our film."),
    ("Paul a 2 chats.", "Paul has 2 cats."),
    ("Julie a 2 livres.", "Julie has 2 books."),
    ("Marie a 3 lettres.", "Marie has three letters."),
]
# These pairs are model-written too. Each list becomes one layer of updates.
UPDATES = [
    [
        ("Je vois le quokka.", "I see the wallaby."),
        ("Pierre a vu le vélo.", "Pierre spotted the bike."),
        ("Il aime filmnotre.", "He likes the film of ours."),
        ("Bonjour, machin.", "Hello, {name}."),
        ("Nous vendons machin.", "We are selling {name}."),
        ("Elle a bidule.", "She has {thing}."),
        ("Il a bidule.", "He has {thing}."),
        ("Paul a bidule.", "Paul has {thing}."),
        ("Je vois bidule.", "I see something."),
    ],
    [("Pierre a vu le vélo.", "Pierre saw the BIKE!")],
]
INDUCTIONS = {
    "sample": {"method": "sample", "categories": 2},
    "em": {"method": "em"},
    "vb": {"method": "vb"},
}


def answers(folder, sources):
    """Lists of strings with their scores."""
    model = chiasm.load(folder / "model")
    packed = chiasm.Translator.from_grammar(
        folder / "grammar.pack", {"LogProb": 1, "LanguageModel": 1}, folder / "lm.pack"
    )
    forest = chiasm.Forest.load(folder / "sentence.forest")
    return {
        "model": [[t.text, t.score] for t in map(model.translate, sources)],
        "packed": [[t.text, t.score] for t in packed.nbest(SENTENCE, 4)],
        "forest": [[" ".join(h.words), h.score] for h in forest.kbest(4)],
    }


def model_answers(stored, work):
    """Uses each file of a copy of the model. Translating reads neither aligner nor tokens."""
    model = chiasm.load(shutil.copytree(stored, work / "model"))
    sources, targets = (example_lines(side)[-3:] for side in ("fr", "en"))
    links = model.align(
        [" ".join(model.tokenize(line)) for line in sources],
        [" ".join(model.tokenize(line, side="target")) for line in targets],
    )
    chiasm.export(model, work / "export", only_for=[])
    corpus = [lines_of(work / "export" / name) for name in ("source", "target", "links")]
    updated = model.update(sources[0], targets[0])
    return {
        "translations": [model.translate(line).text for line in sources],
        "links": [" ".join(f"{i}-{j}" for i, j in pair) for pair in links],
        "last pairs": [" ||| ".join(pair) for pair in zip(*corpus, strict=True)][-14:],
        "updated": [updated.translate(line).text for line in (sources[0], UPDATES[0][0][0])],
        "updated pairs": chiasm.info(model.path, verify=True)["updated_pairs"],
    }


def induce(work, name):
    """Runs four iterations into `work / "induced"`."""
    texts = write_sides(work, *(example_lines(side)[6:10] for side in ("fr", "en")))
    return chiasm.induce(*texts, work / "induced", iterations=4, threads=1, **INDUCTIONS[name])


def induced_answers(induction):
    rules = [line.split(" ||| ")[:3] for line in lines_of(induction.grammar)]
    return {
        "trace": list(induction.trace),
        "links": lines_of(induction.links),
        "rules": sorted(map(" ||| ".join, rules)),
    }


def lines_of(path):
    return path.read_text("utf-8").splitlines()


def formats(folder):
    starts = (path.read_bytes().split(b"\n")[:2] for path in folder.rglob("*") if path.is_file())
    headers = [json.loads(lines[1]) for lines in starts if lines[0] == b"chiasm arrays"]
    manifests = [json.loads(path.read_bytes()) for path in folder.rglob("manifest.json")]
    return {(header.get("kind", "model"), header["version"]) for header in headers + manifests}


@pytest.fixture(
    params=[v for v in VERSIONS if (v / "answers.json").exists()], ids=lambda folder: folder.name
)
def folder(request):
    return request.param


def test_stored_files_give_their_recorded_answers(folder, tmp_path):
    recorded = json.loads((folder / "answers.json").read_bytes())
    for name, found in answers(folder, recorded["sources"]).items():
        assert found == [[text, pytest.approx(score, abs=1e-3)] for text, score in recorded[name]]
    copy = shutil.copytree(folder / "model", tmp_path / "model")
    assert chiasm.load(copy).update("Un lama.", "A llama.").translate("Un lama.").text == "A llama."
    assert chiasm.info(copy, verify=True)["updated_pairs"] == 3


@pytest.mark.parametrize(
    "name", [f"{v.name}/{m}" for v in VERSIONS for m in MODELS if (v / m).exists()]
)
def test_a_stored_model_translates_aligns_exports_and_takes_updates(name, tmp_path):
    if any((STORED / name).glob("transformer*")):
        pytest.importorskip("torch")
    recorded = json.loads((STORED / f"{name}.json").read_bytes())
    assert model_answers(STORED / name, tmp_path) == recorded


@pytest.mark.parametrize("name", INDUCTIONS)
def test_a_stored_checkpoint_resumes_to_the_recorded_grammar(folder, name, tmp_path, caplog):
    caplog.set_level("INFO", "chiasm")
    (tmp_path / "induced").mkdir()
    shutil.copy(folder / f"{name}.checkpoint", tmp_path / "induced/checkpoint")
    found = induced_answers(induce(tmp_path, name))
    assert "Resuming after iteration 2" in caplog.text
    recorded = json.loads((folder / f"{name}.json").read_bytes())
    assert found == recorded | {"trace": pytest.approx(recorded["trace"])}


def test_the_formats_of_today_are_among_the_stored(tmp_path):
    pytest.importorskip("torch")
    store(tmp_path)
    assert len(formats(tmp_path)) >= 12
    assert formats(tmp_path) <= formats(STORED), __doc__


def store(folder):
    """Writes what the folder lacks. A stored file is never replaced."""
    folder.mkdir(exist_ok=True)
    parts = {"answers": store_files, **dict.fromkeys(MODELS, store_model)}
    for name, write in (parts | dict.fromkeys(INDUCTIONS, store_checkpoint)).items():
        if not (path := folder / f"{name}.json").exists():
            with TemporaryDirectory() as work:
                recorded = json.dumps(write(folder, name, Path(work)), indent=1, ensure_ascii=False)
            path.write_bytes(f"{recorded}\n".encode())


def store_files(folder, name, work):
    model = tiny_model(work, PAIRS)
    shutil.copytree(model.path, folder / "model")
    chiasm.export(model, work / "export", only_for=[])
    chiasm.pack(work / "export/lm.arpa", folder / "lm.pack")
    chiasm.pack(EXAMPLES / "brown.grammar", folder / "grammar.pack")
    forest = chiasm.Translator.from_grammar(folder / "grammar.pack").forest(SENTENCE)
    forest.save(folder / "sentence.forest")
    sources = example_lines("fr")[PAIRS - 3 : PAIRS + 4]
    return {"sources": sources, **answers(folder, sources)}


def store_model(folder, name, work):
    count, options = MODELS[name]
    pairs = list(zip(example_lines("fr"), example_lines("en"), strict=True))[:count]
    if name == "tokenized":
        pairs = [[side.lower()[:-1].strip() + f" {side[-1]}" for side in pair] for pair in pairs]
    if name == "inflected":
        pairs += [(f"Paul a {n},5 chats.", f"Paul has {n}.5 cats.") for n in range(2, 6)]
    if name == "packed":
        pairs += MORE_PAIRS
    if name == "corpora":
        (work / "more.tsv").write_text("".join(f"{f}\t{e}\n" for f, e in MORE_PAIRS), "utf-8")
        options = {**options, "corpora": [work / "more.tsv"]}
    if name != "raw":
        texts = write_sides(work, *zip(*pairs, strict=True))
        sizes = {"compact": as_if_large, "packed": as_if_large, "labelled": small_networks}
        with tiny_transformer(epochs=40), sizes.get(name, nullcontext)():
            chiasm.train(*texts, folder / name, tune=False, **options)
        return model_answers(folder / name, work)
    texts = write_sides(work, *zip(*pairs, *MORE_PAIRS, strict=True))
    with small_networks(4, 8), patch("chiasm._model.updating.SMALL_WORDS", 0):
        model = chiasm.train(*texts, folder / name, tune=False, **options)
        for layer in UPDATES:
            model = model.update(*zip(*layer, strict=True))
    return model_answers(folder / name, work)


def store_checkpoint(folder, name, work):
    """The recorded result is that of a run that was never stopped."""

    def interrupt(record):
        if record.getMessage().startswith("Iteration 2 "):
            raise KeyboardInterrupt

    log = logging.getLogger("chiasm")
    level = log.level
    log.setLevel("INFO")
    with patch.object(log, "filters", [interrupt]), suppress(KeyboardInterrupt):
        induce(work, name)
    log.setLevel(level)
    shutil.copy(work / "induced/checkpoint", folder / f"{name}.checkpoint")
    shutil.rmtree(work / "induced")
    return induced_answers(induce(work, name))


if __name__ == "__main__":
    store(STORED / sys.argv[1])


def test_a_model_stored_without_marks_takes_those_of_its_languages():
    assert "3.5" in chiasm.load(STORED / "v3/packed").translate("Paul a 3,5 chats.").text
