"""Three Kafka nodes on loopback, each a broker and a controller."""

import os
import subprocess
from contextlib import contextmanager
from importlib.resources import files
from string import Template

from confluent_kafka.admin import AdminClient

from fieldlore_infra.home import Home
from fieldlore_infra.java import find_java
from fieldlore_infra.kafka_server import CONFIG, JVM_OPTIONS, fetch_jars
from fieldlore_infra.ports import LOOPBACK, answers, choose_ports
from fieldlore_infra.supervisor import Child, supervising, wait_until


class Cluster:
    def __init__(self, nodes, address):
        self.nodes, self.address = nodes, address

    def leader_of(self, topic):
        """That of its first partition, and whether all of that partition's replicas are in step."""
        admin = AdminClient({"bootstrap.servers": self.address, "enable.metrics.push": False, "log_level": 0})
        partition = admin.list_topics(topic, timeout=30).topics[topic].partitions[0]
        return self.nodes.get(partition.leader), len(partition.isrs) == len(self.nodes)


@contextmanager
def three_brokers(folder):
    homes = {number: Home(folder / str(number)) for number in (1, 2, 3)}
    ports = {number: choose_ports(home) for number, home in homes.items()}
    voters = ",".join(f"{number}@{LOOPBACK}:{own.controller}" for number, own in ports.items())
    jvm, environment = [str(find_java(None, print)), *JVM_OPTIONS], {"CLASSPATH": os.pathsep.join(fetch_jars(print))}
    template, children = Template(files("fieldlore_infra").joinpath("kafka.properties").read_text()), []
    for number, home in homes.items():
        own = f"node.id={number}\ncontroller.quorum.voters={voters}\noffsets.topic.replication.factor=3\n"
        (home.path / CONFIG).write_text(template.substitute(vars(ports[number])) + own)
        formatting = ["kafka.tools.StorageTool", "format", "--cluster-id=three-on-loopback", f"--config={CONFIG}"]
        subprocess.run([*jvm, *formatting], cwd=home.path, env=os.environ | environment, check=True)
        children.append(Child(f"kafka-{number}", [*jvm, "kafka.Kafka", CONFIG], environment, home.path))
    with supervising(homes[1], children) as nodes:
        assert wait_until(lambda: all(answers(LOOPBACK, own.broker) for own in ports.values()), 120)
        yield Cluster(dict(zip(homes, nodes, strict=True)), ",".join(f"{LOOPBACK}:{p.broker}" for p in ports.values()))
