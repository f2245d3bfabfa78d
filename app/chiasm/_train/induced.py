"""The stage of `train --induce`: the links and phrase pairs of the sampled derivations."""

from dataclasses import dataclass
from typing import Self

from chiasm.base.arrays import ArrayFormat
from chiasm.base.errors import log
from chiasm.base.files import StrPath
from chiasm.corpus.links import Links
from chiasm.learn.induce.induction import learn
from chiasm.learn.induce.phrases import Phrase, Usage
from chiasm.learn.induce.settings import Settings
from chiasm.text.encoded import Text

_FORMAT = ArrayFormat("set of derivations", version=1)
_OCCURRENCES = "numbers", "pairs", "corners", "shares"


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
