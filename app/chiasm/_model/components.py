"""The components that a model may have beside its corpora. Each is described in one class."""

import json
from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from chiasm._model.folder import Folder, Writer
from chiasm._native import RuleSource, RuleTable
from chiasm._translate.proposals import PROPOSAL_WEIGHTS, WEIGHTS_SINCE_FIRST_VERSION, Proposals
from chiasm._translate.rescorers import Features
from chiasm._translate.search import Rescorer
from chiasm.base.arrays import is_packed
from chiasm.base.errors import InputError, malformed_as
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.features.faithfulness import FAITHFULNESS_WEIGHTS, Faithfulness
from chiasm.decoder.features.sequences import Units, text_of_units
from chiasm.decoder.features.weights import require_finite
from chiasm.decoder.rule_makers import RuleMaker
from chiasm.decoder.system import Lm
from chiasm.grammar.extract.index import Index
from chiasm.grammar.table import load_grammar, save_grammar
from chiasm.learn.inflection import INFLECTION_WEIGHTS, Inflections, Inflector
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.learn.transliteration import TRANSLITERATION_WEIGHTS, Transliterator, learn_graphones
from chiasm.lm.classes import ClassModel
from chiasm.lm.pruning import without_ngrams_of
from chiasm.lm.table import NgramTable
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.separators import Separators

T = TypeVar("T")


@dataclass
class SearchParts:
    """What the components add to. `list_size` is how many translations a rescorer should see."""

    list_size: int
    indexes: list[Index]
    text: tuple[Preprocessor, Preprocessor]
    tables: list[RuleSource] = field(default_factory=list)
    lms: list[Lm] = field(default_factory=list)
    word_biases: Mapping[str, float] = field(default_factory=dict)
    faithfulness: Faithfulness | None = None
    rule_makers: dict[str, RuleMaker] = field(default_factory=dict)
    rescorers: dict[str, Rescorer] = field(default_factory=dict)
    separators: Separators | None = None
    # For the features that the model's own weights lack.
    weights: dict[str, float] = field(default_factory=dict)


class Erasure(NamedTuple):
    """The pairs to erase and to keep, each side's kept words, and those of the language models."""

    gone: AlignedCorpus
    kept: AlignedCorpus
    words: tuple[Set[str], Set[str]]
    lm_words: Set[str]


@dataclass(frozen=True)
class Component(Generic[T]):
    """A model has a component if its manifest lists the `role`, which names the file too."""

    role: ClassVar[str]
    value: T

    @classmethod
    def load(cls, folder: Folder) -> Self:
        raise NotImplementedError

    def writers(self) -> dict[str, Writer]:
        stored: Any = self.value
        return {self.role: stored.save}

    def starting_weights(self) -> Mapping[str, float]:
        return {}

    def add_to(self, parts: SearchParts) -> None:
        raise NotImplementedError

    def without(self, erasure: Erasure) -> T | None:
        """The value with no trace of the erased pairs, or None if nothing is left."""
        raise NotImplementedError


class SequenceModel(Component[NgramTable]):
    """An n-gram model of other units than words."""

    units: ClassVar[Units]
    feature: ClassVar[str]
    # It charges for every word, which would shorten the output, so WordPenalty gets this too.
    length_offset: ClassVar[float]

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(folder.loaded(NgramTable.load, cls.role))

    def starting_weights(self) -> Mapping[str, float]:
        return {self.feature: 0.2, "WordPenalty": self.length_offset}

    def add_to(self, parts: SearchParts) -> None:
        parts.lms.append(Lm(self.value, self.feature, None, units=self.units))

    def without(self, erasure: Erasure) -> NgramTable:
        texts = (text_of_units(self.units, own) for own in (erasure.gone, erasure.kept))
        return without_ngrams_of(self.value, *texts)


class CharacterModel(SequenceModel):
    role, units, feature, length_offset = "characters_lm", "characters", "CharacterModel", -2.0


class JointModel(SequenceModel):
    role, units, feature, length_offset = "pairs_lm", "pairs", "JointModel", -0.5


class WordClasses(Component[ClassModel]):
    role = "classes"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(ClassModel.load(folder.file(cls.role), folder.file("class_lm")))

    def writers(self) -> dict[str, Writer]:
        return {self.role: self.value.save_classes, "class_lm": self.value.ngrams.save}

    def starting_weights(self) -> Mapping[str, float]:
        return {"ClassModel": 0.45, "LanguageModel": -0.45}

    def add_to(self, parts: SearchParts) -> None:
        parts.lms.append(Lm(self.value, "ClassModel", None))

    def without(self, erasure: Erasure) -> ClassModel:
        return self.value.without(erasure.gone.target, erasure.kept.target, erasure.lm_words)


class WordCosts(Component[Faithfulness]):
    role = "faithfulness"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(Faithfulness.load(folder.file(cls.role)))

    def starting_weights(self) -> Mapping[str, float]:
        return FAITHFULNESS_WEIGHTS

    def add_to(self, parts: SearchParts) -> None:
        parts.faithfulness = self.value

    def without(self, erasure: Erasure) -> Faithfulness:
        return Faithfulness.learn(erasure.kept)


