"""Reads a history, and says what was violated."""

from collections import Counter
from functools import reduce

DRAIN_SECONDS = 30


def violations(history):
    for kind in sorted({each.kind for each in history.sendings} | set(history.effects)):
        sent = [each for each in history.sendings if each.kind == kind]
        counted = Counter(history.effects.get(kind, ()))
        acknowledged = {name for each in sent if each.acknowledged for name in each.ids}
        yield from _listed(f"acknowledged and lost ({kind})", acknowledged - set(counted))
        yield from _listed(f"counted twice ({kind})", {name for name, times in counted.items() if times > 1})
        yield from _listed(f"never sent ({kind})", set(counted) - {name for each in sent for name in each.ids})
        if not acknowledged:
            yield f"nothing was acknowledged ({kind}), so the run shows nothing"
    folded = {
        agent: (reduce(lambda confidence, rate: (1 - 0.2) * confidence + 0.2 * rate, rates, 0.5), len(rates))
        for agent, rates in history.steps.items()
    }
    wrong = {agent for agent in {*folded, *history.standings} if folded.get(agent) != history.standings.get(agent)}
    yield from _listed("a standing is not the fold of its scores", wrong)
    outages = [fault for fault in history.faults if (fault.kind, fault.target) == ("pause", "kafka")]
    during = (
        each
        for each in history.sendings
        if each.acknowledged and any(fault.began < each.began and each.ended < fault.ended for fault in outages)
    )
    yield from _listed("acknowledged while Kafka was stopped", {each.ids[0] for each in during})
    yield from (f"a view differs from the log: {finding}" for finding in history.findings)
    if history.drained_in > DRAIN_SECONDS:
        yield f"the lag took {history.drained_in:.0f} s to drain"


def _listed(what, names):
    if names:
        yield f"{what}: {len(names)}, such as {min(names)}"
