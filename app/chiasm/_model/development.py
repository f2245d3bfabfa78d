"""The development set that a model was tuned on."""

import json

from chiasm._model.folder import Folder
from chiasm.base.errors import malformed_as
from chiasm.eval.references import References, require_references

_ROLE = "dev.json"


def stored_development_set(folder: Folder) -> tuple[list[str], References] | None:
    """Its sources and references. An untuned or older model has none."""
    if _ROLE not in folder.files:
        return None
    with malformed_as(f"{folder.file(_ROLE)}: this file is damaged. Copy the model again."):
        stored = json.loads(folder.file(_ROLE).read_bytes())
        require_references(stored["sources"], stored["references"])
        return stored["sources"], stored["references"]
