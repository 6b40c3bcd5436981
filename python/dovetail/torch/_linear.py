"""A short cut for `nn.Linear`, which reads nearly all of a transformer's weights.

The way through the dispatcher costs each layer more of the host's time than its launches do, and those are what bounds
the decoding of a token. This calls the same kernel on the same bytes.
"""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch import Tensor, nn
from torch._C import _get_tracing_state, _len_torch_dispatch_stack
from torch.compiler import is_dynamo_compiling
from torch.nn.functional import linear

from ._tensor import StreamedTensor, refuse_compiling


class LinearShortCut:
    """Stands in for a layer's `forward`. A copy of the layer gets the plain one."""

    def __init__(self, layer: Any) -> None:
        self._layer = layer

    def __call__(self, input: Tensor) -> Tensor:
        if is_dynamo_compiling():
            refuse_compiling()
        weight, bias = self._layer.weight, self._layer.bias
        # Autograd, a tracer or another tensor subclass could keep the lent tensor beyond its release.
        if (
            type(weight) is not StreamedTensor
            or type(input) is not Tensor
            or type(bias) is StreamedTensor
            or torch.is_grad_enabled()
            or _len_torch_dispatch_stack()
            or _get_tracing_state()
        ):
            return linear(input, weight, bias)
        held = weight._weight
        engine = held.engine
        with engine.lock:
            (start,) = engine.native.acquire((held.number,), input.numel(), engine.stream())
            try:
                return linear(input, engine.arena.view(held, weight._geometry, start, weight.requires_grad), bias)
            finally:
                engine.native.release()

    def __reduce__(self) -> Any:
        return functools.partial, (nn.Linear.forward, self._layer)


def add_short_cuts(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, nn.Linear) and getattr(module.forward, "__func__", None) is nn.Linear.forward:
            vars(module)["forward"] = LinearShortCut(module)


def remove_short_cuts(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(vars(module).get("forward"), LinearShortCut):
            del module.forward
