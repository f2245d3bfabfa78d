"""Notices prose that is wrapped over several lines, where a line should be a sentence."""

from collections.abc import Iterable, Iterator

from chiasm.base.errors import log
from chiasm.base.files import StrPath, name_of

# Editors wrap at about these widths.
_WIDTHS = range(40, 121)
_LEAST_BREAKS, _LAST_LINE = 2, 200


def noting_wrapping(lines: Iterable[str], path: StrPath) -> Iterator[str]:
    """Warns once, when lines have run on in lower case in a text that has capitals and stops."""
    before, breaks, has_capital, has_stop = "", 0, False, False
    for number, line in enumerate(lines, 1):
        if number < _LAST_LINE and breaks >= 0:
            text = line.strip()
            is_open = len(before) in _WIDTHS and (before[-1].isalpha() or before[-1] == ",")
            breaks += is_open and text[:1].islower()
            has_capital |= text[:1].isupper()
            has_stop |= "." in text
            if breaks >= max(_LEAST_BREAKS, number / 4) and has_capital and has_stop:
                breaks = -1
                log.warning(
                    f"{name_of(path)}:{number}: sentences seem to run over several lines, and each "
                    "line is read alone. To translate them whole, give --input-format paragraphs."
                )
            before = text
        yield line