class Inflection(Component[Inflections]):
    role = "inflections"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(folder.loaded(Inflections.load, cls.role))

    def starting_weights(self) -> Mapping[str, float]:
        return INFLECTION_WEIGHTS

    def add_to(self, parts: SearchParts) -> None:
        parts.rule_makers["inflection"] = Inflector(self.value, parts.indexes)

    def without(self, erasure: Erasure) -> Inflections:
        return Inflections.learn(erasure.kept)


class Transliteration(Component[NgramTable]):
    role = "graphones"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(NgramTable.load(folder.file(cls.role)))

    def starting_weights(self) -> Mapping[str, float]:
        return TRANSLITERATION_WEIGHTS

    def add_to(self, parts: SearchParts) -> None:
        parts.rule_makers["transliteration"] = Transliterator(self.value)

    def without(self, erasure: Erasure) -> NgramTable | None:
        return learn_graphones(erasure.kept)


class NumberFormat(Component[Separators]):
    role = "separators.json"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        path = folder.file(cls.role)
        with malformed_as(f"{path}: this file is damaged. Copy the model again."):
            return cls(Separators(**json.loads(path.read_bytes())))

    def writers(self) -> dict[str, Writer]:
        return {self.role: lambda path: path.write_text(json.dumps(asdict(self.value)), "utf-8")}

    def add_to(self, parts: SearchParts) -> None:
        parts.separators = self.value.completed((parts.text[0].language, parts.text[1].language))

    def without(self, erasure: Erasure) -> Separators | None:
        return Separators.learn(*erasure.kept.sides, self.value.locales)


class InducedRules(Component[RuleTable]):
    """Few models have them, so their module is imported on demand."""

    role = "induced"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(load_grammar(folder.file(cls.role)))

    def writers(self) -> dict[str, Writer]:
        return {self.role: partial(save_grammar, self.value)}

    def starting_weights(self) -> Mapping[str, float]:
        from chiasm.learn.induce.scoring import INDUCED_WEIGHTS

        return INDUCED_WEIGHTS

    def add_to(self, parts: SearchParts) -> None:
        parts.tables.append(self.value)

    def without(self, erasure: Erasure) -> RuleTable:
        from chiasm.learn.induce.attested import attested

        return attested(self.value, erasure.kept)


class WordBiases(Component[Mapping[str, float]]):
    role = "biases.json"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        path = folder.file(cls.role)
        with malformed_as(f"{path}: this file is damaged. Copy the model again."):
            stored = dict(json.loads(path.read_bytes()))
            require_finite(biases := {word: float(bias) for word, bias in stored.items()})
            return cls(biases)

    def writers(self) -> dict[str, Writer]:
        def write(path: Path) -> None:
            path.write_text(json.dumps(self.value), "utf-8")

        return {self.role: write}

    def add_to(self, parts: SearchParts) -> None:
        parts.word_biases = self.value

    def without(self, erasure: Erasure) -> Mapping[str, float] | None:
        return {word: bias for word, bias in self.value.items() if word in erasure.words[1]} or None


class Networks(Component[Any]):
    role = "networks"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(NeuralFeatures.load(folder.file(cls.role)))

    def starting_weights(self) -> Mapping[str, float]:
        return dict(self.value.starting_weights())

    def add_to(self, parts: SearchParts) -> None:
        parts.rescorers[self.role] = Features(lambda _, nbest: self.value(nbest), parts.list_size)

    def without(self, erasure: Erasure) -> Any:
        return self.value.with_only_words(*erasure.words)


class Transformer(Networks):
    role = "transformer"

    @classmethod
    def load(cls, folder: Folder) -> Self:
        path, user = folder.file(cls.role), f"The model {folder.path} has a Transformer, which"
        require_neural_extra(user, trains=not is_packed(path))
        if is_packed(path):
            from chiasm.learn.neural.transformer.ensemble import Transformers

            return cls(folder.loaded(Transformers.load, cls.role))
        from chiasm.learn.neural.transformer.migration import first_version

        return cls(folder.loaded(first_version, cls.role))

    def starting_weights(self) -> Mapping[str, float]:
        return {**super().starting_weights(), **PROPOSAL_WEIGHTS}

    def add_to(self, parts: SearchParts) -> None:
        parts.rescorers[self.role] = Proposals(self.value, parts.text, parts.indexes)
        parts.weights |= WEIGHTS_SINCE_FIRST_VERSION


SEQUENCE_MODELS: list[type[SequenceModel]] = [CharacterModel, JointModel]
COMPONENTS: list[type[Component[Any]]] = [
    *(*SEQUENCE_MODELS, WordClasses, WordCosts, Inflection, Transliteration, NumberFormat),
    *(InducedRules, WordBiases, Networks, Transformer),
]


def components_in(folder: Folder) -> list[Component[Any]]:
    return [kind.load(folder) for kind in COMPONENTS if kind.role in folder.files]


def require_neural_extra(user: str, trains: bool) -> None:
    needed = ["onnxruntime", "sentencepiece", "tokenizers"]
    needed += ["torch", "transformers", "onnxscript", "psutil"] if trains else []
    if not all(map(find_spec, needed)):
        raise InputError(f"{user} needs more libraries. Run: pip install 'chiasm[neural]'")
