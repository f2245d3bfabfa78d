import json
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from chiasm import InputError, Lattice, Translator
from chiasm._translate.rescorers import Features
from chiasm.view.features import meaning

from support.paths import EXAMPLES
from support.toy_grammars import ARPA, GARDEN_PATH, RULES, WEIGHTS


@pytest.fixture
def system(write):
    return lambda rules=RULES, **options: Translator.from_grammar(
        write("grammar", rules), WEIGHTS, **options
    )


def obstacles(explanation):
    return [(o.side, o.span, " ".join(o.words), o.cause) for o in explanation.obstacles]


def test_already_produced(system):
    assert system().explain("chat noir", " black  cat ").kind == "produced"


def test_model_prefers_another(system):
    found = system().explain("le chat", "the tomcat")
    assert (found.kind, found.rival.text, found.pop_limit) == ("model", "the cat", None)
    leads = [(d.feature, round(d.lead, 4)) for d in found.differences]
    assert leads == [("LogProb", -1.9), ("Rare", -0.5)]
    assert found.verdict == "The model prefers another, by 2.400."


def test_a_tie_is_no_search_error(system):
    tied = system(GARDEN_PATH)
    other = "y" if tied.translate("a").text == "x" else "x"
    found = tied.explain("a", other)
    assert found.kind == "model"
    assert "tie" in found.verdict


def test_a_tiny_margin_is_not_shown_as_none(system):
    found = system("[X] ||| a ||| x\n[X] ||| a ||| y ||| LogProb=-0.0003\n").explain("a", "y")
    assert found.verdict == "The model prefers another, by less than 0.001."


@pytest.mark.parametrize("case", [str, str.upper])
def test_each_entry_of_an_n_best_list_is_explained_by_its_score(model, case):
    for line in map(case, (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:15]):
        best, *others = model.nbest(line, 4, unique=True)
        for other in (own for own in others if own.text != best.text):
            why = model.explain(line, other.text)
            assert why.kind == "model" and why.wanted.score >= other.score - 1e-4


def test_every_feature_has_a_meaning(model):
    assert all(map(meaning, model.weights))
    assert meaning("LanguageModel_OOV_news") == "words that the language model lacks, in news"


def test_a_rerankers_features_are_compared_like_any_others(system):
    def favour_rare(translations):
        return [{"LogProb": 5 * t.features.get("Rare", 0)} for t in translations]

    reranked = system().with_options(reranker=favour_rare)
    assert reranked.explain("chat", "tomcat").kind == "produced"
    found = reranked.explain("chat", "cat")
    assert (found.kind, found.output.text) == ("model", "tomcat")
    assert (found.differences[0].feature, found.differences[0].rival) == ("LogProb", 3)


def test_mbr_may_overrule_the_best_score(system):
    targets = {"x y": 0, "p q r": -0.1, "p q s": -0.1, "p q": -0.1}
    rules = "".join(f"[X] ||| a ||| {words} ||| LogProb={p}\n" for words, p in targets.items())
    found = system(rules).with_options(mbr=True).explain("a", "x y")
    assert found.kind == "overruled" and "MBR chose" in found.verdict


def test_search_lost_it(system, write):
    narrow = system(GARDEN_PATH, lm=write("lm.arpa", ARPA)).with_options(pop_limit=1)
    found = narrow.explain("a b", "z end")
    assert (found.kind, found.output.text, found.pop_limit) == ("search", "x end", 4)
    assert narrow.with_options(pop_limit=found.pop_limit).translate("a b").text == "z end"
    assert found.differences[0].lead == pytest.approx(3.5)


@pytest.mark.parametrize("pop_limit", [0, 100])
def test_search_lost_it_to_the_shortlist(system, write, pop_limit):
    def likes_x(request, nbest):
        return {"Rare": [-20.0 * ("x" in words) for words in nbest.words()]}

    def rescored(size):
        plain = system(GARDEN_PATH, lm=write("lm.arpa", ARPA)).with_options(pop_limit=pop_limit)
        search = plain._pipeline.search.with_rescorers({"x": Features(likes_x, size)})
        return Translator(replace(plain._pipeline, search=search))

    found = rescored(2).explain("a b", "x end")
    assert (found.kind, found.limits, found.pop_limit) == ("search", ("shortlist",), None)
    assert found.differences[0].feature == "Rare"
    assert rescored(3).explain("a b", "x end").kind == "produced"


def test_a_wider_search_may_beat_both(system, write):
    rules = GARDEN_PATH.replace("||| z", "||| z ||| LogProb=0.99")
    narrow = system(rules, lm=write("lm.arpa", ARPA.replace("-2 y", "-2.1 y")))
    found = narrow.with_options(pop_limit=1).explain("a b", "y end")
    assert (found.kind, found.output.text, found.rival.text) == ("model", "x end", "z end")
    assert "pop limit of 2" in found.verdict


