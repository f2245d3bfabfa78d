"""Makes a translation start with the typed prefix to the letter: its tree, text and tags."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple, Self
from unicodedata import normalize

from chiasm._native import TYPED_EDITS, TYPED_WORDS
from chiasm._translate.rendering import Candidate
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.decoder.segment import Segment
from chiasm.grammar.rule import Rule, Symbol
from chiasm.text.markup import Marked
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Sentence, Token

# A typed word that starts with this many letters of a term may be its inflected form.
_STEM = 4


def retyped(found: Candidate, words: Sequence[str], origins: Sequence[str]) -> Candidate:
    """Puts these words in place of those that the search read for them.

    A rule that gains, loses or changes a word is marked with the origin of that word. The score is
    that of the rules before the change.
    """
    old, features = found.hypothesis, dict(found.hypothesis.features)
    read, edits = round(features.pop(TYPED_WORDS, 0)), features.pop(TYPED_EDITS, 0)
    own = [*old.words]
    for at, form in found.forms:
        own[at : at + len(form.target.tokens)] = form.target.words
    root = old.derivation
    if own[:read] != [*words]:
        root = _edited(root, _changes(own, read, words, origins))
    forms = [(at + len(words) - read, form) for at, form in found.forms if at >= read]
    new = Hypothesis((*words, *old.words[read:]), old.score + edits, features, root)
    return Candidate(new, found.truncated, root.links, forms)


def cut_term(found: Candidate, typed: Sequence[str], offered: int) -> list[str]:
    """The words of a term that the rest starts inside, if the typist has not begun it."""
    read = round(found.hypothesis.features.get(TYPED_WORDS, 0)) - offered
    for at, form in found.forms:
        words = form.target.words
        if form.is_term and at < read < at + len(words):
            stem = words[0][:_STEM].lower()
            is_begun = any(own.lower().startswith(stem) for own in typed[-len(words) - 1 :])
            return [] if is_begun else words
    return []


class _Change(NamedTuple):
    """The words that take one word's place. Those from `first_linked` on take its links."""

    words: list[str]
    origin: str
    first_linked: int = 0


def _changes(
    old: Sequence[str], read: int, new: Sequence[str], origins: Sequence[str]
) -> dict[int, _Change]:
    """By position. An added word joins the one before it, or at the start the one after."""
    changes = dict[int, _Change]()
    for kind, i, k, j, m in SequenceMatcher(None, old[:read], new, False).get_opcodes():
        origin = origins[min(j, len(origins) - 1)]
        if kind == "insert" and not i:
            changes[0] = _Change([*new[:m], *old[:1]], origin, m)
        elif kind == "insert":
            changes.setdefault(i - 1, _Change([old[i - 1]], origin)).words.extend(new[j:m])
        elif kind != "equal":
            for at, word in zip_longest(range(i, k), new[j : min(m, j + k - i)]):
                changes[at] = _Change([word] if word else [], origin)
            changes[k - 1].words.extend(new[j + k - i : m])
    return changes


def _edited(root: Derivation, changes: dict[int, _Change]) -> Derivation:
    leaves, by_node = [*root._leaves("target")], dict[int, dict[int, _Change]]()
    if not leaves:
        rule = replace(root.rule, target=(*changes[0].words, *root.rule.target))
        return replace(root, rule=replace(rule, _origin=changes[0].origin))
    for at, change in changes.items():
        by_node.setdefault(id(leaves[at][0]), {})[leaves[at][1]] = change
    steps = ((_changed(n.rule, by_node.get(id(n), {})), n.span) for n in root.walk())
    return Derivation._of(steps)


def _changed(rule: Rule, changes: dict[int, _Change]) -> Rule:
    if not changes:
        return rule
    target, places = list[Symbol](), {}
    for place, symbol in enumerate(rule.target):
        if not (change := changes.get(place)) or change.words:
            places[place] = len(target) + (change.first_linked if change else 0)
        target += change.words if change else [symbol]
    links = [(i, places[j]) for i, j in rule.word_links() if j in places]
    return replace(rule, target=(*target,), links=(*links,), _origin=changes[min(changes)].origin)


