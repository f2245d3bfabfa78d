"""Searches for a segment's best translations, and rescores them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from chiasm._translate.proposals import Proposer, with_proposals
from chiasm._translate.sentences import joined, split_long
from chiasm._translate.translation import Candidate, Translation
from chiasm.base.errors import InputError
from chiasm.decoder.search import mbr
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import Batch, Columns, NBest, Rescorer
from chiasm.decoder.segment import Segment
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Sentence

RerankingFunction = Callable[[Sequence[Translation]], Sequence[Mapping[str, float]]]

LIST_SIZE = 100


@dataclass(frozen=True)
class Reranker:
    """A user's function as a `Rescorer`."""

    function: RerankingFunction
    target: Preprocessor
    # Puts the constraints' own words into a candidate before the function sees it.
    show: Callable[[Candidate], Candidate] = lambda candidate: candidate

    def __call__(self, batch: Batch) -> list[Columns]:
        return [self._columns(sentence, nbest) for sentence, nbest in batch]

    def _columns(self, sentence: Sentence | None, nbest: NBest) -> Columns:
        found = (self.show(Candidate(h, sentence, nbest.truncated)) for h in nbest.hypotheses())
        answers = list(self.function(tuple(candidate.render(self.target) for candidate in found)))
        if len(answers) != len(nbest) or not all(isinstance(a, Mapping) for a in answers):
            raise InputError(
                f"The reranker must give a dict of features for each of {len(nbest)} "
                "translations, such as [{'Length': 5}, ...]."
            )
        names = dict.fromkeys(name for answer in answers for name in answer)
        return {name: [answer.get(name, 0.0) for answer in answers] for name in names}


@dataclass(frozen=True)
class Search:
    """The decoder and what reorders its lists: the model's rescorers, the user's, and then MBR."""

    decoder: Decoder
    model_rescorers: Sequence[Rescorer] = ()
    # How many of the best distinct translations the model's rescorers see.
    list_size: int = LIST_SIZE
    proposer: Proposer | None = None
    reranker: Reranker | None = None
    mbr: bool = False
    # A configuration file can ask for distinct strings in every list.
    always_unique: bool = False

    @property
    def rescorers(self) -> list[Rescorer]:
        return [*self.model_rescorers, *filter(None, [self.reranker])]

    def with_system(self, **changes: Any) -> Self:
        return replace(self, decoder=Decoder(replace(self.decoder.system, **changes)))

    def showing(self, show: Callable[[Candidate], Candidate]) -> Self:
        return replace(self, reranker=replace(self.reranker, show=show)) if self.reranker else self

    def best(self, segment: Segment, k: int = 1, unique: bool = False) -> list[Candidate]:
        """A long sentence is searched in pieces, and has one translation."""
        if segment.is_long:
            lists = [self.lists([piece], 1)[0] for piece in split_long(segment)]
            if not all(lists):
                return []
            whole = joined([nbest.hypotheses()[0] for nbest in lists])
            truncated = any(nbest.truncated for nbest in lists)
            return [Candidate(whole, segment.sentence, truncated)]
        size = max(k, LIST_SIZE if self.reranker else mbr.LIST_SIZE) if self.mbr else k
        [nbest] = self.lists([segment], size, unique or self.mbr)
        if self.mbr and nbest:
            gains = mbr.expected_bleu(nbest.words(), nbest.scores)
            nbest = nbest.select(sorted(range(len(nbest)), key=lambda entry: -gains[entry])[:k])
        return [Candidate(h, segment.sentence, nbest.truncated) for h in nbest.hypotheses()]

    def lists(self, segments: Sequence[Segment], k: int, unique: bool = False) -> list[NBest]:
        """Each segment's `k` best, rescored. Each rescorer gets enough for the later ones too."""
        rescorers, weights = self.rescorers, self.decoder.system.weights
        sizes = [*(LIST_SIZE if r is self.reranker else self.list_size for r in rescorers), k]
        lists = [self.decoder.nbest(s, max(sizes), unique or bool(rescorers)) for s in segments]
        if self.proposer:
            pairs = zip(lists, segments, strict=True)
            lists = [with_proposals(*pair, self.decoder, self.proposer) for pair in pairs]
        filled = [number for number, nbest in enumerate(lists) if nbest]
        for stage, rescorer in enumerate(rescorers if filled else (), 1):
            answers = rescorer([(segments[number].sentence, lists[number]) for number in filled])
            for number, columns in zip(filled, answers, strict=True):
                rescored = lists[number].rescored(columns, weights, rescorer is self.reranker)
                lists[number] = rescored.top(max(sizes[stage:]))
        return lists
