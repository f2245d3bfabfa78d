"""A trained network, which ONNX Runtime runs a piece at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions

# How many of the likeliest pieces a step lists.
LISTED = 8

Floats = NDArray[np.float32]


class Step(NamedTuple):
    """Each has a row for each prefix."""

    # In nats, for every piece.
    log_probs: Floats
    likeliest: NDArray[np.int64]
    # The keys and values of self-attention, as (prefixes, 2 * layers, heads, positions, width).
    past: Floats


@dataclass(frozen=True)
class Graphs:
    """Two ONNX models. export.py says what they compute."""

    encoder: NDArray[np.uint8]
    decoder: NDArray[np.uint8]


class Network:
    """Threads share it. Each call stays on its caller's thread, so rounding is always the same."""

    def __init__(self, graphs: Graphs) -> None:
        self.graphs, options = graphs, SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._encoder, self._decoder = (
                InferenceSession(graph.tobytes(), options, ["CPUExecutionProvider"])
                for graph in (graphs.encoder, graphs.decoder)
            )
        except Exception as error:  # The runtime's errors have no base of their own.
            raise ValueError("not an ONNX model") from error

    def encoded(self, source: Sequence[int]) -> Floats:
        """The keys and values of the source, shaped as one prefix's `past`."""
        found: list[Floats] = self._encoder.run(None, {"source": np.array([source], np.int64)})
        return found[0]

    def step(self, encoded: Floats, past: Floats, pieces: Sequence[int]) -> Step:
        """Extends each prefix by its piece."""
        given: dict[str, Any] = {"pieces": np.array(pieces, np.int64)[:, None], "past": past}
        return Step(*self._decoder.run(None, given | {"encoded": encoded}))
