"""What a model learns from its corpus: how it is stored, and put together for the search."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol, Self

from chiasm._model.folder import Folder, Writer
from chiasm._native import LanguageModel, RuleTable
from chiasm._translate.search import LIST_SIZE, Search
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import Rescorer
from chiasm.decoder.system import MAX_NBEST, Grammar, Lm, PassThrough, System, glue, require_within
from chiasm.grammar.extract.index import Index
from chiasm.grammar.table import load_grammar, save_grammar
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.lm.classes import ClassModel
from chiasm.lm.models import NgramTable, load_lm


class StoredRescorer(Rescorer, Protocol):
    def save(self, path: Path) -> None: ...

    @classmethod
    def load(cls, path: Path) -> Self: ...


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
        """A language model that KenLM holds has none."""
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
