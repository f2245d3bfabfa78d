"""Training pairs as their corpus has them. An index has compounds split and placeholders masked."""

from collections.abc import Sequence

from chiasm._model.corpora import Corpus, corpus_store, source_tokens
from chiasm._model.folder import Folder
from chiasm._model.updates import UpdateLayer
from chiasm.base.lazy import cached_property
from chiasm.grammar.extract.index import Index
from chiasm.text.encoded import Text


class WrittenPairs:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def __call__(self, corpus: str, line: int) -> tuple[str, str] | None:
        """Without a translation memory, the text is made from the pair's whole tokens."""
        index, tokens = self._corpora[corpus]
        if (stored := self._stored.get((corpus, line))) or not (pair := index.pair(line)):
            return stored
        for other in index.lines_with(pair[0]):  # The memory keeps one of a pair's copies.
            if (corpus, other) in self._stored and index.pair(other) == pair:
                return self._stored[corpus, other]
        before, after = self._folder.preprocessors()
        source = tokens.sentence(int(index.lines.searchsorted(line)))
        return before.render(source).text, after.render(pair[1]).text

    def correction(self, source: Sequence[str], target: Sequence[str]) -> tuple[str, str] | None:
        """The latest correction that an update's index has as these words."""
        for layer in UpdateLayer.all_in(self._folder)[::-1]:
            for line in layer.index.lines_with(source)[::-1]:
                if (pair := layer.index.pair(line)) and pair[1] == [*target]:
                    return next((e.source, e.target) for e in layer.store if e.line == line)
        return None

    @cached_property
    def _corpora(self) -> dict[str, tuple[Index, Text]]:
        corpora = Corpus.all_in(self._folder)
        texts = zip(corpora, source_tokens(self._folder, corpora), strict=True)
        return {corpus.name: (corpus.index, tokens) for corpus, tokens in texts}

    @cached_property
    def _stored(self) -> dict[tuple[str | None, int], tuple[str, str]]:
        entries = corpus_store(self._folder) or ()
        return {(e.corpus, e.line): (e.source, e.target) for e in entries if e.source}
