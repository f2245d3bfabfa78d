"""Random aligned corpora, and their rules by Chiang's definition."""

from itertools import combinations

from chiasm.grammar.extract.bitext import Limits


def random_corpus(rng):
    """Few words, so that rules repeat, with links near the diagonal and some far from it."""
    corpus = []
    for _ in range(rng.randint(1, 5)):
        source = rng.choices("abc", k=rng.randint(1, 7))
        target = rng.choices("xyz", k=max(1, len(source) + rng.randint(-2, 1)))
        near = (i + rng.choice([-1, 0, 0, 0, 1]) for i in range(len(source)))
        links = {(i, j % len(target)) for i, j in enumerate(near) if rng.random() < 0.8}
        if rng.random() < 0.4:
            links.add((rng.randrange(len(source)), rng.randrange(len(target))))
        corpus.append((source, target, sorted(links)))
    return corpus


def as_text(corpus):
    rows = [(s, t, [f"{i}-{j}" for i, j in links]) for s, t, links in corpus]
    return ["".join(" ".join(row[side]) + "\n" for row in rows) for side in range(3)]


def random_limits(rng):
    span, symbols = rng.choice([2, 3, 5, 10, 10]), rng.choice([2, 3, 5, 5, 7])
    return Limits(span, symbols, rng.choice([0, 1, 2, 2, 2]), tight=rng.random() < 0.5)


def as_options(limits):
    sizes = "--max-span", limits.max_span, "--max-symbols", limits.max_symbols
    return [*sizes, "--max-nonterminals", limits.max_nonterminals, *["--tight"] * limits.tight]


def phrase_pairs(source, target, links, limits):
    def spans(words, linked):
        for start, end in combinations(range(len(words) + 1), 2):
            if end - start <= limits.max_span and (not limits.tight or {start, end - 1} <= linked):
                yield range(start, end)

    return [
        (f, e)
        for f in spans(source, {i for i, _ in links})
        for e in spans(target, {j for _, j in links})
        if any(i in f for i, _ in links) and all((i in f) == (j in e) for i, j in links)
    ]


def spell(words, span, gaps):
    """A side of a rule, and the positions of its words."""
    kept = tuple(i for i in span if not any(i in gap for gap in gaps))
    symbols = {i: words[i] for i in kept} | {g[0]: f"[X,{n}]" for n, g in enumerate(gaps, 1)}
    return " ".join(symbols[i] for i in sorted(symbols)), kept


def rule_uses(source, target, links, limits):
    phrases = phrase_pairs(source, target, links, limits)
    for f, e in phrases:
        inner = [(g, h) for g, h in phrases if set(g) < set(f) and set(h) < set(e)]
        for rank in range(limits.max_nonterminals + 1):
            for gaps in combinations(inner, rank):
                if rank == 2 and (
                    gaps[0][0].stop >= gaps[1][0].start or {*gaps[0][1]} & {*gaps[1][1]}
                ):
                    continue
                left, own_source = spell(source, f, [g for g, _ in gaps])
                right, own_target = spell(target, e, [h for _, h in gaps])
                has_link = any(i in own_source for i, _ in links)
                if has_link and len(own_source) + rank <= limits.max_symbols:
                    yield (left, right), own_source, own_target, [e, *(h for _, h in gaps)]
