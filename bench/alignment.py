"""The error rate, CPU time and memory of `chiasm align` on the Hansards, on one thread."""

import argparse
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from chiasm.corpus.align.aligner import DEFAULT_HEURISTIC, HEURISTICS
from chiasm.corpus.links import Links
from chiasm.eval.aer import read_gold, score_links
from chiasm.text.encoded import Text

# The model's settings were chosen on this many labelled pairs.
DEVELOPMENT_PAIRS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with hansards-links/")
    parser.add_argument("--heuristic", choices=HEURISTICS, default=DEFAULT_HEURISTIC)
    arguments = parser.parse_args()
    folder = arguments.data / "hansards-links"
    source, target = folder / "text.fr.xz", folder / "text.en.xz"

    with TemporaryDirectory() as scratch:
        output = Path(scratch) / "links"
        options = ["-o", output, "--heuristic", arguments.heuristic, "--threads", "1"]
        subprocess.run(
            [sys.executable, "-m", "chiasm", "align", source, target, *options], check=True
        )
        links = Links.read(output, Text.read(source), Text.read(target), source)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{usage.ru_utime + usage.ru_stime:.1f} CPU s")
    print(f"{usage.ru_maxrss // 1024} MB at the peak")

    pairs = list(zip(links.sentences(), read_gold(folder / "gold"), strict=False))
    for first, end in (0, len(pairs)), (0, DEVELOPMENT_PAIRS), (DEVELOPMENT_PAIRS, len(pairs)):
        score = score_links(pairs[first:end])
        print(
            f"pairs {first + 1}-{end}: AER {score.error_rate:.2%}, "
            f"precision {score.precision:.2%}, recall {score.recall:.2%}"
        )


if __name__ == "__main__":
    main()
