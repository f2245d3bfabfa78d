"""Past each limit of docs/limits.md comes a clear refusal. bench/limits.py measures the rest."""

import gzip
import json

import pytest

import chiasm
from chiasm import Arc, InputError, Lattice, Translator


@pytest.fixture
def grammar(write):
    return write("grammar", "[X] ||| a ||| b ||| LogProb=-1\n")


@pytest.mark.parametrize("command", [["pack", "-o", "packed"], ["tokenize"], ["lm", "-o", "lm"]])
def test_a_huge_line_is_refused_before_it_is_read_whole(command, write, run, monkeypatch):
    gigabyte = gzip.compress(b"a " * (1 << 19)) * 1024
    path = write("huge.gz", gzip.compress(b"# short\n") + gigabyte)
    monkeypatch.chdir(path.parent)
    assert "huge.gz:2: this line is over 16 MB" in run(*command, path, status=2).stderr


@pytest.mark.parametrize("line", ["a " * 20_001, "x" * 1_000_001], ids=["words", "characters"])
def test_a_line_past_a_limit_is_copied_and_the_run_goes_on(line, grammar, run):
    result = run("translate", "--grammar", grammar, input=f"{line}\na\n")
    assert result.stdout == f"{line}\nb\n"
    assert ":1: copied, not translated" in result.stderr


def test_a_rule_has_up_to_255_symbols_on_a_side(write):
    def rank(size):
        side = " ".join(f"[X,{n + 1}]" for n in range(size))
        return write("grammar", f"[X] ||| a ||| b\n[S] ||| {side} ||| {side}\n")

    assert Translator.from_grammar(rank(255)).forest("a " * 255).count() == 1
    with pytest.raises(InputError, match=r"grammar:2: .*255"):
        Translator.from_grammar(rank(256))


@pytest.mark.parametrize(
    "nodes",
    [[[Arc("a", 2001)]] * 2001, [[Arc("a", 1)] * 50_001]],
    ids=["nodes", "arcs"],
)
def test_a_lattice_from_python_has_the_limits_of_plf(nodes, grammar):
    with pytest.raises(InputError, match="2,000 nodes and 50,000 arcs"):
        Translator.from_grammar(grammar).translate(Lattice(nodes))


