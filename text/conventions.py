"""How a corpus writes placeholders and accelerators. Its translators show what is not prose."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from chiasm.base.lazy import cached_property
from chiasm.text.accelerators import Accelerators
from chiasm.text.markup import Marked, parse_markup
from chiasm.text.placeholders import DOUBTFUL_KINDS, SIGILS, code_with, compiled, placeholders

# The signs before a name, and after it.
Shape = tuple[str, str]

_NAME = r"[A-Za-z][A-Za-z0-9]*+(?:[._-][A-Za-z0-9]++)*+"
_NAMED = re.compile(rf"(?<![\w{SIGILS}])([{SIGILS}][{SIGILS}(]{{0,2}})({_NAME})(?=(\S{{0,3}}))")
_MIRRORED = str.maketrans("([{<", ")]}>")
_WORD = re.compile(r"[^\W\d_]+")
# A shape needs this many uses that say something, and must be kept in this share of all.
_LEAST_KEPT, _KEPT_SHARE = 3, 0.9
# A kind is prose if it has this many uses, and most of them are not copies.
_LEAST_CHANGED = 10


@dataclass(frozen=True)
class Conventions:
    """`shapes` are those of the project's own placeholders, and `prose` names doubtful kinds.

    A model of an earlier release has no `accelerators`, and knows only the surest.
    """

    shapes: Sequence[Shape] = ()
    prose: Sequence[str] = ()
    accelerators: Accelerators | None = field(default_factory=Accelerators)

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> tuple[Self, Self]:
        """The conventions of the two sides."""
        pairs = [(f, e) for f, e in pairs if f and e and f != e]
        shared = [*_kept_shapes(pairs)], [kind for kind in DOUBTFUL_KINDS if _is_prose(kind, pairs)]
        source, target = (Accelerators.learn(pair[side] for pair in pairs) for side in (0, 1))
        return cls(*shared, source), cls(*shared, target)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        shapes = [(str(before), str(after)) for before, after in stored["shapes"]]
        accelerators = stored["accelerators"] and Accelerators(**stored["accelerators"])
        return cls(shapes, [*stored["prose"]], accelerators)

    @cached_property
    def code(self) -> str:
        """The pattern of all its placeholders."""
        own = (
            rf"(?<![A-Za-z0-9{SIGILS}]){re.escape(before)}{_NAME}{re.escape(after)}"
            for before, after in self.shapes
        )
        return code_with(
            [*own, *(p for kind, p in DOUBTFUL_KINDS.items() if kind not in self.prose)]
        )

    def markup(self, line: str, knows: Callable[[str], bool]) -> Marked:
        return self.accelerators.parsed(line, knows) if self.accelerators else parse_markup(line)


def words_in(lines: Iterable[str]) -> Counter[str]:
    return Counter(_WORD.findall("\n".join(lines).lower()))


def _kept_shapes(pairs: Sequence[tuple[str, str]]) -> Iterator[Shape]:
    """A kept `[OK]` says nothing, since translators keep that word in any case."""
    uses = defaultdict[Shape, list[tuple[str, bool]]](list)
    for source, target in pairs:
        matches = [*_NAMED.finditer(source)]
        known = {at for span in placeholders(source) for at in range(*span)} if matches else ()
        for match in matches:
            before, name, following = match.groups()
            mirror = before[::-1].translate(_MIRRORED)
            after = next(mirror[:n] for n in range(3, -1, -1) if following.startswith(mirror[:n]))
            start, end = match.start(), match.end() + len(after)
            if not all(at in known for at in range(start, end)):
                uses[before, after].append((name.lower(), source[start:end] in target))
    kept = {s: own for s, own in uses.items() if sum(k for _, k in own) >= _KEPT_SHARE * len(own)}
    if not kept:
        return
    copies = words_in(_NAMED.sub("", target) for _, target in pairs)
    for shape in sorted(kept, key=lambda shape: (-len(shape[0] + shape[1]), shape)):
        if sum(not copies[name] for name, _ in kept[shape]) >= _LEAST_KEPT:
            yield shape


def _is_prose(kind: str, pairs: Sequence[tuple[str, str]]) -> bool:
    find, copies = compiled(DOUBTFUL_KINDS[kind]).findall, Counter[bool]()
    for pair in pairs:
        for own, other in pair, pair[::-1]:
            if found := find(own):
                copies.update(map(other.replace(" ", "").__contains__, found))
    return copies[False] >= max(_LEAST_CHANGED, copies[True])
