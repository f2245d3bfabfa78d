"""Derivations to draw. The sentences and words here are model-written."""

from chiasm import Derivation, Nonterminal, Rule

AWKWARD = [
    *["<script>alert(1)</script>", "&", "&amp;", '"', "'", "\\", "\\N", "%", "{", "}", "(", ")"],
    *["]]>", "{{7*7}}", "$_^#~", "a--b", "|||", "\\|||", "-LRB-", "\\(", "-RRB(", "(LRB-"],
]
CONTROLS = {"\x00": r"\x00", "\x1b[31m": r"\x1b[31m", "\u202eab": r"\u202eab", "\uffff": r"\uffff"}
SCRIPTS = {
    "latin": "I , WWWWWW mammal Donaudampfschifffahrt OÙ l' 1999 @ ( déjà ŒUVRE nondoubled",
    "chinese": "我 中华人民共和国 不 想 。 ， カタカナ 한국어 👩‍👩‍👧",
    "arabic": "لم يقرأ الولد المستشفيات شمس ، سس ض في ب",
    "hebrew": "לא שלום הילדים ממשלה , ספר",
    "other": "щи ЖЁЛТЫЙ защищающихся Ωμέγα नहीं विश्वविद्यालय மொழிபெயர்ப்பு ภาษาไทย ქართული አማርኛ",
}


def rule(label, source, target, links=()):
    """A number in a side stands for that nonterminal, labelled X unless given as (label, n)."""

    def symbol(item):
        if isinstance(item, str):
            return item
        return Nonterminal("X", item) if isinstance(item, int) else Nonterminal(*item)

    return Rule(label, tuple(map(symbol, source)), tuple(map(symbol, target)), links=tuple(links))


def glued(pieces):
    tree = Derivation(rule("S", [0], [0]), pieces[0].span, (pieces[0],))
    for piece in pieces[1:]:
        slots = [("S", 0), 1]
        tree = Derivation(rule("S", slots, slots), (0, piece.span[1]), (tree, piece))
    return tree


def copying(words):
    return glued([Derivation(rule("X", [w], [w]), (i, i + 1)) for i, w in enumerate(words)])


def negation():
    """elle ne veut pas → she does not want: a gapped rule, an insertion and glue."""
    does = Derivation(rule("X", [], ["does"]), (1, 1))
    want = Derivation(rule("X", ["veut"], ["want"]), (2, 3))
    gapped = rule("X", ["ne", 0, "pas"], ["not", 0], [(0, 0), (2, 0)])
    she = Derivation(rule("X", ["elle"], ["she"]), (0, 1))
    return glued([she, does, Derivation(gapped, (1, 4), (want,))])


def random_derivation(rng, size, sources, targets, start=0):
    """Of `size` source words, with any reordering, ε on either side and long labels."""
    cuts = sorted(rng.sample(range(1, size), min(size - 1, rng.randint(1, 3)))) if size > 1 else []
    source, children = [], []
    for left, right in zip([0, *cuts], [*cuts, size], strict=True):
        if right - left > 1 or (cuts and rng.random() < 0.5):
            children.append(random_derivation(rng, right - left, sources, targets, start + left))
            source.append((children[-1].label, len(children) - 1))
        elif size:
            source.append(rng.choice(sources))
    if size and rng.random() < 0.1:
        children.append(random_derivation(rng, 0, sources, targets, start + size))
        source.append((children[-1].label, len(children) - 1))
    target = [s for s in source if isinstance(s, tuple)]
    target += rng.choices(targets, k=rng.randint(size == 0, 2))
    rng.shuffle(target)
    label = rng.choice(["X", "X", "NP", "WHADVP+SBAR"])
    return Derivation(rule(label, source, target), (start, start + size), tuple(children))
