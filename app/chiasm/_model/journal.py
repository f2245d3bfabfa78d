"""The record by which a change to a model folder proves which files are chiasm's own.

A writer works in a scratch folder with a random name. Its journal there lists each file before that
file enters the model's folder or leaves the manifest. Invariant: chiasm deletes a file only if a
journal lists it and the manifest does not. A killed writer's journal is settled by the next one,
and so is one that lists a file which Windows could not delete because a reader had it mapped.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from chiasm.base.disk import remove_unless_open
from chiasm.base.output import model_manifest, naming_full_disk, unwritable, writing

_PREFIX = ".chiasm-"
_HEADING = "chiasm journal\n"
# The name of a scratch folder, and of a file while it is being written.
_RANDOM_NAME = re.compile(rf"{re.escape(_PREFIX)}[0-9a-f]{{16}}")


class Journal:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.names: list[str] = []

    def record(self, names: Iterable[str]) -> None:
        self.names += names
        with writing(self.scratch / "journal") as file:
            file.write((_HEADING + "\n".join(self.names)).encode())


@contextmanager
def journalled(folder: Path) -> Iterator[Journal]:
    """The caller must hold the folder's lock until the block ends."""
    scratch = folder / f"{_PREFIX}{os.urandom(8).hex()}"
    try:
        scratch.mkdir()
    except OSError as error:
        raise unwritable(folder, error) from error
    try:
        for other in folder.glob(f"{_PREFIX}*/"):
            if other != scratch and _is_scratch(other) and _settle(other):
                shutil.rmtree(other, ignore_errors=True)
        with naming_full_disk(folder):
            (journal := Journal(scratch)).record([])
            yield journal
    finally:
        if _settle(scratch):
            shutil.rmtree(scratch, ignore_errors=True)


def unsettled(folder: Path) -> set[str]:
    """The names of the files that killed writers have left."""
    return {name for scratch in folder.glob(f"{_PREFIX}*/") for name in _listed(scratch) or ()}


def _is_scratch(folder: Path) -> bool:
    """A writer that was killed before it had a journal leaves at most the journal's draft."""
    names = chain([folder], folder.glob("*"))
    return _listed(folder) is not None or all(_RANDOM_NAME.fullmatch(p.name) for p in names)


def _settle(scratch: Path) -> bool:
    """Deletes the journal's files that the manifest does not list, and says whether all went."""
    manifest = model_manifest(scratch.parent) or b""
    names = [name for name in _listed(scratch) or () if name.encode() not in manifest]
    return remove_unless_open(path for path in scratch.parent.iterdir() if path.name in names)


def _listed(scratch: Path) -> list[str] | None:
    journal = scratch / "journal"
    text = journal.read_text("utf-8", "replace") if os.path.isfile(journal) else ""  # noqa: PTH113
    return text.removeprefix(_HEADING).split() if text.startswith(_HEADING) else None
