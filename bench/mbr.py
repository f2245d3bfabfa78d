"""The BLEU of minimum Bayes risk decoding at each sharpness, on a tokenised development set."""

import argparse
from collections import defaultdict

import numpy as np

import chiasm
from chiasm.base.files import read_lines
from chiasm.decoder.search.mbr import LIST_SIZE, expected_bleu

SHARPNESSES = 0.25, 0.5, 1, 2, 4, 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "model", "source", "reference":
        parser.add_argument(name)
    arguments = parser.parse_args()
    model, chosen = chiasm.load(arguments.model), defaultdict(list)
    for line in read_lines(arguments.source):
        found = model.nbest(line, LIST_SIZE, unique=True)
        words, scores = [t.target_words for t in found], [t.score for t in found]
        chosen["Viterbi"].append(found[0].text)
        for sharpness in SHARPNESSES:
            best = found[np.argmax(expected_bleu(words, scores, sharpness))]
            chosen[f"sharpness {sharpness}"].append(best.text)
    references = [list(read_lines(arguments.reference))]
    for name, texts in chosen.items():
        print(f"{name:15} {chiasm.evaluate(texts, references, tokenize='none').bleu:.2f}")


if __name__ == "__main__":
    main()
