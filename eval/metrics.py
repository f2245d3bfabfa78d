"""Corpus-level metrics. BLEU, chrF and TER are those of sacreBLEU (Post 2018)."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from chiasm.base.errors import InputError
from chiasm.eval.references import (
    References,
    for_sacrebleu,
)
from chiasm.eval.statistics import Bleu, Chrf, Exact, Metric, Ratio, Tokens, WordErrorRate

# sacreBLEU's other tokenisers need a download or another package.
TOKENIZERS = ("13a", "intl", "zh", "char", "none")
TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}


@dataclass(frozen=True)
class Scores:
    """Percentages; for TER and WER, lower is better. `signatures` has sacreBLEU's settings."""

    bleu: float
    chrf: float
    ter: float
    signatures: dict[str, str]
    chrf_plus_plus: float = field(default=math.nan, compare=False)
    # Word edits for each 100 reference words, and the percentage of lines that equal a reference.
    wer: float = field(default=math.nan, compare=False)
    exact: float = field(default=math.nan, compare=False)

    def __str__(self) -> str:
        rows = [f"{t:4} {getattr(self, n):6.2f}  {self.signatures[n]}" for n, t in TITLES.items()]
        return "\n".join([*rows, self._others()])

    def _others(self) -> str:
        return f"chrF++ {self.chrf_plus_plus:.2f}, WER {self.wer:.2f}, exact {self.exact:.2f}"

    def to_json(self) -> dict[str, Any]:
        return {name.replace("_plus_plus", "++"): value for name, value in asdict(self).items()}


@dataclass(frozen=True)
class Ter(Ratio):
    """Snover et al. (2006), by sacreBLEU. A row has the edits and the references' mean length."""

    ter: TER

    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Any:
        found = (self.ter.sentence_score(text, references) for text in translations)
        return np.array([(score.num_edits, score.ref_length) for score in found])


def metrics_for(tokenize: str) -> dict[str, Metric]:
    """The metrics, in the order of the fields of `Scores`."""
    first: dict[str, Metric] = {"bleu": Bleu(Tokens(tokenize)), "chrf": Chrf()}
    # These two tokenisers are for scripts in which spaces do not part words.
    wer = WordErrorRate(Tokens(tokenize) if tokenize in ("zh", "char") else str)
    more: dict[str, Metric] = {"chrf++": Chrf(2), "wer": wer, "exact": Exact()}
    return {**first, "ter": Ter(_ter(tokenize)), **more}


def signatures(references: References, tokenize: str, lowercase: bool) -> dict[str, str]:
    if tokenize not in TOKENIZERS:
        raise InputError(f"There is no tokeniser {tokenize!r}. Use one of {', '.join(TOKENIZERS)}.")
    # A signature only counts the references, so it need not read their words.
    counted = [[line and "a" for line in lines] for lines in for_sacrebleu(references)]
    metrics = (
        BLEU(lowercase=lowercase, tokenize=tokenize, references=counted),
        CHRF(lowercase=lowercase, references=counted),
        _ter(tokenize, counted),
    )
    return {name: m.get_signature().format() for name, m in zip(TITLES, metrics, strict=True)}


def _ter(tokenize: str, references: Any = None) -> TER:
    return TER(normalized=tokenize == "zh", asian_support=tokenize == "zh", references=references)
