import ddt


@ddt.ddt
class Lights:
    def test_lights(self):
        """Has a docstring."""

        def inner():
            return self

        self.assertTrue(inner())

    @ddt.data(1, 2)
    def test_takes(self, n):
        self.assertTrue(n)
