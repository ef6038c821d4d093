import pytest


@pytest.fixture(params=["red", "green"])
def colour(request):
    return request.param


# The comment stays with its test.
@pytest.mark.parametrize("text", ["a", "ab", 'it\'s "é"', "long " * 14, "[x]::y"])
def test_text(text):
    assert text


@pytest.mark.usefixtures("colour")
def test_colour():
    pass


class TestText:
    @pytest.mark.parametrize("text", ["", "a", "ab"])
    def test_text(self, text) -> None:
        assert text in "ab"

    def test_plain(self):
        pass
