"""An output folder: the user names it, and chiasm names the files in it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from chiasm.base.disk import checksum, make_folder
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath
from chiasm.base.output import replacing, require_output

_CHECKSUMS = ".chiasm-checksums"
_HEADING = b"# chiasm replaces a file in this folder only while it has one of these checksums.\n"


class OutputFolder:
    """Replaces a file only if chiasm wrote it and it is unmodified, as a list of checksums shows.

    A checksum is added to the list before its file appears, so a killed run can be repeated.
    """

    def __init__(self, path: StrPath, names: Iterable[str], *inputs: StrPath | None) -> None:
        """Makes the folder, and refuses at once if any of the named files cannot be written."""
        self.path = make_folder(path)
        self._list = self.path / _CHECKSUMS
        listed = self._list.read_bytes() if os.path.lexists(self._list) else b""
        if not listed.startswith(_HEADING) and listed:
            raise foreign_file(self._list)
        self._entries = {*listed.splitlines(keepends=True)}
        for name in names:
            require_output(self.path / name, *inputs)
            self.require_unmodified(name)

    def write(self, name: str, writer: Callable[[Path], object]) -> Path:
        with replacing(self.path / name) as temporary:
            writer(temporary)
            self.require_unmodified(name)
            new = [
                line for line in (_HEADING, _entry(temporary, name)) if line not in self._entries
            ]
            with self._list.open("ab") as file:
                file.write(b"".join(new))
            self._entries.update(new)
        return self.path / name

    def write_text(self, name: str, blocks: Iterable[str]) -> Path:
        def writer(path: Path) -> None:
            with path.open("w", encoding="utf-8", newline="") as file:
                file.writelines(blocks)

        return self.write(name, writer)

    def require_unmodified(self, name: str) -> None:
        if not os.path.lexists(file := self.path / name):
            return
        if not file.is_file() or file.is_symlink() or _entry(file, name) not in self._entries:
            raise foreign_file(file)


def is_output_folder(path: Path) -> bool:
    return (path / _CHECKSUMS).is_file()


def foreign_file(path: Path) -> InputError:
    return InputError(
        f"{path}: this file would be replaced, and chiasm did not write it as it is now. "
        "Move it away, or choose another folder."
    )


def _entry(file: Path, name: str) -> bytes:
    return os.fsencode(f"{checksum(file)}  {name}\n")
