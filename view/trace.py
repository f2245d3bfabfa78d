"""A line chart of a quantity that changes from one iteration to the next."""

import math
from collections.abc import Sequence

from chiasm.view.drawing import GREY, PALETTE, Box, Drawing, Group, Label, Polyline, Rectangle, tint

_WIDTH, _HEIGHT = 680, 380
_PLOT = Rectangle(left=110, top=50, right=_WIDTH - 30, bottom=_HEIGHT - 60)


def trace_drawing(values: Sequence[float], title: str) -> Drawing:
    """The first value is iteration 1's."""
    step = _round_step(max(values) - min(values))
    low, high = math.floor(min(values) / step), math.floor(max(values) / step) + 1
    decimals = max(0, -math.floor(math.log10(step)))

    def x(iteration: float) -> float:
        return _PLOT.left + (_PLOT.right - _PLOT.left) * iteration / len(values)

    def y(value: float) -> float:
        return _PLOT.bottom - (_PLOT.bottom - _PLOT.top) * (value / step - low) / (high - low)

    axes: list[Label | Polyline] = [
        Label((_PLOT.left, _PLOT.top / 2), title, GREY, anchor="start"),
        Label((x(len(values) / 2), _HEIGHT - 18), "Iteration", GREY),
    ]
    for value in (tick * step for tick in range(low, high + 1)):
        axes.append(Polyline([(_PLOT.left, y(value)), (_PLOT.right, y(value))], tint(GREY, 0.2), 1))
        text = f"{value:,.{decimals}f}".replace("-", "−")
        axes.append(Label((_PLOT.left - 8, y(value)), text, GREY, anchor="end"))
    for iteration in range(0, len(values) + 1, math.ceil(_round_step(len(values)))):
        axes.append(Label((x(iteration), _PLOT.bottom + 16), f"{iteration:,}", GREY))

    points = [(x(iteration), y(value)) for iteration, value in enumerate(values, 1)]
    last = Box(Rectangle.around(points[-1], 7, 7), None, PALETTE[0], 3.5)
    curve = Group("trace", [Polyline(points, PALETTE[0], 2), last])
    return Drawing(_WIDTH, _HEIGHT, title, [Group("axes", axes), curve])


def _round_step(extent: float) -> float:
    """1, 2 or 5 times a power of ten, which cuts the extent into six parts or fewer."""
    least = max(extent, 0.5) / 6
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
