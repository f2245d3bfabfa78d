"""What `train` builds: the three balances of time and quality, and where tuning starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from chiasm._model.components import SEQUENCES
from chiasm.corpus.align.monotone import looks_like_spellings
from chiasm.corpus.checks import TextPair
from chiasm.decoder.features.sequences import Units
from chiasm.decoder.system import POP_LIMIT
from chiasm.eval.statistics import MetricName
from chiasm.grammar.extract.index import Sampling
from chiasm.learn.neural.contexts import VIEWS
from chiasm.learn.neural.rescorer import Schedule

PresetName = Literal["fast", "default", "best"]

# In target words. Below the first, there is too little text for classes and networks. Below the
# second, words are sparse enough for the techniques of small corpora to gain, and they cost little.
_LEAST_WORDS, _SMALL_WORDS = 50_000, 250_000
# Above this, a model's size is worth a little of its quality.
_LARGE_WORDS = 10_000_000
# Spellings have so few kinds of token that networks can learn from this many, given more epochs.
_LEAST_SPELLED = 2_500

_THOROUGH: Mapping[str, Any] = {"max_span": 15, "max_symbols": 5, "sampling": Sampling()}
# On Multi30k and Europarl, three times this sample gains under 0.1 BLEU.
_QUICK_SAMPLING = Sampling(100, 600, 12)
# A large corpus has seen long phrases, so rules keep more symbols and need no loose edges. The
# networks would gain as much as the class model's larger sample, in ten times as long.
_THRIFTY = {
    "saves_space": True,
    "rescorers": {},
    "sequences": {},
    "tight": True,
    "max_span": 10,
    "max_symbols": 7,
    "sampling": Sampling(50, 300, 12),
    "pop_limit": 20,
    "passes": 5,
}


@dataclass(frozen=True)
class Preset:
    tight: bool
    classes: bool
    # The most words that a rule covers, and the most symbols of its source side.
    max_span: int = 12
    max_symbols: int = 5
    sampling: Sampling = _QUICK_SAMPLING
    pop_limit: int = 30
    beam: float = 0.5
    passes: int = 4
    metric: MetricName = "bleu"
    # The settings of each rescorer to learn, by its kind, and the size of the lists that they see.
    rescorers: Mapping[str, object] = field(default_factory=dict)
    list_size: int = 50
    # Whether Transformers take the rescorers' place. They leave nothing for those to add.
    is_neural: bool = False
    # The order of each n-gram model of other units than words.
    sequences: Mapping[Units, int] = field(default_factory=dict)
    # Whether rules come from several alignments.
    realigns: bool = False
    # Whether tuning for chrF gives each target word a bias.
    biases_words: bool = False
    # Whether the language models are pruned, and the index compact.
    saves_space: bool = False
    # What changes under `_LEAST_WORDS`, whatever the tokens are.
    if_tiny: Mapping[str, Any] = field(default_factory=dict)
    # What changes for a small corpus of words.
    if_small: Mapping[str, Any] = field(default_factory=dict)
    if_large: Mapping[str, Any] = field(default_factory=dict)
    # What changes for a lexicon of spellings.
    if_spellings: Mapping[str, Any] = field(default_factory=dict)

    def suited_to(
        self, texts: TextPair, characters: tuple[bool, bool], neural: bool = False
    ) -> Self:
        """`characters` says which sides' tokens are characters."""
        preset, words, least = self, len(texts[1].words), _LEAST_WORDS
        if characters[0] and looks_like_spellings(*texts):
            preset, least = replace(preset, **self.if_spellings), min(least, _LEAST_SPELLED)
        if neural:
            # Beside Transformers, loose rules lose 0.3 BLEU on Multi30k's development set.
            preset = replace(preset, is_neural=True, rescorers={}, tight=True)
        # Search is quick on little text or beside a Transformer, and character rules cover little.
        if any(characters) or words < _SMALL_WORDS or neural:
            pops, size = max(preset.pop_limit, 60), max(preset.list_size, 100)
            preset = replace(preset, beam=0, pop_limit=pops, list_size=size)
            # Loose rules multiply with unlinked words: on speech, these limits double the time.
            if preset.tight or any(characters) or words < _LEAST_WORDS:
                preset = replace(preset, **_THOROUGH)
        if any(characters):
            preset = replace(preset, sequences={"pairs": 7})
        elif words < _SMALL_WORDS:
            preset = replace(preset, **self.if_small)
        elif words > _LARGE_WORDS:
            preset = replace(preset, **self.if_large)
        if words < _LEAST_WORDS:
            preset = replace(preset, **self.if_tiny)
            # Few long n-grams match here, so BLEU is nearly blind. There is time for a wide search.
            preset = replace(preset, metric="chrf++", pop_limit=max(preset.pop_limit, POP_LIMIT))
        return preset if words >= least else replace(preset, classes=False, rescorers={})

    def starting_weights(self, more_corpora: Sequence[str], has_lms: bool) -> dict[str, float]:
        """Every corpus starts with the same weights. Their language models share one."""
        shares = {"LanguageModel": 1 - _CLASS_SHARE, "ClassModel": _CLASS_SHARE}
        weights = _WEIGHTS | _RULE_WEIGHTS | (shares if self.classes else {})
        for units in self.sequences:
            weights[SEQUENCES[units]] = _SEQUENCE_WEIGHT
            weights["WordPenalty"] += _LENGTH_OFFSETS[units]
        lm = {name: weights[name] / (1 + len(more_corpora)) for name in _LM_FEATURES if has_lms}
        for corpus in more_corpora:
            weights |= {f"{name}_{corpus}": weight for name, weight in (_RULE_WEIGHTS | lm).items()}
        return weights | lm


