import functools
import os
import random
import signal

import pytest

import dovetail

GRAPHS = {
    "workloads": [
        "heft-paper",
        {"for": {"seed": "1..3"}, "do": [{"generate": "layered", "layers": 5, "width": 5, "seed": "seed"}]},
        {"generate": "batch", "jobs": 6},
    ],
}


def my_heft(problem):
    return problem.list_schedule(problem.upward_ranks())


def heft_by_hand(problem):
    ranks = {}
    for op in reversed(problem.ops):
        paths = [problem.mean_transfer_time(op, later) + ranks[later] for later in problem.successors(op)]
        ranks[op] = problem.mean_time(op) + max(paths, default=0)
    table = dovetail.Timetable(problem)
    while table.ready:
        table.book(max(table.ready, key=lambda op: round(ranks[op], 6)))
    return table.arrangement()


def my_min_min(problem):
    table = dovetail.Timetable(problem, fill_gaps=False)
    while table.ready:
        table.book(min(table.ready, key=lambda op: table.earliest(op).end))
    return table.arrangement()


def with_paper(function):
    return dovetail.simulate("heft-paper", scheduler=function)


def test_heuristics_in_python_give_the_times_of_their_twins_in_cpp():
    study = {**GRAPHS, "schedulers": ["heft", "min-min"]}
    cases = dovetail.study(study, heuristics=[my_heft, my_min_min], threads=3).cases
    times = {
        name: [c["predicted_us"] for c in cases if c["scheduler"] == name] for name in {c["scheduler"] for c in cases}
    }
    assert len(times["heft"]) == 5 and None not in times["heft"]
    assert times["my_heft"] == times["heft"]
    assert times["my_min_min"] == times["min-min"] != times["heft"]


def test_the_queries_are_enough_for_the_makespan_of_the_heft_paper():
    assert with_paper(heft_by_hand).predicted_us == 80


def test_the_queries_give_the_figures_of_the_heft_paper():
    def look(problem):
        first, second = problem.ops[:2]
        one, other, _ = problem.times(first)
        assert list(problem.times(first).values()) == [14, 16, 9]
        assert (problem.predecessors(second), len(problem.successors(first))) == ([first], 5)
        assert problem.upward_ranks()[first] == pytest.approx(108)
        assert problem.downward_ranks()[second] == pytest.approx(13 + 18)
        (datum,) = problem.inputs(second)
        assert datum.producer == first
        assert problem.transfer_time(datum.bytes, one, other) == pytest.approx(18)
        assert problem.capacity(one) > datum.bytes
        table = dovetail.Timetable(problem)
        table.book(first, one)
        assert (table.slot(first).device, table.makespan) == (one, 14)
        assert (table.earliest(second, one).start, table.earliest(second, other).start) == (14, pytest.approx(32))
        return my_heft(problem)

    assert with_paper(look).predicted_us == 80


@pytest.mark.parametrize("container", [list, lambda devices: dict(enumerate(devices))])
def test_a_heuristic_may_return_a_whole_order_and_placement(container):
    def first_processor(problem):
        return iter(problem.ops), container([next(iter(problem.times(op))) for op in problem.ops])

    assert with_paper(first_processor).predicted_us == 127


def test_compare_sets_functions_beside_names():
    def weighted(problem, weight):
        return problem.list_schedule([weight * rank for rank in problem.upward_ranks()])

    comparison = dovetail.compare("heft-paper", scheduler=["cpop", my_heft, functools.partial(weighted, weight=2)])
    times = {one["scheduler"]: one["predicted_us"] for one in comparison.schedulers}
    assert times == {"cpop": 86, "my_heft": 80, "weighted(weight=2)": 80}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda order, devices: None, r"returned None, but must return \(order, devices\)"),
        (lambda order, devices: order, r"must return \(order, devices\)"),
        (lambda order, devices: (order[:-1], devices), "its order lacks '"),
        (lambda order, devices: (order + order, devices), "twice"),
        (lambda order, devices: ([-1, *order], devices), "holds -1, but the ops are the numbers 0 to 9"),
        (lambda order, devices: ([0.0, *order], devices), "holds 0.0"),
        (lambda order, devices: (order[::-1], devices), "which it depends on"),
        (lambda order, devices: (order, devices[1:]), "10 ops, but it gave devices for 9"),
        (lambda order, devices: (order, [1] * 10), "on 1, but that runs only on"),
        (lambda order, devices: (order, ["host"] * 10), "on 'host', but that runs only on"),
    ],
)
def test_a_bad_return_is_refused_with_the_heuristic_and_the_cause(spoil, message):
    def spoilt(problem):
        return spoil(*my_heft(problem))

    with pytest.raises(dovetail.InputError, match=f"scheduler 'spoilt'.*{message}"):
        with_paper(spoilt)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda problem, table: problem.times(10), "there is no op 10"),
        (lambda problem, table: problem.predecessors(-1), "there is no op -1"),
        (lambda problem, table: problem.capacity("nowhere"), "there is no device 'nowhere'"),
        (lambda problem, table: problem.list_schedule([1]), "10 ops, but 1 priorities"),
        (lambda problem, table: problem.list_schedule([float("nan")] * 10), "is not a number"),
        (lambda problem, table: table.book(9), "waits for"),
        (lambda problem, table: [table.book(0), table.book(0)], "booked already"),
        (lambda problem, table: table.book(0, "host"), "cannot run on 'host'"),
        (lambda problem, table: table.slot(0), "not booked yet"),
        (lambda problem, table: table.arrangement(), "not booked yet"),
    ],
)
def test_a_bad_query_raises(misuse, message):
    with pytest.raises(dovetail.InputError, match=message):
        with_paper(lambda problem: misuse(problem, dovetail.Timetable(problem)))


