"""A sentence with its tokens, on the source side and on the target side alike."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import add, sub
from typing import NamedTuple, Self

# The grammar sees every placeholder as this one word, so a rule for one serves them all.
PLACEHOLDER = "{}"
# A start and an exclusive end.
Span = tuple[int, int]


class Token(NamedTuple):
    """`word` is the model's spelling of `text[start:end]`. The grammar sees its `parts`."""

    word: str
    start: int
    end: int
    parts: tuple[str, ...]

    def shifted(self, offset: int) -> "Token":
        return Token(self.word, self.start + offset, self.end + offset, self.parts)


# Twice as fast as the constructor, which counts when tuning renders its n-best lists.
new_token = partial(tuple.__new__, Token)


@dataclass(frozen=True)
class Constraint:
    """The source's `text[start:end]` must be translated as `target`."""

    start: int
    end: int
    target: "Sentence"
    # A glossary's term; otherwise a placeholder, a number, a quotation mark or a bracket.
    is_term: bool
    # Whether the target keeps its spelling even at the start of a sentence.
    is_exact: bool
    # Such constraints must keep their order among themselves.
    is_ordered: bool = False
    # A term's further forms, any of which obeys it too.
    others: Sequence["Constraint"] = ()
    # True for a form of a term that the corpus suggests, and the glossary does not list.
    is_inflected: bool = False
    # 1 for an opening mark and -1 for a closing one. No word may cross it, up to its partner.
    side: int = 0
    # The `start` of the mark that it pairs with, if the line has that.
    partner: int | None = None

    @property
    def forms(self) -> list["Constraint"]:
        return [self, *self.others]


@dataclass(frozen=True)
class Sentence:
    """Tokens and constraints are in order and do not overlap. The text keeps case and spacing.

    The sentences of one line share its text.
    """

    text: str
    tokens: Sequence[Token]
    constraints: Sequence[Constraint] = ()
    # The stretches of the text that markup encloses.
    tagged: Sequence[Span] = ()
    # Whether its corpus starts sentences with capitals, so that lower case is a choice of style.
    is_cased: bool = False
    # Its words that the corpus has only with a capital, and only at the start of sentences.
    openers: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls,
        words: Iterable[str],
        spaces: Iterable[str] | None = None,
        spellings: Iterable[str] | None = None,
    ) -> Self:
        """Writes each word after its space. By default, single spaces part the words."""
        words = list(words)
        written = list(spellings) if spellings else words
        gaps = chain([""], islice(repeat(" ") if spaces is None else spaces, 1, None))
        pieces = list(map(add, gaps, written))
        ends = list(accumulate(map(len, pieces)))
        fields = zip(words, map(sub, ends, map(len, written)), ends, zip(words), strict=False)
        return cls("".join(pieces), list(map(new_token, fields)))

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def parts(self) -> list[str]:
        return [part for token in self.tokens for part in token.parts]

    @property
    def unmasked_parts(self) -> list[str]:
        """The parts, with the sentence's own placeholders."""
        return [t.word if part == PLACEHOLDER else part for t in self.tokens for part in t.parts]

    @property
    def written(self) -> list[str]:
        """The tokens as the text spells them, in their original case."""
        return [self.text[token.start : token.end] for token in self.tokens]

    @property
    def own_text(self) -> str:
        """The text from its first token to its last."""
        return self.text[self.tokens[0].start : self.tokens[-1].end]

    @property
    def gaps(self) -> list[str]:
        """The text before each token. The first has none."""
        inner = (self.text[before.end : after.start] for before, after in pairwise(self.tokens))
        return ["", *inner][: len(self.tokens)]

    def covered(self, start: int, end: int) -> range:
        """The positions of the tokens that overlap this stretch of the text."""
        first = bisect_right(self.tokens, start, key=lambda token: token.end)
        return range(first, bisect_left(self.tokens, end, key=lambda token: token.start))

    def fixed_tokens(self) -> set[int]:
        """The positions of the tokens that constraints cover."""
        return {at for c in self.constraints for at in self.covered(c.start, c.end)}

    def fixed_parts(self) -> set[int]:
        """The positions of the parts that constraints cover."""
        return {at for _, span in self.constrained_parts() for at in range(*span)}

    def constrained_parts(self) -> Iterator[tuple[Constraint, Span]]:
        """Each constraint with the positions of its parts. No token may cross its edges."""
        starts = [0, *accumulate(len(t.parts) for t in self.tokens if self.constraints)]
        for constraint in self.constraints:
            tokens = self.covered(constraint.start, constraint.end)
            yield constraint, (starts[tokens.start], starts[tokens.stop])

    def with_text(self, written: Iterable[str], gaps: Iterable[str]) -> "Sentence":
        """The same words, spelled and spaced anew."""
        new = Sentence.of(written, gaps)
        pairs = zip(self.tokens, new.tokens, strict=True)
        return Sentence(new.text, [Token(a.word, b.start, b.end, a.parts) for a, b in pairs])

    def token_links(self, links: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Turns links that start at this sentence's parts into links that start at its tokens."""
        owners = [position for position, token in enumerate(self.tokens) for _ in token.parts]
        return sorted({(owners[i], j) for i, j in links})
