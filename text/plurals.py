"""The plural forms that numbers take, by CLDR's rules."""

import re
from collections.abc import Callable
from functools import cache

# No rule looks at more digits.
_LAST_DIGITS = 9


def plural_forms(number: str, language: str | None) -> tuple[str, ...]:
    """A written number with its plural category in place of each run of digits."""
    pieces = re.split(r"(\d+)", number)
    pieces[1::2] = (_rule(language)(int(digits[-_LAST_DIGITS:])) for digits in pieces[1::2])
    return (*pieces,)


@cache
def _rule(language: str | None) -> Callable[[int], str]:
    """The plural rule. A language that CLDR lacks is given a singular and a dual."""
    from babel import Locale, localedata  # It is slow to import.

    if language and localedata.exists(language):
        return Locale(language).plural_form
    return lambda number: {1: "one", 2: "two"}.get(number, "other")
