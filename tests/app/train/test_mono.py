"""`train --mono` adds target text to the language models, and to nothing else.

The sentences are model-written.
"""

import gzip

import pytest

import chiasm

from support.tiny import example_lines, small_networks, write_sides

# The corpus translates "divan" as "couch" and as "sofa" equally often.
PAIRS = [("Je vois le divan.", f"I see the {word}.") for word in ("couch", "sofa")] * 2
MORE = ["The sofa is red, isn't it?", "He has the sofa."]


@pytest.fixture
def texts(tmp_path):
    examples = list(zip(example_lines("fr"), example_lines("en"), strict=True))[:100]
    return write_sides(tmp_path, *zip(*examples, *PAIRS, strict=True))


def exported(model, name):
    folder = model.path.with_name(f"{model.path.name}-export")
    chiasm.export(model, folder, only_for=["Il a le divan."])
    return (folder / name).read_text("utf-8")


@pytest.mark.parametrize("word", ["couch", "sofa"])
def test_it_decides_between_equal_translations(word, texts, run, write, tmp_path):
    mono = write("mono.en", f"He has the {word}.\n" * 5)
    run("train", *texts, "-o", tmp_path / "model", "--no-tune", "--mono", mono)
    found = run("translate", "-m", tmp_path / "model", input="Paul a le divan.\n").stdout
    assert found.endswith(f" the {word}.\n")


def test_the_language_model_is_that_of_all_the_tokenised_text(texts, run, write, tmp_path):
    first, second = write("a.en", MORE[0]), write("b.en.gz", gzip.compress(MORE[1].encode()))
    run("train", *texts, "-o", tmp_path / "model", "--no-tune", "--mono", first, "--mono", second)
    model = chiasm.load(tmp_path / "model")
    lines = [*texts[1].read_text("utf-8").splitlines(), *MORE]
    tokens = "\n".join(" ".join(model.tokenize(line, side="target")) for line in lines)
    assert "the sofa is red ," in tokens
    chiasm.estimate_lm(write("tokens", tokens), tmp_path / "lm.arpa")
    expected, found = map(
        scores, [(tmp_path / "lm.arpa").read_text("utf-8"), exported(model, "lm.arpa")]
    )
    assert found == pytest.approx(expected | {"<s>": found["<s>"]}, abs=1 / 500)


def scores(arpa):
    rows = (line.split("\t") for line in arpa.splitlines() if "\t" in line)
    return {row[1]: float(row[0]) for row in rows}


def test_it_changes_the_word_classes_but_not_the_rules(texts, write, tmp_path):
    mono = write("mono.en", "\n".join(MORE))
    with small_networks():
        plain = chiasm.train(*texts, tmp_path / "plain", tune=False)
        more = chiasm.train(*texts, tmp_path / "more", tune=False, mono=[mono])
    before, after = (chiasm.info(model.path)["files"] for model in (plain, more))
    changed = {role for role in after if after[role] != before[role]}
    assert changed == {"lm", "classes", "class_lm"}


def test_it_stays_in_the_language_model_when_pairs_are_held_out(write, tmp_path):
    texts = write_sides(tmp_path, example_lines("fr")[:500], example_lines("en")[:500])
    mono = write("mono.en", "\n".join(MORE))
    tuned = chiasm.train(*texts, tmp_path / "tuned", mono=[mono])
    untuned = chiasm.train(*texts, tmp_path / "untuned", mono=[mono], tune=False)
    assert chiasm.info(tuned.path)["training"]["dev_sentences"] == 50
    assert "the sofa is red" in exported(untuned, "lm.arpa")
    assert exported(tuned, "lm.arpa") == exported(untuned, "lm.arpa")


def test_it_is_refused_beside_a_finished_language_model(texts, run, write, tmp_path):
    chiasm.estimate_lm(texts[1], lm := tmp_path / "lm.arpa")
    options = "--mono", write("mono.en", MORE[0]), "--lm", lm
    message = run("train", *texts, "-o", tmp_path / "model", *options, status=2).stderr
    assert "--mono" in message and "--lm" in message
    assert not (tmp_path / "model").exists()
