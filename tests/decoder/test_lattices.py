"""Reading PLF, and lattices through the commands. test_search.py checks their derivations."""

import math

import pytest

from chiasm import Arc, InputError, Lattice

GRAMMAR = "[X] ||| el ||| the ||| LogProb=-1\n[X] ||| del ||| of the\n[X] ||| gato ||| cat\n"


def cost(value):
    return {"LatticeCost_0": value}


@pytest.mark.parametrize(
    "text",
    [
        "((('el',-0.1,1),('del',-2,2),),(('de',0,1),),)",
        "((('el', -0.1, 1), ('del', -2.0, 2)), (('de', 0, 1)))",
        ' ( ( ("el",-1e-1,1,) , ("del",-2.,2) , ) , ( ("de",+0,1) ) )\t',
    ],
)
def test_spellings_of_one_lattice(text):
    first = [Arc("el", 1, cost(-0.1)), Arc("del", 2, cost(-2))]
    assert Lattice.from_plf(text) == Lattice([first, [Arc("de", 2, cost(0))]])


@pytest.mark.parametrize(
    ("arc", "word", "features"),
    [
        (r"('l\'eau',1)", "l'eau", {}),
        ("('l'eau',1)", "l'eau", {}),
        (r"('\\',1)", "\\", {}),
        ("(',',1)", ",", {}),
        ("(')',1)", ")", {}),
        ("('a',1,2,1)", "a", {"LatticeCost_0": 1, "LatticeCost_1": 2}),
        ("('a',{'Sound':-1,'Text':0.5,},1)", "a", {"Sound": -1, "Text": 0.5}),
    ],
)
def test_words_and_scores_of_an_arc(arc, word, features):
    assert Lattice.from_plf(f"(({arc},),)").nodes == [[Arc(word, 1, features)]]


@pytest.mark.parametrize("text", ["", "()", "((('*EPS*',-1,1),),)"])
def test_a_lattice_with_no_word_is_empty(text):
    assert Lattice.from_plf(text) == Lattice([])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("el gato", "not PLF: column 1"),
        ("((('a',0,1),),", "not PLF"),
        ("((('a',0,1),),) b", "end of the line"),
        ("((('a',0,2),),)", "past the lattice's last node"),
        ("((('a',0,0),),)", "jump of 1 or more"),
        ("((('a',nan,1),),)", "finite scores"),
        ("((('a b',0,1),),)", "one word"),
        ("(" + "(('a',0,1),)," * 2001 + ")", "up to 2,000 nodes"),
        ("(" + "(('a',0,1),('*EPS*',0,1),('*EPS*',1,1))," * 40 + ")", "50,000 arcs"),
    ],
    ids=lambda text: text[:20],
)
def test_malformed_plf_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Lattice.from_plf(text)


@pytest.mark.parametrize("arc", [Arc("a", 0), Arc("a", 2), Arc("", 1), Arc("a", 1, cost(math.inf))])
def test_a_lattice_made_in_python_is_checked(arc):
    with pytest.raises(InputError, match="cannot leave node 0"):
        Lattice([[arc]])


def test_arc_scores_count_and_a_bad_line_is_copied(run, write):
    lines = [f"((('el',0,1),('del',{score},1),),(('gato',0,1),),)" for score in (-0.5, -2)]
    text = "\n".join([*lines, "()", "((('el'"])
    result = run("translate", "--grammar", write("g", GRAMMAR), "--input-format", "plf", input=text)
    assert result.stdout.splitlines() == ["of the cat", "the cat", "", "((('el'"]
    assert ":4: copied" in result.stderr


def test_a_span_is_as_long_as_its_shortest_path(run, write):
    grammar = write("g", "[S] ||| a b ||| x\n")
    text = "((('a',0,1),),(('b',0,1),),)\n((('a',0,1),('c',0,2),),(('b',0,1),),)\n"
    options = "--grammar", grammar, "--max-span", 1, "--input-format", "plf"
    assert run("translate", *options, input=text).stdout == "\nx\n"
