"""Describes a model folder, and verifies its files."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from chiasm._api.model import Model
from chiasm._model.folder import Folder
from chiasm._model.removals import Removals
from chiasm._model.updates import corrected_pairs
from chiasm._native import FIRST_WORD
from chiasm.base.arrays import describe, is_packed
from chiasm.base.files import StrPath
from chiasm.grammar.extract.examples import typical_phrases
from chiasm.grammar.extract.index import Index
from chiasm.grammar.extract.labels import UNLABELLED
from chiasm.lm.table import NgramTable
from chiasm.text.preprocessor import Preprocessor

_LISTED_LABELS = 50


def info(path: StrPath, *, verify: bool = False) -> dict[str, Any]:
    """A description of a model or a packed file, fit for JSON.

    `verify` first reads every file, and raises an InputError that names each damaged one.
    """
    if is_packed(path):
        return describe(path, verify)
    return Folder.read(path, partial(_describe, verified=verify), verify=verify)


def _describe(folder: Folder, verified: bool) -> dict[str, Any]:
    model, index = Model(folder), Index.load(folder.file("index"))
    lm = model._pipeline.system.lms[0].model
    shares = index.arrays.get("label_shares", np.zeros(0))
    labels = [index.rules.names.labels[own] for own in shares.argsort()[::-1] if own > UNLABELLED]
    return {
        "version": folder.version,
        "source": _side(model._pipeline.source, index, "source"),
        "target": _side(model._pipeline.target, index, "target"),
        "training": folder.settings["training"],
        "metric": folder.settings["metric"],
        "updated_pairs": len(corrected_pairs(folder)),
        "removed_pairs": len((removals := Removals.of(folder)).hashes),
        "hidden_pairs": len(removals.hidden),
        "corpora": {name: lines for name, lines in folder.corpora if lines},
        "exact_matches": "memory" in folder.files,
        "rules": asdict(index.limits),
        "labels": {name: typical_phrases(name, index) for name in labels[:_LISTED_LABELS]},
        "search": folder.settings["search"],
        "ngrams": lm.ngrams.counts if isinstance(lm, NgramTable) else None,
        "weights": model.weights,
        "files": folder.files,
        "verified": verified,
    }


def _side(steps: Preprocessor, index: Index, side: str) -> dict[str, Any]:
    stored = steps.to_json()
    text = "characters" if steps.has_characters else "tokenized" if "verbatim" in stored else "raw"
    return {
        "language": steps.language,
        "text": text,
        "vocabulary": len(getattr(index.rules.names, f"{side}_words")) - FIRST_WORD,
    }
