"""Joshua's input lines and its `output-format`."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from chiasm._compat.peer import Listing, Peer, without_seg
from chiasm._compat.settings import Setting
from chiasm._translate.line import Line
from chiasm._translate.pipeline import Source
from chiasm._translate.translation import Translation
from chiasm.base.errors import log
from chiasm.corpus.links import format_links
from chiasm.decoder.lattice import Arc, Lattice
from chiasm.decoder.plf import parse_plf
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import System
from chiasm.text.preprocessor import Preparation
from chiasm.view.brackets import as_field, brackets

NBEST_FORMAT = "%i ||| %s ||| %f ||| %c"

_ESCAPES = {"[": "-lsb-", "]": "-rsb-", "|": "-pipe-"}
_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_TITLES = {t.lower(): t for t in ("Dr", "Miss", "Mr", "Mrs", "Ms", "Prof", "PhD", "MPhil")}
_SPACE_TO_DROP = re.compile(r" (?=[,;:.!?)\]}]|'(?:d|ll|m|re|s|ve)|n't)|(?<=[¡¿(\[{]) ")


@dataclass(frozen=True)
class Style:
    output_format: str
    max_words: int
    reads_lattices: bool
    lowercases: bool
    projects_case: bool


def output_format(setting: Setting) -> str:
    if "%d" in setting.text():
        raise setting.refused("Leave out %d: `chiasm tree` shows the rules")
    return setting.value


class _Tokens(Preparation):
    """Joshua drops an annotation, as in `cat[pos=NN]`, and escapes what looks like syntax."""

    def __init__(self, lowercases: bool) -> None:
        self._lowercases = lowercases

    def respell(self, tokens: Sequence[str]) -> list[str]:
        words = (_unannotated(token).translate(str.maketrans(_ESCAPES)) for token in tokens)
        return [word.lower() if self._lowercases else word for word in words]

    def text(self, tokens: Sequence[str], exact: Container[str] = ()) -> str:
        text = " ".join(tokens)
        for mark, escape in _ESCAPES.items():
            text = text.replace(escape, mark)
        return text


def _unannotated(token: str) -> str:
    opening = token.rfind("[", 1, max(token.rfind("]") - 1, 0))
    return token[:opening] if opening > 0 else token


class Joshua(Peer):
    def __init__(self, system: System, listing: Listing, style: Style, dense: list[str]) -> None:
        super().__init__(system, listing, _Tokens(style.lowercases))
        self._style, self._dense = style, dense

    def _read(self, line: str, is_lattice: bool) -> Segment:
        text, attributes = without_seg(line)
        source, target = text, ""
        if " ||| " in " ".join(text.split()):
            # Any further fields are references.
            source, target, *_ = (part.strip() for part in text.split("|||"))
        side: str | Lattice = source
        if is_lattice or (self._style.reads_lattices and source.startswith("(((")):
            side = self._lattice(source)
        elif len(words := source.split()) > self._style.max_words:
            log.warning(
                f"A line of {len(words):,} words is cut to {self._style.max_words}: maxlen."
            )
            side, target = " ".join(words[: self._style.max_words]), ""
        segment = self._engine.pair(side, target) if target else self._engine.segment(side)
        return replace(segment, id=attributes.get("id"))

    def _lattice(self, text: str) -> Lattice:
        def converted(arc: Arc) -> Arc:
            features = arc.features if "SourcePath" in self._dense else {}
            return Arc(self.tokenize(arc.word)[0], arc.end, features)

        return Lattice([list(map(converted, arcs)) for arcs in parse_plf(text, "SourcePath").nodes])

    def nbest(self, source: Source, k: int, *, unique: bool = False) -> list[Translation]:
        segment = self._engine.segment(source)
        found = super().nbest(segment, k, unique=unique)
        if not (self._style.lowercases and self._style.projects_case and segment.line):
            return found
        written = _Tokens(lowercases=False).tokens(segment.line)
        return [replace(t, text=self.detokenize(_recased(t, written))) for t in found]

    def _answer(self, line: Line) -> list[str]:
        return self._formatted(line, self._listing.k or 1, False, self._style.output_format)

    def _list(self, line: Line, k: int, unique: bool = False) -> list[str]:
        return self._formatted(line, k, unique, NBEST_FORMAT)

    def _formatted(self, line: Line, k: int, unique: bool, layout: str) -> list[str]:
        words = line.segment.words if line.segment else None
        found = line.translations(self, k, unique) or [Translation(self.detokenize(words or ()))]
        return [self._filled(layout, line.id, rank, t) for rank, t in enumerate(found, 1)]

    def _filled(self, layout: str, number: int, rank: int, translation: Translation) -> str:
        root, values = translation.derivation, translation.features
        names = [*self._dense, *sorted(values.keys() - self._dense)] if root else []
        text = as_field(translation.text) if "|||" in layout else translation.text
        codes = {
            "i": lambda: f"{number}",
            "k": lambda: f"{rank}",
            "s": lambda: text,
            "S": lambda: _denormalized(text) if root else "",
            "e": lambda: " ".join(translation.source_words),
            "c": lambda: f"{translation.score:.3f}",
            "f": lambda: " ".join(f"{name}={values.get(name, 0):.3f}" for name in names),
            "t": lambda: brackets(root, "target") if root else "()",
            "a": lambda: format_links(sorted(translation.links, key=lambda link: link[::-1])),
        }
        return re.sub(f"%([{''.join(codes)}])", lambda code: codes[code[1]](), layout)


def _recased(translation: Translation, written: Sequence[str]) -> list[str]:
    """A word takes the case of its source word, except the capital that starts a sentence."""
    words = translation.target_words
    for i, j in translation.links:
        if all(map(str.isupper, written[i])):
            words[j] = words[j].upper()
        elif i and written[i][0].isupper():
            words[j] = words[j][0].upper() + words[j][1:]
    return words


def _denormalized(text: str) -> str:
    """Joshua's `%S`, a detokeniser for English."""
    text = re.sub(r"\w+", lambda word: _TITLES.get(word[0], word[0]), text)
    text = re.sub(r"(?i)-([lr][rsc]b)-", lambda name: _BRACKETS[name[1].lower()], text)
    text = _SPACE_TO_DROP.sub("", text).replace(" - ", "-")
    return re.sub(r"[^\W_]", lambda letter: letter[0].upper(), text, count=1)
