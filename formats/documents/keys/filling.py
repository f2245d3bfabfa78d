"""Translates a file of keys. If its translation exists, only the keys that it lacks are added.

A key that gets no translation is left out, so the app falls back and the next run tries again.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from chiasm.base.errors import InputError
from chiasm.base.files import name_of
from chiasm.formats.documents.document import Document, Source, Targets, Unit, has_words
from chiasm.formats.documents.keys.file import Entry, KeyedFile
from chiasm.formats.documents.keys.tree import Keys, Malformed, Node
from chiasm.formats.documents.paths import language_in
from chiasm.formats.kinds import Format
from chiasm.text.language_tags import agree

# A key, and all that is written for it but its comments.
Member = tuple[str, str]

_LONGEST_INDENT = 400
# After a key: any comma, and a comment that ends the line.
_TRAILING = re.compile(r"((?:[ \t]*+,)?)([ \t]*+(?>//.*|#.*|/\*.*?\*/|<!--.*?-->)[ \t]*+(?=\n))?")


def read(source: Source, format: Format) -> Document:
    exists = source.output != "-" and Path(source.output).is_file()
    old = KeyedFile(replace(source, path=source.output), format) if exists else None
    named = (old and old.language) or language_in(source.output)
    # A file's name may add a region to the model's language.
    language = named if named and agree((None, named), (None, source.language)) else source.language
    file = KeyedFile(replace(source, language=language), format)
    if old:
        _leave_inherited(file.root, old.root)
    units, wanted = list[Unit](), list[tuple[Entry, list[str]]]()
    for entry in file.entries():
        message, keys = entry.message(language)
        if not any(_lacks(old, (*entry.keys, key)) for key in keys):
            wanted.append((entry, []))  # Or the forms that only the source has would be copied.
        elif any(has_words(variant.text) for variant in message.variants):
            line, syntaxes = file.line(entry.last.value[0]), entry.last.syntaxes
            units += (Unit.of_string(variant, line, syntaxes) for variant in message.variants)
            wanted.append((entry, keys))

    def write(targets: Targets) -> bytes:
        rest, filled = iter(targets), _Filled(file, language)
        for entry, keys in wanted:
            texts = [target.text.text for target in islice(rest, len(keys)) if target]
            filled.add(entry, [*zip(keys, texts, strict=True)] if len(texts) == len(keys) else [])
        base = old if old and old.text.strip() else file
        text = filled.whole() if base is file else filled.merged_into(base)
        try:
            file.parsed(text)
        except Malformed as error:
            raise InputError(
                f"{name_of(source.output)}: the new keys do not fit into this file: "
                f"{error.args[1]} Or give a new file as the output."
            ) from None
        is_unicode = base.source.encoding.lower().startswith("utf") and not base.text.isascii()
        return base.template.encoded(
            text if is_unicode else file.root.in_ascii(text), base.source.encoding
        )

    # A copy of a tree has its source's names.
    is_copy = named == language_in(source.path) and not (old and old.root.language)
    return Document(units, write, (file.language, None if is_copy else named))


def _leave_inherited(new: Node, old: Node) -> None:
    """A key that the translation merges in is overridden only where the source does so too."""
    for child in new.children or ():
        if theirs := old.child(child.key):
            _leave_inherited(child, theirs)
        elif child.key in old.inherited and child.key not in new.inherited:
            child.text, child.children, child.is_own = None, None, True


def _lacks(file: KeyedFile | None, keys: Keys) -> bool:
    return not (file and (node := file.root.find(keys))) or node.is_empty


class _Filled:
    """The source's text with its translations."""

    def __init__(self, file: KeyedFile, language: str | None) -> None:
        self._root, self._text, self._language = file.root, file.text, language
        # What takes each changed node's place: nothing, itself, or several forms of a plural.
        self._members: dict[Node, list[Member]] = {}

    def add(self, entry: Entry, translations: Sequence[Member]) -> None:
        self._members |= {node: [] for node in entry.nodes.values()}
        for key, text in translations:
            node = next((own for own in entry.nodes.values() if own.key == key), entry.last)
            head = self._text[node.at : node.value[0]]
            if node.key != key:  # A new form is spelled as `other` is.
                form, other = (own.removeprefix(entry.stem) for own in (key, node.key))
                head = form.join(head.rsplit(other, 1))
            value = self._text[slice(*node.value)] if text == node.text else node.write(text)
            self._members[node].append((key, head + value + self._text[node.value[1] : node.end]))

    def whole(self) -> str:
        return self._joined(self._root) or ""

    def merged_into(self, old: KeyedFile) -> str:
        if old.root.children:
            return self._root.declared(self._merged(old.text, old.root, self._root))
        has_only_comments = old.root.value == (0, 0)
        return f"{old.text.rstrip()}\n" * has_only_comments + self.whole()

    def _copy(self, start: int, end: int) -> str:
        """A stretch of the source, with the target's name for its language."""
        named = self._root.language
        if not (named and self._language and start <= named.value[0] < end):
            return self._text[start:end]
        before, after = self._text[start : named.value[0]], self._text[named.value[1] : end]
        return before + named.write(self._language) + after

    def _written(self, node: Node, in_list: bool = False) -> list[Member]:
        if (members := self._members.get(node)) is None:
            members = [] if (text := self._joined(node, in_list)) is None else [(node.key, text)]
        return members or self._untranslated(node, node.has_anchor)

    def _untranslated(self, node: Node, must_stay: bool) -> list[Member]:
        return [(node.key, self._copy(node.at, node.end))] if must_stay else []

    def _joined(self, node: Node, in_list: bool = False) -> str | None:
        """None for a group that is left out. An app falls back to a whole list, not to a part."""
        if not (children := node.children):
            return self._copy(node.at, node.end)
        in_list |= node.is_list
        written, pieces, gap = [self._written(own, in_list) for own in children], list[str](), ""
        if not ((all if node.is_whole else any)(written) or node is self._root):
            return None
        gaps, comment = _gaps(self._text, node), ""
        for child, members, (after, trailing) in zip(children, written, gaps, strict=True):
            if members := members or self._untranslated(child, in_list):
                joint = _joint(self._text, node, child) if members[1:] else ""
                pieces.append(_with_comment(gap, comment) if pieces else "")
                pieces.append(joint.join(self._commented(child, *own) for own in members))
                gap, comment = "", trailing
            # Of the gaps round keys that are left out, the longest may have a section's comment.
            gap = max(gap, after, key=len)
        head, tail = self._copy(node.at, children[0].start), _with_comment(gaps[-1][0], comment)
        return head + "".join(pieces) + tail

    def _commented(self, node: Node, key: str, text: str) -> str:
        return self._text[node.start : node.at] * (key == node.key) + text

    def _merged(self, text: str, old: Node, new: Node) -> str:
        """A new key follows the one that precedes it in the source.

        A merge comes first, since Ruby lets it override the keys above it.
        """
        assert old.children and new.children
        added, changed, last = defaultdict[Node | None, list[str]](list), {}, old.child("<<")
        for child in new.children:
            theirs = old.child(child.key)
            if theirs and theirs.children and child.children and child.matches(theirs):
                changed[theirs] = self._merged(text, theirs, child)
            for key, own in [] if child.is_own or theirs in changed else self._written(child):
                indents = _indent(self._text, child, new), _indent(text, old.children[0], old)
                if not (form := old.child(key)):
                    own = _indented(self._commented(child, key, own), *indents)
                    added[None if key == "<<" else last].append(own)
                elif form.is_empty and not child.is_empty:
                    changed[form] = _indented(own, *indents)
                last = form or last
            last = theirs or last
        joint, pieces = _joint(text, old, old.children[0]), [text[old.at : old.children[0].start]]
        pieces += (own + joint for own in added[None])
        for child, (gap, comment) in zip(old.children, _gaps(text, old), strict=True):
            own = text[child.start : child.at] + (changed.get(child) or text[child.at : child.end])
            after, *rest = [*(joint + member for member in added[child]), gap]
            pieces += own, _with_comment(after, comment), *rest
        return "".join(pieces)


