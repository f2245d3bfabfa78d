"""`chiasm train --induce`."""

from unittest.mock import patch

import numpy as np
import pytest

import chiasm
from chiasm._train import fitting
from chiasm._train.induced import Derivations
from chiasm.grammar.queries import rule_at
from chiasm.learn.induce.scoring import scored_table
from chiasm.text.encoded import Text

from support.paths import EXAMPLES
from support.tiny import example_lines, write_sides

SENTENCES = (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:10]


@pytest.mark.parametrize(
    ("options", "origins"),
    [
        (["--induce"], {False}),
        (["--induce", "--rules=both"], {False, True}),
        (["--rules=induced"], {True}),
    ],
)
def test_a_system_has_the_rules_that_were_asked_for(options, origins, run, tmp_path):
    corpus = EXAMPLES / "train.fr", EXAMPLES / "train.en"
    result = run("train", *options, *corpus, "-o", tmp_path / "model", "--no-tune", "--threads=1")
    assert "Inducing" in result.stderr
    model = chiasm.load(tmp_path / "model")
    references = (EXAMPLES / "test.en").read_text("utf-8").splitlines()[:10]
    assert chiasm.evaluate([model.translate(s).text for s in SENTENCES], [references]).bleu > 25

    chiasm.export(model, tmp_path / "files", only_for=SENTENCES[:2])
    rules = (tmp_path / "files/grammar").read_text("utf-8").splitlines()
    assert {"Induced=1" in rule for rule in rules if "CountEF" in rule} == origins
    updated = model.update("Le zèbre dort.", "The zebra sleeps.")
    assert "zebra" in updated.translate("Je vois le zèbre.").text


def test_held_out_pairs_give_no_induced_rules(tmp_path):
    source, target = (Text.of(s.split() for s in side) for side in (["a", "b", "a"], "xyx"))
    Derivations.sample(source, target, 0, 1).save(tmp_path / "saved")
    seen = np.array([True, False, True])
    usage = Derivations.load(tmp_path / "saved").usage.select(seen)
    table = scored_table(usage, source.select(seen), target.select(seen))
    rules = [rule for n in range(len(table)) if not (rule := rule_at(table, n)).rank]
    assert [(rule.source, rule.target) for rule in rules] == [(("a",), ("x",))]
    assert rules[0].features["CountEF"] == pytest.approx(np.log10(3), abs=0.02)


@pytest.mark.parametrize("option", ["--alignments=links", "--unit=char"])
def test_options_that_clash_are_refused(option, run, tmp_path):
    result = run("train", "f", "e", "-o", tmp_path / "model", "--induce", option, status=2)
    assert option.split("=")[0] in result.stderr


def test_induced_rules_alone_are_tuned_with_full_effort(tmp_path):
    corpus = write_sides(tmp_path, *(example_lines(side)[:40] for side in ("fr", "en")))
    with patch.object(fitting, "tuned", wraps=fitting.tuned) as tuned:
        chiasm.train(*corpus, tmp_path / "m", dev=corpus, rules="induced", preset="fast")
    assert tuned.call_args.args[5] == (8, 100, None)
