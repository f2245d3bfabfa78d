"""What every reader of pairs returns."""

from collections.abc import Sequence
from typing import NamedTuple

from chiasm.text.languages import Languages


class Pair(NamedTuple):
    source: str
    target: str
    context: str = ""


class ParallelText(NamedTuple):
    """The languages are those that the file names."""

    pairs: Sequence[Pair]
    languages: Languages
