"""A trained model: the system in a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from chiasm._api.translator import Translator
from chiasm._model.components import Components
from chiasm._model.folder import Folder, damaged
from chiasm._model.updates import Layer, trained_part, with_layers
from chiasm._translate.pipeline import Engine
from chiasm.base.errors import MALFORMED, InputError
from chiasm.base.files import StrPath
from chiasm.base.output import MANIFEST
from chiasm.base.portable import Once
from chiasm.corpus.links import Link
from chiasm.decoder.features.weights import read_weights, write_weights
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.grammar.extract.index import Index
from chiasm.text.compounds import Splitter


class Model(Translator):
    """A translator that lives in a folder, and takes and gives raw text."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        parts = Components.load(folder)
        self._index, self._splitter = parts.index, folder.splitter()
        weights = read_weights(folder.file("weights.txt"))
        source, target = folder.preparations()
        try:
            system = parts.system(weights, folder.settings["search"])
        except MALFORMED as error:
            raise damaged(folder.path / MANIFEST, "a setting is missing or wrong") from error
        super().__init__(self._updated(Engine(Decoder(system), source, target), folder))
        self._origin = _origin(folder)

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
        changed = self._with(self._updated(self._engine, folder))
        changed._folder, changed._origin = folder, _origin(folder)
        return changed

    def _updated(self, engine: Engine, folder: Folder) -> Engine:
        """With the folder's updates in place of any that it had."""
        layers = Layer.all_in(folder)
        return replace(
            engine,
            decoder=Decoder(with_layers(engine.system, layers)) if layers else engine.decoder,
            adapt=partial(_adapted, self._splitter, self._index, layers),
            control=replace(engine.control, corrections=[layer.corrections for layer in layers]),
        )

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


def _adapted(
    splitter: Splitter | None, trained: Index, layers: Sequence[Layer], segment: Segment
) -> Segment:
    """Rare words are split. One that only an update has taught is left whole, and not copied."""
    added = [layer.index.rules for layer in layers]

    def is_taught(word: str) -> bool:
        return any(rules.names.source_words.find(word) for rules in added)

    if splitter:
        segment = segment.split(partial(splitter.guess, is_learned=is_taught))
    # A rule that was seen once may score less than a copy, but a user has asked for this one.
    new = (w for w in segment.lattice.words if not trained.rules.names.source_words.find(w))
    return replace(segment, uncopied={w for w in new if any(r.covers(w) for r in added)})


def _origin(folder: Folder) -> Once[Translator]:
    """The weights may have changed since, because a copy for a worker brings its own."""
    path, files = folder.path.absolute(), folder.without({"weights.txt"}).files

    def reopen() -> Model:
        model = load(path)
        if model._folder.without({"weights.txt"}).files != files:
            raise InputError(f"{path} is not the model that the run began with.")
        return model

    return Once(reopen)


def load(path: StrPath) -> Model:
    """Opens a folder that `train` wrote."""
    return Folder.read(path, Model)
