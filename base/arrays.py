"""Files of named arrays that open at once, because they are memory-mapped.

A file is a magic line, a line of JSON, and then each array's little-endian bytes at a multiple of
64. The JSON gives the file's kind, its format version, free metadata and where the arrays lie.
If it says `checksummed`, the last 64 bytes are the hexadecimal SHA-256 of all before them.
"""

import fnmatch
import hashlib
import json
import mmap
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chiasm.base.errors import MALFORMED, InputError, malformed_as
from chiasm.base.files import StrPath, name_of, uncompressed_name, unreadable
from chiasm.base.output import writing

Arrays = Mapping[str, NDArray[Any]]

# A file up to this size is checked against its checksum whenever it is opened.
SMALL_BYTES = 4 << 20

_MAGIC = b"chiasm arrays\n"
_ALIGNMENT = _CHECKSUM_BYTES = 64
_NUMBER = re.compile(r"[<|][biuf][1248]")


@dataclass(frozen=True)
class ArrayFormat:
    """A kind of array file. One outside a model is `checksummed`, as no manifest covers it."""

    kind: str
    version: int
    checksummed: bool = False

    def save(self, path: StrPath, arrays: Arrays, meta: Mapping[str, Any] | None = None) -> None:
        require_uncompressed(path)
        places, size = {}, 0
        for name, array in arrays.items():
            places[name] = {"dtype": array.dtype.str, "shape": array.shape, "offset": size}
            size += _padded(array.nbytes)
        header: dict[str, Any] = {"kind": self.kind, "version": self.version, "meta": meta or {}}
        if self.checksummed:
            header["checksummed"], size = True, size + _CHECKSUM_BYTES
        head = _MAGIC + json.dumps(header | {"size": size, "arrays": places}).encode() + b"\n"
        digest = hashlib.sha256()
        with writing(path) as file:
            for block in chain([memoryview(head)], (np.ravel(a).data for a in arrays.values())):
                for part in block, bytes(-block.nbytes % _ALIGNMENT):
                    file.write(part)
                    if self.checksummed:
                        digest.update(part)
            if self.checksummed:
                file.write(digest.hexdigest().encode())

    def load(self, path: StrPath) -> tuple[Arrays, dict[str, Any]]:
        """Returns the read-only arrays and the metadata."""
        with _opened(path, self.kind) as (header, data, start):
            if header["kind"] != self.kind:
                raise InputError(
                    f"{name_of(path)}: this is a {header['kind']}; give a {self.kind}."
                )
            if header["version"] > self.version:
                raise InputError(
                    f"{name_of(path)}: its format is version {header['version']}, and this release "
                    f"reads up to {self.version}. Upgrade chiasm."
                )
            _check(header, data, start, verify=False)
            _ask_for_huge_pages(data)
            places = dict(header["arrays"])
            arrays = {name: _array(data, start, **place) for name, place in places.items()}
            return arrays, dict(header["meta"])

    @contextmanager
    def checking(self, path: StrPath) -> Iterator[tuple[Arrays, dict[str, Any]]]:
        """Like `load`. In the block, data of the wrong shape or type is reported as damage."""
        loaded = self.load(path)
        with malformed_as(f"{name_of(path)}: this {self.kind} is damaged. Copy or make it again."):
            yield loaded


def describe(path: StrPath, verify: bool = False) -> dict[str, Any]:
    """An array file's kind, version and size, and whether it was found to match a checksum."""
    with _opened(path, "packed file") as (header, data, start):
        verified = _check(header, data, start, verify)
        return {
            "kind": header["kind"],
            "version": header["version"],
            "size": len(data),
            "verified": verified,
        }


@contextmanager
def _opened(path: StrPath, kind: str) -> Iterator[tuple[dict[str, Any], mmap.mmap, int]]:
    """Yields the header, the mapped file and its arrays' offset. Damage is an `InputError`."""
    try:
        with Path(path).open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise ValueError("it does not start like one")
            header = json.loads(file.readline())
            start = _padded(file.tell())
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        yield header, data, start
    except OSError as error:
        raise unreadable(path, error) from error
    except InputError:
        raise
    except MALFORMED as error:
        raise InputError(
            f"{name_of(path)}: not a whole {kind}: {error}. Copy or make it again."
        ) from error


def _check(header: dict[str, Any], data: mmap.mmap, start: int, verify: bool) -> bool:
    """Checks the size and perhaps the checksum. Returns whether the checksum was compared."""
    if len(data) != start + header["size"]:
        raise ValueError(f"it has {len(data)} bytes instead of {start + header['size']}")
    if not header.get("checksummed") or not (verify or len(data) <= SMALL_BYTES):
        return False
    digest = hashlib.sha256(memoryview(data)[:-_CHECKSUM_BYTES])
    if digest.hexdigest().encode() != data[-_CHECKSUM_BYTES:]:
        raise ValueError("it is damaged, and does not match its checksum")
    return True


def require_uncompressed(path: StrPath) -> None:
    if uncompressed_name(path) != Path(path).name.lower():
        raise InputError(
            f"{name_of(path)}: a packed file is memory-mapped and cannot be compressed. "
            "Choose a name with another ending."
        )


def require_types(arrays: Arrays, types: Mapping[str, DTypeLike], ndim: int = 1) -> None:
    """Raises a ValueError unless the arrays whose names match these patterns have these types."""
    for pattern, dtype in types.items():
        for name in fnmatch.filter(arrays, pattern):
            if (arrays[name].dtype, arrays[name].ndim) != (dtype, ndim):
                raise ValueError(f"{name} has the wrong type")


def is_packed(path: StrPath) -> bool:
    """Whether this is an array file."""
    return starts_with(path, _MAGIC)


def starts_with(path: StrPath, magic: bytes) -> bool:
    """Whether the file starts with these bytes. A pipe is left unread, and gives False."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(magic)) == magic


def _ask_for_huge_pages(data: mmap.mmap) -> None:
    """Models are read at random, and huge pages make that a tenth faster."""
    if sys.platform == "linux":
        with suppress(OSError):  # A kernel may be built without them.
            data.madvise(mmap.MADV_HUGEPAGE)


def _array(data: mmap.mmap, start: int, dtype: str, shape: list[int], offset: int) -> NDArray[Any]:
    """Only aligned numeric arrays are allowed, since NumPy would also map object pointers."""
    if not _NUMBER.fullmatch(dtype) or offset < 0 or offset % _ALIGNMENT or min(shape) < 0:
        raise ValueError("its list of arrays is damaged")
    return np.ndarray(shape, dtype, data, start + offset)


def _padded(size: int) -> int:
    return size + -size % _ALIGNMENT
