"""A derivation as every picture shows it: glue flattened, nodes named and coloured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, pairwise

from chiasm.corpus.links import Link
from chiasm.decoder.derivation import SIDES, Derivation, Side
from chiasm.decoder.rule_makers import INFLECTED
from chiasm.grammar.rule import Marker, Nonterminal, is_word
from chiasm.text.sentence import Span
from chiasm.view.drawing import GREY, PALETTE, Anchor, Group, Label, Point
from chiasm.view.lettering import subscripted, visible


@dataclass(frozen=True, eq=False)
class Leaf:
    """A word; or ε or a sentence marker, which has no position in the sentence."""

    text: str
    node: "Node"
    is_word: bool = True

    def drawn(self, at: Point, anchor: Anchor = "middle", turned: bool = False) -> Group:
        kind, colour = ("word", self.node.colour) if self.is_word else ("empty", GREY)
        label = Label(at, self.text, colour, anchor=anchor, turned=turned, italic=not self.is_word)
        return Group(kind, [label], self.node.number)


@dataclass(eq=False)
class Node:
    """A drawn rule. `number` is its place in `Derivation.walk()`. The root has no subscript."""

    number: int
    label: str
    span: Span
    is_glue: bool
    subscript: str = ""
    colour: str = GREY
    parts: dict[Side, list["Node | Leaf"]] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return subscripted(self.label, self.subscript)

    @property
    def rule(self) -> str:
        source, target = (" ".join(self.spelled(side)) for side in SIDES)
        return f"{self.name} → ⟨{source}, {target}⟩"

    def spelled(self, side: Side) -> list[str]:
        return [part.name if isinstance(part, Node) else part.text for part in self.parts[side]]

    def children(self, side: Side = "source") -> list["Node"]:
        return [part for part in self.parts[side] if isinstance(part, Node)]

    def walk(self, side: Side) -> Iterator["Node | Leaf"]:
        """Walks the tree in pre-order, with each node's parts in the order of that side."""
        stack: list[Node | Leaf] = [self]
        while stack:
            yield (part := stack.pop())
            if isinstance(part, Node):
                stack += reversed(part.parts[side])

    def nodes(self, side: Side = "source") -> list["Node"]:
        return [part for part in self.walk(side) if isinstance(part, Node)]

    def leaves(self, side: Side) -> list[Leaf]:
        return [part for part in self.walk(side) if isinstance(part, Leaf)]

    def words(self, side: Side) -> list[Leaf]:
        return [leaf for leaf in self.leaves(side) if leaf.is_word]

    def sentence(self, side: Side) -> str:
        return " ".join(word.text for word in self.words(side))


Part = Node | Leaf


@dataclass(frozen=True)
class TreePair:
    """Two sentences under one root. `links` index `root.words` of the two sides."""

    root: Node
    links: Sequence[Link]

    @property
    def description(self) -> str:
        return " → ".join(map(self.root.sentence, SIDES))

    def linked_words(self) -> list[tuple[Leaf, Leaf]]:
        sources, targets = map(self.root.words, SIDES)
        return [(sources[i], targets[j]) for i, j in self.links]


def shown(derivation: Derivation, flatten_glue: bool = True) -> TreePair:
    """Converts a derivation for drawing. `flatten_glue` makes one node of a chain of glue rules."""
    steps = list(derivation.walk())
    nodes = {
        id(step): Node(number, visible(label_of(step)), step.span, _is_glue(step, derivation.label))
        for number, step in enumerate(steps)
    }
    merged: set[int] = set()
    for step in steps:
        if id(step) in merged:
            continue
        node = nodes[id(step)]
        chain = _glue_chain(step, derivation.label) if flatten_glue else []
        merged.update(map(id, chain))
        pieces = [c for glue in reversed(chain) for c in glue.children if id(c) not in merged]
        for side in SIDES:
            parts = [nodes[id(piece)] for piece in pieces] if chain else _parts(step, side, nodes)
            node.parts[side] = [*parts] or [Leaf("ε", node, is_word=False)]
    name_and_colour(root := nodes[id(derivation)])
    return TreePair(root, derivation.links())


def label_of(step: Derivation) -> str:
    """A rule stands out if only a network supports its word, or if the word has been inflected."""
    if INFLECTED in step.rule.features:
        return "INF"
    return {"network": "NET", "typed": "TYPED"}.get(step.rule._origin, step.label)


def _parts(step: Derivation, side: Side, nodes: dict[int, Node]) -> list[Node | Leaf]:
    return [
        nodes[id(step.children[symbol.index])]
        if isinstance(symbol, Nonterminal)
        else Leaf(visible(symbol), nodes[id(step)], is_word(symbol))
        for symbol in getattr(step.rule, side)
    ]


def _glue_chain(step: Derivation, goal: str) -> list[Derivation]:
    """The glue rules down the left edge from this step: any number of S → S X, then S → X."""
    chain = []
    while _is_glue(step, goal):
        chain.append(step)
        if not step.children or step.children[0].label != goal:
            break
        step = step.children[0]
    return chain


def _is_glue(step: Derivation, goal: str) -> bool:
    rule, is_goal = step.rule, [child.label == goal for child in step.children]
    return (
        rule.lhs == goal
        and rule.source == rule.target
        and all(isinstance(symbol, Nonterminal | Marker) for symbol in rule.source)
        and is_goal in ([], [False], [True], [True, False], [True, True])
    )


def name_and_colour(root: Node) -> None:
    """Numbers and colours the nodes. Glue is grey; others differ from parent and left sibling."""
    colours, nodes = cycle(PALETTE), root.nodes()
    neighbours: dict[Node, tuple[Node, ...]] = {root: ()}
    for place, node in enumerate(nodes):
        node.subscript = str(place or "")
        if not node.is_glue:
            taken = [other.colour for other in neighbours[node]]
            node.colour = next(colour for colour in colours if colour not in taken)
        for before, child in pairwise([node, *node.children()]):
            neighbours[child] = node, before
