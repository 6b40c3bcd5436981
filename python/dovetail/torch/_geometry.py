"""How a tensor lies in a run of bytes."""

from __future__ import annotations

from typing import NamedTuple

import torch


class Geometry(NamedTuple):
    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    """In elements."""

    @classmethod
    def of(cls, tensor: torch.Tensor, first_byte: int) -> Geometry:
        return cls(tensor.dtype, tuple(tensor.shape), tensor.stride(), first_byte // tensor.dtype.itemsize)

    @property
    def end(self) -> int:
        """One past its last byte."""
        last = sum((length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True))
        return (self.offset + last + 1) * self.dtype.itemsize

    def over(self, memory: torch.Tensor, start: int = 0) -> torch.Tensor:
        """The tensor that lies so in `memory`, counted from the byte `start`. Autograd does not see it as a view."""
        first = (start + int(memory.storage_offset())) // self.dtype.itemsize + self.offset
        tensor = torch.empty(0, dtype=self.dtype, device=memory.device)
        return tensor.set_(memory.untyped_storage(), first, self.shape, self.strides)


def bytes_under(tensor: torch.Tensor, count: int) -> torch.Tensor:
    """So many bytes of a tensor's storage, from its first element on."""
    memory = torch.empty(0, dtype=torch.uint8, device=tensor.device)
    return memory.set_(tensor.untyped_storage(), int(tensor.storage_offset()) * tensor.dtype.itemsize, (count,), (1,))
