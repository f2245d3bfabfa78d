"""Training within a budget of memory, on ten times Europarl, and on a cluster."""

import json
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil
from measure import Argument, Bench, Cost, chiasm, measure, report, write_lines
from systems import europarl_files

from chiasm.base.files import read_lines

COPIES, RENAMED_SHARE = 10, 0.1
CLUSTER_PAIRS = 64_000, 256_000
UNTUNED = "--preset", "fast", "--no-tune"

_WORD = re.compile(r"([^\W\d_]+)")


def budget(bench: Bench, preset: str) -> None:
    """Run `europarl` first, since this compares with its model."""
    whole, model = bench.work / f"europarl-{preset}", bench.work / "europarl-1G"
    cost = _train_within(bench, 1, model, *europarl_files(bench), "--preset", preset)
    files = (json.loads((m / "manifest.json").read_bytes())["files"] for m in (whole, model))
    same = "the same model" if next(files) == next(files) else "A DIFFERENT MODEL"
    report("train on Europarl with --memory 1G", f"{cost.wall}; {same}")


def tenfold(bench: Bench, preset: str) -> None:
    once = europarl_files(bench)[:2]
    copies = [write_lines(bench.work / f"tenfold{f.suffixes[0]}", _copies(f)) for f in once]
    for name, files in ("ten times Europarl", copies), ("Europarl", once):
        cost = _train_within(bench, 4, model := bench.work / "tenfold", *files, *UNTUNED)
        size = sum(file.stat().st_size for file in model.iterdir()) / 1e6
        report(f"train on {name} with --memory 4G", f"{cost.wall}; a model of {size:,.0f} MB")


def _copies(path: Path) -> Iterator[str]:
    """Each copy has its own suffix on a tenth of the words, so vocabulary and n-grams grow."""
    lines = [list(map(sys.intern, _WORD.split(line))) for line in read_lines(path)]
    words = sorted({word for pieces in lines for word in pieces[1::2]})
    for copy, letter in enumerate("abcdefghij"[:COPIES]):
        chosen = random.Random(copy).sample(words, int(RENAMED_SHARE * len(words)))
        renamed = {word: f"{word}q{letter}" for word in chosen}
        yield from ("".join(map(renamed.get, pieces, pieces)) for pieces in lines)


def _train_within(bench: Bench, gigabytes: int, model: Path, *arguments: Argument) -> Cost:
    """The system enforces the budget: its limit on data counts all but shared mapped files."""
    limited = "prlimit", f"--data={gigabytes << 30}", sys.executable, "-m", "chiasm", "train"
    options = "-o", model, "--threads", 2, "--memory", f"{gigabytes}G"
    return measure(*limited, *arguments, *options, output=bench.work / "train")


def cluster(bench: Bench, preset: str) -> None:
    """A scheduler and one worker run on this machine."""
    dask, address = [sys.executable, "-m", "dask"], "tcp://127.0.0.1:18786"
    commands = (
        "scheduler --port 18786",
        f"worker {address} --nthreads 1 --no-nanny --memory-limit 0",
    )
    servers = [
        psutil.Popen(
            [*dask, *command.split(), "--host", "127.0.0.1", "--no-dashboard"],
            stderr=subprocess.DEVNULL,
        )
        for command in commands
    ]

    def used() -> list[float]:
        return [sum(server.cpu_times()[:2]) for server in servers]

    try:
        for pairs in CLUSTER_PAIRS:
            files = [
                write_lines(bench.work / f"part{file.suffixes[0]}", islice(read_lines(file), pairs))
                for file in europarl_files(bench)[:2]
            ]
            options, before = ("-o", bench.work / "part", "--scheduler", address), used()
            client = chiasm("train", *files, *UNTUNED, *options, output=bench.work / "train")
            scheduler, worker = (now - then for now, then in zip(used(), before, strict=True))
            shares = f"client {client.cpu_seconds:.0f}, scheduler {scheduler:.0f}"
            report(f"train on {pairs:,} pairs by Dask", f"CPU s: {shares}, worker {worker:.0f}")
    finally:
        for server in servers:
            server.kill()  # A worker that has lost its scheduler may ignore anything milder.
