"""Plans the translation of files and folders: which model takes each file, and where it goes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from xopen import xopen

from chiasm._translate.documents import translate_documents
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.summary import Summary
from chiasm.base.disk import make_folder
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, reading, uncompressed_name, walk
from chiasm.base.output import replacing
from chiasm.base.output_folder import OutputFolder, is_output_folder
from chiasm.base.work import Workers
from chiasm.formats.catalogues import parts_of
from chiasm.formats.documents.document import (
    Document,
    OtherLanguage,
    Source,
    Unsuited,
    format_named,
    read_document,
)
from chiasm.formats.documents.paths import language_along, language_in, linked_ids, without_language
from chiasm.formats.kinds import (
    CATALOGUES,
    LINES,
    PO,
    XCSTRINGS,
    XLIFF,
    Format,
    format_in_folder,
    format_of,
)
from chiasm.text.language_tags import agree, closest, same_language
from chiasm.text.languages import Languages, guess_language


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
        run = _Run(self, [(own.source.language, own.target.language) for own in pipelines])
        for pipeline, sources in zip(pipelines, run.assigned(), strict=True):
            read = run.documents(sources, pipeline.source.language)
            translate_documents(pipeline, read, len(sources), run, run.summary, workers, least)
        return run.finished()


class _Run:
    """A file that is named must be done. One that is only found in a folder may be skipped."""

    def __init__(self, project: Project, models: Sequence[Languages]) -> None:
        self._reads, self._writes = ([model[side] for model in models] for side in (0, 1))
        if models[1:] and (None in self._writes or len({*self._writes}) < len(models)):
            raise InputError("Each model must write another language. Train it with --target-lang.")
        self._project, self.summary = project, Summary()
        self._named = {*map(Path, project.paths)}
        self._outputs = _outputs([*map(Path, project.paths)], project.output)
        self._folder = OutputFolder(project.output, ()) if project.output else None
        self._inputs = {file.resolve() for file in self._outputs}
        inner = map(self._within, self._outputs)
        self._originals = {without_language(f) for f in inner if self._is_read(language_along(f))}
        self._other_languages, self._written = dict[Path, str](), set[Path]()
        # What each output held when its document was read.
        self._before = dict[Path, bytes | None]()

    def assigned(self) -> list[list[Source]]:
        """The files of each model."""
        sources: list[list[Source]] = [[] for _ in self._writes]
        like = replace(self._project.like, linked=frozenset(self._linked_ids()))
        for file, output in self._outputs.items():
            source = replace(like, path=file, output=output)
            try:
                for number in self._models(source):
                    sources[number].append(replace(source, language=self._writes[number]))
            except InputError as error:
                self.failed(source, error)
        return sources

    def _linked_ids(self) -> Iterator[str]:
        """A site may serve a file at any address, so a link's path does not say which it means."""
        pages = {file: self._format(file).name for file in self._outputs}
        for file, format in pages.items() if self._folder and "markdown" in pages.values() else ():
            with suppress(InputError):  # It is reported when the file is read as a document.
                if format in ("markdown", "html") and file.is_file():
                    text = Source(file).bytes().decode(self._project.like.encoding, "replace")
                    yield from linked_ids(text, with_path=True)

    def _models(self, source: Source) -> list[int]:
        path, name = Path(source.path), name_of(source.path)
        if path not in self._named and (path.is_symlink() or not format_in_folder(path)):
            raise Unsuited
        format = self._format(path)
        if not self._folder and (format not in CATALOGUES or _is_template(path)):
            raise Unsuited(f"{name} is not a catalogue of translations to fill in place. Give -o.")
        if self._folder and Path(source.output).resolve() in self._inputs:
            raise InputError(f"{name}: its output is also an input. Give another folder.")
        if format == XCSTRINGS:
            return [*range(len(self._writes))]
        if format in (PO, XLIFF) and (wanted := self._wanted(source)):
            numbers = {closest(self._writes, own) if self._writes[0] else 0 for own in wanted}
            if numbers == {None}:
                raise OtherLanguage(source, min(wanted))
            return sorted(number for number in numbers if number is not None)
        if self._writes[1:]:
            raise Unsuited(f"{name} names no language to choose a model by. Give it one model.")
        if path not in self._named and not (format in CATALOGUES or format.parser):
            self._require_original(source)
        return [0]

    def _format(self, path: Path) -> Format:
        given, own = self._project.format, format_of(path)
        return format_named(given) if given and (path in self._named or not own) else own or LINES

    def _within(self, path: Path) -> Path:
        """The file's path in the output folder."""
        return self._outputs[path].relative_to(self._folder.path) if self._folder else path

    def _is_read(self, language: str | None) -> bool:
        return any(language and own and same_language(language, own) for own in self._reads)

    def _wanted(self, source: Source) -> set[str]:
        """The languages that a catalogue asks for: in its header, or else in its path."""
        named = language_in(path := Path(source.path))
        if _is_template(path) or (self._folder and self._is_read(named)):
            named = None
        # One model's catalogue is checked against its header when it is read.
        parts = parts_of(source) if format_of(path) and (named or self._writes[1:]) else []
        return {*filter(None, (part.languages[1] for part in parts))} or {*filter(None, [named])}

    def _require_original(self, source: Source) -> None:
        """Refuses `de/a.md` beside `en/a.md`. A name alone may mislead, as `how-to.md` does."""
        inner, [writes] = self._within(path := Path(source.path)), self._writes
        ending = None if format_of(path) else guess_language(path)
        if ending and self._reads[0] and not self._is_read(ending):  # `train.de`, or `Makefile.am`
            raise Unsuited
        if (named := language_along(inner)) and not self._is_read(named):
            is_target = writes and same_language(named, writes)
            if is_target or without_language(inner) in self._originals:
                raise OtherLanguage(source, named)

    def documents(
        self, sources: Sequence[Source], language: str | None
    ) -> Iterator[tuple[Source, Document]]:
        for source in sources:
            try:
                yield source, self._read(source, language)
            except InputError as error:
                self.failed(source, error)

    def _read(self, source: Source, language: str | None) -> Document:
        path, output = Path(source.path), Path(source.output)
        if self._folder and self._replaces(path):
            self._folder.require_unmodified(self._within(path).as_posix())
        self._before[output] = before = _content(output)
        if output in self._written and self._replaces(path):  # Another model has filled its part.
            source = replace(source, content=before)
        document = read_document(source, self._format(path).name)
        own = None if path in self._named else document.languages[0]
        if own and not agree((own, None), (language, None)):
            raise OtherLanguage(source, own)
        return document

    def _replaces(self, path: Path) -> bool:
        """A file of keys is only added to the one at its output, which loses nothing."""
        return not ((format := self._format(path)).parser or format == XCSTRINGS)

    def write(self, source: Source, content: bytes, has_changed: bool) -> None:
        path, output = Path(source.path), Path(source.output)
        if (before := self._before.pop(output)) != _content(output):
            raise InputError(
                f"{name_of(output)} was changed during its translation, so it is left as it is. "
                "Run this again."
            )
        if content != before and (self._folder or has_changed):
            make_folder(output.parent)
            if self._folder and self._replaces(path):
                name = self._within(path).as_posix()
                self._folder.write(name, lambda temporary: _write(temporary, content))
            else:
                with replacing(output) as temporary:
                    _write(temporary, content)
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


