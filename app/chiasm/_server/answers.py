"""Answers the requests. An answer depends on its request alone; the caches only save time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from chiasm._api.pictures import draw_grid, draw_tree
from chiasm._api.translator import Translator
from chiasm._explain.explaining import require_short
from chiasm._explain.phrases import read_phrase
from chiasm._explain.provenance import provenance
from chiasm._explain.rivals import rivals
from chiasm._explain.word_scores import sentences_in
from chiasm._server import requests, shapes
from chiasm._server.shapes import Json
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.segment import Segment
from chiasm.view.features import meaning

_PICTURES = {"trees": draw_tree, "grid": draw_grid}
_RIVALS = 6
_UNWEIGHTED = "Correction", "ExactMatch", "Pinned"


class Answers:
    def __init__(self, translator: Translator) -> None:
        self._base = translator
        # Each click on the page asks about the same sentence and weights again.
        self._adjusted = lru_cache(4)(self._adjust)
        self._listed = lru_cache(8)(_nbest)
        self._forest = lru_cache(2)(_forest)

    def system(self) -> Json:
        return {
            "weights": self._base.weights,
            "meanings": {name: meaning(name) for name in (*self._base.weights, *_UNWEIGHTED)},
            "pop_limit": self._base._pipeline.system.pop_limit,
            "rescores": bool(self._base._pipeline.search.stored),
            "limits": requests.LIMITS,
        }

    def translate(self, asked: requests.Translate) -> Json:
        listed = self._translations(asked, None)
        return {"translations": [found.to_json() for found in listed]}

    def inspect(self, asked: requests.Inspect) -> Json:
        listed, pipeline = (
            self._translations(asked, asked.wanted),
            self._translator(asked)._pipeline,
        )
        chosen = _chosen(listed, asked.rank) if listed else Translation("")
        system, root = pipeline.system, chosen.derivation
        return {
            "translations": shapes.alternatives(listed),
            "alternatives": shapes.alternatives(self._translations(asked, None)),
            "weights": system.weights,
            "splits": shapes.splits(chosen._source),
            "target_splits": shapes.splits(chosen._target),
            "markup": shapes.markup(pipeline.analyse(asked.text).markup, chosen._markup),
            "svg": _PICTURES[asked.picture](root).render() if root else None,
            "links": root.links() if root else [],
            "nodes": [shapes.node(share) for share in shapes.shares(system, root)] if root else [],
            "language_models": shapes.language_models(system, root) if root else [],
        }

    def node(self, asked: requests.Node) -> Json:
        translator = self._translator(asked)
        system = translator._pipeline.system
        root = _chosen(self._translations(asked, asked.wanted), asked.rank).derivation
        shares = {s.node.number: s for s in shapes.shares(system, root)} if root else {}
        if not root or asked.node not in shares:
            raise InputError(f"The picture has no node {asked.node}. /api/inspect lists them.")
        step, features = shares[asked.node].step, shares[asked.node].features
        entry = shapes.entry(provenance(system, step.rule, features, asked.examples))
        return entry | self._rivals(translator, root, step)

    def explain(self, asked: requests.Explain) -> Json:
        return self._translator(asked).explain(asked.text, asked.wanted).to_json()

    def lookup(self, asked: requests.Lookup) -> Json:
        translator = self._translator(asked)
        found = translator.lookup(asked.phrase, examples=asked.examples)
        reading = read_phrase(translator._pipeline, asked.phrase)
        return {
            "sought": str(reading),
            "recased": reading.is_recased,
            "rules": list(map(shapes.entry, found[asked.start :][: asked.k])),
            "total": len(found),
        }

    def _rivals(self, own: Translator, root: Derivation, step: Derivation) -> Json:
        """Searches the node's own sentence, since a paragraph's sentences have a forest each."""
        for sentence in sentences_in(root):
            if any(node is step for node in sentence.walk()):
                (start, end), offset = step.span, sentence.span[0]
                forest = self._forest(own, (*sentence._as_stored().words("source"),))
                chosen = replace(step._as_stored(), span=(start - offset, end - offset))
                found, best = rivals(forest, chosen, _RIVALS), forest.viterbi()
                return {
                    "rivals": [shapes.rival(r, own.detokenize(r.words)) for r in found],
                    "rivals_from": own.detokenize(best.words) if best else None,
                }
        return {"rivals": [], "rivals_from": None}

    def _translations(self, asked: requests.Translate, wanted: str | None) -> list[Translation]:
        return self._listed(self._translator(asked), asked.text, wanted, asked.k, asked.unique)

    def _translator(self, asked: requests.Request) -> Translator:
        if strange := asked.weights.keys() - self._base.weights.keys():
            raise InputError(f"The system has no weight {min(strange)}. /api/system lists them.")
        if not asked.weights and asked.pop_limit is None:
            return self._base
        return self._adjusted(frozenset(asked.weights.items()), asked.pop_limit)

    def _adjust(self, weights: frozenset[tuple[str, float]], pop_limit: int | None) -> Translator:
        return self._base.with_options(weights=dict(weights), pop_limit=pop_limit)


def _nbest(
    translator: Translator, text: str, wanted: str | None, k: int, unique: bool
) -> list[Translation]:
    segment = translator._pipeline.analyse(text)
    if (length := segment.lattice.longest_path()) > (most := requests.MAX_REQUEST_WORDS):
        raise InputError(f"The text has {length:,} words. Send up to {most} at once.")
    if wanted is not None:
        require_short(segment := translator._pipeline.pair(text, wanted))
    return translator.nbest(segment, k, unique=unique)


def _forest(translator: Translator, words: Sequence[str]) -> Forest:
    """The words are a derivation's, so they must not be split again."""
    return translator.forest(Segment.of(words), with_lm=True)


def _chosen(listed: list[Translation], rank: int) -> Translation:
    if rank >= len(listed):
        raise InputError(f"There is no rank {rank}: the list holds {len(listed)}, counted from 0.")
    return listed[rank]
