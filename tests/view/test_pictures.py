import re
import shutil
import subprocess
import sys
from itertools import combinations, product
from random import Random
from xml.etree import ElementTree

import pytest
from wcwidth import wcswidth

import chiasm
from chiasm import Derivation, InputError, Translation
from chiasm.grammar.rule import Marker
from chiasm.view.brackets import brackets
from chiasm.view.phrases import nesting, phrase_pairs

from support.pictured import AWKWARD, CONTROLS, SCRIPTS, copying, negation, random_derivation, rule

GRAMMAR = """[X] ||| elle ||| she ||| LogProb=0
[X] ||| ne [X,1] pas ||| does not [1] ||| LogProb=0 ||| 0-1 2-1
[X] ||| veut ||| want ||| LogProb=0
"""
SHOWN = [*AWKWARD, *CONTROLS.values()]
DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def groups(svg, kind):
    """Each one's `data-node`, the text that it shows, and that text's colour."""
    found = ElementTree.fromstring(svg).iterfind(f".//{{*}}g[@class='{kind}']")
    texts = ((int(group.get("data-node")), group.find("{*}text")) for group in found)
    return [(n,) if t is None else (n, "".join(t.itertext()), t.get("fill")) for n, t in texts]


@pytest.fixture
def tree(run, write):
    """Runs `tree` with the grammar above."""

    def tree(*arguments, input="elle ne veut pas\n", status=0):
        return run("tree", "--grammar", write("g", GRAMMAR), *arguments, input=input, status=status)

    return tree


@pytest.mark.parametrize("seed", range(20))
def test_nodes_and_words_carry_their_place_in_the_walk(seed):
    derivation = random_derivation(Random(seed), 12, "abc", "xyz")
    steps, svg = list(derivation.walk()), chiasm.draw_tree(derivation, flatten_glue=False).render()
    nodes, words = groups(svg, "node"), groups(svg, "word")
    assert nodes[: len(steps)] == sorted(nodes[len(steps) :])
    assert [name for _, name, _ in nodes[: len(steps)]] == [
        f"{step.label}{n or ''}" for n, step in enumerate(steps)
    ]
    assert [w for _, w, _ in words] == derivation.words("source") + derivation.words("target")
    for number, word, colour in words:
        assert word in steps[number].rule.source + steps[number].rule.target
        assert colour == nodes[number][2]
    assert len(groups(svg, "link")) == len(derivation.links())


def test_glue_is_flattened_and_epsilon_shown():
    svg = chiasm.draw_tree(negation()).render()
    names = [(0, "S"), (3, "X1"), (4, "X2"), (5, "X3"), (6, "X4")]
    assert [node[:2] for node in groups(svg, "node")] == names * 2
    assert [leaf[:2] for leaf in groups(svg, "empty")] == [(4, "ε")]
    assert len(groups(chiasm.draw_tree(negation(), flatten_glue=False).render(), "node")) == 14


def test_glue_with_sentence_markers_is_flattened():
    start, end, slots = [Marker("<s>")], [("S", 0), Marker("</s>")], [("S", 0), 1]
    word = Derivation(rule("X", ["a"], ["b"]), (1, 2))
    joined = Derivation(
        rule("S", slots, slots), (0, 2), (Derivation(rule("S", start, start), (0, 1)), word)
    )
    root = Derivation(rule("S", end, end), (0, 3), (joined,))
    assert [name for _, name, _ in groups(chiasm.draw_tree(root).render(), "node")] == [
        "S",
        "X1",
    ] * 2
    kept = groups(chiasm.draw_tree(root, flatten_glue=False).render(), "empty")
    assert [marker for _, marker, _ in kept] == ["<s>", "</s>"] * 2


def test_a_rule_that_reorders_is_not_glue():
    inner, word = copying(["a"]), Derivation(rule("X", ["b"], ["b"]), (1, 2))
    root = Derivation(rule("S", [("S", 0), 1], [1, ("S", 0)]), (0, 2), (inner, word))
    assert [word for _, word, _ in groups(chiasm.draw_tree(root).render(), "word")] == [
        "a",
        "b",
        "b",
        "a",
    ]


@pytest.mark.parametrize("format", ["text", "svg", "dot", "tikz"])
def test_depth_is_not_limited(format):
    deep = copying(["a"] * 400)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(300)
    try:
        assert "400" in chiasm.draw_tree(deep, flatten_glue=False).render(format).translate(DIGITS)
        assert chiasm.draw_grid(deep).render().count('class="link"') == 400
        assert brackets(deep, "target").count("(S") == 400
    finally:
        sys.setrecursionlimit(limit)


