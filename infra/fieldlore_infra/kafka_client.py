"""Connecting to Kafka, and creating the catalogue's topics."""

from typing import Any

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from aiokafka.helpers import create_ssl_context
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from fieldlore_infra.settings import Settings
from fieldlore_schemas.events.pipeline import LETTER_BYTES
from fieldlore_schemas.topics import TOPICS, Topic

MESSAGE_BYTES = 15 << 20
KEPT = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
COMPACTED = {"cleanup.policy": "compact", "segment.bytes": str(32 << 20), "segment.ms": "600000"}

# Kafka erases nothing in a partition's newest segment, so where words pass through, segments are kept short.
ROLL_SECONDS = 60
ERASING = {"segment.ms": str(ROLL_SECONDS * 1000), "file.delete.delay.ms": "1000"}
POLICIES = {
    "changelog": COMPACTED,
    "keys": COMPACTED | ERASING | {"max.compaction.lag.ms": str(ROLL_SECONDS * 1000)},
    "intake": KEPT | ERASING,
}


class LogUnavailable(Exception):
    """Kafka did not answer in time. What was being sent may or may not have been stored."""


def connection(settings: Settings) -> dict[str, Any]:
    """The arguments that every aiokafka client takes."""
    if not settings.kafka:
        raise LogUnavailable("no Kafka is named: run `fieldlore up`, or set FIELDLORE_KAFKA")
    arguments: dict[str, Any] = {"bootstrap_servers": settings.kafka, "security_protocol": settings.kafka_security}
    if "SSL" in settings.kafka_security:
        files = {"cafile": settings.kafka_ca_file, "certfile": settings.kafka_cert_file}
        arguments["ssl_context"] = create_ssl_context(**files, keyfile=settings.kafka_key_file)
    if "SASL" in settings.kafka_security:
        arguments["sasl_mechanism"] = settings.kafka_sasl_mechanism
        arguments["sasl_plain_username"] = settings.kafka_username
        arguments["sasl_plain_password"] = settings.kafka_password and settings.kafka_password.get_secret_value()
    return arguments


def topic_name(settings: Settings, topic: Topic) -> str:
    return f"{settings.topic_prefix}.{topic.name}"


def _passing(error: BaseException) -> bool:
    return isinstance(error, LogUnavailable | OSError) or (isinstance(error, KafkaError) and error.retriable)


@retry(retry=retry_if_exception(_passing), stop=stop_after_delay(90), wait=wait_fixed(0.25), reraise=True)
async def create_topics(settings: Settings) -> int:
    """Wait for the broker and create what is missing. Returns the partition count, which a log keeps for life."""
    admin = AIOKafkaAdminClient(**connection(settings))
    try:
        await admin.start()
        names = {topic_name(settings, topic): topic for topic in TOPICS}
        existing = set(await admin.list_topics()) & set(names)
        count = await _partitions(admin, list(existing)) if existing else settings.partitions
        if missing := [_new(name, names[name], count, settings.replication) for name in names.keys() - existing]:
            for name, code, *message in (await admin.create_topics(missing)).topic_errors:
                if code not in (0, TopicAlreadyExistsError.errno):
                    raise for_code(code)(f"cannot create {name}: {message}")
        return await _partitions(admin, list(names))
    finally:
        await admin.close()


def _new(name: str, topic: Topic, partitions: int, replication: int) -> NewTopic:
    policy = POLICIES.get(topic.role, KEPT)
    limits = {
        "max.message.bytes": str(LETTER_BYTES if topic.role == "intake" else 16 << 20),
        "min.insync.replicas": str(min(2, replication)),
    }
    return NewTopic(name, partitions, replication, topic_configs=policy | limits)


async def _partitions(admin: AIOKafkaAdminClient, names: list[str]) -> int:
    counts = {len(topic["partitions"]) for topic in await admin.describe_topics(names)}
    if 0 in counts:
        raise LogUnavailable("the new topics have no partitions yet")
    if len(counts) > 1:
        raise ValueError(f"fieldlore's topics must have equal partition counts, but have {sorted(counts)}")
    return counts.pop()
