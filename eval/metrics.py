"""The scores of running text. BLEU, chrF and TER are those of sacreBLEU (Post 2018)."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from chiasm.base.errors import InputError, log
from chiasm.eval.references import (
    References,
    first_references,
    for_sacrebleu,
    require_references,
)
from chiasm.eval.statistics import Bleu, Chrf, Exact, Metric, WordErrorRate, sacrebleu_tokenizer

# sacreBLEU's other tokenisers need a download or another package.
TOKENIZERS = ("13a", "intl", "zh", "char", "none")
TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}

# Alphabets with no spaces between words. Unicode's class SA has Thai, Lao, Khmer and Myanmar.
UNSPACED_ALPHABETS = r"\p{Line_Break=SA}\p{Tibetan}\p{Javanese}\p{Balinese}\p{Yi}"
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED_ALPHABETS}]")
_CJK_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{6}")
# Their words average about five characters, so spaces much farther apart separate phrases.
_LEAST_PHRASE_LENGTH = 10
_CURLY, _STRAIGHT = regex.compile(r"\w’\w"), regex.compile(r"\w'\w")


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
class Ter(Exact):
    """Snover et al. (2006), by sacreBLEU. A row has the edits and the references' mean length."""

    ter: TER

    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Any:
        found = (self.ter.sentence_score(text, references) for text in translations)
        return np.array([(score.num_edits, score.ref_length) for score in found])


def metrics_for(tokenize: str) -> dict[str, Metric]:
    """In the order of the fields of `Scores`."""
    first: dict[str, Metric] = {"bleu": Bleu(sacrebleu_tokenizer(tokenize)), "chrf": Chrf()}
    # These two tokenisers are for scripts in which spaces do not part words.
    wer = WordErrorRate(sacrebleu_tokenizer(tokenize) if tokenize in ("zh", "char") else str)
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


def check_shape(hypotheses: Sequence[str], references: References) -> None:
    if not isinstance(hypotheses, list | tuple) or not all(isinstance(h, str) for h in hypotheses):
        raise InputError("The hypotheses must be a list of strings, one for each sentence.")
    if not hypotheses:
        raise InputError("There are no sentences to score. Check that the input is not empty.")
    require_references(hypotheses, references)


def warn_of_unfair_scores(hypotheses: Sequence[str], references: References, tokenize: str) -> None:
    firsts = first_references(references)
    _warn_of_missing_references(hypotheses, firsts)
    _warn_of_tokenization(hypotheses, firsts, tokenize)
    _warn_of_look_alikes(hypotheses, firsts)


def _warn_of_missing_references(hypotheses: Sequence[str], references: Sequence[str]) -> None:
    pairs = enumerate(zip(hypotheses, references, strict=True), 1)
    if missing := [number for number, (ours, theirs) in pairs if ours.strip() and not theirs]:
        log.warning(
            f"There is no reference for {len(missing):,} of the translations, first at line "
            f"{missing[0]}. All their words count as wrong. Add references, or remove those lines."
        )


def _warn_of_tokenization(
    hypotheses: Sequence[str], references: Sequence[str], tokenize: str
) -> None:
    if tokenize == "none":
        return
    tokenized = sum(line.rstrip().endswith(" .") for line in hypotheses)
    cjk = sum(bool(_CJK_CLAUSE.search(line)) for line in references)
    unspaced = sum(map(_is_unspaced, references))
    if tokenized >= min(100, len(hypotheses) / 2):
        log.warning(
            f"The input looks tokenised: {tokenized:,} of {len(hypotheses):,} lines end in ' .'. "
            "Detokenise it for a comparable score, or pass --tokenize none."
        )
    elif tokenize in ("13a", "intl") and cjk >= len(hypotheses) / 2:
        log.warning(
            "The references have no spaces between words, so BLEU will match whole clauses. "
            "Pass --tokenize zh for Chinese, or --tokenize char."
        )
    elif tokenize != "char" and unspaced >= len(hypotheses) / 2:
        log.warning(
            "The references have no spaces between words, so BLEU and TER will match whole "
            "clauses. Pass --tokenize char for BLEU, or rely on chrF."
        )


def lacks_spaces(lines: Sequence[str]) -> bool:
    """Whether most of these lines are in a script that has no spaces between its words."""
    unspaced = sum(bool(_CJK_CLAUSE.search(line)) or _is_unspaced(line) for line in lines)
    return 2 * unspaced >= len(lines)


def _is_unspaced(line: str) -> bool:
    is_sparse = len(line) > _LEAST_PHRASE_LENGTH * len(line.split())
    return is_sparse and bool(_UNSPACED_LETTER.search(line))


def _warn_of_look_alikes(hypotheses: Sequence[str], references: Sequence[str]) -> None:
    """sacreBLEU compares code points, so words that look the same can fail to match."""
    ours, theirs = _spellings(hypotheses), _spellings(references)
    for what in ours:
        if ours[what] and theirs[what] and ours[what] != theirs[what]:
            log.warning(
                f"The hypotheses have {ours[what]} {what} and the references {theirs[what]} ones, "
                "which do not match. Write both the same way for a fair score."
            )


def _spellings(lines: Sequence[str]) -> dict[str, str | None]:
    """How most lines write apostrophes and accents, if any has them."""

    def commoner(**counts: int) -> str | None:
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    return {
        "apostrophes": commoner(
            straight=sum(bool(_STRAIGHT.search(line)) for line in lines),
            curly=sum(bool(_CURLY.search(line)) for line in lines),
        ),
        "accents": commoner(
            composed=sum(not unicodedata.is_normalized("NFD", line) for line in lines),
            decomposed=sum(not unicodedata.is_normalized("NFC", line) for line in lines),
        ),
    }
