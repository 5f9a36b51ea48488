"""Misbehaviour for worker processes, which can only run what they can import."""

import os
import time
from itertools import count

from app.pipeline import pdf_steps
from app.pipeline.pickled import take_slice


def spin():
    while True:
        pass


def swell(megabytes):
    held = b"x" * (megabytes << 20)
    time.sleep(3600)
    return len(held)


def costly_from_page_twenty(_path, start, stop, _options):
    """Reads a bundle whose pages are free at first, and then take a tenth of a second each."""

    def read(number):
        until = time.process_time() + 0.1 * (number > 20)
        while time.process_time() < until:
            pass
        return number

    return take_slice((index + 1 for index in range(start, stop)), read)


def break_the_reader():
    """Gives this process a bug."""
    pdf_steps.profile_page = lambda page: page.no_such_attribute


def variables():
    return dict(os.environ)


def waits_to_be_hurried(started):
    """A slice of endless pages that take no CPU time."""
    started.touch()
    return take_slice((number for number in count(1)), lambda _: time.sleep(0.05))[0]
