"""Pickles that an earlier release wrote still load, and hold the values that they held then.

A pickle names the module of each class in it, so those names must resolve after a module moves.
`python tests/test_stored_pickles.py` writes the pickles that are missing.
"""

import json
import math
import pickle
from contextlib import chdir
from dataclasses import fields, is_dataclass
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from serving import IS_POSIX
from test_stored import SENTENCE, STORED, induce

import chiasm

PICKLES = STORED / "pickles"
# These files and all sentences here are model-written.
FILES = {
    "cdec.ini": "formalism=scfg\ngrammar=rules\nweights=weights\nadd_pass_through_rules=true\n",
    "rules": "[X] ||| chat ||| cat ||| Cost=1\n[X] ||| [X,1] noir ||| black [1] ||| Cost=2\n",
    "weights": "Cost -1\nPassThrough -10\n",
    "links": "0-0 1-1 2-1\n",
    "gold": "0-0 1?1 2-2\n",
}


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")


def objects():
    """An object of each public class that pickles. Each name starts with the class's."""
    model = chiasm.load("v1/raw")
    given = chiasm.Translator.from_grammar("v1/grammar.pack")
    plain = model.translate("Julie a un livre.")
    rule = given.translate(SENTENCE).derivation.rule
    lattice = chiasm.Lattice.from_plf("((('le',-0.5,1),('la',-1,2),),(('chat',0,1),),)")
    references = [["the black cat sleeps here", "a dog barks at the door"]]
    outputs = ["the black cat sleeps there", "a dog barks at a door"]
    with patch.object(Path, "absolute", lambda path: path):  # The pickle must name no machine.
        configured = chiasm.Translator.from_config("cdec.ini")
    with pytest.raises(chiasm.InputError) as refusal:
        given.nbest(SENTENCE, 0)
    return {
        "Translation": plain,
        "Translation-split": model.translate("Elle a une portevoiture."),
        "Translation-paragraph": model.translate("Marie a 3 portevoiture. Il aime filmnotre."),
        "Translation-blank": model.translate(""),
        "Translation-unparsable": given.translate("布朗"),
        "Derivation": plain.derivation,
        "Hypothesis": given.forest(SENTENCE).viterbi(),
        "Rule": rule,
        "Nonterminal": rule.source[0],
        "Lattice": lattice,
        "Arc": lattice.nodes[0][1],
        "Scores": chiasm.evaluate(outputs, references),
        "Comparison": chiasm.compare(outputs, ["the cat", "a dog"], references),
        "AlignmentScore": chiasm.evaluate_links("links", "gold"),
        "Explanation-model": model.explain("Julie a un livre.", "Julie a book."),
        "Explanation-unreachable": model.explain("Julie a un livre.", "Julie has a llama."),
        "Explanation-overruled": model.explain("Pierre a vu le vélo.", "Pierre saw the bicycle."),
        "Provenance": model.lookup("livre")[0],
        "Picture-tree": chiasm.draw_tree(plain),
        "Picture-grid": chiasm.draw_grid(plain),
        "Picture-links": chiasm.draw_links("a b", "x y", [(0, 1), (1, 0)], phrases=2),
        "Induction": induce(Path(), "em"),
        "Semiring-log": chiasm.LOG,
        "Semiring-viterbi": chiasm.VITERBI,
        "Semiring-counting": chiasm.COUNTING,
        "InputError": refusal.value,
        "Translator": configured.with_options(weights={"Cost": -2}, glossary={"chien": "dog"}),
    }


# These JSON fields came after the recordings.
LATER = {"confidence", "warnings", "matches", "chrf_plus_plus", "wer", "exact"}


def values(thing):
    """What a user can read from the object, as JSON. Floats have six significant digits."""
    match thing:
        case float():
            return float(f"{thing:.6g}") if math.isfinite(thing) else str(thing)
        case None | int() | str():
            return thing
        case dict():
            return {key: values(value) for key, value in thing.items() if key not in LATER}
        case list() | tuple():
            return list(map(values, thing))
        case (
            chiasm.Translation() | chiasm.Derivation() | chiasm.Explanation() | chiasm.Provenance()
        ):
            return values(thing.to_json())
        case chiasm.Picture():
            return [thing.render("text"), thing.render("tikz")]
        case chiasm.Translator():
            return values([thing.weights, thing.translate("chat noir chien")])
        case np.ufunc():
            return thing.__name__
        case Path() | chiasm.InputError():
            return str(thing)
    assert is_dataclass(thing), thing
    public = (field.name for field in fields(thing) if not field.name.startswith("_"))
    return values({name: getattr(thing, name) for name in public})


def recorded():
    lines = (PICKLES / "values.jsonl").read_bytes().splitlines()
    return dict(map(json.loads, lines))


@pytest.mark.parametrize("path", sorted(PICKLES.glob("*.pickle")), ids=lambda path: path.stem)
def test_a_stored_pickle_gives_its_recorded_values(path, tmp_path, monkeypatch):
    if b"PosixPath" in path.read_bytes() and not IS_POSIX:
        pytest.skip("it holds a path of Linux")
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    loaded = pickle.loads(path.read_bytes())
    assert isinstance(loaded, getattr(chiasm, path.stem.split("-")[0]))
    assert values(loaded) == recorded()[path.stem]


def test_each_recorded_value_has_its_pickle():
    assert {path.stem for path in PICKLES.glob("*.pickle")} == recorded().keys()


def store():
    """A stored pickle is never replaced."""
    PICKLES.mkdir(exist_ok=True)
    with TemporaryDirectory() as work, chdir(work):
        copytree(STORED / "v1", "v1")
        write_files(Path())
        for name, thing in objects().items():
            if not (path := PICKLES / f"{name}.pickle").exists():
                line = json.dumps([name, values(thing)], ensure_ascii=False)
                path.write_bytes(pickle.dumps(thing))
                with (PICKLES / "values.jsonl").open("ab") as file:
                    file.write(f"{line}\n".encode())


if __name__ == "__main__":
    store()
