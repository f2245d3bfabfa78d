"""What cannot be pickled, such as a mapped model, goes to a worker as the way to make it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from os import urandom
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Portable(Generic[T]):
    """`value` is what `make` gives. Only `make` is pickled, and unpickling calls it."""

    def __init__(self, make: Callable[[], T], value: T | None = None) -> None:
        self._make = make
        self.value = make() if value is None else value

    def __reduce__(self) -> tuple[Any, ...]:
        return Portable, (self._make,)


@dataclass(frozen=True)
class Once(Generic[T]):
    """A worker keeps what the latest of these opened, however many copies of it arrive.

    So a model is opened once for all of tuning's passes, and keeps the rules that it extracted.
    """

    open: Callable[[], T] = field(compare=False)
    identity: bytes = field(default_factory=lambda: urandom(16))

    def __call__(self) -> T:
        opened: T = _latest(self)
        return opened


@lru_cache(maxsize=1)
def _latest(once: Once[Any]) -> Any:
    return once.open()
