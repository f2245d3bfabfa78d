"""The one table of file formats: their endings, their readers, and what to do with the rest.

A file is lines of text only if no format claims it. As lines, its keys and syntax would be
translated, or learned as words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines, reading, uncompressed_name
from chiasm.text.languages import guess_language


@dataclass(frozen=True)
class Format:
    """A file format. `advice` is for a command that cannot read it; `start` matches its text."""

    endings: str
    what: str
    advice: str
    start: str
    # If it is translated: its name for --input-format, and in documents/ its reader or parser.
    name: str = ""
    reader: str = ""
    has_pairs: bool = False
    parser: str = ""

    @property
    def is_binary(self) -> bool:
        return self.start == _BINARY

    def refusal(self, path: StrPath, if_lines: str = "") -> InputError:
        other = f" To read it as lines, {if_lines}." if if_lines and not self.is_binary else ""
        return InputError(f"{name_of(path)} is {self.what}. {self.advice}.{other}")


_XML = r"<\?xml\b|<(src|ref|tst)set\b|(?i:<!doctype)"
_JSON = r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[\s*"'
# These are too loose to detect a format alone. They tell `en.yml` from a corpus in Iamalele (yml).
_TAGS, _BINARY = r"<[?!\w]", r"(?s:.*?)[\0-\x08]|%PDF|%!PS|\{\\rtf"
_COMMENTS = r"(#(?!!).*\n\s*)*+"
_KEYS = rf"""{_COMMENTS}(#.*\Z|\Z|[-;/\[{{%]|([\w. -]+|".*"|'.*')(:\s|:$|\s*=))"""
_MARKUP = r"(?s:.*?)(?m:^(#+ |=+ |---|===|\.\. |\\\w|import |<[A-Z])|\]\()"
_CODE = (
    r"((#(?!!)|-- ).*\n\s*)*+"
    r"(?m:#!|<\?php|//|/\*|\(\*|--\[|;;|@\w+(\(|$| off)|\((def\w+|setq|require) |\[\w+[:(]"
    r"|(use|using|import|export|package|namespace|open) [\w.:{* ]+([;=({\"']|$)"
    r"|((public|private|internal|static|abstract) )*(class|interface|enum|def|function|sub) \w"
    r"|(let|const|type|var|my|our|local) .*=|[$@%]?[\w.]+ ?= ?\S"
    r"|[\w.:$]+\(.*\);?$|.*(\{|[\"'];|; \})$"
    r"|(print|echo|return) [\"'{$]|(?i:select .* from|insert into|create table) )"
)

_TRANSLATE = "Translate it with `translate -m`, without --nbest or --format"
_LEARN = "To learn from it, give it alone, or in a folder, as a file of pairs"
_PAIR = "To learn from it, give it and its translation as the two files"
_EXPORT = "To learn from it, export its text in two columns, as CSV or TSV"


def _document(name: str, reader: str, endings: str, what: str) -> Format:
    start = _BINARY if name == "docx" else ""
    return Format(endings, what, f"{_TRANSLATE}. {_PAIR}", start, name, reader)


def _keys(name: str, endings: str, what: str, start: str) -> Format:
    return Format(endings, what, f"{_TRANSLATE}. {_PAIR}", start, name, parser=name)


def _converted(endings: str, what: str, start: str, tool: str, into: str = "PO") -> Format:
    return Format(endings, what, f"Convert it to {into} with {tool}", start)


def _toolkit(endings: str, what: str, start: str, tool: str) -> Format:
    return _converted(endings, what, start, f"the Translate Toolkit's `{tool}`")


PO = Format(
    "po pot",
    "a gettext catalogue",
    f"{_TRANSLATE}. {_LEARN} with a name that ends in .po",
    r'(#.*\n\s*)*+msg(id|ctxt) "',
    "po",
    "po:read",
    has_pairs=True,
)
XLIFF = Format(
    "xlf xliff sdlxliff mqxliff",
    "XLIFF",
    f"{_TRANSLATE}. {_LEARN} with a name that ends in .xlf",
    r"(<(?s:.*))?<xliff[\s>]",
    "xliff",
    "xliff:read",
    has_pairs=True,
)
XCSTRINGS = Format(
    "xcstrings",
    "a string catalogue",
    f"{_TRANSLATE}. {_LEARN}",
    "",
    "xcstrings",
    "keys.xcstrings:read",
    has_pairs=True,
)
MO = Format(
    "mo gmo",
    "a compiled gettext catalogue",
    f"{_LEARN}. To translate it, convert it to PO with `msgunfmt`",
    _BINARY,
    has_pairs=True,
)
CATALOGUES = PO, XLIFF, XCSTRINGS, MO
USFM = Format("usfm sfm", "Scripture", f"{_TRANSLATE}. {_PAIR}", r"\\\w", "usfm", "usfm:read")
TMX = Format(
    "tmx",
    "a TMX memory",
    f"{_LEARN} with a name that ends in .tmx; for a glossary, export the terms as CSV",
    r"(<(?s:.*))?<tmx\b",
    has_pairs=True,
)
TBX = Format(
    "tbx",
    "a TBX termbase",
    "Name it .tbx, and give it as --glossary",
    r"(<(?s:.*))?<(martif|tbx)\b",
)
_TABLE = f"{_LEARN}. To translate it, save one column as plain text"
CSV, TSV = (Format(ending, "a table", _TABLE, "", has_pairs=True) for ending in ("csv", "tsv"))
LINES = _document("text", "lines:read", "", "plain text")
XML_ADVICE = f"To translate it, convert it to PO, as with `itstool`. {_EXPORT}"
_JSON_ADVICE = f"To translate its strings, save them in one .json file. {_EXPORT}"
# A corpus that starts as one of these does is refused, whatever its ending.
_KNOWN_BY_CONTENT = [
    TMX,
    TBX,
    XLIFF,
    Format("", "XML or HTML", XML_ADVICE, _XML),
    PO,
    Format("", "JSON", _JSON_ADVICE, _JSON),
]
FORMATS = [
    *(*CATALOGUES, USFM, TMX, TBX, CSV, TSV, LINES),
    _document("html", "html:read", "html htm xhtml", "a web page"),
    _document("markdown", "markdown:read", "md markdown", "Markdown"),
    _document("srt", "subtitles:read_srt", "srt", "subtitles"),
    _document("vtt", "subtitles:read_vtt", "vtt", "subtitles"),
    _document("docx", "docx:read", "docx", "a Word document"),
    _document("paragraphs", "paragraphs:read", "", "wrapped text"),
    _keys("json", "json jsonc arb", "JSON", r"\{|//|/\*"),
    _keys("yaml", "yml yaml", "YAML", _KEYS),
    _keys("android", "xml", "XML", _TAGS),
    _keys("strings", "strings", "Apple's strings", ""),
    _keys("properties", "properties", "Java's properties", ""),
    _keys("fluent", "ftl", "a Fluent file", _KEYS),
    Format("jsonl json5 ndjson ipynb", "JSON", _JSON_ADVICE, _JSON),
    Format("svg plist xaml dita ditamap ui glade", "XML", XML_ADVICE, _TAGS),
    _toolkit("toml", "TOML", _KEYS, "toml2po"),
    _toolkit("ini desktop", "an INI file", _KEYS, "ini2po"),
    _toolkit("resx resw", "a .NET resource file", _TAGS, "resx2po"),
    _toolkit("mdx", "MDX", _MARKUP, "mdx2po"),
    _toolkit("adoc asciidoc", "AsciiDoc", _MARKUP, "asciidoc2po"),
    _converted("rst", "reStructuredText", _MARKUP, "`sphinx-build -b gettext`"),
    _converted("tex", "TeX", _MARKUP, "`po4a`"),
    _converted("ts", "a Qt translation file", _TAGS, "`lconvert`"),
    _converted("qm", "a compiled Qt translation file", _BINARY, "`lconvert`"),
    _converted(
        "stringsdict xib storyboard",
        "an Xcode file",
        _TAGS,
        "`xcodebuild -exportLocalizations`",
        "XLIFF",
    ),
    _converted("ass ssa", "SubStation Alpha subtitles", r"\[Script Info\]", "`ffmpeg`", "SRT"),
    _converted("sbv ttml dfxp", "subtitles", r"<|\d+:\d\d:", "a subtitle editor", "SRT"),
    _converted("usx", "a Scripture file", _TAGS, "Paratext or `usfmconv`", "USFM"),
    Format(
        "py js mjs jsx ts tsx vue java kt swift c h cc cpp hpp cs go rs rb pl pm php lua sh bat "
        "el ml sql css",
        "source code",
        "Extract its strings to PO, as with `xgettext`",
        _CODE,
    ),
    Format(
        "xls xlsx xlsm ods numbers",
        "a spreadsheet",
        'Save the sheet as "CSV UTF-8", and give that file alone to learn from it; to translate '
        "it, save one column as plain text",
        _BINARY,
    ),
    Format("doc odt rtf pages", "a word processor's file", "Save it as .docx", _BINARY),
    _converted("ppt pptx odp epub idml", "a packed document", _BINARY, "Okapi's `tikal`", "XLIFF"),
    Format("pdf ps", "a PDF or PostScript file", "Use its original, or export its text", _BINARY),
    Format("parquet sdltb sdltm zip", "a binary file", _EXPORT, _BINARY),
]
DOCUMENTS = {format.name: format for format in FORMATS if format.name}

_FIRST_LINES, _FIRST_BYTES = 50, 2000


def format_of(path: StrPath) -> Format | None:
    """The format that the ending names, or None for lines of text.

    Where an ending is a language's code too, as in `dev.arb`, the content decides.
    """
    ending = Path(uncompressed_name(path)).suffix[1:]
    named = [format for format in FORMATS if ending in format.endings.split()]
    is_sure = not named or ((named[0].has_pairs or named[0].reader) and named[0] not in (USFM, MO))
    if is_sure or not _may_be_language(path, ending):
        return next(iter(named), None)
    with reading(path) as file:
        start = file.read(_FIRST_BYTES).decode("utf-8-sig", "replace")
    # ASCII syntax shows in UTF-16 too, once its zero bytes are gone.
    text = start.replace("\0", "").replace("\r\n", "\n").lstrip("\ufffd").lstrip()
    formats = TMX, TBX, XLIFF, *named
    return next((f for f in formats if re.match(f.start, start if f.is_binary else text)), None)


def format_in_folder(path: StrPath) -> Format | None:
    """The format of a file that is translated. Plain text must end in .txt or in its language."""
    if format := format_of(path):
        return format if format.name else None
    is_text = uncompressed_name(path).endswith(".txt") or guess_language(path)
    return LINES if is_text else None


def pairs_format_of(path: StrPath) -> Format | None:
    """The format of a file of pairs. Editors on Windows add `.txt` to a name, as in `a.csv.txt`."""
    ending = Path(re.sub(r"(\.txt)+$", "", uncompressed_name(path))).suffix[1:]
    return next((f for f in FORMATS if f.has_pairs and ending in f.endings.split()), None)


def require_lines(*paths: StrPath | None, if_lines: str = "end its name in .txt") -> None:
    for path in filter(None, paths):
        if format := format_of(path):
            raise format.refusal(path, if_lines)


def read_plain_lines(path: StrPath, encoding: str, *, warn: bool = True) -> Iterator[str]:
    """Like `read_lines`, for a corpus or a table. A file in another format is refused."""
    if format_of(path) not in (CSV, TSV):
        require_lines(path)
    lines = read_lines(path, encoding, warn=warn)
    first = list(islice(lines, _FIRST_LINES))
    start = "\n".join(first).lstrip()
    for format in _KNOWN_BY_CONTENT:
        if re.match(format.start, start):
            raise format.refusal(f"{name_of(path)}:1: this")
    yield from chain(first, lines)


def _may_be_language(path: StrPath, ending: str) -> bool:
    """Whether a regular file's ending is a language code. A pipe cannot be read twice to check."""
    from langcodes import tag_is_valid  # It is slow to import.

    return len(ending) <= 3 and tag_is_valid(ending) and Path(path).is_file()
