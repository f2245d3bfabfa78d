"""Compound splitting: rare and unknown source words are split into words that are well known.

Koehn and Knight (2003), "Empirical Methods for Compound Splitting", choose parts by their
frequency. Here the likeliest parts under a unigram model win, and nothing depends on the language.
Invariant: a word that the split training text holds is never changed, so new text is split as the
training text was.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Container
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, Vocabulary
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.files import StrPath
from chiasm.base.lazy import cached_property
from chiasm.text.encoded import Text, only_words, spellings
from chiasm.text.endings import Alternations, Endings
from chiasm.text.splitting import Splitter

# Version 2 says whether to check endings before a split, and may list the affixes that alternate.
_FORMAT = ArrayFormat("table of word parts", version=2)

# A word seen this often stays whole, and may be a part of others.
_COMMON = 10
_SHORTEST_PART, _LONGEST_WORD = 4, 50
# A filler is the letters between two parts, as the s of Arbeitsplatz. Each costs this many nats.
_LONGEST_FILLER, _FILLER_COST = 2, 3
_LONGEST_ENDING = 3
# The cost of a part that was seen once. It is high, so that fewer parts nearly always win.
_PART_COST = 20
# Capitals mark names where the target text copies this share of the rare capitalised words, or
# where fewer than this share of all words have one. German's nouns make up twice as many.
_COPIED_SHARE, _CAPITAL_SHARE = 0.3, 0.1

_HAN = regex.compile(r"\p{Han}+")
_LETTERS = regex.compile(r"(?!.*\p{Han})[\p{L}\p{M}]+(-[\p{L}\p{M}]+)*")

# The known word that a piece of a longer one stands for, if any.
_Find = Callable[[str], str | None]


class CompoundSplitter(Splitter):
    """`counts` has how often each word stayed whole in training, and 0 for one that was split.

    With `keeps_capitalized`, a capitalised word is never split. With `checks_endings`, a filler
    or a changed ending must be common in the corpus's own words, and acronyms stay whole.
    `alternations` are learned later, from the links of the split text.
    """

    def __init__(
        self,
        words: Vocabulary,
        counts: NDArray[np.int64],
        keeps_capitalized: bool,
        checks_endings: bool = True,
        alternations: Alternations | None = None,
    ) -> None:
        self._words, self._counts = words, counts
        self.alternations = alternations or Alternations()
        self._keeps_capitalized, self._checks_endings = keeps_capitalized, checks_endings

    @classmethod
    def learn(cls, source: Text, target: Text, *, split: bool = True) -> tuple[Self, Text]:
        """Returns the splitter and the split source. Without `split`, the source stays as it is."""
        words = Vocabulary(source.vocabulary.to_array())
        counts = source.counts()
        rare = (words[word] for word in np.flatnonzero(counts == 1).tolist())
        copied = [bool(target.vocabulary.find(word)) for word in rare if word[:1].isupper()]
        capitals = counts @ [word[:1].isupper() for word in spellings(words, first=0)]
        has_few = capitals < _CAPITAL_SHARE * counts.sum()
        keeps_capitalized = bool(has_few or sum(copied) >= _COPIED_SHARE * len(copied))
        whole = cls(words, counts, keeps_capitalized)
        if not split:
            return whole, source

        def stays(word: str) -> bool:
            is_kept = whole._count(word) >= _COMMON or target.vocabulary.find(word)
            return bool(is_kept and not _HAN.fullmatch(word)) or whole._parts(word) == [word]

        counts = counts * list(map(stays, spellings(words, first=0)))
        text = cls(words, counts, keeps_capitalized).split(source).text
        parts = np.array(words.add_all(spellings(text.vocabulary)), np.intp)
        counts = np.pad(counts, (0, len(words) - len(counts)))
        counts[parts[counts[parts] == 0]] = 1
        return cls(words, counts, keeps_capitalized), text

    def parts(self, word: str) -> list[str]:
        """Splits the word into common words as training did, or leaves it whole."""
        return [word] if self._count(word) else self._parts(word)

    def guess(self, word: str, is_learned: Callable[[str], bool] = lambda _: False) -> list[str]:
        """Like `parts`, but an unknown part may also split into rare words or change an affix.

        `is_learned` says whether an update has added a word since training.
        """
        return [guessed for part in self.parts(word) for guessed in self._guess(part, is_learned)]

    def forms(self, word: str) -> list[str]:
        return self.alternations.forms(word)

    def _guess(self, part: str, is_learned: Callable[[str], bool]) -> list[str]:
        if self._count(part) or is_learned(part) or not self._may_change(part):
            return [part]
        forms = [part.lower(), *self.forms(part.lower())]
        cased = map(str.capitalize, forms) if part[0].isupper() else forms
        found = next(filter(None, map(self._known, forms)), None)
        found = found or next(filter(is_learned, cased), None)
        return [found] if found else self._decomposed(part, self._known, self._inflected)

    def with_only_words(self, kept: Container[str]) -> Self:
        stays = [True] * FIRST_WORD + [word in kept for word in spellings(self._words)]
        words = only_words(self._words, kept)
        options = self._keeps_capitalized, self._checks_endings, self.alternations
        return type(self)(words, self._counts[stays], *options)

    def _parts(self, word: str) -> list[str]:
        """Splits Han words into characters, and others into common words, also between hyphens."""
        if _HAN.fullmatch(word) and len(word) <= _LONGEST_WORD:
            return list(word)
        whole = self._decomposed(word, self._common, self._common)
        if whole != [word] or not self._may_change(word) or "-" not in word:
            return whole
        pieces = word.split("-")
        if not any(map(self._common, pieces)):
            return [word]
        return [
            part for piece in pieces for part in self._decomposed(piece, self._common, self._common)
        ]

    def _may_change(self, word: str) -> bool:
        is_name = (self._keeps_capitalized and word[:1].isupper()) or (
            self._checks_endings and word.isupper()
        )
        return not is_name and len(word) <= _LONGEST_WORD and bool(_LETTERS.fullmatch(word))

    def _decomposed(self, word: str, find: _Find, find_last: _Find) -> list[str]:
        """The cheapest known words that spell this one, by Viterbi's algorithm from its end."""
        if not self._may_change(word):
            return [word]
        # For each place in the word, the cheapest parts from there to its end.
        best: dict[int, tuple[float, list[str]]] = {}
        for start in reversed(range(len(word))):
            options = []
            if last := find_last(word[start:]):
                changed = last.lower() != word[start:].lower()
                options.append((self._cost(last) + _FILLER_COST * changed, [last]))
            for end in range(start + _SHORTEST_PART, len(word)):
                if not (part := find(word[start:end])):
                    continue
                for filler in range(_LONGEST_FILLER + 1):
                    letters = word[end : end + filler].strip("-")
                    if (rest := best.get(end + filler)) and self._is_filler(letters.lower()):
                        cost = self._cost(part) + _FILLER_COST * len(letters) + rest[0]
                        options.append((cost, [part, *rest[1]]))
            if options:
                best[start] = min(options)
        return best[0][1] if 0 in best else [word]

    def _is_filler(self, letters: str) -> bool:
        return not (letters and self._checks_endings) or self._common_endings.alternate(letters, "")

    def _count(self, word: str) -> int:
        found = self._words.find(word)
        return int(self._counts[found]) if found else 0

    def _cost(self, word: str) -> float:
        return _PART_COST - math.log(self._count(word))

    def _known(self, piece: str) -> str | None:
        return self._spellings.get(piece.lower()) if len(piece) >= _SHORTEST_PART else None

    def _common(self, piece: str) -> str | None:
        word = self._known(piece)
        return word if word and self._count(word) >= _COMMON else None

    def _inflected(self, piece: str) -> str | None:
        """The commonest of the known words that share the longest stem with the piece."""
        if word := self._known(piece):
            return word
        shortest = max(_SHORTEST_PART, len(piece) - _LONGEST_ENDING, math.ceil(0.7 * len(piece)))
        for length in range(len(piece), shortest - 1, -1):
            stem = piece[:length].lower()
            first, last = (bisect_left(self._sorted, stem + end) for end in ("", "\U0010ffff"))
            near = [w for w in self._sorted[first:last] if len(w) <= length + _LONGEST_ENDING]
            if self._checks_endings:
                ending = piece[length:].lower()
                near = [w for w in near if self._endings.alternate(ending, w[length:])]
            if near:
                return max((self._spellings[w] for w in near), key=self._count)
        return None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each lower-cased word's commonest spelling."""
        rarest_first = np.argsort(self._counts, kind="stable")
        seen = rarest_first[(rarest_first >= FIRST_WORD) & (self._counts[rarest_first] > 0)]
        return {word.lower(): word for word in map(self._words.__getitem__, seen.tolist())}

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self._spellings, _LONGEST_ENDING)

    @cached_property
    def _common_endings(self) -> Endings:
        """Splitting adds rare words to the vocabulary, so they must not decide how to split."""
        common = np.flatnonzero(self._counts >= _COMMON).tolist()
        return Endings({self._words[word].lower() for word in common}, _LONGEST_FILLER)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._spellings)

    def __reduce__(self) -> tuple[Any, ...]:
        options = self._keeps_capitalized, self._checks_endings, self.alternations
        return _unpickled, (self._words.to_array(), self._counts, *options)

    def save(self, path: StrPath) -> None:
        arrays: Arrays = {"words": self._words.to_array(), "counts": self._counts}
        meta = {"spares_capitals": self._keeps_capitalized, "is_wary": self._checks_endings}
        _FORMAT.save(path, arrays, {**meta, "alternations": asdict(self.alternations)})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            require_types(arrays, {"counts": np.int64})
            words, counts = Vocabulary(arrays["words"]), arrays["counts"]
            if len(words) != len(counts) or counts.min() < 0 or counts.max() >> 40:
                raise ValueError("the words and their counts do not match")
            options = meta["spares_capitals"], meta.get("is_wary", False)
            return cls(words, counts, *options, Alternations(**meta.get("alternations", {})))


def _unpickled(words: NDArray[np.uint8], *others: Any) -> CompoundSplitter:
    return CompoundSplitter(Vocabulary(words), *others)
