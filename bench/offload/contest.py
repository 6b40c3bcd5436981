"""Runs dovetail and its rivals on one case, each rival with its best settings and no less memory."""

import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cases import GIB, Case, Size
from measuring import Contender, Problem, SetUp, cold_start, free_unused
from models import Master, bytes_of, layers_of
from rivals import RIVALS, Offloaded, Rival
from torch import nn

import dovetail.torch

OURS, NO_LIMIT = "dovetail", "no limit"

OUR_WARM_UP_PASSES = 10  # it watches, plans, and may plan again
COLD_RIVAL_PASSES = 5
ROUNDS, ROUNDS_ALONE, ROUNDS_IF_SLOW = 7, 5, 3
SLOW_SECONDS = 0.35
MOST_TOP_UPS = 4


@dataclass
class Entry:
    """A contender on one size of input."""

    contender: Contender
    setting: str = ""
    memory: int = 0
    trial_seconds: float = 0
    seconds: list[float] = field(default_factory=list)


@dataclass
class Outcome:
    entries: dict[str, Entry] = field(default_factory=dict)
    predicted_seconds: float = 0
    failures: list[str] = field(default_factory=list)

    @contextmanager
    def surviving(self, who: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            traceback.print_exc(limit=-3)
            self.failures.append(f"{who}: {type(error).__name__}: {error}"[:200])


class Contest:
    def __init__(self, case: Case, master: Master, wanted_rivals: Collection[str]) -> None:
        self._master, self._device, self._wanted_rivals = master, master.device, wanted_rivals
        self._memory = round(case.share_of_model * master.bytes)
        self._whole_model = master.on_device()
        self._first_problem = self._problem(case.sizes[0])
        self._plan: Any = None
        self._ours, self.our_set_up = cold_start(
            master.pageable, self._offload, self._device, self._first_problem, OUR_WARM_UP_PASSES
        )
        self._warm_for = case.sizes[0]

    def run(self, size: Size) -> Outcome:
        problem = self._problem(size)
        if size is not self._warm_for:
            self._warm_for = size
            self._ours.start_afresh()
            for _ in range(OUR_WARM_UP_PASSES):
                self._ours.run(problem)
        no_limit = Contender(lambda: Offloaded(self._whole_model), self._device, held_bytes=self._master.bytes)
        outcome = Outcome({NO_LIMIT: Entry(no_limit), OURS: Entry(self._ours)})
        rivals = [key for key in RIVALS if key in size.rivals and key in self._wanted_rivals]

        self._race([NO_LIMIT, OURS, *(key for key in rivals if not RIVALS[key].runs_alone)], ROUNDS, problem, outcome)
        outcome.predicted_seconds = self._plan.predicted_us / 1e6
        facts = ("plans_made", "measured_us", "device_bytes", "host_bytes")
        print(self._plan, *(f"{fact}: {getattr(self._plan, fact)}" for fact in facts), sep="\n", flush=True)
        for key in rivals:
            if RIVALS[key].runs_alone:
                self._race([key], ROUNDS_ALONE, problem, outcome)
        return outcome

    def rival_set_up(self, key: str, entry: Entry) -> SetUp:
        """With the settings that won on the first size."""
        wrap = RIVALS[key].settings[entry.setting]
        contender, set_up = cold_start(
            self._master.pageable,
            lambda model: wrap(model, entry.memory, self._device),
            self._device,
            self._first_problem,
            COLD_RIVAL_PASSES,
        )
        contender.close()
        return set_up

    def close(self) -> None:
        self._ours.close()

    def _offload(self, model: nn.Module) -> Offloaded:
        self._plan = dovetail.torch.offload(model, memory=self._memory, device=self._device.type)
        return Offloaded(model, self._plan.remove)

    def _problem(self, size: Size) -> Problem:
        inputs = self._master.inputs(size.tokens)
        expected = self._whole_model(**inputs)[0]
        if not (expected.isfinite().all() and expected.any()):
            raise RuntimeError("the output overflows or vanishes, so that comparing it would prove nothing")
        return Problem(inputs, expected)

    def _race(self, keys: list[str], rounds: int, problem: Problem, outcome: Outcome) -> None:
        """Sets up the rivals among `keys`, times all in turn, and takes the rivals down again."""
        for key in keys:
            if key in RIVALS and (best := self._best_of(RIVALS[key], problem, outcome)):
                outcome.entries[key] = best
        entries = {key: outcome.entries[key] for key in keys if key in outcome.entries}
        running = dict(entries)
        for turn in range(-1, rounds):  # the first refills the allocator's cache, which the trials have emptied
            for key, entry in list(running.items()):
                if entry.trial_seconds > SLOW_SECONDS and turn >= ROUNDS_IF_SLOW:
                    continue
                if key not in RIVALS:
                    entry.seconds.append(entry.contender.run(problem))
                    continue
                del running[key], outcome.entries[key]
                with outcome.surviving(RIVALS[key].name):
                    entry.seconds.append(entry.contender.run(problem))
                    running[key] = outcome.entries[key] = entry
        for key, entry in entries.items():
            del entry.seconds[:1]
            if key in RIVALS:
                with outcome.surviving(RIVALS[key].name):
                    entry.contender.close()

    def _best_of(self, rival: Rival, problem: Problem, outcome: Outcome) -> Entry | None:
        """The fastest settings, of those that give the right output if any does."""
        kept: list[Entry] = []
        for setting in rival.settings:
            with outcome.surviving(f"{rival.name} {setting}".strip()):
                kept.append(self._trial(rival, setting, problem))
                kept.sort(key=lambda entry: (not entry.contender.is_bit_equal, entry.trial_seconds))
                if len(kept) > 1:
                    kept.pop().contender.close()
            free_unused(self._device)
        return kept[0] if kept else None

    def _trial(self, rival: Rival, setting: str, problem: Problem) -> Entry:
        """Gives the rival more until its peak is no lower than dovetail's."""
        load = self._master.pinned if rival.pins else self._master.pageable
        smallest_layer = min(map(bytes_of, layers_of(self._master.skeleton).values()))
        memory, top_ups = self._memory, 0
        while True:
            contender = Contender(partial(rival.settings[setting], load(), memory, self._device), self._device)
            contender.run(problem)  # diffusers learns the order here
            seconds = contender.run(problem)
            shortfall = self._ours.peak_bytes - contender.peak_bytes
            if shortfall <= 0 or not rival.has_budget or top_ups == MOST_TOP_UPS:
                break
            contender.close()
            memory, top_ups = memory + max(shortfall, smallest_layer // 2), top_ups + 1
        if len(rival.settings) > 1:
            seconds = min(seconds, contender.run(problem))
        print(
            f"Tried {rival.name} {setting}: {1e3 * seconds:.4g} ms, peak {contender.peak_bytes / GIB:.2f} GiB"
            f"{f', top-ups: {top_ups}' if top_ups else ''}{'' if contender.is_bit_equal else ', WRONG OUTPUT'}",
            flush=True,
        )
        return Entry(contender, setting, memory, seconds)
