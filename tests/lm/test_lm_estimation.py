import lzma
import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from chiasm._native import SCORE_STEP, UNKNOWN
from chiasm.lm import kneser_ney
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.models import load_lm, word_scores
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text


def random_sentences(rng, count):
    words = [f"w{rank}" for rank in range(60)]
    weights = [(rank + 1) ** -1.5 for rank in range(60)]
    return [rng.choices(words, weights, k=rng.randint(0, 7)) for _ in range(count)]


def textbook_model(sentences, order, prunes=False):
    """p(last word | the others), straight from the definition."""
    padded = [("<s>", *sentence, "</s>") for sentence in sentences]
    raw = Counter(
        s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1)
    )
    del raw["<s>",]
    preceded = Counter(ngram[1:] for ngram in raw)
    count = {g: raw[g] if len(g) == order or g[0] == "<s>" else preceded[g] for g in raw}

    @cache
    def discount(length, times):
        n = Counter(c for g, c in count.items() if len(g) == length)
        found = [0.5, 1, 1.5]
        if n[1] and n[2] and n[3]:
            estimated = [
                k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)
            ]
            found = estimated if min(estimated) > 0 else found
        return [0, *found][min(times, 3)]

    def lost(ngram):
        is_pruned = prunes and len(ngram) >= 2 and raw[ngram] == 1
        return count[ngram] if is_pruned else discount(len(ngram), count.get(ngram, 0))

    def probability(ngram):
        if not ngram:
            return 1 / (sum(len(g) == 1 for g in count) + 1)
        rivals = [g for g in count if g[:-1] == ngram[:-1]]
        if not rivals:
            return probability(ngram[1:])
        own, shared = count.get(ngram, 0) - lost(ngram), sum(map(lost, rivals))
        return (own + shared * probability(ngram[1:])) / sum(count[g] for g in rivals)

    return probability


def total_probability(lm, context, words):
    """Of every word, an unknown one and the sentence's end, after a sentence's first words."""
    endings = [[], ["zork"], *([word] for word in words)]
    return sum(10 ** word_scores(lm, [*context, *end])[len(context)] for end in endings)


def entries(arpa):
    fields = (line.split("\t") for line in arpa.splitlines() if "\t" in line)
    return {words: (float(p), float(b[0]) if b else 0) for p, words, *b in fields}