@pytest.mark.parametrize(
    ("source", "wanted", "expected"),
    [
        (
            "le lapin noir dort",
            "the black rabbit sleeps",
            [("source", (1, 2), "lapin", "unknown"), ("target", (2, 3), "rabbit", "unknown")],
        ),
        (
            "le chat",
            "the dog",
            [("source", (1, 2), "chat", "no_rule"), ("target", (1, 2), "dog", "no_rule")],
        ),
        ("chat dort", "cat sleeps cat cat", [("target", (2, 4), "cat cat", "misplaced")]),
        ("le chat dort", "sleeps", [("source", (0, 2), "le chat", "no_rule")]),
        ("[X,1] |||", "[X,1] <s> |||", [("target", (1, 2), "<s>", "unknown")]),
    ],
)
def test_unreachable_names_the_words(system, source, wanted, expected):
    found = system().explain(source, wanted)
    assert (found.kind, found.limits) == ("unreachable", ())
    assert obstacles(found) == expected


@pytest.mark.parametrize(
    ("options", "wanted", "limits"),
    [
        ({"table_limit": 1}, "tomcat black", ("table_limit",)),
        ({"max_span": 1}, "black cat", ("max_span",)),
        ({"table_limit": 1, "max_span": 1}, "black cat", ("max_span",)),
        ({"table_limit": 1, "max_span": 1}, "black tomcat", ("table_limit", "max_span")),
    ],
)
def test_unreachable_names_the_limit(system, options, wanted, limits):
    found = system(**options).explain("chat noir", wanted)
    assert (found.kind, found.limits) == ("unreachable", limits)
    assert ("tomcat" in wanted) == any(o.cause == "cut" for o in found.obstacles)


def test_a_grammar_without_glue(system):
    whole = system("[S] ||| [N,1] [V,2] ||| [2] [1]\n[N] ||| a ||| x\n[V] ||| b ||| y\n")
    assert "do not join" in whole.explain("a b", "x y").verdict
    found = whole.explain("a c", "x")
    assert obstacles(found) == [("source", (1, 2), "c", "unknown")]
    assert found.to_json()["output"]["score"] is None


def test_a_lattice_is_explained_by_its_closest_path(system):
    lattice = Lattice.from_plf("((('chat',0,1),('chien',0,1),),(('dort',0,1),),)")
    found = system().explain(lattice, "dog snores")
    assert found.source_words == ["chien", "dort"]


@pytest.mark.parametrize("seed", range(40))
def test_obstacles_are_as_few_as_can_be(system, seed):
    rng = Random(seed)

    def words(alphabet, most):
        return tuple(rng.choices(alphabet, k=rng.randint(1, most)))

    phrases = [(words("ab", 2), words("xyz", 2)) for _ in range(5)]
    source, wanted = words("ab", 5), words("xyz", 5)
    offered = {word for f, e in phrases if "".join(f) in "".join(source) for word in e}
    kept = tuple(word for word in wanted if word in offered)

    @cache
    def fewest(f, e):
        if not f or not e:
            return len(f) + len(e)
        steps = [(s, t) for s, t in phrases if f[: len(s)] == s and e[: len(t)] == t]
        used = [fewest(f[len(s) :], e[len(t) :]) for s, t in steps]
        return min(1 + fewest(f[1:], e), 1 + fewest(f, e[1:]), *used)

    rules = "".join(f"[X] ||| {' '.join(f)} ||| {' '.join(e)}\n" for f, e in phrases)
    found = system(rules, pass_through=False).explain(" ".join(source), " ".join(wanted))
    left_out = sum(len(obstacle.words) for obstacle in found.obstacles)
    assert left_out == len(wanted) - len(kept) + fewest(source, kept)
    assert (found.kind == "unreachable") == (left_out > 0)


@pytest.mark.parametrize(("source", "wanted"), [("", "cat"), ("chat", " "), ("le " * 101, "the")])
def test_empty_and_long_sentences_are_refused(system, source, wanted):
    with pytest.raises(InputError, match="1 to 100"):
        system().explain(source, wanted)


def test_command_line(run, write):
    system = "--grammar", write("grammar", RULES)
    assert "le ⟦lapin⟧" in run("explain", *system, "le lapin", "the rabbit").stdout
    assert json.loads(run("explain", *system, "--json", "chat", "tomcat").stdout)["kind"] == "model"
    assert "not UTF-8" in run("explain", *system, "caf\udce9", "coffee", status=2).stderr

    files = write("src", "chat\nchat\n\nlapin\n"), write("ref", "cat\ntomcat\n\nrabbit\n")
    listed = run("explain", *system, "--files", *files, "--json")
    kinds = [json.loads(line)["kind"] for line in listed.stdout.splitlines()]
    assert kinds == ["produced", "model", None, "unreachable"]
    assert "src:3: skipped" in listed.stderr
    counts = run("explain", *system, "--files", *files).stdout.split("\n\n")[0]
    assert [line.split()[-2] for line in counts.splitlines()] == ["1", "1", "1", "0", "1"]


def test_a_message_with_several_forms_is_refused(model):
    with pytest.raises(InputError, match="several forms"):
        model.explain("{n, plural, one {un chat} other {# chats}}", "a cat")
