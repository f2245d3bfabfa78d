"""Which document format a file has."""

from importlib import import_module
from pathlib import Path

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents.document import Document, Source

# Each format's module in this folder. It is imported only when a file needs it.
_MODULES = {
    **{name: name for name in ("po", "xliff", "html", "markdown", "docx", "paragraphs")},
    **{"srt": "subtitles", "vtt": "subtitles"},
}
FORMATS = [*_MODULES]
_ENDINGS = {".pot": "po", ".xlf": "xliff", ".md": "markdown"}
_ENDINGS |= {f".{name}": name for name in ("po", "xliff", "html", "srt", "vtt", "docx")}
_REFUSED = {
    ".tmx": "a translation memory. To learn from it, give it to `train` or `update`",
    ".tbx": "a termbase. To use it, give it as --glossary",
    ".doc": "an old Word document. Save it as .docx",
    ".odt": "an OpenDocument text. Save it as .docx",
    ".pdf": "a PDF. Translate the document that it was made from, or export its text",
}


def format_of(path: StrPath) -> str | None:
    """The format that the file's ending names, or None for lines of text."""
    if (ending := Path(path).suffix.lower()) in _REFUSED:
        raise InputError(f"{name_of(path)} cannot be translated: it is {_REFUSED[ending]}.")
    return _ENDINGS.get(ending)


def read_document(source: Source, format: str | None) -> Document:
    if format not in _MODULES:
        raise InputError(f"{name_of(source.path)}: name its format, one of {', '.join(FORMATS)}.")
    document: Document = import_module(f"{__package__}.{_MODULES[format]}").read(source)
    return document
