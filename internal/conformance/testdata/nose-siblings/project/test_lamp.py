class Lights:
    def test_lights(self):
        assert self


class TestLamp(Lights):
    def test_plain(self):
        assert self


class TestTorch(Lights):
    pass
