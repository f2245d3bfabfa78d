"""The list of the edits that the server has made to a model, oldest first.

An entry is the request that takes its edit back, with that edit as `undoes`. It may hold the text
of a correction that the model no longer has, so `remove` erases from here too.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from chiasm._model.folder import Folder
from chiasm._model.removals import Place, hashes_of, readings
from chiasm.base.errors import malformed_as
from chiasm.formats.parallel_text import Pair

Undo = dict[str, Any]

MAX_EDITS = 100
# As with the layers' files, a role that starts so is no part of the trained model's identity.
_ROLE = "update_history.json"


def history_of(folder: Folder) -> list[Undo]:
    if _ROLE not in folder.files:
        return []
    with malformed_as(f"{folder.file(_ROLE)}: this file is damaged. Copy the model again."):
        return list(map(dict, json.loads(folder.file(_ROLE).read_bytes())))


def with_history(folder: Folder, history: Sequence[Undo]) -> Folder:
    folder, text = folder.without([_ROLE]), json.dumps(history[-MAX_EDITS:], ensure_ascii=False)
    return folder.with_files({_ROLE: lambda p: p.write_text(text, "utf-8")}) if history else folder


def listed_corrections(history: Iterable[Undo]) -> Iterator[Pair]:
    for change in (change for undo in history for change in (undo, undo["undoes"])):
        if pair := change.get("correct") or change.get("forget"):
            yield Pair(pair["source"], pair["target"])


def without_edits_of(folder: Folder, sources: Iterable[str], places: Collection[Place]) -> Folder:
    """Drops the edits that have one of these sources, or one of these training pairs."""
    if not (history := history_of(folder)):
        return folder
    own = folder.preprocessors()[0].conventions
    gone = {readings(source, own)[0] for source in sources}
    lines, hashes = {place[:2] for place in places}, {place.hash for place in places}

    def is_erased(undo: Undo) -> bool:
        named = [*undo.get("remove", ()), *undo.get("restore", ())]
        return any((place["corpus"], place["line"]) in lines for place in named) or any(
            readings(pair.source, own)[0] in gone or hashes & hashes_of(*pair[:2], own)
            for pair in listed_corrections([undo])
        )

    return with_history(folder, [undo for undo in history if not is_erased(undo)])
