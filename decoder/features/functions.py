"""Feature functions that see the input.

Each gives a value to every span of the sentence. An edge has the value of the span that it
translates, unless it is glue. The search then treats that like any other feature of the edge.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from chiasm.text.sentence import Sentence

# The value of the span from i to j is at [i, j]. Positions count the sentence's parts.
SpanValues = NDArray[np.float64]


class FeatureFunction(Protocol):
    name: str

    def __call__(self, sentence: Sentence) -> SpanValues | None:
        """None if it is 0 throughout."""


class TaggedConstituents:
    """Rewards a node for each stretch of markup that it spans exactly, which then stays together.

    It is the soft syntactic constraint of Marton and Resnik (2008), with tags as the syntax.
    """

    name = "TaggedConstituent"

    def __call__(self, sentence: Sentence) -> SpanValues | None:
        if not (sentence.tagged and sentence.tokens):
            return None
        # The sentences of one line share its markup.
        first, last = sentence.tokens[0].start, sentence.tokens[-1].end
        own = [(start, end) for start, end in sentence.tagged if start < last and first < end]
        starts = np.cumsum([0, *(len(token.parts) for token in sentence.tokens)])
        values = np.zeros((starts[-1] + 1, starts[-1] + 1))
        for covered in filter(None, (sentence.covered(*span) for span in own)):
            values[starts[covered.start], starts[covered.stop]] = 1
        return values
