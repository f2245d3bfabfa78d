"""A trained model: the system in a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from chiasm._api.pairs import Side, given_pairs
from chiasm._api.translator import Translator
from chiasm._model.development import stored_development_set
from chiasm._model.folder import Folder
from chiasm._model.opening import open_model, with_updates
from chiasm._model.updates import corrected_pairs, fixed_files, layer_numbers, trained_identity
from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath
from chiasm.corpus.links import Link
from chiasm.decoder.features.weights import write_weights
from chiasm.formats.parallel_text import Pair

if TYPE_CHECKING:
    from chiasm._explain.remedies.adviser import Adviser


class Model(Translator):
    """A translator that lives in a folder, and takes and gives raw text."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(open_model(folder))
        self._folder, self._saved_weights = folder, self.weights

    @property
    def path(self) -> Path:
        return self._folder.path

    def update(
        self,
        sources: Side,
        targets: Side | None = None,
        *,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> Self:
        """A copy that has learned one pair or a list of pairs, which are added to the folder too.

        A `Path` is a file of lines. With no `targets`, `sources` is a file or folder of pairs.
        The copy keeps this one's options, and has the pairs that others have added meanwhile.
        """
        from chiasm._model.updating import with_pairs

        if isinstance(sources, str) and targets is None:
            sources = Path(sources)
        name, pairs = given_pairs(self._folder, sources, targets, encoding)
        with Folder.editing(self.path, self._folder) as folder:
            (changed := with_pairs(folder, pairs, name, threads)[0]).commit()
        return self._latest(changed)

    def remove(
        self, sources: Side, targets: Side | None = None, *, encoding: str = "utf-8"
    ) -> Self:
        """A copy without one pair or a list of pairs, which are erased from the folder too.

        They may be corrections or training pairs. Without `targets`, a source loses its correction,
        or if it has none, all its training pairs. A `Path` is a file, as for `update`.
        """
        from chiasm._model.removing import without_pairs

        _, pairs = given_pairs(self._folder, sources, targets, encoding)
        with Folder.editing(self.path, self._folder) as folder:
            (changed := without_pairs(folder, pairs)[0]).commit()
        return self._latest(changed)

    def corrections(self) -> list[tuple[str, str]]:
        """The pairs that `update` has added, in the order of their sources."""
        return [pair[:2] for pair in Folder.read(self.path, corrected_pairs, known=self._folder)]

    def _adviser(self) -> "Adviser":
        from chiasm._explain.remedies.adviser import Adviser
        from chiasm._model.written import WrittenPairs

        dev, written = stored_development_set(self._folder), WrittenPairs(self._folder)
        return Adviser(self._pipeline, str(self.path), dev, self._without_correction, written)

    def _without_correction(self, source: str) -> tuple[str, Pipeline] | None:
        """The source's correction, and the model as `remove` would leave it."""
        from chiasm._model.removing import corrections_of
        from chiasm._model.scratch import scratch_copy
        from chiasm._model.updating import without_corrections

        with scratch_copy(self._folder) as folder:
            found = corrections_of(folder, Pair(source.strip(), ""))
            if len({entry.target for entry in found}) != 1:
                return None
            return found[0].target, self._caught_up(without_corrections(folder, found))._pipeline

    def _latest(self, known: Folder | None = None) -> Self:
        """The model that the folder holds now, with this one's options."""
        return Folder.read(self.path, self._caught_up, known=known or self._folder)

    def _caught_up(self, folder: Folder) -> Self:
        if folder.names == self._folder.names:
            return self
        is_same = trained_identity(folder) == trained_identity(self._folder)
        is_tuned = folder.file("weights.txt").name != self._folder.file("weights.txt").name
        saved = self._saved_weights
        if (
            fixed_files(folder) == fixed_files(self._folder)
            and layer_numbers(folder)
            and not is_tuned
        ):
            pipeline = with_updates(self._pipeline, folder)
            # The first update brings weights of its own, which the user has not chosen.
            weights = pipeline.system.weights
            saved = {**saved, **{name: weights[name] for name in weights.keys() - self.weights}}
        else:
            # This copy's own weights stay, but only with the model that they were chosen for.
            own = {n: w for n, w in self.weights.items() if is_same and w != saved.get(n)}
            saved = dict((pipeline := open_model(folder)).system.weights)
            options = {**self._pipeline.described().options, "weights": saved | own}
            if not own:
                del options["confidence"]
            pipeline = pipeline.with_options(**options)
        changed = self._with(pipeline)
        changed._folder, changed._saved_weights = folder, saved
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
        """Makes this copy's weights, and its fit of confidence, those of the model in its folder.

        It refuses if the folder has been trained to another model since this one was opened.
        """
        with Folder.editing(self.path, self._folder) as folder:
            if trained_identity(folder) != trained_identity(self._folder):
                raise InputError(
                    f"{self.path} has been trained again since it was opened, and these weights "
                    "belong to the earlier model. Nothing was saved. Tune the new model."
                )
            settings = {**folder.settings, "confidence": self._pipeline.confidence}
            folder = replace(folder, settings=settings)
            folder.with_files({"weights.txt": partial(write_weights, self.weights)}).commit()


def load(path: StrPath) -> Model:
    """Opens a folder that `train` wrote."""
    return Folder.read(path, Model)
