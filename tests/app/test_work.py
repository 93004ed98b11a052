import os

import psutil
import pytest

from extractml import InputError
from extractml.app.folder import StudyFolder
from extractml.app.work import WorkPool
from tests.app import slow_tasks
from tests.app.served import wait_until


@pytest.fixture
def pool(tmp_path):
    pool = WorkPool(StudyFolder(tmp_path))
    yield pool
    pool.close()


def test_work_is_done_elsewhere_once_and_stops_when_its_inputs_change(pool):
    refused = pool.want("other", 1, "Refusing", slow_tasks.refuse)
    wait_until(lambda: refused.state == "failed")
    assert isinstance(refused.error, InputError) and refused.error.row == 3

    endless = pool.want("slot", 1, "Going on", slow_tasks.go_on_forever)
    wait_until(lambda: endless.stage)
    process = endless.stage.total
    assert process != os.getpid()
    assert pool.want("slot", 1, "Going on", slow_tasks.go_on_forever) is endless

    second = pool.want("slot", 2, "Refusing", slow_tasks.refuse)
    assert endless.state == "cancelled" and not psutil.pid_exists(process)
    assert pool.running() == [second]


def test_a_process_that_is_killed_from_outside_is_reported(pool):
    work = pool.want("slot", 1, "Going on", slow_tasks.go_on_forever)
    work.helper.process.kill()
    wait_until(lambda: work.state == "failed")
    assert "ended from outside" in str(work.error)
