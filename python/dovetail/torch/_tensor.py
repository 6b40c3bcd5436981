"""The tensor that stands for a weight, and has it on the device only while an operator reads it.

It acts below autograd and has no `__torch_function__`, so PyTorch takes the same paths as for a plain tensor, fused
ones included, and a backward pass comes here like any other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import torch
from torch.overrides import enable_reentrant_dispatch

from .._errors import InputError
from ._engine import Engine, Weight
from ._geometry import Geometry, bytes_under
from ._operators import COMPOSITE, Effect, Traits, traits_of

_TRANSPOSE, _DETACH, _SET = torch.ops.aten.t.default, torch.ops.aten.detach.default, torch.ops.aten.set_.source_Tensor
_HAS_NO_MEMORY = "a weight that dovetail streams has memory only within an operator of PyTorch; use its clone()"
_NO_SUCH_ADDRESS = 1 << 62
_ADDRESSES_PER_WEIGHT = 1 << 40


@dataclass(frozen=True)
class StorageIdentity:
    """Enough of a storage to tell which tensors are tied, as saving a model does."""

    address: int
    length: int

    def data_ptr(self) -> int:
        return self.address

    def nbytes(self) -> int:
        return self.length

    def size(self) -> int:
        return self.length

    def __getattr__(self, name: str) -> NoReturn:
        raise InputError("a streamed weight has no storage to be shared or exported; call plan.remove() first")


class StreamedTensor(torch.Tensor):
    _weight: Weight
    _geometry: Geometry

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        if torch.compiler.is_dynamo_compiling():
            refuse_compiling()
        # Every linear layer transposes its weight, so this is worth a short cut.
        if func is _TRANSPOSE:
            dtype, shape, strides, offset = args[0]._geometry
            return streamed(args[0]._weight, Geometry(dtype, shape[::-1], strides[::-1], offset))
        traits, kwargs = traits_of(func), kwargs or {}
        if traits.effect is Effect.READS:
            return _run(func, traits, args, kwargs, [])
        if traits.effect is Effect.VIEWS_OR_COPIES:
            return func._op_dk(COMPOSITE, *args, **kwargs)
        if traits.effect is Effect.VIEWS and isinstance(args[0], StreamedTensor):
            return _view(func, args[0], args[1:], kwargs)
        if traits.effect is Effect.REPEATS and len(args[0]) > 1:
            return _one_by_one(func, args, kwargs)
        if func is _SET and isinstance(args[0], StreamedTensor):
            args[0].data = args[1]
            return args[0]
        changed = _find_streamed(args[at] if at < len(args) else kwargs.get(name) for at, name in traits.changed)
        if traits.effect is Effect.RESHAPES_IN_PLACE:
            name = (changed or _find_streamed(args))[0]._weight.name
            raise InputError(f"{func} cannot act on the streamed weight {name!r}; assign a new tensor to its .data")
        return _run(func, traits, args, kwargs, changed)

    @property
    def data(self) -> torch.Tensor:
        return streamed(self._weight, self._geometry)

    @data.setter
    def data(self, value: torch.Tensor) -> None:
        engine, name = self._weight.engine, self._weight.name
        if value.device != self.device or engine.is_closed:
            raise InputError(
                f"weight {name!r} is offloaded to {self.device} and cannot become a tensor on {value.device}; "
                "call plan.remove() before moving the model, and use copy_() to give a weight new values"
            )
        if not isinstance(value, StreamedTensor):
            require_plain(name, value)
            geometry = Geometry.of(value, 0)
            value = streamed(engine.add(name, bytes_under(value, geometry.end), value.dtype), geometry)
        torch.Tensor.data.__set__(self, value)  # type: ignore[attr-defined]
        self._weight, self._geometry = value._weight, value._geometry

    def untyped_storage(self) -> StorageIdentity:  # type: ignore[override]
        """On a GPU the address only tells weights apart, and a kernel that is given it fails at once."""
        weight = self._weight
        if self.device.type != "cpu":
            return StorageIdentity(_NO_SUCH_ADDRESS + weight.number * _ADDRESSES_PER_WEIGHT, weight.size)
        # A library that saves a tensor of the CPU reads it through its address.
        if (memory := weight.after_removal() if weight.engine.is_closed else weight.mapped) is not None:
            return StorageIdentity(memory.data_ptr(), weight.size)
        with weight.engine.lock:
            return StorageIdentity(weight.engine.native.expose(weight.number), weight.size)

    def data_ptr(self) -> int:
        return self.untyped_storage().address + self._geometry.offset * self.dtype.itemsize

    def tolist(self) -> Any:
        return self._copy_on_host().tolist()

    def numpy(self, *, force: bool = False) -> Any:
        array = self._copy_on_host().numpy()
        array.flags.writeable = False  # it is a copy, so a change would be lost
        return array

    def __dlpack__(self, *args: object, **kwargs: object) -> NoReturn:
        raise InputError(f"the streamed weight {self._weight.name!r} has no lasting address; export its clone()")

    def share_memory_(self) -> NoReturn:
        raise InputError(f"the streamed weight {self._weight.name!r} cannot be shared with another process")

    def __deepcopy__(self, memo: dict[int, object]) -> torch.Tensor:
        return self._twin_on_host()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._twin_on_host().__reduce_ex__(protocol)

    def __repr__(self) -> str:  # type: ignore[override]
        return f"streamed {self._twin_on_host()!r}"

    def _copy_on_host(self) -> torch.Tensor:
        return self._geometry.over(self._weight.read())

    def _twin_on_host(self) -> torch.Tensor:
        twin = self._copy_on_host()
        return torch.nn.Parameter(twin, self.requires_grad) if isinstance(self, torch.nn.Parameter) else twin


def streamed(weight: Weight, geometry: Geometry) -> StreamedTensor:
    if torch.is_inference_mode_enabled():
        with torch.inference_mode(False):  # a view must be of the same kind as its base
            return streamed(weight, geometry)
    dtype, shape, strides, offset = geometry
    tensor: StreamedTensor = torch.Tensor._make_wrapper_subclass(
        StreamedTensor, shape, strides, offset, dtype=dtype, device=weight.engine.device
    )
    tensor._weight, tensor._geometry = weight, geometry
    # Code that goes around the dispatcher would otherwise read from address 0.
    torch._C._set_storage_data_ptr_access_error_msg(torch.Tensor.untyped_storage(tensor)._cdata, _HAS_NO_MEMORY)
    return tensor


@torch.compiler.disable
def refuse_compiling() -> NoReturn:
    raise InputError(
        "an offloaded model cannot be compiled or exported, since torch.compile needs weights that stay put"
    )


def require_plain(name: str, tensor: torch.Tensor) -> None:
    if isinstance(tensor, StreamedTensor):
        raise InputError(f"{name!r} is offloaded already; remove that plan, or give both models to one offload()")
    if isinstance(tensor, torch.nn.UninitializedParameter | torch.nn.UninitializedBuffer):
        raise InputError(f"{name!r} has no shape yet; call the model once before offloading it")
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        raise InputError(
            f"{name!r} is of the tensor subclass {type(tensor).__name__}, as quantised weights are, whose own kernels "
            "dovetail cannot watch; offload the model with plain tensors"
        )
    if tensor.is_quantized or tensor.is_nested or tensor.layout != torch.strided:
        raise InputError(f"{name!r} is quantised, sparse or nested; only dense tensors can be offloaded")


def _find_streamed(values: Iterable[object]) -> list[StreamedTensor]:
    found = []
    for value in values:
        if type(value) is StreamedTensor:
            found.append(value)
        elif type(value) is list:
            found += _find_streamed(value)
    return found


def _mapped(value: Any, function: Callable[[torch.Tensor], object]) -> Any:
    if isinstance(value, torch.Tensor):
        return function(value)
    return type(value)(_mapped(item, function) for item in value) if type(value) in (list, tuple) else value


def _view(func: Any, base: StreamedTensor, args: Any, kwargs: Any) -> Any:
    weight = base._weight
    if func is _DETACH:
        return streamed(weight, base._geometry)
    shapes = func(base._geometry.over(torch.empty(weight.size, dtype=torch.uint8, device="meta")), *args, **kwargs)

    def over_weight(view: torch.Tensor) -> StreamedTensor:
        geometry = Geometry.of(view, int(view.storage_offset()) * view.dtype.itemsize)
        if view.is_conj() or view.is_neg() or (view.numel() > 0 and geometry.end > weight.size):
            raise InputError(f"{func} cannot give that view of the streamed weight {weight.name!r}; clone() it first")
        return streamed(weight, geometry)

    return _mapped(shapes, over_weight)


def _one_by_one(func: Any, args: Any, kwargs: dict[str, Any]) -> list[torch.Tensor] | None:
    """All weights together would not fit."""
    results: list[torch.Tensor] = []
    for at in range(len(args[0])):
        results += func(*(value[at : at + 1] if type(value) is list else value for value in args), **kwargs) or []
    return results or None


def _run(func: Any, traits: Traits, args: Any, kwargs: dict[str, Any], changed: list[StreamedTensor]) -> Any:
    """Calls the operator on plain tensors that lie in the arena meanwhile."""
    tensors = changed + _find_streamed((*args, *kwargs.values()) if kwargs else args)
    engine = tensors[0]._weight.engine
    # Those of another plan stay as they are, and come here in their turn.
    weights = {tensor._weight.number: tensor._weight for tensor in tensors if tensor._weight.engine is engine}
    numbers = list(weights)
    with engine.lock:
        if engine.is_closed:
            return _run_after_removal(func, args, kwargs, engine, changed)
        native = engine.native
        if changed:
            count = len({tensor._weight for tensor in changed if tensor._weight.engine is engine})
            starts = native.acquire_to_change(numbers, count, engine.stream())
        else:
            elements = sum([value.numel() for value in args if type(value) is torch.Tensor])
            starts = native.acquire(numbers, elements, engine.stream())
        try:
            return _call_in_arena(func, traits, args, kwargs, weights, dict(zip(numbers, starts, strict=True)))
        finally:
            if changed:
                native.release_changed()
                for tensor in changed:
                    tensor._weight.mapped = None
            else:
                native.release()


def _call_in_arena(
    func: Any, traits: Traits, args: Any, kwargs: dict[str, Any], weights: dict[int, Weight], starts: dict[int, int]
) -> Any:
    engine = next(iter(weights.values())).engine
    arena = engine.arena
    # In inference mode a composite operator comes here whole, and `matmul` picks its kernel by `requires_grad`.
    shows_grad = traits.is_composite and not traits.changed

    def lend(value: Any) -> Any:
        if type(value) is StreamedTensor and value._weight.engine is engine:
            weight = value._weight
            return arena.view(weight, value._geometry, starts[weight.number], shows_grad and value.requires_grad)
        return [lend(item) for item in value] if type(value) is list else value

    def outlive_release(result: torch.Tensor) -> torch.Tensor:
        if (
            type(result) is not torch.Tensor
            or result.layout != torch.strided
            or result.data_ptr() not in arena.addresses
        ):
            return result
        first = result.data_ptr() - arena.addresses.start
        number = max((number for number in starts if starts[number] <= first), key=starts.__getitem__)
        return streamed(weights[number], Geometry.of(result, first - starts[number]))

    lent, lent_by_name = map(lend, args), {name: lend(value) for name, value in kwargs.items()}
    if shows_grad:
        with enable_reentrant_dispatch():
            return _mapped(func(*lent, **lent_by_name), outlive_release)
    return _mapped(func(*lent, **lent_by_name), outlive_release)


def _run_after_removal(
    func: Any, args: Any, kwargs: dict[str, Any], engine: Engine, changed: list[StreamedTensor]
) -> Any:
    """For what outlives a plan, such as a `state_dict()`."""

    def plain(tensor: torch.Tensor) -> torch.Tensor:
        if not isinstance(tensor, StreamedTensor) or tensor._weight.engine is not engine:
            return tensor
        memory = tensor._weight.after_removal()
        if changed and memory.device != tensor.device:
            raise InputError(f"this tensor of {tensor._weight.name!r} belongs to a plan that was removed")
        return tensor._geometry.over(memory.to(tensor.device))

    return func(*_mapped(args, plain), **{name: _mapped(value, plain) for name, value in kwargs.items()})
