"""What a request may hold. Nothing in one is ever taken for the name of a file."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_BYTES = 64 << 10
MAX_REQUEST_WORDS = 200
MAX_K = 100
MAX_POP_LIMIT = 2000
MAX_WEIGHT = 10_000
MAX_EXAMPLES = 20
LIMITS = {
    "bytes": MAX_BYTES,
    "words": MAX_REQUEST_WORDS,
    "k": MAX_K,
    "pop_limit": MAX_POP_LIMIT,
    "weight": MAX_WEIGHT,
    "examples": MAX_EXAMPLES,
}

Weight = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT, allow_inf_nan=False)]
Examples = Annotated[int, Field(ge=0, le=MAX_EXAMPLES)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    weights: dict[str, Weight] = {}
    pop_limit: int | None = Field(None, ge=1, le=MAX_POP_LIMIT)


class Translate(Request):
    text: str
    k: int = Field(1, ge=1, le=MAX_K)
    unique: bool = False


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
    start: int = Field(0, ge=0)
    k: int = Field(10, ge=1, le=MAX_K)
    examples: Examples = 3
