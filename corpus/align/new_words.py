"""Links for source words that the aligner has not seen before."""

from collections.abc import Sequence

from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.links import Link

# A word with a larger share of the text is a function word, which often has no partner.
_COMMON_SHARE = 0.004


def link_unseen_words(
    links: Sequence[Link], source: Sequence[str], target: Sequence[str], known: Lexicon
) -> list[Link]:
    """Also links each unseen source word to the unlinked content words beside its translation.

    One pair is too little for the aligner to give `Kreisel` both `spinning` and `top`.
    """
    owners = {j: i for i, j in links if not known.source.share(source[i])}
    if not owners:
        return list(links)
    free = {j for j, word in enumerate(target) if known.target.share(word) < _COMMON_SHARE}
    free = {j for j in free - {j for _, j in links} if target[j].isalnum()}
    added = []
    for start, owner in owners.items():
        for step in 1, -1:
            j = start + step
            while j in free:
                free.remove(j)
                added.append((owner, j))
                j += step
    return sorted([*links, *added])
