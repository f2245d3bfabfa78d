"""Word documents: archives of XML parts. A paragraph is a unit, and its number is its line."""

import io
import posixpath
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from chiasm.base.errors import InputError
from chiasm.base.files import name_of
from chiasm.formats import xml
from chiasm.formats.documents.document import MAX_BYTES, Document, Source, Targets, Unit, has_words
from chiasm.formats.documents.docx_paragraph import paragraphs_of, setting

# The kinds of relationship that lead from the main part to others with text, and to its styles.
_READ_PARTS = "header", "footer", "footnotes", "endnotes", "comments", "styles"
_USUAL_PART = re.compile(rf"word/(document|{'|'.join(_READ_PARTS)})\d*\.xml")
# The styles for code of Word, LibreOffice and Pandoc, and the usual names of people's own.
_CODE_STYLE = re.compile(
    r"(?i)(html(code|keyboard|preformatted|sample|typewriter|variable)|macro(text)?"
    r"|preformatted(text)?|sourcetext|teletype|verbatim"
    r"|(inline|source|program)?code(block|example|inline|line|listing|sample|snippet|text)?)"
    r"(char)?\d*"
)


def read(source: Source) -> Document:
    name = name_of(source.path)
    members = _members(source.bytes(), name)
    related = _text_parts({member.filename: content for member, content in members.items()}, name)
    roots = {
        member: xml.parse(content, f"{name}, {member.filename}")
        for member, content in members.items()
        if member.filename in related or _USUAL_PART.fullmatch(member.filename)
    }
    if not any(xml.local_name(root) == "document" for root in roots.values()):
        raise InputError(f"{name} has no word/document.xml. Save it as .docx again.")
    styles = [roots.pop(member) for member in [*roots] if xml.local_name(roots[member]) == "styles"]
    code = {own for root in styles for own in _code_styles(root)}
    numbered = enumerate((own for root in roots.values() for own in paragraphs_of(root, code)), 1)
    paragraphs = {number: each for number, each in numbered if has_words(each.marked.text)}

    def write(targets: Targets) -> bytes:
        for paragraph, target in zip(paragraphs.values(), targets, strict=True):
            if target:
                paragraph.write(target.text)
        _renumber_revisions(roots.values())
        parts = {member: xml.serialized(root, members[member]) for member, root in roots.items()}
        with ZipFile(file := io.BytesIO(), "w") as archive:
            for member, content in (members | parts).items():
                archive.writestr(member, content)
        return file.getvalue()

    return Document([Unit(each.marked, number) for number, each in paragraphs.items()], write)


def _text_parts(parts: Mapping[str, bytes], name: str) -> list[str]:
    def related(part: str, kinds: Sequence[str]) -> list[str]:
        folder, own = posixpath.split(part)
        if not (content := parts.get(path := posixpath.join(folder, f"_rels/{own}.rels"))):
            return []
        links = xml.parse(content, f"{name}, {path}").iter("{*}Relationship")
        targets = (n.get("Target", "") for n in links if n.get("Type", "").split("/")[-1] in kinds)
        return [posixpath.normpath(posixpath.join(folder, own)).lstrip("/") for own in targets]

    return [
        own
        for main in related("", ["officeDocument"])
        for own in (main, *related(main, _READ_PARTS))
    ]


def _code_styles(root: xml.Node) -> list[str]:
    """The ids of the styles for code, and of those based on them. Word localises only the ids."""
    found, heirs = list[str](), dict[str, list[str]]()
    for style in root.iterchildren("{*}style"):
        own = style.get(xml.namespaced_tag(style, "styleId"), "")
        if own and _CODE_STYLE.fullmatch(re.sub(r"[\W_]", "", setting(style, "{*}name"))):
            found.append(own)
        elif own:
            heirs.setdefault(setting(style, "{*}basedOn"), []).append(own)
    for own in found:
        found += heirs.pop(own, [])
    return found


def _renumber_revisions(roots: Collection[xml.Node]) -> None:
    """A run that is split copies its tracked change of format, whose id must be unique."""
    ids = [own for root in roots for own in root.xpath("//@*[local-name() = 'id']")]
    free, seen = (
        count(max((int(own) for own in ids if own.isdecimal() and len(own) < 10), default=0) + 1),
        set(),
    )
    for change in (node for root in roots for node in root.iter("{*}rPrChange")):
        if change.get(key := xml.namespaced_tag(change, "id")) in seen:
            change.set(key, str(next(free)))
        seen.add(change.get(key))


def _members(content: bytes, name: str) -> dict[ZipInfo, bytes]:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_BYTES >> 20} MB. Split it.")
            return {member: _unpacked(archive, member) for member in archive.infolist()}
    except InputError:
        raise
    except (BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} is not a whole .docx file: {error}. Save it again, with no password."
        ) from None


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    """Reads no more than the declared size, which only Word's two compression methods allow."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or not member.filename:
        raise BadZipFile(f"{member.filename!r} is not packed as Word does it")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
