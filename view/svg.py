"""Drawings as SVG, for a file or for the inside of a page.

There are no ids, scripts or style sheets, so any number can share a page, and its CSS can restyle
them. Each has a white sheet behind it, class `paper`, and so reads on any background.
"""

import math
from collections.abc import Iterator, Sequence
from html import escape

from chiasm.view.drawing import (
    FONT_SIZE,
    SUBSCRIPT_SCALE,
    WHITE,
    Box,
    Drawing,
    Group,
    Label,
    Point,
    Polyline,
    Rectangle,
    Shape,
)
from chiasm.view.lettering import is_right_to_left

_FONTS = "'Noto Sans', 'Helvetica Neue', Arial, sans-serif"
_BASELINE = 0.35 * FONT_SIZE
_MIRRORED = {"start": "end", "middle": "middle", "end": "start"}


def svg(drawings: Sequence[Drawing]) -> str:
    """One image, with the drawings one below another. A group's `node` is its `data-node`."""
    width = math.ceil(max((drawing.width for drawing in drawings), default=1))
    height, body = 0, []
    for drawing in drawings:
        body += [f'<g transform="translate(0 {height})">', *map(_group, drawing.groups), "</g>"]
        height += math.ceil(drawing.height)
    size = f'width="{width}" height="{height or 1}"'
    description = escape("; ".join(drawing.description for drawing in drawings))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="chiasm" {size} '
            f'viewBox="0 0 {width} {height or 1}" role="img" aria-label="{description}" '
            f'font-family="{_FONTS}" font-size="{FONT_SIZE}" direction="ltr" fill="none">',
            f'<rect class="paper" {size} rx="8" fill="{WHITE}"/>',
            *body,
            "</svg>",
        ]
    )


def _group(group: Group) -> str:
    node = "" if group.node is None else f' data-node="{group.node}"'
    tooltip = f"<title>{escape(group.tooltip)}</title>" if group.tooltip else ""
    return f'<g class="{group.kind}"{node}>{tooltip}{"".join(map(_shape, group.shapes))}</g>'


def _shape(shape: Shape) -> str:
    match shape:
        case Label():
            return _label(shape)
        case Polyline(points, colour, width, corner, opacity):
            path = "".join(_steps(points, corner))
            fading = f' stroke-opacity="{opacity}"' if opacity < 1 else ""
            return f'<path d="{path}" stroke="{colour}" stroke-width="{width}"{fading}/>'
        case Box(area, outline, fill, corner, holes):
            paint = f'stroke="{outline or "none"}" stroke-width="1.2"'
            if not holes:
                return _rectangle(area, corner, f'{paint} fill="{fill or "none"}"')
            path = "".join(_ring(ring, corner) for ring in (area, *holes))
            filling = f'<path d="{path}" fill="{fill or "none"}" fill-rule="evenodd"/>'
            return filling + _rectangle(area, corner, paint)


def _label(label: Label) -> str:
    (x, y), anchor, more = label.at, str(label.anchor), ""
    if is_right_to_left([label.text]):
        # SVG's start and end follow the writing, and a label's are left and right.
        more += ' direction="rtl"'
        anchor = _MIRRORED[anchor]
    if label.turned:
        more += f' transform="rotate(-90 {_point(label.at)})"'
    if label.italic:
        more += ' font-style="italic"'
    text = escape(label.text)
    if label.subscript:
        size = SUBSCRIPT_SCALE * FONT_SIZE
        text += f'<tspan dy="3" font-size="{size:.1f}">{label.subscript}</tspan>'
    place = f'x="{x:.1f}" y="{y + _BASELINE:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{label.colour}"{more}>{text}</text>'


def _rectangle(area: Rectangle, corner: float, paint: str) -> str:
    size = f'width="{area.right - area.left:.1f}" height="{area.bottom - area.top:.1f}"'
    return f'<rect x="{area.left:.1f}" y="{area.top:.1f}" {size} rx="{corner}" {paint}/>'


def _ring(area: Rectangle, corner: float) -> str:
    start = ((area.left + area.right) / 2, area.top)
    right, left = area.right, area.left
    corners = [(right, area.top), (right, area.bottom), (left, area.bottom), (left, area.top)]
    return "".join(_steps([start, *corners, start], corner)) + "Z"


def _steps(points: Sequence[Point], corner: float) -> Iterator[str]:
    yield f"M{_point(points[0])}"
    for before, bend, after in zip(points, points[1:], points[2:], strict=False):
        entry, leaving = _towards(bend, before, corner), _towards(bend, after, corner)
        yield f"L{_point(entry)}Q{_point(bend)} {_point(leaving)}"
    yield f"L{_point(points[-1])}"


def _towards(start: Point, end: Point, distance: float) -> Point:
    """The point at this distance from `start`, or the midpoint if that is nearer."""
    share = min(distance / (math.dist(start, end) or 1), 0.5)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _point(point: Point) -> str:
    return f"{point[0]:.1f} {point[1]:.1f}"
