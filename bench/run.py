"""Prints the manual's figures as a table, and plots model score against time."""

import argparse
from functools import partial
from pathlib import Path

import catalogues
import commands
import completion
import desktop
import documents
import editing
import growth
import induction
import labels
import large
import meaning
import memory
import neural
import quality
import search
import small
import systems
from measure import Bench, report

import text

PARTS = {
    "commands": commands.run,
    "server": commands.server,
    "multi30k": systems.multi30k,
    "raw-multi30k": systems.raw_multi30k,
    "europarl": systems.europarl,
    "budget": large.budget,
    "tenfold": large.tenfold,
    "cluster": large.cluster,
    "corpus-size": growth.corpus_size,
    "input-size": growth.input_size,
    "corpora": quality.corpora,
    "mixture": quality.mixture,
    "catalogues": catalogues.run,
    "desktop": desktop.run,
    "text-berg": documents.text_berg,
    "long-alignment": documents.speed,
    "from-documents": documents.learning,
    "small-files": documents.small_files,
    "typing": completion.run,
    "typing-pretrained": completion.pretrained,
    "meaning": meaning.run,
    "text": text.run,
    "editing": editing.run,
    "memory": memory.run,
    "memory-dev": partial(memory.run, is_dev=True),
    "small": lambda bench, _: small.languages(bench, seeds=1),
    "small-seeds": lambda bench, _: small.languages(bench, seeds=3),
    "pronunciations": lambda bench, _: small.pronunciations(bench),
    "neural": neural.from_random,
    "pretrained": neural.multi30k,
    "pretrained-catalogues": neural.strings,
    "techniques": quality.techniques,
    "induced-systems": induction.systems,
    "induced-rules": induction.rules,
    "induced-links": induction.links,
    "induced-lengths": induction.lengths,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=_absolute, help="the folder with data/ and fixed-model/")
    parser.add_argument(
        "--only", nargs="+", choices=["search", "labels", *PARTS], default=["search", *PARTS]
    )
    parser.add_argument("--preset", default="default", help="for `chiasm train`")
    parser.add_argument("--work", type=_absolute, default="build/bench", help="for models and plot")
    parser.add_argument("--baseline", type=_absolute, help="the Python of an earlier chiasm")
    parser.add_argument("--cdec", type=_absolute, help="a cdec binary, to run side by side")
    parser.add_argument("--moses2", type=_absolute, help="a Moses2 binary, to run side by side")
    parser.add_argument("--moses-ini", type=_absolute, help="the fixed model with binarised files")
    parser.add_argument("--spacy", type=_absolute, help="a Python with spaCy, to parse for labels")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.shared, arguments.work, arguments.baseline)

    report("work", "measured", "peer")
    report("---", "---", "---")
    for part in arguments.only:
        if part == "search":
            search.run(bench, search.Peers(arguments.cdec, arguments.moses2, arguments.moses_ini))
        elif part == "labels":
            labels.run(bench, arguments.spacy)
        else:
            PARTS[part](bench, arguments.preset)


def _absolute(path: str) -> Path:
    return Path(path).absolute()


if __name__ == "__main__":
    main()
