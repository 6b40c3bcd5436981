"""Holds dovetail against SAGA: the heuristics' makespans, and the time that HEFT takes from Python.

Needs the packages dovetail-gpu, anrg-saga and networkx. Run it with PYTHONHASHSEED=0, since SAGA breaks ties by the
order of Python's sets.
"""

import argparse
import gc
import math
import random
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import geometric_mean

import networkx as nx
import saga
from saga import schedulers
from saga.schedulers.cpop import upward_rank
from support import textbook
from support.results_file import Json, ResultsFile, figure, ratio
from support.textbook import Instance, Slot

import dovetail

HEURISTICS = {
    "mct": (schedulers.MCTScheduler, textbook.mct),
    "olb": (schedulers.OLBScheduler, textbook.olb),
    "heft": (schedulers.HeftScheduler, textbook.heft),
    "cpop": (schedulers.CpopScheduler, textbook.cpop),
    "min-min": (schedulers.MinMinScheduler, textbook.min_min),
    "max-min": (schedulers.MaxMinScheduler, textbook.max_min),
    "etf": (schedulers.ETFScheduler, textbook.etf),
    "sufferage": (schedulers.SufferageScheduler, textbook.sufferage),
    "gdl": (schedulers.GDLScheduler, textbook.gdl),
}


def random_instance(rng: random.Random, tasks: int, processors: int, edge_scale: float) -> Instance:
    """Each task follows up to three earlier ones. One entry and one exit keep SAGA from adding tasks of its own."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    for at in range(tasks):
        if at == tasks - 1:
            producers = [task for task in graph if not graph.succ[task]]
        else:
            producers = [f"t{earlier}" for earlier in rng.sample(range(at), min(at, rng.randint(1, 3)))]
        graph.add_node(f"t{at}", weight=rng.uniform(10, 100))
        for producer in producers:
            # dovetail's edges are whole bytes, a thousand to the microsecond.
            graph.add_edge(producer, f"t{at}", weight=round(edge_scale * rng.uniform(10, 100), 3))
    return Instance(graph, [rng.uniform(0.5, 2) for _ in range(processors)])


def for_saga(instance: Instance) -> tuple[saga.Network, saga.TaskGraph]:
    speeds = {f"p{processor}": speed for processor, speed in enumerate(instance.speeds)}
    network = saga.Network.create(speeds.items(), [(one, other, 1.0) for one, other in combinations(speeds, 2)])
    return network, saga.TaskGraph.from_nx(instance.graph)


def in_sagas_order(instance: Instance, network: saga.Network, tasks: saga.TaskGraph) -> Instance:
    """`mct` and `olb` take the tasks, and `olb` the idle processors, in whatever order they are given."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from((task.name, {"weight": task.cost}) for task in tasks.topological_sort())
    graph.add_edges_from(instance.graph.edges(data=True))
    return Instance(graph, [node.speed for node in network.nodes])


def for_dovetail(instance: Instance) -> Json:
    return dovetail.from_networkx(instance.graph, speeds=instance.speeds)


def our_makespan(workload: Json, scheduler: str) -> float:
    result = dovetail.simulate(workload, scheduler=scheduler, progress=False)
    if not result.ok:
        raise RuntimeError(f"{scheduler} made a wrong plan:\n{result}")
    return float(result.predicted_us)


def is_equal(one: float, other: float) -> bool:
    return math.isclose(one, other, abs_tol=1e-3)  # a result gives times to the nanosecond


def makespans(rng: random.Random) -> list[tuple[str, list[Json]]]:
    graphs = 200
    pairs: dict[str, list[tuple[float, float]]] = {name: [] for name in HEURISTICS}
    explained = dict.fromkeys(HEURISTICS, 0)
    for _ in range(graphs):
        instance = random_instance(rng, rng.randint(10, 50), rng.randint(2, 8), rng.choice([0.1, 1, 5]))
        network, tasks = for_saga(instance)
        instance = in_sagas_order(instance, network, tasks)
        workload = for_dovetail(instance)
        for name, (scheduler, restated) in HEURISTICS.items():
            ours, theirs = our_makespan(workload, name), scheduler().schedule(network, tasks)
            slots = {
                task.name: Slot(task.end, processor, task.start)
                for processor, node in enumerate(network.nodes)
                for task in theirs[node]
            }
            pairs[name].append((ours, theirs.makespan))
            as_ours, as_theirs = restated(instance, None), restated(instance, slots)
            explained[name] += is_equal(as_ours, ours) and is_equal(as_theirs, theirs.makespan)
    return [
        (
            f"`{name}`",
            [
                {"what": f"Equal makespans, of {graphs}", "value": sum(is_equal(*pair) for pair in both)},
                {"what": "Equal or explained", "value": explained[name], "at_least": graphs},
                {"what": "dovetail's over SAGA's, geometric mean", "value": geometric_mean(a / b for a, b in both)},
            ],
        )
        for name, both in pairs.items()
    ]


def seconds_of(work: Callable[[], object]) -> float:
    """The time that the process computes, which leaves out what other processes take from it."""
    upward_rank.cache_clear()  # or SAGA would rank the tasks only in the first round
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def speed_on(instance: Instance) -> list[Json]:
    rounds = 5
    ways: dict[str, Callable[[], object]] = {
        "SAGA, ms": lambda: schedulers.HeftScheduler().schedule(*for_saga(instance)).makespan,
        "Of which building the graph, ms": lambda: for_saga(instance),
        "dovetail, ms": lambda: our_makespan(for_dovetail(instance), "heft"),
        "Of which `from_networkx`, ms": lambda: for_dovetail(instance),
    }
    samples: dict[str, list[float]] = {what: [] for what in ways}
    for _ in range(rounds):
        for what, work in ways.items():
            samples[what].append(1e3 * seconds_of(work))
    speed_up = ratio("Speed-up", samples["SAGA, ms"], samples["dovetail, ms"])
    return [*(figure(what, times) for what, times in samples.items()), speed_up | {"at_least": 50}]


def speed(rng: random.Random) -> list[tuple[str, list[Json]]]:
    return [
        (f"HEFT, 1,000 tasks on {processors} processors", speed_on(random_instance(rng, 1000, processors, 1)))
        for processors in (4, 16)
    ]


def main() -> None:
    cases = {"makespans": makespans, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{' or '.join(cases)}; by default both")
    parser.add_argument("--seed", type=int, default=1, help="draws the graphs")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results for bench_tables")
    options = parser.parse_args()
    for case in set(options.cases) - set(cases):
        parser.error(f"unknown case {case!r}; there are {' and '.join(cases)}")
    if sys.flags.hash_randomization:
        parser.error("set PYTHONHASHSEED=0, or SAGA's ties change from run to run")

    results = ResultsFile(options.json, Path(__file__).name, [*options.cases, "--seed", str(options.seed)])
    for case in options.cases or cases:
        for title, figures in cases[case](random.Random(options.seed)):
            results.add(case, title, figures)


if __name__ == "__main__":
    main()
