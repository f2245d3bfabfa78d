"""Completes a translation that somebody has begun to type (Barrachina et al. 2009).

The prefix is a constraint on each sentence's forest. The next word is the one with the highest
total probability there, and the rest is the best derivation that has that word
(Wuebker et al. 2016).
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import nlargest
from threading import Lock

from chiasm._translate.pipeline import Pipeline
from chiasm._translate.proposals import Proposals
from chiasm._translate.rendering import Candidate, candidates_in, rendered
from chiasm._translate.retyping import Typed, retyped
from chiasm._translate.search import Request, cube_pruning
from chiasm._translate.sentences import best_joined, joined_pieces
from chiasm._translate.tags import with_markup
from chiasm._translate.translation import Translation, no_translation
from chiasm.base.errors import InputError
from chiasm.base.lazy import cached_property
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.prefixes import END, TYPED, PrefixSearch, with_any_order
from chiasm.decoder.segment import Segment
from chiasm.text.sentence import Span
from chiasm.text.sentence_ends import break_strength

MAX_PREFIX_WORDS, MAX_PREFIX_CHARACTERS = 400, 10_000

# The forests of this many sentences are kept.
_MOST_FORESTS = 8
# The language models judge this many of the next words.
_JUDGED_WORDS = 20
# A word that only the corpus's vocabulary offers starts this many nats below the forest's best.
_UNEXPECTED = 12.0
# After punctuation, a sentence has ended if that is no less likely than by this many nats.
_AFTER_MARK = 8.0


class _Search:
    """One sentence's. Threads take turns."""

    def __init__(self, decoder: Decoder, segment: Segment) -> None:
        self.prefixes, self.lock = PrefixSearch(decoder, segment), Lock()
        # The words last completed, and their completion.
        self.last: tuple[Sequence[str], Candidate] | None = None


class Completer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, decoder = pipeline, Decoder(with_any_order(pipeline.system))
        networks = (own for own in pipeline.search.rescorers.values() if isinstance(own, Proposals))
        self._network = next(networks, None)
        self._line = lru_cache(_MOST_FORESTS)(self._prepared)
        self._search = lru_cache(_MOST_FORESTS)(
            lambda source, number, piece: _Search(decoder, self._line(source)[1][number][piece])
        )
        self._draft = lru_cache(4 * _MOST_FORESTS)(
            lambda source, number, piece: pipeline.search.best(
                self._line(source)[1][number][piece], pipeline.target, 1, False
            )
        )

    def _prepared(self, source: str) -> tuple[Segment, list[list[Segment]]]:
        """The line, and the pieces of each of its sentences."""
        own, line = self._pipeline, self._pipeline.prepare(source)
        return line, [own.pieces(own.constrained(sentence)) for sentence in own.sentences(line)]

    def __call__(self, source: str, prefix: str) -> Translation:
        pipeline, (line, sentences) = self._pipeline, self._line(source)
        _require_short(len(prefix), MAX_PREFIX_CHARACTERS, "characters")
        if not (prefix and sentences) or pipeline.stored(line) or pipeline.is_message(line):
            if (whole := pipeline.translate(line)).text.startswith(prefix):
                return whole
            if not sentences:
                return Translation(prefix)
        typed = Typed.read(prefix, line, pipeline.target)
        _require_short(len(typed.sentence.tokens), MAX_PREFIX_WORDS, "words")
        assert line.sentence
        if not all(lists := [*self._sentences(source, typed)]):
            return replace(no_translation(), text=prefix)
        [found] = best_joined(line.sentence, lists, 1, False, pipeline.target.sentence_gap)
        found = with_markup(
            typed.spliced(found), line.markup, pipeline.system.indexes, pipeline.target
        )
        return replace(found, text=typed.written(found), _markup=None)

    def _sentences(self, source: str, typed: Typed) -> Iterator[list[Translation]]:
        """Each sentence takes typed words until its translation ends. The last takes all."""
        pipeline, (line, sentences) = self._pipeline, self._line(source)
        words, half = typed.sentence.words, typed.half_word
        for number, (sentence, pieces) in enumerate(
            zip(pipeline.sentences(line), sentences, strict=True)
        ):
            is_last = number == len(sentences) - 1
            match = None if sentence.is_line else pipeline.stored(sentence)
            if match and _starts(match.target_words, words, half, is_last):
                yield [match]
                words = words[len(match.target_words) :]
                continue
            found = list[Candidate]()
            for piece in range(len(pieces)):
                if not words:
                    found += self._draft(source, number, piece)
                    continue
                with (search := self._search(source, number, piece)).lock:
                    if not search.prefixes.forest:
                        break
                    is_final = is_last and piece == len(pieces) - 1
                    taken = len(words) if is_final else _ending(search.prefixes, words)
                    its, words = words[:taken], words[taken:]
                    ended = self._whole(search, its, [TYPED]) if words else None
                    found.append(ended or self._continued(search, its, half))
            whole = [joined_pieces(found)] if found[1:] else found
            own = pipeline.constrained(sentence).sentence
            yield rendered(whole, own, pipeline.target) if len(found) == len(pieces) else []

    def _continued(self, search: _Search, words: Sequence[str], half: str) -> Candidate:
        """A half-typed word is finished. If it is whole already, the next is chosen too."""
        whole = [*words[:-1]] if half else [*words]
        chosen = [self._next_word(search.prefixes, whole, words[-1], half)] if half else []
        if self._network and (found := self._networks(search, whole, chosen, half)):
            return found
        if not half or chosen == [words[-1]]:
            chosen += filter(
                None, [self._next_word(search.prefixes, whole + chosen, "", "", not half)]
            )
        return self._best(search, whole + chosen)

    def _next_word(
        self,
        prefixes: PrefixSearch,
        words: Sequence[str],
        typed: str,
        half: str,
        is_spaced: bool = False,
    ) -> str:
        """`typed` is `half` as the model spells it. After a space, a word must take one."""
        prefixes.read(words)
        expected, target = prefixes.expected(), self._pipeline.target
        floor, starts = max(expected.values()) - _UNEXPECTED, (typed, half)
        if not words:
            starts = (*starts, typed.lower(), typed.title())
        chances = {word: own for word, own in expected.items() if word.startswith(starts)}
        chances = {
            word: chances[word] for word in nlargest(_JUDGED_WORDS, chances, chances.__getitem__)
        }
        for word in (
            [typed, *(own for start in starts for own in self._starting(start))] if half else ()
        ):
            chances[word] = max(chances.get(word, floor), floor)
        ranked = sorted(chances, key=lambda word: -chances[word] - prefixes.fluency(word))
        is_spaced = is_spaced and target.is_prose
        fitting = (
            w for w in ranked if not (w and is_spaced) or target.render([*words[-3:], w]).gaps[-1]
        )
        return next(fitting, ranked[0])

    def _starting(self, letters: str) -> list[str]:
        """The corpora's commonest words that start so."""
        words, counts = self._vocabulary
        own = slice(bisect_left(words, letters), bisect_left(words, f"{letters}\U0010ffff"))
        return nlargest(_JUDGED_WORDS, words[own], counts.__getitem__)

    @cached_property
    def _vocabulary(self) -> tuple[list[str], dict[str, int]]:
        counts = dict[str, int]()
        for index in self._pipeline.system.indexes:
            counts |= index.texts[1].frequencies()
        return sorted(word for word in counts if word[0].isalnum()), counts

    def _request(self, search: _Search, words: Sequence[str], k: int, is_whole: bool) -> Request:
        (own := search.prefixes).read(words)
        forest = own.constrained(is_whole)
        return Request(own.segment, own.decoder, forest, self._pipeline.target, k, k > 1)

    def _best(self, search: _Search, words: Sequence[str]) -> Candidate:
        """Most keystrokes only confirm the word that was chosen at the last one."""
        if not (search.last and search.last[0] == words):
            request = self._request(search, words, 1, False)
            [best] = candidates_in(cube_pruning(request), request.segment.sentence)
            search.last = words, retyped(best, words, [TYPED])
        return search.last[1]

    def _networks(
        self, search: _Search, typed: Sequence[str], chosen: Sequence[str], half: str
    ) -> Candidate | None:
        """The network's completion is parsed as a longer prefix would be, and so has a tree."""
        assert self._network
        request = self._request(search, [*typed, *chosen], self._network.advisers, False)
        nbest = cube_pruning(request)
        if not (words := self._network.completed(request, nbest, typed, chosen, half)):
            return None
        origins = [*[TYPED] * len(typed), "network"]
        return self._whole(search, words, origins) or self._best(search, words[: len(typed) + 1])

    def _whole(
        self, search: _Search, words: Sequence[str], origins: Sequence[str]
    ) -> Candidate | None:
        """The derivation of just these words, unless they leave much of the source out."""
        request = self._request(search, words, 1, True)
        found = (
            candidates_in(cube_pruning(request), request.segment.sentence) if request.forest else []
        )
        return retyped(found[0], words, origins) if found else None


