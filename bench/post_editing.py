"""Simulated post-editing: translate a sentence, add its reference with `update`, and go on.

Prints BLEU for each quarter of the text, beside that of the model with no updates. A sentence is
always translated before its reference is seen. The model's folder is copied, not changed.
"""

import argparse
import shutil
import time
from itertools import islice, pairwise
from tempfile import TemporaryDirectory

from sacrebleu import corpus_bleu

import chiasm
from chiasm.base.files import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "model", "source", "reference":
        parser.add_argument(name)
    parser.add_argument("--lines", type=int, default=400)
    arguments = parser.parse_args()
    sources, references = (
        list(islice(read_lines(path), arguments.lines))
        for path in (arguments.source, arguments.reference)
    )

    with TemporaryDirectory() as scratch:
        model = chiasm.load(shutil.copytree(arguments.model, f"{scratch}/model"))
        fixed, adapted, seconds = [model.translate(source).text for source in sources], [], 0.0
        for source, reference in zip(sources, references, strict=True):
            adapted.append(model.translate(source).text)
            start = time.process_time()
            model = model.update(source, reference, threads=1)
            seconds += time.process_time() - start

    quarters = pairwise(len(sources) * n // 4 for n in range(5))
    for start, end in *quarters, (0, len(sources)):
        before, after = (
            corpus_bleu(found[start:end], [references[start:end]]).score
            for found in (fixed, adapted)
        )
        print(f"lines {start + 1}-{end}: BLEU {before:.2f} fixed, {after:.2f} updated")
    print(f"{seconds / len(sources):.3f} CPU s for each update")


if __name__ == "__main__":
    main()
