"""A model's parameters and buffers, grouped by the memory that they share."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from .._errors import InputError
from ._checkpoint import Checkpoint, Stored
from ._geometry import Geometry, bytes_under
from ._tensor import require_plain

_OWN_ATTRIBUTES = ("_weight", "_geometry", "_is_param")


@dataclass
class Member:
    """One tensor, which is tied if several modules hold it."""

    tensor: torch.Tensor
    model: int
    """The first that holds it."""
    names: list[str] = field(default_factory=list)
    names_in_files: list[str] = field(default_factory=list)
    holders: list[tuple[dict[str, Any], str]] = field(default_factory=list)
    must_stay: bool = False
    is_replaced: bool = False

    def become(self, new: torch.Tensor) -> None:
        """In place, so that optimizers and other holders of the tensor follow."""
        old = self.tensor
        new.requires_grad_(old.requires_grad and new.is_floating_point() | new.is_complex())
        if isinstance(old, torch.nn.Parameter):
            new = torch.nn.Parameter(new, new.requires_grad)
        vars(new).update({key: value for key, value in vars(old).items() if key not in _OWN_ATTRIBUTES})
        if old.is_leaf and old.grad is not None:
            new.grad = old.grad.to(new.device)
        hooks = old._backward_hooks, old._post_accumulate_grad_hooks
        try:
            torch.utils.swap_tensors(old, new)
        except RuntimeError:  # a view, a weak reference or an autograd graph holds the old one
            for table, key in self.holders:
                table[key] = new
            self.tensor, self.is_replaced = new, not old.is_meta
        if hooks[0]:
            self.tensor._backward_hooks = hooks[0]
        if hooks[1]:
            self.tensor._post_accumulate_grad_hooks = hooks[1]


@dataclass
class Group:
    """Tensors that lie in one run of bytes, which is in memory or else in a file."""

    members: list[tuple[Member, Geometry]]
    size: int
    stored: Stored | None = None

    @property
    def name(self) -> str:
        return self.members[0][0].names[0]

    @property
    def must_stay(self) -> bool:
        return self.size == 0 or any(member.must_stay for member, _ in self.members)

    def bytes(self) -> torch.Tensor:
        return self.stored.mapped() if self.stored else bytes_under(self.members[0][0].tensor, self.size)


def members_of(models: Sequence[torch.nn.Module]) -> list[Member]:
    members: dict[int, Member] = {}
    for number, model in enumerate(models):
        for name, module, table, key in _places_in(model):
            tensor = table[key]
            member = members.setdefault(id(tensor), Member(tensor, number))
            member.names.append(f"{number}.{name}" if len(models) > 1 else name)
            # A checkpoint of transformers may be that of the base model alone.
            member.names_in_files += [name, name.removeprefix(f"{getattr(model, 'base_model_prefix', '')}.")]
            member.holders.append((table, key))
            # Batch norm changes its statistics without saying so, and cuDNN wants a recurrent layer in one block.
            is_statistic = table is module._buffers and tensor.dim() < 2
            member.must_stay |= is_statistic or isinstance(module, torch.nn.RNNBase) or tensor.is_complex()
    return list(members.values())


def groups_of(members: Sequence[Member], checkpoint: Checkpoint | None) -> list[Group]:
    """Raises InputError for a tensor that cannot be offloaded, and changes nothing."""
    for member in members:
        require_plain(member.names[0], member.tensor)
    groups = _groups_in_files(members, checkpoint)
    in_files = {id(group.members[0][0]) for group in groups}
    in_memory = [member for member in members if id(member) not in in_files]
    start, device = 0, None
    for member in sorted(in_memory, key=lambda member: (str(member.tensor.device), member.tensor.data_ptr())):
        tensor = member.tensor
        if tensor.numel() == 0 or tensor.device != device or tensor.data_ptr() >= start + groups[-1].size:
            start, device = tensor.data_ptr(), tensor.device
            groups.append(Group([], 0))
        geometry = Geometry.of(tensor, tensor.data_ptr() - start)
        groups[-1].members.append((member, geometry))
        groups[-1].size = max(groups[-1].size, geometry.end if tensor.numel() else 0)
    turn = {id(member): at for at, member in enumerate(members)}
    return sorted(groups, key=lambda group: turn[id(group.members[0][0])])


def warn_of_replaced(members: Sequence[Member]) -> None:
    if names := [member.names[0] for member in members if member.is_replaced and member.tensor.requires_grad]:
        warnings.warn(
            f"{names[0]!r} and {len(names) - 1} more are new objects now, since a view or the graph of an earlier "
            "call holds the old ones; an optimizer that was made before does not see them",
            stacklevel=4,
        )


def _places_in(model: torch.nn.Module) -> Iterator[tuple[str, torch.nn.Module, dict[str, Any], str]]:
    for prefix, module in model.named_modules(remove_duplicate=False):
        tables: tuple[dict[str, Any], ...] = module._parameters, module._buffers
        for table in tables:
            for key, tensor in table.items():
                if tensor is not None:
                    yield f"{prefix}.{key}" if prefix else key, module, table, key


def _groups_in_files(members: Sequence[Member], checkpoint: Checkpoint | None) -> list[Group]:
    """The files are those of the model with meta tensors. They replace its others too, such as statistics."""
    empty = [member for member in members if member.tensor.is_meta]
    if checkpoint is None:
        if empty:
            raise InputError(f"{empty[0].names[0]!r} is on the meta device; give the model's .safetensors as `files`")
        return []
    if not empty:
        raise InputError("files: the model has its values already; build it on the meta device, or leave `files` out")
    models, groups = {member.model for member in empty}, []
    owners: dict[int, Member] = {}
    for member in members:
        stored = checkpoint.find(member.names_in_files, member.tensor.shape) if member.model in models else None
        if stored:
            if (owner := owners.setdefault(id(stored), member)).model != member.model:
                raise InputError(f"{stored.path}: one tensor fits both {owner.names[0]!r} and {member.names[0]!r}")
            geometry = Geometry.of(torch.empty(stored.shape, dtype=stored.dtype, device="meta"), 0)
            groups.append(Group([(member, geometry)], stored.size, stored))
        elif member.tensor.is_meta:
            raise InputError(
                f"{member.names[0]!r} is on the meta device, and none of the files has it; if the model computes it, "
                "as a table of positions, build it under accelerate.init_empty_weights(), which keeps buffers real"
            )
    return groups
