"""What the grammar's translations advise a network to write.

Stahlberg et al. (2017), "Neural Machine Translation by Minimising the Bayes-risk with Respect to
Syntactic Translation Lattices": a translation gains the posterior probability of each n-gram that
it has. Here an n-gram's k-th use gains the probability that it occurs k times, as BLEU clips them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from chiasm.learn.neural.transformer.features import COPY, PHRASE, PIECE, REQUIRED

FEATURES = PIECE, PHRASE, COPY, REQUIRED
_ORDER = 4

Gram = tuple[int, ...]
Sentences = Sequence[Sequence[int]]


class Gain(NamedTuple):
    feature: str
    # The probability that the n-gram occurs at least once, at least twice, and so on.
    posteriors: list[float]


class Advice:
    def __init__(
        self, targets: Sentences, chances: Sequence[float], copied: set[int], required: Sentences
    ) -> None:
        """The targets have their ends. `copied` are pieces, and `required` phrases."""
        posteriors: dict[tuple[Gram, int], float] = defaultdict(float)
        for target, chance in zip(targets, chances, strict=True):
            for use in _uses(target):
                posteriors[use] += chance
        wanted = {gram for phrase in required for gram, _ in _uses(phrase)}
        # For each context, the pieces that complete an n-gram.
        self._after: dict[Gram, dict[int, Gain]] = defaultdict(dict)
        for (gram, _), posterior in posteriors.items():
            kind = COPY if not copied.isdisjoint(gram) else PHRASE if gram[1:] else PIECE
            gain = Gain(REQUIRED if gram in wanted else kind, [])
            self._after[gram[:-1]].setdefault(gram[-1], gain).posteriors.append(posterior)

    def features(self, target: Sequence[int]) -> dict[str, float]:
        values = dict.fromkeys(FEATURES, 0.0)
        for gram, earlier in _uses(target):
            gain = self._after.get(gram[:-1], {}).get(gram[-1])
            if gain and earlier < len(gain.posteriors):
                values[gain.feature] += gain.posteriors[earlier]
        return values

    def gains(self, prefix: Gram, weights: Mapping[str, float]) -> dict[int, float]:
        """What each advised piece would add to the weighted `features` of this prefix."""
        found: dict[int, float] = defaultdict(float)
        # The places in the prefix that follow the same context as its end does.
        places: Sequence[int] = range(len(prefix))
        for size in range(min(_ORDER, len(prefix) + 1)):
            context = prefix[len(prefix) - size :]
            if not (following := self._after.get(context)):
                break
            if size:
                places = [at for at in places if at >= size and prefix[at - size] == context[0]]
            used = [prefix[at] for at in places]
            for piece, (feature, posteriors) in following.items():
                if (earlier := used.count(piece)) < len(posteriors):
                    found[piece] += weights[feature] * posteriors[earlier]
        return found


def _uses(pieces: Sequence[int]) -> Iterator[tuple[Gram, int]]:
    """Each n-gram, with the number of its earlier uses."""
    counts: dict[Gram, int] = {}
    for size in range(1, _ORDER + 1):
        for gram in zip(*(pieces[at:] for at in range(size)), strict=False):
            counts[gram] = earlier = counts.get(gram, -1) + 1
            yield gram, earlier
