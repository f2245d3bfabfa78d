"""Derivation trees, and the strings and word links that they give."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from chiasm.base import notebook
from chiasm.corpus.links import Link
from chiasm.grammar.rule import Nonterminal, Rule, is_word, labelled
from chiasm.text.sentence import Span

Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")
# A word, by the node that holds it and its position in that node's rule.
_Leaf = tuple["Derivation", int]


@dataclass(frozen=True)
class Derivation:
    """One use of a rule. `children` are in source order; `span` is in the source, end exclusive."""

    rule: Rule
    span: Span
    children: tuple["Derivation", ...] = field(default_factory=tuple)

    @staticmethod
    def _of(steps: Iterable[tuple[Rule, Span]]) -> "Derivation":
        """Builds the tree from its rules in pre-order, with children in source order."""
        stack: list[Derivation] = []
        for rule, span in reversed(list(steps)):
            stack.append(Derivation(rule, span, tuple(stack.pop() for _ in range(rule.rank))))
        return stack.pop()

    @staticmethod
    def _deferred(build: Callable[[], "Derivation"]) -> "Derivation":
        """The tree is built on first use, since most callers want only the text."""
        vars(root := object.__new__(Derivation))["_build"] = build
        return root

    if not TYPE_CHECKING:  # Or mypy would accept any attribute.

        def __getattr__(self, name: str) -> Any:
            if name in self.__match_args__ and (build := vars(self).get("_build")):
                built = build()
                for part in self.__match_args__:  # Another thread may have been quicker.
                    vars(self).setdefault(part, getattr(built, part))
                vars(self).pop("_build", None)  # It holds the whole forest.
            return object.__getattribute__(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles a flat list, since a tree can be deeper than pickle may recurse."""
        return Derivation._of, ([(node.rule, node.span) for node in self.walk()],)

    @property
    def label(self) -> str:
        return self.rule.lhs

    def walk(self) -> Iterator["Derivation"]:
        """This node and all below it, each before its children."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    def words(self, side: Side) -> list[str]:
        return [getattr(node.rule, side)[place] for node, place in self._leaves(side)]

    def links(self) -> list[Link]:
        """The word links, between positions in `words("source")` and `words("target")`."""
        source, target = (
            {(id(node), place): position for position, (node, place) in enumerate(leaves)}
            for leaves in (self._leaves("source"), self._leaves("target"))
        )
        return sorted(
            (source[id(node), i], target[id(node), j])
            for node in self.walk()
            for i, j in node.rule.word_links()
        )

    def to_json(self) -> dict[str, Any]:
        """In `source` and `target`, a number stands for that child."""
        stack: list[dict[str, Any]] = []
        for node in reversed(list(self.walk())):
            stack.append({**node._fields(), "children": [stack.pop() for _ in node.children]})
        return stack.pop()

    def _respelled(self, source: Sequence[str], target: Sequence[str]) -> "Derivation":
        """The same tree with these words at its leaves."""
        rules = {id(node): node.rule for node in self.walk()}
        for side, words in zip(SIDES, (source, target), strict=True):
            for (node, place), word in zip(self._leaves(side), words, strict=True):
                if (old := getattr(rule := rules[id(node)], side))[place] != word:
                    changes: dict[str, Any] = {side: (*old[:place], word, *old[place + 1 :])}
                    rules[id(node)] = replace(rule, **changes, _stored=rule._stored or rule)
        return Derivation._of((rules[id(node)], node.span) for node in self.walk())

    def _relabelled(self, labels: Sequence[str]) -> "Derivation":
        """The same tree with these labels, which are in the order of `walk`."""
        if [node.label for node in self.walk()] == labels:
            return self
        label_of = dict(zip(map(id, self.walk()), labels, strict=True))
        rules = (
            labelled(node.rule, [label_of[id(own)] for own in (node, *node.children)])
            for node in self.walk()
        )
        return Derivation._of(zip(rules, (node.span for node in self.walk()), strict=True))

    def _words_from(self, origin: str) -> list[str]:
        """The target words of the rules with this origin."""
        leaves = ((node.rule, place) for node, place in self._leaves("target"))
        return [str(rule.target[place]) for rule, place in leaves if rule._origin == origin]

    def _as_stored(self) -> "Derivation":
        """Undoes `_respelled` and `_relabelled`."""
        return Derivation._of((node.rule._stored or node.rule, node.span) for node in self.walk())

    def _target_spans(self) -> Iterator[tuple["Derivation", Span]]:
        """Each node, with the positions of its target words."""
        stack, position = [(self, 0, iter(self.rule.target))], 0
        while stack:
            node, start, symbols = stack[-1]
            if (symbol := next(symbols, None)) is None:
                yield stack.pop()[0], (start, position)
            elif isinstance(symbol, Nonterminal):
                child = node.children[symbol.index]
                stack.append((child, position, iter(child.rule.target)))
            else:
                position += is_word(symbol)

    def _fields(self) -> dict[str, Any]:
        sides = {
            side: [s.index if isinstance(s, Nonterminal) else s for s in getattr(self.rule, side)]
            for side in ("source", "target")
        }
        return {
            "label": self.label,
            "span": list(self.span),
            **sides,
            "features": {name: float(f"{v:.7g}") for name, v in self.rule.features.items()},
        }

    def _repr_svg_(self) -> str:
        return notebook.tree_svg(self)

    def _leaves(self, side: Side) -> Iterator[_Leaf]:
        stack: list[_Leaf] = [(self, 0)]
        while stack:
            node, place = stack.pop()
            symbols = getattr(node.rule, side)
            if place == len(symbols):
                continue
            stack.append((node, place + 1))
            if isinstance(symbol := symbols[place], Nonterminal):
                stack.append((node.children[symbol.index], 0))
            elif is_word(symbol):
                yield node, place


@dataclass(frozen=True)
class Hypothesis:
    """A whole derivation with its target words. `features` holds those that are not 0."""

    words: tuple[str, ...]
    score: float
    features: Mapping[str, float]
    derivation: Derivation

    def _repr_svg_(self) -> str:
        return self.derivation._repr_svg_()
