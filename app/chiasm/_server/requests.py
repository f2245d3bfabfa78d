"""What a request may hold. Nothing in one is ever taken for the name of a file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from chiasm._translate.completion.completer import MAX_PREFIX_CHARACTERS, MAX_PREFIX_WORDS
from chiasm.base.errors import InputError
from chiasm.formats.parallel_text import NO_CONTEXT, Context

MAX_BYTES, MAX_TMX_BYTES = 64 << 10, 16 << 20
MAX_REQUEST_WORDS = 200
MAX_K = 100
MAX_REQUEST_POP_LIMIT = 2000
MAX_WEIGHT = 10_000
MAX_EXAMPLES = 20
MAX_BATCH = 50
LIMITS = {
    "bytes": MAX_BYTES,
    "words": MAX_REQUEST_WORDS,
    "k": MAX_K,
    "pop_limit": MAX_REQUEST_POP_LIMIT,
    "weight": MAX_WEIGHT,
    "examples": MAX_EXAMPLES,
    "batch": MAX_BATCH,
    "prefix_words": MAX_PREFIX_WORDS,
    "prefix_characters": MAX_PREFIX_CHARACTERS,
}

Weight = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT, allow_inf_nan=False)]
Examples = Annotated[int, Field(ge=0, le=MAX_EXAMPLES)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Change(_Strict):
    weights: dict[str, Weight] = {}
    glossary: dict[str, str] = {}


class Request(Change):
    pop_limit: int | None = Field(None, ge=1, le=MAX_REQUEST_POP_LIMIT)


class Translate(Request):
    text: str
    k: int = Field(1, ge=1, le=MAX_K)
    unique: bool = False


class Complete(Request):
    source: str = Field(validation_alias=AliasChoices("source", "text"))
    prefix: str = ""


class Inspect(Translate):
    wanted: str | None = None
    rank: int = Field(0, ge=0, lt=MAX_K)
    picture: Literal["trees", "grid"] = "trees"


class Node(Inspect):
    node: int = Field(ge=0)
    examples: Examples = 3


class Explain(Request):
    text: str
    wanted: str


class Lookup(Request):
    phrase: str
    first: str = ""
    start: int = Field(0, ge=0)
    k: int = Field(10, ge=1, le=MAX_K)
    examples: Examples = 3


class TestLine(_Strict):
    source: str
    references: list[str] = Field(min_length=1)


class Analyse(Request):
    lines: list[TestLine] = Field(max_length=MAX_BATCH)


class Effect(Request):
    change: Change
    lines: list[TestLine] = []


class Tmx(_Strict):
    pairs: list[tuple[str, str]]


class Correction(_Strict):
    source: str
    target: str
    context: Context = NO_CONTEXT


class Place(_Strict):
    corpus: str
    line: int = Field(ge=1, lt=1 << 32)


class Edit(_Strict):
    correct: Correction | None = None
    forget: Correction | None = None
    remove: list[Place] = []
    restore: list[Place] = []
    weights: dict[str, Weight] = {}
    undoes: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _is_one_change(self) -> Self:
        changes = {name: value for name, value in self if name != "undoes"}
        if sum(map(bool, changes.values())) != 1:
            raise ValueError(f"give one of {', '.join(changes)}")
        return self


def require_known(weights: Mapping[str, float], known: Mapping[str, float]) -> None:
    if strange := weights.keys() - known.keys():
        raise InputError(f"The system has no weight {min(strange)}. /api/system lists them.")
