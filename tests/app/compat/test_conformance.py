"""The cases from the test suites of cdec and Joshua, against those decoders' own answers."""

import json
import re
from collections import Counter

import pytest

from chiasm import Translator

NUMBER = re.compile(r"(?<![\w{.])(?<!\d-)-?\d+\.\d+(?:e[-+]\d+)?")


@pytest.fixture
def cases(shared):
    return shared / "conformance"


def lines_of(path):
    return path.read_text("utf-8").splitlines()


def entries(lines):
    """The lines of a k-best list, whatever the order of ties and of features."""
    rows = (line.split(" ||| ") for line in lines)
    return Counter((n, text, frozenset(values.split()), score) for n, text, values, score in rows)


def assert_close(lines, gold):
    """The same text, with Joshua's 32-bit sums allowed for."""
    assert [NUMBER.sub("#", line) for line in lines] == [NUMBER.sub("#", line) for line in gold]
    numbers = [list(map(float, NUMBER.findall(" ".join(text)))) for text in (lines, gold)]
    assert numbers[0] == pytest.approx(numbers[1], abs=0.002, rel=1e-7)


@pytest.fixture
def cdec(cases, run):
    def output(case):
        folder = cases / f"cdec-{case}"
        weights = ["--weights", folder / "weights"] if (folder / "weights").exists() else []
        done = run("translate", folder / "input.txt", "--config", folder / "cdec.ini", *weights)
        return done.stdout.splitlines(), lines_of(folder / "gold.stdout")

    return output


@pytest.mark.parametrize(
    "case",
    [
        "australia",
        "australia-align",
        "lattice",
        "controlled_synparse",
        "multigram",
        "mcle_gradient",
    ],
)
def test_cdec_forests_have_the_gold_sizes(cases, case):
    folder = cases / f"cdec-{case}"
    translator, sizes = Translator.from_config(folder / "cdec.ini", {}), []
    for line in lines_of(folder / "input.txt"):
        free = translator.forest(translator.read(line.partition("|||")[0]))
        sizes += [("-lm_nodes", free.node_count), ("-lm_edges", free.edge_count)]
        sizes += [("-lm_paths", free.count())]
        if "|||" in line:
            sizes += [("constr_paths", translator.forest(translator.read(line)).count())]
    gold = [line for line in lines_of(folder / "gold.statistics") if re.match("-lm|constr_p", line)]
    assert [f"{name} {size:g}" for name, size in sizes] == gold


def test_cdec_australia_has_the_gold_viterbi_derivation(cases):
    folder = cases / "cdec-australia"
    translator = Translator.from_config(folder / "cdec.ini", folder / "weights")
    best = translator.translate(lines_of(folder / "input.txt")[0].partition("|||")[0])
    assert best.score == pytest.approx(-12.7893, abs=5e-5)
    assert best.text == (
        "australia is have diplomatic relations with north korea one of the few countries ."
    )


@pytest.mark.parametrize("case", ["australia", "australia-align", "multigram"])
def test_cdec_prints_the_gold_lines(cdec, case):
    lines, gold = cdec(case)
    assert lines == gold


@pytest.mark.parametrize("case", ["lattice", "controlled_synparse"])
def test_cdec_prints_the_gold_lists(cdec, case):
    lines, gold = cdec(case)
    assert entries(lines) == entries(gold)
    assert [line.split()[-1] for line in lines] == [line.split()[-1] for line in gold]


def test_cdec_prints_the_gold_gradient(cdec):
    (line,), (gold,) = cdec("mcle_gradient")
    assert sorted(re.split("[; ]", line)) == sorted(re.split("[; ]", gold))


@pytest.fixture
def joshua(cases, run):
    def output(case, text, *options, config="joshua.config"):
        folder = cases / f"joshua-{case}"
        text = (folder / text).read_bytes() if (folder / text).exists() else text
        done = run("translate", "--config", folder / config, *options, input=text)
        return done.stdout.splitlines()

    return output


