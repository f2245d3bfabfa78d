"""The pairs that `update` and `remove` are given: sentences, lists of them, or files."""

import os
from collections.abc import Sequence

from chiasm._model.folder import Folder
from chiasm.base.errors import InputError
from chiasm.base.files import name_of, shared_length
from chiasm.formats.dictionary import with_senses
from chiasm.formats.kinds import TMX, pairs_format_of
from chiasm.formats.parallel_text import Pair

Side = str | Sequence[str] | os.PathLike[str]


def given_pairs(
    folder: Folder, sources: Side, targets: Side | None, encoding: str
) -> tuple[str, list[Pair]]:
    """Returns a name for messages, and the pairs. Without `targets`, each target is empty."""
    if files := [side for side in (sources, targets) if isinstance(side, os.PathLike)]:
        from chiasm._model.aligning import learned_by
        from chiasm.corpus.parallel import holds_memory, read_parallel, zipped

        if len(files) != 1 + (targets is not None):
            raise InputError("Give both sides as files, or both as text.")
        before, after = folder.preprocessors()
        names = list(map(os.fspath, files))  # So that `-` is standard input.
        sides = read_parallel(
            names, (before.language, after.language), encoding, learned_by(folder)
        )
        pairs = zipped(*sides)
        is_catalogue = holds_memory(names) and pairs_format_of(names[0]) != TMX
        may_have_senses = before.is_prose and not is_catalogue
        return name_of(files[0]), with_senses(pairs) if may_have_senses else pairs
    lines = _stripped_lines(sources)
    texts = [""] * len(lines) if targets is None else _stripped_lines(targets)
    shared_length(("`sources`", lines), ("`targets`", texts))
    return "the sources", list(map(Pair, lines, texts))


def _stripped_lines(side: Side) -> list[str]:
    assert not isinstance(side, os.PathLike)
    return [side.strip()] if isinstance(side, str) else [line.strip() for line in side]
