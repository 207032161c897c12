import random

from fieldlore_streams.processors.checkpoint import Checkpoint
from fieldlore_streams.processors.seen import Seen


def test_each_id_is_admitted_once_through_merges_and_restarts(tmp_path):
    dice = random.Random(1)
    log = [b"%d" % dice.randrange(400_000) for _ in range(300_000)]
    seen, admitted, reopened_at = Seen(tmp_path, 0), [], []
    while (start := seen.position) < len(log):
        ids = log[start : start + dice.choice([1, 40, 9000, 30_000])]
        admitted += [each for each, new in zip(ids, seen.admit(ids, start + len(ids)), strict=True) if new]
        if dice.random() < 0.3:
            seen.save()
            end, seen = seen.position, Seen(tmp_path, seen.position)
            reopened_at.append(seen.position)
            seen.admit(log[seen.position : end], end)
    assert admitted == list(dict.fromkeys(log))
    assert max(reopened_at) > 100_000  # some of it did come back from disk


def test_an_index_that_is_ahead_of_the_state_is_dropped(tmp_path):
    seen = Seen(tmp_path, 0)
    seen.admit([b"%d" % n for n in range(60_000)], 60_000)
    seen.save()
    assert Seen(tmp_path, 60_000).position == 60_000
    assert Seen(tmp_path, 59_999).admit([b"7"], 1).all()


def test_a_torn_checkpoint_and_a_late_write_are_both_noticed():
    writer = Checkpoint({})
    first = writer.advance({"a": b"1", "b": b"1"}, 10)
    second = writer.advance({"a": b"2", "b": b""}, 20)
    assert Checkpoint(first | second).whole and Checkpoint(first | second).position == 20
    assert not Checkpoint(first | {"a": b"2"}).whole
    assert not Checkpoint(first | second | {"b": b"1"}).whole
