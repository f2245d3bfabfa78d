"""Fills the catalogues of desktop programs, with their accelerators, options and shortcuts."""

import re
from collections import Counter
from pathlib import Path

import catalogues
from measure import Bench, report

import chiasm

# These patterns are the check's own, so that it does not share the product's blind spots.
PRINTF = re.compile(r"%(?:%|(?:\d+\$)?[-+#0']*[\d*]*(?:\.[\d*]*)?(?:hh?|ll?|[jzt])?[cdfgiopsuxXe])")
LISP = re.compile(r"~[a%]")
OPTION = re.compile(r"(?<![\w-])(?:--[a-z][a-z0-9-]*[a-z]|-[A-Za-z]{1,2}(?![A-Za-z-]))", re.ASCII)
SHORTCUT = re.compile(r"(?:(?:Ctrl|Alt|Shift)\+)+(?:[A-Z][a-z]*|F\d+)\b", re.ASCII)
ACCELERATOR = re.compile(r"(?<!&)&(?!#?\w+;)(\w)|(?<![A-Za-z0-9]{12})_([^\W_])")
UNTYPABLE = re.compile("[\u3040-\u9fff]")
ENTRY = re.compile(r'(?m)^(?:msgctxt (?:".*"\n)+)?msgid ((?:".*"\n)+)')


def run(bench: Bench, preset: str) -> None:
    for language in "uk", "ja":
        data = bench.shared / "data/desktop" / language
        model = chiasm.train(data / "memory", output=bench.work / language, preset=preset)
        check(bench, model, sorted((data / "new").glob("*.po")))


def check(bench: Bench, model: chiasm.Model, paths: list[Path]) -> None:
    """`catalogues.filled` stops unless `msgfmt -c --use-fuzzy` accepts each file."""
    pairs, faults = [], Counter[str]()
    for path in paths:
        flagged = bench.work / path.name
        flagged.write_text(ENTRY.sub(_flagged, path.read_text("utf-8")), "utf-8")
        pairs += catalogues.filled(bench, model, flagged)
    for ours, _ in pairs:
        faults.update(_faults(ours.source, ours.target))
    firsts = [pair for pair in pairs if not pair[0].context.form]
    report(model.path.name, f"chrF {catalogues.chrf(firsts):.2f} on {len(firsts):,} entries")
    report(f"{model.path.name}: faults", ", ".join(f"{n} {f}" for f, n in faults.items()) or "none")


def _flagged(entry: re.Match[str]) -> str:
    text = entry[1].replace('"\n"', "")
    is_printf = PRINTF.search(text) and "%" not in PRINTF.sub("", text)
    flag = "lisp" if LISP.search(text) else "c" if is_printf else ""
    return f"#, {flag}-format\n" * bool(flag) + entry[0]


def _faults(source: str, target: str) -> list[str]:
    if not target:
        return ["left empty"]
    lost = [
        f"lost {name}"
        for name, pattern in {"options": OPTION, "shortcuts": SHORTCUT}.items()
        if any(own not in target for own in pattern.findall(source))
    ]
    theirs, ours = (["".join(m) for m in ACCELERATOR.findall(text)] for text in (source, target))
    marks = ["lost"] * (len(ours) < len(theirs)) + ["invented"] * (len(ours) > len(theirs))
    marks += ["untypable"] * any(map(UNTYPABLE.match, ours))
    return lost + [f"{fault} accelerators" for fault in marks]
