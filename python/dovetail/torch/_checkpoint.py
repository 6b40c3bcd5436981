"""Finds a model's tensors in .safetensors files, without reading them."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from .. import _inputs, _options
from .._errors import InputError

Files = _inputs.Path | Iterable[_inputs.Path]
"""A .safetensors file, a folder of them, or several of either."""

_DTYPES = {
    "BOOL": torch.bool, "U8": torch.uint8, "U16": torch.uint16, "U32": torch.uint32, "U64": torch.uint64,
    "I8": torch.int8, "I16": torch.int16, "I32": torch.int32, "I64": torch.int64,
    "F8_E4M3": torch.float8_e4m3fn, "F8_E5M2": torch.float8_e5m2, "BF16": torch.bfloat16,
    "F16": torch.float16, "F32": torch.float32, "F64": torch.float64, "C64": torch.complex64,
}  # fmt: skip
_LENGTH_BYTES = 8


class Stored(NamedTuple):
    path: str
    offset: int
    size: int
    dtype: torch.dtype
    shape: tuple[int, ...]
    file: torch.Tensor
    """All of its bytes, mapped so that a change never reaches the file."""

    def mapped(self) -> torch.Tensor:
        memory = self.file[self.offset : self.offset + self.size]
        return memory.clone() if self.offset % self.dtype.itemsize else memory


class Checkpoint:
    def __init__(self, files: Files) -> None:
        self._tensors: dict[str, Stored] = {}
        for given in [files] if isinstance(files, str | os.PathLike) else files:
            place = Path(_options.path(given, "files"))
            paths = sorted(place.glob("*.safetensors")) if place.is_dir() else [place]
            if not paths:
                raise InputError(f"{place}: this folder has no .safetensors file")
            for path in paths:
                self._index(str(path.absolute()))

    def find(self, names: Sequence[str], shape: Sequence[int]) -> Stored | None:
        """A tied tensor is stored under any one of its names."""
        for name in names:
            if stored := self._tensors.get(name):
                if stored.shape != tuple(shape):
                    raise InputError(
                        f"{stored.path}: {name!r} has the shape {stored.shape}, but the model's has {tuple(shape)}"
                    )
                return stored
        return None

    def _index(self, path: str) -> None:
        try:
            tensors = _read_header(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path}: this is not a whole .safetensors file: {error}") from None
        for name in tensors.keys() & self._tensors.keys():
            raise InputError(f"{path}: {name!r} is in {self._tensors[name].path} too; name the files to use")
        self._tensors |= tensors


def _read_header(path: str) -> dict[str, Stored]:
    total = os.path.getsize(path)
    with open(path, "rb") as stream:
        start = _LENGTH_BYTES + int.from_bytes(stream.read(_LENGTH_BYTES), "little")
        if start > total:
            raise ValueError("it ends within its header")
        header = json.loads(stream.read(start - _LENGTH_BYTES))
    header.pop("__metadata__", None)
    file = torch.from_file(path, shared=False, size=total, dtype=torch.uint8, device="cpu")
    tensors = {}
    for name, entry in header.items():
        if entry["dtype"] not in _DTYPES:
            raise InputError(f"{path}: {name!r} has the dtype {entry['dtype']!r}, which dovetail does not know")
        dtype, shape = _DTYPES[entry["dtype"]], tuple(map(int, entry["shape"]))
        first, end = map(int, entry["data_offsets"])
        if first < 0 or end - first != math.prod(shape) * dtype.itemsize:
            raise ValueError(f"the offsets of {name!r} do not match its shape")
        if start + end > total:
            raise ValueError(f"it ends within {name!r}")
        tensors[name] = Stored(path, start + first, end - first, dtype, shape, file)
    return tensors
