"""A real Dask scheduler and two worker processes, on loopback."""

import socket
import subprocess
import sys

import pytest
from distributed import Client

import extractml
from extractml.errors import SystemFault
from tests.cli.test_faults import SLOW, tables, wait_for
from tests.helpers import FAMILIES, fitted


@pytest.fixture
def address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def dask(tmp_path):
    processes = []

    def start(*arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen([sys.executable, "-m", "dask", *arguments, *local], cwd=tmp_path, **quiet))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_tables_equal_the_local_ones_even_if_a_worker_is_killed(study, pomelo, dask, address):
    dask("scheduler", "--port", address.rpartition(":")[2])
    workers = [dask("worker", address, "--nthreads", "2", "--no-nanny") for _ in range(2)]
    with Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
    config = study(pomelo, models=FAMILIES | SLOW)
    local = tables(fitted(config).path)
    assert tables(extractml.fit(config, scheduler=address, runs_dir="whole").paths[0]) == local

    def kill_midway(done, total):
        if 0 < done < total:
            workers[0].kill()

    assert tables(extractml.fit(config, scheduler=address, runs_dir="halved", progress=kill_midway).paths[0]) == local
    wait_for(lambda: workers[0].poll() is not None)


def test_an_unreachable_scheduler_is_a_clear_error(study, pomelo, cli, address, monkeypatch):
    monkeypatch.setattr("extractml.cluster._CONNECT_SECONDS", 0.3)
    done = cli("fit", study(pomelo), "--scheduler", address)
    assert done.status == 2 and f"No Dask scheduler answers at {address}" in done.err


def test_a_lone_worker_does_the_work_and_a_lost_scheduler_is_named(study, pomelo, dask, address):
    scheduler = dask("scheduler", "--port", address.rpartition(":")[2])
    dask("worker", address, "--nthreads", "1", "--no-nanny")
    with Client(address, timeout=60) as client:
        client.wait_for_workers(1, timeout=60)
    with pytest.raises(SystemFault, match="has gone"):
        extractml.fit(study(pomelo, models=SLOW), scheduler=address, progress=lambda done, _: done and scheduler.kill())
