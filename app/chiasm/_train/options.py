"""The options of `train`. A run resumes another only if all of them are equal."""

import hashlib
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, get_args

from chiasm._train.presets import PresetName
from chiasm.base.disk import checksum
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, walk
from chiasm.corpus.parallel import holds_memory
from chiasm.eval.statistics import MetricName
from chiasm.formats.pairs import files_of
from chiasm.learn.induce.labels import require_one_source_of_labels
from chiasm.text.languages import Languages

NEURAL_MINUTES = 45
# A CPU could not train on more words than this, and the limit bounds the RAM used.
MOST_NEURAL_WORDS = 10_000_000

Unit = Literal["word", "char", "source-char", "target-char"]
# Where a model's rules come from: Hiero's extraction over the links, the induced grammar, or both.
Rules = Literal["extracted", "induced", "both"]


@dataclass(frozen=True)
class Files:
    """A parallel text is two files that match line for line, or one file of pairs."""

    corpora: Sequence[Sequence[StrPath]]
    dev: Sequence[StrPath]
    alignments: StrPath | None
    mono: Sequence[StrPath]
    lm: StrPath | None
    trees: StrPath | None = None


@dataclass(frozen=True)
class Options:
    files: Files
    languages: Languages
    encoding: str
    tokenized: bool
    unit: Unit
    induce: bool
    rules: Rules
    preset: PresetName
    tune: bool
    seed: int
    # None leaves it to the kind of file.
    exact_matches: bool | None
    # None leaves it to the size of the corpus.
    metric: MetricName | None
    # The time for the whole of training with a Transformer. None means that there is none.
    neural_minutes: float | None
    # The name or the folder of the model that the Transformer starts from.
    pretrained: str | None
    # How many labels to induce.
    labels: int | None = None
    # The hashes of the pairs that were removed from the earlier model.
    removed: Sequence[str] = ()

    def __post_init__(self) -> None:
        for value, kind, fault in (
            (self.preset, PresetName, "is not a preset"),
            (self.rules, Rules, "names no rules"),
            (self.metric or "bleu", MetricName, "is not a metric"),
            (self.unit, Unit, "is not a unit"),
        ):
            if value not in get_args(kind):
                raise InputError(f"{value!r} {fault}. Choose from {', '.join(get_args(kind))}.")
        minutes = self.neural_minutes
        if minutes is not None and not (
            0 < minutes < math.inf or (minutes == 0 and self.pretrained)
        ):
            raise InputError(
                f"--neural-minutes is {minutes:g}. Give a number above 0, or 0 with --pretrained."
            )
        if len(self.files.dev) > 2:
            raise InputError("The development set is one file of pairs, or two that match.")
        if self.induce and self.files.alignments:
            raise InputError("Induction learns the links that --alignments gives. Choose one.")
        if self.files.corpora[1:] and (self.files.alignments or self.rules != "extracted"):
            raise InputError(
                "--alignments and induced rules go with one corpus. Leave out --corpus."
            )
        require_one_source_of_labels(self.files.trees, self.labels)
        if self.files.trees and self.files.corpora[1:]:
            raise InputError("--trees goes with one corpus. Leave out --corpus.")
        if self.rules == "induced" and (self.files.trees or self.labels):
            raise InputError("Only extracted rules get labels. Leave out --rules induced.")
        if self.induce and self.unit != "word":
            raise InputError(f"Induction works on words. Leave out --unit {self.unit}.")
        if self.files.lm and self.files.mono:
            raise InputError("--mono adds to the language model that --lm replaces. Give one.")
        if self.tokenized and self.unit == "char":
            raise InputError("--tokenized keeps words whole and --unit char splits them. Give one.")

    @property
    def characters(self) -> tuple[bool, bool]:
        """Whether the source's tokens are characters, and whether the target's are."""
        return self.unit in ("char", "source-char"), self.unit in ("char", "target-char")

    @property
    def keeps_memory(self) -> bool:
        if self.exact_matches is not None:
            return self.exact_matches
        return any(map(holds_memory, self.files.corpora))

    @property
    def corpus_names(self) -> list[str]:
        """Each has its file's name, or its folder's if the file's is shared, or else a number."""
        paths = [Path(os.path.abspath(files[0])) for files in self.files.corpora]  # noqa: PTH100
        names = [_feature_suffix(path.name.split(".")[0]) for path in paths]
        folders = [_feature_suffix(path.parent.name) for path in paths]
        numbered = [f"corpus{number}" for number in range(1, len(paths) + 1)]
        for others in folders, numbered:
            names = [
                name if name and names.count(name) == 1 else other
                for name, other in zip(names, others, strict=True)
            ]
        return names if len(set(names)) == len(names) else numbered

    def fingerprint(self) -> str:
        """A hash of the release, every option, and the name and content of every file."""
        files = _identity(list(vars(self.files).values()))
        run = version("chiasm"), asdict(self) | {"files": files}
        return hashlib.sha256(json.dumps(run, default=int).encode()).hexdigest()


def _feature_suffix(name: str) -> str:
    """It is empty if it would make another feature's name, as OOV makes LanguageModel_OOV."""
    return re.sub(r"^OOV(_.*)?$", "", re.sub(r"\W+", "_", name).strip("_"))


def _identity(file: Any, files_in: Callable[[Path], Iterable[Path]] = files_of) -> object:
    """A file's checksum, and its name, which may set the language. A pipe's run never resumes."""
    if not isinstance(file, str | os.PathLike):
        files_in = walk if isinstance(file, Sequence) and len(file) == 2 else files_of
        return file and [_identity(own, files_in) for own in file]
    if (path := Path(file)).is_dir():
        return list(map(_identity, files_in(path)))
    is_readable = file != "-" and path.is_file() and os.access(path, os.R_OK)
    return path.name, checksum(path) if is_readable else os.urandom(16).hex()
