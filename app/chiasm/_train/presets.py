"""What `train` builds: one table by kind of corpus and preset, and where tuning starts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from chiasm._model.components import Component
from chiasm._translate.tuning import Effort
from chiasm.corpus.align.monotone import looks_like_spellings
from chiasm.corpus.checks import TextPair
from chiasm.decoder.features.faithfulness import FAITHFULNESS_WEIGHTS
from chiasm.decoder.features.sequences import Units
from chiasm.decoder.rule_makers import PINNED, PINNED_WEIGHT
from chiasm.grammar.extract.bitext import LONGEST_SPAN
from chiasm.grammar.extract.index import Sampling
from chiasm.learn.neural.contexts import VIEWS
from chiasm.learn.neural.rescorer import Schedule

PresetName = Literal["fast", "default", "best"]

# The most target tokens of a tiny, a small and a medium corpus.
_TINY_WORDS, _SMALL_WORDS, _MEDIUM_WORDS = 50_000, 250_000, 10_000_000
# Spellings have so few kinds of token that networks can learn from this many.
_FEW_SPELLED = 2_500


@dataclass(frozen=True)
class Preset:
    tight: bool = True
    # The most words that a rule covers, and the most symbols of its source side.
    max_span: int = 15
    max_symbols: int = 5
    sampling: Sampling = field(default_factory=Sampling)
    # The most source symbols of a rule with two gaps.
    max_binary_symbols: int = LONGEST_SPAN
    pop_limit: int = 100
    beam: float = 0
    tuning: Effort = Effort(4)  # noqa: RUF009
    classes: bool = False
    # The order of each n-gram model of other units than words.
    sequences: Mapping[Units, int] = field(default_factory=dict)
    networks: Schedule | None = None
    # How many translations the networks rescore.
    list_size: int = 100
    # Whether rules come from several alignments.
    realigns: bool = False
    # Whether tuning for chrF gives each target word a bias.
    biases_words: bool = False
    # Whether the language models are pruned.
    prunes: bool = False
    # These replace the usual starting weights.
    weights: Mapping[str, float] = field(default_factory=dict)


_QUICK = Effort(3, 50, 600)
_FAST = Preset(
    True, 10, 4, Sampling(50, 300, 8), pop_limit=10, beam=0.5, classes=True, list_size=50
)
_DEFAULT = replace(
    _FAST,
    tight=False,
    max_span=12,
    sampling=Sampling(100, 600, 12),
    pop_limit=30,
    networks=Schedule(["NeuralBackward", "NeuralInverse"], 3, 4_000_000),
)
# With this much text, the larger settings of `_DEFAULT` gain only about 0.1 chrF++.
_MEDIUM = replace(
    _DEFAULT,
    max_span=10,
    sampling=Sampling(60, 400, 10),
    tuning=_QUICK,
    networks=Schedule(["NeuralBackward", "NeuralInverse"], 2, 3_000_000, width=2 / 3),
    list_size=30,
)
_LARGE = replace(
    _FAST,
    max_binary_symbols=4,
    sampling=Sampling(40, 120, 8),
    tuning=Effort(4, 50, 1000),
    prunes=True,
    # Rules from so much text seldom lose a word by chance, so the full prices would mostly keep out
    # good paraphrases. Tight rules have unlinked words only inside, where they do no harm.
    weights={name: weight / 2 for name, weight in FAITHFULNESS_WEIGHTS.items()}
    | {"UnlinkedF": 0.3, "UnlinkedE": 0, "WordPenalty": -0.8},
)
_BEST = Preset(
    tight=False,
    pop_limit=200,
    beam=0.5,
    tuning=Effort(8),
    classes=True,
    sequences={"pairs": 4},
    networks=Schedule([*VIEWS], 5, 20_000_000),
    list_size=300,
)
_TINY = Preset()
_LETTERS = replace(_TINY, sequences={"pairs": 7})
_SPARSE: dict[str, Any] = {"sequences": {"characters": 6, "pairs": 3}, "biases_words": True}
_WIDE: dict[str, Any] = {"pop_limit": 60, "beam": 0}

# In each row, no setting of `fast` exceeds that of `default`, nor one of `default` that of `best`.
PRESETS: dict[str, tuple[Preset, Preset, Preset]] = {
    # So little text leaves many words unlinked, and untuned loose rules would drop them.
    "tiny": (
        _TINY,
        replace(_TINY, **_SPARSE),
        replace(_TINY, **_SPARSE, tight=False, tuning=Effort(8), realigns=True),
    ),
    "small": (
        replace(_FAST, **_WIDE, max_span=12, sampling=_DEFAULT.sampling),
        replace(_DEFAULT, **_WIDE, **_SPARSE, list_size=100),
        replace(_BEST, **_WIDE, **_SPARSE, realigns=True),
    ),
    "medium": (replace(_FAST, tuning=_QUICK, list_size=30), _MEDIUM, _BEST),
    # A large corpus has seen long phrases, so rules keep more symbols and need no loose edges. The
    # networks would gain as much as the class model's larger sample, in ten times as long.
    "large": (
        _LARGE,
        replace(_LARGE, max_symbols=6, pop_limit=30),
        replace(_BEST, max_symbols=7, sampling=Sampling(100, 600)),
    ),
    "few characters": (
        _LETTERS,
        _LETTERS,
        replace(_LETTERS, tight=False, pop_limit=200, tuning=Effort(8)),
    ),
    "characters": (
        replace(_LETTERS, classes=True),
        replace(_LETTERS, classes=True, tight=False, networks=Schedule([*VIEWS], 15, 1_000_000)),
        replace(
            _BEST,
            beam=0,
            sequences={"pairs": 7},
            networks=Schedule([*VIEWS], 40, 5_000_000),
        ),
    ),
}


def preset_for(name: PresetName, texts: TextPair, characters: tuple[bool, bool]) -> Preset:
    """`characters` says which sides' tokens are characters."""
    words = len(texts[1].words)
    if any(characters):
        least = _FEW_SPELLED if characters[0] and looks_like_spellings(*texts) else _TINY_WORDS
        kind = "characters" if words >= min(least, _TINY_WORDS) else "few characters"
    elif words > _MEDIUM_WORDS:
        kind = "large"
    else:
        kind = "tiny" if words < _TINY_WORDS else "small" if words < _SMALL_WORDS else "medium"
    return PRESETS[kind][get_args(PresetName).index(name)]


