"""Jobs for worker processes, which must be able to import them."""

import os
import time

from engine.core.work import checkpoint


def where(shared, item):
    return shared + item, os.getpid()


def failing(shared, item):
    raise KeyError(os.getpid())


def dying(parent, item):
    if os.getpid() != parent:
        os._exit(1)
    return item


def endless(started, item):
    started.touch()
    while True:
        time.sleep(0.001)
        checkpoint()
