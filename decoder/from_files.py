"""A system from grammar, weight and language model files, with cdec's conventions."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from chiasm._native import RuleTable
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.decoder import system
from chiasm.decoder.features.weights import BUILT_IN, DEFAULT_WEIGHTS, read_weights
from chiasm.decoder.rule_makers import PassThrough
from chiasm.decoder.system import Grammar, Lm, System, require_few
from chiasm.grammar.queries import rewrites, uses_markers
from chiasm.grammar.table import DENSE_PREFIXES, Dialect, SyntaxName, load_grammar
from chiasm.lm.models import Backend, load_lm
from chiasm.text.encoded import spellings

MAX_SPAN = 10

# Below that of any rule that a corpus could teach, so that only unknown words are copied.
_COPY_LOG_PROBABILITY = -30.0


def system_from_files(
    grammars: Sequence[StrPath],
    weights: StrPath | Mapping[str, float] | None = None,
    lms: Sequence[StrPath] = (),
    *,
    goal: str = "S",
    glue: bool | None = None,
    pass_through: bool | None = None,
    max_span: int | None = None,
    table_limit: int | None = None,
    grammar_format: SyntaxName | None = None,
    lm_backend: Backend | None = None,
) -> System:
    """Grammars with rules for the goal stand alone; others get glue, pass-through and a limit."""
    require_few("The system", {"grammars": len(grammars), "language models": len(lms)})
    given = weights if weights is None or isinstance(weights, Mapping) else read_weights(weights)
    dialect = Dialect(grammar_format or _implied_syntax(given or ()))
    tables = [load_grammar(path, dialect) for path in grammars]
    for path, table in zip(grammars, tables, strict=True):
        if not len(table):
            log.warning(f"{name_of(path)} has no rules.")
    goal = goal.removeprefix("[").removesuffix("]")
    features = [name for table in tables for name in spellings(table.names.features)]
    # In a grammar that `extract` has labelled, S is only a clause, which glue must not make.
    is_labelled = "LabelsGivenEF" in features
    if is_labelled and goal == "S" and glue is not False:
        goal = "GOAL"
    is_whole = any(rewrites(table, goal) for table in tables)
    if glue is None:  # A grammar with none of these more likely has its goal under another name.
        glue = not is_whole and (is_labelled or any(rewrites(t, "X") or not len(t) for t in tables))
    pass_through = not is_whole if pass_through is None else pass_through
    if not (is_whole or glue):
        raise no_goal(goal, grammars, tables, "Name one with --goal, or give --glue to join them.")
    if max_span is None and not is_whole:
        max_span = MAX_SPAN
    limited = [Grammar(table, max_span, table_limit=table_limit) for table in tables]
    labels = dict.fromkeys(["X", *(label for grammar in limited for label in grammar.labels)])

    names = ["LanguageModel" + (f"_{number}" if number else "") for number in range(len(lms))]
    models = [Lm(load_lm(p, lm_backend), n, f"{n}_OOV") for p, n in zip(lms, names, strict=True)]
    if given is None:
        given = default_weights(features, names)
    else:
        _check_names(given, [*features, *names, *BUILT_IN], names)
    return System(
        limited + ([system.glue(goal, labels)] if glue else []),
        given,
        models,
        pass_through=PassThrough() if pass_through else None,
        goal=goal,
        markers=any(map(uses_markers, tables)),
    )


def _implied_syntax(weights: Collection[str]) -> SyntaxName | None:
    """A Joshua grammar looks like cdec's, but its weights have other names."""
    named = {s for s, prefix in DENSE_PREFIXES.items() for w in weights if w.startswith(prefix)}
    return "joshua" if named == {"joshua"} else None


def default_weights(
    features: Iterable[str], lm_names: Sequence[str], remedy: str = "Use --weights."
) -> dict[str, float]:
    features = list(dict.fromkeys(features))
    if strange := [name for name in features if name not in DEFAULT_WEIGHTS]:
        log.warning(f"With no weights given, these weigh 0: {_some(strange)}. {remedy}")
    wanted = [*features, *BUILT_IN]
    weights = {name: DEFAULT_WEIGHTS.get(name, 0.0) for name in wanted}
    if not lm_names:
        weights["WordPenalty"] = 0.0
    if "LogProb" in features:
        weights["PassThrough"] = _COPY_LOG_PROBABILITY
    for name in lm_names:
        weights[name] = DEFAULT_WEIGHTS["LanguageModel"] / len(lm_names)
        weights[f"{name}_OOV"] = DEFAULT_WEIGHTS["LanguageModel_OOV"] / len(lm_names)
    return weights


def _check_names(weights: Mapping[str, float], features: list[str], lms: list[str]) -> None:
    if not weights:
        log.warning("The weights are empty, so every derivation scores 0.")
        return
    unused = {name.casefold(): name for name in weights.keys() - features}
    for feature in features:
        if feature not in weights and (near := unused.pop(feature.casefold(), None)):
            log.warning(f"The weight {near} is not used: the feature is spelt {feature}.")
        elif feature not in weights and feature in lms:
            log.warning(f"The weights do not name {feature}, so that language model weighs 0.")


def no_goal(
    goal: str, paths: Sequence[StrPath], tables: Sequence[RuleTable], remedy: str
) -> InputError:
    labels = dict.fromkeys(label for table in tables for label in Grammar(table).labels)
    return InputError(
        f"{', '.join(map(name_of, paths))}: no rule rewrites the goal [{goal}]. The labels are: "
        f"{_some(list(labels)) or 'none'}. {remedy}"
    )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