def starting_weights(
    components: Iterable[Component[Any]], more_corpora: Sequence[str], has_lms: bool
) -> dict[str, float]:
    """The components' weights add up. Each corpus starts alike, and their LMs share one weight."""
    weights = _WEIGHTS | _RULE_WEIGHTS
    for component in components:
        weights |= {n: weights.get(n, 0) + w for n, w in component.starting_weights().items()}
    lm = {name: weights[name] / (1 + len(more_corpora)) for name in _LM_FEATURES if has_lms}
    for corpus in more_corpora:
        weights |= {f"{name}_{corpus}": weight for name, weight in (_RULE_WEIGHTS | lm).items()}
    return weights | lm


# Rounded means of weights that were tuned on different corpora. They serve `--no-tune` too.
_WEIGHTS = {
    "LanguageModel": 1.0,
    "LanguageModel_OOV": -1.5,
    "WordPenalty": -2.0,
    "Glue": -0.1,
    "PassThrough": -2.0,
    "CopiedName": 0.0,
    "CopiedLetters": 0.0,
    PINNED: PINNED_WEIGHT,
    "LatticeCost_0": 1.0,
    # It is small, so that markup chooses among derivations and seldom changes the words.
    "TaggedConstituent": 0.02,
}
LABEL_WEIGHTS = {"LabelMatch": 0.3}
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
