"""Makes a segment's translation of a stored pair. Its tree is one rule, with the pair's links."""

from dataclasses import replace

from chiasm._translate.memory.adapting import Adaptation, edges_of
from chiasm._translate.memory.entries import Entry
from chiasm._translate.tags import with_accelerator, with_markup
from chiasm._translate.translation import Match, Translation
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.segment import Segment
from chiasm.grammar.extract.index import Index
from chiasm.grammar.rule import Rule
from chiasm.text.accelerators import accelerator_of, is_usable, key_of, without_accelerator
from chiasm.text.layout import rewrapped
from chiasm.text.markup import Marked
from chiasm.text.placeholders import lost_placeholders
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import PLACEHOLDER, Sentence


class Matcher:
    """`line` is the segment as the user wrote it."""

    def __init__(
        self, segment: Segment, sentence: Sentence, source: Preprocessor, target: Preprocessor
    ) -> None:
        self.segment, self.sentence, self._source, self._target = segment, sentence, source, target
        text = sentence.text if segment.is_line else sentence.own_text
        self._marked = segment.markup or Marked(text)
        self.line = segment.markup.written() if segment.markup else text

    def translation(self, entry: Entry, index: Index | None, is_exact: bool) -> Translation | None:
        """None if the pair cannot be fitted. With `is_exact`, it has the sentence's own tokens."""
        segment, old = self.segment, self._source.markup(entry.source or self._marked.text)
        stored = self._target.markup(entry.target)
        given, theirs = accelerator_of(self._marked), accelerator_of(stored)
        is_same = segment.is_line and segment.medium == "string" and old.written() == self.line
        # A corpus's translators lose accelerators and add them, but a correction is the last word.
        if is_same and (entry.is_correction or is_usable(theirs, stored, given)):
            return replace(self._translation(entry, index, stored), text=entry.target)
        if not self.sentence.tokens:
            return None
        old, plain, new = map(without_accelerator, (old, stored, self._marked))
        fitted = Adaptation(old, plain, new, segment.medium)
        if (literals := fitted.literals(is_exact, self._target.language)) is None:
            return None
        if segment.is_line and (marked := fitted.with_markup(literals)):
            key = key_of(theirs, stored) if theirs else ""
            found = self._translation(entry, index, marked)
            return with_accelerator(found, self._marked, self._target, key)
        text, is_wrapped = fitted.without_markup(literals)
        if not is_wrapped and (target := self._target.analyse(text)).tokens:
            text = rewrapped(self.sentence, target).text
        before, after = edges_of(self._marked.text)
        found = self._translation(entry, index, Marked(before + text + after))
        return with_markup(found, segment.markup, [index] if index else [], self._target)

    def lost_placeholders(self, found: Translation) -> list[str]:
        """A page's objects, such as its spans of code, count too."""
        assert found._target
        if not self._source.is_prose:
            return []
        if self.segment.medium != "page":
            return lost_placeholders(self.line, found.text)
        lost = lost_placeholders(self._marked.text, found._target.text)
        return [self._marked.codes.get(code, code) for code in lost]

    def _translation(self, entry: Entry, index: Index | None, text: Marked) -> Translation:
        source, target = self.sentence, self._target.analyse(text.text)
        parts = [t.word if part == PLACEHOLDER else part for t in source.tokens for part in t.parts]
        *sides, links = (index and index.pair(entry.line)) or ([], [], [])
        fits = [*map(len, sides)] == [len(parts), len(target.tokens)]
        features = {"Correction" if entry.is_correction else "ExactMatch": 1.0}
        rule = Rule("S", (*parts,), (*target.words,), features, (*links,) * fits, "memory")
        return Translation(
            text.written(),
            features=features,
            derivation=Derivation(rule, (0, len(parts))),
            _source=source,
            _target=target,
            _markup=text,
            matches=[
                Match(entry.corpus, entry.line if entry.corpus else None, entry.origin or None)
            ],
        )
