"""A fork-safe `cached_property`: a child process never finds one half computed.

All share one lock, so this is for a translator's attributes. Long work uses `functools`'s version.
"""

import functools
import logging  # noqa: F401  # Its fork handler must be registered before ours, to run after it.
import os
from threading import RLock
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

_lock = RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """A fork waits while a property is being computed.

        The child would otherwise inherit locks that no thread will release: that of a module
        being imported, and on Python 3.11 the property's own.
        """

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            with _lock:
                return super().__get__(instance, owner)
