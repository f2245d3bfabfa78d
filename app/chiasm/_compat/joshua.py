"""Reads joshua.config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chiasm._compat.joshua_features import Features, kind_and_options, path_of
from chiasm._compat.joshua_text import NBEST_FORMAT, Joshua, TextOptions, Tokens, output_format
from chiasm._compat.peer import (
    CYCLE_DEPTH,
    Listing,
    Peer,
    list_length,
    load_table,
    pipeline_of,
    require_goal,
)
from chiasm._compat.settings import RawLines, Setting, Settings, key_and_value, require_new
from chiasm._native import RuleTable
from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, read_lines
from chiasm.decoder.features.weights import parse_weights
from chiasm.decoder.rule_makers import PassThrough
from chiasm.decoder.system import Grammar, System, require_few
from chiasm.grammar.rule import Marker, Nonterminal, Rule
from chiasm.grammar.table import Dialect, dense_names, table_of_rules
from chiasm.lm.models import Backend

_OFF = ("include-align-index", "constrain-parse", "use-pos-labels", "fuzzy-matching")
_IGNORED = (
    *("v", "threads", "num-parallel-decoders", "amortize", "cached-rules-size", "no-dot-chart"),
    *("filter-grammar", "reordering-limit", "server-type", "rescore-forest-weight"),
    # A pair is parsed whether or not `parse` is set. Joshua itself ignores the others.
    *("parse", "true-oovs-only", "weight-file", "use-sent-specific-tm", "add-combined-cost"),
    *("use-tree-nbest", "use-kenlm", "useCubePrune", "useBeamAndThresholdPrune", "regexp-grammar"),
)


@dataclass(frozen=True)
class _Table:
    owner: str
    # -1 is any span that starts at the first word.
    max_span: int
    path: Path


def open_config(
    path: StrPath, lines: RawLines, weights: Mapping[str, float] | None, lm_backend: Backend | None
) -> tuple[Pipeline, Peer]:
    file = name_of(path)
    settings = Settings(key_and_value(path, n, line) for n, line in lines if "=" in line)
    settings.choice("search", "cky")
    settings.choice("input-type", "plain")
    settings.require_off(*_OFF)
    goal = settings.get("goal-symbol", Setting.label, "GOAL")
    label = settings.get("default-non-terminal", Setting.label, "X")
    pop_limit = settings.get("pop-limit", Setting.integer, 100)
    table_limit = settings.get("num-translation-options", Setting.integer, 20)
    suffix = "_OOV" if settings.get("mark-oovs", Setting.boolean, False) else ""
    is_unique = settings.get("use-unique-nbest", Setting.boolean, True)
    listing = Listing(settings.get("top-n", list_length, 1) or 1, is_unique)
    style = TextOptions(
        settings.get("output-format", output_format, NBEST_FORMAT),
        settings.get("maxlen", partial(Setting.integer, least=1), 200),
        settings.switch("lattice-decoding"),
        settings.switch("lowercase"),
        settings.switch("project-case"),
    )
    oov_labels = settings.get("oov-list", _oov_labels, {label: -100.0})
    function_lines, table_lines = settings.all("feature-function", "lm"), settings.all("tm")
    weights_path = settings.get("weights-file", path_of, None)
    settings.finish(_IGNORED)
    require_few(file, {"grammars": len(table_lines), "features": len(function_lines)})
    features = Features()
    for setting in function_lines:
        features.add(setting)
    require_few(file, {"language models": len(features.models)})
    specs = list(map(_table, table_lines))
    if not specs:
        log.warning(f"{file} names no grammar, so every word is copied.")
    weights = {**_weights(file, lines, weights_path), **(weights or {})}

    tables = [(s.owner, s.max_span, load_table(s.path, _dialect(s.owner))) for s in specs]
    if all(spec.owner != "glue" for spec in specs):
        tables.append(("glue", -1, _glue(goal, label)))
    require_goal(goal, [table for _, _, table in tables], file)
    if style.reads_lattices:
        empty_arc = Rule(goal, (Nonterminal(goal, 0), "<eps>"), (Nonterminal(goal, 0),))
        tables.append(("lattice", -1, table_of_rules([empty_arc])))
    if "OOVPenalty" not in features.dense:
        oov_labels = dict.fromkeys(oov_labels, 0.0)
    oov_counts = {count.name: 1 for count in features.counts["oov"] if count.min_rank <= 0}
    system = System(
        [
            Grammar(table, max(span, 0), span < 0, table_limit, features.counts[owner])
            for owner, span, table in tables
        ],
        weights,
        [model.load(lm_backend) for model in features.models],
        features.counts[None],
        PassThrough(oov_labels, "OOVPenalty", suffix, more_features=lambda word: oov_counts),
        goal=goal,
        markers=True,
        unary_anywhere=False,
        pop_limit=pop_limit,
        cycle_depth=CYCLE_DEPTH,
    )
    of_rules = [name for owner, _, table in tables for name in dense_names(table, f"tm_{owner}_")]
    text = Tokens(style.lowercases)
    pipeline = replace(pipeline_of(system, listing), source=text, target=text)
    if style.lowercases and style.projects_case:
        pipeline = replace(pipeline, postprocess=text.project_case)
    return pipeline, Joshua(listing, style, [*dict.fromkeys(of_rules), *features.dense])


def _dialect(owner: str) -> Dialect:
    return Dialect("joshua", f"tm_{owner}_")


def _glue(goal: str, label: str) -> RuleTable:
    so_far = Nonterminal(goal, 0)
    sides = [(Marker("<s>"),), (so_far, Nonterminal(label, 1)), (so_far, Marker("</s>"))]
    values = ({"tm_glue_0": value} for value in (0, 1, 0))
    return table_of_rules(map(partial(Rule, goal), sides, sides, values))


def _table(setting: Setting) -> _Table:
    if older := re.fullmatch(r"(\S+)\s+([^\s-]\S*)\s+(\S+)\s+(\S+)", setting.value):
        setting = replace(setting, value=older.expand(r"\1 -owner \2 -maxspan \3 -path \4"))
    kind, options = kind_and_options(setting)
    if kind.lower() not in ("thrax", "hiero", "samt"):
        raise setting.refused("Write 'tm = thrax -owner pt -maxspan 12 -path FILE'")
    owner, span, path = map(options.require, ("owner", "maxspan", "path"))
    options.finish()
    if not span.integer(least=-1):
        raise span.wrong("1 or more, or -1 for glue")
    return _Table(owner.text(), span.integer(least=-1), path_of(path))


def _oov_labels(setting: Setting) -> dict[str, float]:
    """Parses labels and probabilities such as `NN 0.3 JJ 0.2`, or a file of them."""
    fields = setting.text().split()
    if len(fields) == 1:
        fields = " ".join(read_lines(path_of(setting))).split()
    if not fields or len(fields) % 2:
        raise setting.wrong("labels and probabilities, as in 'NN 0.3 JJ 0.2'")
    labels: dict[str, float] = {}
    for label, probability in zip(fields[::2], fields[1::2], strict=True):
        label = replace(setting, value=label).label()
        require_new(label, labels, setting)
        labels[label] = replace(setting, value=probability).log_probability()
    return labels


def _weights(file: str, lines: RawLines, more: Path | None) -> dict[str, float]:
    weights = parse_weights(((n, line) for n, line in lines if "=" not in line), file)
    if more is None:
        return weights
    kept = ((n, line) for n, line in enumerate(read_lines(more), 1) if not line.startswith("//"))
    for name, weight in parse_weights(kept, more).items():
        if weights.setdefault(name, weight) != weight:
            raise InputError(
                f"{more}: {name} weighs {weight} here and {weights[name]} in {file}. Keep one."
            )
    return weights
