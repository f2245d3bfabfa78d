"""Continues the typed words of one sentence.

The next word is the one with the highest total probability in the forest, and the rest is the best
derivation that has that word (Wuebker et al. 2016).
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from math import inf
from threading import Lock
from unicodedata import normalize

from chiasm._translate.completion.retyping import cut_term, retyped
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.proposals import Proposals
from chiasm._translate.rendering import Candidate, candidates_in
from chiasm._translate.search import Request, cube_pruning
from chiasm.decoder.search.prefixes import END, TYPED, PrefixSearch
from chiasm.grammar.extract.index import Index
from chiasm.text.encoded import frequencies_of
from chiasm.text.sentence_ends import FINAL_MARKS, break_strength

# The language models judge this many of the next words.
_JUDGED = 20
# A word that only the corpus's vocabulary offers starts this many nats below the forest's best.
_UNEXPECTED = 12.0
# After punctuation, a sentence has ended unless going on is likelier by this many nats.
_AFTER_MARK = 8.0
_FINAL_MARKS = FINAL_MARKS | {"...", "…"}
# After a space, a word that takes none is chosen if it is likelier by this many nats.
_UNSPACED_LEAD = 6.0

# Gives the next sentence, which is parsed only if it is needed.
Following = Callable[[], "Continuation"]


class Dictionary:
    """The corpora's target words, which finish a word that the forest does not expect."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        each = (frequencies_of(own.rules.names.target_words, own.counts[1]) for own in indexes)
        self._counts = sum(each, Counter[str]())
        self._words = sorted(word for word in self._counts if word[0].isalnum())

    def commonest(self, start: str) -> list[str]:
        first, end = (bisect_left(self._words, own) for own in (start, f"{start}\U0010ffff"))
        return nlargest(_JUDGED, self._words[first:end], self._counts.__getitem__)


