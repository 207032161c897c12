"""Standings and the pipeline's health, as Prometheus metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fieldlore_streams.confidence.gate import gate_of
from fieldlore_streams.views.history import Row

GAUGES = {
    "confidence": "The moving average of an agent's results in a field",
    "confidence_floor": "The confidence that the field asks for",
    "efficacy": "Results relative to the human baseline, where one was reported",
    "utility": "Efficacy, confidence and curiosity, weighed for the field",
    "forecast": "The probability that the next answer passes",
}


@dataclass(eq=False)
class Readings(Collector):
    status: Row
    standings: list[Row]

    def collect(self) -> Iterator[Metric]:
        for name, meaning in GAUGES.items():
            yield self._by_agent(GaugeMetricFamily, name, meaning, [each[name] for each in self.standings])
        gates = [gate_of(each) == "open" for each in self.standings]
        yield self._by_agent(GaugeMetricFamily, "gate_open", "1 while the agent may answer in the field", gates)
        yield self._by_agent(
            CounterMetricFamily, "scores", "Scores applied", [each["count"] for each in self.standings]
        )
        lag = GaugeMetricFamily("fieldlore_lag", "Facts or records that the views do not show yet", labels=["stage"])
        for stage, behind in self.status["lags"].items():
            lag.add_metric([stage], behind)
        yield lag
        yield CounterMetricFamily(
            "fieldlore_dead_letters", "Messages that could not be used", self.status["dead_letters"]
        )
        yield GaugeMetricFamily("fieldlore_healthy", "1 while every process is ready", self.status["healthy"])

    def _by_agent(
        self,
        family: type[GaugeMetricFamily | CounterMetricFamily],
        name: str,
        meaning: str,
        values: Sequence[float | None],
    ) -> Metric:
        metric = family(f"fieldlore_{name}", meaning, labels=["agent", "field"])
        for standing, value in zip(self.standings, values, strict=True):
            if value is not None:
                metric.add_metric([standing["agent"], standing["field"]], value)
        return metric
