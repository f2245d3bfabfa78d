"""Plain text with a sentence or a paragraph on each line."""

from chiasm.base.files import read_lines
from chiasm.formats.documents.document import Document, Source, Targets, Unit
from chiasm.formats.wrapping import noting_wrapping
from chiasm.text.markup import Marked


def read(source: Source) -> Document:
    """A line with no translation is left empty."""

    def write(targets: Targets) -> bytes:
        return "".join(f"{own.text.text if own else ''}\n" for own in targets).encode()

    lines = noting_wrapping(read_lines(source.path, source.encoding), source.path)
    return Document([Unit(Marked(text), n, is_line=True) for n, text in enumerate(lines, 1)], write)
