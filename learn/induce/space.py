"""The pruned space of derivations for a corpus. It is fixed before learning starts."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

from chiasm._native import AlignmentModel, InductionSpace, PairDraft
from chiasm.base.progress import progress
from chiasm.base.spilling import slices
from chiasm.base.work import map_in_order
from chiasm.learn.induce.events import FIRST_BODY, all_bodies, event_prior, length_probabilities
from chiasm.learn.induce.settings import Settings
from chiasm.text.encoded import Text

_BATCH_PAIRS = 200


class Space:
    """The cells of each pair's chart, and the prior of the events that they allow.

    A leaf is a cell short enough to be a phrase pair. Leaves are numbered through the corpus, and
    leaf n is an occurrence of the phrase pair `leaf_phrases[n]`.
    """

    def __init__(
        self,
        source: Text,
        target: Text,
        aligner: AlignmentModel,
        settings: Settings,
        threads: int | None,
    ) -> None:
        self.source, self.target, self.aligner = source, target, aligner
        self.categories = settings.categories
        self.bodies = all_bodies(settings.categories, settings.max_rank)
        self.first_phrase = FIRST_BODY + len(self.bodies)
        self.native = InductionSpace(settings.categories, np.array(self.bodies, np.int32))
        lengths = length_probabilities(settings.max_phrase)

        def draft(batch: slice) -> list[PairDraft]:
            sentences = ((source.ids(n), target.ids(n)) for n in range(batch.start, batch.stop))
            return [PairDraft(*pair, aligner, lengths, settings.beam) for pair in sentences]

        drafts = chain.from_iterable(map_in_order(draft, self.batches(), threads))
        for pair in progress(drafts, "Pruning", len(self), unit="pair"):
            self.native.add(pair)
        self.prior = event_prior(settings.categories, self.bodies, self.native.phrase_bases())
        self.leaf_phrases, self.leaf_starts = self.native.leaves()

    def __len__(self) -> int:
        return len(self.source)

    def batches(self) -> list[slice]:
        return slices(len(self), _BATCH_PAIRS)

    def locate(self, leaves: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The pair of each leaf, and its bispan: source begin and end, target begin and end."""
        pairs = np.searchsorted(self.leaf_starts, leaves, "right") - 1
        cells, starts = self.native.cells()
        places = starts[pairs] + leaves - self.leaf_starts[pairs]
        return pairs, cells.reshape(-1, 4)[places].astype(np.int64)
