"""`masterymap trace FOLDER --cluster`, on a cluster that the tests start on this machine."""

import contextlib
import socket
import sys
from types import ModuleType

import pytest

from dashboard.cli import main

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

MARKS = "Name,Q1 /2,Q2 /2,Q3 /2\nZoë Quill,2,1,2\nBram Voss,0,1,{}\n"


@pytest.fixture(scope="module")
def blank_main():
    """A new process runs `__main__` again, and AppTest leaves the app's script there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", ModuleType("__main__"))
        yield


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, blank_main):
    """Its worker is another process, in a folder where the tests' relative paths lead nowhere."""
    with (
        contextlib.chdir(tmp_path_factory.mktemp("worker")),
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as started,
    ):
        yield started


@pytest.fixture
def trace(tmp_path, monkeypatch, capsys):
    """Gives what the command printed, its notes, and its last words if it failed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dashboard.cli.workers.cpu_count", lambda: 1)  # It starts no process.
    (tmp_path / "tags.csv").write_text("Question,Concept\nQ1,Ratio\nQ2,Ratio\nQ3,Área", "utf-8")
    (folder := tmp_path / "classes").mkdir()
    (folder / "7a.csv").write_text(MARKS.format(0), "utf-8")
    (folder / "7b.csv").write_text("Just a note")
    (folder / "7c.csv").write_text(MARKS.format(2), "cp1252")

    def run(*arguments):
        failure = ""
        try:
            main(["trace", *arguments, "--tags", "tags.csv", "--model", "average"])
        except SystemExit as error:
            failure = str(error)
        return (*capsys.readouterr(), failure)

    return run


def test_a_cluster_that_cannot_see_the_files_gives_what_this_machine_does(cluster, trace):
    before = cluster.scheduler.n_tasks
    with dask.config.set({"scheduler-address": cluster.scheduler_address}):
        here = table, notes, failure = trace("classes")
        assert "needs a Dask scheduler's address" in trace("classes", "--cluster", "")[2]
    assert cluster.scheduler.n_tasks == before
    assert all(word in table for word in ("Zoë Quill", "Área", "7a.csv", "7c.csv"))
    assert "7b.csv: Not traced." in notes
    assert "1 of 3 files" in failure

    assert trace("classes", "--cluster", cluster.scheduler_address) == here
    assert cluster.scheduler.n_tasks >= before + 3


def test_a_scheduler_that_does_not_answer_is_named(trace):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        table, _, failure = trace("classes", "--cluster", address)
    assert not table
    assert f"Cannot reach a Dask scheduler at {address}" in failure


def test_a_cluster_is_for_a_folder(cluster, trace):
    assert "needs a folder" in trace("classes/7a.csv", "--cluster", cluster.scheduler_address)[2]
