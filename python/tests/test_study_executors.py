import functools
import multiprocessing
import os
import pathlib
import signal
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import pytest

import dovetail

WORKLOADS = 12
STUDY = {
    "workloads": [
        {"for": {"seed": f"2..{WORKLOADS}"}, "do": [{"generate": "layered", "seed": "seed"}]},
        {"file": "gemm", "set": {"n": 2048, "tile": 1024}},  # on the default machine, which the workers are sent
    ],
    "schedulers": ["heft", "cpop"],
    "heuristics": "mine.py:mine",
}
CASES = 4 * WORKLOADS


@pytest.fixture(autouse=True)
def in_a_folder_with_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def mine(problem):\n    return problem.list_schedule(problem.downward_ranks())")


def logged(problem):
    """Logs its process. If there is a file `doom`, the call halfway through the study removes it and dies."""
    with open("calls", "a") as log:
        print(os.getpid(), file=log)
    if len(callers()) > WORKLOADS // 2:
        try:
            os.remove("doom")
        except FileNotFoundError:
            pass
        else:
            os.kill(os.getpid(), signal.SIGKILL)
    return problem.list_schedule(problem.upward_ranks())


def callers():
    return pathlib.Path("calls").read_text().split()


def journal():
    return pathlib.Path("o/journal-0-of-1.jsonl").read_text().strip().splitlines()


def outcomes(**options):
    cases = dovetail.study(STUDY, heuristics=[logged], **options).cases
    assert [case["error"] for case in cases] == [""] * CASES
    return [{**case, "planning_us": 0} for case in cases]


class Failing(Executor):
    """Works out each task at once, but fails those whose number is in `failed` with `error`."""

    def __init__(self, failed, error):
        self.failed, self.error, self.submitted = failed, error, 0

    def submit(self, function, *arguments):
        future = Future()
        if self.submitted in self.failed:
            future.set_exception(self.error)
        else:
            future.set_result(function(*arguments))
        self.submitted += 1
        return future


process_pool = functools.partial(ProcessPoolExecutor, 1, multiprocessing.get_context("spawn"))


def test_a_dask_cluster_gives_the_results_of_one_process_though_a_worker_is_killed_halfway():
    distributed = pytest.importorskip("distributed")
    pathlib.Path("doom").touch()
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        spread = outcomes(executor=client.get_executor(), output="o")
    assert not pathlib.Path("doom").exists()
    assert len(callers()) > WORKLOADS and str(os.getpid()) not in callers()
    assert len(journal()) == CASES
    assert spread == outcomes()


def test_tasks_that_an_executor_loses_are_submitted_again():
    executor = Failing({0, 17, CASES - 1, CASES}, ValueError("lost"))  # the first task twice
    assert outcomes(executor=executor, output="o") == outcomes()
    assert executor.submitted == CASES + 4
    assert len(journal()) == CASES


def test_a_task_that_fails_three_times_raises_its_error_and_the_others_are_kept():
    executor = Failing({5, CASES, CASES + 1}, ValueError("lost"))
    with pytest.raises(ValueError, match="lost"):
        outcomes(executor=executor, output="o")
    assert executor.submitted == CASES + 2
    assert len(journal()) == CASES - 1


@pytest.mark.parametrize("error", [dovetail.InputError, BrokenProcessPool, SystemExit])
def test_a_failure_that_would_recur_is_raised_at_once(error):
    executor = Failing({5}, error())
    with pytest.raises(error):
        outcomes(executor=executor, output="o")
    assert executor.submitted == CASES


def test_after_a_pool_breaks_the_same_call_does_only_what_is_left():
    pathlib.Path("doom").touch()
    with process_pool() as pool, pytest.raises(BrokenProcessPool):
        outcomes(executor=pool, output="o")
    assert CASES // 4 < len(journal()) < CASES
    with process_pool() as pool:
        resumed = outcomes(executor=pool, output="o")
    assert len(journal()) == CASES
    assert resumed == outcomes()


def test_a_worker_that_reads_other_files_is_refused_and_nothing_of_it_is_kept():
    pathlib.Path("elsewhere").mkdir()
    pathlib.Path("w.yaml").write_text("ops: {name: k, time: 1us}")
    pathlib.Path("elsewhere/w.yaml").write_text("ops: {name: k, time: 2us}")
    with process_pool(os.chdir, ["elsewhere"]) as pool, pytest.raises(dovetail.InputError, match="another study"):
        dovetail.study({"workloads": "w.yaml", "schedulers": "serial"}, executor=pool, output="o")
    assert journal() == []


def test_a_study_that_measures_takes_no_executor():
    study = {"workloads": "two-jobs", "schedulers": "serial", "measure": True}
    with ThreadPoolExecutor() as pool, pytest.raises(dovetail.InputError, match="takes no executor"):
        dovetail.study(study, executor=pool, backend="cpu")
