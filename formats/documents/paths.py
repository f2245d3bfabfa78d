"""The languages in the paths of a project's files, and the links between those."""

import re
from pathlib import Path
from urllib.parse import unquote

from babel import localedata

from chiasm.base.files import StrPath, uncompressed_name
from chiasm.text.languages import guess_language

_TAG = r"([a-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|r?[A-Z]{2}|\d{3}))*)"
_IN_NAME = re.compile(rf"(?:.*?[_.-])??{_TAG}(?:\.i18n)?\.\w+")
_IN_FOLDER = re.compile(rf"(?:values-)?{_TAG}(?:\.lproj)?")
# A link of Markdown, HTML or Hugo. A colon would make it one to another site.
_LINK = re.compile(r"""(?:\]\(<?|\]:\s*+<?|href=["']?|ref ")([^#:()<>"\n]{0,300}+)#([^\s)>"']++)""")


def linked_ids(text: str, with_path: bool) -> set[str]:
    """The ids that a page links to: in the files that it names, or else in itself."""
    return {unquote(own) for path, own in _LINK.findall(text) if bool(path) == with_path}


def language_in(path: StrPath) -> str | None:
    """The language in a name such as `de.json`, `app_pt_BR.arb` or `values-uk/strings.xml`."""
    path = Path(path)
    folder = path.parent.parent if path.parent.name == "LC_MESSAGES" else path.parent
    found = _tag(_IN_NAME, _name(path)) or _tag(_IN_FOLDER, folder.name)
    return re.sub("[-_]r?(?=[A-Z]{2})|_", "-", found[1]) if found else None


def language_along(path: Path) -> str | None:
    """The language of a relative path's outermost folder that names one, or else of its name."""
    places = *(folder / "_" for folder in reversed(path.parents)), path
    return next(filter(None, map(language_in, places)), None)


def without_language(path: Path) -> tuple[str, ...]:
    """What a relative path shares with its translation's: `ch01.html` for `en/ch01.en.html`."""
    folders = (own for own in path.parent.parts if own != "values" and not _tag(_IN_FOLDER, own))
    name = _name(path)
    if found := _tag(_IN_NAME, name) or _tag(_IN_NAME, name.lower()):
        name = name[: max(found.start(1) - 1, 0)] + name[found.end(1) :]
    elif guess_language(name):
        name = Path(name).stem
    return *folders, name


def _name(path: Path) -> str:
    """Unlike `uncompressed_name`, this keeps the case."""
    return path.name if uncompressed_name(path) == path.name.lower() else path.stem


def _tag(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    found = pattern.fullmatch(name)
    return found if found and localedata.exists(re.split("[-_]", found[1])[0]) else None
