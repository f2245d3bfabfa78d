"""moses.ini for the chart decoder, and Moses's input and output."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from chiasm._compat.peer import (
    CYCLE_DEPTH,
    Listing,
    Peer,
    list_length,
    load_table,
    pipeline_of,
    without_seg,
)
from chiasm._compat.settings import RawLines, Setting, Settings, require_new
from chiasm._translate.line import Line
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, read_lines
from chiasm.decoder.features.weights import read_weights
from chiasm.decoder.rule_makers import PassThrough
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Count, Grammar, Lm, System, require_few
from chiasm.grammar.table import Dialect
from chiasm.lm.models import Backend, load_lm
from chiasm.view.brackets import as_field

_SHORT_NAMES = {"cbp": "cube-pruning-pop-limit", "v": "verbose", "th": "threads"}
_OFF = (
    *("drop-unknown", "mark-unknown", "minimum-bayes-risk", "cube-pruning-diversity"),
    *("cube-pruning-lazy-scoring", "n-best-trees", "print-alignment-info", "start-translation-id"),
    "print-alignment-info-in-n-best",
)
_IGNORED = ("threads", "verbose", "description", "distortion-limit", "no-cache")
_REPORTS = (
    "translation-details",
    "alignment-output-file",
    "output-search-graph",
    "output-unknowns",
)
_IGNORED_OPTIONS = ("verbosity", "filterable", "cache-size", "order", "lazyken", "load")
_FLOOR = -100.0


@dataclass
class _Features:
    """The `[feature]` section. `values` has the names that chiasm gives each feature's values."""

    values: dict[str, list[str]] = field(default_factory=dict)
    untuned: set[str] = field(default_factory=set)
    kinds: list[str] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    tables: list[tuple[Path, Dialect, int]] = field(default_factory=list)
    models: dict[str, Path] = field(default_factory=dict)
    unknown: str | None = None

    def add(self, setting: Setting) -> None:
        kind, *parts = setting.text().split()
        feature = setting.part(kind)
        options = Settings((setting.part(*part.split("=", 1)) for part in parts), feature)
        name = options.get("name", Setting.text, f"{kind}{self.kinds.count(kind)}")
        require_new(name, self.values, feature)
        self.kinds.append(kind)
        self.values[name] = [name]
        if not options.get("tuneable", Setting.boolean, kind != "UnknownWordPenalty"):
            self.untuned.add(name)
        for key in "factor", "input-factor", "output-factor":
            options.choice(key, "0")
        match kind:
            case "UnknownWordPenalty" if not self.unknown:
                self.unknown = name
            case "WordPenalty":
                self.counts.append(Count(name, per_target_word=-1))
            case "PhrasePenalty":
                self.counts.append(Count(name, per_rule=1))
            case "PhraseDictionaryMemory" | "PhraseDictionaryScope3":
                size = options.require("num-features").integer(0, 1000)
                self.values[name] = [f"{name}_{place}" for place in range(size)]
                dialect = Dialect("moses", f"{name}_", f"{name}_", size)
                limit = options.get("table-limit", Setting.integer, 20)
                self.tables.append((options.require("path").path(), dialect, limit))
            case "KENLM":
                if options.get("oov-feature", Setting.boolean, False):
                    self.values[name].append(f"{name}_oov")
                self.models[name] = options.require("path").path()
            case _:
                raise feature.refused(
                    "chiasm has PhraseDictionaryMemory, KENLM, WordPenalty, PhrasePenalty and "
                    "one UnknownWordPenalty"
                )
        options.choice("num-features", f"{len(self.values[name])}")
        options.finish(_IGNORED_OPTIONS)

    def language_models(self, backend: Backend | None) -> Iterator[Lm]:
        for name, path in self.models.items():
            unknown_name = next(iter(self.values[name][1:]), None)
            yield Lm(load_lm(path, backend), name, unknown_name, scale=math.log(10))

    def printed(self) -> dict[str, list[str]]:
        """The tuned features in Moses's order, which has the stateful ones first."""
        names = dict.fromkeys([*self.models, *self.values])
        return {name: self.values[name] for name in names if name not in self.untuned}


def open_config(
    path: StrPath, lines: RawLines, weights: Mapping[str, float] | None, lm_backend: Backend | None
) -> tuple[Pipeline, Peer]:
    file = name_of(path)
    settings = Settings(_sections(path, lines))
    algorithm = settings.one("search-algorithm") or Setting(path, 0, "search-algorithm", "0")
    if algorithm.value != "3":
        raise algorithm.refused("chiasm is a chart decoder, which is search algorithm 3")
    reads_xml = settings.choice("inputtype", "0", "3") == "3"
    settings.choice("input-factors", "0")
    settings.choice("output-factors", "0")
    settings.choice("xml-input", "pass-through")
    settings.require_off(*_OFF)
    label = settings.choice("non-terminals", "x").upper()
    pop_limit = settings.get("cube-pruning-pop-limit", partial(Setting.integer, least=1), 1000)
    spans = [setting.integer() for setting in settings.all("max-chart-span")]
    copies_all = settings.get("always-create-direct-transopt", Setting.boolean, False)
    labels = settings.get("unknown-lhs", _unknown_labels, {label: _FLOOR})
    listing = _listing(settings.all("n-best-list"))
    feature_lines, weight_lines, mapping = map(settings.all, ("feature", "weight", "mapping"))
    weights_path = settings.get("weight-file", Setting.path, None)
    settings.finish(_IGNORED, _REPORTS)
    require_few(file, {"features": len(feature_lines)})
    features = _Features()
    for setting in feature_lines:
        features.add(setting)
    require_few(file, {"grammars": len(features.tables), "language models": len(features.models)})
    _check_mapping(mapping, len(features.tables), file)
    weights = {**_weights(weight_lines, weights_path, features), **(weights or {})}
    for name, values in features.values.items():
        if not weights.keys() >= set(values):
            raise InputError(f"{file}: {name} has no weight. Add '{name}= ...' under [weight].")

    spans += [20] * len(features.tables)
    system = System(
        [
            Grammar(load_table(path, dialect), span, table_limit=limit)
            for (path, dialect, limit), span in zip(features.tables, spans, strict=False)
        ],
        weights,
        list(features.language_models(lm_backend)),
        features.counts,
        PassThrough(
            labels if features.unknown else dict.fromkeys(labels, 0.0),
            features.unknown or "UnknownWordPenalty0",
            only_uncovered=not copies_all,
        ),
        goal=None,
        markers=True,
        unary_anywhere=False,
        pop_limit=pop_limit,
        cycle_depth=CYCLE_DEPTH,
    )
    return pipeline_of(system, listing), Moses(listing, features.printed(), reads_xml)


