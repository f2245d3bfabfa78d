"""Plans the translation of files and folders: which model takes each file, and where it goes."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from chiasm._translate.documents import translate_documents
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.summary import Summary
from chiasm.base.disk import make_folder
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, reading, walk
from chiasm.base.output import writing
from chiasm.base.output_folder import OutputFolder
from chiasm.base.work import Workers
from chiasm.formats.catalogues import parts_of
from chiasm.formats.documents.document import (
    Document,
    OtherLanguage,
    Source,
    Unsuited,
    read_document,
)
from chiasm.formats.kinds import CATALOGUES, LINES, XCSTRINGS, format_in_folder, format_of
from chiasm.text.language_tags import agree, closest


@dataclass(frozen=True)
class Project:
    """`paths` go to the same tree under `output`, or without one are filled where they lie.

    `like` has the options for reading, and `format` is that of the files named and of plain text.
    """

    paths: Sequence[StrPath]
    output: StrPath | None
    like: Source
    format: str | None = None

    def translated(self, pipelines: Sequence[Pipeline], workers: Workers, least: float) -> Summary:
        run = _Run(self, [own.target.language for own in pipelines])
        for pipeline, sources in zip(pipelines, run.assigned(), strict=True):
            read = run.documents(sources, pipeline)
            translate_documents(pipeline, read, len(sources), run, run.summary, workers, least)
        return run.finished()


class _Run:
    """A file that is named must be done. One that is only found in a folder may be skipped."""

    def __init__(self, project: Project, languages: Sequence[str | None]) -> None:
        if languages[1:] and (None in languages or len({*languages}) < len(languages)):
            raise InputError("Each model must write another language. Train it with --target-lang.")
        self._project, self._languages, self.summary = project, languages, Summary()
        self._named = {*map(Path, project.paths)}
        self._other_languages = dict[Path, str]()
        self._written, self._files = set[Path](), dict(self._found())
        self._folder = OutputFolder(project.output, ()) if project.output else None

    def _found(self) -> Iterator[tuple[Path, Path]]:
        """Each file, with its output."""
        paths, output = [*map(Path, self._project.paths)], self._project.output
        if missing := next((path for path in paths if not (path.is_file() or path.is_dir())), None):
            raise InputError(
                f"{name_of(missing)}: there is no such file or folder. Check the path."
            )
        folders = [_absolute(path if path.is_dir() else path.parent) for path in paths]
        root, out = Path(os.path.commonpath(folders)), Path(output).resolve() if output else None
        if out == root.resolve():
            raise InputError(
                f"{name_of(output or '')}: the translations would replace their sources. "
                "Give another folder, or --in-place for catalogues."
            )
        seen = set[Path]()
        for path in paths:
            has_output = out and out.is_relative_to(path.resolve())
            for file in walk(path):
                if (real := file.resolve()) in seen or (
                    out and has_output and real.is_relative_to(out)
                ):
                    continue
                if file in self._named or not file.is_symlink():
                    seen.add(real)
                    yield file, Path(output, _absolute(file).relative_to(root)) if output else file
                else:
                    self.summary.skipped.append(file)

    def assigned(self) -> list[list[Source]]:
        """The files of each model."""
        sources: list[list[Source]] = [[] for _ in self._languages]
        for file, output in self._files.items():
            source = replace(self._project.like, path=file, output=output)
            try:
                for number in self._models(source):
                    sources[number].append(replace(source, language=self._languages[number]))
            except InputError as error:
                self.failed(source, error)
        return sources

    def _models(self, source: Source) -> list[int]:
        name, format = name_of(source.path), format_of(source.path)
        if not (source.path in self._named or format_in_folder(source.path)):
            raise Unsuited
        is_template = Path(source.path).suffix.lower() == ".pot"
        if not self._folder and (format not in CATALOGUES or is_template):
            raise Unsuited(f"{name} is not a catalogue of translations to fill in place. Give -o.")
        if not self._languages[1:] or format == XCSTRINGS:
            return [*range(len(self._languages))]
        parts = parts_of(source) if format in CATALOGUES else []
        if not (wanted := {part.languages[1] for part in parts if part.languages[1]}):
            raise Unsuited(f"{name} names no language to choose a model by. Give it one model.")
        numbers = {closest(self._languages, language) for language in wanted}
        if numbers == {None}:
            raise OtherLanguage(source, min(wanted))
        return sorted(number for number in numbers if number is not None)

    def documents(
        self, sources: Sequence[Source], pipeline: Pipeline
    ) -> Iterator[tuple[Source, Document]]:
        for source in sources:
            try:
                yield source, self._read(source, pipeline)
            except InputError as error:
                self.failed(source, error)

    def _read(self, source: Source, pipeline: Pipeline) -> Document:
        path, output, own = Path(source.path), Path(source.output), format_of(source.path)
        if self._folder and output in self._written:  # Another model has filled its language.
            source = replace(source, path=output)
        elif self._folder and not _is_merged(path):
            self._folder.require_unmodified(output.relative_to(self._folder.path).as_posix())
        given = self._project.format if path in self._named or not own else None
        document = read_document(source, given or (None if own else LINES.name))
        language = None if path in self._named else document.languages[0]
        if language and not agree((language, None), (pipeline.source.language, None)):
            raise OtherLanguage(source, language)
        return document

    def write(self, source: Source, content: bytes, has_changed: bool) -> None:
        path, output = Path(source.path), Path(source.output)
        if not (self._folder or has_changed) or _content(output) == content:
            return
        make_folder(output.parent)
        if self._folder and not _is_merged(path):
            name = output.relative_to(self._folder.path).as_posix()
            self._folder.write(name, lambda file: _write(file, content))
        else:
            _write(output, content)
        self._written.add(output)

    def failed(self, source: Source, error: InputError) -> None:
        if isinstance(error, Unsuited) and source.path not in self._named:
            self.summary.skipped.append(Path(source.path))
            if isinstance(error, OtherLanguage):
                self._other_languages[Path(source.path)] = error.language
        else:
            log.error(str(error))
            self.summary.failed[Path(source.path)] = str(error)

    def finished(self) -> Summary:
        if others := self._other_languages:
            log.warning(
                f"Skipped {len(others):,} files in languages that no model was given for "
                f"({', '.join(sorted({*others.values()}))}), such as {name_of(next(iter(others)))}."
            )
        self.summary.files = [*dict.fromkeys(self.summary.files)]
        return self.summary


def _is_merged(path: Path) -> bool:
    """A file of keys is added to the one at its output, which loses nothing."""
    return bool((format := format_of(path)) and (format.parser or format == XCSTRINGS))


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, this keeps the names of links."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _content(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with reading(path) as file:
        return file.read()


def _write(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)
