import json
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.chaos.history import Fault, History, Sending
from tests.chaos.judge import violations

SOUND = History(
    sendings=[
        Sending("score", ["a", "b"], True, 0, 1),
        Sending("score", ["c"], False, 5, 6),
        Sending("score", ["d"], True, 4, 9),
    ],
    faults=[Fault("pause", "kafka", 3, 8)],
    effects={"score": ["a", "b", "d"]},
    steps={"ada": [0, 0.5]},
    standings={"ada": (0.8 * 0.4 + 0.1, 2)},
    drained_in=29,
)


def test_the_judge_allows_an_unacknowledged_event_to_be_there_or_not():
    assert not [*violations(SOUND), *violations(replace(SOUND, effects={"score": ["a", "b", "c", "d"]}))]


@pytest.mark.parametrize(
    ("flaw", "verdict"),
    [
        ({"effects": {"score": ["a", "d"]}}, "acknowledged and lost"),
        ({"effects": {"score": ["a", "b", "c", "c", "d"]}}, "counted twice"),
        ({"effects": {"score": ["a", "b", "d", "z"]}}, "never sent"),
        ({"steps": {"ada": [0.5, 0]}}, "not the fold"),
        ({"standings": {}}, "not the fold"),
        ({"faults": [Fault("pause", "kafka", 3, 10)]}, "while Kafka was stopped"),
        ({"findings": ["steps"]}, "differs from the log"),
        ({"drained_in": 31}, "to drain"),
        ({"sendings": [], "effects": {"score": []}}, "shows nothing"),
    ],
)
def test_the_judge_finds_each_kind_of_bad_history(flaw, verdict):
    (found,) = violations(replace(SOUND, **flaw))
    assert verdict in found


def test_a_short_run_with_one_fault_of_each_kind_loses_and_doubles_nothing():
    done = subprocess.run([sys.executable, "-m", "tests.chaos", "--faults", "10"], capture_output=True, text=True)
    assert done.stdout, done.stderr
    # How fast the lag drains is for a full run on a quiet machine to show.
    assert [each for each in json.loads(done.stdout)["violations"] if "to drain" not in each] == []
