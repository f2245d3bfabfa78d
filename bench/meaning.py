"""The figures of docs/meaning.md: dropped and invented words, negations and plural forms."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import catalogues
from measure import Bench, report, write_lines

import chiasm
from chiasm.base.files import read_lines
from chiasm.learn.inflection import shared_start

VERB = re.compile(r"\b(sitz|steh|spiel|geh|spring|renn)(t|en) |\b(läuft|laufen|fährt) ")
NEGATION = re.compile(r"\bnot\b|n['’]t|\bno\b|cannot")
WORD = re.compile(r"(?<![%\w'{])[^\W\d_][\w']*")


def run(bench: Bench, preset: str) -> None:
    for name, sides in ("bible", ("en", "uk")), ("multi30k/raw", ("de", "en")):
        data = bench.shared / "data" / name
        train, dev, test = ([data / f"{p}.{s}" for s in sides] for p in ("train", "dev", "test"))
        given = None if name == "bible" else (dev[0], dev[1])
        model = chiasm.train(train[0], train[1], bench.work / "meaning", dev=given, preset=preset)
        sources, references = (list(read_lines(path)) for path in test)
        output = [found.text for found in model.translate_all(sources)]
        scores = chiasm.evaluate(output, [references])
        files = *train, *test, write_lines(bench.work / "meaning.out", output)
        command = [sys.executable, bench.shared / "tools/faithfulness.py", *files]
        counts = subprocess.check_output(command, text=True).strip()
        report(name, f"chrF {scores.chrf:.2f}, BLEU {scores.bleu:.2f}; {counts}")
    negated = [VERB.sub(r"\g<0>nicht ", line, 1) for line in sources if VERB.search(line)]
    lost = sum(not NEGATION.search(found.text) for found in model.translate_all(negated))
    report("nicht", f"lost in {lost} of {len(negated)} sentences")
    _plurals(bench, preset)


def _plurals(bench: Bench, preset: str) -> None:
    data, entries = bench.shared / "data/desktop/uk", defaultdict(list)
    model = chiasm.train(data / "memory", output=bench.work / "uk", preset=preset)
    files = sorted(data.glob("new/*.po"))
    pairs = [pair for path in files for pair in catalogues.filled(bench, model, path)]
    report("uk", f"chrF {catalogues.chrf([p for p in pairs if not p[0].context.form]):.2f}")
    for ours, theirs in (pair for pair in pairs if pair[1].context.numbers):
        entries[theirs.origin].append((ours.target, theirs.target))
    varied = [
        forms
        for forms in entries.values()
        if all(a[0] != b[0] or a[1] == b[1] for a, b in combinations(forms, 2))
    ]
    right = sum(all(map(_has_their_endings, forms)) for forms in varied)
    report("uk plurals", f"of {len(entries)}, {len(varied)} vary and {right} have the endings too")


def _has_their_endings(form: Sequence[str]) -> bool:
    ours, theirs = ({*WORD.findall(text.lower().replace("’", "'"))} for text in form)
    return not any(
        len(shared_start([a, b])) >= max(3, min(len(a), len(b)) - 2, max(len(a), len(b)) - 3)
        for a in ours - theirs
        for b in theirs - ours
    )
