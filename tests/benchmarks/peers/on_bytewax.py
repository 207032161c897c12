"""The average under Bytewax: state in memory, with a snapshot in SQLite each second."""

from datetime import timedelta
from pathlib import Path

from bytewax import operators
from bytewax.connectors.kafka import KafkaSource
from bytewax.dataflow import Dataflow
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.testing import run_main
from job import CONSUMER, Job


def keyed(messages):
    """Field definitions have no key."""
    return [(message.key.decode(), message.value) for message in messages if message.key]


def main():
    job, flow = Job(), Dataflow("averages")
    source = KafkaSource([job.broker], [job.topic], add_config=CONSUMER, batch_size=5000)
    scores = operators.flat_map_batch("keyed", operators.input("log", flow, source), keyed)
    averaged = operators.stateful_flat_map("average", scores, lambda before, message: (job.step(before, message), ()))
    operators.inspect("nothing", averaged)  # a flow must have an end, though no item reaches this one
    init_db_dir(Path.cwd(), 1)
    run_main(flow, epoch_interval=timedelta(seconds=1), recovery_config=RecoveryConfig(Path.cwd()))


if __name__ == "__main__":
    main()
