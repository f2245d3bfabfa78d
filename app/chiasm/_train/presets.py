"""What `train` builds: the three balances of time and quality, and where tuning starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from chiasm.decoder.system import POP_LIMIT
from chiasm.learn.neural.contexts import VIEWS
from chiasm.learn.neural.rescorer import Schedule

PresetName = Literal["fast", "default", "best"]

_LEAST_WORDS = 50_000


@dataclass(frozen=True)
class Preset:
    tight: bool
    classes: bool
    pop_limit: int = 60
    tuning_passes: int = 5
    # The settings of each rescorer to learn, by its kind, and the size of the lists that they see.
    rescorers: Mapping[str, object] = field(default_factory=dict)
    list_size: int = 0

    def suited_to(self, words: int) -> Self:
        """A small corpus has too little for classes and rescorers, and time for a wide search."""
        if words >= _LEAST_WORDS:
            return self
        return replace(self, classes=False, rescorers={}, pop_limit=max(self.pop_limit, POP_LIMIT))

    def starting_weights(self, more_corpora: Sequence[str], has_lms: bool) -> dict[str, float]:
        """Every corpus starts with the same weights. Their language models share one."""
        shares = {"LanguageModel": 1 - _CLASS_SHARE, "ClassModel": _CLASS_SHARE}
        weights = _WEIGHTS | _RULE_WEIGHTS | (shares if self.classes else {})
        lm = {name: weights[name] / (1 + len(more_corpora)) for name in _LM_FEATURES if has_lms}
        for corpus in more_corpora:
            weights |= {f"{name}_{corpus}": weight for name, weight in (_RULE_WEIGHTS | lm).items()}
        return weights | lm


PRESETS: dict[PresetName, Preset] = {
    "fast": Preset(tight=True, classes=False),
    "default": Preset(
        tight=True,
        classes=True,
        rescorers={"networks": Schedule(["NeuralBackward", "NeuralInverse"], 3, 4_000_000)},
        list_size=100,
    ),
    "best": Preset(
        tight=False,
        classes=True,
        pop_limit=200,
        tuning_passes=8,
        rescorers={"networks": Schedule([*VIEWS], 5, 20_000_000)},
        list_size=300,
    ),
}

# Rounded means of weights that were tuned on different corpora. They serve `--no-tune` too.
_WEIGHTS = {
    "LanguageModel": 1.0,
    "LanguageModel_OOV": -1.5,
    "WordPenalty": -2.0,
    "Glue": -0.1,
    "PassThrough": -2.0,
    "LatticeCost_0": 1.0,
    # It is small, so that markup chooses among derivations and seldom changes the words.
    "TaggedConstituent": 0.02,
}
_LM_FEATURES = "LanguageModel", "LanguageModel_OOV"
_RULE_WEIGHTS = {
    "EgivenF": -0.15,
    "EgivenFCoherent": -1.15,
    "SampleCountF": -0.5,
    "CountEF": 0.55,
    "LexEgivenF": 0.0,
    "LexFgivenE": -0.6,
    "IsSingletonF": -0.6,
    "IsSingletonFE": -0.8,
    "IsRareFE": -0.25,
    "UnlinkedF": -0.3,
    "UnlinkedE": -0.3,
    "Reordering": -0.1,
    "Rules": -0.25,
    "TwoGaps": -0.2,
}
_CLASS_SHARE = 0.45
