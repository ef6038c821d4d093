"""Lamps.

>>> watts(1)
60
"""


def watts(lamps):
    """
    >>> watts(2)
    120
    """
    return 60 * lamps
