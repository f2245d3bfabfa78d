"""`chiasm induce`, as a user runs it."""

import json
import math
import re
from collections import defaultdict
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import chiasm
from chiasm.learn.induce import sampling
from chiasm.learn.induce.iteration import Checkpoint

from support.planted import GRAMMARS, link_f1, plant, share_parsed

FILES = "grammar", "links", "trace.tsv", "trace.svg"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    plant(GRAMMARS["epsilon"], folder, 120, max_words=5)
    return folder / "source", folder / "target"


def probabilities(grammar):
    """By left-hand side, and then by the rule's two sides."""
    table = defaultdict(dict)
    for line in grammar.read_text().splitlines():
        label, source, target, features, *_ = (field.strip() for field in line.split(" |||"))
        assert (source, target) not in table[label]
        table[label][source, target] = math.exp(float(features.removeprefix("LogProb=")))
    return table


def assert_normalized(grammar):
    for rules in probabilities(grammar).values():
        assert sum(rules.values()) == pytest.approx(1, abs=1e-6)


def contents(folder):
    assert {path.name for path in folder.iterdir()} == {*FILES, ".chiasm-checksums"}
    return [(folder / name).read_bytes() for name in FILES]


@pytest.mark.parametrize("name", GRAMMARS)
def test_defaults_recover_a_planted_grammar(name, tmp_path):
    derivations = plant(GRAMMARS[name], tmp_path, 1500)
    learned = chiasm.induce(tmp_path / "source", tmp_path / "target", tmp_path / "out", threads=1)
    assert link_f1(learned.links, derivations) >= 0.93
    assert share_parsed(learned.grammar, plant(GRAMMARS[name], tmp_path, 60, seed=1)) >= 0.95
    assert_normalized(learned.grammar)


def test_categories_separate_the_planted_classes(tmp_path):
    plant(GRAMMARS["clauses"], tmp_path, 300, max_words=8)
    one, three = (
        chiasm.induce(
            tmp_path / "source", tmp_path / "target", tmp_path / f"{k}", categories=k, max_rank=2
        )
        for k in (1, 3)
    )
    assert three.trace[-1] > one.trace[-1] + 300
    assert probabilities(three.grammar).keys() == {"[S]", "[X]", "[X2]", "[X3]"}
    assert_normalized(three.grammar)


@pytest.mark.parametrize("options", [["--method=em"], ["--method=vb"], ["--categories=2"]])
def test_other_commands_take_the_grammar_as_it_is(options, corpus, run, tmp_path):
    run("induce", *corpus, "-o", tmp_path, "--iterations=4", *options)
    assert_normalized(tmp_path / "grammar")
    system = "--grammar", tmp_path / "grammar"
    parses = [json.loads(line) for line in run("parse", *corpus, *system).stdout.splitlines()]
    assert sum(parse["reachable"] for parse in parses) >= 0.95 * len(parses)
    assert run("translate", *system, input="bljdg\n").stdout == "svxon\n"
    assert run("translate", *system, "--pass-through", input="bljdg new\n").stdout == "svxon new\n"
    assert "svxon" in run("tree", *system, input="bljdg\n").stdout
    assert run("sample", *system, "-n", 20).stdout.count("|||") == 20
    assert len((tmp_path / "trace.tsv").read_text().splitlines()) == 5
    assert ElementTree.parse(tmp_path / "trace.svg").find(".//{*}g[@class='trace']") is not None


@pytest.mark.parametrize("method", ["em", "vb"])
@pytest.mark.parametrize("options", [{"beam": 0}, {"beam": 0, "categories": 2, "max_rank": 2}, {}])
def test_the_objective_never_falls(method, options, corpus, tmp_path):
    trace = chiasm.induce(*corpus, tmp_path, method=method, iterations=8, **options).trace
    assert all(later > earlier - 1e-6 for earlier, later in pairwise(trace))
    assert trace[-1] > trace[0] + 100


@pytest.mark.parametrize("method", ["em", "vb"])
def test_the_objective_never_falls_from_a_given_grammar(method, corpus, write, tmp_path):
    uniform = write("given", "\n".join(r.rsplit("|||", 1)[0] for r in GRAMMARS["epsilon"]))
    learned = chiasm.induce(*corpus, tmp_path, method=method, grammar=uniform, iterations=4)
    assert all(later > earlier - 1e-6 for earlier, later in pairwise(learned.trace))
    assert learned.trace[-1] > learned.trace[0] + 1
    assert_normalized(learned.grammar)


def test_one_step_of_em_from_a_given_grammar(write, run, tmp_path):
    rules = [
        ("[X,1] [X,2] ||| [X,1] [X,2]", 0.2),
        ("[X,1] [X,2] ||| [X,2] [X,1]", 0.1),
        ("a ||| x", 0.4),
        ("b ||| y", 0.3),
    ]
    lines = [f"[X] ||| {rule} ||| LogProb={math.log(p)}" for rule, p in rules]
    grammar = write("given", "\n".join(["[S] ||| [X,1] ||| [X,1]", *lines]))
    pairs = write("f", "a a\na b\nc\n"), write("e", "x x\ny x\nz\n")
    result = run("induce", *pairs, "-o", tmp_path / "out", "--grammar", grammar, "--iterations=1")
    # The first pair is straight with chance 2/3, and the second is inverted.
    found = probabilities(tmp_path / "out/grammar")["[X]"]
    counts = [found[tuple(rule.split(" ||| "))] * 6 for rule, _ in rules]
    assert counts == pytest.approx([2 / 3, 4 / 3, 3, 1])
    objective = float((tmp_path / "out/trace.tsv").read_text().split()[4])
    assert objective == pytest.approx(math.log(0.3 * 0.4 * 0.4 * 0.1 * 0.4 * 0.3))
    assert (tmp_path / "out/links").read_text() == "0-1 1-0\n0-1 1-0\n0-0\n"
    assert "1 of 3 pairs have no derivation" in result.stderr


