"""A change that gives the wanted translation: as data, as advice and as a command."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from shlex import join, quote
from typing import Any, Literal

Kind = Literal["search", "remove", "glossary", "weight", "correction"]


@dataclass(frozen=True, order=True)
class TrainingPair:
    """`rule` is the one that the pair taught."""

    corpus: str
    line: int
    source: str
    target: str
    rule: str


@dataclass(frozen=True)
class Remedy:
    """`change` has the fields that the HTTP API takes to make it, and `pairs` those to remove.

    `effect` says what it does to other sentences. Only a model has a `command`.
    """

    kind: Kind
    advice: str
    change: Mapping[str, Any]
    pairs: Sequence[TrainingPair] = ()
    command: str | None = None
    effect: str | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"pairs": list(map(asdict, self.pairs))}

    def __str__(self) -> str:
        return "\n  ".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"- {self.advice}"
        for pair in self.pairs:
            yield from (f"{pair.corpus}:{pair.line}, for {pair.rule}", f"  {pair.source}")
            yield f"  {pair.target}"
        yield from filter(None, [self.effect, self.command and f"$ {self.command}"])


def command_for(change: Mapping[str, Any], model: str) -> str | None:
    """A line for bash or zsh. It overwrites no file."""
    model = quote(model)
    translate = f"chiasm translate -m {model}"

    def piped(line: str) -> str:
        return f"<(printf '%s\\n' {quote(line)})"

    match change:
        case {"pop_limit": limit}:
            return f"{translate} --pop-limit {limit}"
        case {"weights": weights}:
            [(name, weight)] = weights.items()
            return f"{translate} --weights {piped(f'{name} {weight}')}"
        case {"glossary": terms}:
            cells = join(cell for term in terms.items() for cell in term)
            add = f"printf '%s\\t%s\\n' {cells} >> glossary.tsv"
            return f"{add} && {translate} --glossary glossary.tsv"
        case {"remove": places}:
            lines = (f"--line {quote('{corpus}:{line}'.format(**place))}" for place in places)
            return f"chiasm remove -m {model} {' '.join(lines)}"
        case {"forget": {"source": source, "target": target}}:
            return f"chiasm remove -m {model} -- {join([source, target])}"
        case {"correct": {"source": source, "target": target}} if "\n" not in source + target:
            return f"chiasm update -m {model} {piped(source)} {piped(target)}"
    return None
