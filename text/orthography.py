"""A learned tokeniser: the corpus shows which symbols belong to words."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, chain, pairwise, permutations
from typing import Any, Self

import regex

from chiasm.base.lazy import cached_property
from chiasm.base.memo import memoised
from chiasm.text.placeholders import is_placeholder, is_whole, placeholders
from chiasm.text.segmentation import UNSPACED, Segmenter
from chiasm.text.sentence import Span

# No earlier character is in UNSPACED.
_FIRST_HAN = "\u2e80"
# Marks and invisible characters belong to the sign before them. A zero-width space parts words.
_MARKS = r"[\p{M}\p{Cf}--\u200b]*+"
_SIGN = rf"(?:[\p{{L}}\p{{Nd}}--[{UNSPACED}]]{_MARKS})"
_LETTER = rf"[\p{{L}}\p{{M}}--[{UNSPACED}]]"
_SYMBOL = regex.compile(r"[^\p{L}\p{M}\p{N}\p{C}\p{Z}\p{Ps}\p{Pe}]")
_TERMINAL = regex.compile(r"\p{Term}")
_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")
_APOSTROPHES = "'`´‘"
_QUOTES = _APOSTROPHES + '"“”«»'
# Without evidence, these join the parts of one word.
_JOINERS = "-‐‑_'"

# A letter stands inside a word in at least this share of its uses. Punctuation does only by a slip.
_LEAST_INSIDE = 0.08
# Shares of the running words, and of the different words.
_COMMON, _RARE = 0.01, 0.002
# A few clitics make up most uses of their symbol, and each has several times as many hosts.
_MOST_CLITICS, _CLITIC_SHARE, _LEAST_HOSTS = 12, 0.75, 3
_LONGEST_ABBREVIATION, _ABBREVIATION_SHARE = 4, 0.9


@dataclass(frozen=True)
class Orthography:
    """A tokeniser's rules. Each field but the last two lists symbols, in which ' stands for ’ too.

    `inner` ones may stand inside a word, and `letters` at its ends as well. `proclitic` ones end a
    short word that leans on the next (l'eau), and `enclitic` ones start one (it's).
    """

    inner: str
    letters: str
    proclitic: str
    enclitic: str
    # These words keep their periods.
    abbreviations: Sequence[str]
    language: str | None

    @classmethod
    def learn(cls, chunks: Counter[str], finals: Counter[str], language: str | None) -> Self:
        """Learns from each chunk's count, and its count at the end of a line."""
        plain = Counter[str]()
        for chunk, count in chunks.items():
            word = chunk.replace("’", "'").lower().strip(".,")
            plain[word] += 0 if is_placeholder(chunk) else count
        by_symbol: dict[str, list[str]] = {}
        for chunk in +plain:
            for symbol in set(_SYMBOL.findall(chunk)) - {*"-‐‑_.,"}:
                by_symbol.setdefault(symbol, []).append(chunk)
        roles = dict.fromkeys(_JOINERS, "inner")
        for symbol in sorted(by_symbol):
            if role := _role(symbol, _uses(symbol, by_symbol[symbol], plain), plain):
                roles[symbol] = role

        def having(*wanted: str) -> str:
            return "".join(symbol for symbol, role in roles.items() if role in wanted)

        clitics = having("proclitic"), having("enclitic")
        listed = (word for word in moses_abbreviations(language)[0] if word[0].isalpha())
        abbreviations = {*listed, *_abbreviations(chunks, finals)}
        return cls(
            having("inner", "letter"), having("letter"), *clitics, sorted(abbreviations), language
        )

    def __reduce__(self) -> tuple[Any, ...]:
        symbols = self.inner, self.letters, self.proclitic, self.enclitic
        return Orthography, (*symbols, self.abbreviations, self.language)

    def spans(self, line: str, code: str) -> list[Span]:
        """`code` is the pattern of placeholders, which stay whole."""
        split = self._cached_split(code)
        return [
            (start + i, start + j)
            for start, end in _chunk_spans(line, code)
            for i, j in split(line[start:end])
        ]

    def tokens(self, line: str, code: str) -> list[str]:
        """The text of each of the `spans`."""
        return [*chain.from_iterable(map(self._cached_tokens(code), chunks_of(line, code)))]

    def split(self, chunk: str, code: str) -> list[str]:
        if _is_plain(chunk):
            return [chunk]
        return [chunk[start:end] for start, end in self._split(chunk, code)]

    @cached_property
    def _cached_split(self) -> Callable[[str], Callable[[str], list[Span]]]:
        return cache(lambda code: memoised(partial(self._split, code=code)))

    @cached_property
    def _cached_tokens(self) -> Callable[[str], Callable[[str], list[str]]]:
        return cache(lambda code: memoised(partial(self.split, code=code)))

    def _split(self, chunk: str, code: str) -> list[Span]:
        if _is_plain(chunk) or is_whole(chunk, code):
            return [(0, len(chunk))]
        spans: list[Span] = []
        for token in self._token.finditer(chunk):
            start, end = token.span()
            if token["unspaced"]:
                spans += pairwise(
                    accumulate(map(len, self._segmenter.words(token[0])), initial=start)
                )
            elif token[0] == "." and spans and chunk[spans[-1][0] : start] in self._abbreviations:
                spans[-1] = spans[-1][0], end
            else:
                spans.append((start, end))
        return spans

    @cached_property
    def _token(self) -> regex.Pattern[str]:
        classes = self.inner, self.letters, self.proclitic, self.enclitic
        inner, letters, proclitic, enclitic = map(_any_of, classes)
        start = rf"(?:(?<=[\p{{L}}\p{{M}}\d]){enclitic}(?=\p{{L}})|{letters}{{0,4}}+)"
        body = rf"{_SIGN}++(?:(?:(?:{inner}{_MARKS})++|(?<=\d)[.,:](?=\d)){_SIGN}++)*+"
        end = rf"(?:{proclitic}(?=\p{{L}})|(?:{letters}{_MARKS})++|(?<=\p{{L}})-(?![-\w]))?"
        initials = r"(?:\p{L}\.){2,20}+(?!\w)"
        return regex.compile(
            rf"(?V1)(?P<unspaced>(?:[{UNSPACED}]{_MARKS})++)|{initials}|{start}{body}{end}"
            rf"|\.\.++|--++|(?![\p{{Cc}}\p{{Cf}}])\X{_MARKS}"
        )

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(self.abbreviations)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.language)


