"""A planned Graph."""

from __future__ import annotations

import dataclasses
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import NamedTuple

from . import _dlpack, _native, _options
from ._console import Console, Progress
from ._data import READ, Access, Buffer, Data, Memory
from ._dlpack import SupportsDLPack
from ._errors import Error, InputError
from ._inputs import Input, Path, reading_text
from ._options import PlanOptions
from ._result import Result
from ._task import Task


class BufferSpec(NamedTuple):
    """What programs.cpp reads."""

    name: str
    size: int
    is_constant: bool
    array: _native.Array | None


class TaskSpec(NamedTuple):
    """What programs.cpp reads."""

    name: str
    accesses: tuple[Access, ...]
    function: Callable[[Task], object]
    time: float | None
    share: float
    device: str
    after: tuple[int, ...]


class Program:
    """What `Graph.plan` gives: a plan with its device memory. It runs any number of times, on one thread at a time."""

    def __init__(
        self,
        memory: Mapping[Buffer, Memory | None],
        tasks: Sequence[TaskSpec],
        options: PlanOptions,
        machine: Input | None,
        progress: Progress,
    ) -> None:
        self._memory, self._tasks, self._progress = dict(memory), tuple(tasks), progress
        self._written = {access._data._buffer for task in tasks for access in task.accesses if access._mode != READ}
        self._on_gpu = {buffer: bound for buffer, bound in memory.items() if bound and bound.is_on_gpu}
        self._in_use = threading.Lock()
        if self._on_gpu:
            options = dataclasses.replace(options, backend=_cuda_backend(options.backend, next(iter(self._on_gpu))))
        buffers = [
            BufferSpec(buffer.name, buffer.size, buffer.is_constant, bound.array if bound else None)
            for buffer, bound in memory.items()
        ]
        with (
            Console(progress) as console,
            nullcontext() if machine is None else reading_text(machine, "machine") as source,
        ):
            self._native = _native.ArrayProgram(buffers, self._tasks, options, source, self._call_on_scratch, console)
            for warning in self._native.warnings():
                console.warn(warning)

    @property
    def backend(self) -> str:
        """The back end that it runs on, such as "cuda" or "cpu"."""
        return self._native.backend()

    @cached_property
    def prediction(self) -> Result:
        """The plan's predicted time and timeline, as `simulate` gives them."""
        return Result(self._native.prediction())

    def run(self) -> float:
        """Returns when the results are in the arrays, with the microseconds that took.

        What a task raises is raised here. Nothing is then still running, and the program can run again.
        """
        with self._alone(), Console(self._progress) as console:
            # The array's library then makes that stream, which the run follows, wait for its own work.
            for bound in self._on_gpu.values():
                bound.values.__dlpack__(stream=_dlpack.LEGACY_DEFAULT_STREAM)
            return self._native.run(self._call, console, bool(self._on_gpu))

    def rebind(self, data: Data, array: SupportsDLPack) -> None:
        """Gives a whole buffer another array of the same shape, strides, type and place, without planning again.

        The next run uploads a constant again, so call this too when you have changed one.
        """
        if not isinstance(data, Data):
            raise TypeError(f"rebind needs what graph.buffer() or graph.constant() gave, not {type(data).__name__}")
        buffer = data._buffer
        memory = Memory.of(array, buffer.name)
        self._check_fit(data, memory)
        with self._alone():
            self._native.rebind(buffer.number, memory.array, buffer.size)
            self._memory[buffer] = memory
            if memory.is_on_gpu:
                self._on_gpu[buffer] = memory

    def save(self, path: Path) -> None:
        """Writes the plan, for `plan=`. A graph with other buffers or tasks refuses the file."""
        self._native.save(_options.path(path, "path"))

    def _check_fit(self, data: Data, memory: Memory) -> None:
        buffer = data._buffer
        name = f"buffer {buffer.name!r}"
        if buffer not in self._memory:
            raise InputError(f"{name} is not one of this program's")
        if self._memory[buffer] is None:
            raise InputError(f"{name} is temporary, so it has no array to rebind")
        if data.shape != buffer.layout.shape:
            raise InputError(f"only all of {name} can be rebound, not a part")
        if memory.layout.shape != data.shape:
            raise InputError(f"{name} has the shape {data.shape}, but the new array has {memory.layout.shape}")
        if memory.dtype != buffer.dtype or memory.layout.rows(name) != data._rows:
            raise InputError(f"{name} was planned for another dtype or other strides; plan again")
        if memory.is_on_gpu != (buffer in self._on_gpu):
            raise InputError(f"{name} cannot move between the host and the GPU; plan again")
        if buffer in self._written and not memory.is_writable:
            raise InputError(f"a task writes {name}, but the new array is read-only")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._in_use.acquire(blocking=False):
            raise Error("the program is running; only one thread at a time may use it, and its own tasks may not")
        try:
            yield
        finally:
            self._in_use.release()

    def _call(self, number: int, views: list[tuple[int, int]], stream: int, device: int) -> None:
        spec = self._tasks[number]
        task = Task(spec.accesses, views, stream, device)
        try:
            spec.function(task)
        finally:
            task._has_ended = True

    def _call_on_scratch(self, number: int, views: list[tuple[int, int]], stream: int, device: int) -> None:
        try:
            self._call(number, views, stream, device)
        except BaseException as error:
            _forget_locals(error)
            raise


def _cuda_backend(backend: str, on_gpu: Buffer) -> str:
    if backend != "auto" and not backend.startswith("cuda"):
        raise InputError(f"buffer {on_gpu.name!r} lies on a GPU, so the back end must be CUDA, not {backend!r}")
    return "cuda" if backend == "auto" else backend


def _forget_locals(error: BaseException | None) -> None:
    """The scratch memory is freed before a debugger could print the arrays in the traceback's frames."""
    while error is not None:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
