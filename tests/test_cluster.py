"""A real Dask scheduler and two worker processes, all on the loopback interface."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
from cases import frame, logits, scored
from distributed import Client, get_task_stream

from reportgen import InputError
from reportgen.workers import cluster as dask_workers

pytestmark = pytest.mark.slow

QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(home, *arguments):
    line = [sys.executable, "-m", "dask", *map(str, arguments), *QUIET]
    with subprocess.Popen(line, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(home, address):
    return dask(home, "worker", address, "--nthreads=1", "--no-nanny", "--local-directory", home)


@contextmanager
def scheduler(home):
    with dask(home, "scheduler", "--port=0", "--scheduler-file=scheduler.json") as process:
        while not ((home / "scheduler.json").exists() and (home / "scheduler.json").read_text().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        yield json.loads((home / "scheduler.json").read_text())["address"], process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The cluster works in a folder of its own, so relative paths would not reach the files."""
    home = tmp_path_factory.mktemp("cluster")
    with scheduler(home) as (address, _), Client(address, set_as_default=False) as client, ExitStack() as stack:
        client.processes = [stack.enter_context(worker(home, address)) for _ in range(2)]
        client.wait_for_workers(2, timeout=90)
        client.address = address
        yield client


@pytest.fixture
def study(folder):
    """Two models of several blocks each."""
    rng = np.random.default_rng(0)
    truth = rng.integers(100, size=45_000)
    for name in "ab":
        np.save(f"{name}.npy", logits(rng, truth, 100).astype(np.float32))
    return {"results": ["a.npy", "b.npy"], "truth": frame(label=truth, site=truth % 2), "slice": "site"}


def after_first_block(monkeypatch, act):
    pending = [act]

    def result(self, future, real=dask_workers.Cluster._result):
        found = real(self, future)
        if pending:
            pending.pop()()
        return found

    monkeypatch.setattr(dask_workers.Cluster, "_result", result)


def test_the_cluster_gives_the_local_json(cluster, study):
    with get_task_stream(cluster) as stream:
        assert scored(**study, scheduler=cluster.address) == scored(**study)
    assert len({task["worker"] for task in stream.data}) == 2


def test_a_file_that_workers_cannot_see_is_named(cluster, study, monkeypatch):
    after_first_block(monkeypatch, lambda: os.remove("a.npy"))
    with pytest.raises(InputError, match=r"a\.npy.*every worker must see"):
        scored(**study, scheduler=cluster.address)


def test_another_version_on_the_cluster_is_refused(cluster, study, monkeypatch):
    monkeypatch.setattr(dask_workers, "__version__", "99")
    with pytest.raises(InputError, match="Install reportgen 99"):
        scored(**study, scheduler=cluster.address)


def test_a_worker_killed_midway_changes_nothing(cluster, study, monkeypatch):
    after_first_block(monkeypatch, cluster.processes[0].kill)
    assert scored(**study, scheduler=cluster.address) == scored(**study)
    assert cluster.processes[0].poll() is not None


def test_losing_the_last_worker_is_an_error(cluster, study, monkeypatch):
    monkeypatch.setattr(dask_workers, "CLUSTER_TIMEOUT", 1)
    after_first_block(monkeypatch, lambda: [process.kill() for process in cluster.processes])
    with pytest.raises(InputError, match="has no workers"):
        scored(**study, scheduler=cluster.address, output="out.json")
    assert not Path("out.json").exists()


def test_losing_the_scheduler_is_an_error(study, folder, monkeypatch):
    with scheduler(folder) as (address, process), worker(folder, address):
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=90)
        monkeypatch.setattr(dask_workers, "CLUSTER_TIMEOUT", 2)
        after_first_block(monkeypatch, process.kill)
        with pytest.raises(InputError, match=address):
            scored(**study, scheduler=address)


@pytest.mark.parametrize(("scheme", "said"), [("tcp", "cannot be reached"), ("typo", "an address like")])
def test_a_closed_port_or_a_malformed_address_is_an_error(scheme, said, examples, monkeypatch):
    monkeypatch.setattr(dask_workers, "CLUSTER_TIMEOUT", 0.5)
    with socket.socket() as reserved:  # Bound, so that nothing else can listen there.
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=said):
            scored(examples / "digits/forest.csv", scheduler=f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}")
