"""Stored systems give the output that was recorded from them, byte for byte.

The cases use only the command line and the public API, and they train nothing. All sentences are
model-written. tests/stored/README.md says how to record again.
"""

import hashlib
import json
import math
import re
import shlex
import subprocess
import sys
import warnings
from contextlib import chdir
from functools import cache
from pathlib import Path
from shutil import copy, copytree
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import chiasm

from support.paths import STORED
from support.sample_inputs import INPUTS

RECORDED = STORED / "recorded"


RAW, TOKENIZED = "-m raw", "-m tokenized"
GIVEN = "--grammar grammar.pack --lm lm.pack --weights brown.weights"
CATS = "--grammar cats.grammar --lm lm.pack --weights cats.weights"
# Each recording holds the standard output of these commands.
COMMANDS = {
    "raw-plain": [f"translate {RAW} plain", f"translate {RAW} plain --nbest 3"],
    "raw-paragraphs": [
        f"translate {RAW} paragraphs",
        f"translate {RAW} paragraphs --nbest 4 --unique",
    ],
    "raw-literals": [f"translate {RAW} literals", f"translate {RAW} literals --nbest 3"],
    "raw-made-up-placeholder": [f"translate {RAW} placeholder --format json"],
    "raw-corrections": [
        f"translate {RAW} corrections",
        f"translate {RAW} corrections --nbest 3",
        f"translate {RAW} corrections --nbest 2 --unique",
    ],
    "raw-compounds": [f"translate {RAW} compounds --nbest 3"],
    "raw-glossary": [
        f"translate {RAW} terms --glossary terms.tsv",
        f"translate {RAW} terms --glossary terms.tsv --nbest 4",
    ],
    "raw-glossary-obeyed": [f"translate {RAW} book --glossary book.tsv --nbest 12"],
    "raw-long": [f"translate {RAW} long --nbest 2"],
    "raw-lattices": [f"translate {RAW} lattices --input-format plf --nbest 4"],
    "raw-mbr": [f"translate {RAW} mixed --mbr --nbest 4"],
    "raw-json": [f"translate {RAW} mixed --format json"],
    "raw-explain": [
        f"explain {RAW} --files dev.fr dev.en",
        f"explain {RAW} 'Il regarde notrefilm.' 'He is watching our film.' --json",
        f"explain {RAW} 'Julie a un livre.' 'Julie a book.'",
        f"explain {RAW} --pop-limit 1 'Ta sœur veut manger notre bon gâteau.' "
        "'Your sister want eat our bon cake.'",
        f"explain {RAW} 'Pierre a vu le vélo.' 'Pierre saw the bicycle.'",
    ],
    "raw-lookup": [f"lookup {RAW} 'ne [X] pas' --top 3", f"lookup {RAW} vélo --json"],
    "raw-tune": [f"tune {RAW} dev.fr dev.en -o tuned"],
    "tokenized-nbest": [
        f"translate {TOKENIZED} tokens --nbest 4",
        f"translate {TOKENIZED} tokens --nbest 3 --unique --pop-limit 5",
        f"translate {TOKENIZED} tokens --nbest 2 --mbr",
        f"translate {TOKENIZED} tokens --nbest 2 --glossary terms.tsv",
    ],
    "tokenized-long": [f"translate {TOKENIZED} long.tok --nbest 2"],
    "tokenized-json": [
        f"translate {TOKENIZED} short --format json --nbest 2",
        f"translate {TOKENIZED} lattices --format json --input-format plf",
    ],
    "tokenized-explain": [f"explain {TOKENIZED} --files dev.tok.fr dev.tok.en --pop-limit 1"],
    "tokenized-tune": [f"tune {TOKENIZED} dev.tok.fr dev.tok.en -o tuned"],
    "characters": ["translate -m characters mixed --nbest 2"],
    "induced": ["translate -m induced mixed --nbest 3"],
    "grammar-nbest": [
        f"translate {GIVEN} brown --nbest 6",
        f"translate {GIVEN} brown --nbest 3 --unique --glossary terms.tsv",
        f"translate {GIVEN} brown.plf --nbest 4 --input-format plf",
        f"translate {GIVEN} brown --format json",
    ],
    "grammar-glued": [
        f"translate {CATS} cats --nbest 6",
        f"translate {CATS} cats --nbest 3 --unique --mbr",
        f"translate {CATS} cats --format json --glossary terms.tsv",
    ],
    "grammar-inspected": [
        f"explain {CATS} --files cats.fr cats.en --json",
        f"explain {CATS} --files cats.fr cats.en --pop-limit 1",
        f"lookup {CATS} chat",
        f"parse {CATS} cats.fr cats.en",
        f"forest {CATS} cats --with-lm",
    ],
    "grammar-tune": [f"tune {CATS} cats.fr cats.en -o tuned"],
}


