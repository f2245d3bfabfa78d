"""Termbases in TBX 2 (`martif`) and TBX 3."""

import re
from collections.abc import Iterator

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, reading
from chiasm.formats.xml import LANG, Node, local_name, parse
from chiasm.text.language_tags import sides_of, standard_tag
from chiasm.text.languages import Languages

# A dialect gives a term's status as a note's `type`, or as an element of that name.
_STATUS = re.compile(r"(?i)status|normativeAuthorization")
_UNWANTED = re.compile(r"(?i)deprecated|forbidden|superseded|obsolete|not ?recommended|rejected")


def read_tbx(path: StrPath, languages: Languages) -> dict[str, tuple[list[str], int]]:
    """Each source term, with its translations and its line.

    A term that names several concepts gets the translations of them all. By default the source
    language is the file's own.
    """
    with reading(path) as file:
        root = parse(file.read(), name := name_of(path))
    if local_name(root).lower() not in ("martif", "tbx"):
        raise InputError(f"{name}:1: this XML is not TBX. Export the terms as TBX or as CSV.")
    concepts = list(root.iter("{*}termEntry", "{*}conceptEntry"))
    tags = list(dict.fromkeys(_language(part) for c in concepts for part in _sections(c)))
    if len(tags) < 2:
        raise InputError(f"{name} has no translations. Export the terms in both languages.")
    source, target = sides_of(tags, languages, _language(root), name)
    terms: dict[str, tuple[list[str], int]] = {}
    for concept in concepts:
        if translations := _terms(concept, target):
            for term in _terms(concept, source):
                terms.setdefault(term, ([], concept.sourceline))[0].extend(translations)
    return terms


def _sections(concept: Node) -> Iterator[Node]:
    yield from concept.iterchildren("{*}langSet", "{*}langSec")


def _language(node: Node) -> str:
    return standard_tag(node.get(LANG) or node.get("lang", ""))


def _terms(concept: Node, tags: list[str]) -> list[str]:
    """The usable terms in the first of these languages that the concept has."""
    own = [_language(section) for section in _sections(concept)]
    tag = next((tag for tag in tags if tag in own), None)
    groups = (group for part in _sections(concept) if _language(part) == tag for group in part)
    terms = (term for g in groups if not _is_unwanted(g) for term in g.iterfind(".//{*}term"))
    return list(filter(None, map(_text, terms)))


def _is_unwanted(group: Node) -> bool:
    notes = (n for n in group.iter("{*}*") if _STATUS.search(n.get("type") or local_name(n)))
    return any(_UNWANTED.match(_text(note)) for note in notes)


def _text(node: Node) -> str:
    return " ".join(node.xpath("string()").split())
