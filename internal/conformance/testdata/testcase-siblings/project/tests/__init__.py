class Lights:
    def test_lights(self):
        self.assertTrue(self)
