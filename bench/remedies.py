"""How often `explain` offers a remedy other than the correction, and what it does to other lines.

Usage: python bench/remedies.py MODEL SOURCE REFERENCE [STEP]
It takes every STEP-th line. The model must hold its development set.
"""

import re
import sys
from collections import Counter

import chiasm
from chiasm.base.files import read_matching


def main(path: str, source: str, reference: str, step: str = "5") -> None:
    model = chiasm.load(path)
    pairs = list(zip(*read_matching(source, reference), strict=True))[:: int(step)]
    # One adviser translates the development set once, for all the trials.
    adviser, offered, harmless = model._adviser(), Counter(), Counter()
    wrong = [(why, *pair) for pair in pairs if (why := model.explain(*pair)).kind != "produced"]
    for why, *pair in wrong:
        remedies = adviser.advised(why, *pair, None).remedies
        for counts, chosen in (offered, remedies), (harmless, filter(is_harmless, remedies)):
            kinds = {remedy.kind for remedy in chosen}
            counts.update([*kinds, *["any other"] * bool(kinds - {"correction"})])
    print(f"{len(wrong)} of {len(pairs)} are wrong: {Counter(why.kind for why, *_ in wrong)}")
    for kind, count in offered.most_common():
        print(f"{kind:12} {count:4} {count / len(wrong):6.1%}, harmless in {harmless[kind]}")


def is_harmless(remedy: chiasm.Remedy) -> bool:
    """Whether chrF does not fall in its trial. A removal and a correction have no trial."""
    scores = re.search(r"from (\S+) to (\S+):", remedy.effect or "")
    return not scores or float(scores[2]) >= float(scores[1])


if __name__ == "__main__":
    main(*sys.argv[1:])
