"""What a model learns from its corpus: how it is stored, and put together for the search."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

from chiasm._model.folder import Folder, Writer
from chiasm._native import LanguageModel, RuleTable
from chiasm.decoder.search.nbest import Rescoring
from chiasm.decoder.system import Grammar, Lm, PassThrough, System, glue
from chiasm.grammar.extract.index import Index
from chiasm.grammar.table import load_grammar, save_grammar
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.lm.classes import ClassModel
from chiasm.lm.models import NgramTable, load_lm


@dataclass(frozen=True)
class Components:
    """The manifest's list of files says which of these a model has."""

    index: Index
    lm: LanguageModel
    classes: ClassModel | None
    neural: NeuralFeatures | None
    induced: RuleTable | None

    @classmethod
    def load(cls, folder: Folder) -> Self:
        classes = neural = None
        if "classes" in folder.files:
            classes = ClassModel.load(folder.file("classes"), folder.file("class_lm"))
        if "networks" in folder.files:
            neural = NeuralFeatures.load(folder.file("networks"))
        induced = load_grammar(folder.file("induced")) if "induced" in folder.files else None
        index, lm = Index.load(folder.file("index")), load_lm(folder.file("lm"))
        return cls(index, lm, classes, neural, induced)

    def writers(self) -> dict[str, Writer]:
        """A language model that KenLM holds has none."""
        writers: dict[str, Writer] = {"index": self.index.save}
        if isinstance(self.lm, NgramTable):
            writers["lm"] = self.lm.save
        if self.classes:
            writers |= {"classes": self.classes.save_classes, "class_lm": self.classes.ngrams.save}
        if self.neural:
            writers["networks"] = self.neural.save
        if self.induced:
            writers["induced"] = partial(save_grammar, self.induced)
        return writers

    def system(self, weights: Mapping[str, float], search: Mapping[str, int]) -> System:
        sources = self.index.rules if search.get("extracts", True) else None, self.induced
        span, limit = search["max_span"], search["table_limit"]
        return System(
            [*(Grammar(rules, span, table_limit=limit) for rules in sources if rules), glue()],
            weights,
            [Lm(self.lm), *([Lm(self.classes, "ClassModel", None)] if self.classes else [])],
            pass_through=PassThrough(),
            unary_anywhere=False,
            pop_limit=search["pop_limit"],
            rescoring=Rescoring(self.neural, search["shortlist"]) if self.neural else None,
        )
