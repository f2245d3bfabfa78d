"""A sentence with its tokens, on the source side and on the target side alike."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from typing import NamedTuple, Self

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


@dataclass(frozen=True)
class Constraint:
    """The source's `text[start:end]` must be translated as `target`."""

    start: int
    end: int
    target: "Sentence"
    # A glossary's term; otherwise a placeholder or a number.
    is_term: bool
    # Whether the target keeps its spelling even at the start of a sentence.
    is_exact: bool


@dataclass(frozen=True)
class Sentence:
    """Tokens and constraints are in order and do not overlap. The text keeps case and spacing."""

    text: str
    tokens: Sequence[Token]
    constraints: Sequence[Constraint] = ()

    @classmethod
    def of(cls, words: Iterable[str], spaces: Iterable[str] | None = None) -> Self:
        """Writes each word after its space. By default, single spaces part the words."""
        text, tokens = "", list[Token]()
        for word, space in zip(words, repeat(" ") if spaces is None else spaces, strict=False):
            text += space + word if tokens else word
            tokens.append(Token(word, len(text) - len(word), len(text), (word,)))
        return cls(text, tokens)

    @classmethod
    def of_parts(cls, parts: Sequence[str], splits: Sequence[tuple[str, int]]) -> Self:
        """`splits` has each word with its number of parts, or is empty if none was split."""
        whole = cls.of([word for word, _ in splits] or parts)
        ends = accumulate(size for _, size in splits)
        tokens = [
            token._replace(parts=(*parts[end - size : end],))
            for token, (_, size), end in zip(whole.tokens, splits, ends, strict=False)
        ]
        return cls(whole.text, tokens or whole.tokens)

    @classmethod
    def joined(cls, sentences: Sequence["Sentence"], separator: str) -> Self:
        starts = accumulate((len(s.text) + len(separator) for s in sentences), initial=0)
        tokens = [t.shifted(at) for s, at in zip(sentences, starts, strict=False) for t in s.tokens]
        return cls(separator.join(sentence.text for sentence in sentences), tokens)

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def parts(self) -> list[str]:
        return [part for token in self.tokens for part in token.parts]

    @property
    def written(self) -> list[str]:
        """The tokens as the text spells them, in their original case."""
        return [self.text[token.start : token.end] for token in self.tokens]

    def covered(self, constraint: Constraint) -> range:
        """The positions of the tokens that start inside the constraint."""
        edges = constraint.start, constraint.end
        return range(*(bisect_left(self.tokens, edge, key=lambda t: t.start) for edge in edges))

    def token_links(self, links: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Turns links that start at this sentence's parts into links that start at its tokens."""
        owners = [position for position, token in enumerate(self.tokens) for _ in token.parts]
        return sorted({(owners[i], j) for i, j in links})
