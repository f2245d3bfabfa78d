"""The development set that a model was tuned on."""

import json
from collections.abc import Sequence

from chiasm._model.folder import Folder, Writer
from chiasm.base.errors import malformed_as
from chiasm.eval.references import References, require_references

_ROLE = "dev.json"


def development_writers(sources: Sequence[str], references: References) -> dict[str, Writer]:
    content = json.dumps({"sources": sources, "references": references}, ensure_ascii=False)
    return {_ROLE: lambda path: path.write_text(content, "utf-8")}


def stored_development_set(folder: Folder) -> tuple[list[str], References] | None:
    """Its sources and references. An untuned or older model has none."""
    if _ROLE not in folder.files:
        return None
    with malformed_as(f"{folder.file(_ROLE)}: this file is damaged. Copy the model again."):
        stored = json.loads(folder.file(_ROLE).read_bytes())
        require_references(stored["sources"], stored["references"])
        return stored["sources"], stored["references"]
