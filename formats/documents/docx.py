"""Word documents: archives of XML parts. A paragraph is a unit, and its number is its line."""

import io
import re
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from chiasm.base.errors import InputError
from chiasm.base.files import name_of
from chiasm.formats import xml
from chiasm.formats.documents.document import MAX_BYTES, Document, Source, Targets, Unit, has_words
from chiasm.formats.documents.docx_paragraph import Paragraph

_TEXT_PART = re.compile(r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml")


def read(source: Source) -> Document:
    name = name_of(source.path)
    members = _members(source.bytes(), name)
    roots = {
        member: xml.parse(content, f"{name}, {member.filename}")
        for member, content in members.items()
        if _TEXT_PART.fullmatch(member.filename)
    }
    if not any("document" in member.filename for member in roots):
        raise InputError(f"{name} has no word/document.xml. Save it as .docx again.")
    nodes = [node for root in roots.values() for node in root.iter(xml.namespaced_tag(root, "p"))]
    numbered = enumerate(map(Paragraph, nodes), 1)
    paragraphs = {number: each for number, each in numbered if has_words(each.marked.text)}

    def write(targets: Targets) -> bytes:
        for paragraph, target in zip(paragraphs.values(), targets, strict=True):
            if target:
                paragraph.write(target.text)
        parts = {member: xml.serialized(root, members[member]) for member, root in roots.items()}
        with ZipFile(file := io.BytesIO(), "w") as archive:
            for member, content in (members | parts).items():
                archive.writestr(member, content)
        return file.getvalue()

    return Document([Unit(each.marked, number) for number, each in paragraphs.items()], write)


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
