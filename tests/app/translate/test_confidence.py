"""Confidence, its fitting, and the warnings of unknown and dropped words."""

import json
import math
import pickle
import shutil
from collections import Counter
from random import Random

import pytest

import chiasm
from chiasm._translate.calibration import regression
from chiasm._translate.confidence import DEFAULTS
from chiasm.grammar.extract.usage import usage_of

from support.paths import EXAMPLES
from support.tiny import example_lines

GOOD, BAD = "Je ne veux pas travailler.", "Le quokka grignote des eucalyptus."


def test_a_words_usage_is_what_the_corpuss_links_say(model):
    index = model._pipeline.system.grammars[0].index
    corpus, occurrences = index.corpus(), {}
    sides = corpus.source.sentences(), corpus.target.sentences(), corpus.links.sentences()
    for source, target, links in zip(*sides, strict=True):
        for at, word in enumerate(source):
            occurrences.setdefault(word, []).append([target[j] for i, j in links if i == at])
    for word, linked in (occurrences | {"quokka": []}).items():
        usage, counts = usage_of(word, [index]), Counter(w for words in linked for w in words)
        if len(linked) < 100:
            assert usage == (len(linked), sum(map(bool, linked)), counts)
        else:
            assert 50 <= usage.seen <= 100 and usage.translations <= counts


def test_unknown_words_lower_confidence_and_are_named_unless_a_term_covers_them(model):
    good, bad = model.translate(GOOD), model.translate(BAD)
    assert 0 <= bad.confidence < 0.3 and 0.7 < good.confidence <= 1 and not good.warnings
    assert "The word 'quokka' is unknown to the model." in bad.warnings
    assert not model.translate("Je vois %(name)s, 42.").warnings
    assert (
        not model.with_options(glossary={"quokka": "wallaby"})
        .translate("Je vois le quokka.")
        .warnings
    )


def test_a_dropped_negation_is_named(tmp_path):
    """The first pair's translator left the negation out, and the weights favour short output."""
    things = "file", "page", "user", "image", "folder", "link", "group", "site", "form", "menu"
    pairs = [("is not open", "ist offen")]
    pairs += [
        (f"{w} {n}saved", f"{w}X {m}gesichert")
        for w in things
        for n, m in [("not ", "nicht "), ("", "")]
    ]
    (path := tmp_path / "pairs.en-de.tsv").write_text("".join(f"{f}\t{e}\n" for f, e in pairs))
    model = chiasm.train(path, output=tmp_path / "model", tune=False, threads=1)
    found = model.with_options(weights={"WordPenalty": 20}).translate("file is not open")
    assert "nicht" not in found.text
    assert found.warnings == ["The word 'not' seems to be left untranslated."]
    assert not model.translate("file not saved").warnings


def test_every_kind_of_translation_has_a_confidence(model, write):
    grammar = chiasm.Translator.from_grammar(write("g", "[X] ||| a ||| b\n"), {"PassThrough": -1})
    strict = chiasm.Translator.from_grammar(write("s", "[S] ||| a ||| b\n"))
    assert 0 < grammar.translate("c").confidence < grammar.translate("a").confidence < 1
    assert grammar.translate("a c").warnings == ["The word 'c' is unknown to the model."]
    assert (strict.translate("c").confidence, model.translate("").confidence) == (0, 1)
    others = [*model.nbest(f"{GOOD} <b>{BAD}</b>", 3), model.translate(chiasm.Lattice.of(["chat"]))]
    assert all(0 < found.confidence < 1 for found in others)


@pytest.mark.parametrize(
    ("name", "unit", "lines"),
    [
        ("a.txt", "{}\n", "2, 3, 4, 5, 6"),
        ("a.html", "<p>{}</p>\n", "2, 3, 4, 5, 6"),
        ("a.md", "{}\n\n", "3, 5, 7, 9, 11"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n", "7, 11, 15, 19, 23"),
    ],
)
def test_warnings_are_summarised(model, run, write, name, unit, lines):
    texts = [GOOD, *(f"Je vois le quokka wombat{letter}." for letter in "abcdefg")]
    path = write(name, "".join(map(unit.format, texts)))
    assert run("translate", "-m", model.path, path).stderr == (
        f"Warning: {path}:{lines[0]}: The word 'quokka' is unknown to the model. "
        f"14 such warnings, in lines {lines} and 2 more.\n"
    )
    assert not run("translate", "-m", model.path, write(name, unit.format(GOOD))).stderr


def test_the_command_line_gives_it_only_where_it_is_asked_for(model, run, write):
    def translated(*options, status=0):
        return run("translate", "-m", model.path, *options, input=f"{BAD}\n{GOOD}\n", status=status)

    assert translated("--min-confidence", 0.5).stdout == "\nI do not want to work.\n"
    assert "--format text" in translated("--min-confidence", 0.5, "--nbest", 2, status=2).stderr
    printed = json.loads(translated("--format", "json").stdout.splitlines()[0])
    bad = model.translate(BAD)
    assert (printed["confidence"], printed["warnings"]) == (bad.confidence, bad.warnings)

    path = write("app.po", "".join(f'msgid "{line}"\nmsgstr ""\n\n' for line in (BAD, GOOD)))
    assert (
        f"# chiasm: Confidence {bad.confidence:.2f}.\n# chiasm: The word" in translated(path).stdout
    )
    filled = translated(path, "--min-confidence", 0.5).stdout
    assert f'msgid "{BAD}"\nmsgstr ""' in filled and "I do not want to work." in filled


def test_regression_finds_planted_coefficients():
    random, examples = Random(0), []
    planted = {name: random.uniform(-1, 1) for name in DEFAULTS}
    for _ in range(8000):
        features = {name: random.gauss(0, 1) for name in DEFAULTS}
        odds = sum(planted[name] * value for name, value in features.items())
        examples.append((features, random.random() < 1 / (1 + math.exp(-odds))))
    assert regression(examples) == pytest.approx(planted, abs=0.1)
    assert regression([]) == DEFAULTS


def test_training_and_tuning_fit_it_and_the_model_keeps_it(model, run, write, tmp_path):
    """Against unrelated references nothing is usable, and confidence must learn that."""
    sources, targets = (example_lines(side) for side in ("fr", "en"))
    dev = write("dev.fr", "\n".join(sources[:30])), write("dev.en", "\n".join(targets[30:60]))
    files = EXAMPLES / "train.fr", EXAMPLES / "train.en", tmp_path / "trained"
    run("tune", *dev, "-m", shutil.copytree(model.path, tmp_path / "tuned"), "--threads", 1)
    for fitted in chiasm.train(*files, dev=dev, threads=1), chiasm.load(tmp_path / "tuned"):
        chance = fitted.translate(sources[70]).confidence
        assert chance < 0.3 < model.translate(sources[70]).confidence
        assert pickle.loads(pickle.dumps(fitted)).translate(sources[70]).confidence == chance
