"""Checks the keywords that every way of planning takes."""

import difflib
import functools
import inspect
import math
import numbers
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ParamSpec, TypedDict, TypeVar

from . import _native
from ._console import Progress
from ._errors import InputError
from ._heuristics import Scheduler, Schedulers
from ._inputs import Input, Path

Size = int | str
"""Bytes, or text such as "600MiB"."""
Time = float | str
"""Microseconds, or text such as "1.5ms"."""

_LARGEST = 2**64 - 1
_MOST_ITERATIONS = 10**12
_HIGHEST_DEVICE = 1023

_Parameters = ParamSpec("_Parameters")
_Returned = TypeVar("_Returned")


class SharedKeywords(TypedDict, total=False):
    machine: Input | None
    host_memory_limit: Size | None
    scratch: Path | None
    iterations: int
    backend: str
    device: int
    seed: int
    plan: Path | None
    progress: Progress


@dataclass(frozen=True)
class PlanOptions:
    """What options.hpp reads."""

    backend: str
    device: int
    scheduler: str
    own: Schedulers
    memory_limit: int | None
    host_memory_limit: int | None
    iterations: int
    seed: int
    plan: str
    scratch: str
    pin_in_place: bool = False
    compress: bool = False


def plan_options(
    keywords: SharedKeywords, scheduler: Scheduler | None, memory_limit: Size | None, default_scheduler: str = "auto"
) -> PlanOptions:
    if scheduler is not None and keywords.get("plan") is not None:
        raise InputError("plan takes the place of scheduler; give one of them")
    own = Schedulers()
    return PlanOptions(
        backend=backend_name(keywords.get("backend", "auto")),
        device=device_number(keywords.get("device", 0)),
        scheduler=default_scheduler if scheduler is None else own.name_of(scheduler),
        own=own,
        memory_limit=limit(memory_limit, "memory_limit"),
        host_memory_limit=limit(keywords.get("host_memory_limit"), "host_memory_limit"),
        iterations=whole(keywords.get("iterations", 1), "iterations", 1, _MOST_ITERATIONS),
        seed=whole(keywords.get("seed", 1), "seed"),
        plan=path(keywords.get("plan"), "plan"),
        scratch=path(keywords.get("scratch"), "scratch"),
    )


def checks_keywords(
    others: Iterable[str] = (),
) -> Callable[[Callable[_Parameters, _Returned]], Callable[_Parameters, _Returned]]:
    """The function refuses an unknown keyword, and names the nearest. `others` are those that its `**` takes."""

    def decorate(function: Callable[_Parameters, _Returned]) -> Callable[_Parameters, _Returned]:
        parameters = inspect.signature(function).parameters.values()
        known = {*others, *(one.name for one in parameters if one.kind != one.VAR_KEYWORD)}

        @functools.wraps(function)
        def checked(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Returned:
            for name in keywords:
                if name not in known:
                    nearest = difflib.get_close_matches(name, known - {"self"}, 1)
                    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
                    raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}{hint}")
            return function(*arguments, **keywords)

        return checked

    return decorate


def backend_name(value: str) -> str:
    _native.check_backend(text(value, "backend"))
    return value


def device_number(value: int) -> int:
    return whole(value, "device", 0, _HIGHEST_DEVICE)


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {type(value).__name__}")
    return value


def path(value: Path | None, name: str) -> str:
    """Empty for None."""
    if value is None:
        return ""
    result = text(os.fspath(value) if isinstance(value, os.PathLike) else value, name)
    if not result or "\0" in result:
        raise InputError(f"{name}: {result!r} is not a path")
    return result


def whole(value: object, name: str, lowest: int = 0, highest: int = _LARGEST) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if not lowest <= int(value) <= highest:
        raise InputError(f"{name}: {value} is not between {lowest} and {highest}")
    return int(value)


def size(value: Size, name: str) -> int:
    return _native.parse_size(value, name) if isinstance(value, str) else whole(value, name)


def limit(value: Size | None, name: str) -> int | None:
    """None if there is no limit."""
    return None if value is None or (isinstance(value, str) and value.strip() == "unlimited") else size(value, name)


def limits(value: Size | None, name: str) -> list[int]:
    """One limit, or text as the command `compare` takes it: with commas, and LOW..HIGH in doublings."""
    if isinstance(value, str) and "," in value:
        pieces = [piece.strip() for piece in value.split(",")]
        # Otherwise "1,5GiB" would silently mean one byte and five gibibytes.
        if not all(piece[-1:].isalpha() for piece in pieces):
            raise InputError(f"{name}: each size in the list {value!r} needs its unit")
        return [one for piece in pieces for one in limits(piece, name)]
    if isinstance(value, str) and ".." in value:
        low, high = (size(end, name) for end in value.split("..", 1))
        if high < low or low == 0 < high:
            raise InputError(f"{name}: {value!r} must rise from a size above 0")
        return [*(low << step for step in range(high.bit_length()) if low << step < high), high]
    single = limit(value, name)
    return [_LARGEST if single is None else single]  # as unlimited_memory in C++


def time(value: Time, name: str) -> float:
    if isinstance(value, str):
        return _native.parse_time(value, name)
    if not 0 <= value < math.inf:
        raise InputError(f"{name}: {value} is not a time")
    return float(value)
