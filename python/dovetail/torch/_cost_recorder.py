"""Watches a forward pass, and adds up what it costs from one use of a large weight to the next."""

import weakref
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from ._kernel_cost import ATTENTION, flops_of, name_of, named_arguments, tensors_in, traffic_of

# Above the norms and biases of the widest models.
LARGE_WEIGHT_BYTES = 128 * 1024


@dataclass(eq=False)
class Weight:
    name: str
    dtype: torch.dtype
    size: int
    is_written: bool = False


@dataclass
class Stretch:
    weights: list[Weight] = field(default_factory=list)
    flops: Counter[torch.dtype] = field(default_factory=Counter)
    traffic: int = 0
    later_traffic: int = 0
    """Of the kernels without flops that follow a product, whose time the product's flops must not hide."""


class CostRecorder(TorchDispatchMode):
    """Knows tensors by their storage, which tied weights and views share, on the meta device too."""

    def __init__(self, weights: Mapping[torch.UntypedStorage, Weight]) -> None:
        super().__init__()  # type: ignore[no-untyped-call, unused-ignore]
        self.stretches = [Stretch()]
        self.peak_activation_bytes = 0
        self.overwritten: dict[torch.UntypedStorage, torch.UntypedStorage] = {}
        self._weights = weights
        self._live: weakref.WeakKeyDictionary[torch.UntypedStorage, int] = weakref.WeakKeyDictionary()

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if name_of(func) != ATTENTION:
            with self:
                result = func.decompose(*args, **kwargs)
            if result is not NotImplemented:
                return result

        inputs, written = tensors_in(args, kwargs), _written_by(func, args, kwargs)
        for tensor in written:
            self._keep_if_weight(tensor.untyped_storage())
        result = _call(func, args, kwargs, on_meta=any(tensor.is_meta for tensor in inputs))
        outputs = tensors_in(result)
        self._count_activations(inputs, outputs)

        sources = dict.fromkeys(tensor.untyped_storage() for tensor in inputs)
        if written or any(tensor.untyped_storage() not in sources for tensor in outputs):  # else it is a view
            stretch = self._stretch_using([self._weights[source] for source in sources if source in self._weights])
            traffic = traffic_of(func, inputs, outputs)
            if flops := flops_of(func, args, kwargs, result):
                stretch.flops[inputs[0].dtype] += flops
            if flops or not stretch.flops:
                stretch.traffic += traffic
            else:
                stretch.later_traffic += traffic
        return result

    def _stretch_using(self, weights: list[Weight]) -> Stretch:
        if large := [weight for weight in weights if weight.size >= LARGE_WEIGHT_BYTES]:
            if self.stretches[-1].weights:
                self.stretches.append(Stretch())
            self.stretches[-1].weights = large
        return self.stretches[-1]

    def _keep_if_weight(self, storage: torch.UntypedStorage) -> None:
        if storage in self._weights and storage not in self.overwritten:
            self._weights[storage].is_written = True
            self.overwritten[storage] = storage.clone()  # type: ignore[no-untyped-call, unused-ignore]

    def _count_activations(self, inputs: list[torch.Tensor], outputs: list[torch.Tensor]) -> None:
        # An input that nothing here has made, such as a cache of keys, was there at every earlier moment too.
        self.peak_activation_bytes += sum(map(self._add_live, inputs))
        if sum(map(self._add_live, outputs)):
            self.peak_activation_bytes = max(self.peak_activation_bytes, sum(self._live.values()))

    def _add_live(self, tensor: torch.Tensor) -> int:
        storage = tensor.untyped_storage()
        if storage in self._weights or storage in self._live:
            return 0
        self._live[storage] = storage.nbytes()
        return storage.nbytes()


def _written_by(operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> list[torch.Tensor]:
    if torch.Tag.inplace_view in operator.tags:
        return []
    given = named_arguments(operator, args, kwargs)
    names = [each.name for each in operator._schema.arguments if each.alias_info and each.alias_info.is_write]
    if given.get("training"):  # the schemas of batch norms do not admit to this
        names += ["running_mean", "running_var"]
    return tensors_in([given.get(name) for name in names])


def _call(operator: Any, args: Sequence[Any], kwargs: dict[str, Any], on_meta: bool) -> Any:
    if on_meta and name_of(operator) != "copy_":  # a model with empty weights often has real buffers
        args, kwargs = tree_map_only(torch.Tensor, lambda tensor: tensor.to("meta"), (args, kwargs))
    result = operator(*args, **kwargs)
    if name_of(operator) == ATTENTION and result.shape == args[0].shape:
        # A fused kernel lays its result out as the query, which spares the caller a copy.
        return torch.empty_like(args[0]).copy_(result)
    return result
