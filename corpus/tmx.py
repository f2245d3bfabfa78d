"""Translation memories in TMX 1.4. lxml reads them a unit at a time, and fetches nothing."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from chiasm.corpus.errors import InputError, log
from chiasm.corpus.files import StrPath, name_of, reading
from chiasm.corpus.languages import Languages, language_code

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the formatting codes of the document that the text came from.
_CODES = [f"{{*}}{tag}" for tag in ("bpt", "ept", "it", "ph", "ut")]


def read_tmx(path: StrPath, languages: Languages) -> tuple[list[tuple[str, str]], tuple[str, str]]:
    """A pair for each unit, and the languages: by default the header's source, and the other."""
    declared, units = None, []
    for element in _elements(path):
        if etree.QName(element).localname == "header":
            declared = _tag(element.get("srclang", ""))
        else:
            units.append(dict(map(_variant, element.iterfind("{*}tuv"))))
    tags = list(dict.fromkeys(tag for unit in units for tag in unit))
    source, target = (_matching(tags, language, path) for language in languages)
    if not source:
        others = [tag for tag in tags if tag not in target]
        source = _alike(others, declared or "") or _only(others, path, "--source-lang")
    target = target or _only([tag for tag in tags if tag not in source], path, "--target-lang")
    pairs = [(_text(unit, source), _text(unit, target)) for unit in units]
    log.info(f"{name_of(path)}: {len(pairs):,} units, from {source[0]} to {target[0]}")
    return pairs, (source[0], target[0])


def _elements(path: StrPath) -> Iterator[Any]:
    with reading(path) as file:
        try:
            wanted = "{*}header", "{*}tu"
            for _, element in etree.iterparse(file, tag=wanted, resolve_entities="internal"):
                yield element
                element.clear()
        except etree.XMLSyntaxError as error:
            raise InputError(
                f"{name_of(path)}:{max(error.lineno or 1, 1)}: not well-formed XML: {error.msg}. "
                "Export the translation memory again."
            ) from None


def _variant(element: Any) -> tuple[str, str]:
    """Its language and its text. Before version 1.3, the attribute was plain `lang`."""
    etree.strip_elements(element, *_CODES, with_tail=False)
    text = "".join(part for seg in element.iterfind("{*}seg") for part in seg.itertext())
    language = element.get(_XML_LANG) or element.get("lang", "")
    return _tag(language), " ".join(text.splitlines()).strip()


def _tag(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def _alike(tags: list[str], tag: str) -> list[str]:
    """Those of the same language, whatever their region, unless the file has no other language."""
    alike = [other for other in tags if other.split("-")[0] == tag.split("-")[0]]
    if tag in alike and len(alike) == len(tags):
        return [tag]
    return sorted(alike, key=lambda other: other != tag)


def _matching(tags: list[str], language: str | None, path: StrPath) -> list[str]:
    if language is None:
        return []
    if found := _alike(tags, _tag(language)) or _alike(tags, language_code(language)):
        return found
    raise InputError(f"{name_of(path)} has no text in {language}. {_listed(tags)}")


def _only(tags: list[str], path: StrPath, option: str) -> list[str]:
    if not tags:
        raise InputError(f"{name_of(path)} has no pairs. A <tu> needs a <tuv> in each language.")
    if len({tag.split("-")[0] for tag in tags}) > 1:
        raise InputError(
            f"{name_of(path)} needs {option} in `train` to choose a language. {_listed(tags)}"
        )
    return tags


def _listed(tags: list[str]) -> str:
    return f"It has {', '.join(tags) or 'no language'}."


def _text(unit: dict[str, str], tags: list[str]) -> str:
    return next((unit[tag] for tag in tags if tag in unit), "")
