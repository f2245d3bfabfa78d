"""The `kenlm` package as a language model. It scores words; backoffs have to be deduced."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chiasm._native import LazyModel
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, reading
from chiasm.lm.arpa import refuse_irstlm

# Every model has these words, and few contexts are followed by all of them.
_RESERVED = ("<unk>", "<s>", "</s>")
# For -inf, as in chiasm's own reader: the search subtracts scores.
_LOG_ZERO = -99.0


def load_kenlm(path: StrPath) -> LazyModel:
    try:
        import kenlm
    except ModuleNotFoundError as error:
        raise InputError(
            f"{name_of(path)}: reading it with KenLM needs the kenlm package. "
            "Install it with: pip install 'chiasm[kenlm]'"
        ) from error
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    try:
        model = kenlm.Model(os.fsencode(path), config)
    except (OSError, UnicodeError) as error:  # KenLM quotes a bad line, whatever its bytes.
        if Path(path).is_file():
            with reading(path) as file:
                refuse_irstlm(file.read(100).decode(errors="replace"), name_of(path))
        raise InputError(
            f"{name_of(path)}: KenLM cannot read it. Check the file; chiasm's own reader takes "
            f"more kinds of ARPA file, without --lm-backend kenlm. {error}"
        ) from error
    return LazyModel(model.order, _Scores(model, name_of(path)).look_up)


class _Scores:
    def __init__(self, model: Any, name: str) -> None:
        self._model, self._name = model, name

    def look_up(self, ngram: Sequence[str]) -> tuple[float, float] | None:
        """The n-gram's log probability and backoff, if the model lists it."""
        word = ngram[-1]
        # KenLM reads a word only up to a NUL, and takes a marker that it lacks for <unk>.
        if "\0" in word or (word not in _RESERVED and word not in self._model):
            return None
        log_prob, listed = self._score(ngram)
        log_prob = log_prob if math.isfinite(log_prob) else _LOG_ZERO
        return (log_prob, self._backoff(ngram)) if listed else None

    def _backoff(self, context: Sequence[str]) -> float:
        """The context's backoff weight, deduced from a word that is not listed after it."""
        if len(context) == self._model.order:
            return 0
        for word in *_RESERVED, *context:
            log_prob, listed = self._score([*context, word])
            if not listed and math.isfinite(log_prob):
                return log_prob - self._score([*context[1:], word])[0]
        raise InputError(
            f"{self._name}: KenLM does not reveal the backoff of '{' '.join(context)}'. "
            "Give the model as an ARPA file, without --lm-backend kenlm."
        )

    def _score(self, ngram: Sequence[str]) -> tuple[float, bool]:
        """The last word's log probability, and whether the whole n-gram is listed."""
        *_, (log_prob, length, _) = self._model.full_scores(" ".join(ngram), bos=False, eos=False)
        return log_prob, length == len(ngram)