def chunks_of(line: str, code: str) -> list[str]:
    """The placeholders and the runs between spaces. Tokenising looks at one at a time."""
    if not any(placeholders(line, code)):
        return line.split()
    return [line[start:end] for start, end in _chunk_spans(line, code)]


def _is_plain(chunk: str) -> bool:
    return chunk.isalnum() if chunk.isascii() else chunk.isalpha() and max(chunk) < _FIRST_HAN


def _chunk_spans(line: str, code: str) -> Iterator[Span]:
    done = 0
    for start, end in [*placeholders(line, code), (len(line), len(line))]:
        yield from (chunk.span() for chunk in _CHUNK.finditer(line, done, start))
        if start < (done := end):
            yield start, end


def _uses(symbol: str, chunks: Iterable[str], counts: Counter[str]) -> Counter[tuple[str, str]]:
    """Counts the runs of letters before and after the symbol, either of which may be empty."""
    pattern = regex.compile(f"(?V1)(?<=({_LETTER}*)){regex.escape(symbol)}(?=({_LETTER}*))")
    uses = Counter[tuple[str, str]]()
    for chunk in chunks:
        uses.update(dict.fromkeys(pattern.findall(chunk), counts[chunk]))
    return uses


def _role(symbol: str, uses: Counter[tuple[str, str]], words: Counter[str]) -> str | None:
    """Classifies a symbol as a letter, inner, proclitic or enclitic, or as None for punctuation."""
    places = Counter[tuple[bool, bool]]()
    for (left, right), count in uses.items():
        places[bool(left), bool(right)] += count
    inside = [(left, right) for left, right in uses if left and right]
    # An apostrophe may serve more often as a quotation mark.
    if (
        inside
        and (symbol == "'" or places[True, True] > uses.total() / 2)
        and _has_clitics(inside, words)
    ):
        # The clitic is the part that seldom stands alone.
        before, after = (
            sum(uses[p] * (words[p[side]] < uses[p]) for p in inside) for side in (0, 1)
        )
        return "proclitic" if before > after else "enclitic"
    fewer, more = sorted((places[False, True], places[True, False]))
    is_paired = symbol in _QUOTES and more <= 2 * (fewer + places[False, False])
    if symbol in _APOSTROPHES and not is_paired and more > _COMMON * words.total():
        return "letter"  # No text has so many quotations that never end, or never start.
    is_rare = len(inside) < _RARE * len(words) or places[True, True] < _LEAST_INSIDE * uses.total()
    if is_rare or sum(left in words and right in words for left, right in inside) > len(inside) / 3:
        return None  # It slipped in between words, or joins them as in and/or.
    # A colon may stand inside Lehrer:innen, and still be punctuation after a word.
    ended = [left in words for left, right in uses if left and not right]
    is_stop = bool(_TERMINAL.match(symbol)) and sum(ended) + _LEAST_HOSTS > len(ended) / 3
    return "letter" if more and not (is_paired or is_stop) else "inner"


def _has_clitics(pairs: Sequence[tuple[str, str]], words: Counter[str]) -> bool:
    """Whether a few pieces on one side join many words on the other."""
    for clitics, hosts in permutations(zip(*pairs, strict=True)):
        commonest = Counter(clitics).most_common(_MOST_CLITICS)
        covered = sum(count for _, count in commonest if count >= _LEAST_HOSTS)
        if (
            covered >= _CLITIC_SHARE * len(pairs)
            and sum(h in words for h in hosts) > len(pairs) / 3
        ):
            return True
    return False


def _abbreviations(chunks: Counter[str], finals: Counter[str]) -> Iterable[str]:
    """Short words that nearly always have a period, even inside a line (Kiss and Strunk 2006)."""
    for chunk, count in chunks.items():
        word, inside = chunk[:-1], count - finals[chunk]
        is_short = chunk[-1] == "." and word.isalpha() and len(word) <= _LONGEST_ABBREVIATION
        if is_short and inside >= max(3, _ABBREVIATION_SHARE * (count + chunks[word])):
            yield word


def moses_abbreviations(language: str | None) -> tuple[list[str], list[str]]:
    """Moses's lists for the language, or else for English. The second applies before a number."""
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language or "en")
    numeric = moses.NUMERIC_ONLY_PREFIXES
    return [p for p in moses.NONBREAKING_PREFIXES if "#" not in p and p not in numeric], numeric


def _any_of(symbols: str) -> str:
    """A pattern for one of them, in which an apostrophe may be straight or curly."""
    both = symbols.replace("'", "'’")
    return f"[{regex.escape(both)}]" if symbols else "(?!)"
