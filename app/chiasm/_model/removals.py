"""What a model remembers of the training pairs that were removed: a hash of each.

The hash ignores case, spacing, markup and which placeholders a pair has. So it is the same for a
pair's text and for its tokens, and finds the pair again under another tokeniser.
"""

import hashlib
import json
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product, starmap
from operator import index
from typing import NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm._model.folder import Folder
from chiasm._native import SENTENCE_END
from chiasm.base.errors import malformed_as
from chiasm.text.accelerators import Accelerators
from chiasm.text.conventions import Conventions
from chiasm.text.encoded import Text, spellings
from chiasm.text.markup import parse_markup
from chiasm.text.orthography import chunks_of
from chiasm.text.placeholders import KEYED_CODE, is_whole
from chiasm.text.preprocessor import SPACE, Preprocessor
from chiasm.text.sentence import PLACEHOLDER

# Version 2 of the manifest has the second role, which lists hidden pairs with their text.
ROLES = _ROLE, _FIRST_ROLE = "removals.json", "removed.json"
# The dot is that of a Turkish İ.
_IGNORED = regex.compile(r"[\s\p{Cc}\p{Cf}\u0307]+")
_EVERY_MARK = Accelerators("&_~")


class Place(NamedTuple):
    """A training pair. `line` counts from 1."""

    corpus: str
    line: int
    hash: str


@dataclass(frozen=True)
class Removals:
    """An `erased` pair has left the folder. A `hidden` one is there, but gives no rule or match."""

    erased: Sequence[str] = ()
    hidden: Sequence[Place] = ()

    @classmethod
    def of(cls, folder: Folder) -> Self:
        if not (role := next((role for role in ROLES if role in folder.files), None)):
            return cls()
        with malformed_as(f"{folder.file(role)}: this file is damaged. Copy the model again."):
            stored = json.loads(folder.file(role).read_bytes())
            if role == _FIRST_ROLE:
                hidden = [(c, n, hash_of(squeezed(f), squeezed(e))) for c, n, f, e in stored]
                stored = {"erased": [], "hidden": hidden}
            places = [Place(str(c), index(n), str(own)) for c, n, own in stored["hidden"]]
            return cls(list(map(str, stored["erased"])), places)

    @property
    def hashes(self) -> list[str]:
        return [*self.erased, *(place.hash for place in self.hidden)]

    def saved_in(self, folder: Folder) -> Folder:
        folder, text = folder.without(ROLES), json.dumps(asdict(self))
        writers = {_ROLE: lambda path: path.write_text(text, "utf-8")}
        return folder.with_files(writers) if self.hashes else folder


def hash_of(source: str, target: str) -> str:
    """It takes the two sides squeezed."""
    return hashlib.blake2b(f"{source}\n{target}".encode(), digest_size=16).hexdigest()


def hashes_of(source: str, target: str, own: Conventions) -> set[str]:
    return set(starmap(hash_of, product(readings(source, own), readings(target, own))))


def readings(text: str, own: Conventions) -> list[str]:
    """The text squeezed, as each kind of tokeniser leaves it. The first is any release's."""

    def masked(line: str, code: str) -> str:
        return " ".join(PLACEHOLDER if is_whole(c, code) else c for c in chunks_of(line, code))

    plain, label = parse_markup(text).text, _EVERY_MARK.parsed(text, lambda word: False).text
    latest = [masked(line, own.code) for line in dict.fromkeys([plain, label])]
    # Whether a mark inside a word is an accelerator depends on the corpus's words.
    unmarked = latest[-1].replace("_", "").replace("&", "")
    texts = masked(plain, KEYED_CODE), *latest, unmarked, label, plain, text
    return list(map(squeezed, dict.fromkeys(texts)))


def squeezed(text: str) -> str:
    folded = unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).casefold())
    return _IGNORED.sub("", folded).replace("’", "'").replace("ı", "i")


def squeezed_words(text: Text, preprocessor: Preprocessor) -> NDArray[np.object_]:
    """A table by word id, in which a sentence's end is a line break."""
    words = spellings(text.vocabulary, first=0)
    is_space = [preprocessor.has_characters and word == SPACE for word in words]
    table = np.where(is_space, "", np.array(list(map(squeezed, words)), object))
    table[SENTENCE_END] = "\n"
    return table