@pytest.mark.parametrize(
    ("case", "text"),
    [
        ("n-ary", "input.txt"),
        ("num_translation_options", "input"),
        ("oov-list", "input.txt"),
        ("tree-output", "input"),
    ],
)
def test_joshua_prints_the_gold_lines(cases, joshua, case, text):
    assert_close(joshua(case, text), lines_of(cases / f"joshua-{case}" / "output.gold"))


def test_joshua_kbest_extraction(cases, joshua):
    lines = [
        re.sub(r" \|\|\| tm_.* \|\|\|", " |||", s) for s in joshua("kbest_extraction", "a b c d e")
    ]
    gold = lines_of(cases / "joshua-kbest_extraction" / "output.scores.gold")
    assert len(lines) == 3126
    assert_close(sorted(lines[:-1]), sorted(gold[:-1]))
    assert lines[0] == gold[0]
    # The gold score of this line is rounded to 32 bits.
    assert_close(lines[-1:], ["0 ||| A A A A e ||| -1000120.985"])


def test_joshua_lattice(cases, joshua):
    """The glue weighs 0, so tied derivations may differ in it."""
    both = joshua("lattice", "test.plf"), lines_of(cases / "joshua-lattice" / "output.expected")
    assert_close(*(sorted(re.sub(r"tm_glue_0=\S+", "", line) for line in text) for text in both))


def test_joshua_parser(cases, joshua):
    gold = "\n".join(lines_of(cases / "joshua-parser" / "output.gold"))
    gold = re.sub(r"\(ROOT (.*)\)", r"\1", re.sub(r"\[(\d+)-(\w+)-(\d+)\]", r"\2{\1-\3}", gold))
    gold = gold.replace("2 ||| \n", "2 ||| ()\n")
    assert joshua("parser", "input", config="parse.config") == gold.splitlines()


def test_joshua_sparse_features(joshua):
    assert joshua("sparse-features", "el chico") == [
        "0 ||| the boy ||| tm_pt_0=1.000 tm_glue_0=1.000 sparse_test_feature=1.000 svd=1.000 "
        "the_boy=1.000 ||| 1.000"
    ]


def test_joshua_lm_oov(joshua):
    lines = joshua("lm_oov", "a chat-rooms full", "--format", "json", "--nbest", 5)
    tied = [json.loads(line) for line in lines]
    assert [entry["score"] for entry in tied] == [-198] * 5
    gold = {"tm_pt_0": -2, "tm_glue_0": 3, "lm_0": -206.718, "lm_0_oov": 2, "OOVPenalty": -200}
    assert pytest.approx(gold, abs=0.002) in [entry["features"] for entry in tied]


def test_joshua_word_alignment(cases, run, write):
    folder = cases / "joshua-word-alignment"
    config = (
        f"tm = thrax pt 20 {folder}/wa_grammar\ntm = thrax glue -1 {folder}/grammar.glue\n"
        "feature-function = OOVPenalty\noutput-format = %s ||| %c ||| %a\n"
        "tm_glue_0 1\nOOVPenalty 2\n" + "".join(f"tm_pt_{n} 1\n" for n in range(6))
    )
    done = run("translate", "--config", write("c", config), input="A K B1 U Z1 Z2 B2 C")
    assert done.stdout == (
        "a b n1 u z c1 k1 k2 k3 n1 n2 n3 c2 ||| -17.000 ||| "
        "0-0 2-1 6-1 3-3 4-4 5-4 7-5 1-6 1-7 1-8 7-12\n"
    )


def test_joshua_dont_crash(cases, run, write):
    text = cases / "joshua-dont-crash" / "input"
    done = run("translate", text, "--config", write("joshua.config", "output-format = %s\n"))
    assert done.stdout.splitlines() == [" ".join(line.split()) for line in lines_of(text)]


def test_joshua_moses_grammar(cases, run):
    folder = cases / "joshua-moses_grammar"
    lines = run("convert", folder / "input", "--to", "joshua").stdout.splitlines()
    gold = lines_of(folder / "output.expected")
    assert [NUMBER.sub("#", line) for line in lines] == [NUMBER.sub("#", line) for line in gold]
    values = [list(map(float, NUMBER.findall(" ".join(text)))) for text in (lines, gold)]
    assert values[0] == pytest.approx(values[1], abs=1e-5)
