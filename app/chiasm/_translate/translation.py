"""What translating gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from chiasm.corpus.links import Link
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.parts import Splits, token_links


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
    _splits: Splits = field(default=(), repr=False)

    def __str__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str | None:
        return self.derivation._repr_svg_() if self.derivation else None

    @property
    def source_words(self) -> list[str]:
        """The tokens that were parsed; for a lattice, those of the chosen path.

        A model may have split one of them, and then the derivation has its parts.
        """
        if self._splits:
            return [token for token, _ in self._splits]
        return self.derivation.words("source") if self.derivation else []

    @property
    def target_words(self) -> list[str]:
        return self.derivation.words("target") if self.derivation else self.text.split()

    @property
    def links(self) -> list[Link]:
        """Pairs of positions in `source_words` and `target_words`."""
        return token_links(self.derivation.links(), self._splits) if self.derivation else []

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
        }
