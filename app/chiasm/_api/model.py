"""A trained model: the system in a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from chiasm._api.translator import Translator
from chiasm._model.development import stored_development_set
from chiasm._model.folder import Folder
from chiasm._model.opening import open_model, with_updates
from chiasm._model.updates import only_added, trained_part
from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, require_parallel
from chiasm.corpus.links import Link
from chiasm.decoder.features.weights import write_weights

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
        return self._latest()

    def remove(
        self, sources: str | Sequence[str], targets: str | Sequence[str] | None = None
    ) -> Self:
        """A copy without one pair or a list of pairs, which are removed from the folder too.

        They may be corrections or training pairs. Without `targets`, a source loses its correction,
        or if it has none, all its training pairs.
        """
        from chiasm._model.removing import without_pairs

        lines = [sources] if isinstance(sources, str) else sources
        targets = [""] * len(lines) if targets is None else targets
        texts = [targets] if isinstance(targets, str) else targets
        require_parallel(("`sources`", lines), ("`targets`", texts))
        with Folder.editing(self.path) as folder:
            without_pairs(folder, zip(lines, texts, strict=True))[0].commit()
        return self._latest()

    def corrections(self) -> list[tuple[str, str]]:
        """The pairs that `update` has added, in the order of their sources."""
        from chiasm._model.removing import corrections_in

        pairs, render = Folder.read(self.path, corrections_in), self._pipeline.source.render
        return [(pair.line or render(pair.source.words).text, pair.text) for pair in pairs]

    def _adviser(self) -> "Adviser":
        from chiasm._explain.remedies.adviser import Adviser

        dev = stored_development_set(self._folder)
        return Adviser(self._pipeline, str(self.path), dev, self._without_correction)

    def _without_correction(self, source: str) -> tuple[str, Pipeline] | None:
        """The source's correction, and the model as `remove` would leave it."""
        from chiasm._model.rehearsal import rehearsal
        from chiasm._model.removing import correction_of, without_pairs

        with rehearsal(self.path) as folder:
            if not (pair := correction_of(folder, source)):
                return None
            changed, _ = without_pairs(folder, [(source, pair.text)])
            return pair.text, self._caught_up(changed)._pipeline

    def _latest(self) -> Self:
        """The model that the folder holds now, with this one's options."""
        return Folder.read(self.path, self._caught_up)

    def _caught_up(self, folder: Folder) -> Self:
        if folder.files == self._folder.files:
            return self
        is_same = trained_part(folder) == trained_part(self._folder)
        is_tuned = folder.files["weights.txt"] != self._folder.files["weights.txt"]
        saved = self._saved_weights
        if is_same and not is_tuned and only_added(self._folder, folder):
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
        with Folder.editing(self.path) as folder:
            if trained_part(folder) != trained_part(self._folder):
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
