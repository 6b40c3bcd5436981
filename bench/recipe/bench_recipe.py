"""Times the CUDA C++ that `dovetail run --cuda` writes against dovetail's own run of the same plan. Needs a GPU."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1]))

from support.results_file import Json, ResultsFile, ratio, summary

HERE = Path(__file__).resolve().parent
MOST_DIFFERENCE_PERCENT = 2
FEWEST_ROUNDS = 2  # for a spread


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    pieces: int
    lanes: int = 1
    passes: int = 1
    work: int = 100
    options: tuple[str, ...] = ()


# Where copies go both ways at once, which a busy host disturbs, the kernels take longer than they do.
CASES = (
    Case("chain", "A chain bound by its uploads, with no limit", pieces=64),
    Case(
        "jobs",
        "Jobs bound by their kernels, in 192 MiB",
        pieces=16,
        lanes=16,
        work=3000,
        options=("--memory-limit", "192MiB"),
    ),
    Case(
        "repeated",
        "Two passes over 512 MiB in 160 MiB, repeated",
        pieces=32,
        passes=2,
        options=("--memory-limit", "160MiB", "--iterations", "100"),
    ),
)


class CaseError(Exception):
    pass


def output_of(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise CaseError(f"{Path(command[0]).name} ended with status {done.returncode}: {done.stderr.strip()[-1000:]}")
    return done.stdout


class Comparison:
    """One case's plan, run in turn by dovetail and as compiled code. Each round gives the median of either."""

    def __init__(self, case: Case, options: argparse.Namespace, folder: Path) -> None:
        self.case = case
        self.report: Json = {}
        self.failure = ""
        self._options = options
        self._folder = folder
        self._own_times: list[float] = []
        self._compiled_times: list[float] = []
        folder.mkdir()

    def attempt(self, step: Callable[["Comparison"], None]) -> None:
        try:
            if not self.failure:
                step(self)
        except CaseError as error:
            self.failure = str(error)

    def run_dovetail(self) -> None:
        case, plan = self.case, self._folder / "plan.json"
        command: list[str | Path] = [self._options.dovetail, "run", HERE / "churn.yaml", "--json", *case.options]
        command += ["--backend", "cuda", "--machine", self._options.machine]
        for parameter in ("pieces", "lanes", "passes", "work"):
            command += ["--set", f"{parameter}={getattr(case, parameter)}"]
        command += ["--plan", plan] if self.report else ["--save-plan", plan, "--cuda", self._folder / "plan.cu"]
        self.report = json.loads(output_of(command))
        self._own_times.append(self.report["measured_us"])

    def compile(self) -> None:
        flags = ["-std=c++17", "-O2", f"-arch={self._options.arch}", f"-I{self._folder}"]
        output_of([self._options.nvcc, *flags, HERE / "harness.cu", "-o", self._folder / "harness"])

    def run_compiled(self) -> None:
        case = self.case
        times = output_of([self._folder / "harness", str(case.pieces), str(case.passes), str(case.work)])
        self._compiled_times.append(median(map(float, times.split())))

    def add_to(self, results: ResultsFile) -> None:
        if len(self._compiled_times) < FEWEST_ROUNDS:
            results.add(self.case.name, self.case.title, [], failure=self.failure)
            return
        over = ratio("the compiled code's time over dovetail's", self._compiled_times, self._own_times)
        difference = {"what": "difference, %", "value": 100 * abs(over["value"] - 1)}
        times = [
            {"way": "dovetail run", "replay_us": summary(self._own_times)},
            {"way": "compiled code", "replay_us": summary(self._compiled_times)},
        ]
        figures = [over, difference | {"at_most": MOST_DIFFERENCE_PERCENT}]
        results.add(self.case.name, self.case.title, figures, times, self.failure)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dovetail", help="the program, built with CUDA")
    parser.add_argument("--machine", default="h100", help="to plan for; a shipped one saves the calibration")
    parser.add_argument("--nvcc", default=shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc")
    parser.add_argument("--arch", default="native", help="for nvcc")
    parser.add_argument("--seconds", type=float, default=36, help="after two rounds, begin none that would end later")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results for bench_tables")
    options = parser.parse_args()
    for program in (options.dovetail, options.nvcc):
        if not shutil.which(program):
            parser.error(f"cannot run {program!r}")
    return options


def measure(comparisons: Sequence[Comparison], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for comparison in comparisons:
        comparison.attempt(Comparison.run_dovetail)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda comparison: comparison.attempt(Comparison.compile), comparisons))
    for comparison in comparisons:
        comparison.attempt(Comparison.run_compiled)

    rounds, last_round = 1, 0.0
    while rounds < FEWEST_ROUNDS or time.monotonic() + last_round < deadline:
        if all(comparison.failure for comparison in comparisons):
            return
        start = time.monotonic()
        for comparison in comparisons:
            comparison.attempt(Comparison.run_dovetail)
            comparison.attempt(Comparison.run_compiled)
        rounds, last_round = rounds + 1, time.monotonic() - start


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        comparisons = [Comparison(case, options, Path(folder) / case.name) for case in CASES]
        measure(comparisons, options.seconds)
    report = next((comparison.report for comparison in comparisons if comparison.report), {})
    arguments = ["--machine", Path(options.machine).name]
    results = ResultsFile(
        options.json, Path(__file__).name, arguments, report.get("device", ""), report.get("driver", "")
    )
    for comparison in comparisons:
        comparison.add_to(results)
    sys.exit(1 if any(comparison.failure for comparison in comparisons) else 0)


if __name__ == "__main__":
    main()
