"""What `train` builds: the three balances of time and quality, and where tuning starts."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from chiasm.decoder.system import POP_LIMIT

PresetName = Literal["fast", "default", "best"]

_LEAST_WORDS = 50_000


@dataclass(frozen=True)
class Preset:
    tight: bool
    classes: bool
    pop_limit: int = 60
    tuning_passes: int = 5
    networks: tuple[str, ...] = ()
    # A network sees each example this often, and at most `draws` in all.
    epochs: int = 0
    draws: int = 0
    shortlist: int = 0

    def suited_to(self, words: int) -> Self:
        """A small corpus has too little for classes and networks, and time for a full search."""
        if words >= _LEAST_WORDS:
            return self
        return replace(self, classes=False, networks=(), pop_limit=max(self.pop_limit, POP_LIMIT))

    def starting_weights(self) -> dict[str, float]:
        weights = dict(_WEIGHTS)
        if self.classes:
            weights |= {"LanguageModel": 1 - _CLASS_SHARE, "ClassModel": _CLASS_SHARE}
        if self.networks:
            weights |= dict.fromkeys(self.networks, _NEURAL_SUM / len(self.networks))
            weights["NeuralLength"] = _NEURAL_LENGTH
        return weights


PRESETS: dict[PresetName, Preset] = {
    "fast": Preset(tight=True, classes=False),
    "default": Preset(
        tight=True,
        classes=True,
        networks=("NeuralBackward", "NeuralInverse"),
        epochs=3,
        draws=4_000_000,
        shortlist=100,
    ),
    "best": Preset(
        tight=False,
        classes=True,
        pop_limit=200,
        tuning_passes=8,
        networks=("NeuralForward", "NeuralBackward", "NeuralInverse", "NeuralLexical"),
        epochs=5,
        draws=20_000_000,
        shortlist=300,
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
_NEURAL_SUM, _NEURAL_LENGTH = 0.8, 0.1
