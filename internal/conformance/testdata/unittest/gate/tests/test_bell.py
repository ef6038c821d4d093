import unittest


class BellTest(unittest.TestCase):
    def test_hangs(self):
        pass

    def test_rings(self):
        self.fail("it is cracked")

    def test_stops(self):
        pass
