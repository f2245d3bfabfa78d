"""Small inputs of the kinds that break translation toolkits, through training and decoding."""

import json
import math
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import chiasm
from chiasm.decoder.features.weights import read_weights

SYNTAX = [
    "see [note] [X] [X,1]",
    "a | b ||| c|d",
    "a <s> b </s> <unk> c",
    r"[1] \[X] \||| \ # *EPS*",
]
GRAMMAR = """\
[X] ||| a ||| x ||| LogProb=-1
[X] ||| a ||| y ||| LogProb=-2
[X] ||| b ||| u ||| LogProb=-1
[X] ||| b ||| v ||| LogProb=-4
[X] ||| a b ||| x u ||| LogProb=-0.5
"""


@pytest.fixture
def grammar(write):
    return write("grammar", GRAMMAR)


@pytest.fixture
def train(run, write, tmp_path):
    def train(source, target):
        files = write("source", source), write("target", target)
        notices = run("train", *files, "--tokenized", "--no-tune", "-o", tmp_path / "model").stderr
        return chiasm.load(tmp_path / "model"), notices

    return train


def test_only_a_newline_ends_a_pair(train, run):
    source = "a\rb\nc\u2028d\x85e\r\n"
    model, notices = train(source, "x\ny")
    assert "2 used" in notices
    assert run("translate", "-m", model.path, input=source.encode()).stdout.count("\n") == 2


def test_every_stage_sees_the_same_tokens(train, run, write, tmp_path):
    model, _ = train(source := " a \xa0 b  c\t", "x y z")
    assert model.translate(source).source_words == ["a", "b", "c"]
    files = tmp_path / "source", tmp_path / "target", write("links", "0-0 1-1 2-2")
    assert "[X] ||| a b c ||| x y z |||" in run("extract", *files).stdout
    assert "ngram 1=6" in run("lm", files[0]).stdout  # With <s>, </s> and <unk>.


def test_a_byte_order_mark_is_dropped_and_latin_1_refused(run, write):
    grammar = write("g", "\ufeff[X] ||| ok ||| bien ||| F=1\r\n")
    options = "--grammar", grammar, "--weights", write("w", "\ufeffF 1\r\n")
    assert run("translate", write("bom", b"\xef\xbb\xbfok\n"), *options).stdout == "bien\n"
    result = run("translate", write("latin", b"ok\ncaf\xe9\n"), *options, status=2)
    assert re.search("latin:2: .*UTF-8", result.stderr)


def test_pairs_with_an_empty_side_are_skipped(train, run, write, tmp_path):
    model, notices = train("a b\n\nc\n", "x y\nz\n\n")
    assert "Skipped 2 of 3" in notices
    assert all(map(math.isfinite, model.translate("a b c").features.values()))
    files = tmp_path / "source", tmp_path / "target"
    links = run("align", *files).stdout
    assert links.split("\n")[1:] == ["", "", ""]
    assert "[X] ||| a b ||| x y |||" in run("extract", *files, write("links", links)).stdout


def test_tuning_and_parsing_refuse_unequal_files(grammar, run, write):
    files = write("three", "a\nb\na\n"), write("two", "x\nu\n")
    for command in "tune", "parse":
        result = run(command, *files, "--grammar", grammar, status=2)
        assert re.search("three.* 3 .*two.* 2", result.stderr)
    with pytest.raises(chiasm.InputError, match="lists of 3 strings"):
        chiasm.Translator.from_grammar(grammar).tune(["a", "b", "a"], [["x"], ["u"], ["x"]])


@pytest.mark.parametrize(
    "command",
    [
        "align source target",
        "extract source target links",
        "grid source target links",
        "parse source target --grammar grammar",
        "tune source target target --grammar grammar",
        "explain --files source target --grammar grammar",
        "evaluate source target",
        "evaluate --links links gold",
        "train source target --alignments links --dev source target -o model",
    ],
)
def test_blank_lines_past_the_end_of_a_partner_are_ignored(
    command, grammar, run, write, monkeypatch
):
    def result():
        printed = run(*command.split()).stdout
        return printed or (grammar.parent / "model" / "manifest.json").read_text()

    monkeypatch.chdir(grammar.parent)
    files = {"source": "a b\nb\n", "target": "x u\nv\n", "links": "0-0 1-1\n\n", "gold": "0-0\n\n"}
    for name, content in files.items():
        write(name, content)
    expected = result()
    for name in files.keys() & command.split():
        write(name, files[name] + "\n \r\n")
        assert result() == expected
        write(name, files[name] + "\n0-0\n")
        assert "line 3 has no partner" in run(*command.split(), status=2).stderr
        write(name, files[name])


def test_links_may_end_before_the_blank_lines_of_their_text(run, write):
    text = write("text", "a\n\n\n")
    assert "||| a ||| a |||" in run("extract", text, text, write("links", "0-0")).stdout


@pytest.mark.parametrize("line", SYNTAX)
def test_words_that_look_like_syntax_stay_words(line, train, grammar, run, write, tmp_path):
    model, _ = train(f"{line}\n" * 3, f"{line}\n" * 3)
    assert model.translate(line).text == line

    text, words = tmp_path / "source", line.split()
    links = write("links", (" ".join(f"{n}-{n}" for n in range(len(words))) + "\n") * 3)
    run("extract", text, text, links, "-o", tmp_path / "rules")
    run("lm", text, "-o", tmp_path / "lm.arpa")
    system = "--grammar", tmp_path / "rules", "--lm", tmp_path / "lm.arpa", "--no-pass-through"
    row = json.loads(run("translate", *system, "--format", "json", input=line).stdout)
    assert row["translation"] == line
    assert row["links"] == [[n, n] for n in range(len(words))]
    assert "LanguageModel_OOV" not in row["features"]
    assert (
        len(run("translate", *system, "--format", "nbest", input=line).stdout.split(" ||| ")) == 4
    )
    assert (
        run("translate", "--grammar", write("other", "[X] ||| q ||| r"), input=line).stdout
        == f"{line}\n"
    )


