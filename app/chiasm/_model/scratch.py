"""Makes a change in a scratch copy of a model, to see what it would do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from chiasm._model.folder import Folder


@dataclass(frozen=True)
class _Overlay(Folder):
    """Holds only new files. A model's files never change, so the others stay where they are."""

    original: Path = field(kw_only=True)

    def file(self, role: str) -> Path:
        own = super().file(role)
        return own if own.exists() else self.original / own.name


@contextmanager
def scratch_copy(known: Folder) -> Iterator[Folder]:
    """A folder that can be edited."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        Folder.replacing(Path(scratch)) as empty,
    ):
        model = replace(Folder.open(known.path, known), path=empty.path, journal=empty.journal)
        yield _Overlay(**vars(model), original=known.path)
