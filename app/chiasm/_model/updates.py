"""The layers of pairs that `update` has added to a model, and their place in the search.

The added pairs lie in a few layers, oldest first. Each is a small model of its own: the pairs, a
corpus index that serves as one more grammar, and factors for the language models. As in Denkowski,
Dyer and Lavie (2014), "Learning from Post-Editing", a feature marks the rules that come from them.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path
from typing import Self

import regex

from chiasm._model.components import SEQUENCE_MODELS, SequenceModel
from chiasm._model.folder import Folder
from chiasm._model.migration import corrections_store
from chiasm._model.removals import ROLES
from chiasm._native import FIRST_WORD
from chiasm._translate.memory.entries import Entry
from chiasm._translate.memory.lookup import Layer, is_replaced
from chiasm._translate.memory.store import Store
from chiasm.base.lazy import cached_property
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.decoder.rule_makers import PassThrough, copy_features
from chiasm.decoder.system import Count, Lm, System
from chiasm.formats.parallel_text import Pair
from chiasm.grammar.extract.index import Index
from chiasm.lm.table import NgramTable

_RULE = Count("UpdateRule", per_rule=1)
# Until the model is tuned again. A taught word is copied only if no rule for it is allowed.
_WEIGHTS = {_RULE.name: -0.5, "CopiedTaught": -30.0}
_LETTER_OR_SYMBOL = regex.compile(r"[\p{L}\p{S}]")


def role(layer: int, part: str) -> str:
    return f"update{layer}_{part}"


def layer_numbers(folder: Folder) -> list[int]:
    return list(takewhile(lambda number: role(number, "index") in folder.files, count()))


def fixed_files(folder: Folder) -> set[str]:
    """The names of the files that neither an update nor new weights change."""
    changing = "update", "weights.txt"
    return {f["name"] for role, f in folder.files.items() if not role.startswith(changing)}


def trained_identity(folder: Folder) -> str:
    """Identifies the trained model, whatever has been added, removed or tuned since."""
    names = sorted(fixed_files(folder.without(ROLES)))
    digest = hashlib.sha256(json.dumps([names, folder.settings.get("search")]).encode())
    return str(folder.settings.get("identity") or digest.hexdigest())


@dataclass(frozen=True, eq=False)
class UpdateLayer:
    store: Store
    index: Index
    factors: NgramTable
    # Factors for each of the model's sequence models.
    sequences: Mapping[type[SequenceModel], NgramTable]

    @classmethod
    def all_in(cls, folder: Folder) -> list[Self]:
        def roles(number: int) -> list[str]:
            sequences = {role(number, kind.role) for kind in SEQUENCE_MODELS} & {*folder.files}
            return [*(role(number, part) for part in ("pairs", "index", "lm")), *sorted(sequences)]

        return [folder.loaded(cls._load, "text.json", *roles(n)) for n in layer_numbers(folder)]

    @classmethod
    def _load(cls, text: Path, pairs: Path, index: Path, lm: Path, *sequences: Path) -> Self:
        tables = {
            k: NgramTable.load(p) for k in SEQUENCE_MODELS for p in sequences if k.role in p.name
        }
        return cls(corrections_store(pairs, text), Index.load(index), NgramTable.load(lm), tables)

    @property
    def memory(self) -> Layer:
        return Layer(self.store, {None: self.index})

    @property
    def words(self) -> int:
        return len(self.index.arrays["target_words"])

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.of(self.index.corpus())

    @cached_property
    def inner_words(self) -> list[str]:
        """The target words that stand after the first of a line."""
        text = self.index.texts[1]
        inner = text.words[1:][text.words[:-1] >= FIRST_WORD]
        return [text.vocabulary[word] for word in {*inner.tolist()}]

    def has(self, word: str) -> bool:
        return bool(self.index.rules.names.source_words.find(word))

    def shares_word(self, words: Iterable[str]) -> bool:
        """Only such a sentence is searched with the layer, whose factors shift every score."""
        return any(self.has(word) and _LETTER_OR_SYMBOL.search(word) for word in words)


def corrections_in(layers: Sequence[UpdateLayer]) -> list[list[Entry]]:
    """Each layer's corrections that no later one has replaced, oldest first."""
    return [
        sorted(_current(layer.store, layers[at + 1 :]), key=lambda entry: entry.line)
        for at, layer in enumerate(layers)
    ]


def corrected_pairs(folder: Folder) -> list[Pair]:
    """In the order of their sources."""
    pairs = (entry.pair for own in corrections_in(UpdateLayer.all_in(folder)) for entry in own)
    return sorted(pairs, key=lambda pair: pair.source)


def corrections_with_key(layers: Sequence[UpdateLayer], key: int) -> list[Entry]:
    found = (
        _current(layer.store.with_key(key), layers[at + 1 :]) for at, layer in enumerate(layers)
    )
    return [entry for entries in found for entry in entries]


def _current(entries: Iterable[Entry], newer: Sequence[UpdateLayer]) -> list[Entry]:
    stores = [layer.store for layer in newer]
    return [entry for entry in entries if not is_replaced(entry, stores)]


def with_layers(system: System, layers: Sequence[UpdateLayer]) -> System:
    """A trained model's system, with these layers in place of any that it had."""
    trained, *others = (grammar for grammar in system.grammars if not grammar.condition)
    lms = [lm for lm in system.lms if not lm.condition]
    # The factors multiply the word models' probabilities, so they start with those models' weight.
    share = sum(system.weights.get(lm.name, 0) for lm in lms if lm.name.startswith("LanguageModel"))
    marked = replace(trained, counts=(*trained.counts, _RULE), origin="update", trusts_links=True)
    grammars = []
    for layer in layers:
        index, condition = layer.index, layer.shares_word
        grammars.append(replace(marked, rules=index.rules, index=index, condition=condition))
        lms.append(Lm(layer.factors, "UpdateLM", None, condition=condition))
        for kind, factors in layer.sequences.items():
            lms.append(Lm(factors, kind.feature, None, units=kind.units, condition=condition))
    weights = {**_WEIGHTS, "UpdateLM": share, **system.weights}

    def features(word: str) -> dict[str, float]:
        is_new = not any(g.rules.names.source_words.find(word) for g in (trained, *others))
        is_taught = any(
            own.shares_word([word]) and own.index.rules.covers([word]) for own in layers
        )
        return (
            {"PassThrough": 0, "CopiedTaught": 1} if is_new and is_taught else copy_features(word)
        )

    copying = replace(system.pass_through or PassThrough(), more_features=features)
    every = [trained, *others, *grammars]
    return replace(system, grammars=every, lms=lms, weights=weights, pass_through=copying)
