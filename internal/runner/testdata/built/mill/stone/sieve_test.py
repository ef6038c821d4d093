import unittest


class SieveTest(unittest.TestCase):
    def test_sifts(self):
        pass
