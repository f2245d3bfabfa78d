"""Language codes, as users and file names spell them.

langcodes is imported only where it is needed, so that translating does not wait for it.
"""

import re
from pathlib import Path

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, uncompressed_name

# The source and target languages, where they are known.
Languages = tuple[str | None, str | None]

# Only these languages' three-letter codes are shortened. Models store the result and take their
# tokeniser rules from it, and an ending such as .bak or .run should not become a language.
_SHORTENED = "cs de el en es fi fr hi it ja nl pl pt ro ru sv tr zh"
_TAG = re.compile(r"([a-z]{2,3})(?:[-_@.][a-z0-9]+)*")


def language_code(tag: str) -> str:
    """The language alone: `zh` for `ZH`, `zh-CN` or `cmn_Hans`."""
    match = _TAG.fullmatch(tag.lower())
    if not match:
        raise InputError(f"{tag!r} is not a language code. Give one such as en, de or zh-CN.")
    if len(match[1]) == 2:
        return match[1]
    import langcodes

    short = langcodes.standardize_tag(match[1], macro=True)
    return short if short in _SHORTENED.split() else match[1]


def is_iso_639_1(code: str) -> bool:
    """Whether this is a current two-letter code. A replaced one such as `in` or `sh` is not."""
    import langcodes

    if len(code) != 2 or not langcodes.tag_is_valid(code):
        return False
    current = langcodes.Language.get(code).language or ""
    return current == code or len(current) > 2


def guess_language(path: StrPath) -> str | None:
    """The language that a name such as `train.de`, `train.fr.xz` or `dev.en.0` ends with."""
    name = re.sub(r"(\.(txt|\d+))+$", "", uncompressed_name(path))
    suffix = Path(name).suffix[1:]
    # A pair such as `de-en` does not say which side the file holds.
    if not re.fullmatch(r"[a-z]{2,3}([-_](cn|tw|hk|us|gb|br|han[st]))?", suffix):
        return None
    code = language_code(suffix)
    return code if is_iso_639_1(code) else None


def guess_languages(path: StrPath) -> Languages:
    """The two languages of a name such as `news.de-en.tsv`."""
    pair = re.search(r"(?:^|[._])([a-z]{2})-([a-z]{2})(?:\.|$)", Path(path).name.lower())
    if pair and all(map(is_iso_639_1, pair.groups())):
        return pair[1], pair[2]
    return None, None
