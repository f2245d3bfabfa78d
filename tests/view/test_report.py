import json
import re
from collections import Counter
from random import Random

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

import chiasm
from chiasm.eval.breakdown import copied_words, length_groups

from support.paths import EXAMPLES
from support.pictured import AWKWARD


def rows(page, section):
    return [
        row.all_inner_texts()
        for row in (tr.locator("th, td") for tr in page.locator(f"#{section} tbody tr").all())
    ]


def numbers(text):
    return [float(number) for number in re.findall(r"-?[0-9]+\.[0-9]+", text)]


def test_a_model_is_scored_as_its_translations_are(model, run):
    source, reference = EXAMPLES / "test.fr", EXAMPLES / "test.en"
    translated = run("translate", "-m", model.path, source).stdout
    direct = run("evaluate", "-m", model.path, "-", reference, "--json", input=source.read_bytes())
    assert direct.stdout == run("evaluate", "-", reference, "--json", input=translated).stdout
    assert json.loads(direct.stdout)["bleu"] > 40


def test_the_figures_are_sacrebleus(page, monkeypatch):
    rng = Random(0)
    wanted = [rng.choices("abcdefgh", k=rng.choice([5, 9, 20])) for _ in range(90)]
    system, baseline, references = (
        [" ".join("z" if rng.random() < noise else word for word in line) for line in wanted]
        for noise in (0.1, 0.3, 0)
    )
    page.set_content(chiasm.report(system, [references], baseline=baseline, seed=7))

    monkeypatch.setenv("SACREBLEU_SEED", "7")
    named = [("baseline", baseline), ("system", system)]
    theirs, ours = PairedTest(named, {"BLEU": sacrebleu.BLEU()}, [references], "bs")()[1]["BLEU"]
    bleu, _, ter = rows(page, "scores")
    for cell, result in (bleu[1], ours), (bleu[2], theirs):
        score, low, high = numbers(cell)
        assert (score, (high - low) / 2) == pytest.approx((result.score, result.ci), abs=0.06)
    assert numbers(bleu[4]) == pytest.approx([ours.p_value], abs=0.001)
    assert bleu[5] == ter[5] == "better"

    lengths = rows(page, "lengths")
    assert [row[0] for row in lengths] == ["5", "9", "20"]
    for length, count, bars in lengths:
        chosen = [n for n, line in enumerate(wanted) if len(line) == int(length)]
        scores = [
            sacrebleu.corpus_bleu([lines[n] for n in chosen], [[references[n] for n in chosen]])
            for lines in (system, baseline)
        ]
        assert int(count) == len(chosen)
        assert numbers(bars) == pytest.approx([score.score for score in scores], abs=0.051)

    gains = [
        sacrebleu.sentence_chrf(ours, [line]).score - sacrebleu.sentence_chrf(theirs, [line]).score
        for ours, theirs, line in zip(system, baseline, references, strict=True)
    ]
    for section, pick in ("best", max), ("worst", min):
        heading = page.locator(f"#{section} h3").first.inner_text()
        assert heading.startswith(f"Line {gains.index(pick(gains)) + 1} ")


@pytest.mark.parametrize(
    ("size", "noise"), [(1, 0.9), (40, 0.2), (40, 0.25), (40, 0.6), (40, 0.02)]
)
def test_the_page_and_the_terminal_give_one_verdict(page, run, write, tmp_path, size, noise):
    rng = Random(1)
    wanted = [rng.choices("abcdefgh", k=9) for _ in range(size)]
    system, baseline, references = (
        write(name, "\n".join(" ".join("z" if rng.random() < p else w for w in s) for s in wanted))
        for name, p in (("system", 0.2), ("baseline", noise), ("references", 0))
    )
    arguments = "evaluate", system, references, "--baseline", baseline
    _, *table, _, conclusion = run(*arguments, "--html", tmp_path / "r.html").stdout.splitlines()
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((tmp_path / "r.html").as_uri())
    assert page.inner_text("#conclusion") == conclusion
    assert ("too small" in conclusion) == (size == 1)
    for line, (title, *_, change, p, verdict) in zip(table, rows(page, "scores"), strict=True):
        direction = "better" if (float(change) > 0) != ("lower" in title) else "worse"
        expected = direction if float(p) < 0.05 else "not significant"
        assert verdict == (expected if size > 1 else "too few lines")
        assert f"{p}  {verdict}" in line
    page.click("#all summary")
    assert page.locator("#all td[dir]").first.bounding_box()["width"] > 120
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_models_report_has_trees_and_unknown_words(model, page, run, write, tmp_path):
    source = write("s", "Elle a un zorglub.\n\nElle ne veut pas chanter.\n")
    reference = write("r", "She has a widget.\n\nShe does not want to sing.\n")
    baseline = write("b", "She has a widget.\n\nShe does not want to swim.\n")
    report, requests = tmp_path / "report.html", []
    run("evaluate", "-m", model.path, source, reference, "--baseline", baseline, "--html", report)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert rows(page, "words")[0][2:] == ["9.09%", "1 of 11", "zorglub\xa01"]
    assert page.locator("#worst mark").all_inner_texts()[-1] == "widget"
    assert page.locator("#worst .word").all_text_contents().count("zorglub") == 2
    assert page.locator("#best svg").is_visible()


