"""Turns a networkx graph into a workload, as `dovetail import dot` does with a file."""

import heapq
import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from ._errors import InputError
from ._options import checks_keywords

if TYPE_CHECKING:
    import networkx

# The textbook's links move this much in a microsecond, which turns an edge's cost into a size.
_BYTES_PER_US = 1000
_MOST_PROCESSORS = 256
_USUAL_PROCESSORS = 4


@checks_keywords()
def from_networkx(
    graph: "networkx.DiGraph[Any]",
    *,
    processors: int | None = None,
    speeds: Iterable[float] | None = None,
    weight: str = "weight",
) -> dict[str, Any]:
    """A workload with its own machine, for `simulate`, `compare` or a study.

    The attribute `weight` holds each node's time and each edge's cost, in microseconds. An edge has its cost only
    between two processors, transfers never contend, and an edge without the attribute costs nothing.

    Give the number of identical `processors`, or their `speeds`: a task takes its time divided by the speed.
    With neither, there are 4 processors. Each op is named `str(node)`.
    """
    if not graph.is_directed():
        raise InputError("a task graph is directed; give a networkx.DiGraph")
    if len(graph) == 0:
        raise InputError("the graph has no nodes")
    speed_of = _speeds_by_device(processors, speeds)
    common_speed = speed_of["gpu0"] if len(set(speed_of.values())) == 1 else None

    ops: dict[Hashable, dict[str, Any]] = {}
    value: Any
    for node, value in graph.nodes(data=weight):
        if value is None:
            raise InputError(f"node {node!r} has no time; give it the attribute {weight!r}, or name another as weight=")
        time = _number(value)
        if time is None:
            raise InputError(f"the time of node {node!r} must be a number from 0, not {value!r}")
        ops[node] = {
            "name": str(node).replace("$", "$$"),
            "time": f"{time / common_speed!r}us"
            if common_speed
            else {device: f"{time / speed!r}us" for device, speed in speed_of.items()},
        }

    # An edge with a cost is a buffer that its producer writes and its consumer reads. One without only orders them.
    buffers: list[dict[str, Any]] = []
    edges = list(iter(graph.in_edges(data=weight, default=0)))  # the view would count them first
    for producer, consumer, value in edges:
        cost = _number(value)
        if cost is None:
            raise InputError(f"the cost of edge {producer!r} -> {consumer!r} must be a number from 0, not {value!r}")
        size = int(cost * _BYTES_PER_US + 0.5)
        if size == 0:
            ops[consumer].setdefault("after", []).append(ops[producer]["name"])
            continue
        name = f"edge{len(buffers) + 1}"
        buffers.append({"name": name, "size": size, "temporary": True})
        ops[producer].setdefault("writes", []).append(name)
        ops[consumer].setdefault("reads", []).append(name)

    return {
        "name": str(graph.name or "task-graph").replace("$", "$$"),
        "machine": {
            "name": "identical-processors" if common_speed else "related-processors",
            "devices": len(speed_of),
            "peers": {"channels": "unlimited"},
        },
        "buffers": buffers,
        "ops": [ops[node] for node in _producers_first(list(ops), edges)],
    }


def _number(value: Any) -> float | None:
    """None unless it is finite and not negative. Text counts, since networkx reads a DOT file's numbers as text."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number * _BYTES_PER_US < math.inf else None


def _speeds_by_device(processors: int | None, speeds: Iterable[float] | None) -> dict[str, float]:
    listed = None if speeds is None else list(speeds)
    count = processors if listed is None else len(listed)
    if count is None:
        count = _USUAL_PROCESSORS
    if processors not in (None, count):
        raise InputError(f"there are {processors} processors, but {count} speeds")
    if not 1 <= count <= _MOST_PROCESSORS:
        raise InputError(f"the number of processors must be from 1 to {_MOST_PROCESSORS}, not {count}")
    by_device = {}
    for device, value in enumerate(listed or [1.0] * count):
        speed = _number(value)
        if not speed:
            raise InputError(f"a speed must be a number above 0, not {value!r}")
        by_device[f"gpu{device}"] = speed
    return by_device


def _producers_first(nodes: list[Hashable], edges: list[tuple[Hashable, Hashable, Any]]) -> list[Hashable]:
    """Data edges follow the order of ops. Otherwise the nodes keep theirs, which breaks a heuristic's ties."""
    place = {node: at for at, node in enumerate(nodes)}
    consumers: list[list[int]] = [[] for _ in nodes]
    waiting = [0] * len(nodes)
    for producer, consumer, _ in edges:
        at = place[consumer]
        consumers[place[producer]].append(at)
        waiting[at] += 1
    ready = [at for at, count in enumerate(waiting) if count == 0]
    order = []
    while ready:
        done = heapq.heappop(ready)
        order.append(nodes[done])
        for at in consumers[done]:
            waiting[at] -= 1
            if waiting[at] == 0:
                heapq.heappush(ready, at)
    if len(order) < len(nodes):
        raise InputError(f"the tasks form a cycle: {_cycle(edges, set(order))}")
    return order


def _cycle(edges: list[tuple[Hashable, Hashable, Any]], ordered: set[Hashable]) -> str:
    """Each task that is not `ordered` has a producer that is not, so following those leads into a cycle."""
    producer_of = {consumer: producer for producer, consumer, _ in edges if producer not in ordered}
    steps: dict[Hashable, int] = {}
    node = next(iter(producer_of))
    while node not in steps:
        steps[node] = len(steps)
        node = producer_of[node]
    return " -> ".join(map(str, [node, *reversed(list(steps)[steps[node] :])]))
