"""The commands of the `dovetail` program as functions, with the same results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native, _options
from ._console import Console, Progress
from ._heuristics import Scheduler
from ._inputs import Input, Path, Source, WorkloadSource, reading, reading_text, settings
from ._options import PlanOptions, SharedKeywords, Size, checks_keywords, plan_options
from ._result import Profile, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Keywords(SharedKeywords, total=False):
    params: Mapping[str, object] | None
    timeout: str | None
    save_plan: Path | None
    report: Path | None
    trace: Path | None
    dot: Path | None


@dataclass(frozen=True)
class Request:
    """What commands.cpp reads."""

    workload: WorkloadSource
    machine: Source | None
    settings: dict[str, str]
    options: PlanOptions
    timeout: float | None
    outputs: dict[str, str]
    console: Console


@checks_keywords(Keywords.__optional_keys__)
def simulate(
    workload: Input,
    *,
    scheduler: Scheduler | None = None,
    memory_limit: Size | None = None,
    **keywords: Unpack[Keywords],
) -> Result:
    """Plans a workload and predicts its time. Needs no GPU.

    Args:
        workload: A shipped name, the path of a workload or a trace, or a dict with a workload file's keys.
        scheduler: "auto" by default; options are written "name:key=value,key=value". Or a function of a `Problem`.
        memory_limit: For each device, in bytes or as text such as "600MiB".
        machine: A name, a path or a dict. Else the workload's own, this computer's profile, or "h100".
        params: Values for the workload's parameters.
        host_memory_limit: For buffers in the host's memory, and its cache of those on the disk.
        scratch: A folder to which temporaries may spill.
        iterations: Plan for a workload that repeats this often.
        backend: "cuda", "cuda-graph", "cpu", "opencl", or "auto" for CUDA where there is a GPU.
        device: The GPU to use, from 0.
        seed: For the search and the random data.
        timeout: Text such as "30s". A run that takes longer raises DeviceError once the device answers.
        plan: A saved plan, to take instead of planning.
        save_plan, report, trace, dot: Files for the plan, an HTML page, a Perfetto trace and the plan's graph.
        progress: False for silence, or a function that is told the task, the count done, and the total or 0.

    Raises:
        InputError: For a bad file or option, or a workload that cannot fit.
    """
    with _request(workload, keywords, plan_options(keywords, scheduler, memory_limit)) as request:
        return Result(_native.simulate_one(request), request.options.own, keywords.get("progress", True))


@checks_keywords(Keywords.__optional_keys__)
def run(
    workload: Input,
    *,
    scheduler: Scheduler | None = None,
    memory_limit: Size | None = None,
    **keywords: Unpack[Keywords],
) -> Result:
    """Plans, executes, checks the data and measures. Takes the arguments of `simulate`.

    It runs the code, and writes the files, that the workload names. Wrong data is no exception: see `Result.ok`.

    Raises:
        InputError: As `simulate` does.
        DeviceError: If the device or one of its libraries fails or is missing.
    """
    with _request(workload, keywords, plan_options(keywords, scheduler, memory_limit)) as request:
        return Result(_native.run_one(request))


@checks_keywords(Keywords.__optional_keys__)
def check(
    workload: Input,
    *,
    scheduler: Scheduler | None = None,
    memory_limit: Size | None = None,
    **keywords: Unpack[Keywords],
) -> Result:
    """Finds the races in a hand-written schedule or a saved plan, and lists them in the result's `findings`.

    Takes the arguments of `simulate`, with "as-written" as the default scheduler.
    """
    options = plan_options(keywords, scheduler, memory_limit, "as-written")
    with _request(workload, keywords, options) as request:
        return Result(_native.check_one(request))


@checks_keywords(Keywords.__optional_keys__)
def compare(
    workload: Input,
    *,
    scheduler: Scheduler | Iterable[Scheduler] | None = None,
    memory_limit: Size | Iterable[Size | None] | None = None,
    memory_kinds: str | Iterable[str] | None = None,
    placements: bool = False,
    run: bool = False,
    **keywords: Unpack[Keywords],
) -> Result:
    """Sets schedulers or memory limits side by side, best first, in the result's `schedulers`.

    Args:
        scheduler: One or several; by default all that suit the workload.
        memory_limit: One or several. "1GiB..4GiB" goes in doublings, and None or "unlimited" is no limit.
        memory_kinds: Any of "pinned", "pageable", "mapped" and "managed", each for all host buffers.
        placements: Compare the GPU alone, the CPU alone, and both.
        run: Measure each plan too.

    The other arguments are those of `simulate`.
    """
    options = plan_options(keywords, None, None)
    schedulers = [options.own.name_of(one) for one in _several(scheduler)]
    limits = [limit for given in _several(memory_limit) for limit in _options.limits(given, "memory_limit")]
    kinds = [kind for given in _several(memory_kinds) for kind in _options.text(given, "memory_kinds").split(",")]
    with _request(workload, keywords, options) as request:
        return Result(_native.compare_all(request, bool(run), schedulers, limits, kinds, bool(placements)))


@checks_keywords()
def calibrate(
    *,
    backend: str = "auto",
    device: int = 0,
    disk: Path | None = None,
    output: Path | None = None,
    progress: Progress = True,
) -> Profile:
    """Measures this machine, and caches its profile for later plans.

    Args:
        disk: Measure the disk that holds this folder too.
        output: Write the profile here too, as a file for `machine=`.

    The other arguments are those of `simulate`.
    """
    place = _options.backend_name(backend), _options.device_number(device)
    with Console(progress) as console:
        return Profile(
            *_native.calibrate(*place, _options.path(disk, "disk"), _options.path(output, "output"), console)
        )


def _several(value: object) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


@contextmanager
def _request(workload: Input, keywords: Keywords, options: PlanOptions) -> Iterator[Request]:
    machine, timeout = keywords.get("machine"), keywords.get("timeout")
    outputs = {
        "save_plan": keywords.get("save_plan"),
        "report": keywords.get("report"),
        "trace": keywords.get("trace"),
        "dot": keywords.get("dot"),
    }
    with ExitStack() as stack:
        yield Request(
            workload=stack.enter_context(reading(workload, "workload")),
            machine=None if machine is None else stack.enter_context(reading_text(machine, "machine")),
            settings=settings(keywords.get("params")),
            options=options,
            # Only text, since a bare number reads as seconds but times here are microseconds.
            timeout=None if timeout is None else _options.time(_options.text(timeout, "timeout"), "timeout"),
            outputs={name: _options.path(path, name) for name, path in outputs.items() if path is not None},
            console=stack.enter_context(Console(keywords.get("progress", True), options.own.calls.stop)),
        )
