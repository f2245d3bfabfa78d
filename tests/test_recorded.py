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
from shutil import copytree
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from tiny import EXAMPLES

import chiasm

STORED = Path(__file__).with_name("stored")
RECORDED = STORED / "recorded"


def examples(name, count):
    return (EXAMPLES / name).read_text("utf-8").splitlines()[:count]


def tokenized(lines):
    return [f"{line.lower()[:-1].strip()} {line[-1]}" for line in lines]


BROWN = "布朗 昨天 深夜 从 上海 到达 了 北京 。"
INPUTS = {
    "plain": [*examples("test.fr", 6), "", "  ", "JULIE A UN LIVRE", "« L’homme » (Zoé) dort…"],
    "paragraphs": [
        "Je dois travailler. Il regarde le film.  Est-ce que Paul veut venir ?",
        "M. Dupont a 2 livres. Voir https://example.org/a.b?c=1. Elle est là !",
    ],
    "literals": [
        "Paul a 2 livres.",
        "Marie a 3 lettres.",  # The corpus spells this number out.
        "Il a 1 000 livres et 1,5 table à 10:30.",
        "Elle regarde www.example.org avec kim@example.org.",
        "{user} ne veut pas %s ni %(n)d $PATH.",
        "Julie a 7 livres et 7 tables.",
        "Paul a des chats et 2 tables.",
        "Julie a bidule.",  # The best rule for "bidule" makes up a placeholder.
    ],
    "placeholder": ["Nous vendons machin ici."],  # Every rule for "machin" makes one up.
    "corrections": [
        "Je vois le quokka.",
        "Je  vois le quokka .",
        "Pierre a vu le vélo.",  # Both layers of updates correct this.
        "Il aime filmnotre.",
        "Je dois travailler. Je vois le quokka. Pierre a vu le vélo.",
        "Le quokka est dans la cuisine.",
    ],
    "compounds": [
        "Il regarde notrefilm.",
        "Elle a une portevoiture.",
        "Je vois le livre-film et les professeurs.",
        "Paul a 3 valisestables.",
    ],
    "terms": [
        "Il regarde le film.",  # The free search obeys the glossary.
        "Julie a un livre.",  # The free search does not.
        "Livre de Marie.",
        "Il regarde le film et le film.",
        "Notre professeur a 2 portevoiture dans la vieille maison.",
        "Je vois le quokka.",  # The correction lacks the term's translation.
        "Pierre a vu le vélo.",  # The correction has it.
        "Il aime Yahoo! Mail. Elle a un livre.",
    ],
    "terms.tsv": [
        "film\tfilm",
        "livre\ttome",
        "vieille maison\tOld Manor",
        "quokka\tquokka",
        "vélo\tbike",
        "Marie",
        "Yahoo! Mail",
        "chat\tcat",
        "北京\tPeking",
    ],
    "book": ["Julie a un livre."],
    "book.tsv": ["livre\tbook"],
    # These lines have more than 200 words and one sentence each.
    "long": [", ".join(line[:-1].lower() for line in examples("test.fr", 34)) + " et 3 livres."],
    "long.tok": [" ".join(tokenized(examples("test.fr", 34)))],
    "lattices": [
        "((('il',-0.1,1),('elle',-0.4,1),),(('regarde',0,1),),(('le',-0.2,1),('*EPS*',-1,1),"
        "('notrefilm',-0.3,2),),(('film',0,1),('livre',-0.1,1),),(('.',0,1),),)",
        "",
    ],
    "mixed": ["Il ne regarde pas notrefilm.", "", "Marie a 3 portevoiture. Je vois le quokka."],
    "tokens": [*tokenized(examples("test.fr", 5)), "", "Zoé a 3 portemaison . il a un livre ."],
    "short": ["julie a un livre ."],
    "dev.fr": examples("dev.fr", 12),
    "dev.en": examples("dev.en", 12),
    "dev.tok.fr": tokenized(examples("dev.fr", 12)),
    "dev.tok.en": tokenized(examples("dev.en", 12)),
    "brown": [BROWN, "她 昨天 中午 到达 了 上海 。", "", "布朗 到达 。"],
    "brown.plf": [
        "((('布朗',-1,1),('她',-0.5,1),),(('昨天',0,1),),(('中午',0,1),),(('到达',0,1),),"
        "(('了',0,1),),(('北京',-0.2,1),('上海',-0.3,1),),(('。',0,1),),)"
    ],
    "brown.weights": ["LogProb 1", "LanguageModel 0.5", "LatticeCost_0 1"],
    # This grammar needs glue and pass-through rules, and has a cycle of unary rules.
    "cats.grammar": [
        "[X] ||| le ||| the ||| Cost=0.1 ||| 0-0",
        "[X] ||| chat ||| cat ||| Cost=0.7 ||| 0-0",
        "[X] ||| chat ||| dog ||| Cost=0.3 ||| 0-0",
        "[X] ||| livre ||| book ||| Cost=0.2 ||| 0-0",
        "[X] ||| [X,1] vert ||| green [X,1] ||| Cost=0.4 Swap=1 ||| 1-0",
        "[X] ||| [X,1] de [X,2] ||| [X,2] 's [X,1] ||| Cost=0.5 Swap=1 ||| 1-1",
        "[Y] ||| [X,1] ||| [X,1] ||| Cost=1.3",
        "[X] ||| [Y,1] ||| [Y,1] ||| Cost=1.7",
    ],
    "cats.weights": ["Cost -1", "Swap 0.25", "LanguageModel 1", "PassThrough -5", "Glue -0.1"],
    "cats": ["le chat vert", "le livre de Zoé 12", ""],
    "cats.fr": ["le chat vert", "le livre de le chat", "le livre vert de le chat vert"],
    "cats.en": ["the green cat", "the cat 's book", "the green cat 's green book"],
}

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
    "raw-no-translation": [f"translate {RAW} placeholder --format json"],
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
    # The best of the free search obeys the glossary, and some of the rest do not.
    "raw-glossary-merged": [f"translate {RAW} book --glossary book.tsv --nbest 12"],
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
    """The JSON fields that came after the recordings are left out."""
    return re.sub(r', "confidence": .*?"matches": \[.*?\]', "", whole_output_of(name, work))


def whole_output_of(name, work):
    copytree(STORED / "v1", work, dirs_exist_ok=True)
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
