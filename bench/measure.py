"""Runs a whole process and says what it cost."""

import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

Argument = str | int | Path


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float

    @property
    def cpu(self) -> str:
        return f"{self.cpu_seconds:,.1f} CPU s, {self.megabytes:,.0f} MB"

    @property
    def wall(self) -> str:
        return f"{self.wall_seconds:,.0f} s ({self.cpu})"


def measure(*command: Argument, output: Path, folder: Path | None = None) -> Cost:
    """Standard output goes to `output`, and standard error to a log beside it.

    GNU time starts the command, because a child's peak memory counts its parent's size at the fork.
    """
    log, times = (output.with_name(f"{output.name}.{ending}") for ending in ("log", "time"))
    timed = ["time", "-o", times.absolute(), "-f", "%U %S %e %M", *map(str, command)]
    with output.open("wb") as out, log.open("wb") as errors:
        if subprocess.run(timed, stdout=out, stderr=errors, cwd=folder).returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read_text('utf-8')[-2000:]}")
    user, system, wall, kibibytes = map(float, times.read_text("utf-8").split())
    return Cost(user + system, wall, kibibytes * 1024 / 1e6)


def chiasm(*arguments: Argument, output: Path, python: Argument = sys.executable) -> Cost:
    return measure(python, "-m", "chiasm", *arguments, output=output)


@dataclass(frozen=True)
class Bench:
    """Where the data lies, and where results go."""

    shared: Path
    work: Path
    # The Python of an earlier release of chiasm, which runs in turns with this one.
    baseline: Path | None

    @property
    def releases(self) -> dict[str, Argument]:
        return {"chiasm": sys.executable} | ({"baseline": self.baseline} if self.baseline else {})


def report(work: str, ours: str, peer: str = "") -> None:
    print(f"| {work} | {ours} | {peer} |", flush=True)


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