def test_numbers_from_python_have_limits_too(grammar):
    translator = Translator.from_grammar(grammar)
    for call, message in [
        (lambda: translator.nbest("a", 100_001), "100,000"),
        (lambda: translator.forest("a").kbest(100_001), "100,000"),
        (lambda: translator.with_options(pop_limit=10**6 + 1), "pop limit .* 1,000,000"),
        (lambda: translator.with_options(pop_limit=2.5), "whole number"),
        (lambda: translator.with_options(weights={"LogProb": 1e308}), "weight of LogProb"),
        (lambda: Translator.from_grammar(grammar, max_span=-1), "span limit"),
        (lambda: Translator.from_grammar(grammar, table_limit=2**64), "table limit"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_derivation_too_deep_for_the_stack_costs_one_line(write, run):
    chain = "".join(f"[L{n}] ||| [L{n + 1},1] ||| [1]\n" for n in range(60_000))
    grammar = write("grammar", f"{chain}[L60000] ||| a ||| b\n[L0] ||| c ||| d\n")
    options = "--grammar", grammar, "--goal", "L0", "--nbest", 2, "--format", "text"
    result = run("translate", *options, input="a\nc\n")
    assert result.stdout == "a\nd\n" and ",000 rules deep" in result.stderr


def test_a_stored_array_cannot_claim_to_hold_objects(grammar, tmp_path):
    chiasm.pack(grammar, packed := tmp_path / "packed")
    packed.write_bytes(packed.read_bytes().replace(b'"<i4"', b'"|O8"', 1))
    with pytest.raises(InputError, match="not a whole packed grammar"):
        Translator.from_grammar(packed)


def test_the_warning_for_a_long_line_names_the_limit(grammar, run):
    result = run("translate", "--grammar", grammar, input="a " * 200 + "\n" + "a " * 201)
    assert result.stdout == "".join(" ".join("b" * size) + "\n" for size in (200, 201))
    assert result.stderr.count("Warning") == 1
    assert ":2: this line has 201 words, past the limit of 200" in result.stderr


@pytest.mark.parametrize("command", ["forest", "parse"])
def test_a_forest_past_the_limit_costs_one_line(command, write, run):
    labels = [f"L{n}" for n in range(450)]
    cycles = "".join(f"[{a}] ||| [{b},1] ||| [1] ||| LogProb=-1\n" for a in labels for b in labels)
    rules = "[L0] ||| a ||| a\n[S] ||| [L0,1] ||| [1]\n[S] ||| c ||| c\n"
    files = [write("text", "a\nc\n")] * (2 if command == "parse" else 1)
    result = run(command, *files, "--grammar", write("grammar", cycles + rules))
    first, second = map(json.loads, result.stdout.splitlines())
    assert "20 million edges" in first["error"] and second["derivations"] == 1
    assert "text:1: skipped" in result.stderr


def numbered(line, count):
    return "".join(f"{line.format(number)}\n" for number in range(count))


CDEC, MOSES = "formalism=scfg\n", "[search-algorithm]\n3\n[feature]\n"


@pytest.mark.parametrize(
    ("head", "line", "count", "message"),
    [
        (CDEC, "grammar=missing{}", 1000, "config has 1,001 grammars, past the limit of 1,000"),
        (CDEC, "grammar=missing", 1001, "config:1002: the file has 1,001 copies of one line"),
        (CDEC, "goal=S", 5000, "5,000 copies of one line"),
        (CDEC, "feature_function=KLanguageModel -n L{} bad", 101, "101 language models"),
        ("", "tm = thrax pt 10 missing{}", 1001, "1,001 grammars"),
        ("", "lm = kenlm 5 false false 100 bad", 101, "101 language models"),
        ("", "feature-function = PhrasePenalty -owner o{}", 1001, "1,001 features"),
        (MOSES, "KENLM name=L{} path=bad", 101, "101 language models, past the limit of 100"),
        (MOSES, "PhraseDictionaryMemory name=T{} num-features=1 path=bad", 1001, "1,001 features"),
    ],
)
def test_a_configuration_is_counted_before_its_files_are_read(head, line, count, message, write):
    write("bad", b"\xff")
    with pytest.raises(InputError, match=message):
        Translator.from_config(write("config", head + numbered(line, count)))


@pytest.mark.parametrize(
    ("command", "flag", "count", "message"),
    [
        ("translate", "--grammar", 1000, "1,001 grammars"),
        ("translate", "--lm", 101, "101 language models"),
        ("sample", "--grammar", 5000, "5,001 grammars"),
    ],
)
def test_options_are_counted_before_their_files_are_read(command, flag, count, message, run):
    result = run(command, "--grammar", "missing", *[flag, "missing"] * count, status=2)
    assert message in result.stderr


def test_glue_and_the_grammars_of_a_line_count_too(grammar, write):
    assert Translator.from_grammar([grammar] * 999).translate("a").text == "b"
    with pytest.raises(InputError, match="1,001 grammars"):
        Translator.from_grammar([grammar] * 1000)
    names = " ".join(f"grammar{number or ''}=missing{number}" for number in range(1001))
    with pytest.raises(InputError, match="tag has 1,001 grammars"):
        Translator.from_config(write("cdec.ini", CDEC), {}).read(f"<seg {names}> a </seg>")


def test_weights_have_no_such_limit(write):
    write("rules", "a [X] ||| b [X] ||| 1\n")
    table = "PhraseDictionaryMemory name=T num-features=1 path=rules\n[weight]\nT= 1\n"
    config = write("moses.ini", MOSES + table + numbered("T_sparse{}= 2", 3000))
    assert Translator.from_config(config).weights["T_sparse2999"] == 2
