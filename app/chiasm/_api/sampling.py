"""Samples sentence pairs from a grammar."""

from collections.abc import Iterator, Mapping, Sequence

from chiasm.base.files import StrPath, listed
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.features.weights import read_weights, require_finite
from chiasm.decoder.from_files import default_weights, no_goal
from chiasm.decoder.sampling import MAX_RULES, Sampler
from chiasm.decoder.system import require_few
from chiasm.grammar.queries import rewrites
from chiasm.grammar.table import Dialect, SyntaxName, load_grammar
from chiasm.text.encoded import spellings


def sample(
    grammar: StrPath | Sequence[StrPath],
    n: int,
    *,
    weights: StrPath | Mapping[str, float] | None = None,
    goal: str = "S",
    grammar_format: SyntaxName | None = None,
    max_rules: int = MAX_RULES,
    seed: int = 0,
) -> Iterator[Derivation]:
    """Draws derivations from the goal down. Their `words` on each side are a sentence pair.

    A rule is chosen in proportion to exp(score), on its own features alone.
    """
    require_few("The system", {"grammars": len(listed(grammar))})
    tables = [load_grammar(path, Dialect(grammar_format)) for path in listed(grammar)]
    if weights is None:
        weights = default_weights((f for t in tables for f in spellings(t.names.features)), [])
    elif not isinstance(weights, Mapping):
        weights = read_weights(weights)
    require_finite(weights)
    goal = goal.removeprefix("[").removesuffix("]")
    if not any(rewrites(table, goal) for table in tables):
        raise no_goal(goal, listed(grammar), tables, "Name one with --goal.")
    return Sampler(tables, weights).draws(goal, n, seed, max_rules)
