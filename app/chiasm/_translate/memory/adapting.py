"""Fits a stored translation to a text that differs from its source in literals, tags or layout.

Invariant: every code of the result is one of the text's own. Whatever else the stored translation
has is plain text in it, which a page escapes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain, pairwise, repeat

import regex

from chiasm._translate.memory.entries import unspaced
from chiasm.decoder.segment import Medium
from chiasm.text.markup import BREAKS, Marked, Piece, without_stand_ins
from chiasm.text.placeholders import is_placeholder, is_unnumbered, literals
from chiasm.text.plurals import plural_forms
from chiasm.text.segmentation import UNSPACED

# Pieces, by their places in a text's list of them.
Pieces = Mapping[int, Piece]

_LITERALS, _TAGS = {"literal", "object"}, {"open", "tag", "break"}
_LINE_END = re.compile(r"[\n\r\v\f\x1c-\x1e\x85]")
_BLANK_LINE = re.compile(r"\n\s*\n")
_ATTRIBUTE_VALUE = re.compile(r"""\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
# An ending may depend on the number that it follows, as in 2nd.
_ENDING = regex.compile(rf"(?V1)['’-]?[\p{{L}}--[{UNSPACED}]]")


class Adaptation:
    """`stored` translates `old`, and is to translate `new`."""

    def __init__(self, old: Marked, stored: Marked, new: Marked, medium: Medium) -> None:
        self._old, self._stored, self._new = (list(_pieces(text)) for text in (old, stored, new))
        self._text, self._is_page = new.text, medium == "page"
        self._has_same_lines = old.text.count("\n") == new.text.count("\n")
        self._has_room = medium == "string" or _lines_fit(stored.text, new.text)

    def literals(self, is_exact: bool, language: str | None) -> Pieces | None:
        """The new placeholder or number for each stored one, or None if they cannot be changed.

        With `is_exact`, the two sources have the same tokens. `language` is the target's.
        """
        olds, news, used = (_of(side, _LITERALS) for side in (self._old, self._new, self._stored))
        if _shape(self._old, _LITERALS) != _shape(self._new, _LITERALS):
            return {} if is_exact and all(new.kind == "literal" for new in news.values()) else None
        if (places := _places(olds, news, used)) is None:
            return None
        changed = {at: self._new[n] for at, n in places.items() if news[n].code != used[at].code}
        order = [n for n in places.values() if _is_positional(news[n].code)]
        if changed and order != sorted(order):
            return None
        if not all(self._agrees(at, new, language) for at, new in changed.items()):
            return None
        return {at: news[n] for at, n in places.items()}

    def with_markup(self, literals: Pieces) -> Marked | None:
        """The tags stay where the translator put them, if the two sources have them alike."""
        kinds = {*_LITERALS, *_TAGS, "close"}
        if not self._has_same_lines or _shape(self._old, kinds) != _shape(self._new, kinds):
            return None
        olds, news, own = _of(self._old, _TAGS), _of(self._new, _TAGS), self._own_tags()
        places = _places(olds, news, own)
        if places is None or (self._is_page and sorted(places.values()) != [*news]):
            return None
        # A string keeps a tag's translated attributes, if the tag has not changed.
        tags = {
            at: news[n] if self._is_page or news[n] != own[at] else self._stored[at]
            for at, n in places.items()
        }
        pieces = list(self._filled({**literals, **tags}, keeps_entities=not self._is_page))
        if (edges := _edges(self._new)) != _edges(self._old):
            pieces = [_text(edges[0]), *_stripped(pieces), _text(edges[1])]
        return Marked.of(pieces)

    def without_markup(self, literals: Pieces) -> tuple[str, bool]:
        """The stripped text without its source's tags, and whether it has the new text's lines."""
        blanks = {at: _text(" " * len(tag.text)) for at, tag in self._own_tags().items()}
        pieces = self._filled({**literals, **blanks}, keeps_entities=False)
        text = "".join(piece.text for piece in pieces).strip()
        is_wrapped = self._has_same_lines and {*BREAKS}.isdisjoint(self._text.strip())
        return text if is_wrapped else _flat(text), is_wrapped

    def _filled(self, replacements: Pieces, keeps_entities: bool) -> Iterator[Piece]:
        closings = list[Piece]()
        for at, piece in enumerate(self._stored):
            new = replacements.get(at)
            if piece.kind == "open":
                closing, is_kept = (new or piece).closing, new and new.kind == "open"
                closings.append(Piece("close", closing) if is_kept else _text(closing))
            if new:
                yield new
            elif piece.kind == "close":
                yield closings.pop()
            elif piece.kind == "entity":
                # The text's own entities are spelled again when its markup is put in.
                is_character = self._is_page or not {piece.text, "&"}.isdisjoint(self._text)
                yield piece if keeps_entities else _text(piece.text if is_character else piece.code)
            else:
                text = without_stand_ins(piece.code)
                yield _text(text if self._has_room else _flat(text))

    def _own_tags(self) -> Pieces:
        """The source's tag for each stored one that has it too, perhaps with other values."""
        olds = {_spelling(piece): piece for piece in _of(self._old, _TAGS).values()}
        bare = Counter(_ATTRIBUTE_VALUE.sub("", code) for code in olds)
        for code, piece in [*olds.items()]:
            if bare[skeleton := _ATTRIBUTE_VALUE.sub("", code)] == 1:
                olds.setdefault(skeleton, piece)
        stored = ((at, _spelling(piece)) for at, piece in _of(self._stored, _TAGS).items())
        found = {at: olds.get(c) or olds.get(_ATTRIBUTE_VALUE.sub("", c)) for at, c in stored}
        return {at: old for at, old in found.items() if old}

    def _agrees(self, at: int, new: Piece, language: str | None) -> bool:
        """A number may give way only to one that takes the same plural form."""
        if is_placeholder(new.text):
            return True
        following = "".join(piece.text for piece in self._stored[at + 1 : at + 2])
        forms = {plural_forms(number, language) for number in (self._stored[at].code, new.code)}
        return len(forms) == 1 and not _ENDING.match(following)


