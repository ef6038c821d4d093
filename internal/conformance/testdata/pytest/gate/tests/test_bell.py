import os

import pytest


def test_hangs():
    pass


def test_rings():
    assert False, "it is cracked"


def test_stops():
    if "EXIT" in os.environ:
        pytest.exit("no rope")
    if "INTERRUPT" in os.environ:
        raise KeyboardInterrupt
