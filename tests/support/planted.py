"""Grammars to plant in a corpus. Their words are made up, and no two are spelt alike."""

import math
from random import Random

import chiasm


def _rules(label, *weighted):
    total = sum(weight for _, weight in weighted)
    return [f"[{label}] ||| {r} ||| LogProb={math.log(w / total)}" for r, w in weighted]


def _words(seed, count, share, source=1, target=1):
    """Phrase pairs with these many words a side, whose weights are Zipfian and sum to `share`."""
    random = Random(seed)

    def side(letters, size):
        return " ".join("".join(random.choices(letters, k=5)) for _ in range(size))

    total = sum(1 / rank for rank in range(3, count + 3))
    return [
        (
            f"{side('abcdefghijklm', source)} ||| {side('nopqrstuvwxyz', target)}",
            share / rank / total,
        )
        for rank in range(3, count + 3)
    ]


def _order(labels, order):
    source = " ".join(f"[{label},{n}]" for n, label in enumerate(labels, 1))
    return f"{source} ||| " + " ".join(f"[{labels[int(n) - 1]},{n}]" for n in order)


def _one_label(*rules):
    return _rules("S", (_order("XX", "12"), 3), (_order("XX", "21"), 1)) + _rules("X", *rules)


_BINARY = (_order("XX", "12"), 0.27), (_order("XX", "21"), 0.15)

GRAMMARS = {
    "binary": _one_label(*_BINARY, *_words(1, 60, 0.58)),
    "ternary": _one_label(
        (_order("XX", "12"), 0.1),
        *[(_order("XXX", order), 0.05) for order in ("132", "231", "312", "321")],
        *_words(1, 60, 0.7),
    ),
    "epsilon": _one_label(
        *_BINARY, *_words(1, 60, 0.5), *_words(2, 3, 0.04, 1, 0), *_words(3, 3, 0.04, 0, 1)
    ),
    "phrases": _one_label(
        *_BINARY,
        *_words(1, 40, 0.37),
        *_words(2, 8, 0.07, 2, 1),
        *_words(3, 8, 0.07, 1, 2),
        *_words(4, 8, 0.07, 2, 2),
    ),
    # Subject, verb and object against verb-final order, with adjectives after their nouns.
    "clauses": [
        *_rules("S", (_order("PVP", "132"), 3), (_order("PV", "12"), 1)),
        *_rules("P", (_order("DN", "12"), 4), (_order("PRP", "321"), 1)),
        *_rules("N", (_order("AN", "21"), 0.3), *_words(1, 30, 0.7)),
        *_rules("D", *_words(2, 2, 0.6), *_words(3, 1, 0.4, 1, 0)),
        *_rules("A", *_words(4, 12, 1)),
        *_rules("V", *_words(5, 15, 1)),
        *_rules("R", *_words(6, 4, 1)),
    ],
}


def plant(rules, folder, pairs, seed=0, max_words=20):
    """Writes `source` and `target` in the folder, and returns the derivations."""
    (folder / "planted").write_text("\n".join(rules))
    drawn = chiasm.sample(folder / "planted", 3 * pairs, seed=seed)
    fitting = (
        d for d in drawn if all(0 < len(d.words(s)) <= max_words for s in ("source", "target"))
    )
    derivations = [next(fitting) for _ in range(pairs)]
    for side in "source", "target":
        (folder / side).write_text("".join(" ".join(d.words(side)) + "\n" for d in derivations))
    return derivations


def link_f1(path, derivations):
    lines = path.read_text().splitlines()
    found = {(n, link) for n, line in enumerate(lines) for link in line.split()}
    true = {(n, f"{i}-{j}") for n, d in enumerate(derivations) for i, j in d.links()}
    return 2 * len(found & true) / (len(found) + len(true))


def share_parsed(grammar, derivations):
    parser = chiasm.Translator.from_grammar(grammar)
    pairs = [(" ".join(d.words("source")), " ".join(d.words("target"))) for d in derivations]
    return sum(parser.parse(*pair).reachable for pair in pairs) / len(pairs)
