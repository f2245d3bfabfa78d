"""The model folder: a manifest, and the files that it lists.

A file is named after its checksum and never changes. Replacing the manifest is the one step that
commits a change, so a reader or a crash sees the old model or the new one, whole. Writers take
turns under a lock; readers take none.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from xxhash import xxh3_128

from chiasm._model.journal import Journal, journalled, unsettled
from chiasm._model.migration import migrated, read_preprocessors
from chiasm.base.arrays import SMALL_BYTES
from chiasm.base.disk import (
    checksum,
    creating_folder,
    lock,
    remove_if_empty,
    retry_if_open,
    sync_file,
    sync_folder,
)
from chiasm.base.errors import MALFORMED, InputError, damaged, malformed_as
from chiasm.base.files import StrPath, unreadable
from chiasm.base.output import MANIFEST, model_manifest
from chiasm.base.output_folder import foreign_file
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.preprocessor import PartsOf, Preprocessor, unsplit
from chiasm.text.splitting import CodePoints, Splitter

# Version 2 may have learned spacing, several corpora, a memory, sequence models, word biases and
# transliteration. Version 3 may have conventions, labels, and tables of faithfulness, inflections
# and separators. It has every setting, hashes in place of removed pairs, and XXH3 for SHA-256.
VERSION = 3
# The folder in which `train` keeps its stages until the model is finished.
STAGES = "unfinished"

R = TypeVar("R")
Writer = Callable[[Path], object]

_FILE_NAME = re.compile(r"[a-z][a-z_0-9]*-[0-9a-f]{12}(\.[a-z]+)?")
# The file managers of Windows and macOS make these, as well as .DS_Store.
_HIDDEN_NAMES = {"desktop.ini", "Thumbs.db", "Icon\r"}


class _Loaded(dict[tuple[Any, ...], Any]):
    """What has been made of some files, by its maker and their names. It is not pickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Loaded, ()


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: Mapping[str, Any]
    # For each role, such as `index` or `weights.txt`, its file's name, size and checksum.
    files: Mapping[str, Mapping[str, Any]]
    version: int = VERSION
    # Only a folder from `editing` or `replacing` has a journal, and only that can be changed.
    journal: Journal | None = None
    _loaded: _Loaded = field(default_factory=_Loaded, compare=False, repr=False)

    @classmethod
    def open(cls, path: StrPath, known: "Folder | None" = None) -> Self:
        return cls.read(path, lambda folder: folder, known=known)

    @classmethod
    def read(
        cls,
        path: StrPath,
        reader: Callable[[Self], R],
        verify: bool = False,
        known: "Folder | None" = None,
    ) -> R:
        """Checks the files and calls `reader`, and starts again if a commit takes them away.

        Files that the `known` folder has too are neither checked nor loaded again.
        """
        while True:
            manifest = _read_manifest(path)
            try:
                folder, checked = cls._of(path, manifest), known.names if known else set()
                new = [role for role, file in folder.files.items() if file["name"] not in checked]
                folder.verify(*new, whole=verify)
                folder._keep_loaded(known._loaded if known else {})
                return reader(folder)
            except (InputError, OSError):
                if _read_manifest(path) == manifest:
                    raise

    @classmethod
    def unchecked(cls, path: Path) -> Self:
        """Reads the manifest, if there is one, without checking the files that it lists."""
        manifest = model_manifest(path)
        return cls._of(path, manifest) if manifest else cls(path, {}, {})

    @classmethod
    @contextmanager
    def editing(cls, path: StrPath, known: "Folder | None" = None) -> Iterator[Self]:
        """Opens the model under its lock, so that no one else changes it until the block ends."""
        _read_manifest(path)
        with cls.replacing(Path(path)) as empty:
            folder = cls.open(path, known)
            folder.verify(*folder._earlier_roles)  # New checksums would hide any damage.
            yield replace(folder, journal=empty.journal)

    @classmethod
    @contextmanager
    def replacing(cls, path: Path, refusal: str | None = None) -> Iterator[Self]:
        """An empty model, whose commit replaces any in the folder.

        If another process holds the lock, this raises `refusal`, or waits if there is none.
        """
        with creating_folder(path), lock(path, refusal), journalled(path) as journal:
            if os.path.lexists(path / MANIFEST) and not model_manifest(path):
                raise foreign_file(path / MANIFEST)
            with suppress(InputError):  # A damaged manifest proves nothing, so its files stay.
                journal.record(cls.unchecked(path).names)
            yield cls(path, {}, {}, journal=journal)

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
            settings, files = dict(stored["settings"]), dict(stored["files"])
            for listed in files.values():
                has_checksum = listed.keys() & {"xxh3", "sha256"}
                if not (_FILE_NAME.fullmatch(listed["name"]) and "size" in listed and has_checksum):
                    raise ValueError("a file is listed wrongly")
            json.dumps(stored, ensure_ascii=False, allow_nan=False).encode()  # As a commit will.
        except InputError:
            raise
        except MALFORMED as error:
            raise damaged(manifest, "it cannot be read as a manifest") from error
        if stored.get("settings_sha256") not in (None, _checksum_of(settings, files)):
            raise damaged(manifest, "its settings do not match their checksum")
        with malformed_as(f"{manifest}: its settings are damaged. Copy the model again."):
            return cls(Path(path), migrated(settings, stored["version"]), files, stored["version"])

    @property
    def names(self) -> set[str]:
        return {file["name"] for file in self.files.values()}

    @property
    def corpora(self) -> list[tuple[str, int]]:
        """Each corpus's name and its number of lines."""
        with malformed_as("The model's list of corpora is damaged. Train again."):
            first, *others = self.settings["corpora"]  # An empty list is damage too.
            return [(str(name), int(lines)) for name, lines in (first, *others)]

    @property
    def _earlier_roles(self) -> list[str]:
        return [role for role, file in self.files.items() if "xxh3" not in file]

    def file(self, role: str) -> Path:
        if role not in self.files:
            raise damaged(self.path / MANIFEST, f"it lists no {role}")
        return self.path / str(self.files[role]["name"])

    def loaded(self, load: Callable[..., R], *roles: str) -> R:
        """Calls `load` on these roles' files, once: a file never changes."""
        paths = list(map(self.file, roles))
        if (key := (load, *(path.name for path in paths))) not in self._loaded:
            self._loaded[key] = load(*paths)
        found: R = self._loaded[key]
        return found

    def _keep_loaded(self, loaded: Mapping[tuple[Any, ...], Any]) -> None:
        """Files that are no longer listed are unmapped, since Windows could not delete them."""
        names = self.names
        kept = {key: made for key, made in dict(loaded).items() if names.issuperset(key[1:])}
        self._loaded.clear()
        self._loaded.update(kept)

    def verify(self, *roles: str, whole: bool = True) -> None:
        """Checks sizes and checksums. SHA-256 is slow, so on large arrays it needs `whole`."""
        if faults := [f"{fault}" for role in roles if (fault := self._fault(role, whole))]:
            raise InputError("\n".join(faults))

    def _fault(self, role: str, verify: bool) -> InputError | None:
        path, listed = self.file(role), self.files[role]
        try:
            if (size := path.stat().st_size) != listed["size"]:
                return damaged(path, f"it has {size} of {listed['size']} bytes")
            algorithm, name = (xxh3_128, "xxh3") if "xxh3" in listed else ("sha256", "sha256")
            is_read = name == "xxh3" or verify or size <= SMALL_BYTES or role == "text.json"
            if is_read and checksum(path, algorithm) != listed[name]:
                return damaged(path, "its checksum is not the manifest's")
        except OSError as error:
            return unreadable(path, error)
        return None

    def preprocessors(self) -> tuple[Preprocessor, Preprocessor]:
        """The source's preprocessor and the target's."""
        return self.loaded(read_preprocessors, "text.json")

    def splitter(self) -> Splitter | None:
        if self.settings.get("code_points"):
            return CodePoints()
        return self.loaded(CompoundSplitter.load, "parts") if "parts" in self.files else None

    def parts_of(self) -> PartsOf:
        """Splits a word as the training text was split."""
        return splitter.parts if (splitter := self.splitter()) else unsplit

    def without(self, roles: Container[str]) -> Self:
        """The next commit drops these roles."""
        return replace(self, files={r: file for r, file in self.files.items() if r not in roles})

    def with_files(self, writers: Mapping[str, Writer]) -> Self:
        """Writes new files for these roles. Readers see none of them until `commit`."""
        assert self.journal
        added = {role: self._draft(role, write) for role, write in writers.items()}
        self.journal.record(listed["name"] for listed in added.values())
        for role, listed in added.items():
            if (draft := self.journal.scratch / role).exists():
                retry_if_open(partial(draft.replace, self.path / listed["name"]))
        return replace(self, files={**self.files, **added})

    def commit(self) -> None:
        """Writes today's version, so an earlier release's files get its checksums."""
        assert self.journal
        relisted = {role: _listing(self.file(role)) for role in self._earlier_roles}
        manifest = {
            "chiasm": "model",
            "version": VERSION,
            "settings": self.settings,
            "settings_sha256": _checksum_of(self.settings, self.files),
            "files": {**self.files, **relisted},
        }
        draft = self.journal.scratch / "manifest"
        draft.write_bytes(json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n")
        sync_file(draft)
        sync_folder(self.path)  # Before a manifest names the new files.
        retry_if_open(lambda: draft.replace(self.path / MANIFEST))
        sync_folder(self.path)  # Before the files of the old manifest go.
        self._keep_loaded(self._loaded)

    def _draft(self, role: str, write: Writer) -> dict[str, Any]:
        assert self.journal
        write(draft := self.journal.scratch / role)
        sync_file(draft)
        listed = _listing(draft)
        final = self.path / f"{draft.stem}-{listed['xxh3'][:12]}{draft.suffix}"
        is_there = final.is_file() and checksum(final, xxh3_128) == listed["xxh3"]
        if os.path.lexists(final) and not is_there and final.name not in self.journal.names:
            raise foreign_file(final)
        if is_there:  # A reader may have it mapped, and then Windows cannot replace it.
            draft.unlink()
        return listed | {"name": final.name}


def _listing(path: Path) -> dict[str, Any]:
    return {"name": path.name, "size": path.stat().st_size, "xxh3": checksum(path, xxh3_128)}


def holds_stages(path: Path) -> bool:
    """A user may keep a file there, or a finished model."""
    return (path / STAGES).is_dir() and b'"training"' not in (model_manifest(path / STAGES) or b"")


def discard_stages(path: Path) -> None:
    """Deletes those of a stopped `train`. One that is running keeps its own."""
    if holds_stages(path):
        with suppress(InputError), Folder.replacing(path / STAGES, refusal="It is running."):
            (path / STAGES / MANIFEST).unlink(missing_ok=True)
        remove_if_empty(path / STAGES)


def require_place_for_model(path: Path) -> None:
    """A model goes into a new folder, one with only hidden files, or an earlier model's."""
    nearest = next(filter(os.path.lexists, (path, *path.absolute().parents)))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: not a folder that can be written. Choose another place.")
    if not model_manifest(path) and (others := _foreign_names(path)):
        raise InputError(
            f"{path}: this folder holds other files, such as {min(others)}. "
            "Give a new or empty folder, or an earlier model to replace."
        )


def _foreign_names(path: Path) -> set[str]:
    names = {file.name for file in path.glob("[!.]*")} - unsettled(path) - _HIDDEN_NAMES
    stages = path / STAGES
    is_own = stages.is_dir() and (model_manifest(stages) or not _foreign_names(stages))
    return names - {STAGES} if is_own else names


def _checksum_of(settings: Mapping[str, Any], roles: Iterable[str]) -> str:
    """Covers the settings and the list of roles, which no file's own checksum does."""
    content = json.dumps([settings, sorted(roles)], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()


def _read_manifest(path: StrPath) -> bytes:
    manifest = Path(path) / MANIFEST
    if not manifest.is_file():
        cause = f"it has no {MANIFEST}" if Path(path).is_dir() else "there is no such folder"
        raise InputError(f"{path}: not a model: {cause}. Give a folder that `train` wrote.")
    try:
        return retry_if_open(manifest.read_bytes)
    except OSError as error:
        raise unreadable(manifest, error) from error
