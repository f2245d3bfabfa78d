"""The habits of a source sentence that its translation takes over: its case and its spacing."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

from chiasm.text.placeholders import is_placeholder
from chiasm.text.sentence import Sentence, Token
from chiasm.text.spacing import shapes


@dataclass(frozen=True)
class Style:
    """Positions count the target's words."""

    # These words keep their case and their apostrophes.
    exact: Collection[str] = ()
    starts_with_capital: bool = True
    upper: Collection[int] = ()
    # The source's gap, before each word that is a copied symbol or follows one.
    gaps: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        source: Sentence,
        words: Sequence[str],
        exact: Collection[str],
        links: Callable[[], Iterable[tuple[int, int]]],
    ) -> Self:
        """`links` joins the source's tokens to the words. A plain sentence never asks for them."""
        written = source.written
        first = next((word for word in written if any(map(str.isalnum, word))), "")
        is_lower = source.is_cased and first[:1].islower() and not first[1:2].isupper()  # iPhone
        shouted = {i for i, t in enumerate(source.tokens) if _is_shouted(written[i], t)}
        has_symbols = not all(word.isalpha() or word in ".," for word in words)
        linked = list(links()) if shouted or has_symbols else []
        upper = (
            range(len(words))
            if shouted and is_upper(source)
            else {j for i, j in linked if i in shouted}
        )
        gaps = _copied_gaps(source, words, linked) if has_symbols else {}
        return cls(exact, not is_lower or is_placeholder(first), upper, gaps)


def is_upper(sentence: Sentence) -> bool:
    return "".join(word for word in sentence.written if not is_placeholder(word)).isupper()


def _is_shouted(written: str, token: Token) -> bool:
    """An acronym is not: the model spells it in capitals too."""
    return written.isupper() and written[1:].isupper() and not token.word.isupper()


def _copied_gaps(
    source: Sentence, words: Sequence[str], links: Iterable[tuple[int, int]]
) -> dict[int, str]:
    """A copy keeps its gap to a neighbour of the shape that it had there in the source."""
    copies = {j: i for i, j in links if j < len(words) and source.tokens[i].word == words[j]}
    ours, theirs, gaps = shapes(words), shapes(source.words), source.gaps
    found = {}
    for j, (before, after) in enumerate(pairwise(words), 1):
        left, right = copies.get(j - 1), copies.get(j)
        if right is not None and not after.isalpha():
            i = right
        elif left is not None and not before.isalpha():
            i = left + 1
        else:
            continue
        if 0 < i < len(gaps) and ours[j - 1] == theirs[i - 1]:
            found[j] = gaps[i]
    return found