def test_a_given_grammar_with_no_goal_gets_glue(write, tmp_path):
    grammar = write("given", "[X] ||| a ||| x\n[X] ||| b ||| y\n")
    learned = chiasm.induce(write("f", "a b a"), write("e", "x y x"), tmp_path, grammar=grammar)
    assert sorted(probabilities(learned.grammar)["[S]"].values()) == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize(
    ("rule", "status", "message"),
    [("[S] ||| a ||| x ||| Odd=1", 0, "weigh 0: Odd"), ("[Y] ||| a ||| x", 2, "labels are: Y")],
)
def test_advice_names_only_its_own_options(rule, status, message, write, run, tmp_path):
    files = write("f", "a"), write("e", "x"), "--grammar", write("given", rule)
    said = run("induce", *files, "-o", tmp_path / "out", "--beam=3", status=status).stderr
    assert message in said and "--beam has no effect" in said
    assert set(re.findall(r"--[a-z-]+", said)) <= set(run("induce", "--help").stdout.split())


@pytest.mark.parametrize("method", ["sample", "em"])
def test_threads_change_nothing_and_the_seed_does(method, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "_LEAST_BATCHES", 2)
    options = {"method": method, "iterations": 3, "categories": 2, "max_rank": 2}
    for name, threads, seed in ("one", 1, 0), ("three", 3, 0), ("other", 1, 1):
        chiasm.induce(*corpus, tmp_path / name, threads=threads, seed=seed, **options)
    assert (
        contents(tmp_path / "one") == contents(tmp_path / "three") != contents(tmp_path / "other")
    )


@pytest.mark.parametrize(
    ("method", "stop"), [("sample", 2), ("sample", 5), ("sample", 6), ("vb", 3)]
)
def test_a_stopped_run_resumes_to_the_same_result(method, stop, corpus, run, tmp_path, monkeypatch):
    def save_and_stop(self, state, trace, save=Checkpoint.save):
        save(self, state, trace)
        if len(trace) == stop:
            raise KeyboardInterrupt

    command = "induce", *corpus, "--iterations=6", "--method", method, "-o"
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        run(*command, tmp_path / "stopped", status=130)
    assert "differs in: seed" in run(*command, tmp_path / "stopped", "--seed=1", status=2).stderr
    checkpoint = tmp_path / "stopped" / "checkpoint"
    sound = checkpoint.read_bytes()
    checkpoint.write_bytes(sound.replace(b'"objective": -', b'"objective":  ', 1))
    assert "checkpoint: this file is damaged" in run(*command, checkpoint.parent, status=2).stderr
    checkpoint.write_bytes(sound)
    assert f"Resuming after iteration {stop}" in run(*command, tmp_path / "stopped").stderr
    run(*command, tmp_path / "whole")
    assert contents(tmp_path / "stopped") == contents(tmp_path / "whole")


def test_long_pairs_are_counted_and_get_the_aligners_links(corpus, write, run, tmp_path):
    source, target = (
        write(p.name, p.read_text() + last) for p, last in zip(corpus, "\nx", strict=True)
    )
    result = run("induce", source, target, "-o", tmp_path, "--max-length=3", "--iterations=2")
    lines = list(zip(*(path.read_text().splitlines() for path in corpus), strict=True))
    long = [n for n, pair in enumerate(lines) if max(len(side.split()) for side in pair) > 3]
    assert f"{len(long)} of 121 pairs are longer than 3 words" in result.stderr
    assert "1 of 121 pairs have an empty side" in result.stderr
    ours, ordinary = (tmp_path / "links").read_text(), run("align", source, target).stdout
    assert len(ours.splitlines()) == 121
    assert all(ours.splitlines()[n] == ordinary.splitlines()[n] for n in long)


def test_words_that_look_like_syntax_stay_words(write, tmp_path):
    words = ["[X]", "|||", "<s>", "[X,1]", "\\[S]", "#"]
    text = write("text", "\n".join(words * 3))
    translator = chiasm.Translator.from_grammar(chiasm.induce(text, text, tmp_path).grammar)
    assert [translator.translate(word).text for word in words] == words


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("a\nb\n", [], "has 2 lines"),
        ("\n", [], "nothing to learn from"),
        ("a\n", ["--categories=0"], "--categories is 0. Give a number from 1 to 8"),
        ("a\n", ["--grammar=given", "--method=sample"], "--method em or vb"),
        ("a\n", ["--grammar=given", "--categories=2"], "leave out --categories"),
        ("a\n", ["--grammar=missing"], "cannot be read"),
        ("b\n", ["--grammar=given"], "derives none of the pairs"),
        ("a\n", ["-o", "given"], "cannot be made as a folder"),
    ],
)
def test_bad_input_is_refused(source, options, message, write, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("given", "[S] ||| a ||| x\n")
    pair = write("f", source), write("e", "x\n")
    output = [] if "-o" in options else ["-o", "out"]
    assert message in run("induce", *pair, *output, *options, status=2).stderr
