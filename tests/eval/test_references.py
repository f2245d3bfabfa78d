"""Gaps, slips and scripts in references. The Asian sentences are model-written."""

import json

import pytest
import sacrebleu

import chiasm

from support.paths import EXAMPLES
from support.tiny import example_lines

HYPOTHESES = ["the dog ran home", "a cat sat down"]
FULL = ["the dog ran home", "a cat sat down on the mat in the hall"]


@pytest.mark.parametrize("gap", ["", " \t", None])
def test_a_gap_is_no_reference(gap):
    references, expected = [[FULL[0], gap], FULL], [[FULL[0], None], FULL]
    scores = chiasm.evaluate(HYPOTHESES, references)
    assert 50 > scores.bleu == pytest.approx(sacrebleu.corpus_bleu(HYPOTHESES, expected).score)
    assert scores.chrf == sacrebleu.corpus_chrf(HYPOTHESES, expected).score
    assert scores.ter == sacrebleu.corpus_ter(HYPOTHESES, expected).score
    assert scores.signatures["bleu"].startswith("nrefs:var")
    assert chiasm.compare(HYPOTHESES, FULL, references).system == scores
    page = chiasm.report(HYPOTHESES, references)
    assert f"{scores.bleu:.2f}" in page and "None" not in page


def test_a_blank_line_of_a_file_is_a_gap_in_any_encoding(run, write):
    texts = HYPOTHESES, [FULL[0], ""], FULL
    files = [write(str(n), "\n".join([*x, ""]).encode("utf-16")) for n, x in enumerate(texts)]
    scores = json.loads(run("evaluate", *files, "--json", "--encoding", "utf-16").stdout)
    assert scores["bleu"] == chiasm.evaluate(HYPOTHESES, [FULL]).bleu


def test_a_sentence_with_no_reference_is_scored_against_an_empty_one(caplog):
    scores = chiasm.evaluate(HYPOTHESES, [[FULL[0], None], [FULL[0], ""]])
    assert scores.bleu == pytest.approx(sacrebleu.corpus_bleu(HYPOTHESES, [[FULL[0], ""]]).score)
    assert "no reference for 1 of the translations, first at line 2" in caplog.text


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    files = EXAMPLES / "train.fr", EXAMPLES / "train.en", tmp_path_factory.mktemp("model")
    return chiasm.train(*files, tune=False, threads=1).with_options(pop_limit=5)


def test_tuning_leaves_out_gaps_and_sentences_with_no_reference(model, caplog):
    sources, full = ((EXAMPLES / f"dev.{x}").read_text("utf-8").splitlines() for x in ("fr", "en"))
    gapped = [[None, *full[1:30], *[""] * 30], ["", *[None] * 29, *full[30:]]]
    assert model.tune(sources, gapped).weights == model.tune(sources[1:], [full[1:]]).weights
    assert "skips 1 lines that are empty or have no reference" in caplog.text


@pytest.mark.parametrize("slips", [False, True])
def test_a_test_set_that_slips_gets_a_warning(slips, model, run, write, caplog):
    sources, right = example_lines("fr")[:300], example_lines("en")[:300]
    wanted = [*right[:99], *right[100:], "Go."] if slips else right
    for call in (
        lambda: chiasm.evaluate(right, [wanted]),
        lambda: chiasm.report(sources, [wanted], translator=model),
        lambda: model.tune(sources, [wanted]),
    ):
        caplog.clear()
        call()
        assert caplog.text.count("1 line too high") == caplog.text.count("out of step") == slips
    files = write("source", "\n".join(sources)), write("wanted", "\n".join(wanted))
    message = run("evaluate", "-m", model.path, *files).stderr
    assert message.count(f"{files[0]} and {files[1]} look out of step") == slips


@pytest.mark.parametrize(
    "words",
    [
        "ฉัน ชอบ กิน ข้าว ที่ บ้าน",
        "ຂ້ອຍ ມັກ ກິນ ເຂົ້າ ຢູ່ ເຮືອນ",
        "ខ្ញុំ ចូលចិត្ត ញ៉ាំ បាយ នៅ ផ្ទះ",
        "ကျွန်တော် အိမ် မှာ ထမင်း စား တယ်",
        "ང་ ནང་ ལ་ ཁ་ལག་ ཟ་ གི་ ཡིན།",
    ],
)
def test_an_alphabet_without_spaces_needs_characters(words, caplog):
    line = words.replace(" ", "")
    assert chiasm.evaluate([words], [[words]]).bleu == pytest.approx(100)
    assert chiasm.evaluate([line], [[line]]).bleu == pytest.approx(100)
    assert not caplog.text
    chiasm.evaluate([line], [[line]], tokenize="13a")
    assert "--tokenize char" in caplog.text
