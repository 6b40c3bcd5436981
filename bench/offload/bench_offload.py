"""Holds dovetail.torch.offload against other offloaders, on models that do not fit in the memory they are given.

Needs the packages of requirements.txt, a GPU with 80 GB and a host with 100 GB; with --tiny, only a CPU.
"""

import argparse
import gc
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1]))

import torch
from cases import CASES, GIB, MOST_HOST_MEMORY_OVER_MODEL, MOST_PREDICTION_ERROR_PERCENT, Size
from contest import NO_LIMIT, OURS, Contest, Outcome
from measuring import SetUp, free_unused
from models import Master
from rivals import RIVALS
from support.results_file import Json, ResultsFile, is_met, ratio, summary


def name_of(key: str) -> str:
    return RIVALS[key].name if key in RIVALS else key


def times_of(outcome: Outcome) -> list[Json]:
    return [
        {
            "way": name_of(key) + (f" ({entry.setting})" if entry.setting else ""),
            "replay_us": summary([1e6 * seconds for seconds in entry.seconds]),
        }
        for key, entry in outcome.entries.items()
    ]


def speed_figures(size: Size, outcome: Outcome) -> list[Json]:
    ours = outcome.entries[OURS].seconds
    speed_ups = {
        key: ratio(f"Speed-up over {name_of(key)}", entry.seconds, ours)
        | ({"at_least": size.least_speed_ups[key]} if key in size.least_speed_ups else {})
        for key, entry in outcome.entries.items()
        if key in RIVALS
    }
    over_no_limit = ratio("Time over that with no limit", ours, outcome.entries[NO_LIMIT].seconds)
    if size.most_over_no_limit:
        over_tuned = speed_ups.get("tuned", {})
        if over_no_limit["value"] <= size.most_over_no_limit:
            over_tuned.pop("at_least", None)
        if "at_least" not in over_tuned or not is_met(over_tuned):
            over_no_limit["at_most"] = size.most_over_no_limit
    error = 100 * abs(outcome.predicted_seconds / median(ours) - 1)
    return [
        *speed_ups.values(),
        over_no_limit,
        {"what": "Predicted, ms", "value": 1e3 * outcome.predicted_seconds},
        {"what": "Error of the prediction, %", "value": error, "at_most": MOST_PREDICTION_ERROR_PERCENT},
    ]


def fairness_figures(outcome: Outcome) -> list[Json]:
    peaks = {key: entry.contender.peak_bytes for key, entry in outcome.entries.items()}
    if not peaks[OURS]:  # on the CPU
        peaks.clear()
    rows: list[Json] = [{"what": f"Peak GiB, {name_of(key)}", "value": peak / GIB} for key, peak in peaks.items()]
    if budgeted := [peak for key, peak in peaks.items() if key in RIVALS and RIVALS[key].has_budget]:
        what = "Least peak of a rival with a budget, over dovetail's"
        rows.append({"what": what, "value": min(budgeted) / peaks[OURS], "at_least": 1})
    wrong = [name_of(key) for key, entry in outcome.entries.items() if not entry.contender.is_bit_equal]
    what = "Ways whose output differs in any bit" + (f": {', '.join(wrong)}" if wrong else "")
    return [*rows, {"what": what, "value": len(wrong), "at_most": 0}]


def set_up_figures(set_ups: dict[str, SetUp], model_bytes: int) -> list[Json]:
    rows: list[Json] = []
    for key, set_up in set_ups.items():
        rows += [
            {"what": f"Set-up of {name_of(key)}, s", "value": set_up.seconds},
            {"what": "Of which the call that wraps the model, s", "value": set_up.wrap_seconds},
            {"what": "Its host memory over the model's size", "value": set_up.host_bytes / model_bytes},
        ]
        if key == OURS:
            rows[-1]["at_most"] = MOST_HOST_MEMORY_OVER_MODEL
        else:
            rows.append(
                {"what": "dovetail's set-up over its", "value": set_ups[OURS].seconds / set_up.seconds, "at_most": 1}
            )
    return rows


def run_case(name: str, master: Master, wanted_rivals: list[str], results: ResultsFile) -> None:
    case = CASES[name]
    contest = Contest(case, master, wanted_rivals)
    outcomes = []
    for size in case.sizes:
        outcomes.append(outcome := contest.run(size))
        figures = speed_figures(size, outcome) + fairness_figures(outcome)
        results.add(name, f"{case.title}, {size.title}", figures, times_of(outcome), "; ".join(outcome.failures))

    set_ups, cold = {OURS: contest.our_set_up}, Outcome()
    for key in case.set_up_rivals:
        if key in outcomes[0].entries:
            with cold.surviving(name_of(key)):
                set_ups[key] = contest.rival_set_up(key, outcomes[0].entries[key])
    results.add(name, f"{case.title}, set-up", set_up_figures(set_ups, master.bytes), failure="; ".join(cold.failures))
    contest.close()


def gpu_and_driver() -> tuple[str, str]:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader", "--id=0"]
    version = subprocess.run(query, capture_output=True, text=True, check=False).stdout.strip() or "unknown"
    return torch.cuda.get_device_name(), f"{version} (CUDA {torch.version.cuda})"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; by default all")
    parser.add_argument("--rivals", metavar="A,B", help=f"none, or some of {', '.join(RIVALS)}; by default all")
    parser.add_argument("--tiny", action="store_true", help="run small models on the CPU, to check the benchmark")
    parser.add_argument("--seed", type=int, default=1, help="draws the weights and the inputs")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results for bench_tables")
    options = parser.parse_args()
    options.wanted_rivals = options.rivals.split(",") if options.rivals else list(RIVALS)
    for case in set(options.cases) - set(CASES):
        parser.error(f"unknown case {case!r}; there are {', '.join(CASES)}")
    for rival in set(options.wanted_rivals) - {*RIVALS, "none"}:
        parser.error(f"unknown rival {rival!r}; there are {', '.join(RIVALS)}")
    if not options.tiny and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU; --tiny runs without one")
    return options


def main() -> None:
    options = parse_options()
    device = torch.device("cpu" if options.tiny else "cuda:0")
    arguments = [*options.cases, "--seed", str(options.seed)]
    arguments += (["--rivals", options.rivals] if options.rivals else []) + (["--tiny"] if options.tiny else [])
    results = ResultsFile(options.json, Path(__file__).name, arguments, *(() if options.tiny else gpu_and_driver()))
    torch.set_grad_enabled(False)
    gc.freeze()  # or each of the many collections would go through all that was imported

    master = None
    for name in options.cases or CASES:
        start, case, whole_case = time.perf_counter(), CASES[name], Outcome()
        with whole_case.surviving(name):
            if master is None or master.recipe != case.recipe:
                master = None
                free_unused(device)
                master = Master(case.recipe, device, options.seed, options.tiny)
            run_case(name, master, options.wanted_rivals, results)
        if whole_case.failures:
            results.add(name, case.title, [], failure=whole_case.failures[0])
        print(f"{name} took {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
