"""The settings of a configuration file. A reader takes those it knows, and the rest are refused."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of

T = TypeVar("T")

# The lines that are not blank or comments, with their numbers.
RawLines = Sequence[tuple[int, str]]

_LARGEST = 10**9
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1", ""), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class ConfigFile:
    """A configuration's path. `named` collects the files that its settings refer to."""

    path: StrPath
    named: list[Path] = field(default_factory=list)

    def __fspath__(self) -> str:
        return os.fspath(self.path)


@dataclass(frozen=True)
class Setting:
    file: StrPath
    line: int
    key: str
    value: str

    def __str__(self) -> str:
        file = name_of(self.file)
        return f"{file}:{self.line}: {self.key}" if self.line else f"{file}: {self.key}"

    def part(self, key: str, value: str = "") -> Self:
        """An option within this setting's value."""
        return replace(self, key=key, value=value)

    def refused(self, remedy: str = "Remove it") -> InputError:
        what = f"{self} = {self.value}" if self.value else f"{self}"
        return InputError(f"{what} is not supported, and could change the result. {remedy}.")

    def wrong(self, wanted: str) -> InputError:
        return InputError(f"{self} is {self.value!r}. Give {wanted}.")

    def text(self) -> str:
        if not self.value:
            raise InputError(f"{self} has no value. Give one, or remove it.")
        return self.value

    def integer(self, least: int = 0, most: int = _LARGEST) -> int:
        if not self.value.removeprefix("-").isdecimal() or not least <= float(self.value) <= most:
            raise self.wrong(f"a whole number from {least} to {most:,}")
        return int(self.value)

    def number(self) -> float:
        try:
            number = float(self.value)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.wrong("a finite number such as 0.5")
        return number

    def log_probability(self) -> float:
        if self.number() < 0:
            raise self.wrong("a probability")
        return math.log(self.number()) if self.number() else -100.0

    def boolean(self) -> bool:
        if self.value.lower() not in _BOOLEANS:
            raise self.wrong("true or false")
        return _BOOLEANS[self.value.lower()]

    def label(self) -> str:
        label = self.value.removeprefix("[").removesuffix("]")
        if label.split() != [label]:
            raise self.wrong("one label, such as X")
        return label

    def path(self, folder_first: bool = False) -> Path:
        found = self._find(folder_first)
        if isinstance(self.file, ConfigFile):
            self.file.named.append(found)
        return found

    def _find(self, folder_first: bool) -> Path:
        """Looks for the file in the working directory and in the configuration's folder."""
        named, folder = Path(self.text()), Path(self.file).parent
        places = [folder / named, named] if folder_first else [named, folder / named]
        found = [place for place in places if _is_file(place)]
        if len(found) == 2 and not found[0].samefile(found[1]):
            log.warning(f"{self}: reading {found[0].absolute()}, not {found[1].absolute()}.")
        if found:
            return found[0]
        if any(map(os.path.isdir, places)):
            raise self.wrong("a file: a folder, such as Joshua's packed grammar, cannot be read")
        if _is_file(folder / named.name):
            log.warning(f"{self}: there is no {named}, so {folder / named.name} is read.")
            return folder / named.name
        raise InputError(
            f"{self}: there is no file {named}, from the working directory or from the "
            "configuration's folder. Correct the path."
        )


class Settings:
    """The settings not yet taken. Keys match regardless of case, `-` and `_`."""

    def __init__(self, settings: Iterable[Setting], owner: Setting | None = None) -> None:
        self._left, self._owner = list(settings), owner

    def all(self, *keys: str) -> list[Setting]:
        """Takes the settings with any of these keys, in the file's order."""
        wanted = set(map(normalized, keys))
        taken = [setting for setting in self._left if normalized(setting.key) in wanted]
        self._left = [setting for setting in self._left if normalized(setting.key) not in wanted]
        return taken

    def one(self, key: str, parse: Callable[[Setting], object] = Setting.text) -> Setting | None:
        """Takes a setting that may be repeated only with the same value."""
        if not (given := self.all(key)):
            return None
        first, *others = distinct(given)
        for other in others:
            if parse(other) != parse(first):
                raise InputError(
                    f"{other} is given twice: as {other.value!r}, and on line {first.line} as "
                    f"{first.value!r}. Keep one."
                )
        return first

    def get(self, key: str, parse: Callable[[Setting], T], default: T) -> T:
        setting = self.one(key, parse)
        return parse(setting) if setting else default

    def require(self, key: str) -> Setting:
        if not (setting := self.one(key)):
            raise InputError(f"{self._owner} lacks its option {key}. Add it.")
        return setting

    def choice(self, key: str, *supported: str) -> str:
        """Takes a setting that has one of the `supported` values. The first is the default."""
        setting = self.one(key, lambda setting: setting.value.lower())
        if setting and setting.value.lower() not in supported:
            raise setting.refused(f"chiasm supports {' and '.join(supported)}")
        return setting.value.lower() if setting else supported[0]

    def switch(self, key: str) -> bool:
        """Takes a key that its decoder treats as true whenever it is present."""
        setting = self.one(key, Setting.boolean)
        if setting and not setting.boolean():
            log.warning(
                f"{setting} is on despite its value, as it is in the decoder that this file was "
                "written for. Remove the line to turn it off."
            )
        return setting is not None

    def require_off(self, *keys: str) -> None:
        for setting in self.all(*keys):
            if _BOOLEANS.get(setting.value.lower(), True):
                raise setting.refused()

    def finish(self, ignored: Iterable[str] = (), reports: Iterable[str] = ()) -> None:
        """Refuses the keys that are left, except `ignored` ones and requests for `reports`."""
        self.all(*ignored)
        unwritten = self.all(*reports)
        if self._left:
            raise self._left[0].refused("Check its spelling, or remove it")
        for setting in unwritten:
            log.warning(f"{setting} asks for a report that chiasm does not write.")


def normalized(key: str) -> str:
    return key.replace("-", "").replace("_", "").lower()


def key_and_value(file: StrPath, number: int, line: str) -> Setting:
    key, equals, value = line.partition("=")
    if not equals or len(key.split()) != 1:
        raise InputError(f"{name_of(file)}:{number}: this is not a setting. Write 'key = value'.")
    return Setting(file, number, key.strip(), value.strip())


def distinct(settings: Iterable[Setting]) -> list[Setting]:
    """Drops each setting that repeats an earlier one's value."""
    first: dict[tuple[str, ...], Setting] = {}
    for setting in settings:
        first.setdefault(tuple(setting.value.split()), setting)
    return list(first.values())


def require_new(name: str, names: Iterable[str], setting: Setting) -> None:
    if name in names:
        raise InputError(f"{setting}: {name} is given twice, in different ways. Keep one.")


def _is_file(path: Path) -> bool:
    """A pipe counts as a file. `Path.exists` would raise for a name that is too long."""
    return os.path.exists(path) and not path.is_dir()  # noqa: PTH110
