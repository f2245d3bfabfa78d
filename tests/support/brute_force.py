"""Random grammars and lattices, and their derivations, found by trying every split of the words.

A rule's side is a tuple of words and (label, number) pairs. Nothing here imports chiasm.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import islice, product

SOURCE_WORDS, TARGET_WORDS = "pqr", "abcdz"
MOST_TREES = 300


class TooMany(Exception):
    pass


@dataclass(frozen=True)
class Rule:
    lhs: str
    source: tuple
    target: tuple
    features: tuple = ()

    def __str__(self):
        sides = (
            " ".join(s if isinstance(s, str) else f"[{s[0]},{s[1] + 1}]" for s in side)
            for side in (self.source, self.target)
        )
        return " ||| ".join([f"[{self.lhs}]", *sides])


@dataclass(frozen=True)
class Tree:
    rule: Rule
    children: tuple

    def rules(self):
        return [self.rule, *(rule for child in self.children for rule in child.rules())]

    def leaves(self, side, address=()):
        """Each word with the address of the node that holds it."""
        for symbol in getattr(self.rule, side):
            if isinstance(symbol, str):
                yield symbol, address
            else:
                yield from self.children[symbol[1]].leaves(side, (*address, symbol[1]))

    def words(self, side):
        return tuple(word for word, _ in self.leaves(side))

    def links(self):
        pairs = product(enumerate(self.leaves("source")), enumerate(self.leaves("target")))
        return [(i, j) for (i, (_, one)), (j, (_, other)) in pairs if one == other]

    def features(self):
        total = Counter(WordPenalty=-len(self.words("target")) / math.log(10))
        for rule in self.rules():
            total.update(dict(rule.features))
        return total


def nonterminals(side):
    return [symbol for symbol in side if not isinstance(symbol, str)]


def grammar_text(rules):
    return "".join(f"{r} ||| {' '.join(f'{n}={v}' for n, v in r.features)}\n" for r in rules)


def eighths(rng):
    """Numbers that add up exactly, and often tie."""
    return rng.randint(-12, 8) / 8


def random_rule(rng, lhs, labels, source_words, target_words):
    source = [*labels, *rng.choices(SOURCE_WORDS, k=source_words)]
    rng.shuffle(source)
    numbers = iter(range(len(labels)))
    source = [s if s in SOURCE_WORDS else (s, next(numbers)) for s in source]
    target = [*nonterminals(source), *rng.choices(TARGET_WORDS, k=target_words)]
    rng.shuffle(target)
    return Rule(lhs, tuple(source), tuple(target), (("F", eighths(rng)), ("G", eighths(rng))))


def hiero_grammar(rng):
    """Rules for X with a source word each. They need `glue_and_copying`."""
    ranks = [0] * rng.randint(3, 6) + rng.choices([1, 2], k=rng.randint(2, 8))
    return [random_rule(rng, "X", "X" * n, rng.choice([1, 1, 2]), rng.randint(1, 3)) for n in ranks]


def glue_and_copying():
    first, only, second = ("S", 0), ("X", 0), ("X", 1)
    return [
        Rule("S", (only,), (only,)),
        Rule("S", (first, second), (first, second), (("Glue", 1),)),
        *(Rule("X", (word,), (word,), (("PassThrough", 1),)) for word in SOURCE_WORDS),
    ]


def any_grammar(rng, insertion_cycles=False):
    """ε on either side, unary chains and ranks up to 4.

    A rule with no source word uses only earlier labels, so that nothing cycles. With
    `insertion_cycles`, that holds only for unary rules with no word at all.
    """
    labels, rules = ["A", "B", "C", "S"], []
    for place, lhs in enumerate(labels):
        for rank in [0, 0, *rng.choices([1, 1, 2, 2, 3, 4], k=rng.randint(1, 4))]:
            source, target = rng.choice([0, 0, 1, 1, 1, 2]), rng.choice([0, 0, 1, 1, 2, 3])
            is_free = source or (insertion_cycles and (target or rank > 1))
            allowed = labels if is_free else labels[:place]
            if allowed if rank else source + target:
                rules.append(random_rule(rng, lhs, rng.choices(allowed, k=rank), source, target))
    return rules


def random_tree(rng, rules, label, depth=3):
    """None if the draw runs out of depth."""
    options = [r for r in rules if r.lhs == label and (depth or not nonterminals(r.source))]
    if not options:
        return None
    rule = rng.choice(options)
    children = [random_tree(rng, rules, name, depth - 1) for name, _ in nonterminals(rule.source)]
    return Tree(rule, tuple(children)) if all(children) else None


def random_lattice(rng, words):
    """The sentence and a few more arcs. A node is a list of (word, score, jump)."""
    nodes = [[(word, eighths(rng), 1)] for word in words]
    for start in rng.choices(range(len(words)), k=3):
        word = rng.choice([*SOURCE_WORDS, "*EPS*"])
        nodes[start].append((word, eighths(rng), rng.randint(1, min(2, len(words) - start))))
    return nodes


def plf(nodes):
    return repr(tuple(map(tuple, nodes)))


def paths(nodes):
    """The words of each path through a lattice, and the sum of its scores."""
    if not nodes:
        return [((), 0)]
    return [
        ((word,) * (word != "*EPS*") + rest, score + more)
        for word, score, jump in nodes[0]
        for rest, more in paths(nodes[jump:])
    ]


def splits(side, words):
    """Each way to share out the words: what every nonterminal gets, by its number."""
    if words is None:
        yield {number: None for _, number in nonterminals(side)}
    elif not side:
        if not words:
            yield {}
    elif isinstance(side[0], str):
        if words[:1] == side[:1]:
            yield from splits(side[1:], words[1:])
    else:
        for size in range(len(words) + 1):
            for rest in splits(side[1:], words[size:]):
                yield {side[0][1]: words[:size], **rest}


def derivations(rules, source, target=None, max_span=math.inf):
    """Every tree from S with these words. `max_span` bounds the rules for X."""

    @cache
    def trees(label, source, target):
        found = list(islice(expansions(label, source, target), MOST_TREES + 1))
        if len(found) > MOST_TREES:
            raise TooMany
        return found

    def expansions(label, source, target):
        for rule in rules:
            if rule.lhs != label or (label == "X" and len(source) > max_span):
                continue
            for sources, targets in product(
                splits(rule.source, source), splits(rule.target, target)
            ):
                parts = [(name, sources[n], targets[n]) for name, n in nonterminals(rule.source)]
                if not any(map(is_barren, parts)):
                    for children in product(*(trees(*part) for part in parts)):
                        yield Tree(rule, children)

    def is_barren(part):
        _, source, target = part
        return not source and (target == () or not has_insertions)

    has_insertions = any(not rule.source for rule in rules)
    return trees("S", tuple(source), None if target is None else tuple(target))
