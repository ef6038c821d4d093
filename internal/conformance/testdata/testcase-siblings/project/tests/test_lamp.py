from unittest import IsolatedAsyncioTestCase, TestCase

from . import Lights


class Lamp(TestCase, Lights):
    def test_glows(self):
        self.assertTrue(self)


class Torch(Lamp):
    pass


class Beacon(IsolatedAsyncioTestCase, Lights):
    async def test_waits(self):
        self.assertTrue(self)
