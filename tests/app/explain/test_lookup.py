import json
import shutil

import pytest

import chiasm
from chiasm import InputError, Nonterminal, Translator

from support.paths import EXAMPLES

# The last pair holds `ne`, `pas` and `not` too, but its links make no rule of them.
PAIRS = [
    ("il ne dort pas bien", "he does not sleep well", "0-0 1-1 1-2 2-3 3-2 4-4"),
    ("ne mange pas", "does not eat", "0-0 0-1 1-2 2-1"),
    ("ne parle pas", "never speak", "0-0 1-1 2-0"),
    ("ne dort pas", "does not sleep", "0-0 1-1 1-2 2-1"),
    ("[X] dort", "[X] sleeps", "0-0 1-1"),
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    for name, lines in zip(("src", "tgt", "links"), zip(*PAIRS, strict=True), strict=True):
        (folder / name).write_text("\n".join(lines))
    files = folder / "src", folder / "tgt", folder / "model"
    return chiasm.train(*files, alignments=folder / "links", tokenized=True, tune=False)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    files = EXAMPLES / "train.fr", EXAMPLES / "train.en", tmp_path_factory.mktemp("demo")
    return chiasm.train(*files, tune=False, threads=1)


def test_examples_are_occurrences_that_yield_the_rule(small):
    found = small.lookup("ne [X] pas")
    assert [(str(entry.rule), entry.count) for entry in found] == [
        ("[X] ||| ne [X,1] pas ||| does not [X,1]", 2),
        ("[X] ||| ne [X,1] pas ||| never [X,1]", 1),
    ]
    assert [(str(e.source), str(e.target)) for e in found[0].examples] == [
        ("⟦ne ⟨mange⟩₁ pas⟧", "⟦does not ⟨eat⟩₁⟧"),
        ("il ⟦ne ⟨dort⟩₁ pas⟧ bien", "he ⟦does not ⟨sleep⟩₁⟧ well"),
    ]
    assert found[0].examples[0].links == [(0, 0), (0, 1), (1, 2), (2, 1)]
    assert small.lookup("ne[X,1]pas") == found


def test_a_word_that_looks_like_a_gap(small):
    [entry] = small.lookup("\\[X] dort")
    assert entry.rule.target == ("[X]", "sleeps")


def spelled(match):
    """The marked stretch, with each gap as its nonterminal."""
    symbols = dict(enumerate(match.words))
    for index, (start, end) in enumerate(match.gaps):
        symbols |= dict.fromkeys(range(start, end)) | {start: Nonterminal("X", index)}
    return tuple(symbols[i] for i in range(*match.span) if symbols[i])


def test_trace_accounts_for_the_score_and_for_every_count(demo):
    ranks = set()
    for line in (EXAMPLES / "test.fr").read_text("utf-8").splitlines():
        best = demo.translate(line)
        trace = demo.trace(best.derivation, examples=1000)
        assert sum(entry.score for entry in trace) == pytest.approx(best.score, abs=1e-3)
        for name, value in best.features.items():
            total = sum(entry.features.get(name, 0) for entry in trace)
            assert total == pytest.approx(value, abs=1e-3)
        for entry in (entry for entry in trace if "Inflected" not in entry.features):
            assert entry.count == len(entry.examples)
            assert entry.count == round(10 ** entry.features.get("CountEF", 0) - 1)
            for example in entry.examples:
                ranks.add(entry.rule.rank)
                source, target = example.source, example.target
                assert (spelled(source), spelled(target)) == (entry.rule.source, entry.rule.target)
                blocks = zip([source.span, *source.gaps], [target.span, *target.gaps], strict=True)
                for f, e in blocks:
                    assert all((i in range(*f)) == (j in range(*e)) for i, j in example.links)
    assert ranks == {0, 1, 2}


def test_trace_follows_paragraphs_and_updates(demo, tmp_path):
    shutil.copytree(demo.path, tmp_path / "model")
    updated = chiasm.load(tmp_path / "model").update("Je vois le dodo.", "I see the dodo bird.")
    for text in "Je vois le dodo.", "Le dodo mange. Je vois le dodo. Il pleut.":
        best = updated.translate(text)
        trace = updated.trace(best.derivation)
        assert sum(entry.score for entry in trace) == pytest.approx(best.score, abs=1e-3)
    assert updated.explain("Je vois le dodo.", "I see the dodo bird.").kind == "produced"
    for entry in updated.lookup("Je"):
        assert entry.count == round(10 ** entry.features["CountEF"] - 1)
    assert "dodo" in updated.lookup("dodo")[0].examples[0].source.words


def test_the_output_is_explained_as_produced_however_it_tokenises(demo):
    source = "Je vois le Book."
    output = demo.translate(source)
    assert demo._pipeline.target.words(output.text) != output.target_words
    assert demo.explain(source, output.text).kind == "produced"


def test_raw_phrases_are_tokenised(demo):
    assert demo.lookup("Je")[0].rule.target == ("I",)


def test_a_grammar_file_has_rules_but_no_examples(write):
    rules = "[NP] ||| le [N,1] ||| the [1] ||| F=2\n[NP] ||| le [N,1] ||| [1] ||| F=1\n"
    system = Translator.from_grammar(write("grammar", rules), {"F": 3}, goal="NP", table_limit=1)
    found = [(e.score, e.count, e.usable) for e in system.lookup("le [N]")]
    assert found == [(6, 0, True), (3, 0, False)]
    assert system.lookup("le [X]") == system.lookup("chat") == []


@pytest.mark.parametrize("phrase", ["", " ", "a " * 31])
def test_empty_and_long_phrases_are_refused(small, phrase):
    with pytest.raises(InputError, match="1 to 30"):
        small.lookup(phrase)


def test_command_line(run, small):
    shown = run("lookup", "-m", small.path, "ne [X] pas", "--top", 1, "--examples", 1)
    assert "seen 2×" in shown.stdout
    assert shown.stdout.splitlines()[1:3] == [
        "    ⟦ne ⟨mange⟩₁ pas⟧    (src:2)",
        "    ⟦does not ⟨eat⟩₁⟧",
    ]
    assert "1 of 2" in shown.stderr
    listed = run("lookup", "-m", small.path, "mange", "--json").stdout
    assert json.loads(listed)["examples"][0]["target"]["span"] == [2, 3]
    assert "No rule" in run("lookup", "-m", small.path, "[X] [X] [X]").stderr


def test_a_phrase_is_sought_in_the_case_that_was_typed(run, write, tmp_path):
    pairs = [("Der Junge isst das Essen.", "The boy eats the food.")] * 3
    pairs += [("Zwei junge Hunde essen Brot.", "Two young dogs eat bread.")] * 2
    files = [
        write(n, "\n".join(side)) for n, side in zip("fe", zip(*pairs, strict=True), strict=True)
    ]
    links = write("links", "0-0 1-1 2-2 3-3 4-4 5-5\n" * 5)
    model = chiasm.train(*files, tmp_path / "m", alignments=links, tune=False, threads=1)
    for phrase, first in ("junge [X]", "young"), ("Junge", "boy"), ("essen [X] .", "eat"):
        assert model.lookup(phrase)[0].rule.target[0] == first
        assert "case" not in run("lookup", "-m", model.path, phrase).stderr
    assert model.lookup("[X] essen")[0].rule.target[1] == "eat"
    assert "the rules of 'Brot'" in run("lookup", "-m", model.path, "brot").stderr


def test_a_gap_may_be_written_as_it_is_shown(small):
    assert small.lookup("ne X₁ pas") == small.lookup("ne [x] pas") == small.lookup("ne [X] pas")
