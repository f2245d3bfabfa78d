"""A served translator, which follows its model's folder."""

from threading import Lock

from chiasm._api.model import Model
from chiasm._api.translator import Translator
from chiasm.base.errors import InputError, log
from chiasm.base.output import MANIFEST


class Served:
    def __init__(self, translator: Translator) -> None:
        self._translator, self._lock = translator, Lock()
        self._stamp: tuple[int, ...] | None = None

    def current(self) -> Translator:
        """The model that the folder holds now. While that cannot be opened, the last one serves."""
        with self._lock:
            if isinstance(model := self._translator, Model):
                stamp, self._stamp = self._stamp, _stamp(model)
                try:
                    self._translator = model if stamp == self._stamp else model._latest()
                except InputError as error:
                    log.warning(f"{error}\nThe server keeps the model that it had.")
            return self._translator


def _stamp(model: Model) -> tuple[int, ...]:
    """Every commit replaces the manifest with a new file."""
    try:
        status = (model.path / MANIFEST).stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size
