"""Answers the requests. An answer depends on its request alone; the caches only save time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import get_args

from chiasm._api.model import Model
from chiasm._api.pictures import draw_grid, draw_tree
from chiasm._api.translator import Translator
from chiasm._explain.analysis import analysis
from chiasm._explain.explaining import unmasked, wanting
from chiasm._explain.phrases import read_phrase
from chiasm._explain.provenance import Provenance, provenance
from chiasm._explain.remedies.terms import with_terms
from chiasm._explain.remedies.trial import Trial
from chiasm._explain.remedy import Kind
from chiasm._explain.rivals import listed_rivals, rivals, with_placeholders
from chiasm._explain.stored import gap, search_best, stored_pairs
from chiasm._explain.word_scores import sentences_in
from chiasm._model.written import WrittenPairs
from chiasm._server import requests, shapes
from chiasm._server.shapes import Json
from chiasm._translate.completion.completer import uncovered
from chiasm._translate.rescorers import list_size
from chiasm._translate.translation import Translation
from chiasm.base.cancelling import cancellable_map
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import SIDES, Derivation
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.segment import Segment
from chiasm.eval.references import by_sentence
from chiasm.formats.parallel_text import Pair
from chiasm.formats.tmx import tmx_of
from chiasm.text.sentence import PLACEHOLDER
from chiasm.view.features import meaning

_PICTURES = {"trees": draw_tree, "grid": draw_grid}
_RIVALS = 6
# The kinds of remedy that a model's folder can hold.
_SAVED = "remove", "weight", "correction"
_UNWEIGHTED = "Correction", "ExactMatch", "Pinned"


class Answers:
    def __init__(self, translator: Translator) -> None:
        self._base = translator
        self._written = WrittenPairs(translator._folder) if isinstance(translator, Model) else None
        # Each click on the page asks about the same sentence and weights again.
        self._adjusted = lru_cache(4)(self._adjust)
        self._listed = lru_cache(8)(_nbest)
        self._forest = lru_cache(2)(_forest)
        self._adviser = lru_cache(2)(lambda own: own._adviser())
        self._search_best = lru_cache(2)(self._best_of_search)

    def system(self) -> Json:
        return {
            "weights": self._base.weights,
            "meanings": {name: meaning(name) for name in (*self._base.weights, *_UNWEIGHTED)},
            "pop_limit": self._base._pipeline.system.pop_limit,
            "rescores": bool(list_size(self._base._pipeline.search)),
            "model": str(self._base.path) if isinstance(self._base, Model) else None,
            "has_dev": bool(self._adviser(self._base).dev),
            "limits": requests.LIMITS,
        }

    def translate(self, asked: requests.Translate) -> Json:
        listed = self._translations(asked, None)
        return {"translations": [found.to_json() for found in listed]}

    def complete(self, asked: requests.Complete) -> Json:
        _require_short_text(translator := self._translator(asked), asked.source)
        found = translator.complete(asked.source, asked.prefix)
        text, spans = uncovered(found)
        return found.to_json() | {"source": text or asked.source, "uncovered": spans}

    def tmx(self, asked: requests.Tmx) -> Json:
        return {"tmx": tmx_of((Pair(*pair) for pair in asked.pairs), self._base.languages).decode()}

    def inspect(self, asked: requests.Inspect) -> Json:
        listed = self._translations(asked, asked.wanted)
        pipeline = (translator := self._translator(asked))._pipeline
        best = self._search_best(translator, asked.text, asked.k, asked.unique)
        entries = stored_pairs(pipeline, asked.text, _chosen(listed, asked.rank)) if listed else ()
        chosen = _chosen(listed, asked.rank) if listed else Translation("")
        system, root = pipeline.system, chosen.derivation
        return {
            "translations": shapes.alternatives(listed, best),
            "alternatives": shapes.alternatives(self._translations(asked, None), best),
            "stored": [e and {"source": e.source, "target": e.target} for e in entries],
            "weights": system.weights,
            "splits": shapes.splits(chosen._source),
            "target_splits": shapes.splits(chosen._target),
            "markup": shapes.markup(pipeline.analyse(asked.text).markup, chosen._markup),
            "svg": _PICTURES[asked.picture](root).render() if root else None,
            "source_length": len(root.words("source")) if root else 0,
            "links": root.links() if root else [],
            "nodes": [shapes.node(share) for share in shapes.shares(system, chosen)],
            "language_models": shapes.language_models(system, root) if root else [],
        }

    def node(self, asked: requests.Node) -> Json:
        translator = self._translator(asked)
        system = translator._pipeline.system
        chosen = _chosen(self._translations(asked, asked.wanted), asked.rank)
        shares = {s.node.number: s for s in shapes.shares(system, chosen)}
        if not (root := chosen.derivation) or asked.node not in shares:
            raise InputError(f"The picture has no node {asked.node}. /api/inspect lists them.")
        step, features = shares[asked.node].step, shares[asked.node].features
        entry = self._entry(provenance(system, step.rule, features, asked.examples))
        return entry | self._rivals(translator, asked, root, step)

    def explain(self, asked: requests.Explain) -> Json:
        return self._translator(asked).explain(asked.text, asked.wanted).to_json()

    def remedies(self, asked: requests.Explain) -> Json:
        """A model saves none of a request's settings, so what it can save is tried without them."""
        own, pair = self._translator(asked), (asked.text, asked.wanted)
        saved = self._base if isinstance(self._base, Model) else own
        found = {t: self._adviser(t).remedies(t.explain(*pair), *pair) for t in {own, saved}}
        mixed = [r for t in found for r in found[t] if t is (saved if r.kind in _SAVED else own)]
        mixed.sort(key=lambda remedy: get_args(Kind).index(remedy.kind))
        return {"remedies": [remedy.to_json() for remedy in mixed]}

    def effect(self, asked: requests.Effect) -> Json:
        translator, sources = self._translator(asked), [line.source for line in asked.lines]
        requests.require_known(asked.change.weights, translator.weights)
        for source in sources:
            _require_short_text(translator, source)
        references = list(zip_longest(*(line.references for line in asked.lines)))
        given = Trial(translator._pipeline, "the test set's sample", sources, references)
        change, other = asked.change.model_dump(), given if sources else None
        return {"effect": self._adviser(translator).effect(change, None, other)}

    def dev(self) -> Json:
        sources, references = self._adviser(self._base).dev or ([], [])
        lines = zip(sources, by_sentence(references), strict=True)
        return {"lines": [{"source": f, "references": wanted or [""]} for f, wanted in lines]}

    def analyse(self, asked: requests.Analyse) -> Json:
        translator = self._translator(asked)

        def analysed(line: requests.TestLine) -> Json:
            try:
                _require_short_text(translator, line.source)
                return analysis(translator._pipeline, line.source, line.references, self._written)
            except InputError as error:
                return {"error": str(error)}

        return {"lines": list(cancellable_map(analysed, asked.lines, None))}

    def lookup(self, asked: requests.Lookup) -> Json:
        translator = self._translator(asked)
        found = translator.lookup(asked.phrase, examples=asked.examples)
        found.sort(key=lambda entry: str(entry.rule).partition(" ||| ")[2] != asked.first)
        reading = read_phrase(translator._pipeline, asked.phrase)
        return {
            "sought": str(reading),
            "recased": reading.is_recased,
            "also": list(map(str, reading.others)),
            "rules": list(map(self._entry, found[asked.start :][: asked.k])),
            "total": len(found),
        }

    def _entry(self, found: Provenance) -> Json:
        """The training pairs get their own placeholders back."""
        entry, written = shapes.entry(found), self._written
        for e, shown in zip(found.examples, entry["examples"], strict=True):
            if written and PLACEHOLDER in e.source.words:
                words = e.source.words, e.target.words
                texts = (
                    written(e.corpus, e.line) if e.corpus and e.line else written.correction(*words)
                )
                for side, own, text in zip(SIDES, words, texts or (), strict=False):
                    steps = self._base._pipeline.preprocessor(side)
                    shown[side]["words"] = unmasked(own, steps.words(text))
        return entry

    def _rivals(
        self, own: Translator, asked: requests.Node, root: Derivation, step: Derivation
    ) -> Json:
        """A sentence's forest has the rivals of its nodes, unless a rescorer ranks them again."""
        search = own._pipeline.search
        sentences = (s for s in sentences_in(root) if any(node is step for node in s.walk()))
        sentence = next(sentences, step)
        if sentence is not step and not search.rescorers:
            return self._forest_rivals(own, asked.text, sentence, step)
        k = max(asked.k, _RIVALS + 1, 0 if step is root else list_size(search))
        listed = self._listed(own, asked.text, None, k, True)
        best = self._search_best(own, asked.text, k, True)
        nodes = listed_rivals((found.derivation for found in listed), step, sentence is step)
        gaps = {rank: gap(listed[rank], best) for rank in nodes}
        found = [shapes.rival(nodes[n], listed[n].text, g and -g) for n, g in gaps.items()]
        return {"rivals": found[:_RIVALS], "rivals_from": best.text}

    def _forest_rivals(
        self, own: Translator, text: str, sentence: Derivation, step: Derivation
    ) -> Json:
        def shown(words: Sequence[str]) -> str:
            return own.detokenize(unmasked(words, sentence.words("target")))

        (start, end), offset = step.span, sentence.span[0]
        forest = self._forest(own, text, offset)
        chosen = replace(step._as_stored(), span=(start - offset, end - offset))
        found, best = rivals(forest, chosen, _RIVALS), forest.viterbi()
        return {
            "rivals": [
                shapes.rival(with_placeholders(r.node, step), shown(r.words), r.loss) for r in found
            ],
            "rivals_from": shown(best.words) if best else None,
        }

    def _best_of_search(self, own: Translator, text: str, k: int, unique: bool) -> Translation:
        listed = self._listed(own, text, None, k, unique)
        return search_best(own._pipeline, text, listed[0]) if listed else Translation("")

    def _translations(self, asked: requests.Translate, wanted: str | None) -> list[Translation]:
        return self._listed(self._translator(asked), asked.text, wanted, asked.k, asked.unique)

    def _translator(self, asked: requests.Request) -> Translator:
        requests.require_known(asked.weights, self._base.weights)
        if not (asked.weights or asked.pop_limit or asked.glossary):
            return self._base
        return self._adjusted(
            (*asked.weights.items(),), asked.pop_limit, (*asked.glossary.items(),)
        )

    def _adjust(
        self,
        weights: Iterable[tuple[str, float]],
        pop_limit: int | None,
        terms: Sequence[tuple[str, str]],
    ) -> Translator:
        own = self._base.with_options(weights=dict(weights), pop_limit=pop_limit)
        return own._with(with_terms(own._pipeline, dict(terms))) if terms else own


