import random
import subprocess
import sys

import networkx as nx
import pytest

import dovetail


def join_graph(kind=nx.DiGraph):
    """The consumer comes first, and the names need care in a workload."""
    graph = kind()
    graph.add_node((0, 1), weight=2)
    graph.add_node("$a", weight=4)
    graph.add_node(7, weight=5)
    graph.add_edge("$a", (0, 1), weight=2)
    graph.add_edge(7, (0, 1), weight=9)
    return graph


def makespan(graph, **options):
    return dovetail.simulate(dovetail.from_networkx(graph, **options), scheduler="exact").predicted_us


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
def test_an_edge_costs_only_between_two_processors(kind):
    assert makespan(join_graph(kind), processors=1) == 11
    assert makespan(join_graph(kind), processors=2) == 8


def test_a_speed_divides_the_time():
    assert makespan(join_graph(), speeds=[2]) == 5.5
    assert makespan(join_graph(), speeds=[1, 4]) == 2.75


def test_an_edge_without_the_attribute_only_orders_its_tasks():
    graph = nx.DiGraph([("$a", 1), ("$a", 2)])
    nx.set_node_attributes(graph, "3", "Weight")
    assert makespan(graph, processors=3, weight="Weight") == 6


@pytest.mark.parametrize("speeds", [[1, 1, 1], [1, 2.5, 0.7]])
def test_a_graph_is_planned_as_its_dot_file_is(tmp_path, speeds):
    rng = random.Random(1)
    graph = nx.DiGraph()
    graph.add_nodes_from((node, {"weight": rng.uniform(1, 9)}) for node in rng.sample(range(40), 40))
    graph.add_weighted_edges_from(
        (*sorted(rng.sample(range(40), 2)), rng.choice([0, rng.uniform(0, 9)])) for _ in range(80)
    )
    lines = [f"{node} [Weight={time}]" for node, time in graph.nodes(data="weight")]
    lines += [f"{first} -> {second} [Weight={cost}]" for first, second, cost in graph.in_edges(data="weight")]
    (tmp_path / "g.dot").write_text("digraph {\n" + "\n".join(lines) + "\n}")
    command = [sys.executable, "-m", "dovetail", "import", "dot", "g.dot", "-o", "g.yaml"]
    subprocess.run([*command, "--speeds", ",".join(map(str, speeds))], cwd=tmp_path, check=True)

    converted = dovetail.from_networkx(graph, speeds=speeds)
    for scheduler in ["heft", "cpop", "round-robin"]:
        imported = dovetail.check(tmp_path / "g.yaml", scheduler=scheduler)
        assert dovetail.check(converted, scheduler=scheduler).predicted_us == imported.predicted_us > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda graph: graph.add_node("z"), "node 'z' has no time"),
        (lambda graph: graph.add_node("z", weight=float("nan")), "the time of node 'z' must be a number"),
        (lambda graph: graph.add_edge("$a", 7, weight=-1), r"the cost of edge '\$a' -> 7 must be a number"),
        (lambda graph: graph.add_edges_from([("$a", 7), (7, "$a")]), r"cycle: 7 -> \$a -> 7"),
        (lambda graph: graph.add_node("7", weight=1), "duplicate op name '7'"),
        (lambda graph: graph.clear(), "no nodes"),
    ],
)
def test_a_bad_graph_is_refused_with_its_node_or_edge(change, message):
    graph = join_graph()
    change(graph)
    with pytest.raises(dovetail.InputError, match=message):
        makespan(graph, processors=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"processors": 0}, "from 1 to 256"),
        ({"speeds": [1, 0]}, "above 0"),
        ({"processors": 3, "speeds": [1, 2]}, "3 processors, but 2 speeds"),
    ],
)
def test_bad_processors_are_refused(options, message):
    with pytest.raises(dovetail.InputError, match=message):
        dovetail.from_networkx(join_graph(), **options)


def test_an_undirected_graph_is_refused():
    with pytest.raises(dovetail.InputError, match="directed"):
        dovetail.from_networkx(join_graph(nx.Graph), processors=2)


def test_the_default_is_four_processors():
    assert dovetail.from_networkx(join_graph()) == dovetail.from_networkx(join_graph(), processors=4)


def test_a_study_takes_the_workloads_as_they_are():
    one, two = (dovetail.from_networkx(join_graph(), processors=count) for count in (1, 2))
    loop = {"for": {"i": "1..2"}, "do": [{**two, "name": "g$i", "schedulers": ["serial"]}]}
    cases = dovetail.study({"workloads": [one, two, loop], "schedulers": ["exact"]}).cases
    assert not any(case["error"] for case in cases)
    assert [case["workload"] for case in cases] == ["task-graph", "task-graph#2", "g1", "g2"]
    assert [case["scheduler"] for case in cases] == ["exact", "exact", "serial", "serial"]
    assert [case["predicted_us"] for case in cases[:2]] == [11, 8]
    assert dovetail.study({"workloads": two, "schedulers": "exact"}).cases[0]["predicted_us"] == 8
