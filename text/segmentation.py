"""Word segmentation for Chinese and Japanese, which are written without spaces."""

import warnings
from collections.abc import Callable, Iterable

import regex

from chiasm.base.errors import InputError, log

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_RUN = regex.compile(rf"(?:[{UNSPACED}]\p{{M}}*)+")
_CHARACTER = regex.compile(r"\X")
# Few words have this many characters, and Japanese would have kana among them.
_CHINESE_CLAUSE = regex.compile(r"\p{Han}{6}")


class Segmenter:
    """Puts spaces around jieba's words in Chinese, and elsewhere around each Han or kana sign."""

    def __init__(self, language: str | None) -> None:
        self._cut = _jieba() if language == "zh" else _CHARACTER.findall
        self._may_warn = language not in ("zh", "ja")

    def __call__(self, line: str) -> str:
        return line if line.isascii() else _RUN.sub(self._spaced, line)

    def words(self, run: str) -> list[str]:
        """Splits a run of Han or kana signs."""
        if self._may_warn and _CHINESE_CLAUSE.search(run):
            self._may_warn = False
            log.warning(
                f"{run[:12]} looks like unsegmented Chinese, and is split into single "
                "characters. To split it into words, give its language as zh."
            )
        return list(self._cut(run))

    def _spaced(self, run: regex.Match[str]) -> str:
        return f" {' '.join(self.words(run[0]))} "


def _jieba() -> Callable[[str], Iterable[str]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Its source predates Python 3.12.
            import jieba
    except ImportError:
        raise InputError(
            "Chinese is split into words by jieba, which is not installed. "
            "Run: pip install 'chiasm[zh]'"
        ) from None
    # jieba's own initialisation logs, and unmarshals a cache from the shared temporary folder.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    cut: Callable[[str], Iterable[str]] = segmenter.cut
    return cut
