"""Has no import of pytest."""

import os

from tests.shared import Lights


class TestLamp(Lights):
    def test_glows(self):
        assert os.sep


class TestTorch(TestLamp):
    pass
