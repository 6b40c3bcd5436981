"""Where an array's elements lie, and how that becomes the rows of bytes that the planner knows."""

from __future__ import annotations

import math
import operator
from types import EllipsisType
from typing import NamedTuple, SupportsIndex

from ._errors import InputError

Index = SupportsIndex | slice | EllipsisType


class Layout(NamedTuple):
    """All in elements."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @staticmethod
    def dense(shape: tuple[int, ...]) -> Layout:
        return Layout(shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))))

    def rows(self, name: str) -> tuple[int, int, int]:
        """The length of a row, the number of rows, and their pitch, which is 0 if there is one."""
        if 0 in self.shape:
            raise InputError(f"{name} is empty")
        runs = [(1, 1)]
        for count, stride in zip(reversed(self.shape), reversed(self.strides), strict=True):
            inner_count, inner_stride = runs[-1]
            if stride == inner_count * inner_stride or count == 1:
                runs[-1] = (count * inner_count, inner_stride)
            else:
                runs.append((count, stride))
        length = runs[0][0]
        if len(runs) == 1:
            return length, 1, 0
        if len(runs) > 2 or runs[1][1] < length:
            raise InputError(
                f"{name} must consist of contiguous rows that are evenly spaced, but has the shape {self.shape} and "
                f"the strides {self.strides} in elements; make it contiguous, or transpose it if it is in Fortran order"
            )
        return length, *runs[1]

    def strides_with(self, length: int, pitch: int) -> tuple[int, ...]:
        """The strides of a copy whose rows, of that length, start `pitch` apart."""
        dense = Layout.dense(self.shape).strides
        return tuple(stride if stride < length else stride // length * pitch for stride in dense)

    def part(self, given: tuple[Index, ...]) -> Layout:
        """As NumPy's basic indexing."""
        indices = self._spelt_out(given)
        if len(indices) > len(self.shape):
            raise IndexError(f"{len(indices)} indices are too many for the shape {self.shape}")
        shape, strides, offset = [], [], self.offset
        for index, count, stride in zip(indices, self.shape, self.strides, strict=False):
            if isinstance(index, slice):
                taken = range(count)[index]
                shape.append(len(taken))
                strides.append(taken.step * stride)
                offset += taken.start * stride
            elif -count <= operator.index(index) < count:
                offset += operator.index(index) % count * stride
            else:
                raise IndexError(f"the index {index} is outside an axis of length {count}")
        return Layout((*shape, *self.shape[len(indices) :]), (*strides, *self.strides[len(indices) :]), offset)

    def _spelt_out(self, given: tuple[Index, ...]) -> list[SupportsIndex | slice]:
        """With whole axes in place of `...`."""
        if sum(index is ... for index in given) > 1:
            raise IndexError("an index can have only one '...'")
        indices: list[SupportsIndex | slice] = []
        for index in given:
            if isinstance(index, EllipsisType):
                indices += [slice(None)] * (len(self.shape) - len(given) + 1)
            elif isinstance(index, slice) or _is_whole_number(index):
                indices.append(index)
            else:
                raise TypeError(f"an index must be a whole number, a slice or '...', not {type(index).__name__}")
        return indices


def _is_whole_number(index: SupportsIndex) -> bool:
    try:
        operator.index(index)
    except TypeError:
        return False
    return not isinstance(index, bool)  # which NumPy takes for a mask
