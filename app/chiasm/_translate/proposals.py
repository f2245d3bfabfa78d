"""A rescorer in which a Transformer's own translations compete with the grammar's.

The ranking so far advises the network's beam. Each translation that the beam finds is parsed with
its source, so it has a derivation and all the features that the grammar's own have.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from chiasm._translate.advising import Adviser
from chiasm._translate.marked_rules import (
    MARKED_RULE,
    MARKED_SPAN,
    MARKED_WEIGHTS,
    MARKED_WORD,
    proposal,
)
from chiasm._translate.search import Ranking, Request
from chiasm.decoder.features.faithfulness import DROPPED
from chiasm.decoder.features.weights import weighted
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.system import Grammar
from chiasm.grammar.extract.index import Index
from chiasm.grammar.extract.usage import Usage, usage_of
from chiasm.grammar.table import table_of_rules
from chiasm.learn.neural.transformer.advice import Gram
from chiasm.learn.neural.transformer.features import ONLY, PHRASE, PIECE, REQUIRED
from chiasm.text.preprocessor import Preprocessor

if TYPE_CHECKING:
    from chiasm.learn.neural.transformer.ensemble import Transformers

# The search's weights for marked and dropped words are fixed, so each has a twin here.
_DROPPED, _UNTAUGHT = "TransformerDropped", "TransformerUntaught"
_TWINS = {MARKED_WORD: ONLY, DROPPED: _DROPPED}
# The last two are not tuned: a metric hardly misses a `not`, and tuning sees no corrections.
PROPOSAL_WEIGHTS = {**MARKED_WEIGHTS, _DROPPED: -2.0, _UNTAUGHT: -100.0}
# Version 1 of the Transformers lacks these. Each marked rule costs what its marked word does there.
WEIGHTS_SINCE_FIRST_VERSION = {
    **PROPOSAL_WEIGHTS,
    **{PIECE: 3.0, PHRASE: 1.0, REQUIRED: 5.0, MARKED_RULE: -15.0, ONLY: 15.0},
}

# How many of the grammar's translations give advice.
_ADVISERS = 50
# Networks have seen few longer sources, and leave clauses out. T5 ends any translation at 114.
_MOST_SOURCE_PIECES = 72


@dataclass(frozen=True)
class Proposals:
    """`text` has the model's preprocessors, and `indexes` its training corpora.

    The beam's translations and the grammar's `size` best compete for the first place, however long
    a list is asked for. With `fills`, more of the grammar's follow the winner.
    """

    transformers: "Transformers"
    text: tuple[Preprocessor, Preprocessor]
    indexes: Sequence[Index]
    fills: bool = True
    advisers = _ADVISERS

    @property
    def size(self) -> int:
        return self.transformers.rivals

    def is_tuned(self, feature: str) -> bool:
        return feature != REQUIRED and feature in self.transformers.starting_weights()

    def most_words(self, words: Sequence[str]) -> int:
        """How many words like these the network can be trusted to translate at once."""
        pieces = self.transformers.source.of(self.text[0].render(words).text)
        return max(_MOST_SOURCE_PIECES * len(words) // max(len(pieces), 1), 1)

    @cached_property
    def _usage(self) -> Callable[[str], Usage]:
        return lru_cache(20_000)(partial(usage_of, indexes=self.indexes))

    def __call__(self, ranking: Ranking, request: Request) -> NBest:
        """A pair or a lattice gets no proposals. A pair gets the advice of its source's search."""
        wanted = request.k + self.size if self.fills and request.k > 1 else 0
        if not (nbest := ranking(request.at_least(max(_ADVISERS, wanted)))):
            return nbest
        segment, weights, advisers = request.segment, request.decoder.system.weights, nbest
        if segment.target:
            free = replace(segment, target=None, wanted=None)
            again = request._replace(segment=free, forest=request.decoder.parse(free))
            advisers = ranking(again.at_least(_ADVISERS))
        adviser = Adviser(
            self.transformers, self.text, self._usage, request, advisers.top(_ADVISERS)
        )
        score = partial(self.transformers.scored, adviser.source, adviser.advice())

        def rescored(nbest: NBest, features: Sequence[Mapping[str, float]]) -> NBest:
            columns: dict[str, ArrayLike] = {n: [own[n] for own in features] for n in features[0]}
            names, values = nbest.kbest.features(nbest.ranks)
            twins = zip(names, values.reshape(len(nbest), len(names)).T, strict=True)
            zeros = dict.fromkeys(_TWINS.values(), np.zeros(len(nbest)))
            columns |= zeros | {_TWINS[name]: column for name, column in twins if name in _TWINS}
            return nbest.rescored(
                {**columns, _UNTAUGHT: [*map(adviser.untaught, nbest.words())]}, weights
            )

        targets = adviser.targets(rivals := nbest.top(self.size))
        scored = score(targets, weights if segment.sentence and not segment.target else None)
        new = {own: adviser.words(own) for own in scored if own not in targets}
        parsed = dict(self._parsed(ranking, request, rivals, new))
        best = rescored(sum(parsed.values(), rivals), [scored[own] for own in (*targets, *parsed)])
        listed = best.words() if wanted else []
        if more := nbest.select(
            [at for at, own in enumerate(nbest.top(wanted).words()) if own not in listed]
        ):
            scored = score(targets := adviser.targets(more), None)
            more = rescored(more, [scored[own] for own in targets])
            best += more.select([at for at, own in enumerate(more.scores) if own <= best.scores[0]])
        return best.rescored({}, weights).top(request.k)

    def completed(
        self, request: Request, nbest: NBest, typed: Sequence[str], chosen: Sequence[str], half: str
    ) -> list[str]:
        """The best of the beam's translations that start so and keep the constraints, if any.

        The grammar's `nbest` start with the `typed` words, and with the one `chosen` for `half`.
        """
        sentence, system = request.segment.sentence, request.decoder.system
        assert sentence
        given = self.transformers, self.text, self._usage, request, nbest, [*typed, *chosen]
        adviser = Adviser(*given)
        rivals, start = adviser.targets(nbest.top(self.size)), adviser.start(typed, half)
        scored = self.transformers.scored(
            adviser.source, adviser.advice(), rivals, system.weights, *start
        )
        for pieces in sorted(scored, key=lambda own: -weighted(system.weights, scored[own])):
            own = adviser.words(pieces)
            words, following = [*typed, *own[len(typed) :]], "".join(own[len(typed) :][:1])
            is_same = [*map(str.lower, own[: len(typed)])] == [*map(str.lower, typed)]
            if is_same and following.lower().startswith(half.lower()) and own:
                units = [*map(self.text[1].unit, words)]
                if proposal(sentence, words, units, self._usage, system.faithfulness):
                    return words
        return []

    def _parsed(
        self, ranking: Ranking, request: Request, listed: NBest, new: dict[Gram, list[str]]
    ) -> Iterator[tuple[Gram, NBest]]:
        """Leaves out a translation that is listed already, or that breaks a constraint."""
        segment, decoder, seen = request.segment, request.decoder, {*map(tuple, listed.words())}
        proposals = {}
        for pieces, words in new.items():
            assert segment.sentence
            units, prices = [*map(self.text[1].unit, words)], decoder.system.faithfulness
            own = proposal(segment.sentence, words, units, self._usage, prices) if words else None
            if own and own.words not in seen:
                seen.add(own.words)
                proposals[pieces] = own
        if not proposals:
            return
        rules = table_of_rules(dict.fromkeys(r for own in proposals.values() for r in own.rules))
        marked = Grammar(rules, MARKED_SPAN, origin="network", trusts_links=True)
        segment = replace(segment, grammars=[*segment.grammars, marked])
        targets = [(own.words, own.guide) for own in proposals.values()]
        for number, forest in decoder.forced(segment, targets):
            if found := ranking(request._replace(forest=forest, k=1)):
                yield [*proposals][number], found.top(1)
