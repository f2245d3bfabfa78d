"""Links new text with a model's saved aligner."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from chiasm._model.folder import Folder
from chiasm._model.updates import UpdateLayer
from chiasm.base.errors import require_list
from chiasm.base.files import StrPath
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.model import stem
from chiasm.corpus.links import Links
from chiasm.corpus.passages import Learned
from chiasm.text.encoded import Text, spellings
from chiasm.text.preprocessor import Preprocessor


def texts_of(sources: Sequence[str], targets: Sequence[str]) -> tuple[Text, Text]:
    require_list("sources", sources)
    require_list("targets", targets)
    return Text.of(map(str.split, sources)), Text.of(map(str.split, targets))


def align_texts(
    model: StrPath, source: Text, target: Text, heuristic: str, threads: int | None
) -> Links:
    """The tokens are recased as the model's own are, and links index them."""
    return Folder.read(model, lambda folder: _aligned(folder, source, target, heuristic, threads))


def _aligned(
    folder: Folder, source: Text, target: Text, heuristic: str, threads: int | None
) -> Links:
    (source_steps, target_steps), splitter = folder.preprocessors(), folder.splitter()
    source, target = _recased(source, source_steps), _recased(target, target_steps)
    characters = source_steps.has_characters, target_steps.has_characters
    split = splitter.split(source) if splitter else None
    known = saved_lexicon(folder, source := split.text if split else source, target)
    links = align(
        source, target, heuristic=heuristic, threads=threads, known=known, characters=characters
    )
    return links.of_tokens(split) if split else links


def saved_lexicon(folder: Folder, source: Text, target: Text) -> Lexicon:
    """What training and every update have counted, as far as it bears on these pairs."""
    updates = (layer.lexicon for layer in UpdateLayer.all_in(folder))
    stems = {stem(word) for text in (source, target) for word in spellings(text.vocabulary)}
    lexicons = folder.loaded(Lexicon.load, "aligner"), *updates
    return reduce(add, (lexicon.for_stems(stems) for lexicon in lexicons))


def learned_by(folder: Folder) -> Learned:
    def lexicon() -> Lexicon:
        updates = (layer.lexicon for layer in UpdateLayer.all_in(folder))
        return reduce(add, updates, folder.loaded(Lexicon.load, "aligner"))

    return Learned(folder.preprocessors(), lexicon)


def _recased(text: Text, steps: Preprocessor) -> Text:
    return Text.of(map(steps.truecase, text.sentences())).respelled(steps.unit)
