import random

from common import with_seed


@with_seed()
def test_roll():
    assert random.random() > 0.5, "rolled low"


def test_roll_many():
    pass
