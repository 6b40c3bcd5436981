"""Records five PyTorch programs, applies what dovetail proposes for each, and holds the time against the promise.

Needs PyTorch, diffusers, a GPU with 16 GB, and the program `dovetail`.
"""

import argparse
import gc
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1]))

import torch
from programs import PROGRAMS, Cures, Program, Sizes
from support.results_file import Json, ResultsFile, summary

MOST_ERROR_PERCENT = 10
FEWEST_RUNS, MOST_RUNS, SECONDS_OF_RUNS = 3, 15, 0.4


@dataclass
class Promises:
    """What `dovetail simulate` says of one trace."""

    recorded_us: float
    by_cures: dict[Cures, float]
    """The best first."""


def time_runs(program: Program) -> list[float]:
    """In microseconds, after one run to warm up."""
    times: list[float] = []
    while len(times) <= FEWEST_RUNS or (len(times) <= MOST_RUNS and sum(times[1:]) < 1e6 * SECONDS_OF_RUNS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        program()
        torch.cuda.synchronize()
        times.append(1e6 * (time.perf_counter() - start))
    return times[1:]


def record(program: Program, path: Path, with_stack: bool) -> None:
    program()  # loads the kernels and fills the allocator's cache
    torch.cuda.synchronize()
    with torch.profiler.profile(with_stack=with_stack) as profiler:
        program()
        torch.cuda.synchronize()
    profiler.export_chrome_trace(str(path))


def simulate(dovetail: str, trace: Path, machine: Path | None, output: Path) -> Promises:
    command = [dovetail, "simulate", str(trace), "--json", *(["-m", str(machine)] if machine else [])]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    output.write_text(done.stdout)
    result = json.loads(done.stdout)
    by_cures = {frozenset(edit["kind"] for edit in each["edits"]): each["predicted_us"] for each in result["proposals"]}
    return Promises(result["recorded_us"], by_cures)


class Bench:
    def __init__(self, options: argparse.Namespace, results: ResultsFile) -> None:
        self._options, self._results = options, results
        self._sizes = Sizes.drawn(options.seed)
        self.promises: dict[str, Promises] = {}
        self._with_profile: dict[str, Promises] = {}

    @contextmanager
    def surviving(self, name: str, title: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever one program does, the others still run
            self._results.add(name, title, [], failure=f"{type(error).__name__}: {error}")
        gc.collect()

    def ask(self, name: str) -> None:
        dovetail, folder, machine = self._options.dovetail, self._options.folder, self._options.machine
        trace = folder / f"{name}.json.gz"
        record(PROGRAMS[name](self._sizes, frozenset()), trace, self._options.stacks)
        promises = simulate(dovetail, trace, None, folder / f"{name}-proposals.json")
        if not promises.by_cures:
            raise RuntimeError("dovetail proposes nothing")
        self.promises[name] = promises
        if machine:
            self._with_profile[name] = simulate(dovetail, trace, machine, folder / f"{name}-with-profile.json")

    def apply(self, name: str, cures: Cures, is_best: bool) -> None:
        times, way = time_runs(PROGRAMS[name](self._sizes, cures)), " + ".join(sorted(cures))
        promised = self.promises[name].by_cures[cures]

        def error(what: str, promise: float) -> Json:
            return {"what": what, "value": 100 * abs(median(times) / promise - 1)}

        figures: list[Json] = [
            {"what": "Recorded, ms", "value": self.promises[name].recorded_us / 1e3},
            {"what": "Promised, ms", "value": promised / 1e3},
            error("Error of the promise, %", promised) | ({"at_most": MOST_ERROR_PERCENT} if is_best else {}),
        ]
        if name in self._with_profile and (informed := self._with_profile[name].by_cures.get(cures)):
            figures += [
                {"what": "Promised with this machine's profile, ms", "value": informed / 1e3},
                error("Error of that, %", informed),
            ]
        title = f"{name}, {'the best proposal' if is_best else 'another proposal'}"
        self._results.add(name, title, figures, [{"way": way, "replay_us": summary(times)}])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=f"{', '.join(PROGRAMS)}; by default all")
    parser.add_argument("--dovetail", default="dovetail", metavar="PATH", help="the program, if it is not on the PATH")
    parser.add_argument("--machine", type=Path, metavar="FILE", help="also predict with this calibrated profile")
    parser.add_argument("--folder", type=Path, default=Path("advice-traces"), help="keeps the traces and proposals")
    parser.add_argument("--stacks", action="store_true", help="record Python's stacks, which slows the host")
    parser.add_argument("--seconds", type=float, default=40, help="after this long, start no lesser proposal")
    parser.add_argument("--seed", type=int, default=1, help="draws the programs' sizes")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results for bench_tables")
    options = parser.parse_args()
    for name in set(options.programs) - set(PROGRAMS):
        parser.error(f"unknown program {name!r}; there are {', '.join(PROGRAMS)}")
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")
    return options


def main() -> None:
    options = parse_options()
    deadline = time.perf_counter() + options.seconds
    options.folder.mkdir(parents=True, exist_ok=True)
    arguments = [*options.programs, "--seed", str(options.seed), *(["--stacks"] if options.stacks else [])]
    device, driver = torch.cuda.get_device_name(), f"CUDA {torch.version.cuda}"
    bench = Bench(options, ResultsFile(options.json, Path(__file__).name, arguments, device, driver))
    torch.set_grad_enabled(False)
    gc.freeze()  # or each collection would go through all that was imported

    for name in options.programs or PROGRAMS:
        with bench.surviving(name, f"{name}, the best proposal"):
            bench.ask(name)
            bench.apply(name, next(iter(bench.promises[name].by_cures)), is_best=True)
    for name, promises in bench.promises.items():
        for cures in list(promises.by_cures)[1:]:
            if time.perf_counter() < deadline:
                with bench.surviving(name, f"{name}, another proposal"):
                    bench.apply(name, cures, is_best=False)


if __name__ == "__main__":
    main()
