"""Scripture in USFM 3. A unit is a heading, a note, or a verse with all its lines of poetry."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chiasm.formats.documents.document import Document, Source, Unit, has_words
from chiasm.formats.documents.template import Template
from chiasm.text.markup import BREAKS, Marked, MarkupBuilder, paired_tags

# A verse runs on through these paragraphs.
_BODY = "p|m|po|pr|cls|pm[ocr]?|pi|mi|nb|pc|ph|b|q|q[rcm]|l[ihf]|lim|pb"
_HEADING = (
    "h|toca?|mte?|ms|s|sp|sd|d|q[ad]|c[ld]|lit|imte?|is|i[pm]i?|i[pm]q|ip[rc]|iq|ib|ili|iot?|iex|ie"
    "|tr|t[hc][rc]?|esbe?"
)
# These lines have names, numbers and references.
_KEPT_LINE = "id|ide|usfm|sts|rem|r|mr|sr|cp|periph"
_KEPT_SPAN = "x|ex|ca|va|vp|rq|ior|fv|fm|cat|ref"
_TOKEN = re.compile(
    rf"(?P<kept_line>\\(?P<line_marker>{_KEPT_LINE})\b(?!\*)[^\n\\]*+)"
    r"|\\(?P<level>[cv])[ \t]++(?P<number>[^\s\\]++)"
    rf"|(?P<block>\\(?:(?P<body>{_BODY})|(?P<heading>{_HEADING}))\d*+(?:-\d++)?(?![\w*-]))"
    r"|(?P<note>\\(?P<kind>f|fe|ef)\s[^\\]*+)"
    r"(?P<content>(?s:(?!\\(?P=kind)\s).)*?)(?P<end>\\(?P=kind)\*)"
    r"|(?P<figure>\\fig\s++)(?P<caption>[^|\\]*+)(?P<rest>[^\\]*+\\fig\*)"
    rf"|(?P<kept>\\(?P<span>\+?(?:{_KEPT_SPAN}))\s(?s:(?!\\(?P=span)\s).)*?\\(?P=span)\*"
    r"|\\[\w-]++\s*+(?:\|[^\\]*+)?\\\*|\\\w++-[se]\b *+(?:\|[^\\\n]*+)?)"
    r"|(?P<field>\\(?:fr|xt)\s[^\\]*+(?:\\xt\*)?|\\(?:f[tqklwp]|fqa)\s(?![^\\]*+\\f\w++\*))"
    r"|(?P<tag>(?:\|[^\\\n|]*+)?\\(?P<closed>\+?\w++)\*|\\(?P<opened>\+?[A-Za-z]\w*+)\s?)"
    r"|(?P<escape>\\[\\|~/]|~|//)|(?P<text>[^\\|~/]++|(?s:.))"
)
_SPACE = re.compile(r"[ \t\n]+")


class Place(NamedTuple):
    """`marker` is that of a heading or a note, and empty for a verse's own text."""

    book: str = ""
    chapter: str = ""
    verse: str = ""
    marker: str = ""


def read(source: Source) -> Document:
    book = _Book(source)
    return book.template.document(book.text_with_slots)


def passages(source: Source) -> dict[Place, list[tuple[str, int]]]:
    """The plain texts at each place, with their lines."""
    return _Book(source).passages


