"""BCP 47 tags such as `sr-Latn`: which tag a name stands for, and which tags match a wanted one."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from langcodes import Language, find_name, tag_is_valid
from langcodes.tag_parser import LanguageTagError
from language_data.names import load_trie, normalize_name
from language_data.util import data_filename

from chiasm.base.errors import InputError, log
from chiasm.text.languages import Languages, is_iso_639_1

_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_QUALIFIED = re.compile(r"(.+?)\s*[(\[](.+)[)\]]")


def named_language(text: str) -> str | None:
    """The tag for a code, or for a name in any language: `deu`, `Englisch`, `English (US)`."""
    text = text.lower()
    if code := _CODE.fullmatch(text):
        tag = text.replace("_", "-") if tag_is_valid(text) else code[1]
        return tag if is_iso_639_1(code[1]) or (len(code[1]) == 3 and tag_is_valid(tag)) else None
    if found := _names().get(normalize_name(text)):
        return str(found[0].decode())
    if (parts := _QUALIFIED.fullmatch(text)) and (language := named_language(parts[1])):
        return _qualified(language, parts[2])
    return None


@cache
def _names() -> Any:
    """The trie of language names. `langcodes.find` would also accept "French fries"."""
    return load_trie(data_filename("trie/und/name_to_language.marisa"))


def _qualified(language: str, qualifiers: str) -> str:
    """Adds the script and the region, as in `Latin, Serbia`. Other words are ignored."""
    tag = _parsed(language)
    for word in map(str.strip, qualifiers.split(",")):
        if same_language(word, language):
            tag = tag.update(_parsed(word))
        elif tag_is_valid(spelled := f"{language}-{word}") and len(word) in (2, 4):
            tag = tag.update(_parsed(spelled))
        else:
            for kind in "script", "territory":
                with suppress(LookupError):
                    tag = tag.update_dict({kind: getattr(find_name(kind, word), kind)})
                    break
    return str(tag)


def _parsed(tag: str) -> Language:
    try:
        return Language.get(tag).prefer_macrolanguage()
    except LanguageTagError:
        return Language.make(re.split("[-_]", tag)[0])


def is_major(tag: str) -> bool:
    """Whether the language has a two-letter code. Thousands of others are named like words."""
    return is_iso_639_1(tag.split("-")[0]) or is_iso_639_1(_parsed(tag).language or "")


def same_language(first: str, second: str) -> bool:
    """Compares languages, ignoring script and region. CLDR puts `no` and `nb` at distance 1."""
    one, other = (Language.make(_parsed(tag).language) for tag in (first, second))
    return bool(one.language and other.language) and one.distance(other) <= 1


def script_of(tag: str) -> str | None:
    """The script that the tag names, or else the likeliest: `Hant` for `zh-TW`."""
    return _parsed(tag).maximize().script


def region_of(locale: str) -> str | None:
    return _parsed(_as_tag(locale)).territory


def _is_bare(tag: str) -> bool:
    return not (_parsed(tag).script or _parsed(tag).territory)


def matching_tags(
    tags: Iterable[str], wanted: str, where: str, *, any_region: bool = False
) -> list[str]:
    """The tags that can stand for `wanted`, best first.

    Another script never can. Another region can if the wanted one is absent, or with `any_region`.
    """
    alike = [tag for tag in tags if same_language(tag, wanted)]
    bare, region = list(filter(_is_bare, alike)), _parsed(wanted).territory
    if _is_bare(wanted) and not bare:
        found = alike if len(set(map(script_of, alike))) == 1 else []
    else:
        found = [tag for tag in alike if script_of(tag) == script_of(wanted)] or bare
    if alike and not found:
        raise InputError(
            f"{where}: {wanted} is wanted, but the script of {' or '.join(alike)} may differ. "
            "Name the one to read with `train`'s --source-lang or --target-lang, or leave only "
            "the right one in the file."
        )
    if found and region and not any_region:
        if local := [tag for tag in found if _parsed(tag).territory in (region, None)]:
            found = local
        else:
            log.warning(f"{where}: there is no {wanted}, so {found[0]} is read in its place.")
    return sorted(found, key=lambda tag: _parsed(tag).territory != region)


def matching_sides(
    tags: list[str], source: str | None, target: str | None, where: str
) -> tuple[list[str], list[str]]:
    """The tags for each side. No tag serves both, even where they are forms of one language."""
    taken = target and target != source and _parsed(target)
    free = [tag for tag in tags if not taken or _parsed(tag) != taken]
    sources = matching_tags(free, source, where) if source else []
    if len(sources) == len(tags):
        del sources[1:]
    free = [tag for tag in tags if tag not in sources]
    return sources, matching_tags(free, target, where) if target else []


def sides_of(
    tags: list[str], wanted: Languages, declared: str, name: str
) -> tuple[list[str], list[str]]:
    """The tags to read for the source and for the target, best first."""
    listed = f"It has {', '.join(tags) or 'no language'}."

    def remaining(taken: list[str], option: str) -> list[str]:
        rest = [tag for tag in tags if tag not in taken]
        if not rest:
            raise InputError(f"{name} has no pairs. It needs text in two languages.")
        if not all(
            same_language(t, rest[0]) and script_of(t) == script_of(rest[0]) for t in rest[1:]
        ):
            raise InputError(f"{name} needs {option} in `train` to choose a language. {listed}")
        return rest

    source, target = matching_sides(tags, *wanted, name)
    for language, found in zip(wanted, (source, target), strict=True):
        if language and not found:
            raise InputError(f"{name} has no text in {language}. {listed}")
    if not source:
        others = [tag for tag in tags if tag not in target]
        source = matching_tags(others, declared, name, any_region=True)
        if len(source) == len(tags):  # The memory is between two regions of one language.
            del source[1:]
    source = source or remaining(target, "--source-lang")
    return source, target or remaining(source, "--target-lang")


def standard_tag(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def agree(own: Languages, wanted: Languages) -> bool:
    """Whether both sides' languages match. One that is not known matches any."""
    return all(_fits(tag, wish) for tag, wish in zip(own, wanted, strict=True) if tag and wish)


def closest(tags: Sequence[str | None], wanted: str) -> int | None:
    """The place of the tag that fits best: the same one, or else the most general."""
    fitting = [(at, _as_tag(tag)) for at, tag in enumerate(tags) if tag and _fits(wanted, tag)]
    same = _as_tag(wanted).lower()
    ranks = (
        (tag.lower() != same, script_of(tag) != script_of(same), len(tag), at)
        for at, tag in fitting
    )
    return min(ranks)[-1] if fitting else None


def _fits(locale: str, wish: str) -> bool:
    """Whether a locale matches the wanted one. A bare code matches any script."""
    tag, wish = _as_tag(locale), _as_tag(wish)
    return same_language(tag, wish) and (wish.isalpha() or script_of(tag) == script_of(wish))


def _as_tag(locale: str) -> str:
    """gettext writes sr_RS@latin or sr_RS.UTF-8@latin for sr-Latn."""
    name, _, modifier = re.sub(r"\.[^@]*", "", locale).partition("@")
    script = {"latin": "Latn", "cyrillic": "Cyrl"}.get(modifier)
    return f"{name.split('_')[0]}-{script}" if script else name.replace("_", "-")
