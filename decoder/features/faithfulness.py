"""What it costs a rule to drop a source word, or to write a word that its source does not cause.

A language model gains by dropping a word in proportion to the word's rarity, so the costs are the
words' information, in its units. faithfulness.hpp describes the tables.
"""

from typing import Self

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm import _native
from chiasm._native import Vocabulary
from chiasm.base.arrays import ArrayFormat, Arrays
from chiasm.base.files import StrPath
from chiasm.corpus.align.triggers import Numbers, Triggers
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.text.encoded import spellings

DROPPED = "Dropped"
FAITHFULNESS_WEIGHTS = {DROPPED: -1.0, "Invented": -2.5}

_FORMAT = ArrayFormat("table of faithfulness", version=1)
_NEED = np.dtype([("first_partner", "u4"), ("partners", "f4"), ("cost", "f4"), ("bare_cost", "f4")])
_PARTNER = np.dtype([("stem", np.int32), ("translates", np.float32), ("accounts", np.float32)])
_FORM = np.dtype([("stem", np.int32), ("cost", np.float32)])
_TABLES = {"needs": _NEED, "partners": _PARTNER, "forms": _FORM}

# A stem translates a word in full if it has this share of the chance of the word's likeliest.
_FULL_SHARE = 0.25
# A word accounts for a stem in full if it has this chance of it, or causes this share of its uses.
# For a sure stem, only the chance above that of any pair counts.
_FULL_CHANCE, _FULL_USES = 0.05, 0.1
_MOST_INFORMATION = 3
# A stem is sure if words with this chance of it cause these shares of its uses. It has this much
# information at least, times the share of pairs that lack it, since a negation is common and
# still changes the meaning. An article, which most pairs have, does not.
_SURE_CHANCE, _SURE_USES, _SURE_INFORMATION = 0.5, (0.8, 0.9), 2.5
# Any other stem is mostly a choice of wording, and costs this share of its information.
_WORDING_SHARE = 0.3
# A word must be this common to need two partners, as `can't` may.
_LEAST_FOR_TWO = 10
# A sure word is translated this much more often than by chance, in this many pairs. Losing one
# costs more than any language model gains.
_SURE_RATES, _SURE_COUNTS, _SURE_COST = (0.55, 0.65), (2, 22), 6
# A Han character is a token, but often only part of a word that means something else.
_HAN, _HAN_SHARE = regex.compile(r"\p{Han}"), 0.1


class Faithfulness(_native.Faithfulness):
    def __init__(self, arrays: Arrays) -> None:
        source, target = Vocabulary(arrays["source"]), Vocabulary(arrays["target"])
        needs, _, forms = (arrays[name].view(dtype) for name, dtype in _TABLES.items())
        if (len(needs), len(forms)) != (len(source) + 1, len(target)):
            raise ValueError("the words and their costs do not match")
        super().__init__(source, target, *(arrays[name] for name in _TABLES))
        self._arrays, self._source, self._needs = arrays, source, needs

    def of_loss(self, word: str) -> float:
        """What a rule pays if it has none of the word's partners."""
        _, partners, cost, _ = self._needs[self._source.find(word)].item()
        return float(cost * min(partners, 1) ** 2)

    @classmethod
    def learn(cls, corpus: AlignedCorpus) -> Self:
        found = Triggers.learn(corpus := corpus.compacted())
        f, e, chances = found.sources, found.targets, found.chances
        likeliest = np.zeros(len(found.source_counts))
        np.maximum.at(likeliest, f, chances)
        strengths, by_chance = chances / likeliest[f], found.stem_counts[e] / found.size
        translates = np.minimum(strengths / _FULL_SHARE, 1) * _conveyed(found, strengths == 1)
        uses = chances * found.source_counts[f] / found.stem_counts[e]
        sure_uses = np.bincount(e, uses * (chances > _SURE_CHANCE), len(found.stem_counts))
        sure = np.interp(sure_uses, _SURE_USES, (0, 1))
        accounts = np.maximum((chances - sure[e] * by_chance) / _FULL_CHANCE, uses / _FULL_USES)
        accounts = accounts.clip(max=1)
        kept = (translates > 0.1) | (accounts > 0.2)
        firsts = f[kept].searchsorted(np.arange(len(likeliest) + 1))
        partners, *prices = _needs(found, translates, by_chance * translates * strengths)
        words = spellings(corpus.source.vocabulary, first=0)
        shares = [_HAN_SHARE if _HAN.fullmatch(word) else 1 for word in words]
        needs = partners, *np.multiply(prices, shares)
        caused = np.bincount(e, uses * accounts, len(found.stem_counts))
        caused = np.minimum(caused * found.stem_counts / (found.stem_counts + 0.5), 1)
        information = _information(found.stem_counts, found.size)
        information *= _WORDING_SHARE + (1 - _WORDING_SHARE) * sure
        least = _SURE_INFORMATION * sure * np.maximum(1 - found.stem_counts / found.size, 0)
        costs = np.maximum(information, least) * caused**2
        tables = {
            "needs": _rows(_NEED, firsts, *(np.pad(column, (0, 1)) for column in needs)),
            "partners": _rows(_PARTNER, e[kept], translates[kept], accounts[kept]),
            "forms": _rows(_FORM, found.stem_of, costs[found.stem_of]),
        }
        source, target = (text.vocabulary.to_array() for text in corpus.sides)
        return cls({"source": source, "target": target, **tables})

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, self._arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, _):
            return cls(arrays)


