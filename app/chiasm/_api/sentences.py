"""Pairs the sentences of a text and its translation."""

import os
from collections.abc import Sequence

from chiasm._model.aligning import learned_by
from chiasm._model.folder import Folder
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.corpus.documents import is_prose, languages_of, matched, read_versions, skipping
from chiasm.corpus.passages import SentencePair, Version, paired
from chiasm.formats.documents.document import Unit
from chiasm.text.languages import Languages
from chiasm.text.markup import Marked


def align_sentences(
    source: StrPath | Sequence[str],
    target: StrPath | Sequence[str],
    *,
    model: StrPath | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> list[SentencePair]:
    """Takes two documents, two folders of them or two lists of sentences. Gives every sentence.

    In a file of plain text, a line is a sentence. A `model`'s word links help.
    """
    return with_languages(source, target, model, encoding, threads)[0]


def with_languages(
    source: StrPath | Sequence[str],
    target: StrPath | Sequence[str],
    model: StrPath | None,
    encoding: str,
    threads: int | None,
) -> tuple[list[SentencePair], Languages]:
    learned = learned_by(Folder.open(model)) if model else None
    ours, theirs = (own.language for own in learned.preprocessors) if learned else (None, None)
    paths = [side for side in (source, target) if isinstance(side, str | os.PathLike)]
    lists = [side for side in (source, target) if not isinstance(side, str | os.PathLike)]
    if paths and lists:
        raise InputError("Give both sides as files, or both as lists of sentences.")
    if lists:
        languages, documents = (ours, theirs), [[*map(_version, ("source", "target"), lists)]]
    else:
        if not (matches := [*filter(is_prose, matched(paths))]):
            raise InputError(
                f"{name_of(paths[0])} and {name_of(paths[1])} have no running text to pair. "
                "Give keys and catalogues to `train` as they are."
            )
        languages = languages_of(paths, matches, (ours, theirs))
        documents = []
        for files in matches:
            with skipping(paths):
                documents.append(read_versions(files, paths, encoding))
    return paired(documents, languages, learned, threads), languages


def _version(name: str, lines: Sequence[str]) -> Version:
    units = [Unit(Marked(text), number, is_line=True) for number, text in enumerate(lines, 1)]
    return Version(f"the {name}", name, units)
