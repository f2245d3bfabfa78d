"""Removes pairs from a model: corrections, and pairs of its training corpora.

A training pair stays in the index, but is hidden from extraction and from exact matches. It keeps
its small share of the language models and lexical weights until it is taken out of the corpus.
"""

from collections.abc import Iterable, Iterator, Sequence

from chiasm._model.corpora import Corpus, Removed, removed_pairs, with_removed
from chiasm._model.folder import Folder
from chiasm._model.updates import Layer
from chiasm._model.updating import entry_maker, with_layer
from chiasm._translate.memory.entries import Entry, EntryMaker
from chiasm.base.errors import InputError
from chiasm.grammar.extract.index import Index


def corrections_in(folder: Folder) -> list[Entry]:
    """The latest pair for each source, in the order of the sources."""
    latest = {pair.key: pair for layer in Layer.all_in(folder) for pair in layer.pairs}
    return sorted(latest.values(), key=lambda pair: pair.line or pair.source.text)


def correction_of(folder: Folder, line: str) -> Entry | None:
    key = entry_maker(folder)(line.strip(), "").key
    return next((pair for pair in corrections_in(folder) if pair.key == key), None)


def without_pairs(folder: Folder, pairs: Iterable[tuple[str, str | None]]) -> tuple[Folder, int]:
    """Also says how many it removed. A source alone means its correction, or else all its pairs."""
    entry_of, corpora = entry_maker(folder), Corpus.all_in(folder)
    corrections = {pair.key: pair for pair in corrections_in(folder)}
    keys, removed = set(), set[Removed]()
    for line, text in pairs:
        wanted = entry_of(line.strip(), (text or "").strip())
        correction = corrections.get(wanted.key)
        if is_corrected := correction and (not text or [*correction.target] == wanted.target):
            keys.add(wanted.key)
        found = [pair for c in corpora for pair in matching_pairs(c.index, wanted, entry_of)]
        if not (is_corrected or found):
            raise InputError(
                f"The model has no pair with the source {line!r}{' and that target' * bool(text)}. "
                "Nothing was removed. `chiasm pairs` and `chiasm lookup` show what it has."
            )
        removed.update(() if is_corrected else found)
    folder = with_layer(folder, {}, keys) if keys else folder
    return with_removed(folder, [*removed_pairs(folder), *removed]), len(keys) + len(removed)


def without_lines(folder: Folder, places: Sequence[tuple[str, int]]) -> tuple[Folder, int]:
    """A place is a corpus and a line, as examples show it. Equal pairs elsewhere go too."""
    entry_of, indexes = entry_maker(folder), {c.index.name: c.index for c in Corpus.all_in(folder)}
    removed = set[Removed]()
    for name, line in places:
        if not (name in indexes and (pair := indexes[name].pair(line))):
            raise InputError(
                f"The model has no pair at {name}:{line}. Nothing was removed. Its corpora are "
                f"{', '.join(map(str, indexes))}."
            )
        removed.update(_equal_pairs(indexes[name], pair[0], pair[1], entry_of))
    return with_removed(folder, [*removed_pairs(folder), *removed]), len(removed)


def matching_pairs(index: Index, wanted: Entry, entry_of: EntryMaker) -> Iterator[Removed]:
    return _equal_pairs(index, wanted.source.parts, wanted.target, entry_of)


def _equal_pairs(
    index: Index, source: Sequence[str], target: Sequence[str], entry_of: EntryMaker
) -> Iterator[Removed]:
    """With no `target`, any will do."""
    for line in index.lines_with(source):
        pair = index.pair(line)
        if pair and line not in index.removed and (not target or pair[1] == [*target]):
            texts = entry_of.source.render(pair[0]).text, entry_of.target.render(pair[1]).text
            yield Removed(str(index.name), line, *texts)