@pytest.mark.parametrize("prunes", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_estimates_follow_the_definition(seed, prunes, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(kneser_ney, "_LARGEST_PART", rng.choice([7, 50, 10_000]))
    sentences, order = random_sentences(rng, rng.choice([1, 10, 150])), rng.randint(1, 7)
    lm = NgramTable.of(kneser_ney.estimate_ngrams(Text.of(sentences), order, prunes=prunes))
    probability = textbook_model(sentences, order, prunes)
    words = {word for sentence in sentences for word in sentence}
    for sentence in sentences[:3] + random_sentences(rng, 3):
        padded = ("<s>", *sentence, "</s>")
        expected = [math.log10(probability(padded[:end])) for end in range(2, len(padded) + 1)]
        assert word_scores(lm, sentence) == pytest.approx(expected, abs=1e-5)
        assert total_probability(lm, sentence[:2], words) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_a_quantised_table_is_within_its_steps_of_the_definition(seed, tmp_path):
    rng = random.Random(seed)
    sentences, order = random_sentences(rng, rng.choice([1, 10, 150])), rng.randint(1, 7)
    estimate(Text.of(sentences), order).quantised().save(tmp_path / "lm")
    lm, probability = load_lm(tmp_path / "lm"), textbook_model(sentences, order)
    for sentence in sentences[:3] + random_sentences(rng, 3):
        padded = ("<s>", *sentence, "</s>")
        expected = [math.log10(probability(padded[:end])) for end in range(2, len(padded) + 1)]
        # A score is one probability and up to `order - 1` backoffs, each within half a step.
        assert word_scores(lm, sentence) == pytest.approx(expected, abs=order * SCORE_STEP / 2)


@pytest.mark.parametrize("copies", [1, 50])
def test_a_tiny_text_gets_fallback_discounts_and_one_notice(copies, run, write, tmp_path):
    result = run("lm", write("text", "a b\n" * copies), "--order", 3, "-o", tmp_path / "lm.arpa")
    assert result.stderr.count("fallback discounts") == 1
    lm = load_lm(tmp_path / "lm.arpa")
    for context in [], ["a"], ["b"], ["a", "b"], ["b", "a"], ["zork"]:
        assert total_probability(lm, context, "ab") == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("backend", ["chiasm", "kenlm"])
def test_words_that_look_like_markers_are_words(backend, run, write, tmp_path):
    if backend == "kenlm":
        pytest.importorskip("kenlm")
    line = r"a <s> b </s> <unk> <UNK> \<s> \\</s> \end\ \ c"
    run("lm", write("text", line), "-o", tmp_path / "lm.arpa")
    odd, plain = line.split(), list("abcdefghijk")
    expected = word_scores(estimate(Text.of([plain])), plain + plain[::-1])
    lm = load_lm(tmp_path / "lm.arpa", backend)
    assert word_scores(lm, odd + odd[::-1]) == pytest.approx(expected, abs=1e-5)


def test_words_of_sentences_left_out_are_unknown():
    text = Text.of([["held", "out"], ["a", "b"]]).select(np.array([False, True]))
    lm = estimate(text, 2)
    assert lm.word_id("held") == UNKNOWN
    assert total_probability(lm, ["a"], "ab") == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", ["lm.arpa", "lm.packed"])
def test_memory_and_threads_do_not_change_the_file(name, run, write, tmp_path):
    sentences = random_sentences(random.Random(0), 40_000)
    text = write("text", "\n".join(map(" ".join, sentences)))
    run("lm", text, "-o", tmp_path / f"a.{name}", "--threads", 1)
    result = run("lm", text, "-o", tmp_path / f"b.{name}", "--threads", 3, "--memory", "1M")
    assert "needs about" in result.stderr
    assert (tmp_path / f"a.{name}").read_bytes() == (tmp_path / f"b.{name}").read_bytes()


def test_the_command_is_a_filter_by_default(run):
    assert entries(run("lm", "--order", 2, input="a\n").stdout).keys() == {
        *("<unk>", "<s>", "</s>", "a", "<s> a", "a </s>")
    }


def test_bad_calls_are_refused(run, write, tmp_path):
    assert "it is a folder" in run("lm", "-o", tmp_path, input="a\n", status=2).stderr
    assert "text is empty" in run("lm", write("text", ""), status=2).stderr
    assert "500M" in run("lm", "--memory", "500", input="a\n", status=2).stderr


@pytest.fixture(scope="module")
def multi30k_arpa(shared, tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    estimate(Text.read(shared / "data/multi30k/tok/train.en"), 4).save(path)
    return path


def test_multi30k_matches_lmplz(multi30k_arpa, shared):
    ours = entries(multi30k_arpa.read_text("utf-8"))
    theirs = entries(lzma.decompress((shared / "fixed-model/lm.arpa.xz").read_bytes()).decode())
    assert ours.keys() == theirs.keys()
    theirs["<s>"] = (-99, theirs["<s>"][1])
    difference = np.array([ours[ngram] for ngram in theirs]) - list(theirs.values())
    assert np.abs(difference).max() < 0.001


@pytest.mark.parametrize("backend", ["chiasm", "kenlm"])
@pytest.mark.parametrize("pruned", [False, True])
def test_real_models_score_as_in_kenlm(backend, pruned, multi30k_arpa, shared):
    path = shared / "conformance/joshua-n-ary/lm.gz" if pruned else multi30k_arpa
    oracle, lm = pytest.importorskip("kenlm").Model(str(path)), load_lm(path, backend)
    for line in (shared / "data/multi30k/tok/test.en").read_text("utf-8").splitlines()[:300]:
        expected = [log_prob for log_prob, _, _ in oracle.full_scores(line)]
        assert word_scores(lm, line.split()) == pytest.approx(expected, abs=1e-4)
