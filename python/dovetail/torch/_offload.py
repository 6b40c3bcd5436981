"""Takes a model's weights over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch

from .. import _native, _options
from .._errors import DeviceError, InputError
from .._inputs import Input
from ._checkpoint import Checkpoint, Files
from ._engine import ALIGNMENT, Engine
from ._installation import Installation
from ._inventory import Group, groups_of, members_of, warn_of_replaced
from ._plan import Plan

_SMALL = 256 << 10
"""Lending a weight below this size takes longer than uploading it."""
_PART_FOR_SMALL = 64
_TORCH_GRANULE, _TORCH_LARGE_GRANULE = 512, 2 << 20


@_options.checks_keywords()
def offload(
    model: torch.nn.Module | Iterable[torch.nn.Module],
    memory: _options.Size | None = None,
    *,
    device: torch.device | str | int = "cuda",
    files: Files | None = None,
    host_memory: _options.Size | None = None,
    machine: Input | None = None,
) -> Plan:
    """Lets a model run on `device` with at most `memory` for its parameters and buffers. It is changed in place.

    Several models share the memory. Without `memory`, they get most of what is free after the first call.
    Tensors on the meta device are read from the .safetensors `files`, and the host holds at most `host_memory`.
    `machine` replaces the measured figures of the device.
    """
    models = _models_in(model)
    target = _device_named(device)
    limit = _options.limit(memory, "memory")
    host_limit = _options.limit(host_memory, "host_memory")
    members = members_of(models)
    staying, streaming = _divide(groups_of(members, None if files is None else Checkpoint(files)), limit)
    kept_bytes = sum(_rounded_up(group.size, _TORCH_GRANULE) for group in staying)
    _check_host_limit(streaming, host_limit)
    engine = Engine(target, _arena_limit(streaming, kept_bytes, limit), host_limit, machine)
    installation = Installation(models, engine)
    installation.take_over(staying, streaming)
    warn_of_replaced(members)
    return Plan(installation, [group.name for group in staying], kept_bytes)


def _models_in(given: torch.nn.Module | Iterable[torch.nn.Module]) -> list[torch.nn.Module]:
    is_list = isinstance(given, Iterable) and not isinstance(given, torch.nn.Module | Mapping)
    models: list[Any] = list(given) if is_list else [given]  # type: ignore[arg-type]
    for model in models:
        if not isinstance(model, torch.nn.Module):
            raise TypeError(f"model must be a torch.nn.Module or a list of them, not {type(model).__name__}")
        for name, module in model.named_modules():
            if isinstance(module, torch.jit.ScriptModule):
                raise InputError(f"{name or 'the model'} is TorchScript, which hides its weights; use the Python model")
            if hasattr(module, "_orig_mod") or module._compiled_call_impl is not None:
                raise InputError(f"{name or 'the model'} is compiled, and torch.compile needs weights that stay put")
    return models


def _device_named(name: torch.device | str | int) -> torch.device:
    try:
        device = torch.device("cuda", name) if isinstance(name, int) else torch.device(name)
    except RuntimeError:
        device = torch.device("meta")
    if device.type == "cpu":
        return torch.device("cpu")
    if device.type != "cuda":
        raise InputError(f"device: {name!r} is neither a CUDA device nor 'cpu'")
    if not torch.cuda.is_available():
        raise DeviceError(
            "PyTorch finds no GPU; device='cpu' runs the plan without one, and dovetail.torch.workload predicts it"
        )
    torch.cuda.init()
    return device if device.index is not None else torch.device("cuda", torch.cuda.current_device())


def _rounded_up(size: int, granule: int) -> int:
    return -(-size // granule) * granule


def _divide(groups: Sequence[Group], limit: int | None) -> tuple[list[Group], list[Group]]:
    """Into those that stay on the device as plain tensors, and those that the planner decides on."""
    room = (sum(group.size for group in groups) if limit is None else limit) // _PART_FOR_SMALL
    staying = {id(group) for group in groups if group.must_stay}
    for group in sorted(groups, key=lambda group: group.size):
        room -= _rounded_up(group.size, _TORCH_GRANULE)
        if room < 0 or group.size >= _SMALL:
            break
        staying.add(id(group))
    return [group for group in groups if id(group) in staying], [group for group in groups if id(group) not in staying]


def _arena_limit(streaming: Sequence[Group], kept_bytes: int, limit: int | None) -> int | None:
    if limit is None:
        return None
    largest = max(streaming, key=lambda group: group.size, default=None)
    needed = _rounded_up(largest.size, ALIGNMENT) if largest else 0
    left = limit - kept_bytes
    if left < needed:
        what = f"{largest.name!r} takes {_native.format_size(needed)}, and " if largest else ""
        raise InputError(
            f"memory: {_native.format_size(limit)} is too little, since {what}the tensors that must stay take "
            f"{_native.format_size(kept_bytes)}; allow at least {needed + kept_bytes} bytes"
        )
    # PyTorch's allocator would round a large arena up.
    granule = _TORCH_LARGE_GRANULE if left >= _PART_FOR_SMALL * _TORCH_LARGE_GRANULE else ALIGNMENT
    return max(needed, left // granule * granule)


def _check_host_limit(streaming: Sequence[Group], limit: int | None) -> None:
    held = sum(group.size for group in streaming if not group.stored)
    if limit is not None and held > limit:
        raise InputError(
            f"host_memory: {_native.format_size(limit)} is less than the {_native.format_size(held)} of weights that "
            "are in memory; build the model on the meta device and give its `files`"
        )
