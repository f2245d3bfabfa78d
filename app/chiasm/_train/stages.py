"""What `train` has finished so far, kept so that a second run can go on from there.

The stages lie in a folder inside the model's, and are committed as a model's files are: each is
there whole or not at all. They are used only by a run with the same inputs and options.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from chiasm._model.folder import STAGES, Folder, Writer
from chiasm.base.disk import checksum, remove_if_empty
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath
from chiasm.base.output import MANIFEST, model_manifest
from chiasm.base.output_folder import foreign_file

T = TypeVar("T")


class Stages:
    def __init__(self, folder: Folder, fingerprint: str) -> None:
        self._folder = replace(folder, settings={"run": fingerprint})
        with suppress(InputError):  # With a damaged manifest, the work is done again.
            found = Folder.unchecked(folder.path)
            if found.settings == self._folder.settings:
                self._folder = replace(self._folder, files=found.files)

    def run(
        self,
        role: str,
        make: Callable[[], T],
        save: Callable[[T, Path], object],
        load: Callable[[Path], T],
    ) -> T:
        """What an earlier run made for this role, or else what `make` gives, which is kept."""
        if role in self._folder.files:
            with suppress(InputError):  # A damaged stage is made again.
                self._folder.verify(role)
                log.info(f"Resuming with the {Path(role).stem} of an unfinished run")
                return load(self._folder.file(role))
        made = make()
        self.keep({role: lambda path: save(made, path)})
        return made

    def keep(self, writers: Mapping[str, Writer]) -> Folder:
        self._folder = self._folder.with_files(writers)
        self._folder.commit()
        return replace(self._folder, journal=None)

    def discard(self) -> None:
        """A run that has kept nothing leaves another run's stages alone."""
        if self._folder.files:
            (self._folder.path / MANIFEST).unlink(missing_ok=True)


@contextmanager
def staging(output: Path, files: Iterable[StrPath | None], options: Any) -> Iterator[Stages]:
    """The stages go when the block ends well, and stay after a failure."""
    path = output / STAGES
    if os.path.lexists(path) and not (path.is_dir() and _may_hold_stages(path)):
        raise foreign_file(path)
    busy = f"{output}: another `train` is writing this model. Wait for it, or choose another place."
    with Folder.replacing(path, busy) as folder:
        stages = Stages(folder, _fingerprint(files, options))
        yield stages
        stages.discard()
    remove_if_empty(path)


def _may_hold_stages(path: Path) -> bool:
    """A finished model of that name is the user's."""
    return b'"training"' not in (model_manifest(path) or b"")


def _fingerprint(files: Iterable[StrPath | None], options: Any) -> str:
    run = version("chiasm"), options, [file and _identity(file) for file in files]
    return hashlib.sha256(json.dumps(run, default=int).encode()).hexdigest()


def _identity(file: StrPath) -> tuple[str, str]:
    """The name can give the language. A pipe cannot be read twice, so it is like no other file."""
    path = Path(file)
    is_readable = file != "-" and path.is_file() and os.access(path, os.R_OK)
    return path.name, checksum(path) if is_readable else os.urandom(16).hex()
