"""Tasks for the tests of long work, which another process has to be able to import."""

import os
import time

from extractml import InputError


def go_on_forever(bench):
    bench.progress(os.getpid(), 1)
    time.sleep(600)


def refuse(bench):
    raise InputError("No.", row=3)
