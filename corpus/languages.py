"""Language codes, as users and file names spell them."""

import re
from pathlib import Path

from chiasm.corpus.errors import InputError
from chiasm.corpus.files import StrPath

# The source's and the target's, where they are known.
Languages = tuple[str | None, str | None]

_ISO_639_1 = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de
    dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia
    id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo
    lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl
    ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk
    tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
# The three-letter codes of the commonest languages that have rules of their own. The last row has
# ISO 639-2's second, bibliographic codes.
_TWO_LETTERS = {
    **{"ces": "cs", "deu": "de", "ell": "el", "eng": "en", "fin": "fi", "fra": "fr", "hin": "hi"},
    **{"ita": "it", "jpn": "ja", "nld": "nl", "pol": "pl", "por": "pt", "ron": "ro", "rus": "ru"},
    **{"spa": "es", "swe": "sv", "tur": "tr", "zho": "zh", "cmn": "zh"},
    **{"chi": "zh", "cze": "cs", "dut": "nl", "fre": "fr", "ger": "de", "gre": "el", "rum": "ro"},
}
_NAMES = {
    **{"arabic": "ar", "chinese": "zh", "dutch": "nl", "english": "en", "french": "fr"},
    **{"german": "de", "italian": "it", "japanese": "ja", "portuguese": "pt", "russian": "ru"},
    **{"spanish": "es"},
}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


def language_code(tag: str) -> str:
    """The language alone: `zh` for `ZH`, `zh-CN` or `cmn_Hans`."""
    match = _TAG.fullmatch(tag.lower())
    if not match:
        raise InputError(f"{tag!r} is not a language code. Give one such as en, de or zh-CN.")
    return _TWO_LETTERS.get(match[1], match[1])


def guess_language(path: StrPath) -> str | None:
    """The language that a name such as `train.de`, `train.fr.xz` or `dev.en.0` ends with."""
    name = re.sub(r"(\.(gz|xz|bz2|zst|txt|\d+))+$", "", Path(path).name.lower())
    suffix = Path(name).suffix[1:]
    # A pair such as `de-en` does not say which side the file holds.
    if not re.fullmatch(r"[a-z]{2,3}([-_](cn|tw|hk|us|gb|br|han[st]))?", suffix):
        return None
    code = language_code(suffix)
    return code if code in _ISO_639_1.split() else None


def guess_languages(path: StrPath) -> Languages:
    """The two languages of a name such as `news.de-en.tsv`."""
    pair = re.search(r"(?:^|[._])([a-z]{2})-([a-z]{2})(?:\.|$)", Path(path).name.lower())
    if pair and set(pair.groups()) <= set(_ISO_639_1.split()):
        return pair[1], pair[2]
    return None, None


def named_language(text: str) -> str | None:
    """The language of a code such as `de` or `en-GB`, or of a common language's English name."""
    match = _TAG.fullmatch(text.lower())
    return match[1] if match and match[1] in _ISO_639_1.split() else _NAMES.get(text.lower())
