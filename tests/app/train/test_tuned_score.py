"""The score that tuning prints is that of `evaluate -m`. The sentences are model-written."""

import json
import re
from itertools import pairwise

import pytest

from support.paths import EXAMPLES
from support.tiny import example_lines, small_networks, write_sides

PAIRS = [
    *zip(
        *((EXAMPLES / f"dev.{s}").read_text("utf-8").splitlines()[:12] for s in ("fr", "en")),
        strict=True,
    )
]
KNOWN = [*zip(example_lines("fr"), example_lines("en"), strict=True)][:200]
SETS = {
    "capitals": [(f.upper(), e.upper()) for f, e in PAIRS],
    "lists": [(f"{n}. {f}", f"{n}. {e}") for n, (f, e) in enumerate(PAIRS, 1)],
    "tags": [(f"<b>{f}</b> <br/>", f"<b>{e}</b> <br/>") for f, e in PAIRS],
    "placeholders": [(f"%(user)s : {f[:-1]} %d.", f"%(user)s: {e[:-1]} %d.") for f, e in PAIRS],
    "paragraphs": [(f"{f} {g}", f"{e} {d}") for (f, e), (g, d) in zip(PAIRS, KNOWN, strict=False)],
    "gaps": [*PAIRS[:6], ("", "Nothing."), (PAIRS[6][0], ""), *KNOWN[:3], *PAIRS[7:]],
    "long": [*PAIRS, ("le chat et " * 70, "the cat and " * 70)],
}


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
@pytest.mark.parametrize("name", SETS)
def test_train_and_tune_print_what_evaluate_gives(name, metric, run, write, tmp_path):
    sides = zip(("dev.fr", "dev.en"), zip(*SETS[name], strict=True), strict=True)
    dev, model = [write(file, "\n".join(lines)) for file, lines in sides], tmp_path / "model"
    corpus, options = write_sides(tmp_path, *zip(*KNOWN, strict=True)), ("--metric", metric)
    train = "train", *corpus, "--dev", *dev, "--exact-matches", "-o", model
    for command in train, ("tune", "-m", model, *dev):
        with small_networks():
            log = run(*command, *options, "--threads", 1).stderr
        score = json.loads(run("evaluate", "-m", model, *dev, "--json").stdout)[metric]
        assert {*re.findall(r"Tun(?:ed|ing): +\S+ (\S+) on", log)} == {f"{score:.2f}"}
        assert score > 20


def test_a_catalogue_scores_alike_too(run, write, tmp_path):
    entries = (
        f'msgid "{f}\\n  {g}"\nmsgstr "{e}\\n  {d}"\n\n' for (f, e), (g, d) in pairwise(PAIRS)
    )
    dev, model = write("dev.po", "".join(entries).replace(".\\n", "\\n")), tmp_path / "model"
    corpus = write("pairs.tsv", "".join(f"{f}\t{e}\n" for f, e in KNOWN))
    log = run("train", corpus, "--dev", dev, "--metric", "chrf", "-o", model).stderr
    score = json.loads(run("evaluate", "-m", model, dev, "--json").stdout)["chrf"]
    assert f"Tuned: chrF {score:.2f}" in log