def rule_features(rule):
    return {"SourceSymbols": len(rule.source) ** 2}


def reranker(translations):
    return [{"Letters": len(t.text), "Links": len(t.links)} for t in translations]


def described(translator, sources, k):
    for number, source in enumerate(sources):
        for translation in translator.nbest(source, k):
            fields = translation.to_json()
            nodes = translation.derivation.walk() if translation.derivation else []
            fields["tree"] = " ".join(f"{n.rule.lhs}:{n.span[0]}-{n.span[1]}" for n in nodes)
            yield f"{number} {json.dumps(fields, ensure_ascii=False)}"


def own_features(translator, sources):
    weights = {"SourceSymbols": 0.25, "Letters": -0.125, "Links": 0.5}
    for options in {"rule_features": rule_features}, {"reranker": reranker}:
        yield from described(translator.with_options(weights=weights, **options), sources, 2)
    both = {"rule_features": rule_features, "reranker": reranker, "mbr": True}
    yield from described(translator.with_options(weights=weights, **both), sources, 1)


def raw_links():
    model = chiasm.load("raw")
    yield from described(model.with_options(glossary="terms.tsv"), INPUTS["terms"], 1)
    for name in "literals", "paragraphs", "compounds", "long":
        yield from described(model, INPUTS[name], 1)


# Each recording holds the lines that its function yields.
CALLS = {
    "raw-links": raw_links,
    "raw-python": lambda: own_features(
        chiasm.load("raw"), [*INPUTS["mixed"], INPUTS["literals"][-1]]
    ),
    "tokenized-python": lambda: own_features(chiasm.load("tokenized"), INPUTS["short"]),
    "grammar-python": lambda: own_features(
        chiasm.Translator.from_grammar("cats.grammar", "cats.weights", "lm.pack"), INPUTS["cats"]
    ),
}


def output_of(name, work):
    for model in "raw", "tokenized", "characters", "induced":
        copytree(STORED / "v3" / model, work / model)
    for packed in (STORED / "v2").glob("*.pack"):
        copy(packed, work)
    for file, lines in INPUTS.items():
        (work / file).write_bytes("".join(f"{line}\n" for line in lines).encode())
    if name in CALLS:
        with chdir(work):
            return "".join(f"{line}\n" for line in CALLS[name]())
    output = b""
    for command in COMMANDS[name]:
        arguments = [sys.executable, "-m", "chiasm", *shlex.split(command)]
        done = subprocess.run(arguments, cwd=work, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        output += f"$ chiasm {command}\n".encode() + done.stdout
        if command.endswith("-o tuned"):
            output += (work / "tuned").read_bytes()
    return output.decode()


@cache
def arithmetic():
    """A digest of how this machine rounds in the C library, in NumPy's ufuncs and in BLAS."""
    values = np.arange(1, 4097) / 97
    functions = math.exp, math.log, math.log10, math.log1p
    results = [np.array(list(map(function, values))) for function in functions]
    results.append(np.array([sum([0.1] * 10)]))  # Python 3.12 sums more exactly.
    for x in values, values.astype(np.float32):
        matrix = x.reshape(-1, 32)
        results += [np.exp(x), np.log(x), np.log10(x), matrix @ x[:32], matrix.T @ matrix, x @ x]
    return hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest()


def with_numbers(text):
    """The text between the numbers, and the numbers as floats."""
    parts = re.split(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)", text)
    return parts[::2], list(map(float, parts[1::2]))


@pytest.mark.parametrize("name", [*COMMANDS, *CALLS])
def test_the_output_is_as_recorded(name, tmp_path):
    found, recorded = output_of(name, tmp_path), (RECORDED / f"{name}.txt").read_bytes().decode()
    # Tuning magnifies differences in rounding that the digest does not show.
    is_exact = "tune" not in name and arithmetic() == (RECORDED / "arithmetic").read_text().strip()
    if found == recorded or is_exact:
        assert found.split("\n") == recorded.split("\n")
        return
    # This machine rounds differently, so only the last digits of numbers may differ.
    (words, numbers), (recorded_words, recorded_numbers) = map(with_numbers, (found, recorded))
    assert words == recorded_words
    assert numbers == pytest.approx(recorded_numbers, rel=2e-5, abs=2e-5)
    warnings.warn(f"{name} matches only up to this machine's rounding.", stacklevel=1)


def record(names):
    RECORDED.mkdir(exist_ok=True)
    for name in names or [*COMMANDS, *CALLS]:
        with TemporaryDirectory() as work:
            (RECORDED / f"{name}.txt").write_bytes(output_of(name, Path(work)).encode())
    if not names:
        (RECORDED / "arithmetic").write_text(f"{arithmetic()}\n")


if __name__ == "__main__":
    record(sys.argv[1:])
