"""The health of the memory: one verdict, and the measures behind it as charts. The words are in the template."""

from dataclasses import dataclass

from fastapi import Response

from brain.config import Monitor
from brain.errors import NotFound
from brain.quality.health import Health, Standing, judged_week, standing
from brain.quality.verdict import HARMFUL, RECENT_WEEKS, verdict
from brain.server.web.frame import Visit
from brain.server.web.requests import page
from brain.store.kill_switches import CRITERIA, WRITES

# The plot, inside an SVG of 320 by 120.
_LEFT, _WIDTH, _TOP, _HEIGHT = 30, 282, 8, 92


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    week: str
    value: float
    standing: Standing
    is_harmful: bool


@dataclass(frozen=True)
class Chart:
    """`band` is the usual range, and `band_y` its top and bottom on the plot. `latest` is the point to judge by."""

    name: str
    band: tuple[float, float]
    band_y: tuple[float, float]
    points: list[Point]
    latest: Point | None


def _chart(health: Health, name: str, limits: Monitor) -> Chart:
    low, high = health.bands[name]
    values = [(n, week, value) for n, week in enumerate(health.weeks) if (value := getattr(week, name)) is not None]
    top = max([high * 1.4, 1, *(value * 1.1 for _, _, value in values)])

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (1 - value / top), 1)

    step, points = _WIDTH / max(len(health.weeks) - 1, 1), {}
    for n, week, value in values:
        x, found = round(_LEFT + n * step, 1), standing(limits, name, week)
        points[week.start] = Point(x, y(value), f"{week.start:%d %b}", value, found, found == HARMFUL[name])
    judged = judged_week(limits, name, health.weeks)
    return Chart(name, (low, high), (y(high), y(low)), list(points.values()), points[judged.start] if judged else None)


# /health is the server's own.
@page("GET", "/drift")
def health(visit: Visit) -> Response:
    found, config = visit.workspace.health(), visit.workspace.config
    return visit.render(
        "health",
        health=found,
        verdict=verdict(found, config),
        charts=[_chart(found, name, config.monitor) for name in found.bands],
        limits=config.monitor,
        recent_weeks=RECENT_WEEKS,
        freezing=[name for name, stops in CRITERIA.items() if stops == WRITES],
    )


@page("POST", "/lift")
def lift(visit: Visit) -> Response:
    try:
        visit.tell_of(visit.workspace.lift(visit.text("criterion"), visit.visitor.name), "That stop is lifted.")
    except NotFound:
        visit.tell("That stop had been lifted already.")
    return visit.go("/drift")
