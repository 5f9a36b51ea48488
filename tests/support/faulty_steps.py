"""Misbehaviour for worker processes, which can only run what they can import."""

import time


def spin():
    while True:
        pass


def swell(megabytes):
    held = b"x" * (megabytes << 20)
    time.sleep(3600)
    return len(held)
