"""One input to translate, and the pieces that a long one is cut into."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.lattice import MAX_ARCS, MAX_NODES, Lattice, too_large
from chiasm.decoder.parts import PartsOf, Splits, split_lattice, split_words
from chiasm.decoder.system import Grammar
from chiasm.grammar.rule import Nonterminal, Rule

PIECE_WORDS = 200
MAX_WORDS = 20_000
MAX_CHARACTERS = 1_000_000
# For what cannot be cut into pieces: a lattice's path, a forest, or a side of a pair.
MAX_WHOLE_WORDS = 400


@dataclass(frozen=True)
class Segment:
    """`words` is None for a lattice. `target` keeps only the derivations that yield it."""

    lattice: Lattice
    words: Sequence[str] | None = None
    target: Lattice | None = None
    grammars: Sequence[Grammar] = ()
    id: str | None = None
    # The text that `words` came from.
    line: str | None = None
    # Words that get no pass-through rule.
    uncopied: Collection[str] = ()
    # The tokens that `words` are the parts of.
    splits: Splits = ()

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        return cls(Lattice.of(words), words)

    def split(self, parts_of: PartsOf) -> Self:
        if self.words is None:
            return replace(self, lattice=split_lattice(self.lattice, parts_of))
        words, splits = split_words(self.words, parts_of)
        return replace(self, lattice=Lattice.of(words), words=words, splits=splits)

    @property
    def is_long(self) -> bool:
        return self.words is not None and len(self.words) > PIECE_WORDS and self.target is None

    def require_whole(self) -> None:
        longest = max(side.longest_path() for side in (self.lattice, self.target) if side)
        if longest > MAX_WHOLE_WORDS:
            raise InputError(
                f"A lattice, a forest or a side of a pair has up to {MAX_WHOLE_WORDS} words, and "
                f"this has {longest:,}. Split it."
            )
        for side in filter(None, (self.lattice, self.target)):
            if len(side.nodes) > MAX_NODES or len(side.words) > MAX_ARCS:
                raise too_large()

    def pieces(self) -> Iterator[Self]:
        """Cut after the strongest, latest punctuation in the second half of each stretch."""
        words, start = self.words or (), 0
        while start < len(words):
            end = len(words)
            if end - start > PIECE_WORDS:
                ends = range(start + PIECE_WORDS, start + PIECE_WORDS // 2, -1)
                end = max(ends, key=lambda end: _break_strength(words[end - 1]))
            yield replace(self, lattice=Lattice.of(words[start:end]), words=words[start:end])
            start = end


def require_short_line(line: str) -> None:
    if len(line) > MAX_CHARACTERS:
        raise InputError(
            f"The line has {len(line):,} characters. Split it below {MAX_CHARACTERS:,}."
        )


def _break_strength(word: str) -> int:
    return 2 if word in set(".!?。！？।؟") else word in set(",;:，；：、،")


def joined(pieces: Sequence[Hypothesis]) -> Hypothesis:
    """The pieces in order, under one rule that has no features."""
    children: list[Derivation] = []
    features: dict[str, float] = {}
    for piece in pieces:
        children.append(_shifted(piece.derivation, children[-1].span[1] if children else 0))
        for name, value in piece.features.items():
            features[name] = features.get(name, 0.0) + value
    slots = tuple(Nonterminal(child.label, index) for index, child in enumerate(children))
    root = Derivation(
        Rule(children[0].label, slots, slots), (0, children[-1].span[1]), (*children,)
    )
    words = tuple(word for piece in pieces for word in piece.words)
    return Hypothesis(words, sum(piece.score for piece in pieces), features, root)


def _shifted(root: Derivation, offset: int) -> Derivation:
    return Derivation._of(
        (node.rule, (node.span[0] + offset, node.span[1] + offset)) for node in root.walk()
    )