class Continuation:
    """`half` is the last typed word as it is written, if that may be unfinished."""

    def __init__(self, pipeline: Pipeline, search: PrefixSearch, dictionary: Dictionary) -> None:
        self._target, self._search, self._dictionary = pipeline.target, search, dictionary
        networks = (own for own in pipeline.search.rescorers.values() if isinstance(own, Proposals))
        self._network, self._lock = next(networks, None), Lock()
        self._last: tuple[Sequence[str], list[Candidate]] = (), []

    def __call__(
        self, words: Sequence[str], half: str, following: Following | None
    ) -> tuple[list[Candidate], Sequence[str]]:
        """Its translation, if it has any, and the words that are left for the next sentence."""
        if not self._search.forest:
            return [], []
        with self._lock:
            for taken in self._ends(words, half, following) if following else ():
                if found := self._whole(words[:taken], [TYPED]):
                    return found, words[taken:]
            is_final = words[-1] in _FINAL_MARKS and self._has_ended(words)
            return (is_final and self._whole(words, [TYPED])) or self._continued(words, half), []

    def _ends(self, words: Sequence[str], half: str, following: Following) -> Iterator[int]:
        """Where its words may end. A typist who joins two sentences leaves the final mark out."""
        score, joint = -inf, 0
        for taken in range(1, len(words) + 1):
            own, goes_on = words[:taken], taken < len(words)
            if goes_on and not self._has_ended(own):
                expected = self._search.after(own)
                end = max(expected.get(mark, -inf) for mark in (END, *_FINAL_MARKS))
                score, joint = max((score, joint), (end, taken))
                continue
            if 0 < joint < taken - goes_on and words[joint] not in _FINAL_MARKS:
                last = "" if goes_on else half
                with (other := following())._lock:
                    is_joined = score + other._fit(own[joint:], last) > self._fit(own, last)
                if is_joined:
                    yield joint
            if goes_on:
                yield taken

    def _fit(self, words: Sequence[str], half: str) -> float:
        """The score of these words with the best one to finish or follow them."""
        if not self._search.forest:
            return -inf
        ranked = self._ranked(words[:-1], words[-1], half) if half else {words[-1]: 0}
        return max((self._ranked(words) if next(iter(ranked)) == words[-1] else ranked).values())

    def _has_ended(self, words: Sequence[str]) -> bool:
        expected, margin = self._search.after(words), _AFTER_MARK * bool(break_strength(words[-1]))
        return END in expected and expected[END] + margin >= max(expected.values())

    def _continued(self, words: Sequence[str], half: str) -> list[Candidate]:
        """A half-typed word is finished. If it is whole already, the next is chosen too."""
        whole = [*words[:-1]] if half else [*words]
        chosen = [*self._ranked(whole, words[-1], half)][:1] if half else []
        if self._network and (found := self._proposed(self._network, whole, chosen, half)):
            return found
        if not half:  # After a space, running text goes on with a word that takes one.
            ranked = self._ranked(whole)
            least = max(ranked.values()) - _UNSPACED_LEAD
            spaced = (w for w in ranked if ranked[w] >= least and self._is_spaced(whole, w))
            chosen = [next(spaced, next(iter(ranked)))]
        elif chosen == [words[-1]]:
            chosen.append(next(iter(self._ranked(words))))
        typed, offered = whole + chosen[: bool(half)], [w for w in chosen[bool(half) :] if w != END]
        for own in self._searched(typed + offered):
            offered = cut_term(own, typed, len(offered)) or offered
        return self._best(typed + offered)

    def _ranked(self, words: Sequence[str], *starts: str) -> dict[str, float]:
        """Each next word's score, best first. With `starts`, the first is a word itself."""
        expected = self._search.after(words)
        plain = [normalize("NFC", start).replace("’", "'") for start in starts]
        starts = (*starts, *plain, *map(str.lower, plain), *map(str.title, plain))
        fitting = (word for word in expected if word.startswith(starts or ""))
        chances = {
            word: expected[word] for word in nlargest(_JUDGED, fitting, expected.__getitem__)
        }
        floor = max(expected.values()) - _UNEXPECTED
        known = (word for own in dict.fromkeys(starts) for word in self._dictionary.commonest(own))
        chances |= {word: max(chances.get(word, floor), floor) for word in (*starts[:1], *known)}
        scores = {word: chance + self._search.fluency(word) for word, chance in chances.items()}
        return dict(sorted(scores.items(), key=lambda own: (-own[1], own[0])))

    def _is_spaced(self, words: Sequence[str], word: str) -> bool:
        is_free = word == END or not self._target.is_prose
        return is_free or bool(self._target.render([*words[-3:], word]).gaps[-1])

    def _best(self, words: Sequence[str]) -> list[Candidate]:
        return [retyped(own, words, [TYPED]) for own in self._searched(words)]

    def _searched(self, words: Sequence[str]) -> list[Candidate]:
        """Most keystrokes only confirm the word that was chosen at the last one."""
        if self._last[0] != words:
            self._last = words, _candidates(self._request(words))
        return self._last[1]

    def _whole(self, words: Sequence[str], origins: Sequence[str]) -> list[Candidate]:
        """The derivation of just these words, unless they leave much of the source out."""
        request = self._request(words, is_whole=True)
        found = _candidates(request) if request.forest else []
        return [retyped(own, words, origins) for own in found]

    def _proposed(
        self, network: Proposals, typed: Sequence[str], chosen: Sequence[str], half: str
    ) -> list[Candidate]:
        """The network's completion is parsed as a longer prefix would be, and so has a tree."""
        request = self._request([*typed, *chosen]).at_least(network.advisers)
        if not (words := network.completed(request, cube_pruning(request), typed, chosen, half)):
            return []
        origins = [*[TYPED] * len(typed), "network"]
        return self._whole(words, origins) or self._best(words[: len(typed) + 1])

    def _request(self, words: Sequence[str], is_whole: bool = False) -> Request:
        own = self._search
        return Request(
            own.segment, own.decoder, own.constrained(words, is_whole), self._target, 1, False
        )


def _candidates(request: Request) -> list[Candidate]:
    return candidates_in(cube_pruning(request), request.segment.sentence)
