"""Derivations as bracketed trees, such as `(X{1-4} ne (X{2-3} veux) pas)`."""

import re

from chiasm.decoder.derivation import Derivation, Side
from chiasm.grammar.rule import Nonterminal
from chiasm.view.nodes import label_of

# A bracket or a word's own -LRB or -RRB, with the backslashes before it.
_BRACKET = re.compile(r"(\\*)([()]|-(?=[LR]RB))")
_SPELLINGS = {"(": "-LRB-", ")": "-RRB-", "-": "\\-"}


def brackets(root: Derivation, side: Side) -> str:
    """One side's tree. On either side `{i-j}` is the source span, so it pairs the nodes."""
    written, stack = [], list[Derivation | str]([root])
    while stack:
        if isinstance(item := stack.pop(), str):
            written.append(item)
            continue
        written.append(f" ({_escaped(label_of(item))}{{{item.span[0]}-{item.span[1]}}}")
        stack.append(")")
        for symbol in reversed(getattr(item.rule, side)):
            is_child = isinstance(symbol, Nonterminal)
            stack.append(item.children[symbol.index] if is_child else f" {_escaped(symbol)}")
    return "".join(written).removeprefix(" ")


def as_field(text: str) -> str:
    """Escapes the text so that it can stand between ||| in an n-best list."""
    return " ".join(map(_escape_separator, text.split(" "))) if "|||" in text else text


def _escape_separator(word: str) -> str:
    """A word that looks like the separator of fields gets a backslash, as in a grammar."""
    return f"\\{word}" if re.fullmatch(r"\\*\|\|\|", word) else word


def _escaped(word: str) -> str:
    """Escapes brackets. An odd number of backslashes before -LRB or -RRB marks it as literal."""
    return _BRACKET.sub(lambda match: 2 * match[1] + _SPELLINGS[match[2]], _escape_separator(word))
