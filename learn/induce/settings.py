"""The options of induction."""

from dataclasses import dataclass
from typing import Literal, get_args

from chiasm.base.errors import InputError

Method = Literal["sample", "em", "vb"]

ITERATIONS = {"sample": 30, "em": 10, "vb": 10}
# With no beam, the time and memory for a pair grow as the sixth power of its length.
UNPRUNED_LENGTH = 20

_RANGES = {
    "iterations": (1, 1_000_000),
    "categories": (1, 8),
    "max_rank": (2, 3),
    "max_phrase": (1, 7),
    "max_length": (1, 100),
    "beam": (0, 100),
    "seed": (0, 2**63),
}


@dataclass(frozen=True)
class Settings:
    method: Method = "sample"
    iterations: int = ITERATIONS["sample"]
    categories: int = 1
    max_rank: int = 3
    max_phrase: int = 3
    max_length: int = 60
    beam: int = 16
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(f"{self.method!r} is not a method. Choose sample, em or vb.")
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                option = "--" + name.replace("_", "-")
                raise InputError(f"{option} is {value}. Give a number from {least} to {most:,}.")

    @property
    def length_limit(self) -> int:
        return self.max_length if self.beam else min(self.max_length, UNPRUNED_LENGTH)