def test_words_stay_text(page):
    line = " ".join(AWKWARD)
    page.set_content(chiasm.report([f"{line} \x00"], [[line]], sources=[line], baseline=["<b>"]))
    shown = [line, line, rf"{line} \x00", "<b>"]
    assert page.locator("#best dd").all_text_contents() == shown
    assert page.locator("#all td[dir]").all_text_contents() == shown
    assert not page.locator("script, b").count()


def test_only_the_words_that_differ_are_marked(page):
    ours = "to Rule 6 of the Rules, these will be forwarded to the 我不想 committee."
    page.set_content(
        chiasm.report([ours], [["to Rule 6, these will be sent to the 我想 committee."]])
    )
    assert page.locator("mark").all_text_contents() == ["of the Rules", "forwarded", "不"]


def test_a_report_of_nothing_but_empty_lines():
    assert "Evaluation of 2 sentences" in chiasm.report(["", ""], [["", ""]], baseline=["", ""])


@pytest.mark.parametrize("seed", range(20))
def test_length_groups_divide_the_sentences_in_order(seed):
    rng = Random(seed)
    lengths = rng.choices(range(rng.randint(1, 30)), k=rng.randint(1, 50))
    groups = length_groups(lengths)
    assert sorted(n for group in groups for n in group.sentences) == list(range(len(lengths)))
    for group in groups:
        inside = [n for n, size in enumerate(lengths) if group.shortest <= size <= group.longest]
        assert group.sentences.tolist() == inside


def test_copied_words():
    outputs = [["in", "Hütte", "relax", "7"], ["a", "纸巾"]]
    found = copied_words(outputs, ["relaxen in 7 Hütte.", "我要纸巾。"], {"in", "a"})
    assert (found.counts, found.total) == (Counter(["Hütte", "纸巾"]), 6)


def test_the_report_overwrites_no_text(run, write, tmp_path):
    text = write("text", "a b\n")
    other = write("other", "a b\n")
    assert "would overwrite" in run("evaluate", "--html", text, other, other, status=2).stderr
    assert text.read_text() == "a b\n"
    old = write("old.html", "old")
    run("evaluate", "-m", tmp_path / "absent", text, text, "--html", old, status=2)
    assert old.read_text() == "old"


def test_alignment_error_rate(run, write):
    links, gold = write("links", "0-0 1-1 2-2\n0-1\n"), write("gold", "0-0 1?1 2-1\n0-0\n")
    scores = json.loads(run("evaluate", "--links", links, gold, "--json").stdout)
    assert scores == pytest.approx({"precision": 2 / 4, "recall": 1 / 3, "error_rate": 4 / 7})
    assert run("evaluate", "--links", links, gold).stdout.startswith("AER        57.14%")
    for arguments, message in [
        ((gold, links), "gold standard second"),
        ((links, write("short", "0-0\n")), "has 2 lines but"),
        ((links, write("empty", "\n\n")), "no links"),
        ((links, gold, gold), "two files"),
        ((links, gold, "--lowercase"), "does not go with --links"),
    ]:
        assert message in run("evaluate", "--links", *arguments, status=2).stderr


def test_python_reports_on_a_translator(model, page):
    page.set_content(chiasm.report(["Elle a un zorglub."], [["She has one."]], translator=model))
    assert rows(page, "words")[0][1:3] == ["20.00%", "1 of 5"]
    assert page.locator("#worst svg").is_visible()
    with pytest.raises(chiasm.InputError, match="omit `sources`"):
        chiasm.report(["a"], [["a"]], translator=model, sources=["a"])
