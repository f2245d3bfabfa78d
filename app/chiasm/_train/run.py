"""One run of `train`, and the stages that it has finished, from which a second run can resume.

The stages lie in a folder inside the model's. They are committed as a model's files are, so each
is there whole or not at all.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol, Self, TypeVar

from chiasm._model.folder import STAGES, Folder, Writer, holds_stages
from chiasm._train.options import Options
from chiasm.base.disk import remove_if_empty
from chiasm.base.errors import InputError, log
from chiasm.base.output import MANIFEST
from chiasm.base.output_folder import foreign_file
from chiasm.base.work import Workers, thread_count


class Stored(Protocol):
    def save(self, path: Path) -> None: ...

    @classmethod
    def load(cls, path: Path) -> Self: ...


T = TypeVar("T", bound=Stored)


class Run:
    def __init__(self, folder: Folder, options: Options, workers: Workers) -> None:
        self.options, self.workers, self.threads = options, workers, thread_count(workers)
        self.start = time.monotonic()
        self._folder = replace(folder, settings={"run": options.fingerprint()})
        with suppress(InputError):  # With a damaged manifest, the work is done again.
            found = Folder.unchecked(folder.path)
            if found.settings == self._folder.settings:
                self._folder = replace(self._folder, files=found.files)

    def stage(self, role: str, kind: type[T], make: Callable[[], T], *beside: str) -> T:
        """Loads what an earlier run made for this role, or else calls `make` and saves that.

        `make` may itself keep files for the roles `beside`.
        """
        if role in self._folder.files:
            with suppress(InputError):  # A damaged stage is made again.
                self._folder.verify(role, *self._folder.files.keys() & beside)
                log.info(f"Resuming with the {Path(role).stem} of an unfinished run")
                return kind.load(self._folder.file(role))
        # The mapped file takes the place of what was made, and frees its memory.
        return kind.load(self.keep({role: make().save}).file(role))

    def copy(self, role: str) -> Writer:
        """A writer that puts a finished stage into the model."""
        return partial(shutil.copyfile, self._folder.file(role))

    def keep(self, writers: Mapping[str, Writer]) -> Folder:
        self._folder = self._folder.with_files(writers)
        self._folder.commit()
        return replace(self._folder, path=self._folder.path.absolute(), journal=None)

    def discard(self) -> None:
        """A run that has kept nothing leaves another run's stages alone."""
        if self._folder.files:
            (self._folder.path / MANIFEST).unlink(missing_ok=True)


@contextmanager
def running(output: Path, options: Options, workers: Workers) -> Iterator[Run]:
    """The stages are deleted when the block ends well, and stay after a failure."""
    path = output / STAGES
    if os.path.lexists(path) and not holds_stages(output):
        raise foreign_file(path)
    busy = f"{output}: another `train` is writing this model. Wait for it, or choose another place."
    with Folder.replacing(path, busy) as folder:
        yield (run := Run(folder, options, workers))
        run.discard()
    remove_if_empty(path)
