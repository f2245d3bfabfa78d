"""Errors and logging. The library raises and logs; only the command line prints and exits."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from chiasm._native import InputError, TooLarge

__all__ = ["MALFORMED", "InputError", "TooLarge", "damaged", "log", "malformed_as", "require_list"]

# What Python raises when stored data has the wrong shape, type or size.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)

log = logging.getLogger("chiasm")


def damaged(path: object, cause: str) -> InputError:
    return InputError(f"{path}: this file is damaged: {cause}. Copy or train the model again.")


def require_list(name: str, sentences: object) -> None:
    """Refuses a single string, which would be read as a list of its characters."""
    if isinstance(sentences, str):
        raise InputError(f"`{name}` must be a list of sentences, not one string.")


@contextmanager
def malformed_as(message: str) -> Iterator[None]:
    """Turns the errors of reading malformed data into an `InputError` with this message."""
    try:
        yield
    except MALFORMED as error:
        raise InputError(message) from error
