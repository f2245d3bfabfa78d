"""Finds a sentence's stored translation, and puts the sentence's own placeholders and tags in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from chiasm._translate.memory.corrections import Corrections
from chiasm._translate.memory.entries import Entry, key_of, pattern_of
from chiasm._translate.tags import with_markup
from chiasm._translate.translation import Match, Translation
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.segment import Segment
from chiasm.grammar.rule import Rule
from chiasm.text.markup import Marked
from chiasm.text.placeholders import PLACEHOLDER, is_unnumbered, literals, placeholders
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Sentence

# Takes a key, a context, and the line with and without its markup. Yields pairs, best first.
CorpusSearch = Callable[[int, str, str, str], Iterator[Entry]]


@dataclass(frozen=True)
class Memory:
    source: Preprocessor
    target: Preprocessor
    # Oldest first.
    corrections: Sequence[Corrections] = ()
    corpus: CorpusSearch | None = None

    def find(self, segment: Segment) -> Translation | None:
        """A stored translation, with the segment's markup. It must have the glossary's terms."""
        sentence, is_empty = segment.sentence, not (self.corrections or self.corpus)
        if is_empty or not (sentence and sentence.tokens) or segment.target:
            return None
        terms = [c.forms for c in sentence.constraints if c.is_term]
        for entry in self._entries(segment, sentence):
            text = entry.text.casefold()
            has_terms = all(any(f.target.text.casefold() in text for f in term) for term in terms)
            if has_terms and (found := self._adapted(entry, segment, sentence)):
                return found
        return None

    def _entries(self, segment: Segment, sentence: Sentence) -> Iterator[Entry]:
        key = key_of(sentence.written)
        pattern = pattern_of(sentence.written) if self.source.is_prose else key
        line, keys = _line(segment, sentence), [key]
        if segment.markup and self.corrections:  # In format 1, a tag's pieces were in the key.
            keys.append(key_of(self.source.analyse(line).written))
        layers = self.corrections[::-1]
        exact = (entry for own in keys for layer in layers for entry in layer.with_key(own))
        alike = (entry for layer in layers if pattern != key for entry in layer.like(pattern))
        latest: dict[int, Entry] = {}
        yield from (e for e in chain(exact, alike) if latest.setdefault(e.key, e) is e)
        if self.corpus:
            for sought in dict.fromkeys([key, pattern]):
                yield from self.corpus(sought, segment.context, line, sentence.own_text)

    def _adapted(self, entry: Entry, segment: Segment, sentence: Sentence) -> Translation | None:
        plain = sentence.text if segment.is_line else sentence.own_text
        line = _line(segment, sentence)
        if (
            entry.origin
            and entry.context != segment.context
            and lost_placeholders(entry.line, entry.text)
        ):
            return None  # Only a plural form may spell its number out.
        if not (self.source.is_prose and entry.line):
            return self._translation(entry, sentence, self.target.markup(entry.text.strip()))
        # Stored tags stay where the translator put them, if the line has tags in the same places.
        is_inline = not segment.markup or self.source.markup(line) == segment.markup
        if is_inline and (text := _substituted(entry.line, line, entry.text)) is not None:
            return self._translation(entry, sentence, self.target.markup(text))
        old, new = self.source.markup(entry.line).text, self.target.markup(entry.text).text
        if (text := _substituted(old, plain, new)) is None:
            return None
        return with_markup(self._translation(entry, sentence, Marked(text)), segment.markup)

    def _translation(self, entry: Entry, sentence: Sentence, text: Marked) -> Translation:
        source, target = entry.source, self.target.analyse(text.text)
        if len(source.tokens) == len(sentence.tokens):  # The stored parts get the input's offsets.
            pairs = zip(source.tokens, sentence.tokens, strict=True)
            tokens = [b._replace(parts=a.parts) if a.word == b.word else b for a, b in pairs]
            source = replace(sentence, tokens=tokens)
        parts = [t.word if part == PLACEHOLDER else part for t in source.tokens for part in t.parts]
        fits = (len(parts), len(target.tokens)) == (len(entry.source.parts), len(entry.target))
        features = {"ExactMatch" if entry.origin else "Correction": 1.0}
        rule = Rule("S", (*parts,), (*target.words,), features, (*entry.links,) * fits, "memory")
        return Translation(
            text.written(),
            score=0.0,
            features=features,
            derivation=Derivation(rule, (0, len(parts))),
            _source=source,
            _target=target,
            _markup=text,
            matches=[Match(*entry.origin or ())],
        )


def _line(segment: Segment, sentence: Sentence) -> str:
    """The text as the user wrote it."""
    if segment.markup:
        return segment.markup.written()
    return sentence.text if segment.is_line else sentence.own_text


def lost_placeholders(line: str, text: str) -> list[str]:
    """Those of the line that its translation lacks. A tag's attributes may be translated."""
    found = (line[start:end] for start, end in placeholders(line))
    return [code for code in found if code not in text and code[0] not in "<&"]


def _substituted(old: str, new: str, text: str) -> str | None:
    """`text` translates `old`. Returns it with the literals and the edge spaces of `new`.

    It returns None if the two differ in more, or the text lacks a literal that has changed.
    """
    before, after = new[: len(new) - len(new.lstrip())], new[len(new.rstrip()) :]
    if old == new:
        return before + text.strip() + after
    (olds, old_rest), (news, new_rest) = map(_split, (old, new))
    if old_rest != new_rest:
        return None
    unused, pieces, done, order = dict(enumerate(olds)), list[str](), 0, list[int]()
    for start, end in literals(text := text.strip()):
        if (at := next((n for n in unused if unused[n] == text[start:end]), None)) is not None:
            pieces += text[done:start], news[at]
            order += [at] * (is_unnumbered(news[at]) and news[at][0] != "<")
            done, _ = end, unused.pop(at)
    if (order != sorted(order) and news != olds) or any(news[at] != olds[at] for at in unused):
        return None
    return "".join([before, *pieces, text[done:], after])


def _split(line: str) -> tuple[list[str], list[int]]:
    """The line's literals, and a key for each stretch between them."""
    edges = [0, *(edge for span in literals(line) for edge in span), len(line)]
    pieces = [line[start:end] for start, end in pairwise(edges)]
    return pieces[1::2], [key_of("".join(piece.split())) for piece in pieces[::2]]


def headed_by(
    match: Translation | None, found: list[Translation], k: int, unique: bool
) -> list[Translation]:
    if not match:
        return found
    return [match, *(t for t in found if not unique or t.text != match.text)][:k]
