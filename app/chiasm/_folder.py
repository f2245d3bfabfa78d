"""The model folder: a manifest, and the files that it lists.

A file is named after its checksum and never changes. Replacing the manifest is the one step that
commits a change, so a reader or a crash sees the old model or the new one, whole. Writers take
turns under a lock; readers take none.
"""

import json
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from chiasm._disk import checksum, lock, made, sync_file, sync_folder
from chiasm.corpus.errors import MALFORMED, InputError
from chiasm.corpus.files import StrPath, unreadable
from chiasm.corpus.output import filling
from chiasm.corpus.preparation import Preparation
from chiasm.corpus.splitting import Splitter

VERSION = 1
_NEXT_MANIFEST = "manifest-partial"

R = TypeVar("R")
Writer = Callable[[Path], object]

MANIFEST = "manifest.json"
# The folder in which `train` keeps its stages until the model is finished.
STAGES = "unfinished"
# What chiasm may have left in a folder, even if it was killed. It deletes nothing else.
_OWN_FILE = re.compile(r"(\.\d+\.)?[a-z][a-z_0-9]*-([0-9a-f]{12}|partial)(\.[a-z]+)?")


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: Mapping[str, Any]
    # For each role, such as `index` or `weights.txt`, its file's name, size and checksum.
    files: Mapping[str, Mapping[str, Any]]
    is_locked: bool = False
    version: int = VERSION

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Checks the files' sizes."""
        return cls.read(path, lambda folder: folder)

    @classmethod
    def read(cls, path: StrPath, reader: Callable[[Self], R], verify: bool = False) -> R:
        """What `reader` makes of the folder. If a commit takes its files away, it starts again.

        The files' sizes are checked first, and with `verify` their checksums.
        """
        while True:
            manifest = _read_manifest(path)
            try:
                folder = cls._of(path, manifest)
                folder._check(folder.files, verify)
                return reader(folder)
            except (InputError, OSError):
                if _read_manifest(path) == manifest:
                    raise

    @classmethod
    @contextmanager
    def editing(cls, path: StrPath) -> Iterator[Self]:
        """The folder as it is now, which no one else changes until the block ends."""
        _read_manifest(path)
        _require_writable(Path(path))
        with lock(Path(path)):
            yield replace(cls.open(path), is_locked=True)

    @classmethod
    def _of(cls, path: StrPath, content: bytes) -> Self:
        manifest = Path(path) / MANIFEST
        try:
            stored = json.loads(content)
            if stored["version"] > VERSION:
                raise InputError(
                    f"{manifest}: the model's format is version {stored['version']}, and this "
                    f"release reads up to {VERSION}. Upgrade chiasm."
                )
            folder = cls(
                Path(path),
                dict(stored["settings"]),
                dict(stored["files"]),
                version=stored["version"],
            )
            for listed in folder.files.values():
                if not (
                    _OWN_FILE.fullmatch(listed["name"]) and listed.keys() >= {"size", "sha256"}
                ):
                    raise ValueError("a file is listed wrongly")
            json.dumps(stored, ensure_ascii=False, allow_nan=False).encode()  # As a commit will.
        except InputError:
            raise
        except MALFORMED as error:
            raise damaged(manifest, "it cannot be read as a manifest") from error
        return folder

    @classmethod
    def prepare(cls, path: StrPath) -> Self:
        """A place for a new model. Refuses at once what could not be written later."""
        path = Path(path)
        contents = path.iterdir() if path.is_dir() and not _holds_model(path) else ()
        names = {p.name for p in contents if not (p.name == STAGES and _holds_stages(p))}
        if others := [name for name in names if not _OWN_FILE.fullmatch(name)]:
            raise InputError(
                f"{path}: this folder holds other files, such as {min(others)}. "
                "Give a new or empty folder, or an earlier model to replace."
            )
        _require_writable(next(p for p in (path, *path.absolute().parents) if p.exists()))
        return cls(path, {}, {})

    @classmethod
    def clear(cls, path: Path) -> None:
        """Removes chiasm's own files, the manifest first."""
        (path / MANIFEST).unlink(missing_ok=True)
        cls(path, {}, {})._remove_all_but(set())

    def file(self, role: str) -> Path:
        if role not in self.files:
            raise damaged(self.path / MANIFEST, f"it lists no {role}")
        return self.path / str(self.files[role]["name"])

    def verify(self, *roles: str) -> None:
        """Checks the checksums of files that are about to be read whole."""
        self._check(roles, verify=True)

    def _check(self, roles: Iterable[str], verify: bool) -> None:
        if faults := [f"{fault}" for role in roles if (fault := self._fault(role, verify))]:
            raise InputError("\n".join(faults))

    def _fault(self, role: str, verify: bool) -> InputError | None:
        path, listed = self.file(role), self.files[role]
        try:
            if (size := path.stat().st_size) != listed["size"]:
                return damaged(path, f"it has {size} of {listed['size']} bytes")
            if verify and checksum(path) != listed["sha256"]:
                return damaged(path, "its checksum is not the manifest's")
        except OSError as error:
            return unreadable(path, error)
        return None

    def preparations(self) -> tuple[Preparation, Preparation]:
        """The text steps of the source and of the target."""
        path = self.file("text.json")
        self.verify("text.json")
        try:
            stored = json.loads(path.read_bytes())
            return Preparation.from_json(stored["source"]), Preparation.from_json(stored["target"])
        except (AttributeError, KeyError, TypeError, json.JSONDecodeError, UnicodeError) as error:
            raise damaged(path, "it lacks a setting") from error

    def splitter(self) -> Splitter | None:
        return Splitter.load(self.file("parts")) if "parts" in self.files else None

    def without(self, roles: Container[str]) -> Self:
        """The next commit drops these roles."""
        return replace(self, files={r: file for r, file in self.files.items() if r not in roles})

    def commit(self, writers: Mapping[str, Writer], settings: Mapping[str, Any]) -> Self:
        """The folder with new files for these roles. The other roles keep theirs.

        To change a model, get the folder from `editing`, or another's change may be lost.
        """
        with made(self.path), nullcontext() if self.is_locked else lock(self.path):
            return type(self)(self.path, settings, self._commit(writers, settings))

    def _commit(self, writers: Mapping[str, Writer], settings: Mapping[str, Any]) -> dict[str, Any]:
        before = set(self.path.iterdir())
        try:
            with filling(self.path):
                files = self._stage(writers, settings)
        except BaseException:
            self._remove_all_but(before)
            raise
        (self.path / _NEXT_MANIFEST).replace(self.path / MANIFEST)
        sync_folder(self.path)  # Before the files of the old manifest go.
        self._remove_all_but({self.path / str(listed["name"]) for listed in files.values()})
        return files

    def _stage(self, writers: Mapping[str, Writer], settings: Mapping[str, Any]) -> dict[str, Any]:
        files = {**self.files, **{role: self._add(role, w) for role, w in writers.items()}}
        manifest = {"chiasm": "model", "version": VERSION, "settings": settings, "files": files}
        partial = self.path / _NEXT_MANIFEST
        partial.write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8")
        sync_file(partial)
        sync_folder(self.path)  # Before a manifest names the new files.
        return files

    def _add(self, role: str, write: Writer) -> dict[str, Any]:
        stem, suffix = Path(role).stem, Path(role).suffix
        partial = self.path / f"{stem}-partial{suffix}"
        write(partial)
        sync_file(partial)
        digest = checksum(partial)
        final = partial.replace(self.path / f"{stem}-{digest[:12]}{suffix}")
        return {"name": final.name, "size": final.stat().st_size, "sha256": digest}

    def _remove_all_but(self, kept: set[Path]) -> None:
        for path in set(self.path.iterdir()) - kept:
            if _OWN_FILE.fullmatch(path.name):
                path.unlink()


def damaged(path: StrPath, cause: str) -> InputError:
    return InputError(f"{path}: this file is damaged: {cause}. Copy or train the model again.")


def _read_manifest(path: StrPath) -> bytes:
    manifest = Path(path) / MANIFEST
    if not manifest.is_file():
        cause = f"it has no {MANIFEST}" if Path(path).is_dir() else "there is no such folder"
        raise InputError(f"{path}: not a model: {cause}. Give a folder that `train` wrote.")
    try:
        return manifest.read_bytes()
    except OSError as error:
        raise unreadable(manifest, error) from error


def _require_writable(path: Path) -> None:
    if not path.is_dir() or not os.access(path, os.W_OK):
        raise InputError(f"{path}: not a folder that can be written. Choose another place.")


def _holds_model(path: Path) -> bool:
    manifest = path / MANIFEST
    return manifest.is_file() and b'"chiasm": "model"' in manifest.read_bytes()


def _holds_stages(path: Path) -> bool:
    return path.is_dir() and (
        _holds_model(path) or all(_OWN_FILE.fullmatch(file.name) for file in path.iterdir())
    )
