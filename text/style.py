"""The habits of a source sentence that its translation takes over: its case and its spacing."""

from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, filterfalse

from chiasm.base.lazy import cached_property
from chiasm.text.marks import MARKS, is_quotation_mark, side_of
from chiasm.text.placeholders import is_placeholder
from chiasm.text.sentence import Constraint, Sentence
from chiasm.text.spacing import shapes

_STOPS = frozenset(".,")


@dataclass(frozen=True)
class Style:
    """Positions count the target's words."""

    # These words keep their case and their apostrophes.
    exact: Collection[str] = ()
    starts_with_capital: bool = True
    upper: Collection[int] = ()
    # The source's gap, before each word that is a copied symbol or follows one.
    gaps: Mapping[int, str] = field(default_factory=dict)
    # These words lose a capital that the corpus leaves in doubt, since they translate no name.
    lower: Collection[int] = ()
    # 1 for each mark that opens, and -1 for each that closes.
    sides: Mapping[int, int] = field(default_factory=dict)
    # These words start a sentence inside marks, or translate a name.
    titled: Collection[int] = ()


PLAIN = Style()


class Habits:
    """Gives each translation of one source its style. `openers` have capitals that are in doubt."""

    def __init__(self, source: Sentence, openers: Container[str]) -> None:
        self._source, self._openers = source, openers
        self._in_capitals, self._is_capitalised = (
            _in_capitals(source),
            not _starts_in_lower_case(source),
        )
        self._names = _inner_capitals(source)
        self._new_names = [at for at in self._names if source.tokens[at].word in source.openers]

    def style(
        self,
        words: Sequence[str],
        exact: Collection[str],
        links: Callable[[], Sequence[tuple[int, int]]],
        marks: Mapping[int, Constraint],
    ) -> Style:
        """`links` joins the source's tokens to the words. Only case and symbols need them."""
        source, in_capitals = self._source, self._in_capitals
        has_symbols = not {*filterfalse(str.isalpha, words)} <= _STOPS
        doubtful = {*compress(count(), map(self._openers.__contains__, words))}
        if not (in_capitals or has_symbols or doubtful or self._new_names):
            return Style(exact, self._is_capitalised)
        linked = links()
        upper: Collection[int] = {j for i, j in linked if i in in_capitals}
        if in_capitals and is_upper(source):
            upper = range(len(words))
        gaps = self._copied_gaps(words, linked) if has_symbols else {}
        named = (
            j for i, j in linked if j in doubtful and (i in self._names or _may_be_name(source, i))
        )
        lower = doubtful.difference(named)
        # An inch mark or an apostrophe leans on the word before it, as in the source.
        copies = ((i, j) for i, j in linked if words[j] in MARKS and source.tokens[i].word in MARKS)
        sides = {j: -1 for i, j in copies if side_of(source, i) == "closing"}
        sides |= {j: mark.side for j, mark in marks.items()}
        titled = [j + 1 for j, mark in marks.items() if _opens_sentence(source, mark)]
        # Truecasing took the capital from a name that is also a common word, as Mark is.
        translations = ([j for i, j in linked if i == at] for at in self._new_names)
        titled += (own[0] for own in translations if len(own) == 1)
        return Style(exact, self._is_capitalised, upper, gaps, lower, sides, titled)

    def _copied_gaps(
        self, words: Sequence[str], links: Iterable[tuple[int, int]]
    ) -> dict[int, str]:
        """A copied symbol keeps its gap to a neighbour of the shape that it had in the source."""
        tokens = self._source.tokens
        # For each symbol that the target has copied, its position in the source.
        origins = {j: i for i, j in links if tokens[i].word == words[j] and not words[j].isalpha()}
        # A gap has the position of the token after it. Between two copies, the second decides.
        gap_origins = {j + 1: i + 1 for j, i in origins.items()} | origins
        ours, (theirs, gaps) = shapes(words), self._spacing
        return {
            j: gaps[i]
            for j, i in gap_origins.items()
            if 0 < j < len(words) and 0 < i < len(gaps) and ours[j - 1] == theirs[i - 1]
        }

    @cached_property
    def _spacing(self) -> tuple[list[tuple[str, str]], list[str]]:
        return shapes(self._source.words), self._source.gaps


def is_upper(sentence: Sentence) -> bool:
    return "".join(word for word in sentence.written if not is_placeholder(word)).isupper()


def _starts_in_lower_case(sentence: Sentence) -> bool:
    """Whether it does so by choice, and not for a name such as iPhone or for a placeholder."""
    first = next((word for word in sentence.written if any(map(str.isalnum, word))), "")
    is_lower = first[:1].islower() and not first[1:2].isupper()
    return sentence.is_cased and is_lower and not is_placeholder(first)


def _opens_sentence(sentence: Sentence, mark: Constraint) -> bool:
    """Whether the capital after an opening mark is for its place, and not for a name or a title."""
    at = sentence.covered(mark.start, mark.end).start
    if mark.side < 0 or at + 1 == len(sentence.tokens):
        return False
    word, start, end, _ = sentence.tokens[at + 1]
    is_after_stop = at > 0 and sentence.tokens[at - 1].word in ":.!?"
    is_speech = word.islower() and is_quotation_mark(mark.target.text)
    return sentence.text[start:end].istitle() and (is_speech or is_after_stop)


def _may_be_name(sentence: Sentence, at: int) -> bool:
    """A word of a script without case may be one."""
    token = sentence.tokens[at]
    return not (token.word.islower() or sentence.text[token.start : token.end].islower())


def _inner_capitals(sentence: Sentence) -> set[int]:
    """The capitalised words that follow one in lower case. A line in title case has none."""
    written = sentence.written
    titled = [at for at in range(1, len(written)) if written[at].istitle() and written[at][1:]]
    # A heading has no final stop, and its first capital counts too.
    if not titled or len(titled) + (written[-1] not in ".!?") > sum(map(str.islower, written)):
        return set()
    return {at for at in titled if written[at - 1].islower()}


def _in_capitals(sentence: Sentence) -> set[int]:
    """The tokens in capitals, but for single letters and the acronyms that the model knows."""
    return {
        at
        for at, written in enumerate(sentence.written)
        if written.isupper() and written[1:].isupper() and not sentence.tokens[at].word.isupper()
    }
