"""Makes a scheduler of a Python function."""

import ctypes
import functools
import inspect
import operator
import re
import reprlib
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._native import Problem

Arrangement = tuple[Iterable[int], Sequence[str] | Mapping[int, str]]
"""Every op in an order that keeps the dependencies, and for each op the name of its device."""
HeuristicFunction = Callable[..., Arrangement]
"""It gets a `Problem`. Its further parameters are its options, but for `seed`."""
Scheduler = str | HeuristicFunction

_AN_OP = "an op's number"
_ARGUMENTS = {
    **dict.fromkeys(["name", "predecessors", "successors", "inputs", "times", "mean_time", "slot"], _AN_OP),
    **dict.fromkeys(["earliest", "book"], f"{_AN_OP}, and optionally a device's name"),
    "mean_transfer_time": "the numbers of two ops",
    "transfer_time": "a whole number of bytes from 0, and the names of two devices",
    "capacity": "a device's name",
    "list_schedule": "a sequence with a number for each op; of a dict, give [ranks[op] for op in sorted(problem.ops)]",
}
"""What the methods of `Problem` and `Timetable` take."""


class Calls:
    """The threads that are in a heuristic. Ctrl-C reaches only the main one, and a heuristic may never end."""

    def __init__(self) -> None:
        self.threads: set[int] = set()
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        for thread in list(self.threads):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt))


class Heuristic:
    """What `policy_from` of heuristics.hpp takes.

    In a study, an exception fails one case. Otherwise it reaches the caller.
    """

    def __init__(
        self, function: HeuristicFunction, calls: Calls, *, name: str | None = None, in_study: bool = False
    ) -> None:
        if not callable(function):
            raise TypeError(f"a heuristic must be a function, not {type(function).__name__}")
        self.function = function
        self.name = (name or _name_of(function)).replace(":", ";")  # a colon would begin the options
        self.fingerprint = ""
        self._calls = calls
        self._in_study = in_study
        parameters = list(inspect.signature(function).parameters.values())[1:]
        named = {one.name: one for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)}
        self._takes_seed = named.pop("seed", None) is not None and "seed" not in getattr(function, "keywords", {})
        self._floats = {name for name, one in named.items() if isinstance(one.default, float)}
        self.options = list(named)

    def arrange(self, problem: Problem, options: dict[str, float], seed: int) -> tuple[list[int], list[str]] | str:
        """Gives the order and the devices, or text that says what is wrong."""
        given = {key: int(x) if x.is_integer() and key not in self._floats else x for key, x in options.items()}
        if self._takes_seed:
            given["seed"] = seed
        try:
            self._calls.threads.add(threading.get_ident())
            if self._calls.stopped:
                raise KeyboardInterrupt
            return _checked(self.function(problem, **given), problem)
        except _BadAnswer as error:
            return _encodable(str(error))
        except (Exception, SystemExit) as error:
            _reword_signature(error)
            if not self._in_study:
                raise
            return describe_exception(error)
        finally:
            self._calls.threads.discard(threading.get_ident())


class Schedulers:
    """Gathers the functions among the schedulers of one call."""

    def __init__(self) -> None:
        self.calls = Calls()
        self.heuristics: list[Heuristic] = []

    def name_of(self, scheduler: Scheduler) -> str:
        if isinstance(scheduler, str):
            return scheduler
        if not callable(scheduler):
            raise TypeError(f"scheduler must be text or a function, not {type(scheduler).__name__}")
        self.heuristics.append(Heuristic(scheduler, self.calls))
        tell_apart(self.heuristics)
        return self.heuristics[-1].name


def tell_apart(heuristics: Iterable[Heuristic]) -> None:
    """Numbers those whose name an earlier one has, as lambdas and the closures of one function do."""
    taken: set[str] = set()
    for heuristic in heuristics:
        name, count = heuristic.name, 1
        while heuristic.name in taken:
            count += 1
            heuristic.name = f"{name}#{count}"
        taken.add(heuristic.name)


def describe_exception(error: BaseException) -> str:
    """Its type and text, with the deepest line of the file whose code was called."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if own := [frame for frame in frames if frame.filename == frames[0].filename]:
        text += f" ({own[-1].filename}:{own[-1].lineno})"
    return _encodable(text)


class _BadAnswer(Exception):
    pass


def _reword_signature(error: BaseException) -> None:
    """The compiled module answers arguments of a wrong type with its signatures alone."""
    if type(error) is not TypeError:
        return
    pattern = r"(\w+)\(\): incompatible function arguments.*Invoked with types: dovetail\._native\.\w+(?:, (.*))?"
    if (found := re.match(pattern, str(error), re.DOTALL)) and found[1] in _ARGUMENTS:
        error.args = (f"{found[1]}() got ({found[2] or ''}), but takes {_ARGUMENTS[found[1]]}",)


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _name_of(function: Callable[..., object]) -> str:
    if isinstance(function, functools.partial):
        arguments = [*map(repr, function.args), *(f"{key}={value!r}" for key, value in function.keywords.items())]
        return f"{_name_of(function.func)}({', '.join(arguments)})"
    return getattr(function, "__name__", type(function).__name__)


def _checked(answer: Any, problem: Problem) -> tuple[list[int], list[str]]:
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2
    if not is_pair or not all(isinstance(part, Iterable) and not isinstance(part, str) for part in answer):
        raise _BadAnswer(
            f"it returned {reprlib.repr(answer)}, but must return (order, devices), as problem.list_schedule does"
        )
    return _checked_order(answer[0], problem), _checked_devices(answer[1], problem)


def _checked_order(given: Iterable[Any], problem: Problem) -> list[int]:
    order: list[int] = []
    left = set(problem.ops)
    count = len(left)
    for item in given:
        if not hasattr(item, "__index__") or not 0 <= (op := operator.index(item)) < count:
            raise _BadAnswer(f"its order holds {reprlib.repr(item)}, but the ops are the numbers 0 to {count - 1}")
        if op not in left:
            raise _BadAnswer(f"its order holds '{problem.name(op)}' twice")
        left.remove(op)
        order.append(op)
    if left:
        raise _BadAnswer(f"its order lacks '{problem.name(min(left))}'")
    return order


def _checked_devices(given: Iterable[Any], problem: Problem) -> list[str]:
    count = len(problem.ops)
    devices: list[Any] = [given.get(op) for op in range(count)] if isinstance(given, Mapping) else list(given)
    if len(devices) != count:
        raise _BadAnswer(f"there are {count} ops, but it gave devices for {len(devices)}")
    for op, device in enumerate(devices):
        allowed = problem.times(op)
        if not isinstance(device, str) or device not in allowed:
            raise _BadAnswer(
                f"it put '{problem.name(op)}' on {reprlib.repr(device)}, but that runs only on {', '.join(allowed)}"
            )
    return devices
