"""The flops and bytes of one of PyTorch's operators, as a GPU would run it."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import flop_registry

ATTENTION = "scaled_dot_product_attention"
_LOOKUPS = {"embedding", "gather", "index", "index_select"}
_SCATTERS = {"index_add_", "index_copy_", "index_put_", "scatter_", "scatter_add_"}
_OVERWRITES = {"copy_", "fill_", "zero_"}


def tensors_in(*values: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


def name_of(operator: Any) -> str:
    return str(operator.overloadpacket.__name__)


def named_arguments(operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    return dict(zip((argument.name for argument in operator._schema.arguments), args, strict=False)) | kwargs


def flops_of(operator: Any, args: Sequence[Any], kwargs: dict[str, Any], result: Any) -> int:
    name = name_of(operator)
    if name == ATTENTION:
        return _attention_flops(**named_arguments(operator, args, kwargs))
    if formula := flop_registry.get(operator.overloadpacket):
        return int(formula(*args, **kwargs, out_val=result))
    if name in ("mv", "_grouped_mm"):  # products that PyTorch has no formula for; the second runs a mixture's experts
        return int(2 * args[0].shape[-1] * result.numel())
    if name == "mkldnn_rnn_layer":  # an LSTM on the CPU
        return int(2 * math.prod(args[0].shape[:-1]) * (args[1].numel() + args[2].numel()))
    return 0


def traffic_of(operator: Any, inputs: list[torch.Tensor], outputs: list[torch.Tensor]) -> int:
    name = name_of(operator)
    read, written = [_distinct_bytes(tensor) for tensor in inputs], sum(map(_distinct_bytes, outputs))
    if "empty" in name.split("_"):
        return 0
    if name in _LOOKUPS:
        return min(read[0], written) + sum(read[1:]) + written
    if name in _SCATTERS:
        return sum(read[1:]) + read[-1]
    if name in _OVERWRITES or name.startswith("new_") or name.endswith("_like"):
        return sum(read[1:]) + written
    return sum(read) + written


def _attention_flops(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, is_causal: bool = False, **_: Any
) -> int:
    """PyTorch's formula, but for the scores above a causal diagonal, which a fused kernel skips."""
    queries, keys = query.shape[-2], key.shape[-2]
    diagonal = min(queries, keys) if is_causal else 0
    scores = diagonal * (diagonal + 1) // 2 + (queries - diagonal) * keys
    return 2 * math.prod(query.shape[:-2]) * scores * (query.shape[-1] + value.shape[-1])


def _distinct_bytes(tensor: torch.Tensor) -> int:
    """What is broadcast comes from memory once."""
    sizes = (size for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if stride or not size)
    return math.prod(sizes) * tensor.element_size()
