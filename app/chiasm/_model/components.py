"""The parts that a model learns from its corpus: their files, and their places in the search."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self

from chiasm._model.folder import Folder, Writer
from chiasm._native import LanguageModel, RuleTable
from chiasm._translate.search import LIST_SIZE, Search
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import Rescorer
from chiasm.decoder.system import MAX_NBEST, Grammar, Lm, PassThrough, System, glue, require_within
from chiasm.grammar.extract.index import Index
from chiasm.grammar.table import load_grammar, save_grammar
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.lm.classes import ClassModel
from chiasm.lm.models import NgramTable, load_lm


class Stored(Protocol):
    def save(self, path: Path) -> None: ...

    @classmethod
    def load(cls, path: Path) -> Self: ...


class StoredRescorer(Rescorer, Stored, Protocol):
    @classmethod
    def learn(cls, corpus: AlignedCorpus, settings: Any, seed: int, threads: int) -> Self:
        """`settings` is whatever the preset holds for this kind."""

    def starting_weights(self) -> dict[str, float]: ...


# A rescorer's kind is also the role of its file in the manifest.
RESCORERS: dict[str, type[StoredRescorer]] = {"networks": NeuralFeatures}


@dataclass(frozen=True)
class Components:
    """The manifest's list of files says which of these a model has."""

    index: Index
    lm: LanguageModel
    classes: ClassModel | None
    # By their kinds, in the order in which they apply.
    rescorers: Mapping[str, StoredRescorer]
    induced: RuleTable | None

    @classmethod
    def load(cls, folder: Folder) -> Self:
        classes = None
        if "classes" in folder.files:
            classes = ClassModel.load(folder.file("classes"), folder.file("class_lm"))
        kinds = (kind for kind in RESCORERS if kind in folder.files)
        rescorers = {kind: RESCORERS[kind].load(folder.file(kind)) for kind in kinds}
        induced = load_grammar(folder.file("induced")) if "induced" in folder.files else None
        index, lm = Index.load(folder.file("index")), load_lm(folder.file("lm"))
        return cls(index, lm, classes, rescorers, induced)

    def writers(self) -> dict[str, Writer]:
        """A KenLM model has no writer, since its file is copied."""
        writers: dict[str, Writer] = {"index": self.index.save}
        if isinstance(self.lm, NgramTable):
            writers["lm"] = self.lm.save
        if self.classes:
            writers |= {"classes": self.classes.save_classes, "class_lm": self.classes.ngrams.save}
        writers |= {kind: rescorer.save for kind, rescorer in self.rescorers.items()}
        if self.induced:
            writers["induced"] = partial(save_grammar, self.induced)
        return writers

    def search(self, weights: Mapping[str, float], search: Mapping[str, int]) -> Search:
        sources = self.index.rules if search.get("extracts", True) else None, self.induced
        span, limit = search["max_span"], search["table_limit"]
        system = System(
            [*(Grammar(rules, span, table_limit=limit) for rules in sources if rules), glue()],
            weights,
            [Lm(self.lm), *([Lm(self.classes, "ClassModel", None)] if self.classes else [])],
            pass_through=PassThrough(),
            unary_anywhere=False,
            pop_limit=search["pop_limit"],
        )
        require_within("shortlist", size := search.get("shortlist") or LIST_SIZE, MAX_NBEST)
        return Search(Decoder(system), list(self.rescorers.values()), size)
