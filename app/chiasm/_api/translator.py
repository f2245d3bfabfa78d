"""The public face of a translation system.

What translating does not need is imported by the method that does, so that it starts sooner.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chiasm._translate.pipeline import Engine, Source
from chiasm._translate.search import Reranker
from chiasm._translate.translation import Translation
from chiasm.base.errors import require_list
from chiasm.base.files import StrPath, listed
from chiasm.base.portable import Once, Portable
from chiasm.base.work import map_in_order, working
from chiasm.decoder.derivation import Derivation, Side
from chiasm.decoder.from_files import system_from_files
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment, require_short_line
from chiasm.decoder.system import RuleFeatures
from chiasm.formats.glossary import Glossary
from chiasm.grammar.table import SyntaxName
from chiasm.lm.models import Backend

if TYPE_CHECKING:
    from chiasm._explain.explanation import Explanation
    from chiasm._explain.provenance import Provenance
    from chiasm.decoder.forest.forest import Forest
    from chiasm.decoder.forest.pairs import Parse

Weights = StrPath | Mapping[str, float] | None

_SEARCH_OPTIONS = "weights", "pop_limit", "cycle_depth", "rule_features"


class Translator:
    """Get one from `train`, `load`, `from_grammar` or `from_config`. Immutable, thread-safe."""

    # How a cluster's worker opens the same files.
    _origin: Once["Translator"]
    # The files that its configuration has named so far. No output may replace them.
    _named_files: Sequence[Path] = ()

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __reduce__(self) -> tuple[Any, ...]:
        """The way to open its files, and the options that it has been given since."""
        engine = self._engine
        options = {name: getattr(engine.system, name) for name in _SEARCH_OPTIONS}
        return _reopened, (self._origin, options | vars(engine.ranking), engine.control.glossary)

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

        A grammar with rules for the goal is used as it is. Any other gets glue, pass-through rules
        and a span limit of 10. `max_span=0` lifts the limit.
        """

        def opened(
            grammars: Sequence[StrPath], lms: Sequence[StrPath], weights: Weights
        ) -> Translator:
            system = system_from_files(
                grammars,
                weights,
                lms,
                goal=goal,
                glue=glue,
                pass_through=pass_through,
                max_span=max_span,
                table_limit=table_limit,
                grammar_format=grammar_format,
                lm_backend=lm_backend,
            )
            return Translator(Engine(Decoder(system)))

        translator = opened(listed(grammar), listed(lm), weights)
        grammars, lms = ([Path(f).absolute() for f in listed(files)] for files in (grammar, lm))
        translator._origin = Once(partial(opened, grammars, lms, translator.weights))
        return translator

    @staticmethod
    def from_config(
        path: StrPath,
        weights: Weights = None,
        *,
        lm_backend: Backend | None = None,
    ) -> "Translator":
        """The system of a cdec.ini, joshua.config or moses.ini, scored as that decoder scores."""
        from chiasm._compat.config import open_config

        peer = open_config(path, weights, lm_backend)
        given = weights if isinstance(weights, Mapping | None) else Path(weights).absolute()
        peer._origin = Once(partial(open_config, Path(path).absolute(), given, lm_backend))
        return peer

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._engine.system.weights)

    def with_options(
        self,
        *,
        weights: Mapping[str, float] | None = None,
        pop_limit: int | None = None,
        cycle_depth: int | None = None,
        mbr: bool | None = None,
        rule_features: RuleFeatures | None = None,
        reranker: Reranker | None = None,
        glossary: StrPath | Mapping[str, str | None] | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """A copy with these changes. Features that `weights` leaves out keep their weights.

        `rule_features` gives more features for a rule, and `reranker` for each translation in a
        list of the 100 best. Both must always give the same answer to the same question.
        `glossary` gives terms their translations; one with None is left as it is. If it is a
        file, `encoding` is that file's.
        """
        search = _given(pop_limit=pop_limit, cycle_depth=cycle_depth, rule_features=rule_features)
        engine = self._engine.with_system(weights={**self.weights, **(weights or {})}, **search)
        ranking = replace(engine.ranking, **_given(reranker=reranker, mbr=mbr))
        languages = engine.source.language, engine.target.language
        terms = (
            engine.control.glossary
            if glossary is None
            else Glossary.of(glossary, languages, encoding)
        )
        return self._with(
            replace(engine, ranking=ranking, control=replace(engine.control, glossary=terms))
        )

    def tokenize(self, line: str, *, side: Side = "source") -> list[str]:
        """The tokens, which links count. A model may split the source's further."""
        require_short_line(line)
        return {"source": self._engine.source, "target": self._engine.target}[side].tokens(line)

    def detokenize(self, words: Sequence[str], *, side: Side = "target") -> str:
        """Running text from tokens."""
        return {"source": self._engine.source, "target": self._engine.target}[side].text(words)

    def read(self, line: str) -> Source:
        """A source from a line with the markup of a configuration's decoder.

        That is `<seg>`, a lattice or `source ||| target`. A `<seg>` tag can name files to open.
        """
        return self._read(line, False)

    def translate(self, source: Source) -> Translation:
        found = self.nbest(source, 1)
        return found[0] if found else Translation("", -math.inf)

    def translate_all(
        self, sources: Iterable[Source], *, threads: int | None = None, scheduler: str | None = None
    ) -> Iterator[Translation]:
        """In order, each as soon as it is ready. On all cores, or on a Dask `scheduler`."""
        require_list("sources", sources)

        def translations() -> Iterator[Translation]:
            with working(threads, scheduler) as workers:
                yield from map_in_order(self.translate, sources, workers)

        return translations()

    def nbest(self, source: Source, k: int, *, unique: bool = False) -> list[Translation]:
        """The best derivations, or with `unique` the best one of each of the best strings.

        Neural features, a reranker and MBR rank strings, so their lists are always unique.
        """
        return self._engine.nbest(self._engine.segment(source), k, unique)

    def forest(self, source: Source, *, with_lm: bool = False) -> "Forest":
        """Every derivation; or with the language model's scores, those that cube pruning keeps."""
        from chiasm.decoder.forest.arrays import ForestArrays
        from chiasm.decoder.forest.forest import Forest

        decoder, segment = self._engine.decoder, self._engine.segment(source)
        segment.require_whole()
        graph = decoder.search(segment).unroll(0) if with_lm else decoder.parse(segment)
        return Forest(ForestArrays.of(graph))

    def parse(self, source: Source, target: str | Lattice, *, with_lm: bool = False) -> "Parse":
        """Every derivation that yields both sides."""
        from chiasm.decoder.forest.pairs import Parse

        decoder, pair = self._engine.decoder, self._engine.pair(source, target)
        return Parse._of(decoder.search(pair) if with_lm else decoder.parse(pair), pair)

    def explain(self, source: Source, wanted: str) -> "Explanation":
        """Why `translate` does not give `wanted`."""
        from chiasm._explain.explaining import explain

        return explain(self._engine, source, wanted, self.translate)

    def lookup(self, phrase: str, *, examples: int = 3) -> "list[Provenance]":
        """The rules for a source phrase, the commonest first. `[X]` in it is a gap."""
        from chiasm._explain.provenance import look_up

        return look_up(self._engine, phrase, examples)

    def trace(self, derivation: Derivation, *, examples: int = 3) -> "list[Provenance]":
        """Each rule of `derivation.walk()`, with the language model's scores of its own words."""
        from chiasm._explain.provenance import trace

        return trace(self._engine.system, derivation, examples)

    def tune(
        self,
        sources: Sequence[Source],
        references: Sequence[Sequence[str]],
        *,
        seed: int = 0,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> Self:
        """A copy whose weights give better BLEU. `references` is shaped as for `evaluate`."""
        from chiasm._translate.tuning import require_references, tuned_weights

        require_list("sources", sources)
        require_references(sources, references)
        engine = Portable(lambda: self._engine)
        with working(threads, scheduler) as workers:
            weights = tuned_weights(engine, sources, references, seed, workers)
        return self.with_options(weights=weights)

    def _read(self, line: str, is_lattice: bool) -> Segment:
        return self._engine.segment(Lattice.from_plf(line) if is_lattice else line)

    def _with(self, engine: Engine) -> Self:
        """A copy. `copy.copy` would go by `__reduce__`, and open the files again."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), _engine=engine)
        return changed


def _reopened(
    origin: Once[Translator], options: dict[str, Any], glossary: Glossary | None
) -> Translator:
    translator = origin().with_options(**options)
    engine = translator._engine
    return translator._with(replace(engine, control=replace(engine.control, glossary=glossary)))


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