def test_a_problem_that_is_kept_beyond_the_call_raises():
    kept = []

    def keeper(problem):
        kept.extend([problem, dovetail.Timetable(problem)])
        return my_heft(problem)

    with_paper(keeper)
    for use in (kept[0].upward_ranks, lambda: kept[1].book(0), kept[1].arrangement):
        with pytest.raises(dovetail.InputError, match="only until its heuristic returns"):
            use()


def broken(problem):
    return 1 / 0


def test_an_exception_reaches_the_caller_with_its_traceback():
    with pytest.raises(ZeroDivisionError) as caught:
        with_paper(broken)
    assert caught.traceback[-1].name == "broken"


def test_in_a_study_an_exception_fails_only_the_heuristics_cases_and_names_the_line():
    cases = dovetail.study({"workloads": "heft-paper", "schedulers": "auto"}, heuristics=broken).cases
    line = broken.__code__.co_firstlineno + 1
    assert [case["error"] for case in cases] == [
        "",
        f"scheduler 'broken': ZeroDivisionError: division by zero ({__file__}:{line})",
    ]


def test_a_study_passes_options_and_its_seed():
    seen = []

    def shuffled(problem, seed, rounds=1, noise=0.5):
        seen.append(repr((seed, rounds, noise)))
        rng = random.Random(seed)
        return problem.list_schedule([rng.random() for _ in problem.ops])

    study = {"workloads": "heft-paper", "schedulers": ["shuffled", "shuffled:rounds=3,noise=1", "shuffled:nose=1"]}
    cases = dovetail.study(study, heuristics=[shuffled], seed=7, threads=1).cases
    assert seen == ["(7, 1, 0.5)", "(7, 3, 1.0)"]
    assert "has no option 'nose'; did you mean 'noise'?" in cases[2]["error"]


def test_a_heuristic_cannot_take_the_name_of_another_scheduler():
    def heft(problem):
        return my_heft(problem)

    for call in (lambda: with_paper(heft), lambda: dovetail.study("heft", heuristics=[heft])):
        with pytest.raises(dovetail.InputError, match="already is a scheduler named 'heft'"):
            call()


@pytest.mark.parametrize(
    "call", [with_paper, lambda function: dovetail.study("heft", heuristics=[function], threads=1)]
)
def test_ctrl_c_stops_a_heuristic_that_would_never_end(call):
    def endless(problem):
        os.kill(os.getpid(), signal.SIGINT)
        while True:
            pass

    with pytest.raises(KeyboardInterrupt):
        call(endless)


def test_a_heuristic_plans_a_graph_of_arrays():
    numpy = pytest.importorskip("numpy")
    values = numpy.ones(8)
    graph = dovetail.Graph()
    graph.task("clear", [graph.buffer("x", values).update()], lambda task: numpy.from_dlpack(task[0]).fill(0), time=1)
    program = graph.plan(backend="cpu", scheduler=my_heft, machine="ideal")
    program.run()
    assert program.prediction.scheduler == "my_heft" and not values.any()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda problem: problem.list_schedule({0: 1}), r"^list_schedule\(\) got \(dict\), but takes a sequence"),
        (lambda problem: problem.times("a"), r"^times\(\) got \(str\), but takes an op's number$"),
        (lambda problem: dovetail.Timetable(problem).book(0, 0), r"^book\(\) got \(int, int\), .* device's name$"),
    ],
)
def test_a_query_with_a_wrong_type_says_what_it_takes(misuse, message):
    with pytest.raises(TypeError, match=message):
        with_paper(misuse)


def test_functions_with_one_name_are_numbered():
    functions = [lambda problem: my_heft(problem), lambda problem: my_min_min(problem), lambda p: my_heft(p)]
    times = [with_paper(function).predicted_us for function in functions]
    expected = dict(zip(["<lambda>", "<lambda>#2", "<lambda>#3"], times, strict=True))
    plans = dovetail.compare("heft-paper", scheduler=functions).schedulers
    cases = dovetail.study({"workloads": "heft-paper", "schedulers": "heft"}, heuristics=functions).cases
    for rows in (plans, cases[1:]):
        assert {row["scheduler"]: row["predicted_us"] for row in rows} == expected
