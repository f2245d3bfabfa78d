"""Times `update`, `remove` and the check of a model's files, and refills reviewed catalogues."""

import re
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measure import Bench, report

import chiasm
from chiasm._model.folder import Folder
from chiasm.base.files import read_lines
from chiasm.formats.pairs import read_pairs

STORED, TIMED = 10_000, 200
_STRINGS = re.compile(r'(?m)^(msgstr\S*) (?:".*"\n?)+')


def run(bench: Bench, preset: str) -> None:
    data = bench.shared / "data"
    for folder in *data.glob("catalogues/??"), *data.glob("desktop/??"):
        options = {"preset": preset, "tune": False, "drop_updates": True}
        model = chiasm.train(folder / "memory", output=bench.work / folder.name, **options)
        same = [is_same for path in folder.glob("new/*.po") for is_same in _refilled(model, path)]
        report(f"{folder.name}: refilled", f"{sum(same):,} of {len(same):,} strings as written")

    files = [data / f"multi30k/raw/train.{side}" for side in ("de", "en")]
    model = chiasm.train(*files, bench.work / "edited", preset=preset, drop_updates=True)
    report("check Multi30k's files", f"{_seconds(Folder.open, model.path):.3f} s")
    sources, targets = (list(read_lines(path)) for path in files)
    report("remove a training pair", f"{_seconds(model.remove, sources[0]):.1f} s")
    sources = [f"Heute: {line}" for line in sources]
    model, times = model.update(sources[:STORED], targets[:STORED]), []
    for pair in zip(sources[STORED:][:TIMED], targets[STORED:], strict=False):
        start = time.process_time()
        model = model.update(*pair)
        times.append(1000 * (time.process_time() - start))
    report(f"one update after {STORED:,}", f"{statistics.mean(times):.0f} CPU ms on average")


def _refilled(trained: chiasm.Model, path: Path) -> Iterator[bool]:
    """For each string, whether it comes back from a copy that was updated with its catalogue."""
    copy, empty, filled = (trained.path.with_name(n) for n in ("copy", "empty.po", "filled.po"))
    shutil.rmtree(copy, ignore_errors=True)
    header, gap, entries = path.read_text("utf-8").partition("\n\n")
    empty.write_text(header + gap + _STRINGS.sub(r'\1 ""\n', entries), "utf-8")
    chiasm.load(shutil.copytree(trained.path, copy)).update(path).translate_file(empty, filled)
    found = {pair[:3] for pair in read_pairs(filled, (None, None), "utf-8", True).pairs}
    return (pair[:3] in found for pair in read_pairs(path, (None, None), "utf-8").pairs)


def _seconds(work: Callable[[Any], object], argument: object) -> float:
    start = time.perf_counter()
    work(argument)
    return time.perf_counter() - start
