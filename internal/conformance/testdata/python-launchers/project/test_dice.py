import os
import unittest


class Dice(unittest.TestCase):
    databases = {"default"}

    def test_roll(self):
        self.assertNotEqual(os.environ.get("DICE_SEED"), "12", "rolled a zero")

    def test_other(self):
        pass