@pytest.mark.parametrize("draw", [chiasm.draw_tree, chiasm.draw_grid])
def test_words_stay_text_in_svg(draw):
    svg = draw(copying([*AWKWARD, *CONTROLS])).render("svg")
    assert [word for _, word, _ in groups(svg, "word")] == SHOWN * 2


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_the_words_in_order():
    graph = chiasm.draw_tree([copying([*AWKWARD, *CONTROLS]), Translation("")]).render("dot")
    drawn = subprocess.run(["dot", "-Tsvg"], input=graph.encode(), capture_output=True, check=True)
    texts = ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text")
    placed = sorted((float(text.get("y")), float(text.get("x")), text.text) for text in texts)
    words = [text for _, _, text in placed if not re.fullmatch("S|X[₀-₉]+", text)]
    assert words == [*SHOWN, *SHOWN, "no derivation"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_a_page_for_each(tmp_path):
    chiasm.draw_tree([copying([*AWKWARD, *CONTROLS]), negation()]).save(tmp_path / "a.tex")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "a"], cwd=tmp_path, capture_output=True, check=True
    )
    assert "(2 pages" in (tmp_path / "a.log").read_text(errors="replace")


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("\\input{x}", r"\textbackslash{}input\{x\}"),
        ("50%&$#_", r"50\%\&\$\#\_"),
        ("^^5c", r"\textasciicircum{}\textasciicircum{}5c"),
        ("a--b", "a-{}-{}b"),
        ("不%", r"{\fontspec{Noto Sans CJK SC}{}不}\%"),
        ("لم،", r"{\fontspec{Noto Sans Arabic}[Script=Arabic]{}لم،}"),
    ],
)
def test_words_stay_text_in_tikz(word, written):
    assert chiasm.draw_tree(copying([word])).render("tikz").count(f" {{{written}}};") == 2


def test_tikz_stays_within_the_lengths_of_tex():
    document = chiasm.draw_tree(copying(["Donaudampfschifffahrt"] * 200)).render("tikz")
    assert 10_000 < max(map(float, re.findall(r"\(([0-9.]+),", document))) < 16_383


def read_word(token):
    """As docs/pictures.md says."""
    word, rest = "", token
    while match := re.search(r"(\\*)-([LR])RB", rest):
        pairs, is_own = divmod(len(match[1]), 2)
        word += rest[: match.start()] + "\\" * pairs + ("-" if is_own else "()"[match[2] == "R"])
        rest = rest[match.start(2) if is_own else match.end() + 1 :]
    return token[1:] if re.fullmatch(r"\\+\|\|\|", token) else word + rest


def test_brackets_read_back():
    pieces = ["(", ")", "\\", "-", "LRB", "-RRB-", "|||"]
    words = AWKWARD + ["".join(word) for n in (1, 2, 3, 4) for word in product(pieces, repeat=n)]
    line = brackets(Derivation(rule("X", words, []), (0, 1)), "source")
    label, *tokens = line[1:-1].split(" ")
    assert (label, line.count("("), line.count(")")) == ("X{0-1}", 1, 1)
    assert "|||" not in tokens
    assert list(map(read_word, tokens)) == words


def test_brackets(tree):
    assert tree("--format", "brackets", input="ne ( pas\n\n").stdout == (
        "(S{0-3} (X{0-3} ne (X{1-2} -LRB-) pas)) ||| (S{0-3} (X{0-3} does not (X{1-2} -LRB-)))\n\n"
    )


def test_the_terminal_form(tree):
    assert tree().stdout.splitlines() == [
        "elle ne veut pas",
        "she does not want",
        "",
        "S         0-4  X₁ X₂     → X₁ X₂",
        "├─ X₁     0-1  elle      → she",
        "└─ X₂     1-4  ne X₃ pas → does not X₃",
        "   └─ X₃  2-3  veut      → want",
        "",
    ]
    assert "├─ S₁" in tree("--keep-glue").stdout
    assert "\x1b" not in tree(input="\x1b[2J\n").stdout


