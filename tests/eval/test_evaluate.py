import json
from functools import cache
from random import Random

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

import chiasm
from chiasm.base.errors import InputError
from chiasm.eval.metrics import TOKENIZERS
from chiasm.eval.significance import compare, evaluate
from chiasm.eval.statistics import Chrf, WordErrorRate, metric_named


def sentences(rng, count, words="abc"):
    return [" ".join(rng.choices(words, k=rng.randint(0, 9))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(60))
def test_bleu_statistics_equal_sacrebleus(seed):
    rng = Random(seed)
    hypotheses, references = sentences(rng, 8), sentences(rng, rng.randint(1, 3))
    bleu = metric_named("bleu", "none")
    rows = bleu.statistics(hypotheses, references)
    oracle = sacrebleu.BLEU(tokenize="none")
    for hypothesis, row in zip(hypotheses, rows, strict=True):
        score = oracle.corpus_score([hypothesis], [[r] for r in references])
        assert row.tolist() == [score.sys_len, score.ref_len, *score.counts, *score.totals]
        assert bleu.score(row) == pytest.approx(score.score)
    corpus = oracle.corpus_score(hypotheses, [[r] * 8 for r in references])
    assert bleu.score(rows.sum(axis=0)) == pytest.approx(corpus.score)


@pytest.mark.parametrize("seed", range(30))
def test_each_metric_of_running_text_equals_sacrebleus(seed):
    rng, words = Random(seed), ["a", "ab,", "(é", "b.", "1.5", "北京", "+", "a-b", "&amp;"]
    hypotheses = sentences(rng, 8, words)
    references = [f"a {line}" for line in sentences(rng, rng.randint(1, 3), words)]
    pairs = [(Chrf(n), sacrebleu.CHRF(word_order=n)) for n in (0, 2)]
    pairs += [(metric_named("bleu", t), sacrebleu.BLEU(tokenize=t)) for t in ("13a", "char")]
    for metric, oracle in pairs:
        expected = oracle.corpus_score(hypotheses, [[r] * 8 for r in references]).score
        totals = metric.statistics(hypotheses, references).sum(axis=0)
        assert metric.score(totals) == pytest.approx(expected)


@pytest.mark.parametrize("tokenize", TOKENIZERS)
@pytest.mark.parametrize("seed", range(10))
def test_bleu_equals_sacrebleus_with_any_tokeniser_and_spacing(tokenize, seed):
    rng, words = Random(seed), ["a", "a", "b", "ab,", "5.", ".5", "北京", "", "\t", "a\xa0b"]
    hypotheses, references = ([f"{s} a b a b" for s in sentences(rng, 8, words)] for _ in "hr")
    expected = sacrebleu.corpus_bleu(hypotheses, [references], tokenize=tokenize).score
    assert evaluate(hypotheses, [references], tokenize=tokenize).bleu == pytest.approx(expected)


@cache
def edits(first, second):
    if not first or not second:
        return len(first + second)
    changed = edits(first[1:], second[1:]) + (first[0] != second[0])
    return min(changed, edits(first[1:], second) + 1, edits(first, second[1:]) + 1)


@pytest.mark.parametrize("seed", range(20))
def test_word_errors_are_the_fewest_edits(seed):
    *hypotheses, reference = sentences(Random(seed), 9)
    words = tuple(reference.split())
    expected = [[edits(tuple(line.split()), words), len(words)] for line in hypotheses]
    assert WordErrorRate().statistics(hypotheses, [reference]).tolist() == expected


def test_word_errors_and_exact_matches(run, write):
    files = write("h", "k a t\nd o  g\nk a u\n"), write("r", "k a t\nd o g\nk o\n")
    scores = json.loads(run("evaluate", *files, "--json").stdout)
    assert (scores["wer"], scores["exact"]) == pytest.approx((25, 200 / 3))
    assert 0 < scores["chrf++"] < 100


@pytest.mark.parametrize("tokenize", ["zh", "char"])
def test_word_errors_in_a_script_without_spaces(tokenize):
    assert evaluate(["我喜欢狗。"], [["我喜欢猫。"]], tokenize=tokenize).wer == 20


def test_a_comparison_has_word_errors_and_exact_matches(run, write):
    files = write("h", "k a t\nd o\n"), (reference := write("r", "k a t\nd u\n"))
    printed = run("evaluate", *files, "--baseline", reference).stdout
    assert "WER 20.00, exact 50.00 (baseline: chrF++ 100.00, WER 0.00, exact 100.00)" in printed
    scores = json.loads(run("evaluate", *files, "--baseline", reference, "--json").stdout)
    assert (scores["exact"], scores["baseline"]["exact"]) == (50, 100)


def test_json_has_sacrebleus_scores(run, write):
    hypotheses, *references = (sentences(Random(n), 20, ["a", "A", "b,", "c"]) for n in range(3))
    files = [write(str(n), "\n".join(x) + "\n") for n, x in enumerate([hypotheses, *references])]
    scores = json.loads(run("evaluate", *files, "--json").stdout)
    references = [[line or None for line in lines] for lines in references]
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(hypotheses, references).score)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(hypotheses, references).score)
    assert scores["ter"] == pytest.approx(sacrebleu.corpus_ter(hypotheses, references).score)
    assert scores["signatures"]["bleu"].startswith("nrefs:var|case:mixed|eff:no|tok:13a|smooth:exp")


