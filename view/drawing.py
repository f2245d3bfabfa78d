"""A picture as plain shapes, which SVG and TikZ both write. Units are pixels, and y runs down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

# Each has a contrast of 4.5 or more on white, so it can colour text.
PALETTE = ("#1f66c1", "#c2490f", "#16794a", "#8347c2", "#8f6a00", "#0b7885", "#bd2c74")
GREY, WHITE = "#57606a", "#ffffff"

FONT_SIZE = 15
SUBSCRIPT_SCALE = 0.72
MARGIN = 14


@dataclass(frozen=True)
class Label:
    """A text label. `at` is halfway up the letters. A turned label reads upwards."""

    at: Point
    text: str
    colour: str
    subscript: str = ""
    anchor: Anchor = "middle"
    turned: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Polyline:
    """A line through points. `corner` is the radius that its bends are rounded to."""

    points: Sequence[Point]
    colour: str
    width: float = 1.4
    corner: float = 0
    opacity: float = 1


@dataclass(frozen=True)
class Rectangle:
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Rectangle":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def __or__(self, other: "Rectangle") -> "Rectangle":
        """The smallest rectangle that holds both."""
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Rectangle(left, top, max(self.right, other.right), max(self.bottom, other.bottom))


@dataclass(frozen=True)
class Box:
    area: Rectangle
    outline: str | None
    fill: str | None
    corner: float = 0
    holes: Sequence[Rectangle] = ()


Shape = Label | Polyline | Box


@dataclass(frozen=True)
class Group:
    """Shapes that stand for one thing. `node` is its rule's position in `Derivation.walk()`."""

    kind: str
    shapes: Sequence[Shape]
    node: int | None = None
    tooltip: str = ""


@dataclass(frozen=True)
class Drawing:
    """A whole picture. Later groups are drawn over earlier ones."""

    width: float
    height: float
    description: str
    groups: Sequence[Group]


def tint(colour: str, strength: float) -> str:
    """Mixes the colour with white."""
    channels = (round(255 + (value - 255) * strength) for value in bytes.fromhex(colour[1:]))
    return f"#{bytes(channels).hex()}"
