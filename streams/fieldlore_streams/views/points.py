"""A point in the past: a time, or the position of one event."""

from dataclasses import dataclass
from datetime import datetime

from fieldlore_schemas.topics import Topic
from fieldlore_streams.views.history import END_OF_TIME, STRETCH, Row


@dataclass(frozen=True)
class Point:
    """Kafka orders one partition only. So a position cuts its own partition exactly, and the others at its time."""

    time: datetime = END_OF_TIME
    topic: str = ""
    partition: int = -1
    offset: int = -1
    partitions: int = 1

    def cutting(self, topic: Topic) -> Row:
        """The parameters of a query on what was made of this topic."""
        partition = self.partition if self.topic == topic.name else -1
        return {
            "as_of": self.time,
            "partition": partition,
            "offset": self.offset,
            "partitions": self.partitions,
            "stretch": STRETCH,
        }


NOW = Point()
