"""The health of the memory, as charts."""

from dataclasses import dataclass
from typing import Literal

from fastapi import Response

from brain.quality.health import Health
from brain.server.web.frame import Visit
from brain.server.web.requests import page

_TITLES = {
    "memories_per_user": ("Memories for each active user", ""),
    "recall_share": ("Answers that used recall", "%"),
    "deletions_per_100": ("Lines people deleted, per 100 recalls", ""),
    "contradiction_rate": ("Lines that contradict others", "%"),
}
# The plot, inside an SVG of 320 by 120.
_LEFT, _WIDTH, _TOP, _HEIGHT = 30, 282, 8, 92


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    week: str
    value: float
    state: Literal["usual", "unusual", "few"]


@dataclass(frozen=True)
class Chart:
    """`band` is the usual range, and `band_y` its top and bottom on the plot. `latest` is the point to judge by."""

    title: str
    unit: str
    band: tuple[float, float]
    band_y: tuple[float, float]
    points: list[Point]
    latest: Point | None


def _chart(health: Health, name: str, min_sample: int) -> Chart:
    low, high = health.bands[name]
    values = [(n, week, value) for n, week in enumerate(health.weeks) if (value := getattr(week, name)) is not None]
    top = max([high * 1.4, 1, *(value * 1.1 for _, _, value in values)])

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (1 - value / top), 1)

    step = _WIDTH / max(len(health.weeks) - 1, 1)
    points = []
    for n, week, value in values:
        sample = week.recalls if name == "deletions_per_100" else week.answers
        is_few = sample < min_sample and name != "contradiction_rate"
        state: Literal["usual", "unusual", "few"] = "few" if is_few else "usual" if low <= value <= high else "unusual"
        points.append(Point(round(_LEFT + n * step, 1), y(value), f"{week.start:%d %b}", value, state))
    # As `brain health` does: this week once it has enough answers, and until then the last.
    recent = [point for point, (n, _, _) in zip(points, values, strict=True) if n >= len(health.weeks) - 2]
    latest = next((point for point in reversed(recent) if point.state != "few"), recent[-1] if recent else None)
    return Chart(*_TITLES[name], (low, high), (y(high), y(low)), points, latest)


# /health is the server's own.
@page("GET", "/drift")
def charts(visit: Visit) -> Response:
    health, min_sample = visit.workspace.health(), visit.workspace.config.monitor.min_sample
    return visit.render("health", health=health, charts=[_chart(health, name, min_sample) for name in health.bands])


@page("POST", "/lift")
def lift(visit: Visit) -> Response:
    visit.tell_of(visit.workspace.lift(visit.text("criterion"), visit.visitor.name), "Lifted.")
    return visit.go("/drift")
