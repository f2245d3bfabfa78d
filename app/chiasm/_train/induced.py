"""What `train --induce` keeps of the sampled derivations."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

from chiasm.base.arrays import ArrayFormat
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath
from chiasm.corpus.links import Links
from chiasm.learn.induce.induction import learn
from chiasm.learn.induce.phrases import Phrase, Usage
from chiasm.learn.induce.settings import Settings
from chiasm.text.encoded import Text

# Where a model's rules come from: Hiero's extraction over the links, the induced grammar, or both.
Rules = Literal["extracted", "induced", "both"]

_FORMAT = ArrayFormat("set of derivations", version=1)
_OCCURRENCES = "numbers", "pairs", "corners", "shares"


def chosen_rules(induce: bool, rules: Rules, alignments: StrPath | None, unit: str) -> Rules | None:
    """None if nothing is to be induced."""
    if rules not in get_args(Rules):
        raise InputError(f"{rules!r} names no rules. Choose from {', '.join(get_args(Rules))}.")
    if not induce and rules == "extracted":
        return None
    if alignments:
        raise InputError("Induction learns the links that --alignments gives. Choose one of them.")
    if unit != "word":
        raise InputError(f"Induction works on words. Leave out --unit {unit}, or do not induce.")
    return rules


@dataclass(frozen=True)
class Derivations:
    links: Links
    usage: Usage

    @classmethod
    def sample(cls, source: Text, target: Text, seed: int, threads: int) -> Self:
        log.info(f"Inducing a grammar from {len(source):,} pairs")
        learned = learn(source, target, Settings(seed=seed), threads=threads)
        assert learned.usage
        return cls(learned.links, learned.usage)

    def save(self, path: StrPath) -> None:
        arrays = {name: getattr(self.usage, name) for name in _OCCURRENCES}
        arrays |= {"links": self.links.pairs, "starts": self.links.starts}
        phrases = [[number, *vars(p).values()] for number, p in self.usage.phrases.items()]
        _FORMAT.save(path, arrays, {"phrases": phrases})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        arrays, meta = _FORMAT.load(path)
        phrases = {
            number: Phrase(tuple(source), tuple(target), tuple(map(tuple, links)))
            for number, source, target, links in meta["phrases"]
        }
        usage = Usage(phrases, *(arrays[name] for name in _OCCURRENCES))
        return cls(Links(arrays["links"], arrays["starts"]), usage)
