"""Takes other libraries' arrays through DLPack."""

import re
from typing import Any, NamedTuple, Protocol

from . import _native
from ._errors import InputError

CPU, CUDA, CUDA_HOST = 1, 2, 3
"""DLPack's types of device."""
LEGACY_DEFAULT_STREAM = 1

_TYPE_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5}
_BOOL_CODE = 6
_TYPE_NAMES = "bool|u?int(8|16|32|64)|float(16|32|64)|bfloat16|complex(64|128)"
_PYTHON_TYPES = {"int": "int64", "float": "float64", "complex": "complex128"}


class SupportsDLPack(Protocol):
    """An array of NumPy, CuPy, PyTorch, JAX or any other library that offers DLPack."""

    @property
    def __dlpack__(self) -> Any: ...


class ElementType(NamedTuple):
    code: int
    bits: int
    lanes: int = 1

    @property
    def size(self) -> int:
        return self.bits * self.lanes // 8


def element_type(dtype: object) -> ElementType:
    """From a name such as "float32", or any library's type of that name. Python's own are as in NumPy."""
    name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    name = _PYTHON_TYPES.get(name, name)
    if not re.fullmatch(_TYPE_NAMES, name):
        raise InputError(f"unknown dtype {name!r}; give one such as 'float32', 'bfloat16', 'int64' or 'bool'")
    kind = name.rstrip("0123456789")
    return ElementType(_BOOL_CODE, 8) if kind == "bool" else ElementType(_TYPE_CODES[kind], int(name[len(kind) :]))


def take(values: SupportsDLPack, name: str) -> _native.Array:
    if not hasattr(values, "__dlpack__"):
        raise TypeError(f"{name} must be an array that offers DLPack, not {type(values).__name__}")
    try:
        try:
            capsule = values.__dlpack__(max_version=(1, 0))
        except TypeError:  # from before DLPack 1.0
            capsule = values.__dlpack__()
    except BufferError as error:
        raise InputError(f"{name} cannot be shared: {error}") from error
    array = _native.take_capsule(capsule)
    if array.device_type not in (CPU, CUDA, CUDA_HOST):
        raise InputError(f"{name} lies neither in the host's memory nor in a CUDA device's")
    if ElementType(*array.dtype).bits % 8 != 0:
        raise InputError(f"{name} has elements that are not whole bytes")
    return array


def is_writable(values: SupportsDLPack, array: _native.Array) -> bool:
    # JAX's arrays are immutable, but its capsules do not say so.
    return array.writable and type(values).__module__.partition(".")[0] not in ("jax", "jaxlib")
