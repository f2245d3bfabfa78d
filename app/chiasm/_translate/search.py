"""The search of one sentence: parse it once, prune the forest, and rescore its best."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self

from chiasm._native import Hypergraph
from chiasm._translate.rendering import Candidate, candidates_in, rendered
from chiasm._translate.translation import Translation
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.text.preprocessor import Preprocessor


class Request(NamedTuple):
    """Asks for the `k` best translations of a parsed sentence. `unique` ones differ in words."""

    segment: Segment
    decoder: Decoder
    forest: Hypergraph
    target: Preprocessor
    k: int
    unique: bool

    def at_least(self, k: int) -> "Request":
        return self._replace(k=max(k, self.k), unique=True)

    def rendered(self, nbest: NBest) -> list[Translation]:
        source = self.segment.sentence
        return rendered(candidates_in(nbest, source), source, self.target)


Ranking = Callable[[Request], NBest]
# Answers a request from the ranking so far, of which it asks as long a list as it needs.
Rescorer = Callable[[Ranking, Request], NBest]


def cube_pruning(request: Request) -> NBest:
    pruned = request.decoder.cube_pruned(request.forest, best_only=request.k == 1)
    return NBest.of(pruned, request.k, request.unique)


@dataclass(frozen=True)
class Search:
    """Rescorers apply in order. `explain` calls them by their keys."""

    decoder: Decoder
    rescorers: Mapping[str, Rescorer] = field(default_factory=dict)
    # A configuration file can ask for distinct strings in every list.
    always_unique: bool = False

    def best(self, segment: Segment, target: Preprocessor, k: int, unique: bool) -> list[Candidate]:
        decoder = self.decoder.for_input(segment)
        request = Request(segment, decoder, decoder.parse(segment), target, k, unique)
        ranking: Ranking = cube_pruning
        for rescorer in self.rescorers.values():
            ranking = partial(rescorer, ranking)
        return candidates_in(ranking(request).top(k), segment.sentence)

    def with_system(self, **changes: Any) -> Self:
        return replace(self, decoder=Decoder(replace(self.decoder.system, **changes)))

    def with_rescorers(self, rescorers: Mapping[str, Rescorer | None]) -> Self:
        """These go last, in place of any with their names. None only removes one."""
        kept = {name: own for name, own in self.rescorers.items() if name not in rescorers}
        return replace(self, rescorers=kept | {name: r for name, r in rescorers.items() if r})
