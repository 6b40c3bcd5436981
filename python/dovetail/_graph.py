"""Tasks on the caller's own arrays."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from . import _dlpack, _options
from ._data import Access, Buffer, Data, Memory
from ._dlpack import SupportsDLPack
from ._errors import InputError
from ._heuristics import Scheduler
from ._layout import Layout
from ._options import SharedKeywords, Size, Time
from ._program import Program, TaskSpec
from ._task import Task

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LARGEST_BUFFER = 2**60


@dataclasses.dataclass(frozen=True)
class TaskId:
    """What `Graph.task` gives, for a later task's `after`."""

    _graph: object = dataclasses.field(repr=False)
    _number: int


class Graph:
    """Tasks on arrays that the caller owns. They behave as if they ran one by one, in the order they were added.

    An array is anything that offers DLPack. It is never copied, and is kept alive while a graph or a program uses it.
    """

    def __init__(self) -> None:
        self._identity = object()
        self._memory: dict[Buffer, Memory | None] = {}
        self._tasks: list[TaskSpec] = []

    def buffer(self, name: str, array: SupportsDLPack) -> Data:
        """An array that every run reads anew. One on the GPU is used in place."""
        return self._add_array(name, array, is_constant=False)

    def constant(self, name: str, array: SupportsDLPack) -> Data:
        """An array that is the same in every run, such as weights. Only this may stay on the device between runs."""
        return self._add_array(name, array, is_constant=True)

    def temporary(self, name: str, shape: int | Iterable[int], dtype: object) -> Data:
        """Data that has no value before the first task or after the last. `dtype` is such as "float32"."""
        axes = tuple(_options.whole(axis, "shape") for axis in (shape if isinstance(shape, Iterable) else [shape]))
        buffer = Buffer(len(self._memory), _options.text(name, "name"), Layout.dense(axes), _dlpack.element_type(dtype))
        return self._add(buffer, None)

    @_options.checks_keywords()
    def task(
        self,
        name: str,
        accesses: Access | Iterable[Access],
        function: Callable[[Task], object],
        *,
        time: Time | None = None,
        share: float = 1,
        device: str | None = None,
        after: TaskId | Iterable[TaskId] = (),
    ) -> TaskId:
        """Adds a task.

        Args:
            name: Tasks with one name and equal shapes are taken to last equally long.
            accesses: Such as `[x.read(), y.write()]`. The function finds them as `task[0]` and `task[1]`.
            function: Called with a `Task`. What it raises reaches the caller of `plan` or `run`.
            time: In microseconds, or as text such as "1.5ms". Without it, `plan` times the function on zeros.
            share: The part of the device that it takes, if `time` is given.
            device: "host" keeps it on the CPU, where it must make no CUDA calls.
            after: One or several earlier tasks that it follows, beyond what its accesses say.
        """
        accesses = tuple(accesses) if isinstance(accesses, Iterable) else (accesses,)
        after = tuple(after) if isinstance(after, Iterable) else (after,)
        if not callable(function):
            raise TypeError(f"task {name!r} needs a function, not {type(function).__name__}")
        for access in accesses:
            if not isinstance(access, Access):
                raise TypeError(f"task {name!r} needs accesses such as data.read(), not {type(access).__name__}")
            if access._data._buffer not in self._memory:
                raise InputError(f"task {name!r} uses a buffer of another graph")
        if not all(isinstance(earlier, TaskId) and earlier._graph is self._identity for earlier in after):
            raise InputError(f"task {name!r} can only follow what this graph's task() gave")
        self._tasks.append(
            TaskSpec(
                name=_options.text(name, "name"),
                accesses=accesses,
                function=function,
                time=None if time is None else _options.time(time, f"the time of task {name!r}"),
                share=float(share),
                device="" if device is None else _options.text(device, "device"),
                after=tuple(earlier._number for earlier in after),
            )
        )
        return TaskId(self._identity, len(self._tasks) - 1)

    @_options.checks_keywords(SharedKeywords.__optional_keys__)
    def plan(
        self,
        *,
        scheduler: Scheduler | None = None,
        memory_limit: Size | None = None,
        pin_in_place: bool = False,
        compress: bool = False,
        **keywords: Unpack[SharedKeywords],
    ) -> Program:
        """Times the tasks that have no time, by calling them on scratch memory that holds zeros, and plans.

        Args:
            pin_in_place: The planner may pin the arrays where the `iterations` repay that.
            compress: Constants may be held and moved packed. They must have their values now.

        `scheduler`, `memory_limit`, `machine`, `host_memory_limit`, `scratch`, `iterations`, `backend`, `device`,
        `seed`, `plan` and `progress` are those of `simulate`.
        """
        options = _options.plan_options(keywords, scheduler, memory_limit)
        options = dataclasses.replace(options, pin_in_place=bool(pin_in_place), compress=bool(compress))
        return Program(self._memory, self._tasks, options, keywords.get("machine"), keywords.get("progress", True))

    def _add_array(self, name: str, array: SupportsDLPack, *, is_constant: bool) -> Data:
        memory = Memory.of(array, _options.text(name, "name"))
        is_writable = memory.is_writable and not is_constant
        return self._add(Buffer(len(self._memory), name, memory.layout, memory.dtype, is_constant, is_writable), memory)

    def _add(self, buffer: Buffer, memory: Memory | None) -> Data:
        if buffer.size > _LARGEST_BUFFER:
            raise InputError(f"buffer {buffer.name!r} is too large")
        self._memory[buffer] = memory
        return Data(buffer, buffer.layout)
