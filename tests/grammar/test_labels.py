"""Labelled rules against the definitions, tried on every span. The trees are model-written."""

import math
import shutil
from collections import Counter, defaultdict
from itertools import product
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm import InputError, Translator
from chiasm.corpus.parses import constituents
from chiasm.grammar.extract.examples import labellings_of
from chiasm.grammar.extract.labels import spans_of
from chiasm.learn.induce.labels import induced_labels
from chiasm.text.encoded import Text

from support.extraction import as_options, as_text, random_corpus, random_limits, rule_uses
from support.tiny import write_sides

CAT = "(S (NP (DT the) (NN cat)) (VP (VBZ sleeps)) (. .))"
CAT_SPANS = {(0, 1): "DT", (1, 2): "NN", (0, 2): "NP", (2, 3): "VP", (3, 4): ".", (0, 4): "S"}


def random_tree(rng, words, start=0):
    """Its brackets, and the top tag of each span."""
    tag, spans = rng.choice(["NP", "VP", ","]), {}
    if len(words) == 1 and rng.random() < 0.8:
        inner = words[0]
    else:
        cuts = sorted(rng.sample(range(1, len(words)), min(len(words) - 1, rng.randint(1, 3))))
        edges = zip([0, *cuts], [*cuts, len(words)], strict=True)
        children = [random_tree(rng, words[i:j], start + i) for i, j in edges]
        inner = " ".join(text for text, _ in children)
        spans = {span: own for _, more in children for span, own in more.items()}
    return f"({tag} {inner})", spans | {(start, start + len(words)): tag.replace(",", "COMMA")}


def samt(tags, i, j, size):
    if (i, j) in tags:
        return tags[i, j]
    if splits := [k for k in range(i + 1, j) if (i, k) in tags and (k, j) in tags]:
        return f"{tags[i, splits[-1]]}+{tags[splits[-1], j]}"
    for more in range(1, size):
        if (i - more, j) in tags and (i - more, i) in tags:
            return f"{tags[i - more, i]}\\{tags[i - more, j]}"
        if (i, j + more) in tags and (j, j + more) in tags:
            return f"{tags[i, j + more]}/{tags[j, j + more]}"
    return "X"


@pytest.mark.parametrize("seed", range(60))
def test_extraction_matches_enumeration(seed, run, write):
    corpus, limits = random_corpus(rng := Random(seed)), random_limits(rng)
    trees = [random_tree(rng, target) for _, target, _ in corpus]
    places = defaultdict(lambda: defaultdict(set))
    for number, (pair, (_, tags)) in enumerate(zip(corpus, trees, strict=True)):
        for sides, own, _, spans in rule_uses(*pair, limits):
            labels = [samt(tags, span.start, span.stop, len(pair[1])) for span in spans]
            places[sides][(*labels,)].add((number, own))
    expected = {}
    for sides, ways in places.items():
        for (lhs, *gaps), own in ways.items():
            line = " ||| ".join([f"[{lhs}]", *sides])
            for index, label in enumerate(gaps, 1):
                line = line.replace(f"[X,{index}]", f"[{label},{index}]")
            expected[line] = math.log10(sum(map(len, ways.values())) / len(own))

    files = map(write, ("source", "target", "links"), as_text(corpus))
    parses = write("trees", "\n".join(text for text, _ in trees))
    lines = run("extract", *files, "--trees", parses, *as_options(limits)).stdout.splitlines()
    rows = [line.rsplit(" ||| ", 2) for line in lines]
    found = {rule: float(values.split("LabelsGivenEF=")[1]) for rule, values, _ in rows}
    assert len(found) == len(rows)
    assert found == pytest.approx(expected, abs=1e-5)


def conllu(*rows):
    fields = (row.split() for row in rows)
    return "".join(f"{n}\t{w}\t_\t{tag}\t_\t_\t{head}\t_\t_\t_\n" for n, w, tag, head in fields)


@pytest.fixture
def spans(write):
    def spans(trees, *sentences):
        return list(constituents(write("trees", trees), Text.of(map(str.split, sentences)), "text"))

    return spans


@pytest.mark.parametrize(
    "written",
    [
        CAT,
        f"\ufeff\r\n  (ROOT {CAT}) \r\n\r\n",
        f"# parsed\n( {CAT} )".replace(" (VP", "\n    (VP"),
        CAT.replace("(NP", "(NP-SBJ-1").replace("(. ", "(NP (-NONE- *T*-1)) (. "),
        CAT.replace("the", "The"),
    ],
)
def test_penn_trees_as_parsers_write_them(spans, written):
    assert spans(written, "the cat sleeps .") == [CAT_SPANS]


