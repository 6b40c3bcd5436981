"""Plans GPU copies and kernels so that they overlap, predicts the time, and runs the plan."""

from importlib import import_module
from types import ModuleType

from . import _cuda, _native
from ._commands import calibrate, check, compare, run, simulate
from ._data import Access, Data
from ._errors import DeviceError, Error, InputError
from ._graph import Graph, TaskId
from ._native import Datum, Problem, Slot, Timetable
from ._networkx import from_networkx
from ._program import Program
from ._result import Profile, Result
from ._study import study
from ._study_result import StudyResult
from ._task import Operand, Stream, Task

_native.set_cuda_prefixes(_cuda.prefixes())

__version__ = _native.version()


def __getattr__(name: str) -> ModuleType:
    """`dovetail.torch` imports PyTorch, so it waits until it is used."""
    if name != "torch":
        raise AttributeError(f"module 'dovetail' has no attribute {name!r}")
    return import_module(".torch", __name__)


__all__ = [
    "Access",
    "Data",
    "Datum",
    "DeviceError",
    "Error",
    "Graph",
    "InputError",
    "Operand",
    "Problem",
    "Profile",
    "Program",
    "Result",
    "Slot",
    "Stream",
    "StudyResult",
    "Task",
    "TaskId",
    "Timetable",
    "calibrate",
    "check",
    "compare",
    "from_networkx",
    "run",
    "simulate",
    "study",
]
