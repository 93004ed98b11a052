"""Tasks for the tests of long work, which another process has to be able to import."""

import os
import time

from extractml import InputError
from extractml.stages import stage


def go_on_forever(bench):
    with stage("Sleeping", total=os.getpid()):
        time.sleep(600)


def refuse(bench):
    raise InputError("No.", row=3)
