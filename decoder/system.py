"""A system's grammars, language models, weights and search limits."""

import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Literal

from chiasm._native import LanguageModel, RuleSource
from chiasm.base.errors import InputError
from chiasm.decoder.features.faithfulness import Faithfulness
from chiasm.decoder.features.functions import FeatureFunction
from chiasm.decoder.features.sequences import Units
from chiasm.decoder.features.weights import require_finite
from chiasm.decoder.rule_makers import PassThrough, RuleMaker
from chiasm.grammar.extract.index import Index
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.grammar.table import table_of_rules
from chiasm.text.encoded import spellings

RuleFeatures = Callable[[Rule], Mapping[str, float]]
# Takes an input's words, and says whether a grammar or a language model takes part in its search.
Condition = Callable[[Sequence[str]], bool]

POP_LIMIT = 100
CYCLE_DEPTH = 2
MAX_POP_LIMIT = 1_000_000
MAX_CYCLE_DEPTH = 100
MAX_NBEST = 100_000
# For a span limit or a table limit.
MAX_LIMIT = 10**9

_Counted = Literal["grammars", "language models", "features", "copies of one line"]
# Each grammar keeps ids for each language model and each feature, so the cost is the product.
_MOST: dict[_Counted, int] = {
    "grammars": 1000,
    "language models": 100,
    "features": 1000,
    "copies of one line": 1000,
}


@dataclass(frozen=True)
class Count:
    """A feature that counts the rules of some ranks, or their words and sentence markers."""

    name: str
    per_rule: float = 0
    per_target_word: float = 0
    per_source_word: float = 0
    min_rank: int = 0
    max_rank: int = 255


WORD_PENALTY = Count("WordPenalty", per_target_word=-1 / math.log(10))


@dataclass(frozen=True)
class Grammar:
    """A rule source and its limits. An anchored grammar applies only from the first word."""

    rules: RuleSource
    max_span: int | None = None
    anchored: bool = False
    table_limit: int | None = None
    counts: Sequence[Count] = ()
    # Its rules' features have this after their names, and so have weights of their own.
    suffix: str = ""
    # The corpus that the rules are extracted from, if any.
    index: Index | None = None
    condition: Condition | None = None
    # A derivation's rules carry this, to say where they came from.
    origin: str = "grammar"
    # Whether a linked word counts as translated, whatever the system's `faithfulness` has learned.
    trusts_links: bool = False

    @property
    def labels(self) -> list[str]:
        """Those of its rules in the search. An index's other labels are only preferences."""
        return ["X"] if self.index else spellings(self.rules.names.labels)


@dataclass(frozen=True)
class Lm:
    """A language model as features: log10 P times `scale`, and a count of its unknown words."""

    model: LanguageModel
    name: str = "LanguageModel"
    unknown_name: str | None = "LanguageModel_OOV"
    scale: float = 1
    # What its n-grams are made of. See decoder/features/sequences.hpp.
    units: Units = "words"
    condition: Condition | None = None


@dataclass(frozen=True)
class System:
    grammars: Sequence[Grammar]
    weights: Mapping[str, float]
    lms: Sequence[Lm] = ()
    counts: Sequence[Count] = (WORD_PENALTY,)
    pass_through: PassThrough | None = None
    # Further rule makers, by the origin that their rules get.
    rule_makers: Mapping[str, RuleMaker] = field(default_factory=dict)
    rule_features: RuleFeatures | None = None
    features: Sequence[FeatureFunction] = ()
    # What each target word adds to the feature WordBias.
    word_biases: Mapping[str, float] = field(default_factory=dict)
    faithfulness: Faithfulness | None = None
    # None accepts any label over the whole input.
    goal: str | None = "S"
    # Whether the input is wrapped in <s> and </s>.
    markers: bool = False
    # Whether a rule whose source is one nonterminal applies at any span.
    unary_anywhere: bool = True
    # 0 is an exact search.
    pop_limit: int = POP_LIMIT
    # What each doubling of the pop limit adds to the beams of search/beams.hpp. 0 is no beam.
    beam: float = 0.65
    cycle_depth: int = CYCLE_DEPTH

    def __post_init__(self) -> None:
        require_finite(self.weights)
        require_within("pop limit", self.pop_limit, MAX_POP_LIMIT)
        require_within("cycle depth", self.cycle_depth, MAX_CYCLE_DEPTH)
        require_few(
            "The system", {"grammars": len(self.grammars), "language models": len(self.lms)}
        )
        for grammar in self.grammars:
            require_within("span limit", grammar.max_span or 0, MAX_LIMIT)
            require_within("table limit", grammar.table_limit or 0, MAX_LIMIT)

    def without(self, conditions: Container[Condition | None]) -> "System":
        """The system without the parts that have these conditions. The rest have none."""
        grammars = [
            replace(g, condition=None) for g in self.grammars if g.condition not in conditions
        ]
        lms = [replace(lm, condition=None) for lm in self.lms if lm.condition not in conditions]
        return replace(self, grammars=grammars, lms=lms)

    @property
    def indexes(self) -> list[Index]:
        """The corpora that its grammars are extracted from."""
        return [grammar.index for grammar in self.grammars if grammar.index]

    @property
    def word_labels(self) -> list[str]:
        """The labels under which a rule for single words can join any derivation."""
        if self.pass_through:
            return list(self.pass_through.labels)
        return sorted({label for g in self.grammars if not g.anchored for label in g.labels})

    def covers(self, words: Sequence[str]) -> bool:
        """Whether some grammar has a rule whose source is just these words."""
        return any(grammar.rules.covers(words) for grammar in self.grammars)


def require_few(where: str, counts: Mapping[_Counted, int]) -> None:
    """Checks the counts against their limits. Call it before opening the files."""
    for what, count in counts.items():
        if count > _MOST[what]:
            raise InputError(
                f"{where} has {count:,} {what}, past the limit of {_MOST[what]:,}. "
                "Look for repeated settings."
            )


def require_within(name: str, value: int, most: int) -> None:
    if not isinstance(value, Integral) or not 0 <= value <= most:
        raise InputError(f"The {name} is {value!r}. Give a whole number from 0 to {most:,}.")


def glue(goal: str = "S", labels: Iterable[str] = ("X",)) -> Grammar:
    """cdec's glue, which joins translated pieces with these labels from left to right."""
    rules = []
    for label in labels:
        first, both = (Nonterminal(label, 0),), (Nonterminal(goal, 0), Nonterminal(label, 1))
        rules += [Rule(goal, first, first)] * (label != goal)
        rules.append(Rule(goal, both, both, {"Glue": 1}))
    return Grammar(table_of_rules(rules), anchored=True)
