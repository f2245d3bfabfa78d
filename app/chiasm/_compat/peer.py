"""The parts that the readers of cdec's, Joshua's and Moses's configurations share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from chiasm._compat.settings import Setting
from chiasm._native import RuleTable
from chiasm._translate.line import Line
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.search import Search
from chiasm.base.errors import InputError, log
from chiasm.base.work import Workers, map_in_order
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import MAX_NBEST, System
from chiasm.grammar.queries import has_insertions, has_unary_rules, rewrites
from chiasm.grammar.table import Dialect, load_grammar

# None of the three decoders follows a cycle of unary rules.
CYCLE_DEPTH = 0

_SEG = re.compile(r"\s*<seg(\s[^>]*)?>(.*?)(?:</seg\s*>.*)?", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s*(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))\s*""")


@dataclass(frozen=True)
class Listing:
    """The length of a k-best list, or None for the best string alone."""

    k: int | None = None
    unique: bool = False


class Peer(ABC):
    """Reads input lines and prints results as another decoder does."""

    # No output may replace these files, which the configuration or a line has named.
    files: Sequence[Path] = ()

    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    @abstractmethod
    def read(self, pipeline: Pipeline, line: str, is_lattice: bool) -> Segment: ...

    @abstractmethod
    def nbest_lines(
        self, pipeline: Pipeline, line: Line, k: int, unique: bool = False
    ) -> list[str]:
        """An n-best list in the decoder's layout."""

    def output(self, pipeline: Pipeline, lines: Iterable[Line], workers: Workers) -> Iterator[str]:
        """Yields every line that the decoder would print."""
        return chain.from_iterable(map_in_order(partial(self._answer, pipeline), lines, workers))

    def _answer(self, pipeline: Pipeline, line: Line) -> list[str]:
        if self._listing.k:
            return self.nbest_lines(pipeline, line, self._listing.k)
        return [translation.text for translation in line.translations(pipeline)] or [""]


def pipeline_of(system: System, listing: Listing) -> Pipeline:
    for name in (lm.name for lm in system.lms if lm.name not in system.weights):
        log.warning(f"The weights do not name {name}, so that language model weighs 0.")
    return Pipeline(Search(Decoder(system), always_unique=listing.unique))


def without_seg(line: str) -> tuple[str, dict[str, str]]:
    """The text inside `<seg id="7"> … </seg>` and the tag's attributes, if there is a tag."""
    if not (tag := _SEG.fullmatch(line)):
        return line.strip(), {}
    found = [(name, "".join(quoted)) for name, *quoted in _ATTRIBUTE.findall(tag[1] or "")]
    attributes = dict(found)
    if _ATTRIBUTE.sub("", tag[1] or "").strip() or len(attributes) != len(set(found)):
        raise InputError('The <seg> tag is malformed. Give each attribute once, as in id="7".')
    if not re.fullmatch(r"[0-9]{1,18}", attributes.get("id", "0")):
        del attributes["id"]
    return tag[2].strip(), attributes


def list_length(setting: Setting) -> int:
    return setting.integer(0, MAX_NBEST)


def load_table(path: Path, dialect: Dialect) -> RuleTable:
    table = load_grammar(path, dialect)
    kinds = ["rules with an empty source side"] if has_insertions(table) else []
    kinds += ["unary rules"] if dialect.syntax == "moses" and has_unary_rules(table) else []
    for kind in kinds:
        log.warning(
            f"{path} has {kind}, which chiasm applies and {dialect.syntax} does not. "
            "Remove them for the same results."
        )
    return table


def require_goal(goal: str, tables: Sequence[RuleTable], file: str) -> None:
    if not any(rewrites(table, goal) for table in tables):
        raise InputError(
            f"{file}: no rule rewrites the goal [{goal}]. Name another goal, or add glue rules."
        )
