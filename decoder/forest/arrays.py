"""A forest as flat arrays, and the file that holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, Hypergraph, RuleTable, forest_arrays
from chiasm.base.arrays import ArrayFormat
from chiasm.base.files import StrPath
from chiasm.grammar.queries import feature_entries, rule_scores, weights_by_id
from chiasm.grammar.table import arrays_of, table_of

Ints = NDArray[np.int32]

_FORMAT = ArrayFormat("forest", version=1, checksummed=True)
# The fields of hypergraph.hpp's Node, and the labels of a partial one and of the goal.
_NODE_FIELDS, _PARTIAL, _GOAL = 5, 0, 1


@dataclass(frozen=True)
class ForestArrays:
    """Node n has the edges from `starts[n]` to `starts[n + 1]`, and always at least one.

    A row of `nodes` is a label, a source span and a target span. `rules` are places in `table`, or
    -1. Features that are no rule's own are listed as notes: an edge, a feature and a value each.
    """

    table: RuleTable
    truncated: bool
    nodes: Ints
    starts: Ints
    tails: Ints
    scores: NDArray[np.float64]
    rules: Ints
    note_edges: Ints
    note_features: Ints
    note_values: NDArray[np.float64]

    @classmethod
    def of(cls, graph: Hypergraph) -> Self:
        others: list[Any]
        table, nodes, starts, tails, *others = forest_arrays(graph)
        shaped = nodes.reshape(-1, _NODE_FIELDS), starts, tails.reshape(-1, 2)
        return cls(table, graph.truncated, *shaped, *others)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            own = (arrays[f"forest_{field.name}"] for field in fields(cls)[2:])
            forest = cls(table_of(arrays, path), bool(meta["truncated"]), *own)
            if not (forest._is_whole() and forest._has_right_ranks()):
                raise ValueError("its arrays disagree")
        return forest

    def save(self, path: StrPath) -> None:
        own = {f"forest_{field.name}": getattr(self, field.name) for field in fields(self)[2:]}
        _FORMAT.save(path, {**arrays_of(self.table), **own}, {"truncated": self.truncated})

    @property
    def heads(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.nodes)), np.diff(self.starts))

    @property
    def is_partial(self) -> NDArray[np.bool_]:
        return np.equal(self.nodes[:, 0], _PARTIAL)

    def feature_sums(self, uses: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each feature's total, by its id, when each edge is used this often."""
        rules, features, values = feature_entries(self.table)
        rule_uses = np.bincount(self.rules + 1, uses, len(self.table) + 1)[1:]
        ids = np.concatenate([features, self.note_features])
        terms = np.concatenate(
            [rule_uses[rules] * values, uses[self.note_edges] * self.note_values]
        )
        return np.bincount(ids, terms, len(self.table.names.features)).astype(np.float64)

    def edge_scores(self, weights: Mapping[str, float]) -> NDArray[np.float64]:
        """Each edge's features times the weights."""
        of_rules = np.pad(rule_scores(self.table, weights), (0, 1))[self.rules]
        of_notes = weights_by_id(self.table, weights)[self.note_features] * self.note_values
        return np.asarray(of_rules + np.bincount(self.note_edges, of_notes, len(self.rules)))

    def select(self, kept: NDArray[np.bool_]) -> Self:
        """Keeps only these edges. Each of their tails must be the head of a kept edge."""
        counts = np.bincount(self.heads[kept], minlength=len(self.nodes))
        new_node = np.append(np.cumsum(counts > 0) - 1, -1).astype(np.int32)
        noted = kept[self.note_edges]
        return replace(
            self,
            nodes=self.nodes[counts > 0],
            starts=np.cumsum([0, *counts[counts > 0]], dtype=np.int32),
            tails=new_node[self.tails[kept]],
            scores=self.scores[kept],
            rules=self.rules[kept],
            note_edges=(np.cumsum(kept, dtype=np.int32) - 1)[self.note_edges[noted]],
            note_features=self.note_features[noted],
            note_values=self.note_values[noted],
        )

    def _is_whole(self) -> bool:
        """Whether types, shapes and indices are valid, as the compiled k-best search assumes."""
        edges, names = len(self.scores), self.table.names
        integers = self.nodes, self.starts, self.tails, self.rules, self.note_edges
        return bool(
            all(array.dtype == np.int32 for array in (*integers, self.note_features))
            and self.scores.dtype == self.note_values.dtype == np.float64
            and self.starts.ndim == self.scores.ndim == self.note_values.ndim == 1
            and self.nodes.shape == (len(self.starts) - 1, _NODE_FIELDS)
            and (self.starts[0], self.starts[-1]) == (0, edges)
            and np.all(np.diff(self.starts) > 0)
            and (self.tails.shape, self.rules.shape) == ((edges, 2), (edges,))
            and np.all((self.tails >= -1) & (self.tails < self.heads[:, None]))
            and np.all((self.rules >= -1) & (self.rules < len(self.table)))
            and np.all(np.isfinite(self.scores))
            and np.all(np.isfinite(self.note_values))
            and np.all((self.nodes[:, 0] >= 0) & (self.nodes[:, 0] < len(names.labels)))
            and self.note_edges.shape == self.note_features.shape == self.note_values.shape
            and np.all((self.note_edges >= 0) & (self.note_edges < edges))
            and np.all(
                (self.note_features >= FIRST_WORD) & (self.note_features < len(names.features))
            )
        )

    def _has_right_ranks(self) -> bool:
        """Whether each edge has the children that its rule, a partial node or the goal needs."""
        labels, heads, (first, second) = self.nodes[:, 0], self.heads, self.tails.T
        # The number of children that each node stands for. The last entry is 0, for the tail -1.
        widths = np.append(np.ones(len(labels), np.int64), 0)
        for node in np.flatnonzero(self.is_partial):
            widths[node] = widths[first[self.starts[node]]] + 1
        needed = np.where(
            self.rules < 0, widths[heads], np.pad(self.table.ranks(), (0, 1))[self.rules]
        )
        return bool(
            np.all(widths[first] + widths[second] == needed)
            and np.all((first >= 0) | (second < 0))
            and np.all((self.rules >= 0) == (labels[heads] >= FIRST_WORD))
            and np.all(labels[-1:] == _GOAL)
            and np.all(self.is_partial[:-1] | (labels[:-1] >= FIRST_WORD))
        )
