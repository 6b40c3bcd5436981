"""The command `study` as a function."""

import functools
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from typing import Any

from . import _native, _options
from ._commands import _several
from ._console import Console, Progress
from ._executors import spread
from ._fingerprint import fingerprint
from ._heuristics import Calls, Heuristic, HeuristicFunction, tell_apart
from ._inputs import Input, Path, reading_text, settings
from ._study_request import Request
from ._study_result import StudyResult

_MOST_THREADS = 4096
_ENTRY_KEYS = ("name", "set", "schedulers", "memory_limits", "best_known", "published")
"""What a study says about one of its workloads."""


@_options.checks_keywords()
def study(
    study: Input,
    *,
    heuristics: HeuristicFunction | Iterable[HeuristicFunction] = (),
    output: Path | None = None,
    executor: Executor | None = None,
    params: Mapping[str, object] | None = None,
    machine: Input | None = None,
    seed: int | None = None,
    threads: int | None = None,
    backend: str = "auto",
    device: int = 0,
    progress: Progress = True,
) -> StudyResult:
    """Crosses workloads, parameters, machines and schedulers, and ranks the schedulers.

    A case that fails gets an `error`, and the rest go on. A study that names Python files under `heuristics` runs them.

    Args:
        study: A shipped name, the path of a file, or a dict with that file's keys, whose workloads may be dicts too.
        heuristics: One or several functions, which join the study's schedulers, unless it names them already.
        output: A folder for the results and the journal, from which a later call goes on. Without it, nothing is kept.
        executor: Works out the cases, instead of this process's threads. It is left open.
        params: Values for the study's own `params`.
        machine: Instead of the study's machines.
        seed: Instead of the study's.
        threads: The default is every core; measuring uses one.
        backend: With `device`, what measures, or whose profile is the default machine.
        progress: Whether to show progress, or a function that is told of it.
    """
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
            "a Dask client gives one with get_executor()"
        )
    calls = Calls()
    own = [Heuristic(function, calls, in_study=True) for function in _several(heuristics)]
    tell_apart(own)
    for heuristic in own:
        heuristic.fingerprint = fingerprint(heuristic.function) if output is not None else ""
    if isinstance(study, Mapping) and "workloads" in study:
        study = {**study, "workloads": _entries(study["workloads"], "study['workloads']", Counter())}
    with ExitStack() as stack:
        request = Request(
            study=stack.enter_context(reading_text(study, "study")),
            machine=None if machine is None else stack.enter_context(reading_text(machine, "machine")),
            params=settings(params),
            seed=None if seed is None else _options.whole(seed, "seed"),
            threads=0 if threads is None else _options.whole(threads, "threads", 1, _MOST_THREADS),
            backend=_options.backend_name(backend),
            device=_options.device_number(device),
            heuristics=own,
            calls=calls,
        )
        folder = _options.path(output, "output") or stack.enter_context(tempfile.TemporaryDirectory())
        delegate = None if executor is None else functools.partial(spread, executor, request)
        console = stack.enter_context(Console(progress, calls.stop))
        return StudyResult(_native.run_study(request, folder, delegate, console))


def _entries(given: Any, place: str, seen: Counter[str]) -> Any:
    """A study's workloads, with each workload's own dict as an entry with `text`."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return given
    if isinstance(given, Mapping):
        return [_entry(given, place, seen)]
    return [_entry(one, f"{place}[{at}]", seen) for at, one in enumerate(given)]


def _entry(given: Any, place: str, seen: Counter[str]) -> Any:
    if not isinstance(given, Mapping):
        return given
    if "do" in given:
        return {**given, "do": _entries(given["do"], f"{place}['do']", seen)}
    if "ops" not in given:
        return given
    entry = {key: given[key] for key in _ENTRY_KEYS if key in given}
    with reading_text({key: value for key, value in given.items() if key not in entry}, place) as (_, text):
        entry["text"] = text
    if "name" in entry:
        # Graphs without a name all get the same one from from_networkx.
        identity = repr((entry["name"], entry.get("set")))
        seen[identity] += 1
        if seen[identity] > 1:
            entry["name"] = f"{entry['name']}#{seen[identity]}"
    return entry
