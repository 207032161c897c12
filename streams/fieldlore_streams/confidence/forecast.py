"""The probability that an agent's next answer passes, and the moment at which its pass rate has drifted.

Three accounts of the scores compete: the rate is steady, it lately rose, or it lately fell. The forecast is their
average, each weighed by how well it has predicted. A challenger's weight is a Shiryaev-Roberts statistic: the sum,
over every step at which the change might have come, of how much likelier the scores since then are under it.
"""

import math
from typing import Any

import numba

FORECAST = [
    (name, "<f8")
    for name in (
        "forecast",
        *("steady_passes", "steady_count"),
        *("rise_weight", "rise_passes", "rise_count"),
        *("fall_weight", "fall_passes", "fall_count"),
    )
]

HAZARD = 5e-5  # the chance of a rise at any one step, and of a fall
LEAP = 0.35  # a change is expected to go this share of the way to 1, or to 0
LEAP_WORTH = 30.0  # that expectation counts as this many scores
CONVINCING = 1e5  # a steady agent's scores lift a weight this high about once in as many steps, or less often
FADE = 0.999  # or a challenger that predicts no worse, as a rise does for a flawless agent, would win by waiting
CARRIED = 10.0  # a winner's scores mix in some from before the change, so they count as no more than this many
APART = 0.25  # in standard deviations of one pass or fail: 0.125 at a pass rate of a half, 0.025 at 0.99
MEMORY = 0.9999  # follows a creep too slight for either challenger

# Every divisor is positive, so the checks for zero are left out.
_compiled: Any = numba.njit(cache=True, error_model="numpy", inline="always")


@_compiled  # type: ignore[untyped-decorator]
def observe(now: Any, pass_rate: float) -> int:
    """Update a standing in place. Returns -1 or 1 at the step that shows a drift down or up, otherwise 0."""
    _learn(now, pass_rate)
    drift = 0
    if now.fall_weight > CONVINCING:
        drift = -1
        _adopt(now, now.fall_passes, now.fall_count)
    elif now.rise_weight > CONVINCING:
        drift = 1
        _adopt(now, now.rise_passes, now.rise_count)
    fade = 0.0 if drift else FADE
    now.rise_weight, now.rise_passes, now.rise_count = _renewed(fade * now.rise_weight, now.rise_passes, now.rise_count)
    now.fall_weight, now.fall_passes, now.fall_count = _renewed(fade * now.fall_weight, now.fall_passes, now.fall_count)
    steady, risen, fallen = _predictions(now)
    rise, fall = HAZARD * now.rise_weight, HAZARD * now.fall_weight
    now.forecast = (steady + rise * risen + fall * fallen) / (1 + rise + fall)
    return drift


@_compiled  # type: ignore[untyped-decorator]
def _predictions(now: Any) -> tuple[float, float, float]:
    """A challenger keeps its distance: one that came to agree would hoard old scores, and be slow to see a change."""
    steady = (now.steady_passes + 1) / (now.steady_count + 2)
    risen = (now.rise_passes + LEAP_WORTH * (steady + LEAP * (1 - steady))) / (now.rise_count + LEAP_WORTH)
    fallen = (now.fall_passes + LEAP_WORTH * steady * (1 - LEAP)) / (now.fall_count + LEAP_WORTH)
    apart = APART * math.sqrt(steady * (1 - steady))
    return steady, max(risen, steady + min(apart, LEAP * (1 - steady))), min(fallen, steady - min(apart, LEAP * steady))


@_compiled  # type: ignore[untyped-decorator]
def _learn(now: Any, pass_rate: float) -> None:
    """The likelihood ratios are linear in the score, so they average 1 for a steady agent's fractional scores too."""
    steady, risen, fallen = _predictions(now)
    passed, failed = pass_rate / steady, (1 - pass_rate) / (1 - steady)
    now.rise_weight *= passed * risen + failed * (1 - risen)
    now.fall_weight *= passed * fallen + failed * (1 - fallen)
    now.steady_passes, now.steady_count = MEMORY * now.steady_passes + pass_rate, MEMORY * now.steady_count + 1
    now.rise_passes, now.rise_count = now.rise_passes + pass_rate, now.rise_count + 1
    now.fall_passes, now.fall_count = now.fall_passes + pass_rate, now.fall_count + 1


@_compiled  # type: ignore[untyped-decorator]
def _adopt(now: Any, passes: float, count: float) -> None:
    kept = min(1.0, CARRIED / count)
    now.steady_passes, now.steady_count = kept * passes, kept * count


@_compiled  # type: ignore[untyped-decorator]
def _renewed(weight: float, passes: float, count: float) -> tuple[float, float, float]:
    """Average in the case that the change comes just now, which has a weight of 1 and no scores."""
    kept = weight / (weight + 1)
    return weight + 1, kept * passes, kept * count
