"""Finds training pairs by their text or their place, in all of a model's corpora."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from chiasm._model.corpora import Corpus, source_tokens
from chiasm._model.development import stored_development_set
from chiasm._model.folder import Folder
from chiasm._model.migration import corpus_store
from chiasm._model.removals import Place, hash_of, hashes_of, readings, squeezed_sentences
from chiasm._translate.memory.entries import Entry
from chiasm.base.errors import InputError
from chiasm.formats.parallel_text import Pair

# In a place, this stands for the development set. No corpus has this name.
_DEVELOPMENT = ""


class TrainingPairs:
    """A pair is always found with its copies, which have its hash. Hidden pairs are found too."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._corpora = folder, Corpus.all_in(folder)
        self._store = corpus_store(folder)
        self._hashes: dict[tuple[str, int], str] = {}
        self._copies = defaultdict[str, list[tuple[str, int]]](list)
        self._translations = defaultdict[str, list[str]](list)
        for corpus, line, source, target in self._indexed():
            self._add(corpus, line, source, target)
        # A pair that was too long or lopsided for the index is still in the memory.
        for entry in self._store or ():
            if entry.source and (entry.corpus, entry.line) not in self._hashes:
                self._add_text(str(entry.corpus), entry.line, entry.source, entry.target)
        sources, references = stored_development_set(folder) or ([], [[]])
        for line, (source, wanted) in enumerate(zip(sources, references[0], strict=True), 1):
            if not any(own in self._copies for own in hashes_of(source, wanted or "")):
                self._add_text(_DEVELOPMENT, line, source, wanted or "")

    def matching(self, wanted: Pair) -> set[Place]:
        """If `wanted` has no target, any will do. Only the memory knows the case of a source."""
        key = Entry.of(wanted, self._folder.preprocessors()[0]).key
        hashes = set[str]()
        for entry in self._store.with_key(key) if self._store else ():
            if (place := (str(entry.corpus), entry.line)) not in self._hashes:
                self._add_text(*place, wanted.source, entry.target)  # It was stored without one.
            hashes.add(self._hashes[place])
        if wanted.target:
            return self.with_hashes(hashes_of(wanted.source, wanted.target))
        alike = (own for source in readings(wanted.source) for own in self._translations[source])
        return self.with_hashes(hashes or alike)

    def at(self, name: str, line: int) -> set[Place]:
        if name not in (names := [corpus.name for corpus in self._corpora]):
            remedy = f"Its corpora are {', '.join(names)}."
        elif (name, line) in self._hashes:
            return self.with_hashes([self._hashes[name, line]])
        else:
            remedy = "Training may have skipped it, or it has been removed."
        raise InputError(f"The model has no pair at {name}:{line}. Nothing was removed. {remedy}")

    def with_hashes(self, hashes: Iterable[str]) -> set[Place]:
        return {Place(c, line, own) for own in hashes for c, line in self._copies.get(own, ())}

    def _indexed(self) -> Iterator[tuple[str, int, str, str]]:
        before, after = self._folder.preprocessors()
        for corpus, tokens in zip(
            self._corpora, source_tokens(self._folder, self._corpora), strict=True
        ):
            sides = (
                squeezed_sentences(tokens, before),
                squeezed_sentences(corpus.index.texts[1], after),
            )
            for line, source, target in zip(corpus.index.lines.tolist(), *sides, strict=False):
                yield corpus.name, line, source, target

    def _add_text(self, corpus: str, line: int, source: str, target: str) -> None:
        self._add(corpus, line, readings(source)[0], readings(target)[0])

    def _add(self, corpus: str, line: int, source: str, target: str) -> None:
        self._hashes[place := (corpus, line)] = own = hash_of(source, target)
        self._copies[own].append(place)
        self._translations[source].append(own)