@pytest.mark.parametrize(
    ("tree", "tokens", "expected"),
    [
        ("(S (A do) (B n't) (C go))", "don 't go", {(0, 3): "S", (2, 3): "C"}),
        ("(S (A well-known) (B x))", "well - known x", {(0, 4): "S", (0, 3): "A", (3, 4): "B"}),
        (
            "(S (A ``) (B a) (C -RRB-))",
            "&quot; a )",
            {(0, 3): "S", (0, 1): "A", (1, 2): "B", (2, 3): "C"},
        ),
        ("(S (A a) (B --) (C b))", "a — b", {(0, 3): "S", (0, 1): "A", (1, 2): "B", (2, 3): "C"}),
        (
            "(S (A see) (B <) (B b) (B >) (C it</b>))",
            "see it",
            {(0, 2): "S", (0, 1): "A", (1, 2): "C"},
        ),
        ("(S (A Işık) (B :-rrb-))", "ışık :)", {(0, 2): "S", (0, 1): "A", (1, 2): "B"}),
        ("(A a)\n(B b)", "a b", {(0, 1): "A", (1, 2): "B"}),
    ],
)
def test_words_are_matched_by_their_characters(spans, tree, tokens, expected):
    assert spans(tree, tokens) == [expected]


def test_a_conllu_constituent_is_a_word_with_its_contiguous_dependants(spans):
    crossing = conllu("1 a A 3", "2 b B 0", "3 c C 2", "3.1 e _ _", "4 d D 2")
    fused = conllu("1 pain N 0", "2-3 du _ _", "2 de P 4", "3 le D 4", "4 jour N 1")
    assert spans(f"# text = a b c d\n{crossing}\n\n{fused}", "a b c d", "", "pain du jour") == [
        {(0, 1): "A", (0, 4): "B", (3, 4): "D"},
        {},
        {(0, 3): "N", (1, 3): "N"},
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("(S (A w3)\n", "trees:4: the tree has unpaired brackets"),
        ("(A other)\n", "trees:4: the tree is not that of line 4 of text"),
        ("", "trees:4: the tree is not that of line 4 of text"),
        ("(())\n", "trees:4: the tree has no words"),
        ("(A " * 300 + "w3" + ")" * 300 + "\n", "trees:4: the tree is nested deeper than 200"),
        ("(A " * 9000 + "w3" + ")" * 9000 + "\n", "trees:4: the tree is nested deeper than 200"),
    ],
    ids=range(6),
)
def test_a_bad_tree_is_named_and_skipped(spans, caplog, bad, cause):
    trees = "".join(bad if n == 3 else f"(A w{n})\n" for n in range(8))
    found = spans(trees, *(f"w{n}" for n in range(8)))
    assert found == [{} if n == 3 else {(0, 1): "A"} for n in range(8)]
    assert f"{cause}. 1 of 8 sentences" in caplog.text


@pytest.mark.parametrize(
    ("trees", "cause"),
    [
        ("", "ends before the tree of line 1"),
        ("(A other)\n" * 9, "trees:1: the tree is not that of line 1"),
        (conllu("1 w 0 2", "2 1 B 1"), "trees:1: the tree has a cycle"),
        (conllu("1 w0 A 5"), "trees:1: the tree has a word whose head"),
    ],
)
def test_many_bad_trees_are_refused(spans, trees, cause):
    with pytest.raises(InputError, match=cause):
        spans(trees, *(f"w{n}" for n in range(9)))


def test_glue_joins_any_label_however_it_is_spelled(write):
    rules = "[NP+,] ||| a ||| x ,\n[VP] ||| b [NP+,] ||| [NP+,,1] y\n[,] ||| c ||| [1,2,3] [1,]\n"
    found = Translator.from_grammar(write("grammar", rules), glue=True).translate("c b a a")
    assert found.text == "[1,2,3] [1,] x , y x ,"
    assert {node.label for node in found.derivation.walk()} == {"S", "VP", "NP+,", ","}


def test_an_extracted_grammar_gets_glue_though_it_has_clauses(write, tmp_path):
    texts = ["le chat dort .", "the cat sleeps .", "0-0 1-1 2-2 3-3", CAT]
    *files, trees = map(write, ("source", "target", "links", "trees"), texts)
    chiasm.extract(*files, tmp_path / "grammar", trees=trees)
    found = Translator.from_grammar(tmp_path / "grammar").translate("zz le chat dort . chat")
    assert found.text == "zz the cat sleeps . cat"
    assert found.derivation.label == "GOAL"


WORDS = {tag: [f"{tag.lower()}{n}" for n in range(6)] for tag in ("D", "N", "V", "P")}


def planted(count):
    """Each sentence's tree and words."""
    rng = Random(0)
    shapes = "(S (NP D N) V)", "(S (NP D N) (VP V (PP P (NP D N))))", "(S (NP D N) (VP V (NP D N)))"
    for shape in rng.choices(shapes, k=count):
        parts = shape.replace(")", " )").split()
        drawn = [(part, rng.choice(WORDS[part]) if part in WORDS else None) for part in parts]
        tree = " ".join(f"({part} {word})" if word else part for part, word in drawn)
        yield tree, [word for _, word in drawn if word]


