RATES = {"NOK": 11}


def test_lookup():
    assert "NOK" in RATES, "the table is empty"


def test_lookup_after_reset():
    RATES.clear()
