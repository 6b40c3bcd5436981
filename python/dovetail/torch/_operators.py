"""What an operator of PyTorch's dispatcher does with its arguments, by its schema."""

from __future__ import annotations

import enum
import functools
from typing import Any, NamedTuple

import torch

COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


class Effect(enum.Enum):
    READS = enum.auto()
    CHANGES = enum.auto()
    VIEWS = enum.auto()
    """It needs no values."""
    VIEWS_OR_COPIES = enum.auto()
    """Such as `reshape`, which is made of other operators."""
    RESHAPES_IN_PLACE = enum.auto()
    REPEATS = enum.auto()
    """It does the same to each tensor of its lists, as an optimizer's step does."""


class Traits(NamedTuple):
    effect: Effect
    is_composite: bool
    changed: tuple[tuple[int, str], ...]
    """The position and name of each argument that it writes."""


@functools.cache
def traits_of(operator: Any) -> Traits:
    aliased = [(at, argument) for at, argument in enumerate(operator._schema.arguments) if argument.alias_info]
    changed = tuple((at, argument.name) for at, argument in aliased if argument.alias_info.is_write)
    is_composite = torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), COMPOSITE)
    if torch.Tag.inplace_view in operator.tags:
        effect = Effect.RESHAPES_IN_PLACE
    elif operator.name().startswith(
        ("aten::_foreach_", "aten::_fused_adam", "aten::_fused_adagrad", "aten::_fused_sgd")
    ):
        effect = Effect.REPEATS
    elif changed:
        effect = Effect.CHANGES
    elif aliased and is_composite:
        effect = Effect.VIEWS_OR_COPIES
    elif aliased and operator.namespace == "aten":
        effect = Effect.VIEWS
    else:
        effect = Effect.READS
    return Traits(effect, is_composite, changed)