class Typed(NamedTuple):
    """A prefix. `sentence` is its text without the source's `codes` that it has."""

    text: str
    sentence: Sentence
    codes: Counter[str]

    @classmethod
    def read(cls, prefix: str, line: Segment, target: Preprocessor) -> Self:
        """A tag, a placeholder or a number of the source that is half typed is finished first."""
        pieces = [own for own in (line.markup or Marked("")).pieces() if own.kind != "text"]
        fixed = [c.target.text for c in line.sentence.constraints] if line.sentence else []
        literals = [*(own.code for own in pieces), *(own for own in fixed if not own[:1].isalpha())]
        _, rest = max(_rests(prefix, literals), key=lambda own: own[0], default=(0, ""))
        text = plain = prefix + rest
        codes = Counter[str]()
        for piece in sorted(pieces, key=lambda piece: -len(piece.code)):
            if piece.code in plain:
                plain = plain.replace(piece.code, piece.text, 1)
                codes[piece.code] += 1
        # Only the letter after an apostrophe shows which word it belongs to.
        is_open = target.is_prose and plain[-2:-1].isalpha() and plain[-1] in "'’"
        spans = target.tokenize(plain + "a" * is_open)
        spans = [(start, min(end, len(plain))) for start, end in spans if start < len(plain)]
        return cls(text, target.analyse(plain, spans=spans), codes)

    @property
    def half_word(self) -> str:
        """The last word as it is written, unless a space shows that it is whole."""
        tokens, text = self.sentence.tokens, self.sentence.text
        return text[tokens[-1].start :] if tokens and tokens[-1].end == len(text) else ""

    def spliced(self, found: Translation) -> Translation:
        """Its first words are the typed ones, and get the typist's spelling and spacing."""
        assert found._target
        typed, text, tokens = self.sentence, found._target.text, found._target.tokens
        count = len(typed.tokens)
        start = tokens[count - 1].end if count else 0
        if self.half_word and tokens[count - 1].word != typed.tokens[-1].word:
            start = min(tokens[count - 1].start + len(normalize("NFC", self.half_word)), start)
        elif typed.text and not self.half_word:
            start = len(text) - len(text[start:].lstrip())
        shift, pairs = len(typed.text) - start, zip(tokens, typed.tokens, strict=False)
        own = [Token(new.word, old.start, old.end, new.parts) for new, old in pairs]
        if self.half_word:
            own[-1] = own[-1]._replace(end=tokens[count - 1].end + shift)
        own += (token.shifted(shift) for token in tokens[count:])
        whole = Sentence(typed.text + text[start:], own)
        return replace(found, text=whole.text, _target=whole)

    def written(self, found: Translation) -> str:
        """The prefix, and the rest with each code that the prefix lacks. None cuts a word."""
        size, typed = len(self.sentence.text), Counter(self.codes)
        if not (found._markup and found._target):
            return self.text + found.text[size:]
        last = found._target.tokens[len(self.sentence.tokens) - 1].end if self.half_word else size
        at, rest = 0, [found._markup.text[size:last]]
        for piece in found._markup.pieces():
            if piece.kind == "text":
                rest.append(piece.text[max(last - at, 0) :])
            elif typed[piece.code] > 0:
                typed[piece.code] -= 1
            elif at >= last or not piece.text:
                rest.append(piece.code)
            at += len(piece.text)
        return self.text + "".join(rest)


def _rests(prefix: str, literals: Sequence[str]) -> Iterator[tuple[int, str]]:
    """How much of each literal ends the prefix, and the rest. A number must start a word."""
    for own in literals:
        for size in range(1, len(own)) if prefix.count(own) < literals.count(own) else ():
            is_wordlike = own[0].isalnum() or own[:size] == "%"
            is_inner = is_wordlike and prefix[-size - 1 : -size].isalnum()
            is_finished = any(prefix.endswith(other) for other in literals if len(other) >= size)
            if prefix.endswith(own[:size]) and not (is_inner or is_finished):
                yield size, own[size:]