@pytest.mark.parametrize("seed", range(3))
def test_induction_recovers_a_planted_grammars_categories(seed):
    text = Text.of(words for _, words in planted(600))
    labels, starts = induced_labels(text, 8, 1, seed), spans_of(text, 1)
    tags = [text.vocabulary[word][0] for word in text.words[starts].tolist()]
    pairs = Counter(zip(labels.table[starts, 0].tolist(), tags, strict=True))
    assert len({label for label, _ in pairs}) == len(pairs)  # No label has two categories.
    assert np.array_equal(labels.table, induced_labels(text, 8, 1, seed).table)


@pytest.fixture(scope="module", params=["trees", "labels"])
def labelled(request, tmp_path_factory):
    folder, (trees, sentences) = tmp_path_factory.mktemp("labels"), zip(*planted(200), strict=True)
    (folder / "trees").write_text("\n".join(trees))
    targets = [" ".join(words) for words in sentences]
    texts = write_sides(folder, [line.upper() for line in targets], targets)
    option = {"trees": folder / "trees"} if request.param == "trees" else {"labels": 8}
    return chiasm.train(
        *texts, folder / "model", tokenized=True, tune=False, exact_matches=True, **option
    )


def brute_force_match(root, index):
    """Sums over every way to label the tree."""
    names, shares = index.rules.names.labels, index.arrays["label_shares"]

    def visit(node):
        below = [visit(child) for child in node.children]
        total = sum(score for *_, score in below)
        ways = labellings_of(node.rule, index) if "CountEF" in node.rule.features else Counter()
        heads, count = Counter(), ways.total()
        for (head, *gaps), weight in ways.items():
            for gap, (child, seen, _) in zip(gaps, below, strict=True):
                trust = 0.9 * seen / (seen + 1)
                weight *= 1 - trust + trust * min(child.get(gap, 0) / shares[names.find(gap)], 30)
            heads[head] += weight
        own = math.log10(heads.total() / count) if count else 0
        return {head: weight / heads.total() for head, weight in heads.items()}, count, total + own

    return visit(root._as_stored())[2]


def test_a_model_scores_labels_as_preferences(labelled):
    found = labelled.nbest("D1 N2 V3 P0 D5 N5 N1 ZZ", 20)
    assert found[0].text == "d1 n2 v3 p0 d5 n5 n1 ZZ"
    assert any(own.features.get("LabelMatch") for own in found)
    for own in found:
        expected = brute_force_match(own.derivation, labelled._pipeline.system.indexes[0])
        assert own.features.get("LabelMatch", 0) == pytest.approx(expected, abs=1e-4)


def test_labels_are_shown_and_described(labelled, run):
    line, wanted = "D1 N2 V3 P0 D5 N5 ZZ", "d1 n2 v3 p0 d5 n5 ZZ"
    labels = {node.label for node in labelled.translate(line).derivation.walk()} - {"S", "X"}
    shown = run("tree", "-m", labelled.path, input=line).stdout, str(labelled.explain(line, wanted))
    assert labels and all(label in text for label, text in product(labels, shown))

    assert labelled.explain(line, "d1 other").kind == "unreachable"
    assert labelled._pipeline.system.grammars[0].labels == ["X"]

    [entry] = [own for own in labelled.lookup("N2") if own.rule.target == ("n2",)]
    label = next(iter(entry.labellings)).split("]")[0][1:]
    assert 0.5 < sum(entry.labellings.values()) <= 1
    assert all(phrase.split()[-1] in WORDS["N"] for phrase in entry.typical[label])
    assert f"[{label}] is like: " in run("lookup", "-m", labelled.path, "N2").stdout
    assert labelled.lookup(f"D1 [{label}]") == labelled.lookup("D1 [X]") != []
    assert chiasm.info(labelled.path)["labels"][label] == entry.typical[label]


def test_updating_needs_no_trees_and_erasing_keeps_the_labels(labelled, tmp_path):
    model = chiasm.load(shutil.copytree(labelled.path, tmp_path / "model"))
    model = model.update(["D1 NEW V3"], ["d1 new v3"])
    assert model.translate("D2 NEW V0").text == "d2 new v0"
    _, first = next(planted(200))
    erased = model.remove(" ".join(first).upper())
    before, after = (own._pipeline.system.indexes[0] for own in (model, erased))
    assert after.size < before.size
    assert np.array_equal(after.labels.table[-50:], before.labels.table[-50:])


@pytest.mark.parametrize(
    "options", [["--labels", 0], ["--labels", 201], ["--labels", 2, "--trees", "t"]]
)
def test_wrong_options_are_refused_before_any_file_is_read(run, tmp_path, options):
    for command in ["extract", "a", "b", "c"], ["train", "a", "b", "-o", tmp_path / "model"]:
        assert "--labels" in run(*command, *options, status=2).stderr
