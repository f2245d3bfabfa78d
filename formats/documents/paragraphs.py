"""Plain text whose paragraphs are wrapped over several lines."""

import re

from chiasm.formats.documents.document import Document, Source, Unit
from chiasm.formats.documents.template import Template
from chiasm.text.markup import Marked, parse_markup


def read(source: Source) -> Document:
    """A paragraph is one unit. Its translation gets as many lines, with the same indents."""
    template, line, pieces = Template(source, source.text()), 1, []
    for piece in re.split(r"(\n\s*\n)", template.text):
        pieces.append(template.slot(Unit(parse_markup(piece), line), piece, Marked.written))
        line += piece.count("\n")
    return template.document("".join(pieces))
