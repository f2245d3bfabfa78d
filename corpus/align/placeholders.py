"""Links placeholders by their spelling, which the aligner cannot see once they are masked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Link, Links
from chiasm.text.encoded import Text
from chiasm.text.placeholders import is_placeholder
from chiasm.text.sentence import PLACEHOLDER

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
    if not corpus.source.vocabulary.find(PLACEHOLDER):
        return corpus
    blocks = zip(corpus.blocks(), corpus.source.cuts(), strict=True)
    links = (_tied_block(block, [text.part(cut) for text in spelled]) for block, cut in blocks)
    return replace(corpus, links=Links.of_blocks(own.as_block() for own in links))


def _tied_block(corpus: AlignedCorpus, spelled: Sequence[Text]) -> Links:
    sides, links = corpus.sides, corpus.links
    places = np.flatnonzero(corpus.source.words == corpus.source.vocabulary.find(PLACEHOLDER))
    numbers = np.unique(np.searchsorted(corpus.source.starts, places, "right") - 1)
    changed = Links.of(
        tied(links.sentence(n), [t.sentence(n) for t in sides], [t.sentence(n) for t in spelled])
        for n in numbers.tolist()
    )
    return links.replaced(numbers, changed) if len(numbers) else links


def _places(units: Words) -> list[int]:
    return [place for place, unit in enumerate(units) if unit == PLACEHOLDER]
