"""Reads cdec.ini, and reads and prints lines as cdec does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from chiasm._compat import cdec_pairs
from chiasm._compat.peer import (
    CYCLE_DEPTH,
    Listing,
    Peer,
    list_length,
    load_table,
    pipeline_of,
    require_goal,
    without_seg,
)
from chiasm._compat.settings import (
    RawLines,
    Setting,
    Settings,
    distinct,
    key_and_value,
    require_new,
)
from chiasm._translate.line import Line
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.base.lazy import cached_property
from chiasm.base.work import Workers
from chiasm.decoder.features.weights import read_weights
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.rule_makers import PassThrough
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import (
    WORD_PENALTY,
    Count,
    Grammar,
    Lm,
    System,
    glue,
    require_few,
)
from chiasm.grammar.table import Dialect
from chiasm.lm.models import Backend, load_lm
from chiasm.view.brackets import as_field

_DIALECT = Dialect("cdec")
_IGNORED = ("quiet", "verbose", "warn_0_weight", "remove_intersected_rule_annotations")
_REPORTS = (
    *("forest_output", "extract_rules", "show_derivations", "show_config", "show_weights"),
    *("show_tree_structure", "show_expected_length", "show_partition"),
)
_positive = partial(Setting.integer, least=1)


def open_config(
    path: StrPath, lines: RawLines, weights: Mapping[str, float] | None, lm_backend: Backend | None
) -> tuple[Pipeline, Peer]:
    """`weights` overrides the file's weights, as cdec's `-w` does."""
    file = name_of(path)
    settings = Settings(key_and_value(path, n, line.partition("#")[0]) for n, line in lines)
    settings.choice("formalism", "scfg")
    settings.require_off("add_extra_pass_through_features")
    goal = settings.get("goal", Setting.label, "S")
    label = settings.get("scfg_default_nt", Setting.label, "X")
    max_span = settings.get("scfg_max_span_limit", _positive, 10)
    pop_limit = settings.get("cubepruning_pop_limit", _positive, 200)
    is_exact = settings.choice("intersection_strategy", "cube_pruning", "full") == "full"
    has_glue = not settings.switch("scfg_no_hiero_glue_grammar")
    copies = settings.switch("add_pass_through_rules")
    listing = Listing(settings.get("k_best", list_length, None), settings.switch("unique_k_best"))
    pair_task = cdec_pairs.task_of(settings, listing)
    feature_lines, grammar_lines = settings.all("feature_function"), settings.all("grammar")
    glue_path = settings.get("scfg_extra_glue_grammar", Setting.path, None)
    grammars = len(grammar_lines) + bool(glue_path) + has_glue
    require_few(file, {"grammars": grammars, "features": len(feature_lines)})
    counts, lm_paths = _features(feature_lines)
    require_few(file, {"language models": len(lm_paths)})
    paths = [setting.path() for setting in grammar_lines]
    weights_file = settings.one("weights")
    settings.finish(_IGNORED, _REPORTS)

    if weights is None and not weights_file:
        log.warning(f"{file} names no weights, so every score is 0. Give them with --weights.")
    if weights is None:
        weights = read_weights(weights_file.path()) if weights_file else {}
    tables = [load_table(path, _DIALECT) for path in paths]
    glues = [load_table(glue_path, _DIALECT)] if glue_path else []
    if tables and not has_glue:
        require_goal(goal, tables + glues, file)
    system = System(
        [Grammar(table, max_span) for table in tables]
        + [Grammar(table, anchored=True) for table in glues]
        + ([glue(goal, [label])] if has_glue else []),
        weights,
        [Lm(load_lm(path, lm_backend), name, f"{name}_OOV") for name, path in lm_paths.items()],
        counts,
        PassThrough({label: 1.0}) if copies else None,
        goal=goal,
        pop_limit=0 if is_exact else pop_limit,
        cycle_depth=CYCLE_DEPTH,
    )
    peer = Cdec(listing, partial(_sentence_grammar, path, max_span), pair_task)
    return pipeline_of(system, listing), peer


def _sentence_grammar(config: StrPath, max_span: int, name: str) -> Grammar:
    named = Setting(config, 0, "the grammar of a <seg> tag", name)
    return Grammar(load_table(named.path(), _DIALECT), max_span)


def _features(settings: Sequence[Setting]) -> tuple[list[Count], dict[str, Path]]:
    counts: list[Count] = []
    lms: dict[str, Path] = {}
    for setting in distinct(settings):
        match setting.text().split():
            case ["WordPenalty"]:
                counts.append(WORD_PENALTY)
            case ["SourceWordPenalty"]:
                per_word = WORD_PENALTY.per_target_word
                counts.append(Count("SourceWordPenalty", per_source_word=per_word))
            case ["ArityPenalty", *highest]:
                require_new("Arity_0", (count.name for count in counts), setting)
                ranks = range(
                    setting.part("ArityPenalty", " ".join(highest) or "9").integer(0, 255) + 1
                )
                counts += [Count(f"Arity_{n}", 1, min_rank=n, max_rank=n) for n in ranks]
            case ["KLanguageModel", *options]:
                name, path = _language_model(setting, options)
                require_new(name, lms, setting)
                lms[name] = path
            case _:
                raise setting.refused(
                    "chiasm has KLanguageModel, WordPenalty, SourceWordPenalty and ArityPenalty"
                )
    return counts, lms


def _language_model(setting: Setting, options: list[str]) -> tuple[str, Path]:
    match options:
        case [path] if not path.startswith("-"):
            return "LanguageModel", setting.part("KLanguageModel", path).path()
        case ["-n", name, path] | [path, "-n", name] if not path.startswith("-"):
            return name, setting.part("KLanguageModel", path).path()
    raise setting.refused("Write KLanguageModel [-n NAME] FILE, without -x or -m")


class Cdec(Peer):
    def __init__(
        self,
        listing: Listing,
        sentence_grammar: Callable[[str], Grammar],
        pair_task: cdec_pairs.Task | None,
    ) -> None:
        super().__init__(listing)
        self._sentence_grammar, self._pair_task = sentence_grammar, pair_task

    def read(self, pipeline: Pipeline, line: str, is_lattice: bool) -> Segment:
        text, attributes = without_seg(line)
        source, _, target = (part.strip() for part in text.partition("|||"))
        sides = [_side(source, is_lattice), _side(target, False)]
        segment = pipeline.pair(*sides) if target else pipeline.analyse(sides[0])
        keys = list(takewhile(attributes.get, (f"grammar{n or ''}" for n in count())))
        require_few("The <seg> tag", {"grammars": len(keys)})
        if unused := [key for key in attributes if key.startswith("grammar") and key not in keys]:
            raise InputError(f"{unused[0]} is out of turn. Name files as grammar, grammar1, ...")
        files = list(dict.fromkeys(attributes[key] for key in keys))
        grammars = _Unread(files, self._sentence_grammar)
        return replace(segment, grammars=grammars, id=attributes.get("id"))

    def output(self, pipeline: Pipeline, lines: Iterable[Line], workers: Workers) -> Iterator[str]:
        if self._pair_task:
            return self._pair_task(pipeline, lines, workers)
        return super().output(pipeline, lines, workers)

    def _answer(self, pipeline: Pipeline, line: Line) -> list[str]:
        answer = super()._answer(pipeline, line)
        if line.segment and line.segment.target and not self._listing.k:
            log.info(f"{line.where}: like cdec, printing nothing for a pair. Try --format json.")
            return []
        return answer

    def nbest_lines(
        self, pipeline: Pipeline, line: Line, k: int, unique: bool = False
    ) -> list[str]:
        return [_entry(line.id, found) for found in line.translations(pipeline, k, unique)] or [""]


def _entry(number: int, translation: Translation) -> str:
    features = " ".join(f"{name}={value:g}" for name, value in translation.features.items())
    return f"{number} ||| {as_field(translation.text)} ||| {features} ||| {translation.score:g}"


def _side(text: str, is_lattice: bool) -> str | Lattice:
    return Lattice.from_plf(text) if is_lattice or text.startswith("((('") else text


class _Unread(Sequence[Grammar]):
    """Grammars that load lazily in the search, where an error stops the run, not just one line."""

    def __init__(self, files: Sequence[str], read: Callable[[str], Grammar]) -> None:
        self._files, self._read = files, read

    @cached_property
    def _grammars(self) -> list[Grammar]:
        return list(map(self._read, self._files))

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, index: Any) -> Any:
        return self._grammars[index]
