"""One input to the search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from chiasm import _native
from chiasm.base.errors import TooLarge
from chiasm.decoder.lattice import Lattice, native_lattice
from chiasm.decoder.system import Grammar
from chiasm.formats.parallel_text import NO_CONTEXT, Context
from chiasm.formats.plf import require_small_lattice
from chiasm.text.markup import Marked
from chiasm.text.sentence import Sentence

# Where a translation goes. A string may hold anything, a line no line break, and a page neither
# line breaks nor tags that its source lacks.
Medium = Literal["string", "line", "page"]

# A longer sentence is searched in pieces.
PIECE_WORDS = 200
# The limit for what cannot be cut into pieces: a lattice's path, a forest, or a side of a pair.
MAX_WHOLE_WORDS = 400


@dataclass(frozen=True)
class Segment:
    """With a `target`, only the derivations that yield it count.

    `grammars` add to the system's.
    """

    source: Sentence | Lattice
    target: Lattice | None = None
    grammars: Sequence[Grammar] = ()
    # A rule may write these words only for a constraint, as a copy, or with one of their `closers`.
    reserved: Sequence[str] = ()
    closers: Mapping[str, str] = field(default_factory=dict)
    id: str | None = None
    # The text that the translation must be. Each sentence gets its share as its `target`.
    wanted: str | None = None
    # The line's markup, which its translation is to have too.
    markup: Marked | None = None
    # A catalogue's context, which chooses among stored translations.
    context: Context = NO_CONTEXT
    # For a plural form: the entry's plural if this is its singular, and otherwise its singular.
    twin: str | None = None
    medium: Medium = "string"
    # False for one of a line's sentences, which leaves layout and markup to the line.
    is_line: bool = True
    # True for one of the whole sentences of a message with plurals or selections.
    is_variant: bool = False

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        return cls(Sentence.of(words))

    @property
    def sentence(self) -> Sentence | None:
        return self.source if isinstance(self.source, Sentence) else None

    @property
    def words(self) -> list[str]:
        """The words that the grammar sees."""
        return self.source.parts if isinstance(self.source, Sentence) else self.source.words

    @property
    def lattice(self) -> Lattice:
        return Lattice.of(self.source.parts) if isinstance(self.source, Sentence) else self.source

    def native(self, with_markers: bool) -> _native.Lattice:
        if isinstance(self.source, Lattice):
            return self.source.native(with_markers)
        return native_lattice(
            [[(end, word, ())] for end, word in enumerate(self.words, 1)], with_markers
        )

    @property
    def is_empty(self) -> bool:
        return not (self.source.tokens if isinstance(self.source, Sentence) else self.source.nodes)

    @property
    def is_long(self) -> bool:
        return bool(self.sentence and not self.target and len(self.words) > PIECE_WORDS)

    def require_whole(self) -> None:
        for side in filter(None, (self.lattice, self.target)):
            if (longest := side.longest_path()) > MAX_WHOLE_WORDS:
                raise TooLarge(
                    f"A lattice, a forest or a side of a pair has up to {MAX_WHOLE_WORDS} words, "
                    f"and this has {longest:,}. Split it."
                )
            require_small_lattice(len(side.nodes), len(side.words))
