"""XLIFF 1.2 and 2.x. A segment with no translation gets one, marked as a machine's."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from lxml import etree

from chiasm.base.errors import log
from chiasm.base.files import name_of
from chiasm.formats import xml
from chiasm.formats.documents.document import Document, Source, Target, Targets, Unit, draft_note
from chiasm.formats.documents.xliff_inline import Content, has_wanted, is_translatable
from chiasm.formats.parallel_text import Context, Pair, ParallelText, origin_at
from chiasm.formats.xml import Node, local_name, namespaced_tag
from chiasm.text.language_tags import agree
from chiasm.text.languages import Languages

# Version 1 has the first, and version 2 the second.
_SEGMENTS = "{*}trans-unit", "{*}segment"
_UNTRANSLATED = "new", "needs-translation", "initial"
_FINISHED = "final", "signed-off"
_CONFIRMED = "Translated", "ApprovedTranslation", "ApprovedSignOff"
# These qualifiers say that a tool proposed the target, or that a person rejected it.
_UNREVIEWED = "mt-suggestion", "tm-suggestion", "leveraged-mt", "fuzzy-match", "rejected-"
_MACHINE_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_MACHINE_2 = {"state": "translated", "subState": "chiasm:mt"}


class _Part(NamedTuple):
    """A segment's source, or one of the sentences that Trados and its like mark in it."""

    segment: Node
    source: Node

    @property
    def target(self) -> Node | None:
        whole = self.segment.find("{*}target")
        if whole is None or local_name(self.source) != "mrk":
            return whole
        return next((m for m in _marks(whole) if m.get("mid") == self.source.get("mid")), None)


def read(source: Source) -> Document:
    """Skips the <file>s that ask for another language, if any asks for the model's."""
    files = _files(root := _root(source, original := source.bytes()))
    own = [file for file in files if agree((None, _languages(file)[1]), (None, source.language))]
    for file in (file for file in files if own and file not in own):
        where, language = f"{name_of(source.path)}:{file.sourceline}", _languages(file)[1]
        log.warning(f"{where}: this <file> asks for {language}, so it is left as it is.")
    segments = (segment for file in own or files for segment in _segments(file))
    parts = [
        part
        for segment in segments
        for part in _parts(segment)
        if _needs_translation(part) or (source.redoes_drafts and _own_notes(part))
    ]
    contents = [Content(part.source) for part in parts]

    def write(targets: Targets) -> bytes:
        for part, content, target in zip(parts, contents, targets, strict=True):
            if target:
                _fill(part, content, target)
        if source.language:
            _name_target_language(root, source.language.replace("_", "-"))
        return xml.serialized(root, original)

    units = [
        Unit(own.marked, segment.sourceline, _context(segment), own.is_string, ordered=own.ordered)
        for (segment, _), own in zip(parts, contents, strict=True)
    ]
    return Document(units, write, (None, _languages((own or files)[0])[1]))


def translations(source: Source, with_drafts: bool = False) -> list[ParallelText]:
    """Reads each <file>'s translated segments. Machine output and unfinished work are drafts."""

    def pairs(file: Node) -> Iterator[Pair]:
        for part in (part for segment in _segments(file) for part in _parts(segment)):
            if (target := part.target) is None or _needs_translation(part):
                continue
            if _text(target) and (
                with_drafts or not _is_draft(part.segment) or _is_confirmed(part)
            ):
                own = Content(part.source)
                text, translation = own.string(own), Content(target).string(own)
                origin = origin_at(source.path, part.segment.sourceline)
                yield Pair(text, translation, _context(part.segment), origin)

    files = _files(_root(source, source.bytes()))
    return [ParallelText(list(pairs(file)), _languages(file)) for file in files]


def _root(source: Source, content: bytes) -> Node:
    root = xml.parse(content, name_of(source.path))
    if local_name(root) != "xliff":
        raise source.error(root.sourceline, "this is not XLIFF, whose root is <xliff>. Check it.")
    for segment in root.iter(*_SEGMENTS):
        if segment.find("{*}source") is None:
            raise source.error(segment.sourceline, "this segment has no <source>. Add one.")
    return root


def _files(root: Node) -> list[Node]:
    return root.findall("{*}file") or [root]


def _languages(file: Node) -> Languages:
    root = file.getroottree().getroot()
    return (
        root.get("srcLang") or file.get("source-language") or None,
        root.get("trgLang") or file.get("target-language") or None,
    )


def _name_target_language(root: Node, language: str) -> None:
    if root.get("version", "").startswith("2"):
        root.set("trgLang", root.get("trgLang") or language)
    else:
        for file in root.iter("{*}file"):
            file.set("target-language", file.get("target-language") or language)


def _segments(root: Node) -> Iterator[Node]:
    return (own for own in root.iter(*_SEGMENTS) if is_translatable(own) or has_wanted(own))


def _segmented_source(segment: Node) -> Node:
    """The <seg-source>, if there is one, since a target repeats its marks. Else the <source>."""
    return [*segment.iterchildren("{*}source", "{*}seg-source")][-1]


def _marks(node: Node) -> list[Node]:
    return [mark for mark in node.iter("{*}mrk") if mark.get("mtype") == "seg"]


