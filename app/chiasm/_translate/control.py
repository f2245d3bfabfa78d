"""What a user decides ahead of the search: corrections and a glossary; and lines as prose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chiasm._translate.constraints import Pinned
from chiasm._translate.memory import Corrections, key_of
from chiasm._translate.sentences import best_joined, sentences
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.segment import Segment
from chiasm.formats.glossary import Glossary
from chiasm.text.preprocessor import Preparation


@dataclass(frozen=True)
class Control:
    glossary: Glossary | None = None
    # Oldest first.
    corrections: Sequence[Corrections] = ()

    def applies_to(self, segment: Segment, source: Preparation) -> bool:
        if self.glossary and segment.line is None:
            raise InputError("A glossary applies to text, not to a lattice. Leave one of them out.")
        is_text = segment.line is not None and segment.target is None
        return is_text and bool(source.is_prose or self.glossary or self.corrections)

    def nbest(
        self,
        line: str,
        source: Preparation,
        target: Preparation,
        k: int,
        unique: bool,
        search: Callable[[Pinned], list[Translation]],
    ) -> list[Translation]:
        """`search` translates one sentence. A correction comes first, whatever its score."""

        def translated(text: str, may_split: bool) -> list[Translation]:
            pinned = Pinned.of(text, source, target, self.glossary)
            corrected = self._correction(key_of(text, source), pinned) if self.corrections else None
            if corrected and k == 1:
                return [corrected]
            if may_split and len(parts := sentences(text, pinned)) > 1:
                separator = "" if target.language in ("zh", "ja") else " "
                found = best_joined([translated(p, False) for p in parts], k, unique, separator)
            else:
                found = search(pinned)
            if not corrected:
                return found
            return [corrected, *(t for t in found if not unique or t.text != corrected.text)][:k]

        return translated(line, source.is_prose)

    def _correction(self, key: int, pinned: Pinned) -> Translation | None:
        """The latest one, unless it goes against the glossary."""
        latest = next(filter(None, (layer.find(key) for layer in reversed(self.corrections))), None)
        terms = (pin.text.casefold() for pin in pinned.pins if pin.is_term)
        if latest and all(term in latest.text.casefold() for term in terms):
            return latest.translation()
        return None
