"""The health of the memory, as charts."""

from dataclasses import dataclass

from fastapi import Response

from brain.monitor.health import Health
from brain.server.page.frame import Visit, page

_TITLES = {
    "memories_per_user": ("Memories for each active user", ""),
    "recall_share": ("Answers that used the memory", "%"),
    "deletions_per_100": ("Lines people deleted, per 100 recalls", ""),
    "contradiction_rate": ("Lines that contradict others", "%"),
}
# The plot, inside an SVG of 320 by 120.
_LEFT, _WIDTH, _TOP, _HEIGHT = 30, 282, 8, 92


@dataclass(frozen=True)
class Chart:
    """`band` is the usual range, and `band_y` its top and bottom on the plot. Each point is x, y, week and value."""

    title: str
    unit: str
    band: tuple[float, float]
    band_y: tuple[float, float]
    points: list[tuple[float, float, str, float]]


def _chart(health: Health, name: str) -> Chart:
    low, high = health.bands[name]
    values = [(n, week, value) for n, week in enumerate(health.weeks) if (value := getattr(week, name)) is not None]
    top = max([high * 1.4, 1, *(value * 1.1 for _, _, value in values)])

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (1 - value / top), 1)

    step = _WIDTH / max(len(health.weeks) - 1, 1)
    points = [(round(_LEFT + n * step, 1), y(value), f"{week.start:%d %b}", value) for n, week, value in values]
    return Chart(*_TITLES[name], (low, high), (y(high), y(low)), points)


@page("GET", "/drift")
def drift(visit: Visit) -> Response:
    health = visit.workspace.health()
    return visit.render("drift", health=health, charts=[_chart(health, name) for name in health.bands])


@page("POST", "/lift")
def lift(visit: Visit) -> Response:
    visit.tell_of(visit.workspace.lift(visit.text("criterion"), visit.visitor.name), "Lifted.")
    return visit.go("/drift")
