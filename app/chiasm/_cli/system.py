"""The options that name a translation system."""

from functools import partial, wraps
from inspect import cleandoc
from typing import Any

import click

from chiasm._api.lines import named_files
from chiasm._api.translator import Translator
from chiasm._cli.options import Command
from chiasm._cli.parameters import whole
from chiasm.base.output import require_not_input
from chiasm.decoder.from_files import MAX_SPAN
from chiasm.decoder.system import CYCLE_DEPTH, MAX_CYCLE_DEPTH, MAX_LIMIT, MAX_POP_LIMIT, POP_LIMIT

model = click.option("-m", "--model", metavar="MODEL", help="A folder that `train` wrote.")
_models = click.option(
    "-m", "--model", metavar="MODEL", multiple=True, help="A folder that `train` wrote; may repeat."
)
with_lm = click.option(
    "--with-lm", is_flag=True, help="Add the language model's scores, by cube pruning."
)

GRAMMAR_OPTIONS = {
    "weights": click.option(
        "--weights", metavar="FILE", help="Feature weights: lines of `Name value`."
    ),
    "lm": click.option(
        "--lm", metavar="FILE", multiple=True, help="A language model: ARPA, packed or KenLM."
    ),
    "lm_backend": click.option(
        "--lm-backend",
        type=click.Choice(["chiasm", "kenlm"], case_sensitive=False),
        help="What queries an ARPA file.  [default: chiasm]",
    ),
    "goal": click.option("--goal", metavar="LABEL", help="The root's label.  [default: S]"),
    "glue": click.option(
        "--glue/--no-glue",
        default=None,
        help="Join spans of any label from left to right.  "
        "[default: if no rule rewrites the goal, or `extract` labelled the grammar]",
    ),
    "pass_through": click.option(
        "--pass-through/--no-pass-through",
        default=None,
        help="Let any word be copied.  [default: if no rule rewrites the goal]",
    ),
    "max_span": click.option(
        "--max-span",
        type=whole(0, MAX_LIMIT),
        metavar="N",
        help="Words that a rule may cover; 0 for any.  "
        f"[default: {MAX_SPAN} if no rule rewrites the goal]",
    ),
    "table_limit": click.option(
        "--table-limit",
        type=whole(0, MAX_LIMIT),
        metavar="N",
        help="Rules kept for one source side.  [default: all]",
    ),
    "grammar_format": click.option(
        "--grammar-format",
        type=click.Choice(["cdec", "joshua", "moses"], case_sensitive=False),
        help="The grammar's syntax.  [default: cdec, unless the rules or weights show another]",
    ),
}

_ONE_SYSTEM = (
    "Name the system by -m, --grammar or --config. The options from --lm to --grammar-format are "
    "for --grammar."
)
_OPTIONS = [
    click.option(
        "--grammar",
        metavar="FILE",
        multiple=True,
        help="A text or packed grammar, for tokenised input; may repeat.",
    ),
    click.option("--config", metavar="FILE", help="A cdec.ini, joshua.config or moses.ini."),
    *GRAMMAR_OPTIONS.values(),
    click.option(
        "--pop-limit",
        type=whole(0, MAX_POP_LIMIT),
        metavar="N",
        help="Hypotheses tried for each node; 0 for an exact search.  "
        f"[default: the model's or configuration's own, or {POP_LIMIT}]",
    ),
    click.option(
        "--cycle-depth",
        type=whole(0, MAX_CYCLE_DEPTH),
        metavar="N",
        help=f"Times that a cycle of rules is unrolled.  [default: {CYCLE_DEPTH}]",
    ),
]


def options(command: Command, repeats: bool = False) -> Command:
    """Gives the command a `translator` in place of these options; `translators` if -m `repeats`."""

    @wraps(command)
    def with_translator(
        model: Any,
        grammar: tuple[str, ...],
        config: str | None,
        pop_limit: int | None,
        cycle_depth: int | None,
        **others: Any,
    ) -> None:
        given = {name: others.pop(name) for name in GRAMMAR_OPTIONS}
        given = {name: value for name, value in given.items() if value not in (None, ())}
        opened = [
            _open(m, grammar, config, given) for m in (model if repeats and model else [model])
        ]
        if (pop_limit, cycle_depth) != (None, None):
            opened = [t.with_options(pop_limit=pop_limit, cycle_depth=cycle_depth) for t in opened]
        require_not_input(others.get("output") or "-", *named_files(opened[0]))
        click.get_current_context().ensure_object(list).extend(opened)  # See `__main__.run`.
        command(**others, **({"translators": opened} if repeats else {"translator": opened[0]}))

    with_translator.__doc__ = f"{cleandoc(command.__doc__ or '')}\n\n{_ONE_SYSTEM}"
    for option in reversed([_models if repeats else model, *_OPTIONS]):
        with_translator = option(with_translator)
    return with_translator


def glossary(command: Command) -> Command:
    """Goes below `options`, and gives the glossary to its `translator` or `translators`."""

    @click.option("--glossary", metavar="FILE", help="Terms and their translations: TSV, CSV, TBX.")
    @wraps(command)
    def with_glossary(glossary: str | None, **others: Any) -> None:
        given = partial(Translator.with_options, glossary=glossary, encoding=others["encoding"])
        if glossary is not None and "translator" in others:
            others["translator"] = given(others["translator"])
        elif glossary is not None:
            others["translators"] = [*map(given, others["translators"])]
        command(**others)

    return with_glossary


def _open(
    model: str | None, grammars: tuple[str, ...], config: str | None, given: dict[str, Any]
) -> Translator:
    if sum(map(bool, (model, grammars, config))) != 1:
        raise click.UsageError("Name one system: -m MODEL, --grammar FILE or --config FILE.")
    if config:
        _allow_only(given, {"weights", "lm_backend"}, "--config")
        return Translator.from_config(config, **given)
    if not model:
        return Translator.from_grammar(grammars, **given)
    from chiasm._api.model import load
    from chiasm.decoder.features.weights import read_weights

    _allow_only(given, {"weights"}, "-m")
    weights = given.get("weights")
    return load(model).with_options(weights=read_weights(weights)) if weights else load(model)


def _allow_only(given: dict[str, Any], allowed: set[str], system: str) -> None:
    if others := given.keys() - allowed:
        name = min(others).replace("_", "-")
        raise click.UsageError(f"--{name} goes with --grammar, not {system}.")
