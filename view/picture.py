"""Trees or grids, one or many, in any format."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.base.output import writing
from chiasm.decoder.derivation import SIDES
from chiasm.view.dot import dot
from chiasm.view.drawing import FONT_SIZE, GREY, MARGIN, Drawing, Group, Label
from chiasm.view.grid import grid_drawing
from chiasm.view.lettering import ems
from chiasm.view.nodes import TreePair
from chiasm.view.outline import outline, text_grid
from chiasm.view.pages import page
from chiasm.view.phrases import PhrasePair
from chiasm.view.svg import svg
from chiasm.view.tikz import tikz
from chiasm.view.trees import tree_drawing

Kind = Literal["tree", "grid"]

FORMATS = {"tree": ("text", "svg", "html", "dot", "tikz"), "grid": ("text", "svg", "html", "tikz")}
SUFFIXES = {".txt": "text", ".svg": "svg", ".html": "html", ".htm": "html"}
SUFFIXES |= {".dot": "dot", ".gv": "dot", ".tex": "tikz", ".tikz": "tikz"}

_NOTHING = "no derivation"


@dataclass(frozen=True)
class Figure:
    """One sentence pair, or None where there is no derivation. `line` counts from 1.

    `written` has the two sentences as the user knows them: with words whole, and detokenised.
    """

    pair: TreePair | None
    written: Sequence[str] = ()
    outlined: Sequence[PhrasePair] = ()
    line: int | None = None

    @property
    def sentences(self) -> Sequence[str]:
        return self.written or ([*map(self.pair.root.sentence, SIDES)] if self.pair else [])

    def drawing(self, kind: Kind) -> Drawing:
        if self.pair is None:
            note = Label((MARGIN, MARGIN), _NOTHING, GREY, anchor="start", italic=True)
            width = FONT_SIZE * ems(_NOTHING) + 2 * MARGIN
            return Drawing(width, 2 * MARGIN, _NOTHING, [Group("note", [note])])
        return tree_drawing(self.pair) if kind == "tree" else grid_drawing(self.pair, self.outlined)

    def text(self, kind: Kind, colour: bool) -> str:
        """Fits the width of the terminal, or `COLUMNS` if that is set."""
        width = shutil.get_terminal_size((100, 24)).columns
        if self.pair is None:
            return f"({_NOTHING})"
        if kind == "grid":
            return text_grid(self.pair, width, colour)
        return outline(self.pair, self.sentences, width, colour)


class Picture:
    """Get one from `draw_tree`, `draw_grid` or `draw_links`. It prints as text, and a notebook
    shows it as SVG."""

    def __init__(self, kind: Kind, figures: Sequence[Figure]) -> None:
        self._kind, self._figures = kind, figures

    def render(self, format: str = "svg") -> str:
        """A whole file: `text`, `svg`, `html`, `tikz`, or for trees `dot`."""
        kind, figures = self._kind, self._figures
        require_format(kind, format)
        if format == "text":
            return "\n\n".join(figure.text(kind, colour=False) for figure in figures)
        if format == "dot":
            return dot([figure.pair or _NOTHING for figure in figures])
        drawings = [figure.drawing(kind) for figure in figures or [Figure(None)]]
        if format == "html":
            drawn = zip(figures, drawings, strict=False)
            return page("figures.html", title=f"{kind}s", figures=drawn)
        return svg(drawings) if format == "svg" else tikz(drawings)

    def save(self, path: StrPath) -> None:
        """Writes the format that the name ends in: `.svg`, `.html`, `.tex`, `.dot` or `.txt`."""
        if (format := format_of(path)) is None:
            raise InputError(
                f"{name_of(path)}: no format has this ending. Use {', '.join(SUFFIXES)}."
            )
        with writing(path) as file:
            file.write(f"{self.render(format)}\n".encode())

    def __repr__(self) -> str:
        return self.render("text")

    def _repr_svg_(self) -> str:
        return self.render("svg")


def format_of(path: StrPath) -> str | None:
    return SUFFIXES.get(Path(path).suffix.lower())


def require_format(kind: Kind, format: str) -> None:
    if format not in FORMATS[kind]:
        raise InputError(f"A {kind} has no format {format!r}. Use {', '.join(FORMATS[kind])}.")
