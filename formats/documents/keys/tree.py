"""A file of keys as a tree of places in its text, so that all but the strings stays as it is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from chiasm.text.sentence import Span

MAX_DEPTH = 100

Keys = tuple[str, ...]


class Malformed(Exception):
    """A parser's error, with its offset in the text, and its cause and remedy."""


class OtherFormat(Malformed):
    """The file only shares the format's ending."""


@dataclass(eq=False, slots=True)
class Node:
    """A key with its value, or a group of them. It lies from `at` to `end`.

    The comments above it begin at `start`. Only a string to translate has `text`, and `write`
    spells another text for its `value`.
    """

    key: str
    start: int
    at: int
    end: int
    value: Span = (0, 0)
    text: str | None = None
    write: Callable[[str], str] = str
    syntaxes: tuple[str, ...] = ()
    children: list["Node"] | None = None
    # What a group has between its children, apart from white space.
    separator: str = ""
    # Whether the format says that the group is a plural, or a list.
    is_plural: bool = False
    is_list: bool = False
    # Whether the group is left out if any of its strings is.
    is_whole: bool = False
    # Whether an alias may refer to it, so that it cannot be left out.
    has_anchor: bool = False
    # Whether it belongs to the source's file, and is not added to a translation that lacks it.
    is_own: bool = False
    # The keys that a group gets from YAML's `<<`, or that an alias stands for.
    inherited: frozenset[str] = frozenset()
    # A root's value that names the file's language. If that is a top key, it has a `key` too.
    language: "Node | None" = None
    # What makes a root's text safe as ASCII, and what adds the declarations that its keys need.
    in_ascii: Callable[[str], str] = str
    declared: Callable[[str], str] = str
    _by_key: dict[str, "Node"] = field(default_factory=dict, init=False)

    def child(self, key: str) -> "Node | None":
        if not self._by_key and self.children:
            self._by_key = {child.key: child for child in self.children}
        return self._by_key.get(key)

    def find(self, keys: Keys) -> "Node | None":
        """The node at these keys, or else a string or a list that it would lie in."""
        if not keys or self.children is None:
            return self
        child = self.child(keys[0])
        return child.find(keys[1:]) if child else self if self.is_list else None

    def matches(self, other: "Node") -> bool:
        """The items of lists of unequal length need not correspond."""
        return not other.is_list or len(self.children or ()) == len(other.children or ())

    @property
    def is_empty(self) -> bool:
        return self.text == "" or self.children == []


def root_of(text: str, children: list[Node]) -> Node:
    return Node("", 0, 0, len(text), children=children)


def joined_surrogates(text: str) -> str:
    """Escapes spell UTF-16's units, of which two may make a character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def lead(text: str, after: int, start: int, comment: re.Pattern[str]) -> int:
    """Where the comments start that stand on the lines straight above a key."""
    for found in reversed([*comment.finditer(text, after, start)]):
        is_trailing = after and text.find("\n", after, found.start()) < 0
        gap = text[found.end() : start]
        if is_trailing or gap.strip() or gap.count("\n") > 1:
            break
        start = found.start()
    return start
