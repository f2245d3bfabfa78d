"""Joshua's input lines and its `output-format`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from chiasm._compat.peer import Listing, Peer, without_seg
from chiasm._compat.settings import Setting
from chiasm._translate.line import Line
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import log
from chiasm.corpus.links import format_links
from chiasm.decoder.lattice import Arc, Lattice
from chiasm.decoder.segment import Segment
from chiasm.formats.plf import parse_plf
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.style import Style
from chiasm.view.brackets import as_field, brackets

NBEST_FORMAT = "%i ||| %s ||| %f ||| %c"

_ESCAPES = {"[": "-lsb-", "]": "-rsb-", "|": "-pipe-"}
_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_TITLES = {t.lower(): t for t in ("Dr", "Miss", "Mr", "Mrs", "Ms", "Prof", "PhD", "MPhil")}
_SPACE_TO_DROP = re.compile(r" (?=[,;:.!?)\]}]|'(?:d|ll|m|re|s|ve)|n't)|(?<=[¡¿(\[{]) ")


@dataclass(frozen=True)
class TextOptions:
    output_format: str
    max_words: int
    reads_lattices: bool
    lowercases: bool
    projects_case: bool


def output_format(setting: Setting) -> str:
    if "%d" in setting.text():
        raise setting.refused("Leave out %d: `chiasm tree` shows the rules")
    return setting.value


class Tokens(Preprocessor):
    """Joshua drops an annotation, as in `cat[pos=NN]`, and escapes what looks like syntax."""

    def __init__(self, lowercases: bool) -> None:
        self._lowercases = lowercases

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        words = (_unannotated(token).translate(str.maketrans(_ESCAPES)) for token in tokens)
        return [word.lower() if self._lowercases else word for word in words]

    def project_case(self, translation: Translation) -> Translation:
        """A word takes the case of its source word, except the capital that starts a sentence."""
        if not translation._source:
            return translation
        words, written = translation.target_words, [*map(_unannotated, translation._source.written)]
        for i, j in translation.links:
            if all(map(str.isupper, written[i])):
                words[j] = words[j].upper()
            elif i and written[i][0].isupper():
                words[j] = words[j][0].upper() + words[j][1:]
        target = self.render(words)
        return replace(translation, text=target.text, _target=target)

    def _written(self, words: Sequence[str], style: Style) -> tuple[Iterable[str], Iterable[str]]:
        for mark, escape in _ESCAPES.items():
            words = [word.replace(escape, mark) for word in words]
        return super()._written(words, style)


def _unannotated(token: str) -> str:
    opening = token.rfind("[", 1, max(token.rfind("]") - 1, 0))
    return token[:opening] if opening > 0 else token


class Joshua(Peer):
    def __init__(self, listing: Listing, style: TextOptions, dense: list[str]) -> None:
        super().__init__(listing)
        self._style, self._dense = style, dense

    def read(self, pipeline: Pipeline, line: str, is_lattice: bool) -> Segment:
        text, attributes = without_seg(line)
        source, target = text, ""
        if " ||| " in " ".join(text.split()):
            # Any further fields are references.
            source, target, *_ = (part.strip() for part in text.split("|||"))
        side: str | Lattice = source
        if is_lattice or (self._style.reads_lattices and source.startswith("(((")):
            side = self._lattice(source, pipeline.source)
        elif len(words := source.split()) > self._style.max_words:
            log.warning(
                f"A line of {len(words):,} words is cut to {self._style.max_words}: maxlen."
            )
            side, target = " ".join(words[: self._style.max_words]), ""
        segment = pipeline.pair(side, target) if target else pipeline.analyse(side)
        return replace(segment, id=attributes.get("id"))

    def _lattice(self, text: str, source: Preprocessor) -> Lattice:
        def converted(word: str, end: int, features: Mapping[str, float]) -> Arc:
            return Arc(source.words(word)[0], end, features if "SourcePath" in self._dense else {})

        return Lattice(
            [[converted(*arc) for arc in arcs] for arcs in parse_plf(text, "SourcePath")]
        )

    def _answer(self, pipeline: Pipeline, line: Line) -> list[str]:
        return self._formatted(
            pipeline, line, self._listing.k or 1, False, self._style.output_format
        )

    def nbest_lines(
        self, pipeline: Pipeline, line: Line, k: int, unique: bool = False
    ) -> list[str]:
        return self._formatted(pipeline, line, k, unique, NBEST_FORMAT)

    def _formatted(
        self, pipeline: Pipeline, line: Line, k: int, unique: bool, layout: str
    ) -> list[str]:
        words = line.segment.sentence.words if line.segment and line.segment.sentence else []
        found = line.translations(pipeline, k, unique) or [
            Translation(pipeline.target.render(words).text)
        ]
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


def _denormalized(text: str) -> str:
    """Joshua's `%S`, a detokeniser for English."""
    text = re.sub(r"\w+", lambda word: _TITLES.get(word[0], word[0]), text)
    text = re.sub(r"(?i)-([lr][rsc]b)-", lambda name: _BRACKETS[name[1].lower()], text)
    text = _SPACE_TO_DROP.sub("", text).replace(" - ", "-")
    return re.sub(r"[^\W_]", lambda letter: letter[0].upper(), text, count=1)
