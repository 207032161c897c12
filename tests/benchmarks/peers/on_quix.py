"""The average under Quix Streams: RocksDB with a changelog topic, committed each second."""

from job import CONSUMER, Job
from quixstreams import Application


def main():
    job = Job()

    def average(message, key, _timestamp, _headers, state):
        if key:  # field definitions have none
            state.set("confidence", job.step(state.get("confidence"), message))

    app = Application(
        job.broker,
        consumer_group=f"{job.topic}-quix",
        auto_offset_reset="earliest",
        commit_interval=1,
        consumer_extra_config=CONSUMER,
        producer_extra_config={"enable.metrics.push": "false"},
        loglevel="ERROR",
    )
    app.dataframe(app.topic(job.topic, value_deserializer="bytes")).update(average, stateful=True, metadata=True)
    app.run()


if __name__ == "__main__":
    main()
