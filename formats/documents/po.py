"""gettext catalogues. Only an entry that is filled changes, and then only its flags and strings."""

import re
from collections.abc import Sequence
from itertools import islice

from babel.messages.pofile import escape, normalize

from chiasm.formats.documents.document import Document, Source, Target, Targets, Unit, draft_note
from chiasm.formats.documents.po_entries import FLAGS, Catalogue, Entry
from chiasm.formats.parallel_text import Pair, ParallelText, origin_at

# The new text of each entry that changes.
Changes = dict[Entry, str]
# In these entries GNOME's and KDE's translators write their own names.
_CREDITS = "translator-credits", "translator_credits", "Your names", "Your emails"
_OWN_NOTE, _PREVIOUS_ID = (re.compile(rf"(?m)^{start}.*\n") for start in ("# chiasm: ", r"#\|"))


def read(source: Source) -> Document:
    catalogue = Catalogue(source)
    drafts = _unedited_drafts(catalogue) if source.redoes_drafts else set()
    units = {
        entry: [
            Unit.of_string(variant, entry.line, entry.syntaxes)
            for variant in catalogue.variants(entry)
        ]
        for entry in catalogue.entries
        if not any(entry.strings) or entry in drafts
        if entry.text("id") not in _CREDITS
    }

    def write(targets: Targets) -> bytes:
        rest, changes = iter(targets), Changes()
        for entry, forms in units.items():
            found = list(filter(None, islice(rest, len(forms))))
            if len(found) == len(forms):
                changes[entry] = _filled(entry, found)
        return _written(catalogue, changes, source.language)

    every_unit = [unit for forms in units.values() for unit in forms]
    return Document(every_unit, write, (None, catalogue.language))


def _unedited_drafts(catalogue: Catalogue) -> set[Entry]:
    """The fuzzy entries that chiasm wrote so, or that `msgmerge --previous` copied from another.

    If that other entry is still there and differs, somebody has edited one of the two.
    """
    by_keys = {_quoted_text(entry.found["keys"]): entry for entry in catalogue.entries}

    def is_guess(entry: Entry) -> bool:
        previous = _quoted_text("".join(_PREVIOUS_ID.findall(entry.found["comments"])))
        return bool(previous) and by_keys.get(previous, entry).strings[0] == entry.strings[0]

    fuzzy = (entry for entry in catalogue.entries if "fuzzy" in entry.flags)
    return {entry for entry in fuzzy if _is_own_draft(entry) or is_guess(entry)}


def _quoted_text(lines: str) -> str:
    return "".join(re.findall('"(.*)"', lines))


def _is_own_draft(entry: Entry) -> bool:
    return draft_note(*entry.strings) in entry.found["comments"]


def translations(source: Source, with_drafts: bool = False) -> ParallelText:
    """The translated entries. Fuzzy ones are drafts. gettext's source language is English."""
    catalogue, pairs = Catalogue(source), []
    for entry in catalogue.entries:
        if with_drafts or "fuzzy" not in entry.flags:
            forms = zip(catalogue.variants(entry), entry.strings, strict=False)
            origin = origin_at(source.path, entry.line)
            pairs += [Pair(f.text, e, f.context, origin) for f, e in forms if e]
    source_language = catalogue.field("X-Source-Language") or "en"
    return ParallelText(pairs, (source_language, catalogue.language))


def _written(catalogue: Catalogue, changes: Changes, language: str | None) -> bytes:
    text, pieces, done = catalogue.template.text, list[str](), 0
    header = _completed_header(catalogue, language, any(entry.is_plural for entry in changes))
    strings = f"msgstr {normalize(header, width=0)}"
    if not (old := catalogue.header):
        pieces.append(f'msgid ""\n{strings}\n\n')
    elif header != catalogue.header_text:
        changes = changes | {old: old.found["comments"] + old.found["keys"] + strings}
    for entry in sorted(changes, key=lambda entry: entry.found.start()):
        pieces += text[done : entry.found.start("comments")], changes[entry]
        done = entry.found.end()
    return catalogue.template.encoded(catalogue.in_utf8("".join(pieces) + text[done:]))


def _completed_header(catalogue: Catalogue, language: str | None, needs_plurals: bool) -> str:
    """Adds what a template lacks. The output is UTF-8, which can hold any translation."""
    header, fields = catalogue.header_text, {}
    if "charset=utf-8" not in catalogue.field("Content-Type").lower():
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    if language and not catalogue.field("Language"):
        fields["Language"] = language.replace("-", "_")
    stated = catalogue.field("Plural-Forms")
    if (needs_plurals or stated) and stated != catalogue.plural_forms:
        fields["Plural-Forms"] = catalogue.plural_forms
    for name, value in fields.items():
        if found := re.search(f"(?m)^{name}:.*", header):
            header = f"{header[: found.start()]}{name}: {value}{header[found.end() :]}"
        else:
            header = f"{header.rstrip()}\n{name}: {value}\n".lstrip()
    return header


def _filled(entry: Entry, targets: Sequence[Target]) -> str:
    """The whole entry with these strings, marked fuzzy. Notes go before its own comments.

    msgmerge's guess stays as a comment, since a person wrote it and may have edited it.
    """
    comments = _with_fuzzy(_PREVIOUS_ID.sub("", _OWN_NOTE.sub("", entry.found["comments"])))
    strings, notes = [], list[str]()
    for form, target in enumerate(targets):
        keyword = f"msgstr[{form}]" if entry.is_plural else "msgstr"
        strings.append(f"{keyword} {normalize(target.text.written())}")
        label = f"{keyword}: " if entry.is_plural else ""
        notes += (label + " ".join(note.split()) for note in target.notes)
    notes.append(draft_note(*(texts := [target.text.written() for target in targets])))
    remarks = "".join(f"# chiasm: {note}\n" for note in dict.fromkeys(notes))
    guesses = () if _is_own_draft(entry) else filter(None, entry.strings)
    remarks += "".join(f"# chiasm replaced {escape(guess)}\n" for guess in guesses)
    # An unchanged draft stays as gettext's tools have wrapped it.
    written = entry.found["strings"] if texts == entry.strings else "\n".join(strings)
    return remarks + comments + entry.found["keys"] + written


def _with_fuzzy(comments: str) -> str:
    """`msgfmt` reads only the last line of flags."""
    if not (lines := [*FLAGS.finditer(comments)]):
        return f"{comments}#, fuzzy\n"
    at = lines[-1].start(1)
    return comments if "fuzzy" in lines[-1][1] else f"{comments[:at]} fuzzy,{comments[at:]}"
