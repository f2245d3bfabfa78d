"""Links new text with a model's saved aligner."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

from chiasm._model.folder import Folder
from chiasm.base.errors import require_list
from chiasm.base.files import StrPath
from chiasm.corpus.align.aligner import align
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text
from chiasm.text.preprocessor import Preprocessor


def texts_of(sources: Sequence[str], targets: Sequence[str]) -> tuple[Text, Text]:
    require_list("sources", sources)
    require_list("targets", targets)
    return Text.of(map(str.split, sources)), Text.of(map(str.split, targets))


def align_texts(
    model: StrPath, source: Text, target: Text, heuristic: str, threads: int | None
) -> Links:
    """The tokens are recased as the model's own are, and links index them."""
    known, (source_steps, target_steps), splitter = Folder.read(
        model, lambda f: (saved_lexicon(f), f.preprocessors(), f.splitter())
    )
    source, target = _recased(source, source_steps), _recased(target, target_steps)
    characters = source_steps.has_characters, target_steps.has_characters
    aligned = partial(
        align, heuristic=heuristic, threads=threads, known=known, characters=characters
    )
    if not splitter:
        return aligned(source, target)
    split = splitter.split(source)
    return aligned(split.text, target).of_tokens(split)


def saved_lexicon(folder: Folder) -> Lexicon:
    """The counts from training, and those of every update."""
    roles = ["aligner", *(role for role in folder.files if role.endswith("_aligner"))]
    return reduce(add, (Lexicon.load(folder.file(role)) for role in roles))


def _recased(text: Text, steps: Preprocessor) -> Text:
    return Text.of(map(steps.truecase, text.sentences())).respelled(steps.unit)
