from hypothesis import Phase, given, settings, strategies


@settings(max_examples=2, phases=[Phase.generate], database=None, deadline=None)
@given(strategies.integers(0, 99))
def test_width(width):
    assert width < 50, "the span is too wide"


def test_width_of_nothing():
    pass
