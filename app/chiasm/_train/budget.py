"""Refuses a `--memory` that is too small, before the long work."""

from chiasm._train.fitting import MOST_HELD_OUT
from chiasm._train.inputs import Inputs
from chiasm._train.options import Options
from chiasm._train.presets import preset_for
from chiasm.base.errors import log
from chiasm.base.files import name_of, walk
from chiasm.base.spilling import has_budget, require_budget, require_disk_space
from chiasm.corpus.parallel import are_documents
from chiasm.formats.pairs import files_of

# All as measured on Europarl. The bytes in memory for each target word are mostly those of the
# largest language model, which is packed whole.
_WORD_BYTES, _UNPRUNED_WORD_BYTES = 12, 50
_SPILLED_WORD_BYTES = 50
_DEV_PAIR_BYTES = 150_000
# The bytes in memory for each byte of a file that is read whole.
_FILE_BYTES = 6


def require_budget_for_files(options: Options) -> None:
    require_budget(0, "Training on even the smallest corpus")
    for files in options.files.corpora if has_budget() else ():
        if len(files) == 1 or options.keeps_memory or are_documents(files):
            read = [own for path in files for own in (walk if files[1:] else files_of)(path)]
            size = sum(own.stat().st_size for own in read if own.is_file())
            require_budget(_FILE_BYTES * size, f"Reading {name_of(files[0])} whole, as pairs,")
    if has_budget() and (options.induce or options.neural_minutes is not None):
        log.warning("--memory does not bound the steps of --induce and --neural.")


def require_budget_for_text(inputs: Inputs, options: Options) -> None:
    words = len(inputs.texts[1].words) + len(inputs.mono.words)
    held_out = min(len(inputs.lines) // 10, MOST_HELD_OUT) * options.tune
    dev = len(inputs.dev[0]) if inputs.dev else held_out
    preset = preset_for(options.preset, inputs.texts, options.characters)
    # Characters, like pruning, give few different n-grams.
    each = _WORD_BYTES if preset.prunes or options.characters[1] else _UNPRUNED_WORD_BYTES
    require_budget(each * words + _DEV_PAIR_BYTES * dev, f"Training on {words:,} words")
    require_disk_space(_SPILLED_WORD_BYTES * words)