def test_words_that_no_rule_covers_alone_are_copied(run, write, tmp_path):
    run("lm", write("text", "x y\n"), "-o", tmp_path / "lm.arpa")
    grammar = write("g", "[X] ||| a b ||| x y\n")
    best = chiasm.Translator.from_grammar(grammar, lm=tmp_path / "lm.arpa").translate("zork a")
    assert (best.text, best.derivation.span) == ("zork a", (0, 2))
    assert -math.inf < best.features["LanguageModel"] < 0


def test_a_long_line_loses_no_word(grammar, run):
    result = run("translate", "--grammar", grammar, input="a\n" + "a " * 5000 + "\n\nb\n")
    assert result.stdout.split("\n") == ["x", " ".join("x" * 5000), "", "u", ""]
    assert ":2: this line has 5,000 words" in result.stderr


def test_a_line_past_the_hard_limit_is_copied(grammar, run):
    line = " ".join("a" * 20_001)
    result = run("translate", "--grammar", grammar, input=f"{line}\nb\n")
    assert result.stdout == f"{line}\nu\n"
    assert ":1: copied" in result.stderr


@pytest.mark.parametrize("threads", ["1", "4"])
def test_the_decoder_answers_through_an_open_pipe(threads, grammar):
    command = [
        sys.executable,
        "-m",
        "chiasm",
        "translate",
        "--grammar",
        grammar,
        "--threads",
        threads,
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with ThreadPoolExecutor() as reader, subprocess.Popen(command, **pipes) as decoder:
        try:
            for question, answer in (b"a\n", b"x\n"), (b"b\n", b"u\n"):
                decoder.stdin.write(question)
                assert reader.submit(decoder.stdout.readline).result(timeout=60) == answer
        finally:
            decoder.stdin.close()


def test_distinct_translations_come_with_their_best_scores(grammar):
    translator = chiasm.Translator.from_grammar(grammar, {"LogProb": 1}, pass_through=False)
    found = translator.nbest("a b", 10, unique=True)
    assert [(t.text, t.score) for t in found] == [
        ("x u", -0.5),
        ("y u", -3),
        ("x v", -5),
        ("y v", -6),
    ]
    assert translator.nbest("a b", 2, unique=True) == found[:2]


def test_tuning_with_nothing_to_gain_says_so(grammar, run, write):
    result = run("tune", write("source", "a\nb\n"), write("wanted", "q\nr\n"), "--grammar", grammar)
    assert "no gain" in result.stderr
    weights = write("weights", result.stdout)
    assert (
        run("translate", "--grammar", grammar, "--weights", weights, input="a b").stdout == "x u\n"
    )


@pytest.mark.parametrize(
    "line", ["Glue=0.5", "Glue: 0.5", "Glue,0.5,", "Glue;0.5;;", '"Glue",0.5', '"Glue"\t"0.5"']
)
def test_spellings_of_one_weight(line, write):
    assert read_weights(write("weights", f"{line}\n;;\n")) == {"Glue": 0.5}


@pytest.mark.parametrize(
    "line",
    ["Glue nan", "Glue inf", "Glue=-inf", "Glue 1e35", "Glue 0,5", "Glue;0,5", 'Glue,"0,5"'],
)
def test_a_weight_that_is_no_finite_number_is_refused(line, grammar, run, write):
    options = "--grammar", grammar, "--weights", write("weights", f"LogProb 1\n{line}\n")
    assert "weights:2: the weight of Glue" in run("translate", *options, input="a", status=2).stderr


@pytest.mark.parametrize("option", ["--grammar", "--weights", "--lm"])
def test_a_missing_file_is_named(option, grammar, run, tmp_path):
    result = run(
        "translate", "--grammar", grammar, option, tmp_path / "absent", input="a", status=2
    )
    assert result.stderr.count("\n") == 1
    assert "absent" in result.stderr


def test_an_empty_file_of_weights_warns(grammar, run, write):
    result = run("translate", "--grammar", grammar, "--weights", write("weights", "\n"), input="a")
    assert "weights are empty" in result.stderr


def test_an_empty_grammar_warns(run, write):
    result = run("translate", "--grammar", write("empty", ""), input="a")
    assert (result.stdout, "empty has no rules" in result.stderr) == ("a\n", True)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("lm.counts.MAX_NGRAMS", "different n-grams"),
        ("grammar.extract.bitext.MAX_POSITIONS", "a side"),
    ],
)
def test_a_corpus_too_large_to_number_is_refused(limit, message, write, tmp_path, monkeypatch):
    monkeypatch.setattr(f"chiasm.{limit}", 10)
    text = write("text", "a b c d e f\n" * 2)
    with pytest.raises(chiasm.InputError, match=f"10 .*{message}"):
        chiasm.train(text, text, tmp_path / "model", tune=False)


def test_a_heading_and_a_blank_row_are_not_counted_as_skipped(run, write, tmp_path):
    pairs = write("pairs.csv", "fr,en\nun chat,a cat\n,\nun chien,a dog\nun livre,\n")
    assert "Skipped 1 of 3 pairs" in run("train", pairs, "-o", tmp_path / "model").stderr
