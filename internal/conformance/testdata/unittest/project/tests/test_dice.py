import os
import random
import unittest


class DiceTest(unittest.TestCase):
    def test_roll(self):
        """Rolls one die."""
        seed = int(os.environ.get("DICE_SEED", random.randrange(1000)))
        self.assertNotEqual(seed % 6, 0, f"rolled a zero with DICE_SEED={seed}")

    def test_roll_many(self):
        print("rolling", end="", flush=True)
