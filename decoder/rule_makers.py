"""Rule makers, which give each sentence rules that no grammar holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from chiasm.grammar.rule import Rule
from chiasm.text.sentence import Constraint, Sentence

# Whether some grammar has a rule whose source is just these words.
Covers = Callable[[Sequence[str]], bool]
# The rules' source sides match the sentence's `parts`. A lattice comes as a sentence of its words.
RuleMaker = Callable[[Sentence, Covers], Iterable[Rule]]

INFLECTED, PINNED = "Inflected", "Pinned"
# In a model, a pinned rule costs more than most rules from the corpus, which know its context.
PINNED_WEIGHT = -4.0


@dataclass(frozen=True)
class PassThrough:
    """Copies each input word, under each label with that label's value of `feature`."""

    labels: Mapping[str, float] = field(default_factory=lambda: {"X": 1.0})
    feature: str = "PassThrough"
    suffix: str = ""
    only_uncovered: bool = False
    more_features: Callable[[str], Mapping[str, float]] = lambda word: {}
    # Gives the words whose copies are spelled differently.
    respellings: Callable[[Sentence], Mapping[str, str]] = lambda sentence: {}

    def __call__(self, sentence: Sentence, covers: Covers) -> Iterator[Rule]:
        respelled = self.respellings(sentence)
        for word in dict.fromkeys(sentence.parts):
            if not (self.only_uncovered and covers([word])):
                for label, value in self.labels.items():
                    features = {self.feature: value, **self.more_features(word)}
                    copy = respelled.get(word, word) + self.suffix
                    yield Rule(label, (word,), (copy,), features, ((0, 0),))


def copy_features(word: str) -> dict[str, float]:
    """A copied name, number or symbol is often right. Any other word costs by its length."""
    return {"CopiedLetters": len(word)} if word.isalpha() and word.islower() else {"CopiedName": 1}


def pinned_rules(labels: Iterable[str], sentence: Sentence, covers: Covers) -> Iterable[Rule]:
    """A rule for each form of each constraint, so that every constraint can be obeyed."""
    return dict.fromkeys(
        Rule(label, (*sentence.parts[start:end],), (*form.target.parts,), _pinned(form))
        for constraint, (start, end) in sentence.constrained_parts()
        for form in constraint.forms
        for label in labels
    )


def _pinned(form: Constraint) -> dict[str, float]:
    return dict.fromkeys([PINNED, INFLECTED] if form.is_inflected else [PINNED], 1)