class _Book:
    def __init__(self, source: Source) -> None:
        self._source, self.template = source, Template(source, source.text())
        self.passages = defaultdict[Place, list[tuple[str, int]]](list)
        self._place, self._line = Place(), 1
        if not self.template.text.lstrip().startswith("\\"):
            raise source.error(1, r"this is not USFM. Start it with a line such as \id MAT.")
        self.text_with_slots = "".join(self._pieces())

    def _pieces(self) -> Iterator[str]:
        run = list[re.Match[str]]()
        for token in _TOKEN.finditer(self.template.text):
            in_heading = bool(self._place.marker) or not self._place.verse
            if not (
                token["kept_line"]
                or token["level"]
                or token["heading"]
                or (token["body"] and in_heading)
            ):
                run.append(token)
                continue
            yield self._slot(run, self._place) + token[0]
            run, place = [], self._place._replace(marker=token["heading"] or "")
            self._line += token[0].count("\n")
            if token["line_marker"] == "id":
                place = Place(token[0][3:].strip()[:3].upper())
            elif token["level"] == "c":
                place = Place(place.book, token["number"])
            self._place = place._replace(verse=token["number"]) if token["level"] == "v" else place
        yield self._slot(run, self._place)

    def _slot(self, run: Sequence[re.Match[str]], place: Place) -> str:
        """The paragraph markers and white space at a unit's ends stay outside it."""
        raw, line = "".join(token[0] for token in run), self._line
        inner = [n for n, token in enumerate(run) if not token["block"] and token[0].strip()]
        own = run[inner[0] : inner[-1] + 1] if inner else []
        content = "".join(token[0] for token in own).strip()
        before, _, after = raw.partition(content) if content else (raw, "", "")
        self._line += before.count("\n")
        marked, content = self._marked(own, place)
        slot = self._added(marked, content, place, line + before.count("\n"))
        self._line = line + raw.count("\n")
        return before + slot + after

    def _added(self, marked: Marked, raw: str, place: Place, line: int) -> str:
        if has_words(plain := " ".join(re.sub(f"[{BREAKS}]", " ", marked.text).split())):
            self.passages[place].append((plain, line))
        return self.template.slot(Unit(marked, line), raw, _written)

    def _marked(self, run: Sequence[re.Match[str]], place: Place) -> tuple[Marked, str]:
        """Also gives the run's own spelling, with slots for its notes."""
        built, codes = MarkupBuilder(), [self._code(token, place) for token in run]
        if run:
            codes[0] = codes[0].lstrip()
            codes[-1] = codes[-1].rstrip()
        raw = "".join(codes)
        tags = [("</x>" if t["closed"] else "<x>", t["closed"] or t["opened"]) for t in run]
        paired = paired_tags(tags)
        for n in (n for n in range(1, len(run) - 1) if run[n]["block"]):  # It takes its spaces.
            codes[n] = (
                codes[n - 1][len(codes[n - 1].rstrip()) :]
                + codes[n]
                + " " * codes[n + 1][:1].isspace()
            )
            codes[n - 1], codes[n + 1] = codes[n - 1].rstrip(), codes[n + 1].lstrip()
        for n, (token, code) in enumerate(zip(run, codes, strict=True)):
            if token["text"]:
                built.text(_SPACE.sub(" ", code))
            elif token["block"] or code == "//":
                built.line_break(code)
            elif token["field"]:
                built.line_break(code, is_hard=True)
            elif token["escape"]:
                built.entity(code, code[1:] or "\xa0")
            elif n in paired:
                (built.close if token["closed"] else built.open)(code)
            else:
                built.tag(code)
        return built.finish(), raw

    def _code(self, token: re.Match[str], place: Place) -> str:
        if token["opened"] in ("f", "fe", "ef", "x", "ex", "fig"):
            line = token.string.count("\n", 0, token.start()) + 1
            raise self._source.error(
                line, f"this \\{token['opened']} never ends. Add \\{token['opened']}*."
            )
        if token["note"]:
            content = token["content"].rstrip()
            marked, raw = self._marked([*_TOKEN.finditer(content)], place)
            slot = self._added(marked, raw, place._replace(marker="f"), self._line)
            return token["note"] + slot + token["content"][len(content) :] + token["end"]
        # In USFM 2 a figure's first field is a description, which is not printed.
        if token["figure"] and token["rest"].count("|") < 2:
            caption = Marked(token["caption"])
            slot = self._added(caption, token["caption"], place._replace(marker="fig"), self._line)
            return token["figure"] + slot + token["rest"]
        return token[0]


def _written(target: Marked) -> str:
    return target.written(lambda text: re.sub(r"[\\|~]|/(?=/)", r"\\\g<0>", _SPACE.sub(" ", text)))