def _conveyed(found: Triggers, is_likeliest: NDArray[np.bool_]) -> Numbers:
    """How well each stem tells a reader that the word was there, against the word's likeliest.

    An article follows many a word, and `out` is now and then all that is left of a `nicht`. Both
    are common without it, so they have little pointwise mutual information with it.
    """
    lifts = np.maximum(found.chances * found.size / found.stem_counts[found.targets], 1)
    best = np.full(len(found.source_counts), 2.0)
    np.maximum.at(best, found.sources[is_likeliest], lifts[is_likeliest])
    shares = (np.log(lifts) / np.log(best[found.sources])) ** 2
    # A rare word's likeliest stem may be chance, so it is no measure for the others.
    trust = np.interp(found.source_counts[found.sources], _SURE_COUNTS, (0, 1))
    return np.where(is_likeliest, 1, np.minimum(1 - 1 / lifts, 1 - trust * (1 - shares)))


def _needs(found: Triggers, translates: Numbers, by_chance: Numbers) -> list[Numbers]:
    """How many partners each source word has in the corpus, and its two costs."""
    counts = found.source_counts

    def total(values: Numbers) -> Numbers:
        return np.bincount(found.sources, values, len(counts)).astype(np.float64)

    caused = np.minimum(total(found.chances * translates), 1 + (counts >= _LEAST_FOR_TWO))
    linked = np.minimum(total(found.links * (translates > 0.1)) / (counts + 0.5), 1)
    partners = np.maximum(caused, linked)
    rate, luck = np.minimum(partners, 1), np.minimum(total(by_chance), 0.999)
    sureness = np.interp((rate - luck) / (1 - luck), _SURE_RATES, (0, 1))
    sureness *= (trust := np.interp(counts, _SURE_COUNTS, (0, 1)))
    information = _information(counts, found.size)
    # The commonest words are grammar, which another order may make needless.
    sureness *= np.minimum(information / 2.5, 1) ** 3
    costs = (information * rate + _SURE_COST * sureness) / np.maximum(rate, 0.3)
    # Too little is known of a rare word's partners, but it seldom means nothing.
    return [partners, costs, information * (1 - trust)]


def _information(counts: Numbers, size: int) -> Numbers:
    return np.clip(-np.log10((counts + 1) / (size + 1)), 0, _MOST_INFORMATION)


def _rows(dtype: np.dtype[np.void], *columns: NDArray[np.number]) -> NDArray[np.uint8]:
    return np.asarray(np.rec.fromarrays(list(columns), dtype)).view(np.uint8)
