def test_hangs():
    pass


def test_rings():
    assert False, "it is cracked"


def test_stops():
    pass
