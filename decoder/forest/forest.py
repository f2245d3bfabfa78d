"""A packed forest of derivations, and its dynamic programs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, Hypergraph, best_derivations
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath
from chiasm.base.lazy import cached_property
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.features.weights import require_finite
from chiasm.decoder.forest.arrays import ForestArrays
from chiasm.decoder.forest.semirings import COUNTING, LOG, VITERBI, Passes, Semiring, Values
from chiasm.decoder.system import MAX_NBEST
from chiasm.grammar.queries import rule_at
from chiasm.grammar.rule import Rule
from chiasm.text.encoded import spellings

Floats = NDArray[np.float64]

# Each layer of an unrolled cycle that branches can square the count and double a derivation's size.
_MAX_COUNT_DIGITS = 4000
_MAX_DRAWN_EDGES = 100_000


class Forest:
    """An acyclic hypergraph. A derivation's probability is in proportion to exp(score).

    Tails precede their heads, and the last node is a goal above the root's label. An edge has two
    tails at most: for a rule with more, the first is a node that packs all but the last child.
    Such nodes and the goal have no label, and their edges no rule.
    """

    def __init__(self, arrays: ForestArrays) -> None:
        self._arrays = arrays

    @staticmethod
    def _of(graph: Hypergraph) -> "Forest":
        return Forest(ForestArrays.of(graph))

    @staticmethod
    def load(path: StrPath) -> "Forest":
        return Forest(ForestArrays.load(path))

    def save(self, path: StrPath) -> None:
        self._arrays.save(path)

    def __bool__(self) -> bool:
        """Whether there is any derivation."""
        return len(self._arrays.nodes) > 0

    @property
    def truncated(self) -> bool:
        """Whether the bound on cycles of rules cut derivations off."""
        return self._arrays.truncated

    @property
    def labels(self) -> list[str | None]:
        names = self._arrays.table.names.labels
        return [names[n] if n >= FIRST_WORD else None for n in self._arrays.nodes[:, 0].tolist()]

    @property
    def spans(self) -> NDArray[np.int32]:
        """Each node's start and end in the source, as a row."""
        return self._arrays.nodes[:, 1:3].copy()

    @property
    def heads(self) -> NDArray[np.int64]:
        """Each edge's head node, in ascending order."""
        return self._arrays.heads

    @property
    def tails(self) -> NDArray[np.int32]:
        """A row for each edge: two nodes in source order, with -1 for none."""
        return self._arrays.tails.copy()

    @property
    def scores(self) -> Floats:
        return self._arrays.scores.copy()

    def rule(self, edge: int) -> Rule | None:
        place = int(self._arrays.rules[edge])
        return rule_at(self._arrays.table, place) if place >= 0 else None

    @property
    def feature_names(self) -> list[str]:
        return spellings(self._arrays.table.names.features)

    def feature(self, name: str) -> Floats:
        """The feature's value on each edge."""
        return self.reweighted({name: 1.0}).scores

    @property
    def node_count(self) -> int:
        """Counts a node for each label and span, and the goal. Partial nodes are left out."""
        return int(np.sum(~self._arrays.is_partial))

    @property
    def edge_count(self) -> int:
        """Counts an edge for each use of a rule, and the goal's, as if no node were partial."""
        arrays = self._arrays
        ways = np.ones(len(arrays.nodes) + 1, object)
        for node in np.flatnonzero(arrays.is_partial):
            ways[node] = ways[arrays.tails[arrays.starts[node] : arrays.starts[node + 1], 0]].sum()
        return int(ways[arrays.tails[~arrays.is_partial[self.heads], 0]].sum())

    def inside(self, semiring: Semiring = LOG, weights: Values | None = None) -> Values:
        """Each node's inside value. `weights` has one for each edge, and defaults to the scores."""
        return self._passes.inside(semiring, self._weights(semiring, weights))[:-1]

    def outside(self, semiring: Semiring = LOG, weights: Values | None = None) -> Values:
        weights = self._weights(semiring, weights)
        return self._passes.outside(semiring, weights, self._passes.inside(semiring, weights))[:-1]

    def count(self) -> int:
        """The exact number of derivations, if it has up to 4,000 digits."""
        if self._count is None:
            raise InputError(
                f"The number of derivations has over {_MAX_COUNT_DIGITS:,} digits. "
                "Lower the cycle depth, or take the log_z of `reweighted({})`."
            )
        return self._count

    @cached_property
    def log_z(self) -> float:
        """The natural log of the sum of exp(score) over all derivations."""
        return float(self.inside()[-1]) if self else -math.inf

    def posteriors(self) -> Floats:
        """For each edge, how often a derivation is expected to use it."""
        posteriors: Floats = np.exp(self._passes.through_edges(LOG, self.scores) - self.log_z)
        return posteriors

    def expected_features(self) -> dict[str, float]:
        sums = self._arrays.feature_sums(self.posteriors())
        return dict(zip(self.feature_names, sums[FIRST_WORD:].tolist(), strict=True))

    def entropy(self) -> float:
        """The entropy of the distribution over derivations, in nats."""
        return max(self.log_z - float(np.sum(self.posteriors() * self.scores)), 0.0)

    def viterbi(self) -> Hypothesis | None:
        """The best derivation."""
        return next(iter(self.kbest(1)), None)

    def kbest(self, k: int, *, unique: bool = False) -> list[Hypothesis]:
        """The best derivations, or with `unique` the best one of each of the best strings."""
        return [self._hypothesis(edges) for edges in self._best_edges(k, unique)]

    def sample(self, n: int, *, seed: int = 0) -> list[Hypothesis]:
        """Samples derivations independently, from the goal down, in proportion to inside scores."""
        if not self:
            raise InputError("The forest has no derivation to draw.")
        random, arrays = np.random.default_rng(seed), self._arrays
        inside = self._passes.inside(LOG, self.scores)
        shares = np.exp(self.scores + inside[arrays.tails].sum(axis=1) - inside[self.heads])

        def draw() -> list[int]:
            edges, stack = [], [len(arrays.nodes) - 1]
            while stack:
                start, end = arrays.starts[(node := stack.pop()) : node + 2]
                bounds = np.cumsum(shares[start:end])
                edges.append(start + bounds.searchsorted(random.random() * bounds[-1]))
                stack += [tail for tail in arrays.tails[edges[-1], ::-1].tolist() if tail >= 0]
                if len(edges) > _MAX_DRAWN_EDGES:
                    raise InputError(
                        f"A draw passed {_MAX_DRAWN_EDGES:,} rules by going round a cycle. "
                        "Lower the cycle depth, or the scores of the rules in the cycle."
                    )
            return edges

        return [self._hypothesis(draw()) for _ in range(n)]

    def prune(self, threshold: float) -> "Forest":
        """Keeps the derivations whose edges all have at least this posterior, and the best one."""
        if math.isnan(threshold):
            raise InputError("The threshold for pruning is nan. Give a posterior such as 0.01.")
        kept = self.posteriors() >= threshold
        for edges in self._best_edges(1, False):
            kept[edges] = True
        through = self._passes.through_edges(VITERBI, np.where(kept, 0.0, -np.inf))
        return Forest(self._arrays.select(through == 0))

    def reweighted(self, weights: Mapping[str, float]) -> "Forest":
        """The same derivations scored with other weights. A feature that has none weighs 0."""
        require_finite(weights)
        return Forest(replace(self._arrays, scores=self._arrays.edge_scores(weights)))

    @cached_property
    def _count(self) -> int | None:
        if not self:
            return 0
        log_count = self.inside(LOG, np.zeros(len(self.scores)))[-1]
        is_small = log_count < _MAX_COUNT_DIGITS * math.log(10)
        return int(self.inside(COUNTING)[-1]) if is_small else None

    @cached_property
    def _passes(self) -> Passes:
        return Passes(self._arrays.starts, self._arrays.tails)

    def _weights(self, semiring: Semiring, weights: Values | None) -> Values:
        scores = self.scores
        if weights is None:
            return np.ones(len(scores), object) if semiring is COUNTING else scores
        if len(weights) != len(scores):
            raise InputError(
                f"Give a weight for each of {len(scores):,} edges, not {len(weights):,}."
            )
        weights = np.asarray(weights)
        # Fixed-width integers would overflow, and cannot hold the infinite zero of a log semiring.
        if weights.dtype.kind in "iu":
            return weights.astype(object if semiring is COUNTING else float)
        return weights

    def _best_edges(self, k: int, unique: bool) -> list[list[int]]:
        if k > MAX_NBEST:
            raise InputError(f"An n-best list holds up to {MAX_NBEST:,} derivations, not {k}.")
        arrays = self._arrays
        edges = arrays.starts, arrays.tails, arrays.scores, arrays.rules
        return best_derivations(*edges, arrays.table, max(k, 0), unique)

    def _hypothesis(self, edges: Sequence[int]) -> Hypothesis:
        arrays = self._arrays
        spans = arrays.nodes[np.searchsorted(arrays.starts, edges, "right") - 1, 1:3].tolist()
        steps = [(r, (i, j)) for r, (i, j) in zip(map(self.rule, edges), spans, strict=True) if r]
        features: dict[str, float] = defaultdict(float)
        for rule, _ in steps:
            for name, value in rule.features.items():
                features[name] += value
        for start, end in np.searchsorted(arrays.note_edges, np.add.outer(edges, (0, 1))).tolist():
            for note in range(start, end):
                name = arrays.table.names.features[int(arrays.note_features[note])]
                features[name] += float(arrays.note_values[note])
        root = Derivation._of(steps)
        fired = {name: value for name, value in features.items() if value}
        return Hypothesis((*root.words("target"),), float(arrays.scores[edges].sum()), fired, root)
