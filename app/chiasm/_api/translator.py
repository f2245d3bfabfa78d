"""`Translator`, the public interface of a translation system.

What translating does not need is imported by the method that does, so that it starts sooner.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chiasm._translate.pipeline import (
    MBR,
    RERANKER,
    Description,
    Pipeline,
    Source,
    require_short_line,
)
from chiasm._translate.rescorers import (
    Features,
    RerankingFunction,
    by_expected_bleu,
    users_features,
)
from chiasm._translate.search import Rescorer, Search
from chiasm._translate.summary import Summary
from chiasm._translate.translation import Translation
from chiasm.base.errors import require_list
from chiasm.base.files import StrPath, listed, require_parallel
from chiasm.base.lazy import cached_property
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order, thread_count, working
from chiasm.decoder.derivation import Derivation, Side
from chiasm.decoder.from_files import system_from_files
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import RuleFeatures
from chiasm.formats.glossary import glossary_of
from chiasm.grammar.table import SyntaxName
from chiasm.lm.models import Backend
from chiasm.text.languages import Languages

if TYPE_CHECKING:
    from chiasm._compat.peer import Peer
    from chiasm._explain.explanation import Explanation
    from chiasm._explain.provenance import Provenance
    from chiasm._explain.remedies.adviser import Adviser
    from chiasm._translate.completion.completer import Completer
    from chiasm.decoder.forest.forest import Forest
    from chiasm.decoder.forest.pairs import Parse
    from chiasm.eval.statistics import MetricName
    from chiasm.eval.typing import TypingScore

Weights = StrPath | Mapping[str, float] | None


class Translator:
    """Get one from `train`, `load`, `from_grammar` or `from_config`. Immutable, thread-safe."""

    def __init__(self, pipeline: Pipeline, peer: "Peer | None" = None) -> None:
        self._pipeline = pipeline
        # A configuration's translator reads and prints lines as its own decoder does.
        self._peer = peer

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_description": self._pipeline.described()}
        return {
            name: value for name, value in state.items() if name not in ("_pipeline", "_completer")
        }

    @cached_property
    def _pipeline(self) -> Pipeline:
        """After unpickling, the files open on first use, since an earlier error hangs a Pool."""
        description: Description = vars(self)["_description"]
        return description.open()

    @staticmethod
    def from_grammar(
        grammar: StrPath | Sequence[StrPath],
        weights: Weights = None,
        lm: StrPath | Sequence[StrPath] = (),
        *,
        goal: str = "S",
        glue: bool | None = None,
        pass_through: bool | None = None,
        max_span: int | None = None,
        table_limit: int | None = None,
        grammar_format: SyntaxName | None = None,
        lm_backend: Backend | None = None,
    ) -> "Translator":
        """A system for tokenised text, from text or packed files.

        A grammar with rules for the goal is used as it is, unless `extract` labelled it. Any other
        gets glue, pass-through rules and a span limit of 10. `max_span=0` lifts the limit.
        """
        rules = {"goal": goal, "glue": glue, "pass_through": pass_through}
        limits = {"max_span": max_span, "table_limit": table_limit}
        readers = {"grammar_format": grammar_format, "lm_backend": lm_backend}
        opener = partial(_grammar_pipeline, **rules, **limits, **readers)
        pipeline = opener(listed(grammar), weights, listed(lm))
        grammars, lms = ([Path(f).absolute() for f in listed(files)] for files in (grammar, lm))
        description = Description(partial(opener, grammars, dict(pipeline.system.weights), lms))
        return Translator(replace(pipeline, description=description))

    @staticmethod
    def from_config(
        path: StrPath,
        weights: Weights = None,
        *,
        lm_backend: Backend | None = None,
    ) -> "Translator":
        """The system of a cdec.ini, joshua.config or moses.ini, scored as that decoder scores."""
        from chiasm._compat.config import open_config

        return Translator(*open_config(path, weights, lm_backend))

    @property
    def languages(self) -> Languages:
        """The codes of the source and the target. Either is None if it is not known."""
        return self._pipeline.source.language, self._pipeline.target.language

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._pipeline.system.weights)

    def with_options(
        self,
        *,
        weights: Mapping[str, float] | None = None,
        pop_limit: int | None = None,
        cycle_depth: int | None = None,
        mbr: bool | None = None,
        rule_features: RuleFeatures | None = None,
        reranker: RerankingFunction | None = None,
        glossary: StrPath | Mapping[str, str | Sequence[str] | None] | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """A copy with these changes. Features that `weights` leaves out keep their weights.

        `rule_features` gives more features for a rule, and `reranker` for each translation in a
        list of at least the 100 best. Both must always give the same answer to the same question.
        `glossary` gives each term a translation, a list of forms to choose from, or None to leave
        it as it is. If it is a table's file, `encoding` is that file's.
        """
        rescorers: dict[str, Rescorer | None] = {}
        if reranker:
            rescorers[RERANKER] = Features(partial(users_features, reranker))
        if mbr is not None:
            rescorers[MBR] = by_expected_bleu if mbr else None
        options: dict[str, Any] = {
            "weights": {**self.weights, **(weights or {})},
            "pop_limit": pop_limit,
            "cycle_depth": cycle_depth,
            "rescorers": rescorers,
            "rule_features": rule_features,
        }
        given = {name: value for name, value in options.items() if value is not None}
        if glossary is not None:
            given["glossary"] = glossary_of(glossary, self.languages, encoding)
        return self._with(self._pipeline.with_options(**given))

    def tokenize(self, line: str, *, side: Side = "source", parts: bool = False) -> list[str]:
        """The tokens, which links count; or the `parts` into which a model splits the source's."""
        require_short_line(line)
        if parts and side == "source":
            return self._pipeline.parts(line)
        return self._pipeline.preprocessor(side).reversible(line)

    def detokenize(self, words: Sequence[str], *, side: Side = "target") -> str:
        """Running text from tokens."""
        return self._pipeline.preprocessor(side).restore(words)

    def read(self, line: str, *, lattice: bool = False) -> Segment:
        """Reads a line of a file: PLF if it is a `lattice`, or a configuration's own markup.

        That is `<seg>`, a lattice or `source ||| target`. A `<seg>` tag can name files to open.
        """
        read = partial(self._peer.read, self._pipeline) if self._peer else self._pipeline.read
        return read(line, lattice)

    def translate(self, source: Source) -> Translation:
        return self._pipeline.assessed(source)

    def complete(self, source: str, prefix: str) -> Translation:
        """The best translation whose text starts with `prefix`. After a space, a word is whole.

        The last few sources stay parsed, so call it at every keystroke.
        """
        return self._pipeline.assessor(self._completer(source, prefix))

    @cached_property
    def _completer(self) -> "Completer":
        from chiasm._translate.completion.completer import Completer

        return Completer(self._pipeline)

    def evaluate_typing(
        self, sources: Sequence[str], references: Sequence[str], *, threads: int | None = None
    ) -> "TypingScore":
        """Simulates a translator who types the references with the help of `complete`."""
        from chiasm._translate.completion.completer import MOST_FORESTS
        from chiasm.eval.typing import TypingScore, typed

        require_list("sources", sources)
        require_list("references", references)
        require_parallel(("`sources`", sources), ("`references`", references))
        completer, tokenize = self._completer, self._pipeline.target.tokenize

        def score(pair: tuple[str, str]) -> TypingScore:
            return typed(pair[1].strip(), lambda prefix: completer(pair[0], prefix).text, tokenize)

        scores = map_in_order(
            score, zip(sources, references, strict=True), min(thread_count(threads), MOST_FORESTS)
        )
        return TypingScore._total(progress(scores, "Typing", len(sources)))

    def translate_all(
        self, sources: Iterable[Source], *, threads: int | None = None, scheduler: str | None = None
    ) -> Iterator[Translation]:
        """Yields the translations in order. It works on all cores, or on a Dask `scheduler`."""
        require_list("sources", sources)

        def translations() -> Iterator[Translation]:
            with working(threads, scheduler) as workers:
                yield from map_in_order(self._pipeline.assessed, sources, workers)

        return translations()

    def translate_file(
        self,
        path: StrPath,
        output: StrPath,
        *,
        format: str | None = None,
        min_confidence: float = 0,
        redo_drafts: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> Summary:
        """Translates a document, and keeps all that is not its text.

        `format` is one of `--input-format`'s, such as po or html. By default the file's ending says
        which. A text under `min_confidence` is left untranslated. If a file of keys exists at
        `output`, only its missing keys are filled. `redo_drafts` replaces the unedited drafts too.
        """
        from chiasm._translate.documents import translate_document
        from chiasm.formats.documents import document

        source = document.Source(path, encoding, self.languages[1], output, redo_drafts)
        with working(threads, scheduler) as workers:
            return translate_document(self._pipeline, source, format, workers, min_confidence)

    def nbest(self, source: Source, k: int, *, unique: bool = False) -> list[Translation]:
        """The best derivations, or with `unique` the best one of each of the best strings.

        Neural features, a reranker and MBR rank strings, so their lists are always unique.
        """
        return list(map(self._pipeline.assessor, self._pipeline.nbest(source, k, unique)))

    def forest(self, source: Source, *, with_lm: bool = False) -> "Forest":
        """Every derivation; or with the language model's scores, those that cube pruning keeps."""
        from chiasm.decoder.forest.forest import Forest

        decoder, segment = self._pipeline.search.decoder, self._pipeline.prepare(source)
        segment = self._pipeline.constrained(segment)
        segment.require_whole()
        graph = decoder.search(segment).unroll(0) if with_lm else decoder.parse(segment)
        return Forest._of(graph)

    def parse(self, source: Source, target: str | Lattice, *, with_lm: bool = False) -> "Parse":
        """Every derivation that yields both sides."""
        from chiasm.decoder.forest.pairs import Parse

        decoder, pair = self._pipeline.search.decoder, self._pipeline.pair(source, target)
        return Parse._of(decoder.search(pair) if with_lm else decoder.parse(pair), pair)

    def explain(
        self, source: Source, wanted: str, *, remedies: bool = False, threads: int | None = None
    ) -> "Explanation":
        """Diagnoses why `translate` does not give `wanted`, and with `remedies` what would.

        Remedies take seconds, since some are tried on the development set, by `threads`.
        """
        from chiasm._explain.explaining import explain

        why = explain(self._pipeline, source, wanted)
        return self._adviser().advised(why, source, wanted, threads) if remedies else why

    def lookup(self, phrase: str, *, examples: int = 3) -> "list[Provenance]":
        """The rules for a source phrase, the commonest first. `[X]` in it is a gap."""
        from chiasm._explain.provenance import look_up

        return look_up(self._pipeline, phrase, examples)

    def trace(self, derivation: Derivation, *, examples: int = 3) -> "list[Provenance]":
        """Each rule of `derivation.walk()`, with the language model's scores of its own words."""
        from chiasm._explain.provenance import trace

        return trace(self._pipeline.system, derivation, examples)

    def tune(
        self,
        sources: Sequence[Source],
        references: Sequence[Sequence[str]],
        *,
        metric: "MetricName | None" = None,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> Self:
        """A copy whose weights give a better score. `references` is shaped as for `evaluate`.

        `metric` is bleu, chrf, chrf++ or exact; by default, the one that the model was tuned for.
        """
        from chiasm._translate.tuning import tuned
        from chiasm.eval.references import (
            require_references,
            warn_of_drifting_references,
        )

        require_list("sources", sources)
        require_references(sources, references)
        segments = list(map(self._pipeline.analyse, sources))
        if len(lines := [s.sentence.text for s in segments if s.sentence]) == len(segments):
            warn_of_drifting_references(lines, "the sources", references)
        with working(threads, scheduler) as workers:
            chosen = metric or self._pipeline.metric
            return self._with(tuned(self._pipeline, segments, references, chosen, workers)[0])

    def _adviser(self) -> "Adviser":
        from chiasm._explain.remedies.adviser import Adviser

        return Adviser(self._pipeline)

    def _with(self, pipeline: Pipeline) -> Self:
        changed = copy(self)
        changed._pipeline = pipeline
        vars(changed).pop("_completer", None)
        return changed


def _grammar_pipeline(*files: Any, **options: Any) -> Pipeline:
    return Pipeline(Search(Decoder(system_from_files(*files, **options))))
