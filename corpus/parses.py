"""Matches a parser's trees to a text's sentences, and its words to their tokens, by characters."""

import html
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from unicodedata import normalize

import regex

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.base.progress import progress
from chiasm.formats.trees import Tree, read_trees
from chiasm.text.encoded import Text
from chiasm.text.placeholders import ESCAPED_BREAK
from chiasm.text.preprocessor import SPACE
from chiasm.text.sentence import Span

# More sentences without a tree than both of these are refused.
_FEW, _FEW_SHARE = 3, 0.1
# A sentence's tree may lie this many trees from its place, since some may be missing or extra.
_REACH = 20
# `train` takes these out of its text, and a parser may have seen them.
_MARKUP = regex.compile(f"</?[a-z][^<>]*>|{ESCAPED_BREAK}")
_QUOTES = regex.compile("``|''|[“”„«»]")
# Turkish has other capitals for its i and ı.
_ALIKE = str.maketrans("’ı", "'i", "\u0307")
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}]+")


def constituents(
    path: StrPath, text: Text, name: StrPath, encoding: str = "utf-8"
) -> Iterator[dict[Span, str]]:
    """Each sentence's constituents, by its own tokens. One that has no tree has none."""
    trees, place, empty, faults = _Trees(read_trees(path, encoding)), 0, 0, list[str]()
    sentences = int((text.lengths > 0).sum())
    for number, tokens in enumerate(progress(text.sentences(), "Reading trees", len(text)), 1):
        if not tokens:
            empty += 1
            yield {}
            continue
        spelled = [*map(_plain, tokens)]
        steps = (step for n in range(_REACH + empty) for step in (n, ~n))
        found = (_matched(spelled, trees, place + step) for step in steps)
        if match := next(filter(None, found), None):
            place, empty = match[0], 0
        else:
            faults.append(_fault(path, trees[place], f"line {number} of {name_of(name)}"))
            place += 1
        if len(faults) > max(_FEW, _FEW_SHARE * sentences) or len(faults) == sentences:
            raise InputError(
                f"{faults[0]}, and {len(faults):,} of the first {number:,} sentences have no "
                "tree. Give a tree for each line, in order, in Penn brackets or CoNLL-U."
            )
        trees.forget(place - _REACH)
        yield match[1] if match else {}
    if faults:
        log.warning(f"{faults[0]}. {len(faults):,} of {sentences:,} sentences get no labels.")
    elif extra := trees[place + empty]:
        log.warning(f"{name_of(path)}:{extra.line}: the trees from here on have no sentence.")


class _Trees:
    """A window on a stream of trees, by their numbers."""

    def __init__(self, trees: Iterator[Tree]) -> None:
        self._rest, self._held, self._first = trees, list[Tree](), 0

    def __getitem__(self, number: int) -> Tree | None:
        at = number - self._first
        self._held += islice(self._rest, max(at + 1 - len(self._held), 0))
        return self._held[at] if 0 <= at < len(self._held) else None

    def forget(self, before: int) -> None:
        if (count := min(before - self._first, len(self._held))) > 0:
            self._held, self._first = self._held[count:], self._first + count


def _fault(path: StrPath, tree: Tree | None, sentence: str) -> str:
    if tree is None:
        return f"{name_of(path)}: the file ends before the tree of {sentence}"
    return f"{name_of(path)}:{tree.line}: the tree {tree.fault or f'is not that of {sentence}'}"


def _matched(
    tokens: Sequence[str], trees: _Trees, place: int
) -> tuple[int, dict[Span, str]] | None:
    """The next place and the constituents, if the trees from here on are those of the tokens.

    A parser may have split the line into several sentences.
    """
    wanted, words, spans = _letters(tokens), list[str](), dict[Span, str]()
    while (tree := trees[place]) and tree.words:
        shift, place = len(words), place + 1
        spans |= {(shift + i, shift + j): tag for (i, j), tag in tree.constituents.items()}
        own = [*map(_plain, tree.words)]
        words += own if wanted.startswith(_letters(words + own)) else _without_markup(own)
        if (letters := _letters(words)) == wanted or not wanted.startswith(letters):
            break
    if not words or letters != wanted:
        return None
    if (offsets := _offsets("".join(words), "".join(tokens))) is None:
        return None
    token_at = {offset: n for n, offset in enumerate(accumulate(map(len, tokens), initial=0))}
    edges = [token_at.get(offsets[at]) for at in accumulate(map(len, words), initial=0)]
    # The widest comes last, so that its tag wins where two have the same tokens.
    found = ((edges[i], edges[j], spans[i, j]) for i, j in sorted(spans, key=lambda s: s[1] - s[0]))
    return place, {(i, j): tag for i, j, tag in found if i is not None and j and i < j}


def _offsets(parsed: str, ours: str) -> Sequence[int] | None:
    """Our offset for each of the parser's, or -1. Only punctuation may differ."""
    if parsed == ours:
        return range(len(ours) + 1)
    offsets = [-1] * (len(parsed) + 1)
    for tag, i, end_i, j, end_j in SequenceMatcher(None, parsed, ours, False).get_opcodes():
        if tag == "equal":
            offsets[i:end_i] = range(j, end_j)
        elif _letters([parsed[i:end_i], ours[j:end_j]]):
            return None
        offsets[i], offsets[end_i] = j, end_j
    return offsets


def _without_markup(words: Sequence[str]) -> list[str]:
    blanked = _MARKUP.sub(lambda code: " " * len(code[0]), "".join(words))
    edges = pairwise(accumulate(map(len, words), initial=0))
    return [blanked[start:end].replace(" ", "") for start, end in edges]


def _letters(words: Sequence[str]) -> str:
    return _NOT_LETTERS.sub("", "".join(words))


@lru_cache(1 << 16)
def _plain(word: str) -> str:
    """Undoes what parsers and tokenisers do to a word."""
    folded = normalize("NFKC", html.unescape(word)).casefold().translate(_ALIKE)
    return "".join(_QUOTES.sub('"', folded).replace(SPACE, "").split())
