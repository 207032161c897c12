import numpy as np
import pytest

from fieldlore_workers.calibration.sieve import Sieve


def decisions(seed, apart):
    dice = np.random.default_rng(seed)
    approved = np.arange(400) % 2
    return dice.normal(0, 0.1, (400, 8)) + apart * approved[:, None] * np.eye(8)[0], approved.astype(float)


@pytest.mark.parametrize(("apart", "least_recall", "most_let_through"), [(1, 1, 0), (0.15, 0.8, 0.55)])
def test_a_sieve_gives_up_approved_statements_only_where_the_sides_overlap(apart, least_recall, most_let_through):
    sieve = Sieve.read(Sieve.fitted(*decisions(1, apart)).stored())
    features, approved = decisions(2, apart)
    kept = sieve.keeps(features, ["Oil the pump."] * len(approved))
    assert kept[approved > 0].mean() >= least_recall and kept[approved == 0].mean() <= most_let_through
