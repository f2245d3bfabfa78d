"""Lines up the entries of catalogues, so that they can be scored as lines are."""

from collections.abc import Sequence
from pathlib import Path

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.formats.pairs import CATALOGUES, read_pairs
from chiasm.formats.plain import ending_of

Lines = list[str]


def is_catalogue(path: StrPath) -> bool:
    return ending_of(path) in CATALOGUES or Path(path).is_dir()


def read_entries(
    references: Sequence[StrPath], outputs: Sequence[StrPath], encoding: str
) -> tuple[Lines, list[Lines], list[Lines]]:
    """The sources that the first references translate, and each file's translations of them.

    An output's fuzzy entries count, and a reference's do not. White space is flattened.
    """
    pairs = read_pairs(references[0], (None, None), encoding).pairs
    if not (keys := [(pair.source, pair.context) for pair in pairs]):
        raise InputError(f"{name_of(references[0])} has no translated entry to score against.")

    def column(path: StrPath, is_output: bool) -> Lines:
        own = read_pairs(path, (None, None), encoding, with_drafts=is_output).pairs
        found = {(pair.source, pair.context): pair.target for pair in own}
        if is_output and (missing := sum(key not in found for key in keys)):
            log.warning(
                f"{name_of(path)} lacks {missing:,} of {len(keys):,} entries, which score 0."
            )
        return [_flat(found.get(key, "")) for key in keys]

    wanted = [[_flat(pair.target) for pair in pairs], *(column(p, False) for p in references[1:])]
    return [_flat(pair.source) for pair in pairs], wanted, [column(p, True) for p in outputs]


def _flat(text: str) -> str:
    return " ".join(text.split())
