"""Creative efficacy: whether a work held its audience, times whether it found one."""

from fieldlore_schemas.events.confidence import Audience, EngagementReported
from fieldlore_streams.confidence.formulas import relative

WEIGHTS = {"purchases": 1.0, "saves": 0.8, "shares": 0.7, "likes": 0.5, "comments": 0.4, "views": 0.1}


def creative_efficacy(report: EngagementReported) -> float:
    """Each factor is one half for a work that does as well as the human baseline, and 0 for one that nobody saw."""
    if report.work.views < 1:
        return 0.0
    content = relative(_per_view(report.work) / _per_view(report.baseline))
    return float(content * relative(report.work.views / report.baseline.views))


def _per_view(counts: Audience) -> float:
    return float(sum(weight * getattr(counts, name) for name, weight in WEIGHTS.items()) / counts.views)
