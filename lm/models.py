"""Opens a language model of any kind, and scores sentences with it."""

from collections.abc import Iterable
from typing import Literal

from chiasm._native import SENTENCE_END, LanguageModel, LazyModel
from chiasm.base.arrays import is_packed, starts_with
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.lm.arpa import read_arpa
from chiasm.lm.kenlm_backend import load_kenlm
from chiasm.lm.table import NgramTable

Backend = Literal["chiasm", "kenlm"]

_KENLM_MAGIC = b"mmap lm "


def load_lm(
    path: StrPath, backend: Backend | None = None, *, unknown_floor: bool = False
) -> NgramTable | LazyModel:
    """Opens a packed model, an ARPA file or a KenLM binary, whichever the file holds.

    Only an ARPA file leaves a choice of `backend`; the default is chiasm's table.
    `unknown_floor` is the convention of Joshua's berkeleylm, where an unknown word costs -100,
    backoffs included, if the model does not list <unk>. It needs an ARPA file and chiasm's table.
    """
    owner = "chiasm" if is_packed(path) else "kenlm" if starts_with(path, _KENLM_MAGIC) else None
    if owner and backend and backend != owner:
        raise InputError(
            f"{name_of(path)}: only the {owner} back end reads this binary file. "
            "Leave out --lm-backend, or give the model as an ARPA file."
        )
    if unknown_floor and (owner or backend == "kenlm"):
        raise InputError(
            f"{name_of(path)}: berkeleylm's floor on scores is applied while chiasm reads ARPA. "
            "Give the model as an ARPA file, without --lm-backend kenlm."
        )
    if "kenlm" in (owner, backend):
        return load_kenlm(path)
    return NgramTable.load(path) if owner else NgramTable.of(read_arpa(path, unknown_floor))


def word_scores(lm: LanguageModel, words: Iterable[str]) -> list[float]:
    """The log10 probability of each word of a sentence, and last that of its end."""
    state, scores = lm.sentence_start(), []
    for word in [*map(lm.word_id, words), SENTENCE_END]:
        alone, word_state = lm.fragment(word)
        change, state = lm.join(state, word_state)
        scores.append(alone + change)
    return scores