@pytest.mark.parametrize(("script", "width"), list(product(SCRIPTS, [50, 80])))
def test_the_terminal_form_fits_and_aligns(script, width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    words = SCRIPTS[script].split()
    derivation = random_derivation(Random(width), 40, words, words)
    lines = str(chiasm.draw_tree(derivation)).splitlines()
    assert max(map(wcswidth, lines)) <= width
    arrows = [wcswidth(line.partition("→")[0]) for line in lines if "→" in line]
    assert arrows == arrows[:1] * len(list(derivation.walk()))
    grid = str(chiasm.draw_grid(derivation))
    assert grid.count("■") == len(derivation.links())
    assert max(map(wcswidth, grid.splitlines())) <= width


@pytest.mark.parametrize("text", ["", "\n", "elle\n\nne veut pas\n"])
def test_any_number_of_lines_gives_one_document(text, tree):
    lines = text.count("\n")
    assert len(groups(tree("--format", "svg", input=text).stdout, "word")) == 8 * (lines == 3)
    page, graph, latex = (tree("--format", f, input=text).stdout for f in ("html", "dot", "tikz"))
    assert (page.count("<html"), page.count("<figure>"), graph.count("digraph")) == (1, lines, 1)
    assert latex.count(r"\begin{document}") == 1
    assert latex.count(r"\begin{tikzpicture}") == max(lines, 1)


def test_python_gives_the_command_lines_files(tree, write, tmp_path):
    best = chiasm.Translator.from_grammar(write("g", GRAMMAR)).translate("elle ne veut pas")
    for name, start in ("a.SVG", "<svg"), ("a.html", "<!doc"), ("a.tex", "%"), ("a.gv", "digraph"):
        tree("-o", tmp_path / name)
        chiasm.draw_tree(best).save(tmp_path / f"b{name}")
        assert (tmp_path / name).read_bytes() == (tmp_path / f"b{name}").read_bytes()
        assert (tmp_path / name).read_bytes().startswith(start.encode())
    assert tree("--grid", "--format", "svg").stdout == chiasm.draw_grid(best).render() + "\n"


def test_results_draw_themselves(write):
    translator = chiasm.Translator.from_grammar(write("g", GRAMMAR))
    best, parse = translator.translate("elle veut"), translator.parse("elle veut", "she want")
    for result in best, best.derivation, parse, parse.best, chiasm.draw_tree(parse):
        assert result._repr_svg_() == chiasm.draw_tree(best.derivation).render()
    assert translator.parse("elle", "want")._repr_svg_() is None
    assert translator.translate("")._repr_svg_() is None


def test_wrong_calls(tree, tmp_path):
    assert "grid has no format 'dot'" in tree("--grid", "--format", "dot", status=2).stderr
    assert "--format brackets" in tree("--side", "source", status=2).stderr
    with pytest.raises(InputError, match="A str cannot be drawn"):
        chiasm.draw_tree("elle")
    with pytest.raises(InputError, match="no format has this ending"):
        chiasm.draw_tree(negation()).save(tmp_path / "tree.png")
    with pytest.raises(InputError, match="Link 0--1 is out of range"):
        chiasm.draw_links("a", "b", [(0, -1)])


@pytest.mark.parametrize("seed", range(150))
def test_phrase_pairs_match_enumeration(seed):
    rng = Random(seed)
    links = {(i, j) for i, j in enumerate(rng.sample(range(6), 6)) if rng.random() < 0.8}
    links |= {(rng.randrange(6), rng.randrange(6)) for _ in range(rng.randint(0, 2))}
    expected = {
        ((a, b), (c, d))
        for (a, b), (c, d) in product(combinations(range(7), 2), repeat=2)
        if all((a <= i < b) == (c <= j < d) for i, j in links)
        and {a, b - 1} <= {i for i, _ in links}
        and {c, d - 1} <= {j for _, j in links}
    }
    assert sorted(found := phrase_pairs(sorted(links))) == sorted(expected)
    spans = [source for source, _ in expected]
    assert set(nesting(found)) == {
        ((a, b), target)
        for (a, b), target in expected
        if not any(a < c < b < d or c < a < d < b for c, d in spans)
    }
    svg = chiasm.draw_links("a b c d e f", "u v w x y z", links).render()
    assert "".join(word for _, word, _ in groups(svg, "word")) == "abcdefuvwxyz"
    assert len(groups(svg, "link")) == len(links)


def test_grids_of_given_links(run, write):
    files = write("s", "a\nne veut pas .\n"), write("t", "\nnot want .\n")
    files = *files, write("l", "\n0-0 2-0 1-1 3-2\n")
    assert run("grid", *files, "--line", 2).stdout.splitlines() == [
        "     not",
        "     │ want",
        "     │ │ .",
        "ne   ■ · ·",
        "veut · ■ ·",
        "pas  ■ · ·",
        ".    · · ■",
        "",
    ]
    svg = run("grid", *files, "--format", "svg").stdout
    assert "X₁ → ⟨ne X₂ pas, not X₂⟩" in svg
    assert run("grid", *files, "--format", "svg", "--phrases", 3).stdout.count('"phrase"') == 3
    assert "has no line 3" in run("grid", *files, "--line", 3, status=2).stderr
    long = write("long", "a\n" + "a " * 401)
    assert f"{long}:2: A grid has up to 400" in run("grid", long, *files[1:], status=2).stderr
