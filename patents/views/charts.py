"""Figures by year as the points of a line chart, which a template draws."""

import math
from collections.abc import Mapping
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 44, 540, 12, 212
YEAR_LABELS = 10
STYLES = 8  # as many as the stylesheet has


def _step(highest: float) -> float:
    """A round distance between grid lines, of which there are at most five."""
    power = 10 ** math.floor(math.log10(highest / 5))
    return next(power * each for each in (1, 2, 5, 10) if power * each * 5 >= highest)


def lines(series: Mapping[str, Mapping[str, float]], unit: str = "") -> dict[str, Any] | None:
    """`series` are values by year. A year without a value breaks its line."""
    years = sorted({int(year) for values in series.values() for year in values})
    if not years:
        return None
    highest = max(value for values in series.values() for value in values.values()) or 1
    step, span = _step(highest), years[-1] - years[0] + 1
    steps = math.ceil(highest / step)

    def x(year: int) -> int:
        return round(LEFT + (RIGHT - LEFT) * (year - years[0] + 0.5) / span)

    def y(value: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * value / (steps * step))

    def line(place: int, name: str) -> dict[str, Any]:
        values = {int(year): value for year, value in sorted(series[name].items())}
        points = [(x(year), y(v), f"{year}: {v:.1f}{unit}") for year, v in values.items()]
        moves = ("L" if year - 1 in values else "M" for year in values)
        path = "".join(f"{move}{p[0]} {p[1]}" for move, p in zip(moves, points, strict=True))
        return {"name": name, "style": place % STYLES, "path": path, "points": points}

    labelled = range(years[0], years[-1] + 1, math.ceil(span / YEAR_LABELS))
    return {
        "lines": [line(place, name) for place, name in enumerate(series)],
        "years": [(x(year), str(year)) for year in labelled],
        "grid": [(y(n * step), f"{n * step:g}{unit}") for n in range(steps + 1)],
    }