def _outputs(paths: Sequence[Path], folder: StrPath | None) -> dict[Path, Path]:
    """Each file once, with its output. That keeps the folders which tell the paths apart."""
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{name_of(path)}: there is no such file or folder. Check the path.")
    root = Path(os.path.commonpath([_absolute(p if p.is_dir() else p.parent) for p in paths]))
    if folder and Path(folder).resolve() == root.resolve():
        raise InputError(
            f"{name_of(folder)}: the translations would replace their sources. "
            "Give another folder, or --in-place for catalogues."
        )
    files = dict[Path, Path]()
    # A file that is both named and found counts as named.
    for path in sorted(paths, key=Path.is_dir):
        for file in walk(path):
            if not (folder and _is_output(file, path, Path(folder))):
                files.setdefault(file.parent.resolve() / file.name, file)
    return {
        file: Path(folder, _absolute(file).relative_to(root)) if folder else file
        for file in files.values()
    }


def _is_output(file: Path, top: Path, output: Path) -> bool:
    """Whether a folder between `top` and the file is this run's output, or an earlier run's."""
    folders = (top / own for own in file.relative_to(top).parents[:-1])
    return any(is_output_folder(own) or own.resolve() == output.resolve() for own in folders)


def _is_template(path: Path) -> bool:
    return uncompressed_name(path).endswith(".pot")


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, this keeps the names of links."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _content(path: Path) -> bytes | None:
    if not os.path.isfile(path):  # noqa: PTH113  # `is_file` raises if a folder is unreadable.
        return None
    with reading(path) as file:
        return file.read()


def _write(path: Path, content: bytes) -> None:
    with xopen(path, "wb", threads=0) as file:
        file.write(content)
