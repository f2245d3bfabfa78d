"""The time of every command and of its Python and HTTP twins, and a server's memory."""

import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import httpx
import measure
import psutil
from measure import Bench, report, write_lines

import chiasm
from chiasm.base.files import read_lines
from chiasm.base.work import map_in_order

# Pairs of training text, and lines of test text. No setting was chosen on French.
SMALL, LARGE = (300, 1), (20_000, 1000)
SERVED, BATCH = 100_000, 50

# In order, since some read what others write. {f} and {e} are a test pair.
COMMANDS = {
    "train": "train.fr train.en -o model",
    "tokenize": "train.fr -m model -o tok.fr",
    "tokenize --lang": "en train.en -o tok.en",
    "detokenize": "tok.fr -m model --side source",
    "align": "tok.fr tok.en -o links",
    "lm": "tok.en -o lm.arpa",
    "extract": "tok.fr tok.en links --tight --for test.fr -o grammar",
    "pack": "grammar -o packed",
    "convert": "packed --to moses",
    "sample": "--grammar packed --goal X -n 1000",
    "induce": "test.fr test.en -o induced --iterations 3",
    "translate": "test.fr -m model -o out.en",
    "tree": "test.fr -m model",
    "forest": "test.fr -m model",
    "parse": "test.fr test.en -m model",
    "evaluate": "out.en test.en",
    "grid": "grid.fr grid.en grid.links",
    "explain": "-m model {f} {e}",
    "complete": "-m model {f} A",
    "lookup": "-m model homme",
    "info": "model",
    "export": "-m model --for test.fr -o exported",
    "tune": "test.fr test.en -m model",
    "update": "test.fr test.en -m model",
    "pairs": "-m model",
    "remove": "-m model {f}",
}


def run(bench: Bench, preset: str) -> None:
    times = {}
    for pairs, lines in SMALL, LARGE:
        shutil.rmtree(folder := bench.work / "commands", ignore_errors=True)
        folder.mkdir()
        with chdir(folder):
            times[pairs] = dict(_commands(bench.shared / "data/multi30k/raw", pairs, lines))
            twins = _twins(Path("before")) if pairs == LARGE[0] else {}
    for name in COMMANDS:
        small, large = (f"{own[name]:.1f}" for own in times.values())
        report(name, f"{small} s small; {large} s large", "; ".join(twins.get(name, ())))


def _commands(data: Path, pairs: int, lines: int) -> Iterator[tuple[str, float]]:
    for part, count in ("train", pairs), ("test", lines):
        for side in "fr", "en":
            write_lines(Path(f"{part}.{side}"), islice(read_lines(data / f"{part}.{side}"), count))
    f, e = (next(read_lines(f"test.{side}")) for side in ("fr", "en"))
    for name, arguments in COMMANDS.items():
        if name == "grid":
            for file, ending in ("tok.fr", "fr"), ("tok.en", "en"), ("links", "links"):
                write_lines(Path(f"grid.{ending}"), islice(read_lines(file), lines))
        if name == "tune":
            shutil.copytree("model", "before")
        command = (word.format(f=f, e=e) for word in f"{name} {arguments}".split())
        yield name, measure.chiasm(*command, output=Path("output")).wall_seconds


def _twins(path: Path) -> dict[str, list[str]]:
    """The same work on the large input, in a process or a server that has started."""
    sources, references, corpus = ([*read_lines(f)] for f in ("test.fr", "test.en", "train.fr"))
    f, e, found = sources[0], references[0], {}

    def timed(name: str, interface: str, work: Callable[[], object]) -> None:
        start = time.perf_counter()
        work()
        found.setdefault(name, []).append(f"{interface} {time.perf_counter() - start:.2f} s")

    with _server(path) as (client, _):

        def post(route: str, **body: object) -> None:
            client.post(route, json=body).raise_for_status()

        def each(route: str) -> None:
            list(map_in_order(lambda line: post(route, text=line), sources, 2))

        timed("explain", "HTTP", partial(post, "/api/explain", text=f, wanted=e))
        timed("complete", "HTTP", partial(post, "/api/complete", text=f, prefix="A"))
        timed("lookup", "HTTP", partial(post, "/api/lookup", phrase="homme"))
        timed("translate", "HTTP", partial(each, "/api/translate"))
        timed("tree", "HTTP", partial(each, "/api/inspect"))
    model = chiasm.load(path)
    python = {
        "explain": lambda: model.explain(f, e),
        "complete": lambda: model.complete(f, "A"),
        "lookup": lambda: model.lookup("homme"),
        "tokenize": lambda: list(map(model.tokenize, corpus)),
        "translate": lambda: list(model.translate_all(sources)),
        "tree": lambda: chiasm.draw_tree(chiasm.load(path).translate_all(sources)).render("text"),
        "evaluate": lambda: chiasm.evaluate([*read_lines("out.en")], [references]),
        "update": lambda: model.update(sources, references),
    }
    for name, work in python.items():
        timed(name, "Python", work)
    return found


def server(bench: Bench, preset: str) -> None:
    """Halves of different sentences, so that no line repeats and the caches keep filling."""
    data, model = bench.shared / "data/multi30k/raw", bench.work / "served"
    options = "-o", model, "--no-tune", "--preset", preset
    measure.chiasm(
        "train", data / "train.de", data / "train.en", *options, output=bench.work / "train"
    )
    sentences, draw = [line.split() for line in read_lines(data / "train.de")], random.Random(0)
    pairs = (draw.sample(sentences, 2) for _ in range(SERVED))
    lines = [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs]
    with _server(model) as (client, process):

        def post(start: int) -> float:
            body = {"q": lines[start : start + BATCH], "source": "de", "target": "en"}
            client.post("/translate", json=body).raise_for_status()
            return process.memory_info().rss / 1e6

        sizes = list(map_in_order(post, range(0, SERVED, BATCH), 2))
    fifth = len(sizes) // 5
    peaks = (f"{max(sizes[at : at + fifth]):.0f}" for at in range(0, len(sizes), fifth))
    report(f"a server, by fifths of {SERVED:,} sentences", f"peak MB {', '.join(peaks)}")


@contextmanager
def _server(model: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = sys.executable, "-m", "chiasm", "serve", "-m", model, "--port", "0"
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
                client.get("/languages")
                yield client, process
        finally:
            process.terminate()
