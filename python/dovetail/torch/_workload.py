"""Turns a model and sample inputs into a workload for `simulate`, without a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from .._errors import InputError
from ._cost_recorder import LARGE_WEIGHT_BYTES, CostRecorder, Stretch, Weight

_PRECISIONS = {torch.bfloat16: "bf16", torch.float16: "fp16", torch.float64: "fp64"}
# Those of Gaussian weights, from docs/benchmarks.md.
_COMPRESSION = {torch.bfloat16: 1.44, torch.float16: 1.13, torch.float32: 1.18}
_ACTIVATIONS = "(activations)"
_SMALL_WEIGHTS = "(small weights)"


def workload(model: torch.nn.Module, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """The pass `model(*args, **kwargs)` as a workload, priced from its flops and bytes.

    A model on the meta device needs no memory. Any other is really run, and left as it was.
    """
    if not isinstance(model, torch.nn.Module):
        raise InputError(f"the model must be a torch.nn.Module, not {type(model).__name__}; of a pipeline, give a part")
    weights = _weights_of(model)
    recorder = _record(model, weights, args, kwargs)
    if not any(stretch.traffic for stretch in recorder.stretches):
        raise InputError(f"{type(model).__name__} computed nothing; give inputs that its forward pass works on")

    used = dict.fromkeys(weight for stretch in recorder.stretches for weight in stretch.weights)
    buffers = [_buffer(weight) for weight in used]
    buffers.append({"name": _ACTIVATIONS, "size": max(recorder.peak_activation_bytes, 1), "temporary": True})
    ops: list[dict[str, Any]] = []
    for number, stretch in enumerate(recorder.stretches, 1):
        name = f"{number} {_plain(stretch.weights[0].name)}" if stretch.weights else "forward"
        ops.append(_op(name, stretch, is_first=not ops))
        if stretch.later_traffic:
            ops.append(_op(f"after {number}", Stretch(traffic=stretch.later_traffic), is_first=False))
    if small_bytes := sum(weight.size for weight in weights.values() if weight.size < LARGE_WEIGHT_BYTES):
        buffers.append({"name": _SMALL_WEIGHTS, "size": small_bytes})
        for op in ops:
            op["reads"].append(_SMALL_WEIGHTS)
    return {"name": _plain(type(model).__name__), "buffers": buffers, "ops": ops}


def _weights_of(model: torch.nn.Module) -> dict[torch.UntypedStorage, Weight]:
    named: list[tuple[str, Any]] = [*model.named_parameters(), *model.named_buffers()]
    for path, module in model.named_modules():
        named += [(f"{path}.{key}".lstrip("."), value) for key, value in vars(module).items() if torch.is_tensor(value)]
    weights: dict[torch.UntypedStorage, Weight] = {}
    for name, tensor in named:
        if torch.nn.parameter.is_lazy(tensor):
            raise InputError(f"{name} has no shape yet; call the model once first")
        if tensor.layout != torch.strided or type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise InputError(f"{name} is sparse or a tensor subclass, whose kernels are unknown; give the dense model")
        storage = tensor.untyped_storage()
        weights.setdefault(storage, Weight(name, tensor.dtype, storage.nbytes()))
    return weights


def _record(
    model: torch.nn.Module, weights: dict[torch.UntypedStorage, Weight], args: Any, kwargs: Any
) -> CostRecorder:
    devices = {storage.device for storage in weights}
    on_meta = torch.device("meta") in devices
    if on_meta:
        args, kwargs = tree_map_only(torch.Tensor, lambda tensor: tensor.to("meta"), (args, kwargs))
    recorder = CostRecorder(weights)
    try:
        with (
            _restoring(model, recorder),
            torch.random.fork_rng([device for device in devices if device.type == "cuda"]),
            torch.no_grad(),
            # Autograd would take attention apart before the recorder saw it.
            torch._C._AutoDispatchBelowAutograd(),
            # Any such mode turns off nn.Transformer's fast path, whose one operator hides its products.
            torch.overrides.BaseTorchFunctionMode(),
            recorder,
        ):
            model(*args, **kwargs)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        if on_meta and "meta" in str(error).lower():
            raise InputError(
                f"{type(model).__name__} needs the values of a tensor, and the meta device has none ({cause}); give "
                "the model on the CPU, or avoid that branch: with transformers, omit attention_mask and keep use_cache"
            ) from error
        raise InputError(f"{type(model).__name__} failed ({cause}); give the inputs that you call it with") from error
    return recorder


@contextmanager
def _restoring(model: torch.nn.Module, recorder: CostRecorder) -> Iterator[None]:
    """Undoes what a pass writes into the weights, and what it assigns to the modules."""
    tables = [table for module in model.modules() for table in (vars(module), module._parameters, module._buffers)]
    before: list[tuple[Any, Any]] = [(table, table.copy()) for table in tables if isinstance(table, dict)]
    try:
        yield
    finally:
        for storage, original in recorder.overwritten.items():
            storage.copy_(original)
        for table, entries in before:
            table.clear()
            table.update(entries)


def _buffer(weight: Weight) -> dict[str, Any]:
    buffer: dict[str, Any] = {"name": _plain(weight.name), "size": weight.size}
    if weight.dtype in _COMPRESSION and not weight.is_written:
        buffer |= {"dtype": str(weight.dtype).removeprefix("torch."), "compression": _COMPRESSION[weight.dtype]}
    return buffer


def _op(name: str, stretch: Stretch, is_first: bool) -> dict[str, Any]:
    main_dtype = max(stretch.flops, key=stretch.flops.__getitem__, default=torch.float32)
    op: dict[str, Any] = {
        "name": name,
        "flops": stretch.flops.total(),
        "traffic": stretch.traffic,
        "precision": _PRECISIONS.get(main_dtype, "fp32"),
        "reads": [_plain(weight.name) for weight in stretch.weights if not weight.is_written],
        "updates": [_plain(weight.name) for weight in stretch.weights if weight.is_written],
    }
    # One buffer both chains the ops and holds the activations' room for the whole pass.
    op.setdefault("writes" if is_first else "updates", []).append(_ACTIVATIONS)
    return op


def _plain(name: str) -> str:
    return name.replace("$", "$$")