_SMALL = {"sequences": {"characters": 6, "pairs": 3}, "biases_words": True}
PRESETS: dict[PresetName, Preset] = {
    "fast": Preset(
        tight=True,
        classes=True,
        max_span=10,
        max_symbols=4,
        sampling=Sampling(50, 300, 8),
        pop_limit=10,
        if_large={"saves_space": True},
    ),
    "default": Preset(
        tight=False,
        classes=True,
        max_symbols=4,
        rescorers={"networks": Schedule(["NeuralBackward", "NeuralInverse"], 3, 4_000_000)},
        sequences={"pairs": 4},
        # So little text leaves many words unlinked, and untuned loose rules would drop them.
        if_tiny={"tight": True},
        if_small=_SMALL,
        if_large=_THRIFTY,
        if_spellings={"rescorers": {"networks": Schedule([*VIEWS], 15, 400_000)}},
    ),
    "best": Preset(
        tight=False,
        classes=True,
        max_span=15,
        sampling=Sampling(),
        pop_limit=200,
        passes=8,
        rescorers={"networks": Schedule([*VIEWS], 5, 20_000_000)},
        list_size=300,
        sequences={"pairs": 4},
        if_small={**_SMALL, "realigns": True, "pop_limit": 50},
        if_large={"sampling": Sampling(100, 600)},
        if_spellings={"rescorers": {"networks": Schedule([*VIEWS], 40, 2_000_000)}},
    ),
}

# Rounded means of weights that were tuned on different corpora. They serve `--no-tune` too.
_WEIGHTS = {
    "LanguageModel": 1.0,
    "LanguageModel_OOV": -1.5,
    "WordPenalty": -2.0,
    "Glue": -0.1,
    "PassThrough": -2.0,
    "CopiedName": 0.0,
    "CopiedLetters": 0.0,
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
_CLASS_SHARE, _SEQUENCE_WEIGHT = 0.45, 0.2
# A sequence model charges for every word, which would shorten the output.
_LENGTH_OFFSETS = {"characters": -2.0, "pairs": -0.5}
