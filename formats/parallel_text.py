"""The types that every reader of pairs returns."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from chiasm.base.files import StrPath, name_of
from chiasm.text.languages import Languages

# The numbers by which a plural form is described. They tell all of gettext's rules' forms apart.
SAMPLE_NUMBERS = 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 20, 21, 22, 100, 101, 102, 111
CONTEXT_FIELDS = "context", "plural form", "numbers", "singular"


class Context(NamedTuple):
    """The context that distinguishes a catalogue's entries with equal texts.

    A string of a plural entry has its `form`'s index, the `numbers` that take that form, and the
    entry's `singular`, since two entries may share their plural.
    """

    name: str = ""
    form: int | None = None
    numbers: tuple[int, ...] = ()
    singular: str = ""

    def fields(self) -> dict[str, str]:
        form = "" if self.form is None else str(self.form)
        values = self.name, form, " ".join(map(str, self.numbers)), self.singular
        return dict(zip(CONTEXT_FIELDS, values, strict=True))

    @classmethod
    def of_fields(cls, fields: Mapping[str, str]) -> Self:
        name, form, numbers, singular = (fields.get(field, "") for field in CONTEXT_FIELDS)
        return cls(name, int(form) if form else None, (*map(int, numbers.split()),), singular)


NO_CONTEXT = Context()
# One of the several translations that a dictionary gives a word.
SENSE = Context("(dictionary sense)")
# A pair that chiasm found in a document and its translation, and that nobody has checked.
ALIGNED = Context("(aligned automatically)")


class Pair(NamedTuple):
    """A sentence pair. `origin` is the file and line that it was read from, as in `menus.po:12`."""

    source: str
    target: str
    context: Context = NO_CONTEXT
    origin: str = ""


class ParallelText(NamedTuple):
    """A file's pairs, and the languages that it names."""

    pairs: Sequence[Pair]
    languages: Languages


def origin_at(path: StrPath, line: int) -> str:
    """A pair's origin. The folder is left out, since a model may be shared."""
    return f"{Path(name_of(path)).name}:{line}"
