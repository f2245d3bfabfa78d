"""Why a sentence was not translated as wanted: the verdict, as data and as prose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from chiasm._explain.obstacles import Obstacle
from chiasm._explain.remedy import Remedy
from chiasm._translate.translation import Translation
from chiasm.view.brackets import brackets
from chiasm.view.columns import columns
from chiasm.view.features import meaning

Kind = Literal["produced", "unreachable", "model", "search", "overruled"]
Limit = Literal["table_limit", "max_span", "shortlist"]

KINDS: dict[Kind, str] = {
    "produced": "already produced",
    "unreachable": "unreachable",
    "model": "the model prefers another",
    "search": "the search lost it",
    "overruled": "overruled",
}
LIMITS: dict[Limit, str] = {
    "table_limit": "the table limit",
    "max_span": "the span limit",
    "shortlist": "the length of the n-best list",
}
CAUSES = {
    ("source", "unknown"): "not in the grammar",
    ("source", "no_rule"): "no rule turns this into wanted words here",
    ("target", "unknown"): "not in the grammar",
    ("target", "no_rule"): "no rule for this source gives this",
    ("target", "cut"): "only a rule past the table or span limit gives this",
    ("target", "misplaced"): "rules give this, but not here",
}
WIDEST_TRIED_POP_LIMIT = 10_000
# Scores are sums of single-precision values.
TIE = 1e-4
# The least amount that a verdict shows.
_SHOWN = 1e-3


@dataclass(frozen=True)
class Difference:
    """A feature's two values. `lead` is what it adds to the wanted translation's lead."""

    feature: str
    weight: float
    wanted: float
    rival: float
    lead: float


@dataclass(frozen=True)
class Explanation:
    """`output` is what the system gives, and `wanted` the best derivation of the wanted words.

    `rival` is what `wanted` is compared with: the output, or if a search with `pop_limit`
    beats both, what that finds. For `search`, `pop_limit` finds the wanted translation, and is None
    if none up to 10,000 does. `limits` are those to blame: a translation that is `unreachable`
    would not be without them, and the `search` may have lost one to the n-best list.
    `remedies` is None unless they were asked for.
    """

    kind: Kind
    source_words: Sequence[str]
    wanted_words: Sequence[str]
    output: Translation
    wanted: Translation | None = None
    rival: Translation | None = None
    differences: Sequence[Difference] = ()
    pop_limit: int | None = None
    limits: Sequence[Limit] = ()
    obstacles: Sequence[Obstacle] = ()
    # What overruled the wanted translation.
    _reason: str = field(default="", repr=False)
    remedies: Sequence[Remedy] | None = field(default=None, kw_only=True)

    @property
    def verdict(self) -> str:
        """The finding, in a few sentences."""
        return f"{self._finding()} {self._support()}".strip()

    def _support(self) -> str:
        root = self.output.derivation
        words = ", ".join(map(repr, root._words_from("network"))) if root else ""
        return words and f"In the output, only the Transformer supports {words}."

    def _finding(self) -> str:
        if self.kind == "produced":
            return "The system already gives this translation."
        if self.kind == "overruled":
            return f"It is overruled. {self._reason}"
        if self.wanted is None or self.rival is None:
            return f"The grammar cannot reach it. {self._why_unreachable()}"
        margin = abs(self.wanted.score - self.rival.score)
        if self.kind == "search":
            lead = f"it scores {_amount(margin)} above what was found"
            return f"The search lost it: {lead}. {self._how_to_find()}"
        if margin <= TIE:
            return "The model scores another translation just as high, and the tie went to that."
        found = f" It takes a pop limit of {self.pop_limit} to find that one."
        return f"The model prefers another, by {_amount(margin)}.{found if self.pop_limit else ''}"

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "verdict": self.verdict,
            "source_words": list(self.source_words),
            "wanted_words": list(self.wanted_words),
            "output": self.output.to_json(),
            "wanted": self.wanted.to_json() if self.wanted else None,
            "rival": self.rival.to_json() if self.rival else None,
            "differences": list(map(asdict, self.differences)),
            "pop_limit": self.pop_limit,
            "limits": list(self.limits),
            "obstacles": [
                {"side": o.side, "span": [*o.span], "words": [*o.words], "cause": o.cause}
                | {"reason": CAUSES[o.side, o.cause]}
                for o in self.obstacles
            ],
        } | ({} if self.remedies is None else {"remedies": [r.to_json() for r in self.remedies]})

    def __str__(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _how_to_find(self) -> str:
        if self.pop_limit:
            return f"A pop limit of {self.pop_limit} finds it."
        if self.limits:
            return "Before rescoring it ranks too low for the n-best list, at any pop limit."
        return f"No pop limit up to {WIDEST_TRIED_POP_LIMIT:,} finds it."

    def _why_unreachable(self) -> str:
        if self.limits:
            return f"It needs rules past {' and '.join(LIMITS[limit] for limit in self.limits)}."
        if count := sum(len(obstacle.words) for obstacle in self.obstacles):
            return f"The closest derivation leaves out {count} word{'s' * (count > 1)}."
        return "Rules cover every word, but do not join the pieces under the goal."

    def _paragraphs(self) -> Iterator[str]:
        yield self.verdict
        sentences = [
            ("source", self._marked("source", self.source_words)),
            ("wanted", self._marked("target", self.wanted_words)),
            ("output", " ".join(self.output.target_words)),
        ]
        other = "output"
        if self.rival and self.rival.target_words != self.output.target_words:
            sentences.append((other := "rival", " ".join(self.rival.target_words)))
        yield columns(sentences, "<<")
        found = ("wanted", self.wanted), (other, self.rival or self.output)
        trees = [(name, own.derivation) for name, own in found if own and own.derivation]
        rules = (node.rule for _, root in trees for node in root.walk())
        if any(rule._stored and rule._stored.lhs != rule.lhs for rule in rules):
            yield columns([(name, brackets(root, "target")) for name, root in trees], "<<")
        if self.obstacles:
            yield columns(list(map(_obstacle_row, self.obstacles)), "<<<<")
        if self.differences:
            headings = "feature", "weight", "wanted", other, "lead", ""
            yield columns([headings, *map(_difference_row, self.differences)], "<>>>><")
        if self.remedies:
            yield "Each of these was tried, and gives the wanted translation:"
            yield from map(str, self.remedies)
        elif self.remedies is not None and self.kind != "produced":
            yield "No small change gives it. Add rules for these words to the grammar."

    def _marked(self, side: str, words: Sequence[str]) -> str:
        words = list(words)
        for start, end in (o.span for o in self.obstacles if o.side == side):
            words[start] = f"⟦{words[start]}"
            words[end - 1] += "⟧"
        return " ".join(words)


def _amount(score: float) -> str:
    return f"{score:.3f}" if score >= _SHOWN else f"less than {_SHOWN}"


def _difference_row(d: Difference) -> tuple[str, ...]:
    values = (f"{value:.3f}" for value in (d.weight, d.wanted, d.rival))
    return d.feature, *values, f"{d.lead:+.3f}", meaning(d.feature)


def _obstacle_row(obstacle: Obstacle) -> tuple[str, ...]:
    side, (start, end) = obstacle.side, obstacle.span
    name = "wanted" if side == "target" else side
    return name, f"{start}-{end}", " ".join(obstacle.words), CAUSES[side, obstacle.cause]


def differences(
    wanted: Translation, rival: Translation, weights: Mapping[str, float]
) -> list[Difference]:
    """The features that differ, with the one that matters most first."""
    found = []
    for name in sorted({*wanted.features, *rival.features}):
        ours, theirs = wanted.features.get(name, 0.0), rival.features.get(name, 0.0)
        if abs(ours - theirs) > TIE:
            weight = weights.get(name, 0.0)
            found.append(Difference(name, weight, ours, theirs, weight * (ours - theirs)))
    return sorted(found, key=lambda difference: -abs(difference.lead))
