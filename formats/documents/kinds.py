"""Which document format a file has."""

from pathlib import Path
from pkgutil import resolve_name

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, uncompressed_name
from chiasm.formats.documents.document import Document, Source

# Each format's reader in this folder, which is imported only when a file needs it, and its endings.
_FORMATS = {
    "po": ("po:read", [".po", ".pot"]),
    "xliff": ("xliff:read", [".xlf", ".xliff"]),
    "html": ("html:read", [".html", ".htm"]),
    "markdown": ("markdown:read", [".md", ".markdown"]),
    "srt": ("subtitles:read_srt", [".srt"]),
    "vtt": ("subtitles:read_vtt", [".vtt"]),
    "docx": ("docx:read", [".docx"]),
    "paragraphs": ("paragraphs:read", []),
}
FORMATS = [*_FORMATS]
_REFUSED = {
    ".tmx": "a translation memory. To learn from it, give it to `train` or `update`",
    ".tbx": "a termbase. To use it, give it as --glossary",
    ".doc": "an old Word document. Save it as .docx",
    ".odt": "an OpenDocument text. Save it as .docx",
    ".pdf": "a PDF. Translate the document that it was made from, or export its text",
}


def format_of(path: StrPath) -> str | None:
    """The format that the file's ending names, or None for lines of text."""
    if (ending := Path(uncompressed_name(path)).suffix) in _REFUSED:
        raise InputError(f"{name_of(path)} cannot be translated: it is {_REFUSED[ending]}.")
    return next((name for name, (_, endings) in _FORMATS.items() if ending in endings), None)


def read_document(source: Source, format: str | None) -> Document:
    if format not in _FORMATS:
        raise InputError(f"{name_of(source.path)}: name its format, one of {', '.join(FORMATS)}.")
    reader, _ = _FORMATS[format]
    document: Document = resolve_name(f"{__package__}.{reader}")(source)
    return document
