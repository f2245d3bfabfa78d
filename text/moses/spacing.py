"""Learns which punctuation takes a space. Conventions differ even within one language."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_MARKS = "?!:;%«»"
_MARK = re.compile(f"[{_MARKS}]")
# A few typing slips should not overrule the language's convention.
_LEAST_LEAD = 5


def usually_spaced(language: str | None) -> frozenset[str]:
    return frozenset(_MARKS if language == "fr" else "")


class SpacingCounts:
    def __init__(self) -> None:
        # For each mark, how much more often it stood apart than it touched its word.
        self._lead: Counter[str] = Counter()

    def counting(self, lines: Iterable[str]) -> Iterator[str]:
        """The same lines, counted as they pass."""
        for line in lines:
            for mark in _MARK.finditer(line):
                at = mark.start()
                before, after = line[at - 1 : at].strip(), line[at + 1 : at + 2].strip()
                if mark[0] in "«»":  # Either may open a quotation, so either side may be inside.
                    self._lead[mark[0]] += -1 if before.isalnum() or after.isalnum() else 1
                elif not (after.isalnum() or after == "/"):  # Not 10:30 or http://.
                    self._lead[mark[0]] += -1 if before else 1
            yield line

    def spaced(self, language: str | None) -> str:
        """The marks that take a space. Where the text has no evidence, the language decides."""
        usual = usually_spaced(language)
        return "".join(
            mark
            for mark in _MARKS
            if (self._lead[mark] > 0 if abs(self._lead[mark]) >= _LEAST_LEAD else mark in usual)
        )
