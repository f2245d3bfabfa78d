"""A sentence's way from text to ranked translations: tokens, parts, pins, search and ranking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from chiasm._translate.constrained_search import PinnedSearch
from chiasm._translate.constraints import Pinned
from chiasm._translate.control import Control
from chiasm._translate.search import Ranking
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import MAX_WORDS, Segment, require_short_line
from chiasm.decoder.system import MAX_NBEST, System
from chiasm.text.preprocessor import Preparation

Source = str | Lattice | Segment


@dataclass(frozen=True)
class Engine:
    """What a `Translator` is made of. The rest of the package works with this."""

    decoder: Decoder
    source: Preparation = field(default_factory=Preparation.verbatim)
    target: Preparation = field(default_factory=Preparation.verbatim)
    # Puts a segment's tokens into the words that the grammar knows.
    adapt: Callable[[Segment], Segment] = lambda segment: segment
    control: Control = field(default_factory=Control)
    ranking: Ranking = field(default_factory=Ranking)

    @property
    def system(self) -> System:
        return self.decoder.system

    def with_system(self, **changes: Any) -> Self:
        return replace(self, decoder=Decoder(replace(self.system, **changes)))

    def segment(self, source: Source) -> Segment:
        if isinstance(source, Segment):
            return source
        if isinstance(source, Lattice):
            segment = self.adapt(Segment(source))
            segment.require_whole()
            return segment
        require_short_line(source)
        if len(words := self.source.tokens(source)) > MAX_WORDS:
            raise InputError(f"The line has {len(words):,} words. Split it below {MAX_WORDS:,}.")
        return replace(self.adapt(Segment.of(words)), line=source)

    def words(self, line: str) -> list[str]:
        """What the search sees of a line: its tokens, some of them in parts."""
        return list(self.adapt(Segment.of(self.source.tokens(line))).words or ())

    def pair(self, source: Source, target: str | Lattice) -> Segment:
        wanted = target if isinstance(target, Lattice) else Lattice.of(self.target.tokens(target))
        pair = replace(self.segment(source), target=wanted)
        pair.require_whole()
        return pair

    def nbest(self, segment: Segment, k: int, unique: bool) -> list[Translation]:
        if not 1 <= k <= MAX_NBEST:
            raise InputError(f"An n-best list holds 1 to {MAX_NBEST:,} translations, not {k}.")
        if not segment.lattice.nodes and segment.target is None:
            return [Translation("")]
        ranked = partial(self._ranked, k=k, unique=unique)
        if not self.control.applies_to(segment, self.source):
            return ranked(self.decoder, segment)

        def segment_of(words: Sequence[str]) -> Segment:
            return replace(self.adapt(Segment.of(words)), grammars=segment.grammars)

        def search(sentence: Pinned) -> list[Translation]:
            return PinnedSearch(sentence, self.target, self.decoder, segment_of, ranked).best(k)

        return self.control.nbest(segment.line or "", self.source, self.target, k, unique, search)

    def by_score(self, segment: Segment, k: int = 1, unique: bool = False) -> list[Translation]:
        """What the search finds, with nothing to overrule it."""
        found, truncated = self.decoder.best(segment, k, unique)
        text, splits = self.target.text, segment.splits
        return [
            Translation(text(h.words), h.score, h.features, h.derivation, truncated, splits)
            for h in found
        ]

    def _ranked(
        self, decoder: Decoder, segment: Segment, k: int, unique: bool
    ) -> list[Translation]:
        found = replace(self, decoder=decoder).by_score(segment, *self.ranking.needs(k, unique))
        return self.ranking.rank(found, decoder.system.weights)[:k]
