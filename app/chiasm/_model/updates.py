"""The layers of pairs that `update` has added to a model, and their place in the search.

The added pairs lie in a few layers, oldest first. Each is a small model of its own: a corpus index
that serves as one more grammar, factors for the language model, an aligner's counts, and the pairs
themselves. As in Denkowski, Dyer and Lavie (2014), "Learning from Post-Editing", a feature marks
the rules that come from them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Self

from chiasm._model.components import SEQUENCES, sequence_models
from chiasm._model.corpora import REMOVED
from chiasm._model.folder import Folder
from chiasm._native import FIRST_WORD
from chiasm._translate.memory.corrections import Corrections
from chiasm.decoder.features.sequences import Units
from chiasm.decoder.system import Count, Lm, PassThrough, System
from chiasm.grammar.extract.index import Index
from chiasm.grammar.rule import UPDATE_RULE
from chiasm.lm.table import NgramTable

PARTS = ("index", "lm", "aligner", "pairs", *(f"{units}_lm" for units in SEQUENCES))
# Until the model is tuned again.
_RULE_WEIGHT = -0.5

_RULE = Count(UPDATE_RULE, per_rule=1)


def role(layer: int, part: str) -> str:
    return f"update{layer}_{part}"


def layer_numbers(folder: Folder) -> list[int]:
    return list(takewhile(lambda number: role(number, "index") in folder.files, count()))


def trained_part(folder: Folder) -> object:
    """Identifies the trained model, apart from its weights and updates."""
    changing = {role(number, part) for number in layer_numbers(folder) for part in PARTS}
    return folder.without({"weights.txt", REMOVED, *changing}).files, folder.settings.get("search")


def only_added(before: Folder, after: Folder) -> bool:
    """Whether the layers of updates are all that must be opened again."""
    has_layers = layer_numbers(after) or not layer_numbers(before)
    return bool(has_layers) and before.files.get(REMOVED) == after.files.get(REMOVED)


@dataclass(frozen=True)
class Layer:
    index: Index
    factors: NgramTable
    pairs: Corrections
    # Factors for each of the model's sequence models.
    sequences: Mapping[Units, NgramTable]

    @classmethod
    def all_in(cls, folder: Folder) -> list[Self]:
        return [
            cls(
                Index.load(folder.file(role(number, "index"))),
                NgramTable.load(folder.file(role(number, "lm"))),
                Corrections.load(folder.file(role(number, "pairs"))),
                sequence_models(folder, role(number, "")),
            )
            for number in layer_numbers(folder)
        ]

    def inner_words(self) -> list[str]:
        """The target words that stand after the first of a line."""
        text = self.index.texts[1]
        inner = text.words[1:][text.words[:-1] >= FIRST_WORD]
        return [text.vocabulary[word] for word in {*inner.tolist()}]

    @property
    def words(self) -> int:
        return len(self.index.arrays["target_words"])


def with_layers(system: System, layers: Sequence[Layer]) -> System:
    """A trained model's system, with these layers in place of any that it had."""
    trained, *others = (grammar for grammar in system.grammars if _RULE not in grammar.counts)
    counts = (*trained.counts, _RULE)
    grammars = [
        replace(trained, rules=layer.index.rules, counts=counts, index=layer.index)
        for layer in layers
    ]
    # A sequence model's factors share its name, so only the first of each name is a trained one.
    names = [lm.name for lm in system.lms]
    lms = [system.lms[names.index(name)] for name in dict.fromkeys(names) if name != "UpdateLM"]
    # The factors multiply the word models' probabilities, so they start with those models' weight.
    share = sum(system.weights.get(lm.name, 0) for lm in lms if lm.name.startswith("LanguageModel"))
    for layer in layers:
        lms.append(Lm(layer.factors, "UpdateLM", None))
        lms += [Lm(lm, SEQUENCES[u], None, units=u) for u, lm in layer.sequences.items()]
    weights = {UPDATE_RULE: _RULE_WEIGHT, "UpdateLM": share, **system.weights}

    def is_taught(word: str) -> bool:
        """A taught word is never copied, even if a copy would score more than its rule."""
        is_new = not any(g.rules.names.source_words.find(word) for g in (trained, *others))
        return is_new and any(grammar.rules.covers([word]) for grammar in grammars)

    copying = replace(system.pass_through or PassThrough(), is_exempt=is_taught)
    every = [trained, *others, *grammars]
    return replace(system, grammars=every, lms=lms, weights=weights, pass_through=copying)
