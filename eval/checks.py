"""Refuses input that cannot be scored, and warns of what would make a score unfair."""

import unicodedata
from collections.abc import Sequence

import regex
from sacrebleu.metrics.bleu import BLEU

from chiasm.base.errors import InputError, log
from chiasm.eval.references import References, first_references, require_references

# Alphabets with no spaces between words. Unicode's class SA has Thai, Lao, Khmer and Myanmar.
UNSPACED_ALPHABETS = r"\p{Line_Break=SA}\p{Tibetan}\p{Javanese}\p{Balinese}\p{Yi}"
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED_ALPHABETS}]")
_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
# A short string, such as a menu's, counts if it has no space at all.
_CJK_CLAUSE = regex.compile(rf"{_CJK}{{6}}|^(?=\S*+$).*?{_CJK}{{2}}")
_NOT_CHINESE = regex.compile(rf"[\p{{Hiragana}}\p{{Katakana}}{UNSPACED_ALPHABETS}]")
# Words in those scripts average five characters, so spaces this far apart separate phrases.
_LEAST_PHRASE_LENGTH = 10
_CURLY, _STRAIGHT = regex.compile(r"\w’\w"), regex.compile(r"\w'\w")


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
    _warn_of_short_lines(hypotheses, tokenize)


def _warn_of_short_lines(hypotheses: Sequence[str], tokenize: str) -> None:
    cut = BLEU(tokenize=tokenize).tokenizer
    if any(hypotheses) and all(len(cut(line).split()) < 4 for line in hypotheses):
        log.warning(
            "No translation has four words, so BLEU is 0 even if all are right: it multiplies the "
            "shares of matching runs of one to four words. Rely on chrF."
        )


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


def bleu_tokenizer(references: References, language: str | None = None) -> str:
    """The one of sacreBLEU's that suits the references. With no `language`, their script tells."""
    if not lacks_spaces(lines := first_references(references)):
        return "13a"
    is_chinese = 2 * sum(bool(_NOT_CHINESE.search(line)) for line in lines) < len(lines)
    return "zh" if language == "zh" or (is_chinese and not language) else "char"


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
            decomposed=sum(not unicodedata.is_normalized("NFC", line) for line in lines),
            composed=sum(not unicodedata.is_normalized("NFD", line) for line in lines),
        ),
    }
