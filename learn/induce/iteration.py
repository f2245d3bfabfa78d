"""The loop that all the methods share, with its checkpoints."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from chiasm.base.arrays import ArrayFormat, Arrays
from chiasm.base.errors import InputError, log

# What a step reports: its `objective`, and any other figures.
Record = dict[str, float]

_FORMAT = ArrayFormat("checkpoint", version=1)
_MOST_MESSAGES = 30


class Learner(Protocol):
    """A step depends only on the state and its number, so a saved state is all that a run needs."""

    @property
    def objective(self) -> str: ...

    def start(self) -> Arrays: ...

    def step(self, state: Arrays, number: int) -> tuple[Arrays, Record]: ...


@dataclass(frozen=True)
class Checkpoint:
    """A run's saved state. `run` identifies the input and the settings."""

    path: Path
    run: dict[str, object]

    def save(self, state: Arrays, trace: list[Record]) -> None:
        meta = {"run": self.run, "trace": trace}
        _FORMAT.save(self.path, state, meta | {"sha256": _checksum(state, meta)})

    def load(self) -> tuple[Arrays, list[Record]] | None:
        if not self.path.exists():
            return None
        state, meta = _FORMAT.load(self.path)
        # The arrays are copied, since Windows cannot replace a file while it is mapped.
        state = {name: array.copy() for name, array in state.items()}
        if meta.pop("sha256", None) != _checksum(state, meta):
            raise InputError(f"{self.path}: this file is damaged. Remove it to start again.")
        saved = meta["run"]
        if changed := [name for name, value in self.run.items() if saved.get(name) != value]:
            raise InputError(
                f"{self.path}: this is from an unfinished run, which differs in: "
                f"{', '.join(changed)}. Repeat that run's command to resume it, or remove the file."
            )
        return state, meta["trace"]


def _checksum(state: Arrays, meta: dict[str, Any]) -> str:
    """The compiled sampler trusts its state, so damage must not reach it."""
    layout = [(name, array.dtype.str, array.shape) for name, array in state.items()]
    digest = hashlib.sha256(json.dumps([layout, meta]).encode())
    for array in state.values():
        digest.update(array.tobytes())
    return digest.hexdigest()


def iterate(
    learner: Learner, iterations: int, checkpoint: Checkpoint | None
) -> tuple[Arrays, list[Record]]:
    """Runs or resumes the iterations, and returns the last state and each step's record."""
    state, trace = (checkpoint and checkpoint.load()) or (learner.start(), [])
    if trace:
        log.info(f"Resuming after iteration {len(trace)}")
    for number in range(len(trace) + 1, iterations + 1):
        state, record = learner.step(state, number)
        trace.append(record)
        if checkpoint:
            checkpoint.save(state, trace)
        if (iterations - number) % -(-iterations // _MOST_MESSAGES) == 0:
            log.info(
                f"Iteration {number} of {iterations}: {learner.objective} "
                f"{record['objective']:,.1f}, {record['rules']:,.0f} rules in use"
            )
    return state, trace