def _parts(segment: Node) -> list[_Part]:
    """A target that does not repeat its source's marks goes with the whole source."""
    source, target = _segmented_source(segment), segment.find("{*}target")
    parts = [_Part(segment, mark) for mark in _marks(source)]
    is_marked = target is None or not _text(target) or all(p.target is not None for p in parts)
    return parts if parts and is_marked else [_Part(segment, source)]


def _context(segment: Node) -> Context:
    return Context(segment.get("resname") or segment.getparent().get("name") or "")


def _state(segment: Node) -> str:
    return str(segment.find("{*}target").get("state") or segment.get("state") or "")


def _text(node: Node) -> str:
    return "".join(node.itertext()).strip()


def _needs_translation(part: _Part) -> bool:
    (segment, source), target = part, part.target
    if not (len(source) or _text(source)):
        return False
    if target is None:
        return segment.get("state") not in _FINISHED
    if not (len(target) or _text(target)):
        return _state(segment) not in _FINISHED
    # Tools often start a target as a copy of its source, and say so in its state.
    return _state(segment) in _UNTRANSLATED and _text(target) in ("", _text(source))


def _is_draft(segment: Node) -> bool:
    state, qualifier = _state(segment), segment.find("{*}target").get("state-qualifier", "")
    if state in (*_FINISHED, "reviewed") or segment.get("approved") == "yes":
        return False
    is_proposed = qualifier.startswith(_UNREVIEWED) or segment.get("subState", "").endswith(":mt")
    return is_proposed or state in _UNTRANSLATED or state.startswith("needs-")


def _draft_note(part: _Part) -> str:
    place = part.source.get("mid") or part.segment.get("id") or ""
    return draft_note(place, Content(part.target).marked.written())


def _is_confirmed(part: _Part) -> bool:
    """Whether a translator has accepted chiasm's draft, in a tool that leaves its qualifier."""
    segment, mark = part.segment, part.source.get("mid", "").replace("_x0020_", " ")
    # Trados keeps each sentence's state apart from the target's.
    states = (
        own.get("conf") for own in segment.iterfind("{*}seg-defs/{*}seg") if own.get("id") == mark
    )
    is_translated = segment.find("{*}target").get("state") == "translated"
    is_own = segment.find("{*}note[@from='chiasm']") is not None
    return is_own and (is_translated or next(states, None) in _CONFIRMED)


def _own_notes(part: _Part) -> list[Node]:
    """chiasm's notes on its draft, or none if somebody has edited or approved that since."""
    if part.target is None or not _is_draft(segment := part.segment) or _is_confirmed(part):
        return []
    unit = segment if local_name(segment) == "trans-unit" else segment.getparent()
    last, run = _draft_note(part), list[Node]()
    for note in unit.iter("{*}note"):
        if "chiasm" in (note.get("from"), note.get("category")):
            run.append(note)
            if note.text == last:
                return run
            run = [] if (note.text or "").startswith("Draft ") else run
    return []


def _fill(part: _Part, content: Content, target: Target) -> None:
    old, segment = _own_notes(part), part.segment
    content.write(target.text, _emptied(part))
    if (texts := [*target.notes, _draft_note(part)]) == [note.text for note in old]:
        return
    if local_name(segment) == "trans-unit":
        (node := segment.find("{*}target")).attrib.update(_MACHINE_1)
        for text in reversed(texts):
            _add_below(node, _note(segment, text, "from"))
    else:
        segment.attrib.update(_MACHINE_2)
        for text in texts:
            _notes_of(segment.getparent()).append(_note(segment, text, "category"))
    for note in old:
        if (before := note.getprevious()) is not None:
            before.tail = note.tail
        note.getparent().remove(note)


def _emptied(part: _Part) -> Node:
    """The node to write into. A new target has the marks of its source's sentences."""
    source = _segmented_source(segment := part.segment)
    if (whole := segment.find("{*}target")) is None:
        _add_below(source, whole := etree.Element(namespaced_tag(segment, "target")))
        if space := source.get(xml.SPACE):
            whole.set(xml.SPACE, space)
    if part.target is None:
        whole.text, whole[:] = source.text, [*map(deepcopy, source)]
        for mark in _marks(whole):
            mark.text, mark[:] = None, []
    node: Any = part.target
    node.text, node[:] = None, []
    return node


def _add_below(sibling: Node, new: Node) -> None:
    """The new node is indented as the parent's first child is."""
    new.tail, sibling.tail = sibling.tail, None
    sibling.addnext(new)
    sibling.tail = sibling.getparent().text


def _note(segment: Node, text: str, author_attribute: str) -> Node:
    note = etree.Element(namespaced_tag(segment, "note"), {author_attribute: "chiasm"})
    xml.add_text(note, text)
    return note


def _notes_of(unit: Node) -> Node:
    """XLIFF 2 wants a unit's notes before its original data and its segments."""
    first = next(unit.iterchildren("{*}notes", "{*}originalData", "{*}segment", "{*}ignorable"))
    if local_name(first) == "notes":
        return first
    first.addprevious(notes := etree.Element(namespaced_tag(unit, "notes")))
    notes.tail = unit.text
    return notes
