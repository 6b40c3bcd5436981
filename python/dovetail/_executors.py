"""Spreads a study's cases over an executor. Only the caller writes the journal, so a worker may die at any time."""

import atexit
import functools
import math
import queue
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass, field, replace

from . import _native
from ._errors import Error, InputError
from ._study_request import Request

_MOST_TASKS = 2000
"""Larger studies put several cases into a task, since each costs an executor about a millisecond."""
_MOST_ATTEMPTS = 3
"""Dask may fail a finished task, with an unrelated error, if its worker dies while the result is fetched."""
_POLL_SECONDS = 0.1

_Outcomes = list[tuple[int, str]]


@dataclass(frozen=True)
class _Job:
    request: Request = field(compare=False)
    usual_machine: str = field(compare=False)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class _Task:
    cases: list[int]
    attempt: int = 1
    """It travels too, since Dask answers equal arguments with the earlier outcome."""


def spread(
    executor: Executor,
    request: Request,
    usual_machine: str,
    cases: list[int],
    keep: Callable[[int, str], None],
    progress: Callable[[int], None],
) -> None:
    """`keep` takes a case with its line for the journal. `progress` takes the count done, and raises after Ctrl-C."""
    job = _Job(request, usual_machine)
    size = max(1, math.ceil(len(cases) / _MOST_TASKS))
    pending: dict[Future[_Outcomes], _Task] = {}
    ended: queue.SimpleQueue[Future[_Outcomes]] = queue.SimpleQueue()
    done = 0

    def submit(task: _Task) -> None:
        future = executor.submit(_work_out, job, task)
        pending[future] = task
        future.add_done_callback(ended.put)

    try:
        for first in range(0, len(cases), size):
            progress(done)
            submit(_Task(cases[first : first + size]))
        while pending:
            progress(done)
            try:
                future = ended.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            task = pending.pop(future)
            if task.attempt < _MOST_ATTEMPTS and _may_not_recur(future.exception()):
                submit(replace(task, attempt=task.attempt + 1))
                continue
            for outcome in future.result():
                keep(*outcome)
                done += 1
    finally:
        for future in [future for future in pending if not future.cancel()]:
            if future.done() and future.exception() is None:
                for outcome in future.result():
                    keep(*outcome)


def _may_not_recur(error: BaseException | None) -> bool:
    return isinstance(error, Exception) and not isinstance(error, Error | BrokenExecutor)


@functools.lru_cache(maxsize=2)
def _open(job: _Job) -> _native.StudyWorker:
    """Opening a study reads all its workloads, so a worker does it once."""
    try:
        return _native.StudyWorker(job.request, job.usual_machine)
    except InputError as error:
        raise InputError(f"on a worker: {error}") from None


# The garbage collector cannot see that a worker holds the heuristics, whose globals lead back here.
atexit.register(_open.cache_clear)


def _work_out(job: _Job, task: _Task) -> _Outcomes:
    worker = _open(job)
    return [(case, worker.work_out(case)) for case in task.cases]
