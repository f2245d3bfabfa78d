"""The result of parsing a sentence pair."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Hypergraph
from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Hypothesis
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.segment import Segment
from chiasm.text.sentence import Sentence


@dataclass(frozen=True)
class Parse:
    """The derivations of a pair. If it has none, the forest is empty and `best` is None."""

    forest: Forest = field(repr=False)
    best: Hypothesis | None
    # A row for each source word and a column for each target word; None if a side is a lattice.
    link_posteriors: NDArray[np.float64] | None = field(repr=False)
    _source: Sentence | None = field(default=None, repr=False)

    @classmethod
    def _of(cls, graph: Hypergraph, pair: Segment, all_pairs: bool = False) -> Self:
        """With `all_pairs`, a rule links all its words, as in cdec's aligner."""
        forest = Forest._of(graph)
        if not forest or not (pair.lattice.is_sentence and pair.target and pair.target.is_sentence):
            return cls(forest, forest.viterbi(), None, pair.sentence)
        rows, columns = int(forest.spans[-1, 1]), len(pair.target.nodes)
        links = graph.expected_links(forest.posteriors(), all_pairs).reshape(rows, columns)
        markers = (rows - len(pair.lattice.nodes)) // 2
        links = links[markers : rows - markers]
        # A token is as likely to have a link as the likeliest of its parts.
        if pair.sentence and pair.sentence.tokens:
            sizes = [len(token.parts) for token in pair.sentence.tokens]
            links = np.maximum.reduceat(links, np.cumsum([0, *sizes[:-1]]))
        return cls(forest, forest.viterbi(), links, pair.sentence)

    @property
    def reachable(self) -> bool:
        return bool(self.forest)

    @property
    def derivations(self) -> int:
        return self.forest.count()

    @property
    def log_z(self) -> float:
        return self.forest.log_z

    @property
    def links(self) -> list[Link]:
        """The word links of the best derivation."""
        links = self.best.derivation.links() if self.best else []
        return self._source.token_links(links) if self._source else links

    def posterior_links(self, threshold: float = 0.5) -> list[Link]:
        """The links that are at least this probable over all derivations."""
        if self.link_posteriors is None:
            return []
        return [(i, j) for i, j in np.argwhere(self.link_posteriors >= threshold - 1e-9).tolist()]

    def _repr_svg_(self) -> str | None:
        return self.best._repr_svg_() if self.best else None

    def to_json(self) -> dict[str, Any]:
        return {
            "reachable": self.reachable,
            "derivations": self.forest._count,
            "log_z": self.log_z if self.best else None,
            "score": self.best.score if self.best else None,
            "links": [list(link) for link in self.links],
            "posterior_links": [list(link) for link in self.posterior_links()],
            "tree": self.best.derivation.to_json() if self.best else None,
            "truncated": self.forest.truncated,
        }
