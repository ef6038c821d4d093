import functools
import logging
import os
import random


def with_seed(fixed=None):
    """Seeds a test as MXNet does: the argument wins, then the variable, then chance."""

    def decorate(test):
        @functools.wraps(test)
        def test_seeded():
            seed = fixed or int(os.environ.get("MXNET_TEST_SEED", random.randrange(1000)))
            logging.info("use MXNET_TEST_SEED=%d to reproduce", seed)
            random.seed(seed)
            test()

        return test_seeded

    return decorate
