class Lights:
    def test_lights(self):
        assert self
