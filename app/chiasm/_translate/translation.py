"""A translation, as the API gives it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Derivation
from chiasm.text.markup import Marked
from chiasm.text.sentence import Sentence


@dataclass(frozen=True)
class Match:
    """Where a stored translation comes from: a corpus and its line from 1, or else `update`.

    `origin` is the file and the line that the pair was read from, where those are known.
    """

    corpus: str | None = None
    line: int | None = None
    origin: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Translation:
    """`score` is the weights times `features`, which lists those that are not 0.

    An empty or copied line has no derivation. Nor has one that the grammar cannot parse, whose
    text is empty and whose score is minus infinity.
    """

    text: str
    score: float = 0.0
    features: Mapping[str, float] = field(default_factory=dict, repr=False)
    derivation: Derivation | None = field(default=None, repr=False)
    # Whether the bound on cycles of rules cut derivations off.
    truncated: bool = field(default=False, repr=False)
    # The two sides with their offsets. `links` count their tokens. A lattice leaves no `_source`.
    _source: Sentence | None = field(default=None, repr=False, compare=False)
    _target: Sentence | None = field(default=None, repr=False, compare=False)
    # The target's text apart from its markup, if it has any.
    _markup: Marked | None = field(default=None, repr=False, compare=False)
    # The translations of the line's sentences, where those are to be assessed apart.
    _sentences: Sequence["Translation"] = field(default=(), repr=False, compare=False, kw_only=True)
    # For a completion, how many characters of `_target` were typed.
    _typed: int = field(default=0, repr=False, compare=False, kw_only=True)
    warnings: Sequence[str] = field(default=(), repr=False, compare=False, kw_only=True)
    # From 0 to 1: the chance that the translation is usable. None until it has been assessed.
    confidence: float | None = field(default=None, repr=False, compare=False, kw_only=True)
    # One for each of its sentences that was found in the translation memory.
    matches: Sequence[Match] = field(default=(), repr=False, compare=False, kw_only=True)

    def __str__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str | None:
        return self.derivation._repr_svg_() if self.derivation else None

    @property
    def source_words(self) -> list[str]:
        """The tokens that were parsed; for a lattice, those of the chosen path.

        A model may have split one of them, and then the derivation has its parts.
        """
        if self._source:
            return self._source.words
        return self.derivation.words("source") if self.derivation else []

    @property
    def target_words(self) -> list[str]:
        return self.derivation.words("target") if self.derivation else self.text.split()

    @property
    def links(self) -> list[Link]:
        """Pairs of positions in `source_words` and `target_words`."""
        links = self.derivation.links() if self.derivation else []
        return self._source.token_links(links) if self._source else links

    def to_json(self) -> dict[str, Any]:
        return {
            "translation": self.text,
            "score": self.score if math.isfinite(self.score) else None,
            "features": dict(sorted(self.features.items())),
            "source_words": self.source_words,
            "target_words": self.target_words,
            "links": [list(link) for link in self.links],
            "tree": self.derivation.to_json() if self.derivation else None,
            "truncated": self.truncated,
            "confidence": self.confidence,
            "warnings": list(self.warnings),
            "matches": list(map(asdict, self.matches)),
        }


def no_translation() -> Translation:
    return Translation("", -math.inf)
