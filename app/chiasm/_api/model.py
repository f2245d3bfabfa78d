"""A trained model: the system in a model folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self

from chiasm._api.translator import Translator
from chiasm._model.folder import Folder
from chiasm._model.opening import open_model, with_updates
from chiasm._model.updates import trained_part
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath
from chiasm.corpus.links import Link
from chiasm.decoder.features.weights import write_weights


class Model(Translator):
    """A translator that lives in a folder, and takes and gives raw text."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(open_model(folder))
        self._folder = folder

    @property
    def path(self) -> Path:
        return self._folder.path

    def update(
        self,
        sources: str | Sequence[str],
        targets: str | Sequence[str],
        *,
        threads: int | None = None,
    ) -> Self:
        """A copy that has learned one pair or a list of pairs, which are added to the folder too.

        The copy keeps this one's options, and has the pairs that others have added meanwhile.
        """
        from chiasm._model.updating import add_pairs

        source, target = ([side] if isinstance(side, str) else side for side in (sources, targets))
        add_pairs(self.path, ("the sources", source), ("the targets", target), threads)
        return Folder.read(self.path, self._caught_up)

    def _caught_up(self, folder: Folder) -> Self:
        if trained_part(folder) != trained_part(self._folder):
            return type(self)(folder)
        changed = self._with(with_updates(self._pipeline, folder))
        changed._folder = folder
        return changed

    def align(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        *,
        heuristic: str = "grow-diag-final-and",
        threads: int | None = None,
    ) -> list[list[Link]]:
        """The word links of tokenised pairs, by what the model has learned and what they teach."""
        from chiasm._model.aligning import align_texts, texts_of

        links = align_texts(self.path, *texts_of(sources, targets), heuristic, threads)
        return list(links.sentences())

    def save_weights(self) -> None:
        """Makes this copy's weights those of the model in its folder.

        It refuses if the folder has been trained to another model since this one was opened.
        """
        with Folder.editing(self.path) as folder:
            if trained_part(folder) != trained_part(self._folder):
                raise InputError(
                    f"{self.path} has been trained again since it was opened, and these weights "
                    "belong to the earlier model. Nothing was saved. Tune the new model."
                )
            folder.with_files({"weights.txt": partial(write_weights, self.weights)}).commit()


def load(path: StrPath) -> Model:
    """Opens a folder that `train` wrote."""
    return Folder.read(path, Model)
