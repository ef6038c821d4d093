import unittest

from tests import test_lamp
from tests.shared import Lights


class Lamp(Lights, unittest.TestCase):
    pass


class Slider(test_lamp.Switch):
    test_plain = None
