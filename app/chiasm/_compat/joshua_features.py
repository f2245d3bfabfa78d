"""The `feature-function` and `lm` lines of a joshua.config."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from chiasm._compat.settings import Setting, Settings, normalized, require_new
from chiasm._native import UNKNOWN
from chiasm.base.arrays import is_packed
from chiasm.decoder.system import WORD_PENALTY, Count, Lm
from chiasm.lm.models import Backend, load_lm

path_of = partial(Setting.path, folder_first=True)


@dataclass(frozen=True)
class _Model:
    name: str
    path: Path
    order: Setting
    is_berkeley: bool
    counts_unknown: bool

    def load(self, backend: Backend | None) -> Lm:
        # A packed model that lists <unk> scores as berkeleylm does, and needs no floor.
        lists_unknown = is_packed(self.path) and load_lm(self.path).fragment(UNKNOWN)[0] > -100
        model = load_lm(self.path, backend, unknown_floor=self.is_berkeley and not lists_unknown)
        if self.order.integer() < model.order:
            raise self.order.refused(f"Give the order of {self.path}, which is {model.order}")
        return Lm(model, self.name, f"{self.name}_oov" if self.counts_unknown else None)


@dataclass
class Features:
    """The configured features. `dense` names the values that Joshua always prints."""

    dense: list[str] = field(default_factory=list)
    lines: list[list[str]] = field(default_factory=list)
    models: list[_Model] = field(default_factory=list)
    # The count features, by the owner whose rules they count. The key None means all rules.
    counts: dict[str | None, list[Count]] = field(default_factory=lambda: defaultdict(list))

    def add(self, setting: Setting) -> None:
        setting = _as_feature_function(setting)
        kind, options = kind_and_options(setting)
        if "LanguageModel" not in kind and setting.value.split() in self.lines:
            return
        self.lines.append(setting.value.split())
        names = [kind.removesuffix("FF")]
        match names[0]:
            case "LanguageModel" | "StateMinimizingLanguageModel":
                names = self._add_model(options)
            case "WordPenalty":
                per_word = options.get("value", Setting.number, WORD_PENALTY.per_target_word)
                self.counts[None].append(replace(WORD_PENALTY, per_target_word=per_word))
            case "PhrasePenalty":
                self.counts[options.get("owner", Setting.text, "pt")].append(Count(kind, 1))
            case "ArityPenalty" | "ArityPhrasePenalty":
                low, high = (options.require(f"{end}-arity").integer() for end in ("min", "max"))
                count = Count("ArityPenalty", 1, min_rank=low, max_rank=high)
                self.counts[options.require("owner").value].append(count)
                names = []
            case "OOVPenalty" | "SourcePath":
                pass
            case _:
                raise setting.refused(
                    "chiasm has LanguageModel, WordPenalty, OOVPenalty, PhrasePenalty, "
                    "ArityPenalty and SourcePath"
                )
        options.finish(ignored=["minimizing"])
        for name in names:
            require_new(name, self.dense, setting)
            self.dense.append(name)

    def _add_model(self, options: Settings) -> list[str]:
        model = _Model(
            f"lm_{len(self.models)}",
            order=options.require("lm_order"),
            is_berkeley=options.choice("lm_type", "kenlm", "berkeleylm") == "berkeleylm",
            counts_unknown=options.switch("oov_feature"),
            path=path_of(options.require("lm_file")),
        )
        self.models.append(model)
        return [model.name, f"{model.name}_oov"] if model.counts_unknown else [model.name]


def kind_and_options(setting: Setting) -> tuple[str, Settings]:
    """Parses `Kind -key value -switch`."""
    kind, *parts = re.split(r"\s+-(?=[a-zA-Z])", setting.text())
    options = [setting.part(*part.strip().split(maxsplit=1)) for part in parts]
    return kind, Settings(options, setting)


def _as_feature_function(setting: Setting) -> Setting:
    if normalized(setting.key) != "lm":
        return setting
    if len(fields := setting.value.split()) != 6:
        raise setting.wrong("six fields, as in 'kenlm 5 false false 100 lm.gz'")
    kind, order, is_minimizing, _, _, path = fields
    kind = "kenlm" if is_minimizing == "true" else kind
    return replace(
        setting, value=f"LanguageModel -lm_type {kind} -lm_order {order} -lm_file {path}"
    )
