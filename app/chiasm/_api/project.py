"""Translates many files and folders at once."""

from collections.abc import Sequence

from chiasm._api.translator import Translator
from chiasm._translate.project import Project
from chiasm._translate.summary import Summary
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, listed
from chiasm.base.work import working
from chiasm.formats.documents.document import Source


def translate_files(
    paths: StrPath | Sequence[StrPath],
    models: Translator | Sequence[Translator],
    output: StrPath | None = None,
    *,
    in_place: bool = False,
    redo_drafts: bool = False,
    format: str | None = None,
    min_confidence: float = 0,
    encoding: str = "utf-8",
    threads: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Translates files and folders into the same tree under `output`, or catalogues `in_place`.

    Of several models, each catalogue gets that of its language. A file that fails does not stop the
    others: see the summary's `failed`. The other options are those of `Translator.translate_file`.
    """
    translators = [models] if isinstance(models, Translator) else models
    if in_place == (output is not None):
        raise InputError("Give either a folder for the translations with -o, or --in-place.")
    if not (listed(paths) and translators):
        raise InputError("Give at least one file and one model.")
    project = Project(
        listed(paths), output, Source("", encoding, redoes_drafts=redo_drafts), format
    )
    with working(threads, scheduler) as workers:
        return project.translated([own._pipeline for own in translators], workers, min_confidence)
