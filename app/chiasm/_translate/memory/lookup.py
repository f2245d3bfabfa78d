"""Finds the stored translation that suits a segment best, and checks it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from chiasm._translate.memory.entries import Entry, keys_of, unspaced
from chiasm._translate.memory.matches import Matcher
from chiasm._translate.memory.store import Store
from chiasm._translate.translation import Translation
from chiasm.decoder.segment import Segment
from chiasm.formats.messages.icu import CHOICE
from chiasm.formats.parallel_text import ALIGNED, SENSE, Context
from chiasm.grammar.extract.index import Index
from chiasm.text.glossary import has_form
from chiasm.text.placeholders import has_placeholder
from chiasm.text.preprocessor import Preprocessor

# The confidence of a pair that was written for another place, where the sentence may have meant
# something else; of one that nobody has checked; and of one that has lost a placeholder.
_FROM_ELSEWHERE, _UNCHECKED, _INCOMPLETE = 0.9, 0.8, 0.5


class Layer(NamedTuple):
    """`indexes` has the entries' word links, by their corpus."""

    store: Store
    indexes: Mapping[str | None, Index]


@dataclass(frozen=True)
class Memory:
    source: Preprocessor
    target: Preprocessor
    # The corpora's pairs, if the model keeps them.
    trained: Layer | None = None
    # Oldest first.
    corrections: Sequence[Layer] = ()

    def find(self, segment: Segment) -> Translation | None:
        """The best stored translation that can be fitted to the segment and passes the checks."""
        if not (segment.sentence and (self.trained or self.corrections)):
            return None
        matcher = Matcher(segment, segment.sentence, self.source, self.target)
        for entry, index, is_exact in self._ranked(matcher):
            if not (index and entry.line in index.hidden):
                found = matcher.translation(entry, index, is_exact)
                if found and (found := _checked(found, entry, matcher)):
                    return found
        return None

    def _ranked(self, matcher: Matcher) -> Iterator[tuple[Entry, Index | None, bool]]:
        """Yields each entry with its index, and whether it has the sentence's own literals."""
        segment, text = matcher.segment, (line := matcher.line)
        if segment.markup:  # Not every model reads a string's tags.
            text = (self.source.markup(line) if segment.medium == "string" else segment.markup).text
        key, pattern = keys_of(text, self.source)
        layers, found = [*self.corrections[::-1], *filter(None, [self.trained])], []
        for age, layer in enumerate(layers):
            entries = layer.store.with_key(key)
            # A whole ICU message is one token, but no placeholder can stand for it.
            if self.source.is_prose and pattern != key and not CHOICE.search(line):
                entries += (e for e in layer.store.with_pattern(pattern) if e.key != key)
            found += [(entry, age) for entry in entries if _may_serve(entry, segment.context)]

        def rank(entry: Entry, age: int) -> tuple[int, ...]:
            spelling = unspaced(entry.source) != unspaced(line), age, entry.source != line
            return *_Misfit.of(entry, segment.context), entry.key != key, *spelling

        for entry, age in sorted(found, key=lambda aged: rank(*aged)):
            if not is_replaced(entry, [layer.store for layer in layers[:age]]):
                yield entry, layers[age].indexes.get(entry.corpus), entry.key == key


class _Misfit(NamedTuple):
    """What speaks against an entry in some context, the weightiest first.

    A correction with no context serves every context, so it precedes the corpus's pairs. One that
    was made for another context does not.
    """

    is_aligned: bool
    is_other_form: bool
    is_from_elsewhere: bool
    is_trained: bool
    has_other_name: bool
    has_other_singular: bool
    # Asked for no form, a plural entry gives the one that the most numbers take.
    unserved: int
    differs: bool

    @classmethod
    def of(cls, entry: Entry, wanted: Context) -> "_Misfit":
        stored, is_trained = entry.context, entry.corpus is not None
        is_other_form = stored.form != wanted.form
        if stored.numbers and wanted.numbers:
            is_other_form = not {*wanted.numbers} <= {*stored.numbers}
        has_other_name = stored.name != wanted.name
        is_from_elsewhere = has_other_name and (is_trained or bool(stored.name))
        served = len({*stored.numbers}.intersection(wanted.numbers or stored.numbers))
        ranks = stored == ALIGNED, is_other_form, is_from_elsewhere, is_trained, has_other_name
        return cls(*ranks, stored.singular != wanted.singular, -served, stored != wanted)


def is_replaced(entry: Entry, newer: Sequence[Store]) -> bool:
    """A replaced correction stays in its layer until that is merged."""
    later = (other for store in newer for other in store.with_key(entry.key))
    return not entry.corpus and any(other.identity == entry.identity for other in later)


def _may_serve(entry: Entry, wanted: Context) -> bool:
    """A plural form serves only the forms that share a number with it."""
    if (stored := entry.context) == SENSE:  # The search chooses among a word's senses.
        return False
    if stored.form is None and wanted.numbers and entry.corpus and has_placeholder(entry.source):
        # The corpus's `%d files` cannot agree with all the plural forms of a language with several.
        return 1 in wanted.numbers or {2, 5} <= {*wanted.numbers}
    if stored.form is None or wanted.form is None:
        return True
    if stored.numbers and wanted.numbers:
        return not {*stored.numbers}.isdisjoint(wanted.numbers)
    # A form for fractions has no numbers, nor has one that an earlier release stored.
    return stored.form == wanted.form or bool(stored.numbers)


def _checked(found: Translation, entry: Entry, matcher: Matcher) -> Translation | None:
    """The match with its confidence. It must have the glossary's terms."""
    assert found._target
    terms = (c.forms for c in matcher.sentence.constraints if c.is_term)
    if not all(has_form(found._target.text, (f.target.text for f in term)) for term in terms):
        return None
    wanted = matcher.segment.context
    misfit, lost = _Misfit.of(entry, wanted), matcher.lost_placeholders(found)
    # A form for one number may spell it out, and then it serves no other.
    if lost and entry.context.form is not None and misfit.is_other_form:
        return None
    if misfit.is_aligned:
        return None if lost else replace(found, confidence=_UNCHECKED)
    if lost := lost[len(wanted.numbers) == 1 :]:
        warning = f"The stored translation lacks {', '.join(lost)}."
        return replace(found, confidence=_INCOMPLETE, warnings=[*found.warnings, warning])
    is_own = not (misfit.is_other_form or misfit.is_from_elsewhere or misfit.is_trained)
    return replace(found, confidence=1.0 if is_own else _FROM_ELSEWHERE)


def headed_by(
    match: Translation | None, found: list[Translation], k: int, unique: bool
) -> list[Translation]:
    if not match:
        return found
    return [match, *(t for t in found if not unique or t.text != match.text)][:k]
