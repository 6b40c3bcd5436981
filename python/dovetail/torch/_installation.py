"""Puts streamed tensors and hooks into models, and takes them out again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from ._engine import Engine, Weight
from ._inventory import Group, members_of
from ._linear import add_short_cuts, remove_short_cuts
from ._tensor import StreamedTensor, refuse_compiling, streamed


class _CallMarker:
    """A hook that tells the engine where a call begins or ends. That of a copy of the model does nothing."""

    def __init__(self, engine: Engine | None = None, entered: int | None = None) -> None:
        self._engine, self._entered = engine, entered

    def __call__(self, *_: object) -> None:
        if self._engine is None:
            return
        if self._entered is None:
            self._engine.leave()
        elif torch.compiler.is_dynamo_compiling():
            refuse_compiling()
        else:
            self._engine.enter(self._entered)

    def __reduce__(self) -> Any:
        return _CallMarker, ()


class Installation:
    def __init__(self, models: Sequence[torch.nn.Module], engine: Engine) -> None:
        self.engine = engine
        self._models = models
        self._homes = [
            next((t.device for t in model.parameters() if not t.is_meta), torch.device("cpu")) for model in models
        ]
        self._hooks: list[torch.utils.hooks.RemovableHandle] = []

    def take_over(self, staying: Sequence[Group], streaming: Sequence[Group]) -> None:
        """One group at a time, so that the host never holds the model twice. A failure leaves the plain model."""
        try:
            with torch.inference_mode(False), torch.no_grad():
                for group in streaming:
                    self._stream(group)
                for group in staying:
                    self._keep(group)
        except BaseException:
            self.give_back()
            raise
        self._flatten_recurrent_layers()
        for number, model in enumerate(self._models):
            add_short_cuts(model)
            # That layer leaves its fused kernel, and so changes its bits, if it has any hook.
            if not isinstance(model, torch.nn.TransformerEncoderLayer):
                self._hooks.append(model.register_forward_pre_hook(_CallMarker(self.engine, number), prepend=True))
                self._hooks.append(model.register_forward_hook(_CallMarker(self.engine), always_call=True))

    def give_back(self) -> None:
        for hook in self._hooks:
            hook.remove()
        with self.engine.lock, torch.inference_mode(False), torch.no_grad():
            for model, home in zip(self._models, self._homes, strict=True):
                remove_short_cuts(model)
                for member in members_of([model]):
                    tensor = member.tensor
                    if isinstance(tensor, StreamedTensor) and tensor._weight.engine is self.engine:
                        member.become(tensor._geometry.over(self._returned(tensor._weight, home)))
                    elif tensor.device == self.engine.device != home:
                        tensor.data = tensor.data.to(home)
                        if tensor.grad is not None:
                            tensor.grad.data = tensor.grad.data.to(home)
            self.engine.close()
        self._flatten_recurrent_layers()

    def _stream(self, group: Group) -> None:
        dtype = group.members[0][1].dtype
        if stored := group.stored:
            weight = self.engine.add_from_file(group.name, group.size, dtype, stored.path, stored.offset)
            weight.mapped = stored.mapped()
        else:
            weight = self.engine.add(group.name, group.bytes(), dtype)
        for member, geometry in group.members:
            member.become(streamed(weight, geometry))

    def _keep(self, group: Group) -> None:
        memory = group.bytes().to(self.engine.device, copy=group.stored is not None)
        for member, geometry in group.members:
            if group.stored:
                member.become(geometry.over(memory))
            elif member.tensor.device != memory.device:
                member.tensor.data = geometry.over(memory)
                if member.tensor.grad is not None:
                    member.tensor.grad.data = member.tensor.grad.data.to(memory.device)

    def _returned(self, weight: Weight, home: torch.device) -> torch.Tensor:
        if weight.returned is None:
            # A file may hold more than the host can.
            weight.returned = (weight.read() if weight.mapped is None else weight.mapped).to(home)
            self.engine.native.forget(weight.number)
        return weight.returned

    def _flatten_recurrent_layers(self) -> None:
        for model in self._models:
            for module in model.modules():
                if isinstance(module, torch.nn.RNNBase):
                    module._init_flat_weights()
