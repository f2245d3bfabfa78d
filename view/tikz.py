"""Drawings as a LaTeX document with a page for each. Each `tikzpicture` also works on its own."""

from collections.abc import Iterator, Sequence

import regex

from chiasm.view.drawing import FONT_SIZE, Box, Drawing, Label, Point, Polyline, Rectangle, Shape

_PREAMBLE = r"""% pdflatex will do for Latin letters. Other scripts need xelatex and the Noto fonts.
\documentclass[tikz]{standalone}
\usepackage{iftex}
\iftutex\usepackage{fontspec}\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\begin{document}"""

_POINTS_A_PIXEL = 0.75
# TeX's sans serif is smaller than a browser's of the same size.
_FONT_SCALE = 1.08
# TeX has no length above 16,383 points.
_MOST_POINTS = 14_000

_ANCHORS = {"start": "west", "middle": "center", "end": "east"}
_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "#$%&_{}"},
        # The braces keep pairs of these from joining as dashes or quotation marks.
        **{joiner: f"{joiner}{{}}" for joiner in "-,"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
    }
)
# A script's block has punctuation that Unicode gives to no script.
_SCRIPT = r"[\p{Script=%s}\p{Block=%s}]"
_SCRIPTS = (
    "Arabic Armenian Bengali Devanagari Ethiopic Georgian Gujarati Gurmukhi Hebrew Kannada Khmer "
    "Lao Malayalam Myanmar Oriya Sinhala Syriac Tamil Telugu Thaana Thai"
)
# Runs of letters that TeX's own font lacks, and how fontspec is asked for one that has them.
_FONTS = {
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u30ff\uff00-\uffef]": "{Noto Sans CJK SC}",
    r"[\p{Cyrillic}\p{Greek}]": "{Noto Sans}",
    **{_SCRIPT % (name, name): f"{{Noto Sans {name}}}[Script={name}]" for name in _SCRIPTS.split()},
}
_RUNS = regex.compile("|".join(rf"({run}(?:{run}|\p{{Inherited}})*)" for run in _FONTS))


def tikz(drawings: Sequence[Drawing]) -> str:
    pictures = (line for drawing in drawings for line in _picture(drawing))
    return "\n".join([_PREAMBLE, *pictures, r"\end{document}"])


def _picture(drawing: Drawing) -> Iterator[str]:
    scale = min(_POINTS_A_PIXEL, _MOST_POINTS / max(drawing.width, drawing.height))
    pen, size = _Pen(scale), FONT_SIZE * _FONT_SCALE * scale
    commands = [pen.shape(shape) for group in drawing.groups for shape in group.shapes]
    font = rf"\sffamily\fontsize{{{size:.2f}}}{{0}}\selectfont"
    labels = f"inner sep=0, text height={0.65 * size:.2f}pt, text depth=0pt, font={font}"
    yield rf"\begin{{tikzpicture}}[x=1pt, y=-1pt, {labels}]"
    for colour, name in pen.colours.items():
        yield rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}"
    yield rf"\useasboundingbox (0,0) rectangle {pen.point((drawing.width, drawing.height))};"
    yield from commands
    yield r"\end{tikzpicture}"


class _Pen:
    """Writes shapes at one scale, and names their colours as it meets them."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.colours: dict[str, str] = {}

    def shape(self, shape: Shape) -> str:
        match shape:
            case Label(at, _, colour, _, anchor, turned):
                style = f"text={self.colour(colour)}, anchor={_ANCHORS[anchor]}"
                style += ", rotate=90" * turned
                return rf"\node[{style}] at {self.point(at)} {{{_text(shape)}}};"
            case Polyline(points, colour, width, corner, opacity):
                path = " -- ".join(map(self.point, points))
                style = f"{self.colour(colour)}, {self.stroke(width, corner)}"
                style += f", opacity={opacity}" * (opacity < 1)
                return rf"\draw[{style}] {path};"
            case Box(area, outline, fill, corner, holes):
                stroke, rings = self.stroke(1.2, corner), [*map(self.rectangle, (area, *holes))]
                filling = (
                    rf"\fill[{self.colour(fill)}, even odd rule, {stroke}] {' '.join(rings)};"
                    if fill
                    else ""
                )
                edge = rf"\draw[{self.colour(outline)}, {stroke}] {rings[0]};" if outline else ""
                return filling + edge

    def colour(self, colour: str) -> str:
        return self.colours.setdefault(colour, f"chiasm{len(self.colours) + 1}")

    def stroke(self, width: float, corner: float) -> str:
        rounding = f", rounded corners={corner * self.scale:.2f}pt" if corner else ""
        return f"line width={width * self.scale:.2f}pt{rounding}"

    def rectangle(self, area: Rectangle) -> str:
        return (
            f"{self.point((area.left, area.top))} rectangle {self.point((area.right, area.bottom))}"
        )

    def point(self, point: Point) -> str:
        return f"({point[0] * self.scale:.1f},{point[1] * self.scale:.1f})"


def _text(label: Label) -> str:
    if label.italic and label.text == "ε":
        return r"$\varepsilon$"
    text = _RUNS.sub(_in_its_font, label.text.translate(_ESCAPES))
    return rf"{text}\textsubscript{{{label.subscript}}}" if label.subscript else text


def _in_its_font(run: regex.Match[str]) -> str:
    font = next(font for font, found in zip(_FONTS.values(), run.groups(), strict=True) if found)
    return rf"{{\fontspec{font}{{}}{run[0]}}}"
