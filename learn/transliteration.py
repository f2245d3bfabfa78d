"""Learns how the target language respells names, from the links of a corpus.

Durrani et al. (2014), "Integrating an Unsupervised Transliteration Model into Statistical Machine
Translation". The model counts n-grams of *graphones*: a letter, followed by the letters that it
writes (Bisani and Ney 2008). Its vocabulary is also its grammar, so one file holds both.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from unicodedata import normalize

import numpy as np
import regex

from chiasm.corpus.align.monotone import align_monotone, looks_like_spellings
from chiasm.corpus.align.runs import SIGN
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Link
from chiasm.decoder.rule_makers import Covers, copy_features
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, Lm, System, glue
from chiasm.grammar.rule import Rule
from chiasm.grammar.table import table_of_rules
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, spellings
from chiasm.text.sentence import Sentence

TRANSLITERATION_WEIGHTS = {"Transliterated": 1.0, "Transliteration": 1.0}

_ORDER, _CHOICES, _POP_LIMIT = 4, 5, 20
_LETTERS = regex.compile(r"[\p{L}\p{M}]{3,25}")
# These bound the time. The rarest words come first, since they are the most like unknown ones.
_MOST_WORDS, _MOST_PAIRS = 2_000_000, 20_000
# A language that respells fewer of its names is taken to copy them.
_LEAST_RESPELLED, _LEAST_SHARE = 50, 0.25


def learn_graphones(corpus: AlignedCorpus) -> NgramTable | None:
    """None unless the corpus commonly respells names."""
    corpus = corpus.select(corpus.source.even_sample(_MOST_WORDS))
    loans = _loanwords(corpus)
    if len(pairs := max(loans, _linked_names(corpus), key=len)) < _LEAST_RESPELLED:
        return None
    source, target = (Text.of(list(pair[side].lower()) for pair in pairs) for side in (0, 1))
    if not looks_like_spellings(source, target):
        return None
    links = align_monotone(source, target, is_noisy=True).sentences()
    mined = {pair: own for pair, own in zip(pairs, links, strict=True) if own}
    # Every capitalised word counts, so that German's nouns are not taken for names.
    names = {old for old, _ in pairs} | {*filter(str.istitle, corpus.source.frequencies())}
    respelled = {old for old, new in mined if old != new}
    if len(respelled) < max(_LEAST_RESPELLED, _LEAST_SHARE * len(names) * (pairs is not loans)):
        return None
    text = Text.of(_graphones(old.lower(), new.lower(), own) for (old, new), own in mined.items())
    return estimate(text, _ORDER, threads=1)


def _linked_names(corpus: AlignedCorpus) -> list[tuple[str, str]]:
    source, target, (olds, news) = corpus.source, corpus.target, corpus.linked_words()
    keys = np.unique(olds.astype(np.int64) << 32 | news)
    keys = keys[np.argsort(source.counts()[keys >> 32], kind="stable")]
    pairs = ((source.vocabulary[k >> 32], target.vocabulary[k & 0xFFFFFFFF]) for k in keys.tolist())
    return [pair for pair in pairs if all(map(_may_be_name, pair))][:_MOST_PAIRS]


def _loanwords(corpus: AlignedCorpus) -> list[tuple[str, str]]:
    """The words whose links are a run of katakana, in which any foreign word is spelled."""
    if not any(map(SIGN.fullmatch, spellings(corpus.target.vocabulary))):
        return []
    sides = corpus.source.sentences(), corpus.target.sentences(), corpus.links.sentences()
    pairs = dict.fromkeys(
        (source[i].lower(), "".join(target[j] for _, j in links))
        for source, target, own in zip(*sides, strict=True)
        for i, links in groupby(own, lambda link: link[0])
    )
    loans = (own for own in pairs if all(map(SIGN.fullmatch, own[1])) and own[1][1:])
    return [own for own in loans if _LETTERS.fullmatch(own[0])][:_MOST_PAIRS]


def _may_be_name(word: str) -> bool:
    """In a script without case, any word may be one. An acronym is not spelled by its sounds."""
    return bool(_LETTERS.fullmatch(word) and (word.istitle() or word.lower() == word.upper()))


def _graphones(old: str, new: str, links: Sequence[Link]) -> list[str]:
    graphones = list(old)
    for i, j in links:
        graphones[i] += new[j]
    return graphones


class Transliterator:
    """Respells only what may be a name. Any other word is easier to recognise as a copy.

    Katakana are the exception: they spell any word, and each is a token.
    """

    def __init__(self, graphones: NgramTable) -> None:
        known = spellings(graphones.ngrams.vocabulary)
        self._has_signs = any(SIGN.match(graphone, 1) for graphone in known)
        rules = table_of_rules(Rule("X", (graphone[0],), (graphone,)) for graphone in known)
        grammars, weights = [Grammar(rules), glue()], {"LanguageModel": 1}
        self._decoder = Decoder(System(grammars, weights, [Lm(graphones)], pop_limit=_POP_LIMIT))

    def __call__(self, sentence: Sentence, covers: Covers) -> Iterator[Rule]:
        """A rule maker for the words that have no rule. Its rules cost what a copy does, too."""
        for word in dict.fromkeys(sentence.parts):
            is_loan = self._has_signs and _LETTERS.fullmatch(word) and not word.isupper()
            if (is_loan or _may_be_name(word)) and not covers([word]):
                copied = {"PassThrough": 1, **copy_features(word), "Transliterated": 1}
                for new, odds in self.spellings(word).items():
                    target = (*new,) if self._has_signs else (new,)
                    links = (*((0, at) for at in range(len(target))),)
                    yield Rule("X", (word,), target, {**copied, "Transliteration": odds}, links)

    def spellings(self, word: str) -> dict[str, float]:
        """The likeliest spellings, each with its log10 odds against the best."""
        found = NBest.of(self._decoder.search(Segment.of(list(word.lower()))), _CHOICES, True)
        odds: dict[str, float] = {}
        for graphones, score in zip(found.words(), found.scores, strict=True):
            if new := "".join(graphone[1:] for graphone in graphones):
                odds.setdefault(normalize("NFC", new.capitalize()), score - found.scores[0])
        return odds