def edges_of(text: str) -> tuple[str, str]:
    """The white space at the two ends."""
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


def _pieces(marked: Marked) -> Iterator[Piece]:
    """Each placeholder and number is a piece of its own."""
    for piece in marked.pieces():
        if piece.kind != "text":
            yield piece
            continue
        edges = [0, *(edge for span in literals(piece.text) for edge in span), len(piece.text)]
        for number, (start, end) in enumerate(pairwise(edges)):
            if text := piece.text[start:end]:
                yield Piece("literal" if number % 2 else "text", text, text)


def _of(pieces: Sequence[Piece], kinds: Container[str]) -> Pieces:
    return {at: piece for at, piece in enumerate(pieces) if piece.kind in kinds}


def _shape(pieces: Sequence[Piece], kinds: Container[str]) -> str:
    """The text with a mark in place of each piece of these kinds."""
    marks = (
        p.text if p.kind not in kinds else "\0" if p.kind in _LITERALS else f"\0{p.kind}\0"
        for p in pieces
    )
    return unspaced("".join(marks))


def _places(olds: Pieces, news: Pieces, used: Pieces) -> dict[int, int] | None:
    """For each used piece that the old source has, the place of the new source's.

    It is None if that is ambiguous, as when two equal pieces have become different ones, or if a
    piece has changed that the translation does not have as often as its source.
    """
    partners, uses = defaultdict[str, list[int]](list), Counter(map(_spelling, used.values()))
    for old, place in zip(olds.values(), news, strict=True):
        partners[_spelling(old)].append(place)
    for code, places in partners.items():
        new = {_spelling(news[place]) for place in places}
        is_ambiguous = len(new) > 1 and not _is_positional(code)
        if is_ambiguous or (new != {code} and uses[code] != len(places)):
            return None
    turns = {code: chain(places, repeat(places[-1])) for code, places in partners.items()}
    return {at: next(turns[_spelling(p)]) for at, p in used.items() if _spelling(p) in turns}


def _spelling(piece: Piece) -> str:
    return piece.code + piece.closing


def _is_positional(code: str) -> bool:
    return is_unnumbered(code) and code[0] != "<"


def _text(text: str) -> Piece:
    return Piece("text", text, text)


def _edges(pieces: Sequence[Piece]) -> tuple[str, str]:
    return edges_of("".join(piece.text if piece.kind == "text" else "." for piece in pieces))


def _stripped(pieces: list[Piece]) -> list[Piece]:
    for at, strip in (0, str.lstrip), (-1, str.rstrip):
        if pieces[at].kind == "text":
            pieces[at] = _text(strip(pieces[at].text))
    return pieces


def _lines_fit(target: str, source: str) -> bool:
    """Whether a place that holds the source's line breaks holds the target's."""
    theirs, ours = (Counter(_LINE_END.findall(text)) for text in (source, target))
    return ours <= theirs and (not _BLANK_LINE.search(target) or bool(_BLANK_LINE.search(source)))


def _flat(text: str) -> str:
    return re.sub(r"\s+", lambda gap: " " if _LINE_END.search(gap[0]) else gap[0], text)
