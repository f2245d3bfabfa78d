"""Detects whether a configuration file is cdec's, Joshua's or Moses's, and opens it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from chiasm._compat import cdec, joshua, moses
from chiasm._compat.peer import Peer
from chiasm._compat.settings import ConfigFile
from chiasm._translate.pipeline import Description, Pipeline
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines
from chiasm.decoder.features.weights import read_weights
from chiasm.decoder.system import require_few
from chiasm.lm.models import Backend

_MOSES_HEADING = re.compile(r"\[[\w -]+\]\s*(#.*)?")
_CDEC_KEY = re.compile(r"(formalism|grammar|weights|scfg_\w+)\s*=.*", re.IGNORECASE)


def open_config(
    path: StrPath, weights: StrPath | Mapping[str, float] | None, lm_backend: Backend | None
) -> tuple[Pipeline, Peer]:
    if not isinstance(weights, Mapping) and weights is not None:
        weights = read_weights(weights)
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if not lines and name_of(path).endswith(".ini"):
        raise InputError(f"{name_of(path)} has no settings. Check the file.")
    for line, copies in Counter(line for _, line in lines).most_common(1):
        last = max(number for number, other in lines if other == line)
        require_few(f"{name_of(path)}:{last}: the file", {"copies of one line": copies})
    if any(_MOSES_HEADING.fullmatch(line) for _, line in lines):
        reader = moses.open_config
    elif any(_CDEC_KEY.fullmatch(line) for _, line in lines) or name_of(path).endswith(".ini"):
        reader = cdec.open_config
    else:
        reader = joshua.open_config
    pipeline, peer = reader(file := ConfigFile(path), lines, weights, lm_backend)
    peer.files = file.named
    description = Description(partial(_reopen, Path(path).absolute(), weights, lm_backend))
    return replace(pipeline, description=description), peer


def _reopen(path: Path, weights: Mapping[str, float] | None, backend: Backend | None) -> Pipeline:
    return open_config(path, weights, backend)[0]
