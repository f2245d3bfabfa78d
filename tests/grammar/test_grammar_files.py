"""The readers and writers of the three grammar syntaxes."""

import math
from random import Random

import pytest

from chiasm import InputError, Nonterminal, Rule
from chiasm.grammar.io.conversion import converted
from chiasm.grammar.queries import rule_at
from chiasm.grammar.table import Dialect, load_grammar, parse_grammar

SYNTAXES = ["cdec", "joshua", "moses"]
X1, X2 = Nonterminal("X", 0), Nonterminal("X", 1)
# Each is a word to one syntax and something else to another.
AWKWARD = ["[X]", "[X,1]", "[1]", "[X][X]", "[,]", "[", "[]", "|||", "\\|||", "\\[X]", "\\", "#"]
AWKWARD += ["<s>", "</s>", "\\<s>", "<eps>", "a=1", "a|b", "é", "的", "&quot;"]


def rules_of(text, syntax=None, prefix=None):
    table = parse_grammar([text], "g", Dialect(syntax, prefix))
    return [rule_at(table, place) for place in range(len(table))]


@pytest.mark.parametrize(
    ("syntax", "line", "features"),
    [
        (
            "cdec",
            "[X] ||| [X] de [X,2] ||| [2] of [X,1] ||| 0.5;A=2 -1e-1 ||| 1-1 ||| (a tree)",
            {"PhraseModel_0": 0.5, "A": 2, "PhraseModel_2": -0.1},
        ),
        (
            "joshua",
            "[X] ||| [X,2] de [X] ||| [X,2] of [X,1] ||| 0.5 A=2 -1e-1 tm_pt_3=4 ||| 1-1",
            {"tm_pt_0": -0.5, "A": 2, "tm_pt_1": 0.1, "tm_pt_3": 4},
        ),
        (
            "moses",
            "[X][X] de [X][X] [X] ||| [X][X] of [X][X] [X] ||| 0.5 0 ||| 0-2 1-1 2-0 ||| 8 4 2 "
            "||| A 2 ||| {{Key value}}",
            {"TranslationModel0_0": math.log(0.5), "TranslationModel0_1": -100, "A": 2},
        ),
    ],
)
def test_each_syntax_gives_values_its_own_meaning(syntax, line, features):
    (rule,) = rules_of(line, syntax)
    assert (rule.source, rule.target) == ((X1, "de", X2), (X2, "of", X1))
    assert (rule.lhs, rule.links) == ("X", ((1, 1),))
    assert rule.features == pytest.approx(features)


def random_rule(random):
    slots = [Nonterminal(random.choice(["X", "NP\\DT", "A+B", "$"]), n) for n in range(4)]
    slots = slots[: random.randint(0, 4)]
    source, target = list(slots), random.sample(slots, len(slots))
    for side, least in (source, 1), (target, 0):
        for word in random.choices(AWKWARD, k=random.randint(least, 3)):
            side.insert(random.randint(0, len(side)), word)
    words = [[n for n, s in enumerate(side) if isinstance(s, str)] for side in (source, target)]
    links = [(i, j) for i in words[0] for j in words[1] if random.random() < 0.4]
    features = {f"d{n}": random.randint(-40, 40) / 8 for n in range(random.randint(0, 3))}
    features |= {name: random.randint(1, 900) for name in random.sample("AB", random.randint(0, 2))}
    return Rule(random.choice(["X", "S"]), tuple(source), tuple(target), features, tuple(links))


def cdec_line(rule):
    values = " ".join(f"{v}" if n[0] == "d" else f"{n}={v}" for n, v in rule.features.items())
    return f"{rule} ||| {values} ||| {' '.join(f'{i}-{j}' for i, j in rule.links)}\n"


@pytest.mark.parametrize("seed", range(30))
def test_rules_survive_any_chain_of_syntaxes(write, seed):
    random = Random(seed)
    rules = [random_rule(random) for _ in range(25)]
    text, syntax = "".join(map(cdec_line, rules)), "cdec"
    for to in random.choices(SYNTAXES, k=4):
        text, syntax = "".join(converted(write("g", text), to, syntax)), to
        for line, rule in zip(text.splitlines(), rules, strict=True):
            (read,) = rules_of(line, syntax, "d")
            assert (read.lhs, read.source, read.target) == (rule.lhs, rule.source, rule.target)
            assert all(type(word) in (str, Nonterminal) for word in read.source + read.target)
            assert read.links == rule.links
            fired = [{n: v for n, v in r.features.items() if v} for r in (read, rule)]
            assert fired[0] == pytest.approx(fired[1], abs=1e-6)


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("cdec", "[X] ||| a [N,1] ||| [N,1] b ||| 0.5 A=1 ||| 0-1\n[N] ||| c ||| d ||| 0\n"),
        ("joshua", "[X] ||| a [N,1] ||| [N,1] b ||| -0.5 A=1 ||| 0-1\n[N] ||| c ||| d ||| 0\n"),
        (
            "moses",
            "a [X][N] [X] ||| [X][N] b [X] ||| 1.64872127 ||| 0-1 1-0 |||  ||| A 1\n"
            "c [X] ||| d [N] ||| 1 |||  ||| \n",
        ),
    ],
)
def test_convert_writes_what_the_decoder_reads(run, to, expected):
    grammar = "[X] ||| a [N] ||| [1] b ||| 0.5 A=1 ||| 0-1\n[N] ||| c ||| d\n"
    assert run("convert", "--to", to, input=grammar).stdout == expected