def test_lowercase():
    scores = evaluate(["A B C D"], [["a b c d"]], lowercase=True)
    assert (scores.bleu, scores.chrf, scores.ter) == pytest.approx((100, 100, 0))


def test_tokenised_input_warns_once(run, write):
    files = write("h", "the dog ran home .\n" * 200), write("r", "the dog ran home.\n" * 200)
    result = run("evaluate", *files)
    assert result.stdout.startswith("BLEU 100.00  nrefs:1|case:mixed")
    assert result.stderr.count("\n") == 1 and "looks tokenised" in result.stderr
    assert run("evaluate", *files, "--tokenize", "none").stderr == ""


@pytest.mark.parametrize(
    ("ours", "theirs", "name"),
    [
        ("我们都喜欢上海。", "我们都喜欢北京。", "zh"),
        ("打开文件夹", "打开文件", "zh"),
        ("私は猫が好きです。", "私は犬が好きです。", "char"),
        ("ฉันชอบแมวตัวนี้มาก", "ฉันชอบหมาตัวนี้มาก", "char"),
        ("저는 이 고양이를 아주 좋아합니다.", "저는 이 강아지를 아주 좋아합니다.", "13a"),
        ("We all like 上海 a lot.", "We all like 北京 a lot.", "13a"),
    ],
)
def test_the_references_script_chooses_the_tokeniser(run, write, ours, theirs, name):
    result = run("evaluate", write("h", ours), write("r", theirs), "--json")
    found, bleu = json.loads(result.stdout), sacrebleu.BLEU(tokenize=name)
    assert found["bleu"] == pytest.approx(bleu.corpus_score([ours], [[theirs]]).score)
    assert found["signatures"]["bleu"] == bleu.get_signature().format() and not result.stderr
    assert chiasm.evaluate([ours], [[theirs]]).bleu == found["bleu"] > 0


def test_a_given_tokeniser_is_obeyed_with_a_warning(run, write):
    file = write("h", "我们都喜欢北京。\n")
    result = run("evaluate", file, file, "--tokenize", "13a")
    assert "tok:13a" in result.stdout and "--tokenize zh" in result.stderr


@pytest.mark.parametrize(
    ("hypothesis", "warning"),
    [
        ("l’été", "curly apostrophes and the references straight"),
        ("l'e\u0301te\u0301", "decomposed accents and the references composed"),
        ("l'été", None),
        ("le printemps", None),
    ],
)
def test_look_alikes_warn(hypothesis, warning, run, write):
    message = run(
        "evaluate", write("h", f"{hypothesis} est enfin là"), write("r", "l'été est enfin là")
    ).stderr
    assert warning in message if warning else not message


def test_unequal_files(run, write):
    three, two = write("three", "a\nb\nc\n"), write("two", "a\nb\n")
    for arguments in [three, two], [three, three, "--baseline", two]:
        message = run("evaluate", *arguments, status=2).stderr
        assert f"{three} has 3 lines but {two} has 2" in message
    assert "no sentences" in run("evaluate", write("h", ""), write("r", ""), status=2).stderr


@pytest.mark.parametrize(
    "references", [[["a"], ["b"], ["c"]], ["abc", "def", "ghi"], [["a", "b"]], [], "abc"]
)
def test_references_of_the_wrong_shape(references):
    with pytest.raises(InputError, match="lists of 3 strings"):
        evaluate(["a", "b", "c"], references)


def test_bootstrap_equals_sacrebleus(monkeypatch):
    monkeypatch.setenv("SACREBLEU_SEED", "7")
    system, baseline, references = (sentences(Random(n), 30) for n in range(3))
    named = [("baseline", baseline), ("system", system)]
    _, results = PairedTest(named, {"BLEU": sacrebleu.BLEU()}, [references], "bs")()
    comparison = compare(system, baseline, [references], seed=7)
    assert comparison.p_values["bleu"] == pytest.approx(results["BLEU"][1].p_value, abs=0.002)
    assert comparison.baseline == evaluate(baseline, [references])


def test_a_system_does_not_differ_from_itself(run, write):
    arguments = write("h", "a b c d\ne f\n"), write("r", "a b c e\ne f\n")
    result = json.loads(run("evaluate", *arguments, "--baseline", arguments[0], "--json").stdout)
    assert result["p_values"] == {"bleu": 1, "chrf": 1, "ter": 1}
    assert "+0.00  1.000" in run("evaluate", *arguments, "--baseline", arguments[0]).stdout


def test_a_table_of_one_column_is_scored_by_its_cells(run, write):
    table, text = write("a.csv", '"one, two"\r\nthree\r\n'), write("b.txt", "one, two\nthree\n")
    assert json.loads(run("evaluate", table, text, "--json").stdout)["exact"] == 100
