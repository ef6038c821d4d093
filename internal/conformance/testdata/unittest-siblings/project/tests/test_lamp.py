from unittest import TestCase

from parameterized import parameterized, parameterized_class

from tests.shared import Lights


class Lamp(Lights, TestCase):
    def test_glows(self):
        self.assertTrue(self)


class LampOfAVeryParticularKindThatHasALongNameAllOfItsOwnToo(Lamp):
    @parameterized.expand([("red",), ("green",)])
    def test_shows(self, colour):
        self.assertTrue(colour)


@parameterized_class([{"watts": 40}, {"watts": 60}])
class Bulb(TestCase):
    def test_burns(self):
        self.assertTrue(self.watts)


class Switch(TestCase):
    def test_clicks(self):
        self.assertTrue(self)

    def test_plain(self):
        self.assertTrue(self)
