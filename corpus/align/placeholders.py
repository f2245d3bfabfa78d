"""Links placeholders by their spelling, which the aligner cannot see once they are masked."""

from collections.abc import Sequence

import numpy as np

from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Link, Links
from chiasm.text.encoded import Text
from chiasm.text.placeholders import PLACEHOLDER, is_placeholder

Words = Sequence[str]


def tied(links: Sequence[Link], units: Sequence[Words], words: Sequence[Words]) -> list[Link]:
    """Links each placeholder to its own copy and to nothing else. Equal ones pair up in order.

    `units` has the pair's two sides as the grammar sees them, and `words` as they are spelled.
    """
    sources, targets = (
        dict(zip(_places(masked), filter(is_placeholder, spelled), strict=False))
        for masked, spelled in zip(units, words, strict=True)
    )
    kept = [(i, j) for i, j in links if i not in sources and j not in targets]
    for i, word in sources.items():
        if (j := next((j for j, other in targets.items() if other == word), None)) is not None:
            kept.append((i, j))
            del targets[j]
    return sorted(kept)


def with_tied_placeholders(corpus: AlignedCorpus, spelled: Sequence[Text]) -> AlignedCorpus:
    """`tied` for each pair whose source has a placeholder."""
    sides, links = (corpus.source, corpus.target), corpus.links
    if not (word := corpus.source.vocabulary.find(PLACEHOLDER)):
        return corpus
    places = np.flatnonzero(corpus.source.words == word)
    numbers = np.unique(np.searchsorted(corpus.source.starts, places, "right") - 1)
    changed = Links.of(
        tied(links.sentence(n), [t.sentence(n) for t in sides], [t.sentence(n) for t in spelled])
        for n in numbers.tolist()
    )
    return AlignedCorpus(*sides, links.replaced(numbers, changed))


def _places(units: Words) -> list[int]:
    return [place for place, unit in enumerate(units) if unit == PLACEHOLDER]
