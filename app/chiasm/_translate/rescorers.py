"""The rescorers that any system can have: added features, and MBR."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from chiasm._translate.proposals import Proposals
from chiasm._translate.search import Ranking, Request, Search
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.search import mbr
from chiasm.decoder.search.nbest import Columns, NBest
from chiasm.decoder.segment import PIECE_WORDS, Segment

RerankingFunction = Callable[[Sequence[Translation]], Sequence[Mapping[str, float]]]

LIST_SIZE = 100


@dataclass(frozen=True)
class Features:
    """Adds weighted features to the `size` best distinct translations, and ranks them again."""

    columns: Callable[[Request, NBest], Columns]
    size: int = LIST_SIZE

    def __call__(self, ranking: Ranking, request: Request) -> NBest:
        if not (nbest := ranking(request.at_least(self.size))):
            return nbest
        weights = request.decoder.system.weights
        return nbest.rescored(self.columns(request, nbest), weights).top(request.k)


def list_size(search: Search) -> int:
    """How many translations the rescorers give features to, which is 0 if none does."""
    return max((own.size for own in _weighted(search).values()), default=0)


def most_words(search: Search, sentence: Segment) -> int:
    """How many of this sentence's words one search may take."""
    networks = (own for own in search.rescorers.values() if isinstance(own, Proposals))
    return min([PIECE_WORDS, *(own.most_words(sentence.words[:PIECE_WORDS]) for own in networks)])


def first_pass(search: Search) -> Search:
    """The search with only the decoder's own features."""
    return search.with_rescorers(dict.fromkeys(_weighted(search)))


def _weighted(search: Search) -> dict[str, Features | Proposals]:
    return {n: own for n, own in search.rescorers.items() if isinstance(own, Features | Proposals)}


def label_features(request: Request, nbest: NBest) -> Columns:
    """decoder/features/preferences.hpp has the method."""
    return {"LabelMatch": nbest.kbest.label_matches(nbest.ranks)}


def users_features(function: RerankingFunction, request: Request, nbest: NBest) -> Columns:
    answers = list(function(tuple(request.rendered(nbest))))
    if len(answers) != len(nbest) or not all(isinstance(a, Mapping) for a in answers):
        raise InputError(
            f"The reranker must give a dict of features for each of {len(nbest)} "
            "translations, such as [{'Length': 5}, ...]."
        )
    names = dict.fromkeys(name for answer in answers for name in answer)
    return {name: [answer.get(name, 0.0) for answer in answers] for name in names}


def by_expected_bleu(ranking: Ranking, request: Request) -> NBest:
    if not (nbest := ranking(request.at_least(mbr.LIST_SIZE))):
        return nbest
    gains = mbr.expected_bleu(nbest.words(), nbest.scores)
    return nbest.select(sorted(range(len(nbest)), key=lambda entry: -gains[entry]))
