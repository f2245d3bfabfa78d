"""The parts that a model learns from its corpus: their files, and their places in the search."""

import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, cast

from chiasm._model.corpora import Corpus
from chiasm._model.folder import Folder, Writer
from chiasm._native import RuleTable
from chiasm._translate.proposals import Proposer
from chiasm._translate.search import LIST_SIZE, Search
from chiasm.base.errors import InputError, malformed_as
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.features.functions import TaggedConstituents
from chiasm.decoder.features.sequences import Units
from chiasm.decoder.features.weights import require_finite
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import Rescorer
from chiasm.decoder.system import MAX_NBEST, Grammar, Lm, PassThrough, System, glue, require_within
from chiasm.grammar.table import load_grammar, save_grammar
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.learn.transliteration import Transliterator
from chiasm.lm.classes import ClassModel
from chiasm.lm.table import NgramTable

if TYPE_CHECKING:
    from chiasm.learn.neural.transformer.rescorer import Transformers


class Stored(Protocol):
    def save(self, path: Path) -> None: ...

    @classmethod
    def load(cls, path: Path) -> Self: ...


class StoredRescorer(Rescorer, Stored, Protocol):
    def starting_weights(self) -> dict[str, float]:
        """A weight for each of its features, which stays if tuning finds no better one."""

    def with_only_words(self, source: Set[str], target: Set[str]) -> Self:
        """A copy in which no other word can be read, for a model that pairs are erased from."""


class PresetRescorer(StoredRescorer, Protocol):
    @classmethod
    def learn(cls, corpus: AlignedCorpus, settings: Any, seed: int, threads: int) -> Self:
        """`settings` is whatever the preset holds for this kind."""


# A rescorer's kind is also the role of its file, so no other file of a model may have that name.
RESCORERS: dict[str, type[PresetRescorer]] = {"networks": NeuralFeatures}
# The kind that `--neural` adds. It also proposes translations.
TRANSFORMER = "transformer"
# The feature of each kind of sequence model.
SEQUENCES: dict[Units, str] = {"characters": "CharacterModel", "pairs": "JointModel"}
_BIASES = "biases.json"


def transformers(user: object = "--neural") -> type["Transformers"]:
    """The class is imported on demand, since it needs an extra."""
    if not all(map(find_spec, ["torch", "sentencepiece", "safetensors"])):
        raise InputError(f"{user} needs PyTorch and its helpers. Run: pip install 'chiasm[neural]'")
    from chiasm.learn.neural.transformer.rescorer import Transformers

    return Transformers


def sequence_models(folder: Folder) -> dict[Units, NgramTable]:
    roles = {units: f"{units}_lm" for units in SEQUENCES}
    return {u: folder.loaded(NgramTable.load, r) for u, r in roles.items() if r in folder.files}


def _rescorer_kinds(folder: Folder) -> list[str]:
    """Format 1 has one kind, and does not record it."""
    kinds = folder.settings.get("rescorers", ["networks"] * ("networks" in folder.files))
    with malformed_as(f"{folder.path}: the list of rescorers is damaged. Copy the model again."):
        return [str(kind) for kind in kinds]


def _biases(folder: Folder) -> dict[str, float]:
    if _BIASES not in folder.files:
        return {}
    with malformed_as(f"{folder.file(_BIASES)}: this file is damaged. Copy the model again."):
        stored = json.loads(folder.file(_BIASES).read_bytes())
        require_finite(biases := {word: float(bias) for word, bias in dict(stored).items()})
        return biases


@dataclass(frozen=True)
class Components:
    """The manifest's list of files says which of these a model has."""

    corpora: Sequence[Corpus]
    classes: ClassModel | None
    # By their kinds, in the order in which they apply.
    rescorers: Mapping[str, StoredRescorer]
    induced: RuleTable | None
    # N-gram models of other units than words.
    sequences: Mapping[Units, NgramTable]
    # The model of how names are respelled.
    graphones: NgramTable | None
    word_biases: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Folder) -> Self:
        classes = None
        if "classes" in folder.files:
            classes = ClassModel.load(folder.file("classes"), folder.file("class_lm"))
        kinds = _rescorer_kinds(folder)
        known: dict[str, type[StoredRescorer]] = {**RESCORERS}
        if TRANSFORMER in kinds:
            known[TRANSFORMER] = transformers(f"The model {folder.path} has a Transformer, which")
        for kind in sorted({*kinds} - {*known}):
            raise InputError(f"{folder.path} has a rescorer of a new kind, {kind}. Upgrade chiasm.")
        rescorers = {kind: known[kind].load(folder.file(kind)) for kind in kinds}
        induced = load_grammar(folder.file("induced")) if "induced" in folder.files else None
        graphones = (
            NgramTable.load(folder.file("graphones")) if "graphones" in folder.files else None
        )
        corpora, sequences = Corpus.all_in(folder), sequence_models(folder)
        return cls(corpora, classes, rescorers, induced, sequences, graphones, _biases(folder))

    def writers(self) -> dict[str, Writer]:
        writers = {role: write for c in self.corpora for role, write in c.writers().items()}
        if self.classes:
            writers |= {"classes": self.classes.save_classes, "class_lm": self.classes.ngrams.save}
        writers |= {kind: rescorer.save for kind, rescorer in self.rescorers.items()}
        writers |= {f"{units}_lm": table.save for units, table in self.sequences.items()}
        if self.graphones:
            writers["graphones"] = self.graphones.save
        if self.induced:
            writers["induced"] = partial(save_grammar, self.induced)
        if self.word_biases:
            writers[_BIASES] = lambda path: path.write_text(json.dumps(self.word_biases), "utf-8")
        return writers

    def search(self, weights: Mapping[str, float], search: Mapping[str, int]) -> Search:
        limited = partial(Grammar, max_span=search["max_span"], table_limit=search["table_limit"])
        extracted = [limited(c.index.rules, suffix=c.suffix, index=c.index) for c in self.corpora]
        grammars = extracted if search.get("extracts", True) else []
        lms = [lm for corpus in self.corpora for lm in corpus.lms]
        lms += [Lm(lm, SEQUENCES[units], None, units=units) for units, lm in self.sequences.items()]
        respell = Transliterator(self.graphones) if self.graphones else None
        system = System(
            [*grammars, *([limited(self.induced)] if self.induced else []), glue()],
            weights,
            lms + ([Lm(self.classes, "ClassModel", None)] if self.classes else []),
            pass_through=PassThrough(by_shape="CopiedName" in weights, transliterate=respell),
            features=[TaggedConstituents()],
            word_biases=self.word_biases,
            unary_anywhere=False,
            pop_limit=search["pop_limit"],
            beam=float(search.get("beam", 0)),
        )
        require_within("shortlist", size := search.get("shortlist") or LIST_SIZE, MAX_NBEST)
        proposer = cast(Proposer | None, self.rescorers.get(TRANSFORMER))
        return Search(Decoder(system), list(self.rescorers.values()), size, proposer)
