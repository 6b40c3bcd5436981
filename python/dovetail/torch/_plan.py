"""What `offload` gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from .. import _inputs, _native, _options
from .._errors import InputError
from .._native import format_size, format_time
from ._installation import Installation

_Answer = TypeVar("_Answer")
_MORE_MEMORY = (1.25, 1.5, 2)
_WORTH_TELLING = 0.97


class Plan:
    """The plan of an offloaded model, which follows the model's calls. Printing it gives a summary.

    A pass is the calls that repeat: usually one call of the model, with its backward pass if it has one.
    Reading a figure waits for the device.
    """

    def __init__(self, installation: Installation, kept: Sequence[str], kept_bytes: int) -> None:
        self._installation, self._kept, self._kept_bytes = installation, list(kept), kept_bytes

    @property
    def predicted_us(self) -> float | None:
        """The time of a pass. None before the first call."""
        return self._status().predicted

    @property
    def measured_us(self) -> float | None:
        """The median of the latest passes under this plan. None before the first of them."""
        return self._status().measured

    @property
    def resident(self) -> list[str]:
        """The tensors that stay on the device from pass to pass, plain or packed."""
        return self._kept + self._status().resident

    @property
    def packed(self) -> list[str]:
        """The weights that are held and moved packed."""
        return self._status().packed

    @property
    def device_bytes(self) -> int:
        """All that is held on the device, which `memory` bounds."""
        return self._kept_bytes + self._status().arena_bytes

    @property
    def host_bytes(self) -> int:
        """All that is held on the host, which `host_memory` bounds."""
        return self._status().host_bytes

    @property
    def plans_made(self) -> int:
        """How many plans the model has had."""
        return self._status().plans_made

    def predict(self, memory: _options.Size) -> float:
        """The microseconds that a pass would take with this `memory`."""
        arena = _options.size(memory, "memory") - self._kept_bytes
        if arena <= 0:
            raise InputError(f"memory: the tensors that must stay take {format_size(self._kept_bytes)} already")
        return self._ask(lambda native: native.predict(arena))

    def report(self, path: _inputs.Path) -> None:
        """Writes a page with the timeline of a pass."""
        page = self._ask(_native.Offloader.report).html()
        Path(_options.path(path, "path")).write_text(page, encoding="utf-8")

    def remove(self) -> None:
        """Gives the plain model back, with its present weights, on the device that it came from."""
        if not self._installation.engine.is_closed:
            self._installation.give_back()

    def __str__(self) -> str:
        if self._installation.engine.is_closed:
            return "The plan was removed."
        status = self._status()
        if status.predicted is None:
            return "There is no plan until the model has been called once."
        held = self._kept_bytes + status.arena_bytes
        lines = {
            "Predicted": f"{format_time(status.predicted)} a pass",
            "Measured": "not yet" if status.measured is None else format_time(status.measured),
            "Device": f"{format_size(held)}; {len(self._kept) + len(status.resident)} tensors stay",
            "Host": f"{format_size(status.host_bytes)}; {len(status.packed)} weights are packed",
            "Uploads": f"{format_size(status.uploaded_bytes)} in each pass",
            "More memory": self._gains_from_memory(held, status.predicted),
        }
        if status.unplanned_uses:
            lines["Unplanned"] = f"{status.unplanned_uses} operations of the latest call"
        return "\n".join(f"{label:13}{text}" for label, text in lines.items())

    def _gains_from_memory(self, held: int, time: float) -> str:
        gains = []
        for memory in (int(held * factor) for factor in _MORE_MEMORY):
            if (quicker := self.predict(memory)) < _WORTH_TELLING * time:
                gains.append(f"{format_time(quicker)} in {format_size(memory)}")
                time = quicker
        return ", ".join(gains) or "twice as much would gain under 3%"

    def _status(self) -> _native.OffloadStatus:
        return self._ask(_native.Offloader.status)

    def _ask(self, question: Callable[[_native.Offloader], _Answer]) -> _Answer:
        engine = self._installation.engine
        with engine.lock:
            if engine.is_closed:
                raise InputError("the plan was removed")
            return question(engine.native)