def _gaps(text: str, group: Node) -> list[tuple[str, str]]:
    """What follows each child, and apart from that the comment that ends the child's line."""
    children = group.children or []
    ends = [*(own.start for own in children[1:]), group.end]
    parts = (
        _TRAILING.split(text[own.end : end], 1) for own, end in zip(children, ends, strict=True)
    )
    return [(comma + rest, comment or "") for _, comma, comment, rest in parts]


def _with_comment(gap: str, comment: str) -> str:
    at = gap.index(",") + 1 if gap.lstrip(" \t").startswith(",") else 0
    return f"{gap[:at]}{comment}\n" + gap[at:].removeprefix("\n") if comment else gap


def _indent(text: str, node: Node, group: Node) -> str | None:
    """The white space before a node. It is None within a line, where indents mean nothing."""
    before = text[max(node.start - _LONGEST_INDENT, 0) : node.start].rpartition("\n")[2]
    if not before.strip():
        return before
    # YAML's map in a list starts after its dash, and Fluent's attributes follow a value.
    return None if group.separator else "    " if before.strip(" -") else " " * len(before)


def _joint(text: str, group: Node, child: Node) -> str:
    indent = _indent(text, child, group)
    return group.separator + (" " if indent is None else f"\n{indent}")


def _indented(text: str, old: str | None, new: str | None) -> str:
    return text if old is None or new is None else re.sub(f"\n{old}(?!\n)", f"\n{new}", text)
