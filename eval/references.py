"""Sets of references. A line that is blank or None in one set is no reference for its sentence."""

from collections.abc import Sequence, Sized
from typing import Any

from chiasm.base.errors import InputError
from chiasm.corpus.drift import warn_of_drift
from chiasm.text.encoded import Text

References = Sequence[Sequence[str | None]]


def require_references(sentences: Sized, references: References) -> None:
    """Refuses references of another length, which sacreBLEU would silently truncate."""
    count = len(sentences)

    def is_whole(lines: Sequence[object]) -> bool:
        is_list = isinstance(lines, Sized) and not isinstance(lines, str)
        return is_list and len(lines) == count and all(isinstance(x, str | None) for x in lines)

    if not references or not all(map(is_whole, references)):
        raise InputError(
            f"For {count} sentences, the references must be one or more lists of "
            f"{count} strings each: [first_references, second_references, ...]."
        )


def by_sentence(references: References) -> list[list[str]]:
    """The references that each sentence has, which may be none."""
    return [[x for x in lines if x and x.strip()] for lines in zip(*references, strict=True)]


def first_references(references: References) -> list[str]:
    """Each sentence's first reference, or an empty line."""
    return [lines[0] if lines else "" for lines in by_sentence(references)]


def for_sacrebleu(references: References) -> list[list[Any]]:
    """Puts None in each gap. A sentence with no reference gets empty strings, as in one set."""
    gaps = [None if lines else "" for lines in by_sentence(references)]
    return [
        [line if line and line.strip() else gap for line, gap in zip(lines, gaps, strict=True)]
        for lines in references
    ]


def warn_of_drifting_references(
    lines: Sequence[str], name: str, references: References, names: Sequence[str] = ()
) -> None:
    """Warns of each set that falls out of step with the sources or hypotheses in `lines`.

    Lengths are counted in characters, which needs no tokeniser. Other sets fill a set's gaps.
    """
    text = Text.of(map(list, lines))
    for number, own in enumerate(references):
        filled = Text.of(map(list, first_references([own, *references])))
        unnamed = f"reference set {number + 1}" if references[1:] else "the references"
        warn_of_drift((text, filled), (name, names[number] if names else unnamed))
