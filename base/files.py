"""Reads text files, plain or compressed. `-` is standard input."""

import io
import os
import re
import sys
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from chiasm.base.errors import InputError, log

StrPath = str | os.PathLike[str]

WINDOWS = os.name == "nt"
MAX_LINE_LENGTH = 16 << 20

_BLOCK_BYTES = 1 << 20
_COMPRESSED = re.compile(r"\.(gz|xz|bz2|zst)$")
_ENCODING_ADVICE = (
    'Save the file as UTF-8 (in Excel, as "CSV UTF-8"). For sentences or a glossary you can '
    "instead name the encoding, as in --encoding utf-16 or --encoding cp1252."
)
_INNER_RETURN = re.compile(r"\r[^\S\r\n]*+\S")


def name_of(path: StrPath) -> str:
    """The file's name for messages. A byte of it that is not text becomes `?`."""
    return "standard input" if path == "-" else os.fspath(path).encode(errors="replace").decode()


def uncompressed_name(path: StrPath) -> str:
    """The file's own name in lower case, without an ending such as .gz."""
    return _COMPRESSED.sub("", Path(path).name.lower())


@contextmanager
def reading(path: StrPath) -> Iterator[IO[bytes]]:
    """Opens a file as bytes, decompressing it. A failure to read is an `InputError`."""
    if path == "-" and sys.stdin.isatty():
        log.info(f"Reading what you type. {'Ctrl-Z and Enter' if WINDOWS else 'Ctrl-D'} ends it.")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else xopen(path, "rb", threads=0) as file:
            yield file
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor that xopen may choose has its own error class.
        raise unreadable(path, error) from error


def unreadable(path: StrPath, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{name_of(path)}: cannot be read: {cause}. Check the path and the file.")


def read_lines(path: StrPath, encoding: str = "utf-8", *, warn: bool = True) -> Iterator[str]:
    """Yields each line without its end, as soon as it arrives. Only `\\n` ends a line.

    With `warn`, the first carriage return inside a line gets a warning.
    """
    with reading(path) as file, _decoding(file, encoding) as text:
        for number in count(1):
            try:
                line = text.readline(MAX_LINE_LENGTH + 1)
            except UnicodeError as error:
                raise _undecodable(path, number, encoding, error, _ENCODING_ADVICE) from None
            if not line:
                break
            _require_short(line, path, number)
            if number == 1 and line.startswith(("ï»¿", "ÿþ", "þÿ")):
                raise InputError(
                    f"{name_of(path)}:1: its byte-order mark says that it is not {encoding}, but "
                    f"{'utf-8' if line[0] == 'ï' else 'utf-16'}. Give all files in one --encoding."
                )
            line = line.removeprefix("\ufeff") if number == 1 else line
            line = line.removesuffix("\n").removesuffix("\r")
            warn = warn and not warn_of_return(line, path, number)
            yield line


def decoded(content: bytes, path: StrPath, encoding: str) -> str:
    """Decodes a whole file, and keeps its line ends and any byte-order mark."""
    with _decoding(io.BytesIO(content), encoding) as text:
        try:
            return text.read()
        except UnicodeError as error:
            raise _undecodable(path, 1, encoding, error, _ENCODING_ADVICE) from None


def read_blocks(path: StrPath) -> Iterator[str]:
    """Yields a grammar's or ARPA file's UTF-8 text in blocks of whole lines, for C++ to parse."""
    with reading(path) as file:
        number, warn = 1, True
        while start := file.read(_BLOCK_BYTES):
            last, rest = number + start.count(b"\n"), file.readline(MAX_LINE_LENGTH + 1)
            _require_short(rest, path, last)
            try:
                block = (start + rest).decode("utf-8-sig" if number == 1 else "utf-8")
            except UnicodeError as error:
                raise _undecodable(path, number, "utf-8", error, "Give UTF-8 text.") from None
            warn = warn and not warn_of_return(block, path, number)
            yield block
            number = last + 1


def warn_of_return(lines: str, path: StrPath, first_number: int) -> bool:
    """Warns if text follows a carriage return within a line, and says whether it did."""
    if "\r" not in lines or not (found := _INNER_RETURN.search(lines)):
        return False
    number = first_number + lines.count("\n", 0, found.start())
    log.warning(
        f"{name_of(path)}:{number}: this line has a carriage return inside it, which ends no line. "
        "If it should, convert the file, for example with mac2unix."
    )
    return True


@contextmanager
def _decoding(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    try:
        text = io.TextIOWrapper(file, encoding, newline="\n")
    except LookupError:
        raise InputError(
            f"{encoding!r} is not an encoding. Give one such as utf-16 or cp1252."
        ) from None
    try:
        yield text
    finally:
        if not file.closed:
            text.detach()  # The wrapper would otherwise close standard input.


def _require_short(line: Sized, path: StrPath, number: int) -> None:
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(
            f"{name_of(path)}:{number}: this line is over {MAX_LINE_LENGTH >> 20} MB long. "
            "Check that the file is text, and that line feeds end its lines."
        )


def _undecodable(
    path: StrPath, number: int, encoding: str, error: UnicodeError, advice: str
) -> InputError:
    """The error for undecodable bytes. The decoded chunk starts within line `number`."""
    what = "this line"
    if isinstance(error, UnicodeDecodeError):
        number += error.object[: error.start].decode(encoding, "ignore").count("\n")
        what = f"byte 0x{error.object[error.start]:02x}"
    return InputError(f"{name_of(path)}:{number}: {what} is not {encoding.upper()}. {advice}")


def require_parallel(*inputs: tuple[StrPath, Sized]) -> None:
    """Refuses named inputs that should match line for line and differ in length."""
    (first, expected), *others = inputs
    for other, lines in others:
        if len(lines) != len(expected):
            unit = "line" if len(expected) == 1 else "lines"
            raise InputError(
                f"{name_of(first)} has {len(expected)} {unit} but {name_of(other)} has "
                f"{len(lines)}, so line {min(len(lines), len(expected)) + 1} has no partner. "
                "They must match line for line; look for a missing, split or extra line."
            )


def shared_length(*inputs: tuple[StrPath, Any]) -> int:
    """The inputs' common number of lines. Extra blank lines at the end are ignored.

    Each input is a name and a sequence with an item for each line, which is false if it is blank.
    """
    count = min(len(lines) for _, lines in inputs)
    require_parallel(*(i for i in inputs if len(i[1]) == count or any(i[1][count:])))
    return count


def read_matching(*paths: StrPath, encoding: str = "utf-8") -> list[list[str]]:
    """The lines of files that match line for line."""
    read = {path: list(read_lines(path, encoding)) for path in dict.fromkeys(paths)}
    count = shared_length(*((path, list(map(str.strip, lines))) for path, lines in read.items()))
    return [read[path][:count] for path in paths]


def walk(path: StrPath) -> Iterator[Path]:
    """The file itself, or a folder's files in the order of their names.

    Hidden folders, such as .venv, hold other people's files, and a link to one may lead anywhere.
    """
    if not Path(path).is_dir():
        yield Path(path)
        return
    for own in sorted(Path(path).glob("[!.]*")):
        if own.is_file() or (own.is_dir() and not own.is_symlink()):
            yield from walk(own)


def listed(paths: StrPath | Sequence[StrPath]) -> Sequence[StrPath]:
    """Wraps a single path in a list, for an argument that takes one file or several."""
    return [paths] if isinstance(paths, str | os.PathLike) else paths
