"""Draws derivations and word links."""

from collections.abc import Iterable, Sequence

from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.forest.pairs import Parse
from chiasm.decoder.segment import MAX_WHOLE_WORDS
from chiasm.view.lettering import visible
from chiasm.view.nodes import shown
from chiasm.view.phrases import nested, nesting, phrase_pairs
from chiasm.view.picture import Figure, Picture

Drawable = Translation | Parse | Hypothesis | Derivation

MAX_PHRASE_WORDS = 10


def draw_tree(what: Drawable | Iterable[Drawable], *, flatten_glue: bool = True) -> Picture:
    """Draws the source and target trees facing each other. Several derivations are stacked."""
    return Picture("tree", [figure_of(one, flatten_glue) for one in _several(what)])


def draw_grid(what: Drawable | Iterable[Drawable]) -> Picture:
    """The grid of word links, in which each rule is a box with a hole for each nonterminal."""
    return Picture("grid", [figure_of(one) for one in _several(what)])


def draw_links(
    source: str | Sequence[str],
    target: str | Sequence[str],
    links: Iterable[Link],
    *,
    phrases: int | None = None,
) -> Picture:
    """The grid of a tokenised pair, with the phrase pairs that nest as boxes with holes.

    With `phrases`, it outlines instead every tight phrase pair of up to that many source words.
    """
    return Picture("grid", [figure_of_links(source, target, links, phrases)])


def figure_of(what: Drawable, flatten_glue: bool = True) -> Figure:
    found = what.best if isinstance(what, Parse) else what
    derivation = found.derivation if isinstance(found, Translation | Hypothesis) else found
    pair = shown(derivation, flatten_glue) if derivation else None
    if not isinstance(what, Translation):
        return Figure(pair)
    return Figure(pair, (visible(" ".join(what.source_words)), visible(what.text)))


def figure_of_links(
    source: str | Sequence[str],
    target: str | Sequence[str],
    links: Iterable[Link],
    phrases: int | None,
) -> Figure:
    source, target = (side.split() if isinstance(side, str) else side for side in (source, target))
    links = sorted({(i, j) for i, j in links})
    if (longest := max(len(source), len(target))) > MAX_WHOLE_WORDS:
        raise InputError(
            f"A grid has up to {MAX_WHOLE_WORDS} words a side, and this has {longest:,}. Split it."
        )
    for i, j in links:
        if not (0 <= i < len(source) and 0 <= j < len(target)):
            raise InputError(
                f"Link {i}-{j} is out of range for a pair of {len(source)} and {len(target)} "
                "words. Links count from 0, source first."
            )
    pairs = phrase_pairs(links)
    if phrases is None:
        whole = (0, len(source)), (0, len(target))
        return Figure(nested(source, target, links, [p for p in nesting(pairs) if p != whole]))
    if not 0 <= phrases <= MAX_PHRASE_WORDS:
        raise InputError(f"Outlined phrases have 0 to {MAX_PHRASE_WORDS} words, not {phrases}.")
    short = [pair for pair in pairs if pair.length <= phrases]
    return Figure(nested(source, target, links, []), outlined=short)


def _several(what: Drawable | Iterable[Drawable]) -> list[Drawable]:
    several = [*what] if isinstance(what, Iterable) else [what]
    for one in several:
        if not isinstance(one, Drawable):
            raise InputError(
                f"A {type(one).__name__} cannot be drawn. Give what `translate` or `parse` "
                "returns, or a derivation."
            )
    return several
