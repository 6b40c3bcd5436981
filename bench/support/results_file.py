"""Writes a Python benchmark's results for bench_tables."""

import json
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median, quantiles
from typing import Any

Json = dict[str, Any]


def summary(samples: Sequence[float]) -> Json:
    deciles = quantiles(samples, n=10, method="inclusive")
    return {"median": median(samples), "p10": deciles[0], "p90": deciles[-1], "count": len(samples)}


def figure(what: str, samples: Sequence[float]) -> Json:
    of = summary(samples)
    return {"what": what, "value": of["median"], "spread": (of["p90"] - of["p10"]) / of["median"]}


def ratio(what: str, over: Sequence[float], under: Sequence[float]) -> Json:
    top, bottom = figure(what, over), figure(what, under)
    return {
        "what": what,
        "value": top["value"] / bottom["value"],
        "spread": math.hypot(top["spread"], bottom["spread"]),
    }


def is_met(row: Json) -> bool:
    return bool(row.get("at_least", -math.inf) <= row["value"] <= row.get("at_most", math.inf))


class ResultsFile:
    """Prints each section as it comes and rewrites the file, so that a run which is cut short keeps what it had."""

    def __init__(
        self, path: Path | None, program: str, arguments: Sequence[str], device: str = "", driver: str = ""
    ) -> None:
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        self._path = path
        self._run: Json = {
            "program": program,
            "arguments": list(arguments),
            "processor": processor[1] if processor else "an unknown processor",
            "cores": os.cpu_count(),
            "device": device,
            "driver": driver,
            "sections": [],
        }

    def add(
        self, case: str, title: str, figures: Sequence[Json], times: Sequence[Json] = (), failure: str = ""
    ) -> None:
        section = {"case": case, "title": title, "times": list(times), "figures": list(figures)}
        self._run["sections"].append(section | ({"failure": failure} if failure else {}))
        if self._path:
            self._path.write_text(json.dumps(self._run, indent=1) + "\n")

        lines = [title]
        for row in times:
            middle, low, high = (row["replay_us"][key] / 1e3 for key in ("median", "p10", "p90"))
            lines.append(f"{row['way']}: {middle:.4g} ms ({low:.4g} to {high:.4g})")
        for row in figures:
            targets = [f" ({key.replace('_', ' ')} {row[key]})" for key in ("at_least", "at_most") if key in row]
            lines.append(f"{row['what']}: {row['value']:.4g}{''.join(targets)}{'' if is_met(row) else ' MISSED'}")
        if failure:
            lines.append(f"Failed: {failure}")
        print("\n  ".join(lines), flush=True)
