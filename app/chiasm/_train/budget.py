"""Refuses a `--memory` that is too small, before the long work."""

from pathlib import Path

from chiasm._train.fitting import MOST_HELD_OUT
from chiasm._train.inputs import Inputs
from chiasm._train.options import MOST_NEURAL_WORDS, Options
from chiasm._train.presets import preset_for
from chiasm.base.files import name_of, walk
from chiasm.base.spilling import has_budget, require_budget, require_disk_space
from chiasm.corpus.align.monotone import looks_like_spellings
from chiasm.corpus.parallel import are_documents
from chiasm.formats.pairs import files_of
from chiasm.lm.arpa import names_arpa

# All as measured on Europarl. The bytes in memory for each target word are mostly those of the
# largest language model, which is packed whole.
_WORD_BYTES, _UNPRUNED_WORD_BYTES = 12, 50
_SPILLED_WORD_BYTES = 50
# In tuning, each corpus after the first has its own caches of scored rules.
_DEV_PAIR_BYTES, _CORPUS_BYTES = 150_000, 40 << 20
# The bytes in memory for each byte of a file that is read whole.
_FILE_BYTES, _ARPA_BYTES = 6, 2
# These steps cannot spill. They hold bytes for each target word, and for each meeting of a source
# word with a target word of its pair. A Transformer's libraries and batches take a fixed amount.
_INDUCED_WORD_BYTES, _INDUCED_MEETING_BYTES, _SPELLED_MEETING_BYTES = 1000, 60, 100
_NEURAL_BYTES, _NEURAL_WORD_BYTES = 700 << 20, 200


def require_budget_for_files(options: Options) -> None:
    least = 0 if options.neural_minutes is None else _NEURAL_BYTES
    require_budget(least, "Training on even the smallest corpus")
    for files in options.files.corpora if has_budget() else ():
        if len(files) == 1 or options.keeps_memory or are_documents(files):
            read = [own for path in files for own in (walk if files[1:] else files_of)(path)]
            size = sum(own.stat().st_size for own in read if own.is_file())
            require_budget(_FILE_BYTES * size, f"Reading {name_of(files[0])} whole, as pairs,")
    if (lm := options.files.lm) and has_budget() and Path(lm).is_file() and names_arpa(lm):
        require_budget(_ARPA_BYTES * Path(lm).stat().st_size, f"Reading {name_of(lm)}")


def require_budget_for_text(inputs: Inputs, options: Options, pretrained_bytes: int) -> None:
    words = len(inputs.texts[1].words) + len(inputs.mono.words)
    held_out = min(len(inputs.lines) // 10, MOST_HELD_OUT) * options.tune
    dev = len(inputs.dev[0]) if inputs.dev else held_out
    preset = preset_for(options.preset, inputs.texts, options.characters)
    # Characters, like pruning, give few different n-grams.
    each = _WORD_BYTES if preset.prunes or options.characters[1] else _UNPRUNED_WORD_BYTES
    tuning = dev and _DEV_PAIR_BYTES * dev + _CORPUS_BYTES * len(inputs.corpora[1:])
    needs = [each * words + tuning]
    source, target = inputs.texts
    meetings = int(source.lengths @ target.lengths)
    if options.induce:
        needs.append(_INDUCED_WORD_BYTES * len(target.words) + _INDUCED_MEETING_BYTES * meetings)
    if options.characters[0] and has_budget() and looks_like_spellings(source, target):
        needs.append(_SPELLED_MEETING_BYTES * meetings)
    if options.neural_minutes is not None:  # The grammar is still open then.
        needs[0] += max(_NEURAL_BYTES, pretrained_bytes)
        needs[0] += _NEURAL_WORD_BYTES * min(len(target.words), MOST_NEURAL_WORDS)
    require_budget(max(needs), f"Training on {words:,} words")
    require_disk_space(_SPILLED_WORD_BYTES * words)