def test_joshua_gets_no_field_that_slips(run):
    grammar = "[X] ||| a ||| b\n[X] ||| c ||| d ||| ||| 0-0\n"
    expected = "[X] ||| a ||| b\n[X] ||| c ||| d |||  ||| 0-0\n"
    assert run("convert", "--to", "joshua", input=grammar).stdout == expected


def test_a_packed_grammar_converts_from_its_own_syntax(run, write, tmp_path):
    packed = tmp_path / "g.pack"
    run("pack", write("g", "[X] ||| a ||| b ||| 2\n"), "--grammar-format", "joshua", "-o", packed)
    assert run("convert", packed, "--to", "cdec").stdout == "[X] ||| a ||| b ||| -2\n"


@pytest.mark.parametrize(
    ("syntax", "line", "to", "cause"),
    [
        ("joshua", "[NP+,] ||| a ||| b ||| 1", "cdec", "the label [NP+,]"),
        ("joshua", "[X] ||| a ||| b ||| a;b=1", "cdec", "the feature a;b"),
        ("cdec", "[X] ||| ||| b ||| 1", "moses", "empty source"),
        ("cdec", "[X] ||| a ||| b ||| -200", "moses", "PhraseModel_0"),
    ],
)
def test_what_a_syntax_cannot_say_is_refused(run, write, tmp_path, syntax, line, to, cause):
    options = "--grammar-format", syntax, "--to", to, "-o", tmp_path / "out"
    assert cause in run("convert", write("g", line), *options, status=2).stderr
    assert not (tmp_path / "out").exists()


MOSES = "a [X] ||| b [X] ||| 0.5 ||| 0-0"


@pytest.mark.parametrize(
    ("syntax", "line", "cause"),
    [
        ("cdec", "[X] ||| ||| ||| 1", "both sides of the rule are empty"),
        ("joshua", "[X] |||  |||  ||| 1", "both sides of the rule are empty"),
        ("cdec", "[X] ||| a [X,1] ||| b", "not paired one to one"),
        ("cdec", "[X] ||| [X,1] [X,2] ||| [1] [1]", "not paired one to one"),
        ("cdec", "[X] ||| a ||| [1]", "not paired with a source nonterminal"),
        ("cdec", "[X] ||| [X,2] [X,1] ||| [1] [2]", "out of order"),
        ("cdec", "[X] ||| [X,1] a ||| [Y,1]", "another label"),
        ("moses", "[X][X] a [X] ||| [X][X] b [X] ||| 1 ||| 1-1", "alignment field"),
        ("moses", "[X][A] a [X] ||| [X][B] b [X] ||| 1 ||| 0-0", "another label"),
        ("moses", "[NP][X] a [X] ||| [NP][X] b [X] ||| 1 ||| 0-0", "parsed input"),
        ("moses", "a ||| b ||| 0.5", "a label on each side"),
        ("moses", "a [X] ||| b [X] ||| -0.5", "not a probability"),
        ("cdec", MOSES, "--grammar-format moses"),
        ("joshua", MOSES, "--grammar-format moses"),
        ("moses", "[X] ||| a ||| b ||| 0.5", "For another syntax"),
        ("joshua", "[X] ||| a [X,1] ||| [1] b ||| 0.5", "cdec's syntax"),
        ("cdec", "[X] ||| a", "too few fields"),
        ("cdec", "[X] ||| a ||| b ||| A=nan", "not a finite number"),
        ("cdec", "[X] ||| a ||| b ||| 0,5", "not a finite number"),
        ("cdec", "[X] ||| a ||| b ||| 1 ||| 0-1", "not a link within the rule"),
        ("cdec", "[X] ||| " + "a " * 256 + "||| b", "more than 255 symbols"),
    ],
)
def test_a_bad_rule_is_refused_with_its_file_line_and_cause(write, syntax, line, cause):
    path = write("g", f"# A comment.\n\n{line}\n")
    with pytest.raises(InputError) as error:
        load_grammar(path, Dialect(syntax))
    assert str(error.value).startswith(f"{path}:3: ")
    assert cause in str(error.value)


def test_a_goal_that_no_rule_rewrites_is_refused(run, write):
    grammar = write("g", "[NP] ||| a ||| b\n")
    message = run("translate", "--grammar", grammar, "--goal", "TOP", status=2).stderr
    assert f"{grammar}: no rule rewrites the goal [TOP]. The labels are: NP." in message


@pytest.mark.parametrize("line", [MOSES, "# [X] ||| # [X] ||| 0.5", "[X] ||| a ||| b ||| 0.5"])
def test_a_grammar_as_editors_save_it_reads_the_same(write, line):
    spaced = line.replace(" ", " \t")
    table = load_grammar(write("g", f"\ufeff# Notes\r\n\r\n {spaced} \r\n\r\n{line}"))
    assert [rule_at(table, 0), rule_at(table, 1)] == rules_of(line) * 2