def _require_short_text(translator: Translator, text: str) -> Segment:
    segment = translator._pipeline.analyse(text)
    if (length := segment.lattice.longest_path()) > (most := requests.MAX_REQUEST_WORDS):
        raise InputError(f"The text has {length:,} words. Send up to {most} at once.")
    return segment


def _nbest(
    translator: Translator, text: str, wanted: str | None, k: int, unique: bool
) -> list[Translation]:
    segment = _require_short_text(translator, text)
    if wanted is not None:
        segment = wanting(translator._pipeline, segment, wanted)
    return translator.nbest(segment, k, unique=unique)


def _forest(translator: Translator, text: str, start: int) -> Forest:
    """The searched forest of the sentence, or the piece of one, that starts at this word."""
    pipeline = translator._pipeline
    sentences = map(pipeline.constrained, pipeline.sentences(pipeline.prepare(text)))
    pieces = [piece for own in sentences for piece in pipeline.pieces(own)]
    starts = list(accumulate((len(piece.words) for piece in pieces), initial=0))
    return Forest._of(pipeline.search.decoder.search(pieces[starts.index(start)]).unroll(0))


def _chosen(listed: list[Translation], rank: int) -> Translation:
    if rank >= len(listed):
        raise InputError(f"There is no rank {rank}: the list holds {len(listed)}, counted from 0.")
    return listed[rank]