def _sections(path: StrPath, lines: RawLines) -> list[Setting]:
    """Makes a setting of each line under a heading. An empty section is a setting with no value."""
    settings: list[Setting] = []
    for number, line in lines:
        line = line.partition("#")[0].strip()
        if heading := re.fullmatch(r"\[\s*(.*?)\s*\]", line):
            settings.append(Setting(path, number, _SHORT_NAMES.get(heading[1], heading[1]), ""))
        elif not settings:
            raise InputError(f"{name_of(path)}:{number}: this line is under no [heading]. Move it.")
        else:
            last = settings[-1] if settings[-1].value else settings.pop()
            settings.append(replace(last, line=number, value=line))
    return settings


def _listing(settings: Sequence[Setting]) -> Listing:
    match " ".join(setting.value for setting in settings).split():
        case []:
            return Listing()
        case [file, size, *rest] if rest in ([], ["distinct"]):
            if file != "-":
                log.warning(f"{settings[0]}: {file} is not written. Use --nbest {size} -o {file}.")
            k = list_length(replace(settings[0], value=size))
            return Listing(k if file == "-" else None, bool(rest))
    raise settings[0].wrong("a file, a length and perhaps 'distinct'")


def _unknown_labels(setting: Setting) -> dict[str, float]:
    path, labels = setting.path(), dict[str, float]()
    for number, line in enumerate(read_lines(path), 1):
        if fields := line.split(maxsplit=1):
            entry = Setting(name_of(path), number, fields[0], "".join(fields[1:]).strip())
            require_new(entry.key, labels, entry)
            labels[entry.key] = max(entry.log_probability(), _FLOOR)
    return labels


def _check_mapping(mapping: Sequence[Setting], tables: int, file: str) -> None:
    """Each table must be a path of its own: a rule comes from one table or another."""
    for number, setting in enumerate(mapping):
        if setting.value.split() != [f"{number}", "T", f"{number}"]:
            raise setting.refused(f"Give each table a path of its own: '{number} T {number}'")
    if not tables or len(mapping) not in (0, tables):
        raise InputError(
            f"{file}: [feature] has {tables} rule tables and [mapping] {len(mapping)} lines. "
            "Give a rule table, a glue table, and a line for each."
        )


def _weights(lines: Sequence[Setting], more: Path | None, features: _Features) -> dict[str, float]:
    weights = read_weights(more) if more else {}
    for line in lines:
        name, _, numbers = (part.strip() for part in line.value.rpartition("="))
        is_sparse = any(name.startswith(f"{feature}_") for feature in features.values)
        if name not in features.values and not is_sparse:
            raise line.wrong("a name from [feature], '=' and its weights")
        names, weight = features.values.get(name, [name]), line.part(name, numbers)
        if len(numbers.split()) != len(names):
            raise weight.wrong(f"as many weights as it has values, which is {len(names)}")
        for value, number in zip(names, numbers.split(), strict=True):
            given = replace(weight, value=number).number()
            if weights.setdefault(value, given) != given:
                raise InputError(f"{weight} is given twice, with different weights. Keep one.")
    return ({features.unknown: 1.0} if features.unknown else {}) | weights


class Moses(Peer):
    def __init__(self, listing: Listing, values: dict[str, list[str]], reads_xml: bool) -> None:
        super().__init__(listing)
        self._values, self._reads_xml = values, reads_xml

    def read(self, pipeline: Pipeline, line: str, is_lattice: bool) -> Segment:
        text, attributes = without_seg(line)
        if self._reads_xml and re.search(r"<\w+\s[^<>]*=[^<>]*>", text):
            raise InputError("XML markup within a line is not supported. Remove the tags.")
        return replace(pipeline.read(text, is_lattice), id=attributes.get("id"))

    def nbest_lines(
        self, pipeline: Pipeline, line: Line, k: int, unique: bool = False
    ) -> list[str]:
        found = line.translations(pipeline, k, unique)
        return [self._entry(line.id, translation) for translation in found] or [""]

    def _entry(self, number: int, translation: Translation) -> str:
        values, parts = translation.features, []
        for feature, dense in self._values.items():
            if dense:
                parts += [f"{feature}=", *(f"{values.get(name, 0):g}" for name in dense)]
            sparse = [n for n in values if n.startswith(f"{feature}_") and n not in dense]
            parts += [f"{name}= {values[name]:g}" for name in sparse]
        text = as_field(translation.text)
        return f"{number} ||| {text}  ||| {' '.join(parts)} ||| {translation.score:g}"
