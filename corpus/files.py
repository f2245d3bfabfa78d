"""Reads text files, plain or compressed. `-` is standard input."""

import codecs
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, nullcontext
from itertools import count
from typing import IO

from xopen import xopen

from chiasm.corpus.errors import InputError, log

StrPath = str | os.PathLike[str]

MAX_LINE_BYTES = 16 << 20

_BLOCK_BYTES = 1 << 20
_INNER_RETURN = re.compile(r"\r[^\S\r\n]*+\S")


def name_of(path: StrPath) -> str:
    """What messages call the file. A byte of its name that is not text becomes `?`."""
    return "standard input" if path == "-" else os.fspath(path).encode(errors="replace").decode()


@contextmanager
def reading(path: StrPath) -> Iterator[IO[bytes]]:
    """The file's bytes, uncompressed. A failure to read them is an `InputError`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else xopen(path, "rb", threads=0) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise unreadable(path, error) from error


def unreadable(path: StrPath, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{name_of(path)}: cannot be read: {cause}. Check the path and the file.")


def read_lines(path: StrPath, *, warn: bool = True) -> Iterator[str]:
    """Lines without their ends, each as soon as it arrives. Only `\\n` ends a line.

    `warn` is for the first carriage return inside a line.
    """
    with reading(path) as file:
        for number in count(1):
            if not (raw := _rest_of_line(file, path, number)):
                break
            line = _decode(raw, path, number).removesuffix("\n").removesuffix("\r")
            warn = warn and not warn_of_return(line, path, number)
            yield line


def read_blocks(path: StrPath) -> Iterator[str]:
    """The text in runs of whole lines, for the compiled readers."""
    with reading(path) as file:
        number, warn = 1, True
        while raw := file.read(_BLOCK_BYTES):
            last = number + raw.count(b"\n")
            block = _decode(raw + _rest_of_line(file, path, last), path, number)
            warn = warn and not warn_of_return(block, path, number)
            yield block
            number = last + 1


def warn_of_return(lines: str, path: StrPath, first_number: int) -> bool:
    """Whether text follows a carriage return within a line, as where those end the lines."""
    if "\r" not in lines or not (found := _INNER_RETURN.search(lines)):
        return False
    number = first_number + lines.count("\n", 0, found.start())
    log.warning(
        f"{name_of(path)}:{number}: this line has a carriage return inside it, which ends no line. "
        "If it should, convert the file, for example with mac2unix."
    )
    return True


def _rest_of_line(file: IO[bytes], path: StrPath, number: int) -> bytes:
    line = file.readline(MAX_LINE_BYTES + 1)
    if len(line) > MAX_LINE_BYTES:
        raise InputError(
            f"{name_of(path)}:{number}: this line is over {MAX_LINE_BYTES >> 20} MB long. "
            "Check that the file is text, and that line feeds end its lines."
        )
    return line


def _decode(lines: bytes, path: StrPath, first_number: int) -> str:
    if first_number == 1:
        lines = lines.removeprefix(codecs.BOM_UTF8)
    try:
        return lines.decode()
    except UnicodeDecodeError as error:
        number = first_number + lines.count(b"\n", 0, error.start)
        raise InputError(
            f"{name_of(path)}:{number}: byte 0x{lines[error.start]:02x} is not UTF-8. "
            "Only text can be read here. If the file is text, convert it to UTF-8, as with iconv."
        ) from None


def require_parallel(*inputs: tuple[StrPath, Sized]) -> None:
    """Refuse named inputs that should match line for line and differ in length."""
    (first, expected), *others = inputs
    for other, lines in others:
        if len(lines) != len(expected):
            unit = "line" if len(expected) == 1 else "lines"
            raise InputError(
                f"{name_of(first)} has {len(expected)} {unit} but {name_of(other)} has "
                f"{len(lines)}, so line {min(len(lines), len(expected)) + 1} has no partner. "
                "They must match line for line; look for a missing, split or extra line."
            )


def shared_length(*inputs: tuple[StrPath, Sequence[object]]) -> int:
    """How many lines these have, but for blank ones past the shortest's end, which shift nothing.

    Each line is given as something that is false if the line is blank.
    """
    count = min(len(lines) for _, lines in inputs)
    require_parallel(*(i for i in inputs if len(i[1]) == count or any(i[1][count:])))
    return count


def read_matching(*paths: StrPath) -> list[list[str]]:
    """The lines of files that match line for line."""
    read = {path: list(read_lines(path)) for path in dict.fromkeys(paths)}
    count = shared_length(*((path, list(map(str.strip, lines))) for path, lines in read.items()))
    return [read[path][:count] for path in paths]


def listed(paths: StrPath | Sequence[StrPath]) -> Sequence[StrPath]:
    """For an argument that takes one file or several."""
    return [paths] if isinstance(paths, str | os.PathLike) else paths
