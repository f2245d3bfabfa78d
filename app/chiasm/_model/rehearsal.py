"""Makes a change in a scratch copy of a model, to see what it would do."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from chiasm._model.folder import Folder
from chiasm.base.output import MANIFEST


@contextmanager
def rehearsal(path: Path) -> Iterator[Folder]:
    """A folder that can be edited. A model's files never change, so links stand in for them."""
    with TemporaryDirectory() as scratch:
        shutil.copyfile(path / MANIFEST, Path(scratch, MANIFEST))
        for file in Folder.unchecked(Path(scratch)).files.values():
            Path(scratch, file["name"]).symlink_to((path / file["name"]).absolute())
        with Folder.editing(scratch) as folder:
            yield folder
