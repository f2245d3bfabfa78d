"""The steps from a line of text to its translations, in order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from os import urandom
from typing import Any, Self

from chiasm._translate.constrained_search import constrained_search
from chiasm._translate.constraints import cut_at_constraints, find_constraints
from chiasm._translate.memory import Memory, headed_by
from chiasm._translate.search import Reranker, Search
from chiasm._translate.sentences import best_joined, split_sentences
from chiasm._translate.translation import Candidate, Translation, no_translation
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Side
from chiasm.decoder.lattice import Lattice, split_compounds
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import MAX_NBEST, System
from chiasm.formats.glossary import Glossary
from chiasm.text.preprocessor import PartsOf, Preprocessor, unsplit

Source = str | Lattice | Segment

MAX_LINE_WORDS = 20_000
MAX_LINE_CHARACTERS = 1_000_000

_SYSTEM_OPTIONS = "weights", "pop_limit", "cycle_depth", "rule_features"


@dataclass(frozen=True)
class Description:
    """How another process opens a pipeline, whose memory-mapped files cannot be pickled.

    A process keeps the last pipeline that it opened, and with it the rules that it has extracted.
    """

    opener: Callable[[], "Pipeline"] = field(compare=False)
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)
    identity: bytes = field(default_factory=lambda: urandom(16))

    def open(self) -> "Pipeline":
        return replace(_opened(self).with_options(**self.options), description=self)


@lru_cache(maxsize=1)
def _opened(description: Description) -> "Pipeline":
    return description.opener()


@dataclass(frozen=True)
class Pipeline:
    """The parts of a `Translator`. It is immutable, and threads share it."""

    search: Search
    source: Preprocessor = field(default_factory=Preprocessor)
    target: Preprocessor = field(default_factory=Preprocessor)
    parts_of: PartsOf = unsplit
    glossary: Glossary | None = None
    memory: Memory = field(default_factory=Memory)
    postprocess: Callable[[Translation], Translation] = lambda translation: translation
    description: Description | None = None

    def nbest(self, source: Source, k: int, unique: bool = False) -> list[Translation]:
        """The `k` best translations. A stored translation comes first, whatever its score."""
        if not 1 <= k <= MAX_NBEST:
            raise InputError(f"An n-best list holds 1 to {MAX_NBEST:,} translations, not {k}.")
        unique = unique or self.search.always_unique
        line = self._constrained(self.analyse(source))
        if line.is_empty and line.target is None:
            return [Translation("")]
        lists = []
        for sentence in self._split(line):
            match = self.memory.find(sentence, self.target)
            found = [] if match and k == 1 else self._searched(sentence, k, unique)
            rendered = [self.postprocess(candidate.render(self.target)) for candidate in found]
            lists.append(headed_by(match, rendered, k, unique))
        if len(lists) == 1:
            return lists[0]
        joined = best_joined(lists, k, unique, self.target.language)
        return headed_by(self.memory.find(line, self.target), joined, k, unique)

    def translate(self, source: Source) -> Translation:
        return next(iter(self.nbest(source, 1)), no_translation())

    def read(self, line: str, is_lattice: bool = False) -> Segment:
        return self.analyse(Lattice.from_plf(line) if is_lattice else line)

    def analyse(self, source: Source) -> Segment:
        """Tokenises, truecases and splits compounds. A segment has been analysed already."""
        if isinstance(source, Segment):
            return source
        if isinstance(source, Lattice):
            (segment := Segment(split_compounds(source, self.parts_of))).require_whole()
            return segment
        require_short_line(source)
        if len(spans := self.source.tokenize(source)) > MAX_LINE_WORDS:
            raise InputError(
                f"The line has {len(spans):,} words. Split it below {MAX_LINE_WORDS:,}."
            )
        return Segment(self.source.analyse(source, self.parts_of, spans))

    def pair(self, source: Source, target: str | Lattice) -> Segment:
        wanted = target if isinstance(target, Lattice) else Lattice.of(self.target.words(target))
        (pair := replace(self.analyse(source), target=wanted)).require_whole()
        return pair

    def preprocessor(self, side: Side) -> Preprocessor:
        return {"source": self.source, "target": self.target}[side]

    def parts(self, line: str) -> list[str]:
        """The words that the grammar sees of a line."""
        return self.source.analyse(line, self.parts_of).parts

    def _constrained(self, line: Segment) -> Segment:
        if self.glossary and not (line.sentence or line.is_empty):
            raise InputError("A glossary applies to text, not to a lattice. Leave one of them out.")
        if not (line.sentence and self._has_constraints(line)):
            return line
        found = find_constraints(line.sentence, self.source.is_prose, self.glossary, self.target)
        return replace(line, source=replace(line.sentence, constraints=found))

    def _has_constraints(self, line: Segment) -> bool:
        return line.target is None and (self.source.is_prose or self.glossary is not None)

    def _split(self, line: Segment) -> Sequence[Segment]:
        if not (line.sentence and self.source.is_prose) or line.target:
            return [line]
        sentences = split_sentences(line.sentence, self.source, self.parts_of)
        return [replace(line, source=sentence) for sentence in sentences]

    def _searched(self, segment: Segment, k: int, unique: bool) -> Sequence[Candidate]:
        if not (segment.sentence and self._has_constraints(segment)):
            return self.search.best(segment, k, unique)
        sentence = cut_at_constraints(segment.sentence, self.source, self.parts_of)
        return constrained_search(self.search, segment, sentence, self.target, k, unique)

    @property
    def system(self) -> System:
        return self.search.decoder.system

    def with_options(self, **options: Any) -> Self:
        """Takes the options of `Translator.with_options`. Weights replace all earlier ones."""
        changes = {name: options[name] for name in _SYSTEM_OPTIONS if name in options}
        search = replace(
            self.search,
            decoder=Decoder(replace(self.system, **changes)),
            mbr=options.get("mbr", self.search.mbr),
        )
        if function := options.get("reranker"):
            search = replace(search, reranker=Reranker(function, self.target))
        return replace(self, search=search, glossary=options.get("glossary", self.glossary))

    def described(self) -> Description:
        """The description of its files, with the options that it has been given since."""
        assert self.description
        options = {name: getattr(self.system, name) for name in _SYSTEM_OPTIONS}
        reranker = self.search.reranker and self.search.reranker.function
        options |= {"mbr": self.search.mbr, "reranker": reranker, "glossary": self.glossary}
        return replace(self.description, options=options)

    def __reduce__(self) -> tuple[Any, ...]:
        return Description.open, (self.described(),)


def require_short_line(line: str) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(
            f"The line has {len(line):,} characters. Split it below {MAX_LINE_CHARACTERS:,}."
        )