def uncovered(found: Translation, prefix: str) -> tuple[str, list[Span]]:
    """The source without markup, and those of its words that only the completion translates."""
    if not (found._source and found._target and found.derivation):
        return "", []
    rest = len(found.text) - len(prefix)
    typed = sum(token.end <= len(found._target.text) - rest for token in found._target.tokens)
    later = {i for i, j in found.links if j >= typed} - {i for i, j in found.links if j < typed}
    linked, tokens, is_later = {i for i, _ in found.links}, found._source.tokens, bool(rest)
    spans = list[Span]()
    for at in reversed(range(len(tokens))):  # A word with no link goes with the one after it.
        is_later = at in later if at in linked else is_later
        spans += [(tokens[at].start, tokens[at].end)] * is_later
    return found._source.text, spans[::-1]


def _ending(prefixes: PrefixSearch, words: Sequence[str]) -> int:
    """How many words it takes until the end is likeliest. The last word may be unfinished."""
    for taken in range(1, len(words)):
        prefixes.read(words[:taken])
        expected, margin = prefixes.expected(), _AFTER_MARK * bool(break_strength(words[taken - 1]))
        if END in expected and expected[END] + margin >= max(expected.values()):
            return taken
    return len(words)


def _starts(stored: Sequence[str], typed: Sequence[str], half: str, is_last: bool) -> bool:
    """Whether a stored translation agrees with the words that are typed for it."""
    if len(typed) > len(stored):
        return not is_last and [*typed[: len(stored)]] == [*stored]
    *whole, last = typed or [""]
    own = stored[len(whole)] if typed else ""
    return whole == [*stored[: len(whole)]] and (own.startswith(last) if half else own == last)


def _require_short(size: int, most: int, unit: str) -> None:
    if size > most:
        raise InputError(
            f"The prefix has {size:,} {unit}, past the limit of {most:,}. Split the line."
        )
