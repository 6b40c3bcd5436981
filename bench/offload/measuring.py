"""Times a contender's set-up and passes, and keeps account of its memory and of whether its outputs are right."""

import ctypes
import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import torch
from models import Inputs
from rivals import Offloaded
from torch import Tensor, nn

STEADY_WITHIN = 1.1


@dataclass(frozen=True)
class Problem:
    inputs: Inputs
    expected: Tensor


@dataclass(frozen=True)
class SetUp:
    wrap_seconds: float
    seconds: float
    host_bytes: int


def now(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()


def device_bytes(device: torch.device, which: str) -> int:
    """`which` is "current" or "peak". Unlike the allocated bytes, these include what record_stream holds back."""
    if device.type != "cuda":
        return 0
    torch.empty(1, device=device)  # only an allocation makes the allocator see that held blocks have come free
    return int(torch.cuda.memory_stats(device)[f"active_bytes.all.{which}"])


def resident_host_bytes() -> int:
    ctypes.CDLL(None).malloc_trim(0)  # or what malloc keeps of one contender's weights would serve the next for free
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def free_unused(device: torch.device) -> None:
    gc.collect()
    if device.type == "cuda":
        torch.cuda.empty_cache()


class Contender:
    """Others are on the device too, so its memory is the sum of the changes that its own calls have made."""

    def __init__(self, set_up: Callable[[], Offloaded], device: torch.device, held_bytes: int = 0) -> None:
        self._device, self._held_bytes = device, held_bytes
        self.start_afresh()
        with self._accounted() as note_peak:
            start = now(device)
            self._offloaded = set_up()
            self.wrap_seconds = now(device) - start
            note_peak()

    def start_afresh(self) -> None:
        self.peak_bytes = 0
        self.is_bit_equal = True

    def run(self, problem: Problem) -> float:
        """The seconds of one pass, with all that it has enqueued."""
        with self._accounted() as note_peak:
            start = now(self._device)
            output = self._offloaded.forward(**problem.inputs)[0]
            seconds = now(self._device) - start
            note_peak()
            self.is_bit_equal &= torch.equal(output.view(torch.int16), problem.expected.view(torch.int16))
            del output
        return seconds

    def close(self) -> None:
        self._offloaded.close()
        del self._offloaded
        free_unused(self._device)

    @contextmanager
    def _accounted(self) -> Iterator[Callable[[], None]]:
        others_bytes = device_bytes(self._device, "current") - self._held_bytes
        if self._device.type == "cuda":
            torch.cuda.reset_peak_memory_stats(self._device)

        def note_peak() -> None:
            self.peak_bytes = max(self.peak_bytes, device_bytes(self._device, "peak") - others_bytes)

        yield note_peak
        self._held_bytes = device_bytes(self._device, "current") - others_bytes


def cold_start(
    load: Callable[[], nn.Module],
    wrap: Callable[[nn.Module], Offloaded],
    device: torch.device,
    problem: Problem,
    passes: int,
) -> tuple[Contender, SetUp]:
    """Starts with nothing in torch's caches of device and pinned memory, as a new process does."""
    free_unused(device)
    if device.type == "cuda":
        torch._C._host_emptyCache()
    before = resident_host_bytes()
    model = load()
    contender = Contender(lambda: wrap(model), device)
    times = [contender.run(problem) for _ in range(passes)]
    steady = median(times[-3:])
    unsteady = max((at + 1 for at, seconds in enumerate(times) if seconds > STEADY_WITHIN * steady), default=0)
    seconds = contender.wrap_seconds + sum(times[:unsteady]) - unsteady * steady
    return contender, SetUp(contender.wrap_seconds, seconds, resident_host_bytes() - before)
