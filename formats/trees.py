"""Parse trees in Penn brackets or CoNLL-U, as words and constituents."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, groupby
from typing import Any, NamedTuple

from chiasm.base.files import StrPath, read_lines
from chiasm.text.sentence import Span

MAX_DEPTH, LONGEST_TAG = 200, 40

_Lines = Iterable[tuple[int, str]]
_Parsed = tuple[list[str], dict[Span, str]]

_TOO_DEEP = f"is nested deeper than {MAX_DEPTH}"
_WRAPPERS = "", "ROOT", "TOP", "VROOT", "S1"
_ESCAPES = dict(zip(["-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"], "()[]{}", strict=True))
_ESCAPE = re.compile("|".join(_ESCAPES), re.IGNORECASE | re.ASCII)
# The function and the index of NP-SBJ-1 or NP=2.
_FUNCTION = re.compile(r"(?<=^[^-=])([^-=]*)[-=].+")
# The first seven columns. The library would spend most of its time on one named `feats`.
_COLUMNS = "id", "form", "lemma", "upos", "tag", "features", "head"


class Tree(NamedTuple):
    """`line` is where it starts in its file. One with a `fault` has no words."""

    line: int
    words: Sequence[str] = ()
    constituents: Mapping[Span, str] = {}
    fault: str = ""


def read_trees(path: StrPath, encoding: str = "utf-8") -> Iterator[Tree]:
    lines = enumerate(read_lines(path, encoding), 1)
    rest = dropwhile(lambda line: line[1].lstrip()[:1] in ("", "#"), lines)
    if not (first := next(rest, None)):
        return
    is_conllu = first[1].lstrip()[0].isdigit()
    split, parse = (_paragraphs, _conllu) if is_conllu else (_bracketed, _penn)
    yield from (_tree(line, text, parse) for line, text in split(chain([first], rest)))


def _tree(line: int, text: str, parse: Callable[[str], _Parsed]) -> Tree:
    try:
        words, constituents = parse(text)
    except ValueError as error:
        return Tree(line, fault=str(error))
    if max(map(len, constituents.values()), default=0) > LONGEST_TAG:
        return Tree(line, fault=f"has a tag of over {LONGEST_TAG} characters")
    return Tree(line, words, constituents, "" if words else "has no words")


def _bracketed(lines: _Lines) -> Iterator[tuple[int, str]]:
    """A tree ends with its last bracket, or else before the next one in the first column."""
    held, first, depth = list[str](), 0, 0
    for number, line in lines:
        if held and (depth <= 0 or line.startswith("(")):
            yield first, " ".join(held)
            held, depth = [], 0
        if line.strip():
            first = first if held else number
            held.append(line)
            depth += line.count("(") - line.count(")")
    if held:
        yield first, " ".join(held)


def _penn(text: str) -> _Parsed:
    """Of a unary chain, the top tag counts. Traces are left out."""
    import nltk.tree

    words, constituents = list[str](), dict[Span, str]()

    def visit(node: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ValueError(_TOO_DEEP)
        start, tag = len(words), _FUNCTION.sub(r"\1", node.label())
        for child in node if tag != "-NONE-" else ():
            if isinstance(child, str):
                words.append(_ESCAPE.sub(lambda code: _ESCAPES[code[0].upper()], child))
            else:
                visit(child, depth + 1)
        if len(words) > start and tag not in _WRAPPERS:
            constituents[start, len(words)] = tag

    try:
        # The outer brackets let a line hold several trees.
        root = nltk.tree.Tree.fromstring(f"(TOP {text} )")
    except ValueError as error:
        raise ValueError(
            _TOO_DEEP if "depth" in str(error)[:30] else "has unpaired brackets"
        ) from None
    if any(isinstance(child, str) for child in root):
        raise ValueError("has text outside its brackets")
    visit(root, 0)
    return words, constituents


def _paragraphs(lines: _Lines) -> Iterator[tuple[int, str]]:
    for is_blank, run in groupby(lines, lambda line: not line[1].strip()):
        numbers, texts = zip(*run, strict=True)
        if not is_blank:
            yield numbers[0], "\n".join(texts)


def _conllu(text: str) -> _Parsed:
    """A constituent is a word with all its dependants, if they are contiguous."""
    import conllu

    try:
        rows = conllu.parse_token_and_metadata(text, _COLUMNS)
    except conllu.exceptions.ParseException as error:
        raise ValueError(f"is not CoNLL-U ({str(error).rstrip('.')})") from None
    tokens = [row for row in rows if isinstance(row["id"], int)]
    heads, size = [token.get("head") for token in tokens], len(tokens)
    if [token["id"] for token in tokens] != [*range(1, size + 1)]:
        raise ValueError("does not number its words from 1")
    if not all(isinstance(head, int) and 0 <= head <= size for head in heads):
        raise ValueError("has a word whose head is missing or out of range")
    below = [list[int]() for _ in tokens]
    for word in range(size):
        above = word
        for _ in range(MAX_DEPTH):
            below[above].append(word)
            if (above := heads[above] - 1) < 0:
                break
        else:
            raise ValueError(f"has a cycle of heads, or {_TOO_DEEP}")
    tags = [token["tag" if token["upos"] == "_" else "upos"] for token in tokens]
    spans = ((own[0], own[-1] + 1) for own in below)
    found = zip(spans, below, tags, strict=True)
    constituents = {(i, j): tag for (i, j), own, tag in found if j - i == len(own)}
    words = [token["form"] for token in tokens]
    # The text has a contraction such as French `du`, and not its words `de le`.
    for row in rows:
        match row["id"]:
            case (first, "-", last) if 0 < first <= last <= size:
                if "".join(words[first - 1 : last]) != row["form"]:
                    words[first - 1 : last] = [row["form"]] + [""] * (last - first)
                    inner = range(first, last)
                    kept = (s for s in constituents if s[0] not in inner and s[1] not in inner)
                    constituents = {span: constituents[span] for span in kept}
    return words, constituents
