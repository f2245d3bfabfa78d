"""Feature weights: the defaults, and their text files."""

import math
import re
from collections.abc import Iterable, Mapping

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines
from chiasm.base.output import writing

# With a larger one, a sum of scores could overflow.
MAX_WEIGHT = 1e30

# The features that need no grammar to name them.
BUILT_IN = "WordPenalty", "Glue", "PassThrough", "LatticeCost_0"

# For a given grammar with no weights. Its features differ from a model's, and so does Glue's worth.
DEFAULT_WEIGHTS = {
    "LanguageModel": 1.0,
    "LanguageModel_OOV": -1.5,
    "WordPenalty": -2.1,
    "Glue": 0.3,
    "PassThrough": -2.2,
    "EgivenF": -0.5,
    "FgivenE": -0.3,
    "EgivenFCoherent": -1.2,
    "SampleCountF": -0.3,
    "CountEF": 0.35,
    "LexEgivenF": -0.3,
    "LexFgivenE": -0.45,
    "IsSingletonF": -0.6,
    "IsSingletonFE": -1.0,
    "LabelsGivenEF": -0.3,
    "LogProb": 1.0,
    "LatticeCost_0": 1.0,
}


def require_finite(weights: Mapping[str, float]) -> None:
    for name, weight in weights.items():
        if not abs(weight) <= MAX_WEIGHT:
            raise InputError(
                f"The weight of {name} is {weight}. Give it a finite number within ±{MAX_WEIGHT:g}."
            )


def read_weights(path: StrPath) -> dict[str, float]:
    return parse_weights(enumerate(read_lines(path), 1), path)


def parse_weights(lines: Iterable[tuple[int, str]], path: StrPath) -> dict[str, float]:
    """Parses numbered lines such as `Name 0.5` or `Name=0.5`. `#` starts a comment."""
    weights: dict[str, float] = {}
    for number, line in lines:
        line = line.strip().rstrip(",;")  # A spreadsheet may end a row with empty cells.
        if not line or line.startswith("#"):
            continue
        where = f"{name_of(path)}:{number}"
        name, weight = _parse(line, where)
        if weights.setdefault(name, weight) != weight:
            raise InputError(f"{where}: {name} already has the weight {weights[name]}. Keep one.")
    return weights


def _parse(line: str, where: str) -> tuple[str, float]:
    match = re.fullmatch(r"(\S+?)[,;:]?(?:\s*=\s*|\s+)([^\s=]+)(?:\s+#.*)?", line)
    match = match or re.fullmatch(r"(\S+?)[,;:](\S+)", line)
    if not match:
        raise InputError(f"{where}: this is not a weight. Write a name and a number: 'Glue 0.5'.")
    name, value = (re.sub(r'^"([^"]+)"$', r"\1", cell) for cell in match.groups())
    try:
        weight = float(value)
    except ValueError:
        weight = math.nan
    if not abs(weight) <= MAX_WEIGHT:
        raise InputError(
            f"{where}: the weight of {name} is {value!r}. Give a finite number such as 0.5, "
            f"within ±{MAX_WEIGHT:g}."
        )
    return name, weight


def write_weights(weights: Mapping[str, float], path: StrPath) -> None:
    with writing(path) as file:
        file.write("".join(f"{name} {weights[name]!r}\n" for name in sorted(weights)).encode())


def weighted(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())
