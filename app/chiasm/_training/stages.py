"""What `train` has finished so far, kept so that a second run can go on from there.

The stages lie in a folder inside the model's, and are committed as a model's files are: each is
there whole or not at all. They are used only by a run with the same inputs and options.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from chiasm._disk import checksum, lock, made, remove_if_empty
from chiasm._folder import STAGES, Folder, Writer
from chiasm.corpus.errors import InputError, log
from chiasm.corpus.files import StrPath

T = TypeVar("T")


class Stages:
    def __init__(self, path: Path, fingerprint: str) -> None:
        self._settings = {"run": fingerprint}
        self._folder = Folder(path, {}, {}, is_locked=True)
        with suppress(InputError):  # If there are none, or damaged ones, the work is done again.
            if (found := Folder.open(path)).settings == self._settings:
                self._folder = replace(found, is_locked=True)

    def run(
        self,
        role: str,
        make: Callable[[], T],
        save: Callable[[T, Path], object],
        load: Callable[[Path], T],
    ) -> T:
        """What an earlier run made for this role, or else what `make` gives, which is kept."""
        if role in self._folder.files:
            path = self._folder.file(role)
            if checksum(path) == self._folder.files[role]["sha256"]:
                log.info(f"Resuming with the {Path(role).stem} of an unfinished run")
                return load(path)
        made = make()
        self.keep({role: lambda path: save(made, path)})
        return made

    def keep(self, writers: Mapping[str, Writer]) -> Folder:
        self._folder = replace(self._folder.commit(writers, self._settings), is_locked=True)
        return self._folder

    def is_empty(self) -> bool:
        return not self._folder.files


@contextmanager
def staging(output: Path, files: Iterable[StrPath | None], options: Any) -> Iterator[Stages]:
    """The stages go when the block ends well or on bad input, and stay after any other failure."""
    path = output / STAGES
    fingerprint = _fingerprint(files, options)
    busy = f"{output}: another `train` is writing this model. Wait for it, or choose another place."
    with made(output), ExitStack() as stack:
        path.mkdir(exist_ok=True)
        stack.enter_context(lock(path, busy))
        stack.callback(remove_if_empty, path)  # Only under the lock: another run may hold it.
        stages = Stages(path, fingerprint)
        try:
            yield stages
        except InputError:
            if not stages.is_empty():  # A mistyped name must not cost another run's stages.
                Folder.clear(path)
            raise
        Folder.clear(path)


def _fingerprint(files: Iterable[StrPath | None], options: Any) -> str:
    run = version("chiasm"), options, [file and _identity(file) for file in files]
    return hashlib.sha256(json.dumps(run, default=int).encode()).hexdigest()


def _identity(file: StrPath) -> tuple[str, str]:
    """The name can give the language. A pipe cannot be read twice, so it is like no other file."""
    path = Path(file)
    is_readable = file != "-" and path.is_file() and os.access(path, os.R_OK)
    return path.name, checksum(path) if is_readable else os.urandom(16).hex()
