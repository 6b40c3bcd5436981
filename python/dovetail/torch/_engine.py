"""The compiled offloader, with the arena that it lends weights in."""

from __future__ import annotations

import contextlib
import itertools
import os
import threading

import torch

from .. import _native
from .._errors import InputError
from .._inputs import Input, reading_text
from ._geometry import Geometry

ALIGNMENT = 256
_FORMATS = {torch.bfloat16: 0, torch.float16: 1, torch.float32: 2}
"""As the compiled module's FloatFormat."""
_MOST_VIEWS = 1 << 14
_POISON = 0xFF
_serials = itertools.count()


class Arena:
    """It comes from PyTorch's allocator, whose statistics and limits therefore include it."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self.free()

    def free(self) -> None:
        self._memory = torch.empty(0, dtype=torch.uint8)
        self._views: dict[tuple[int, Geometry, int, bool], torch.Tensor] = {}
        self.addresses = range(0)

    def allocate(self, size: int) -> int:
        self.free()
        with torch.inference_mode(False):
            if self._device.type == "cpu":
                spacious = torch.full((size + ALIGNMENT,), _POISON, dtype=torch.uint8, device="cpu")
                self._memory = spacious[-spacious.data_ptr() % ALIGNMENT :]
            else:
                self._memory = torch.empty(size, dtype=torch.uint8, device=self._device)
        self.addresses = range(self._memory.data_ptr(), self._memory.data_ptr() + size)
        return self.addresses.start

    def view(self, weight: Weight, geometry: Geometry, start: int, requires_grad: bool) -> torch.Tensor:
        """A plan lends a weight at the same places in every pass, so the tensors are kept."""
        # Two weights never share one, since autocast remembers a tensor's cast by its identity.
        key = weight.serial, geometry, start, requires_grad
        view = self._views.get(key)
        if view is None:
            if len(self._views) == _MOST_VIEWS:
                self._views.clear()
            with torch.inference_mode(False):
                view = geometry.over(self._memory, start).requires_grad_(requires_grad)
            self._views[key] = view
        return view


class Weight:
    """A run of bytes that the engine holds for as long as any tensor lies in it."""

    def __init__(self, engine: Engine, number: int, name: str, size: int) -> None:
        self.engine, self.number, self.name, self.size = engine, number, name, size
        self.serial = next(_serials)
        """Unlike its number, it is never given again."""
        self.mapped: torch.Tensor | None = None
        """Its bytes in its file, until they are changed."""
        self.returned: torch.Tensor | None = None
        """Its bytes once the plan is removed."""

    def __del__(self) -> None:
        self.engine.unused.append(self.number)  # this may run within any of the engine's calls

    def after_removal(self) -> torch.Tensor:
        if self.returned is None:
            raise InputError(f"this tensor of {self.name!r} was no longer in the model when its plan was removed")
        return self.returned

    def read(self) -> torch.Tensor:
        """A copy of its bytes on the host."""
        if self.returned is not None or self.engine.is_closed:
            return self.after_removal().to("cpu", copy=True)
        memory = torch.empty(self.size, dtype=torch.uint8, device="cpu")
        with self.engine.lock:
            self.engine.native.read(self.number, memory.data_ptr(), self.size)
        return memory


class Engine:
    def __init__(
        self, device: torch.device, memory: int | None, host_memory: int | None, machine: Input | None
    ) -> None:
        self.device = device
        self.arena = Arena(device)
        self.lock = threading.RLock()
        """Held from each acquire to its release."""
        self.unused: list[int] = []
        self.is_closed = False
        self._files: dict[str, os.stat_result] = {}
        self._gpu = device.index if device.type == "cuda" else None
        settings = device.type, self._gpu or 0, memory, host_memory
        if machine is None:
            self.native = _native.Offloader(*settings, None, self.arena.allocate)
        else:
            with reading_text(machine, "machine") as source:
                self.native = _native.Offloader(*settings, source, self.arena.allocate)

    def stream(self) -> int:
        # torch.cuda.current_stream() takes as long as all the rest of an acquire.
        return 0 if self._gpu is None else torch._C._cuda_getCurrentRawStream(self._gpu)

    def add(self, name: str, memory: torch.Tensor, dtype: torch.dtype) -> Weight:
        on_host = memory.cpu()
        with self.lock:
            self._forget_unused()
            number = self.native.add(name, len(on_host), _FORMATS.get(dtype), on_host.data_ptr())
        return Weight(self, number, name, len(on_host))

    def add_from_file(self, name: str, size: int, dtype: torch.dtype, path: str, offset: int) -> Weight:
        self._files.setdefault(path, os.stat(path))
        return Weight(self, self.native.add_from_file(name, size, _FORMATS.get(dtype), path, offset), name, size)

    def enter(self, model: int) -> None:
        self._refuse_rewritten_files()
        with self.lock:
            self._forget_unused()
            self.native.enter(model, self.stream())

    def leave(self) -> None:
        with self.lock:
            self.native.leave(self.stream())

    def close(self) -> None:
        self.is_closed = True
        del self.native  # which waits for the copies into the arena
        self.arena.free()

    def _refuse_rewritten_files(self) -> None:
        """One that was deleted or replaced is still open, with its old bytes."""
        for path, then in self._files.items():
            with contextlib.suppress(OSError):
                if os.path.samestat(now := os.stat(path), then) and now.st_mtime_ns != then.st_mtime_ns:
                    raise InputError(f"{path}: it was overwritten while a model runs from it; offload a new model")

    def _forget_unused(self) -> None:
        while self.unused:
            self.native.forget(self.unused.pop())
