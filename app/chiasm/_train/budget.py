"""Refuses a `--memory` that is too small, before the long work."""

from pathlib import Path

from chiasm._train.fitting import MOST_HELD_OUT
from chiasm._train.inputs import Inputs
from chiasm._train.options import Options
from chiasm.base.errors import log
from chiasm.base.files import name_of
from chiasm.base.spilling import has_budget, require_memory, require_room

# As measured on Europarl: the bytes in memory and on disk for each target word, and those in memory
# for each pair of the development set and for each byte of a file that is read whole.
_WORD_BYTES, _SPILLED_WORD_BYTES, _DEV_PAIR_BYTES, _FILE_BYTES = 12, 50, 150_000, 6


def require_budget_for_files(options: Options) -> None:
    require_memory(0, "Training")
    for files in options.files.corpora if has_budget() else ():
        if len(files) == 1 or options.keeps_memory:
            inner = (inner for file in files for inner in (Path(file), *Path(file).glob("**/*")))
            size = sum(file.stat().st_size for file in inner if file.is_file())
            require_memory(_FILE_BYTES * size, f"Reading {name_of(files[0])} whole, as pairs,")
    if has_budget() and (options.induce or options.neural_minutes):
        log.warning("--memory does not bound the steps of --induce and --neural.")


def require_budget_for_text(inputs: Inputs, options: Options) -> None:
    words = len(inputs.texts[1].words) + len(inputs.mono.words)
    held_out = min(len(inputs.lines) // 10, MOST_HELD_OUT) * options.tune
    dev = len(inputs.dev[0]) if inputs.dev else held_out
    require_memory(_WORD_BYTES * words + _DEV_PAIR_BYTES * dev, f"Training on {words:,} words")
    require_room(_SPILLED_WORD_BYTES * words)
