"""The steps from a line of text to its translations, in order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from os import urandom
from typing import Any, Self

from chiasm._translate.agreement import DEPTH, Agreement
from chiasm._translate.confidence import DEFAULTS, Assessor, Coefficients
from chiasm._translate.constraints import (
    constrained,
    cut_at,
    find_constraints,
    may_be_form,
    placeholders_in,
)
from chiasm._translate.memory.lookup import Memory, headed_by
from chiasm._translate.messages import translated_message
from chiasm._translate.quoting import Quoting
from chiasm._translate.rendering import rendered
from chiasm._translate.rescorers import most_words
from chiasm._translate.search import Search
from chiasm._translate.sentences import (
    best_joined,
    joined_pieces,
    split_long,
    split_sentences,
    with_targets,
)
from chiasm._translate.tags import with_markup
from chiasm._translate.translation import Translation, no_translation
from chiasm.base.errors import InputError
from chiasm.base.lazy import cached_property
from chiasm.decoder.derivation import Side
from chiasm.decoder.lattice import Lattice, split_compounds
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import MAX_NBEST, System
from chiasm.eval.statistics import MetricName
from chiasm.formats.messages.choices import Variant
from chiasm.learn.inflection import inflector_of
from chiasm.text.acronyms import with_acronyms
from chiasm.text.encoded import spellings
from chiasm.text.glossary import Glossary, Term
from chiasm.text.markup import Marked
from chiasm.text.placeholders import is_placeholder
from chiasm.text.preprocessor import PartsOf, Preprocessor, unsplit
from chiasm.text.sentence import PLACEHOLDER, Sentence, Span
from chiasm.text.separators import Separators

Source = str | Marked | Lattice | Segment

MAX_LINE_WORDS = 20_000
MAX_LINE_CHARACTERS = 1_000_000

_SYSTEM_OPTIONS = "weights", "pop_limit", "cycle_depth", "rule_features", "word_biases"
_USERS_RESCORERS = RERANKER, MBR = "the reranker", "MBR"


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
    # What may be other inflected forms of a source word.
    forms_of: Callable[[str], Sequence[str]] = lambda word: ()
    separators: Separators | None = None
    glossary: Glossary | None = None
    memory: Memory | None = None
    postprocess: Callable[[Translation], Translation] = lambda translation: translation
    description: Description | None = None
    confidence: Coefficients = field(default_factory=lambda: DEFAULTS)
    # What its weights were tuned for.
    metric: MetricName = "bleu"

    def nbest(self, source: Source, k: int, unique: bool = False) -> list[Translation]:
        """The `k` best translations. A stored translation comes first, whatever its score."""
        if not 1 <= k <= MAX_NBEST:
            raise InputError(f"An n-best list holds 1 to {MAX_NBEST:,} translations, not {k}.")
        line, unique = self.prepare(source), unique or self.search.always_unique
        if (match := self.stored(line)) and k == 1:
            return [match]
        if self.source.is_prose and (message := self._message(line)):
            return headed_by(match, [message], k, unique)
        if not (sentences := self.sentences(line)):
            return [match or _untranslated(line, self.source.is_prose)]
        lists = [self._translated(sentence, k, unique) for sentence in sentences]
        found = lists[0]
        if line.sentence and self.source.is_prose:
            found = best_joined(line.sentence, lists, k, unique, self.target.sentence_gap)
        marked = [with_markup(t, line.markup, self.system.indexes, self.target) for t in found]
        return headed_by(match, marked, k, unique)

    def is_message(self, line: Segment) -> bool:
        return self.source.is_prose and self._message(line) is not None

    def _message(self, line: Segment) -> Translation | None:
        def translate(variant: Variant) -> Translation:
            own = self.analyse(variant.text)
            # What is left of a message's syntax is text, so nothing is expanded twice.
            form = replace(own, context=variant.context, twin=variant.twin, is_variant=True)
            return self.translate(replace(form, medium=line.medium))

        return translated_message(line, self.target.language, translate)

    def _translated(self, sentence: Segment, k: int, unique: bool) -> list[Translation]:
        """A long sentence is searched in pieces, and has one translation."""
        if (match := None if sentence.is_line else self.stored(sentence)) and k == 1:
            return [match]
        sentence, best = self.constrained(sentence), self.search.best
        if len(pieces := self.pieces(sentence)) > 1:
            lists = [best(piece, self.target, 1, False) for piece in pieces]
            found = [joined_pieces([only for [only] in lists])] if all(lists) else []
        elif self.memory and sentence.twin and sentence.context.numbers:
            found = self._agreement(best(sentence, self.target, max(k, DEPTH), True), sentence, k)
        else:
            found = best(sentence, self.target, k, unique)
        translations = map(self.postprocess, rendered(found, sentence.sentence, self.target))
        return headed_by(match, list(translations), k, unique)

    def pieces(self, sentence: Segment) -> list[Segment]:
        """The parts of a sentence that are searched apart. Most have only one."""
        if sentence.target or not sentence.sentence:
            return [sentence]
        size = most_words(self.search, sentence)
        return [*split_long(sentence, size)] if len(sentence.words) > size else [sentence]

    def translate(self, source: Source) -> Translation:
        return next(iter(self.nbest(source, 1)), no_translation())

    def assessed(self, source: Source) -> Translation:
        return self.assessor(self.translate(source))

    @cached_property
    def assessor(self) -> Assessor:
        return Assessor(self.system, self.confidence)

    @cached_property
    def _agreement(self) -> Agreement:
        assert self.memory
        names = (grammar.rules.names.target_words for grammar in self.system.grammars)
        return Agreement(self.memory, (word for own in names for word in spellings(own)))

    def read(self, line: str, is_lattice: bool = False) -> Segment:
        return replace(self.analyse(Lattice.from_plf(line) if is_lattice else line), medium="line")

    def analyse(self, source: Source) -> Segment:
        """Tokenises, truecases and splits compounds. A segment has been analysed already."""
        if isinstance(source, Segment):
            return source
        if isinstance(source, Lattice):
            (segment := Segment(split_compounds(source, self.parts_of))).require_whole()
            return segment
        require_short_line(source if isinstance(source, str) else source.text)
        marked = self.source.markup(source) if isinstance(source, str) else source
        if len(spans := self.source.tokenize(marked.text)) > MAX_LINE_WORDS:
            raise InputError(
                f"The line has {len(spans):,} words. Split it below {MAX_LINE_WORDS:,}."
            )
        sentence = self._sentence(marked.text, spans)
        if marked == Marked(marked.text):
            return Segment(sentence)
        # Tags cut a word that is not known whole, as in CO<sub>2</sub>.
        tagged = [(element.start, element.end) for element in marked.walk() if element.closing]
        edges = {at for span in tagged for at in span}
        cuts = [at for at in sorted(edges) if not self._is_in_known_word(sentence, at)]
        return Segment(
            replace(cut_at(sentence, cuts, self._sentence), tagged=tagged), markup=marked
        )

    def pair(self, source: Source, target: str | Lattice) -> Segment:
        wanted = target if isinstance(target, Lattice) else Lattice.of(self.target.units(target))
        (pair := replace(self.analyse(source), target=wanted)).require_whole()
        return pair

    def preprocessor(self, side: Side) -> Preprocessor:
        return {"source": self.source, "target": self.target}[side]

    def parts(self, line: str) -> list[str]:
        """The words that the grammar sees of a line."""
        return self.analyse(line).words

    def _sentence(self, text: str, spans: Sequence[Span]) -> Sentence:
        sentence = self.source.analyse(text, self.parts_of, spans)
        spares = self.source.spares_acronyms
        return with_acronyms(sentence, self.system.covers) if spares else sentence

    def _is_in_known_word(self, sentence: Sentence, offset: int) -> bool:
        words = (sentence.tokens[at].word for at in sentence.covered(offset, offset))
        return any(self.source.knows(word) or is_placeholder(word) for word in words)

    def prepare(self, source: Source) -> Segment:
        """The analysed line, with its terms, literals and paired marks as constraints."""
        line = self.analyse(source)
        if self.glossary and not (line.sentence or line.is_empty):
            raise InputError("A glossary applies to text, not to a lattice. Leave one of them out.")
        if not (sentence := line.sentence):
            return line
        if self._has_constraints:
            terms = dict(self.terms_in(sentence.text, self.glossary)) if self.glossary else {}
            others = self.separators, inflector_of(self.system), self.target
            found = find_constraints(sentence, self.source, terms, *others)
            sentence = replace(sentence, constraints=found) if found else sentence
        sentence = self._quoting.with_constraints(sentence) if self.target.is_prose else sentence
        return line if sentence is line.sentence else replace(line, source=sentence)

    @cached_property
    def _quoting(self) -> Quoting:
        return Quoting(self.system.indexes, self.target)

    def terms_in(self, text: str, glossary: Glossary) -> Iterator[tuple[Span, Term]]:
        return glossary.matches(text, self.forms_of, partial(may_be_form, self.system))

    def sentences(self, line: Segment) -> Sequence[Segment]:
        """The parts of a line that are searched on their own, each with its share of `wanted`."""
        if line.is_empty and line.target is None:
            return []
        sentences = [line]
        if line.sentence and self.source.is_prose:
            split = split_sentences(line.sentence, self._sentence)
            if split != [line.sentence]:
                sentences = [replace(line, source=s, markup=None, is_line=False) for s in split]
        if line.wanted is None:
            return sentences
        wanted = self.target.analyse(self.target.markup(line.wanted).text)
        if not self.target.is_prose:
            return list(with_targets(sentences, [wanted], lambda word: True))
        parts = split_sentences(wanted, lambda text, spans: self.target.analyse(text, spans=spans))
        return list(with_targets(sentences, parts, self.target.knows))

    def constrained(self, sentence: Segment) -> Segment:
        if sentence.sentence and self._has_constraints:
            sentence = constrained(sentence, self._placeholders, self._sentence)
        return self._quoting.with_reserved(sentence) if self.target.is_prose else sentence

    @property
    def _has_constraints(self) -> bool:
        return self.source.is_prose or self.glossary is not None

    @cached_property
    def _placeholders(self) -> list[str]:
        if self.target.masks_placeholders:
            return [PLACEHOLDER]
        return placeholders_in(self.system, self.target.conventions.code)

    def stored(self, segment: Segment) -> Translation | None:
        match = self.memory.find(segment) if self.memory else None
        return (
            match
            if match and (segment.wanted is None or self.gives(match, segment.wanted))
            else None
        )

    def gives(self, found: Translation, wanted: str) -> bool:
        """Whether the translation has the wanted text's tokens."""
        return self.target.words(found.text) == self.target.words(wanted)

    @property
    def system(self) -> System:
        return self.search.decoder.system

    def with_options(self, **options: Any) -> Self:
        """Takes the options of `Translator.with_options`. Weights replace all earlier ones."""
        changes = {name: options[name] for name in _SYSTEM_OPTIONS if name in options}
        search = self.search.with_system(**changes)
        # MBR ranks by the scores, so it follows the reranker whichever is given first.
        given = {name: search.rescorers.get(name) for name in _USERS_RESCORERS}
        search = search.with_rescorers(given | options.get("rescorers", {}))
        own = {name: options[name] for name in ("glossary", "confidence") if name in options}
        return replace(self, search=search, **own)

    def described(self) -> Description:
        """The description of its files, with the options that it has been given since."""
        assert self.description
        options = {name: getattr(self.system, name) for name in _SYSTEM_OPTIONS}
        options["rescorers"] = {name: self.search.rescorers.get(name) for name in _USERS_RESCORERS}
        options |= {"glossary": self.glossary, "confidence": self.confidence}
        return replace(self.description, options=options)

    def __reduce__(self) -> tuple[Any, ...]:
        return Description.open, (self.described(),)


def _untranslated(line: Segment, is_prose: bool) -> Translation:
    """A line with no sentence keeps its layout and markup."""
    if line.markup:
        return Translation(line.markup.written(), _markup=line.markup)
    return Translation(line.sentence.text if line.sentence and is_prose else "")


def require_short_line(line: str) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(
            f"The line has {len(line):,} characters. Split it below {MAX_LINE_CHARACTERS:,}."
        )
