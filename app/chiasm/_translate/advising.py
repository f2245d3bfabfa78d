"""Puts a sentence and the grammar's translations of it into a Transformer's own pieces."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from chiasm._native import TYPED_WORDS
from chiasm._translate.search import Request
from chiasm.decoder.search.nbest import NBest
from chiasm.grammar.extract.usage import Usage, likeness, usage_of
from chiasm.learn.neural.transformer.advice import Advice, Gram
from chiasm.learn.neural.transformer.wording import VERBATIM, Wording
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Constraint, Sentence

if TYPE_CHECKING:
    from chiasm.learn.neural.transformer.ensemble import Transformers

# A shorter word is mostly grammar, which the network knows better than one correction does.
_LEAST_TAUGHT_LETTERS = 3


class Adviser:
    """The translations of `nbest` give the advice. `usage` is that of the training corpora.

    If they were searched under a prefix, `typed` has its words.
    """

    def __init__(
        self,
        transformers: "Transformers",
        text: tuple[Preprocessor, Preprocessor],
        usage: Callable[[str], Usage],
        request: Request,
        nbest: NBest,
        typed: Sequence[str] = (),
    ) -> None:
        self._typed = typed
        self._segment, self._nbest, self._pieces = request.segment, nbest, transformers.target
        self._usage, self._best = usage, nbest.top(1).hypotheses()[0].derivation
        grammars = request.decoder.system.grammars
        self._updates = [own.index for own in grammars if own.index and own.origin == "update"]
        self._corpora = [own.index for own in grammars if own.index and own.origin != "update"]
        self._taught = dict(self._taught_words()) if self._updates else {}
        if not (sentence := request.segment.sentence):
            source = self._best.words("source")  # The path of a lattice that the search prefers.
        elif transformers.is_pretrained:
            source = self._with_users_words(sentence)
        else:
            source = sentence.unmasked_parts
        reader, self._writer = text if transformers.is_pretrained else (VERBATIM, VERBATIM)
        self._wording = Wording(source, transformers.stand_in)
        self.source = self._wording.text(source, reader, transformers.source)

    def _taught_words(self) -> Iterator[tuple[int, str]]:
        """Where the best translation has the updates' usual word, which the corpora never give."""
        source, target = self._best.words("source"), self._best.words("target")
        nodes, links = [node for node, _ in self._best._leaves("target")], self._best.links()
        sources, targets = Counter(i for i, _ in links), Counter(j for _, j in links)
        for i, j in links:
            is_word = target[j].isalpha() and len(target[j]) >= _LEAST_TAUGHT_LETTERS
            if is_word and sources[i] == targets[j] == 1 and nodes[j].rule._origin == "update":
                seen, _, translations = usage_of(source[i], self._updates)
                is_usual = 2 * (count := translations[target[j]]) >= seen
                is_new = not self._usage(source[i]).translations[target[j]]
                if is_usual and is_new and (count > 1 or self._is_sure(source[i], target[j])):
                    yield i, target[j]

    def _is_sure(self, source: str, target: str) -> bool:
        """One link to a known word is often wrong, unless its source was corrected alone."""
        is_known = any(own.rules.names.target_words.find(target) for own in self._corpora)
        return not is_known or any(own.lines_with([source]) for own in self._updates)

    def _with_users_words(self, sentence: Sentence) -> list[str]:
        """A network copies a word that it finds translated (Song et al. 2019, code-switching)."""
        words = [[word] for word in sentence.words]
        for at, part in sentence.token_links((part, part) for part in self._taught):
            if len(sentence.tokens[at].parts) == 1:
                words[at] = [self._taught[part]]
        for _, form in self._forms(self._nbest, 0):
            if form.is_term:
                first, *others = sentence.covered(form.start, form.end)
                words[first : first + 1 + len(others)] = [form.target.words, *[[]] * len(others)]
        return [word for own in words for word in own]

    def untaught(self, words: Sequence[str]) -> int:
        """How many of the taught words a translation lacks, in any form."""
        taught = {*self._taught.values()}
        return sum(not any(likeness(own, word) for word in words) for own in taught)

    def advice(self) -> Advice:
        """The search's scores serve as log probabilities."""
        chances = np.exp(np.array(self._nbest.scores) - self._nbest.scores[0])
        unknown = (w for w in self._segment.words if w.isalpha() and not self._usage(w).seen)
        copied = {piece for word in unknown for own in self._spellings([word]) for piece in own}
        required = [own for words in self._required() for own in self._spellings(words)]
        return Advice(self.targets(self._nbest), [*chances / chances.sum()], copied, required)

    def _required(self) -> Iterator[Sequence[str]]:
        """The network has seen neither the glossary nor the updates."""
        yield from (form.target.words for _, form in self._forms(self._nbest, 0) if form.is_term)
        leaves = self._best._leaves("target") if self._updates else ()
        for origin, run in groupby(leaves, lambda leaf: leaf[0].rule._origin):
            if origin == "update":
                yield [str(node.rule.target[place]) for node, place in run]

    def _spellings(self, words: Sequence[str]) -> list[list[int]]:
        """The pieces of these words inside a sentence, and at its start."""
        return [self._cut(words, writer) for writer in (VERBATIM, self._writer)]

    def targets(self, nbest: NBest) -> list[Gram]:
        """Each entry's pieces. The grammar has a mask for a placeholder, and any quotation mark."""
        targets, found = [], nbest.hypotheses() if self._typed else ()
        for entry, words in enumerate(nbest.words()):
            for at, form in self._forms(nbest, entry):
                words[at : at + len(form.target.tokens)] = form.target.words
            if found:
                words[: round(found[entry].features.get(TYPED_WORDS, 0))] = self._typed
            targets.append((*self._cut(words, self._writer), *self._pieces.suffix))
        return targets

    def start(self, words: Sequence[str], half: str) -> tuple[Gram, str]:
        """The pieces of the whole words, and the letters that must follow them."""
        before, after = (
            f" {self._wording.text(own, self._writer, self._pieces)}".rstrip()
            for own in (words, [*words, half or "x"])
        )
        return (*self._pieces.of(before),), after[len(before) : None if half else -1]

    def words(self, target: Gram) -> list[str]:
        return self._wording.words(self._pieces.text(target), self._writer)

    def _cut(self, words: Sequence[str], writer: Preprocessor) -> list[int]:
        return self._pieces.of(self._wording.text(words, writer, self._pieces))

    def _forms(self, nbest: NBest, entry: int) -> Iterator[tuple[int, Constraint]]:
        if (sentence := self._segment.sentence) and sentence.constraints:
            for number, form, at in nbest.kbest.placements(nbest.ranks[entry]):
                yield at, sentence.constraints[number].forms[form]
