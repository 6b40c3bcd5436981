import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest

import dovetail

pytestmark = [pytest.mark.usefixtures("in_empty_folder"), pytest.mark.filterwarnings("ignore:assuming a disk")]

LISTED = subprocess.check_output([sys.executable, "-m", "dovetail", "list", "workloads", "--json"])
SHIPPED = [entry["name"] for entry in json.loads(LISTED)["workloads"]]

CHAIN = {
    "params": {"weights": "2MB"},
    "buffers": [{"name": "x", "size": 1_000_000}, {"name": "w", "size": "weights"}],
    "ops": [{"name": "a", "time": "1ms", "reads": ["w"], "updates": ["x"]}],
}
RACE = {
    "buffers": [{"name": "x", "size": "1MB"}],
    "ops": [{"name": "up", "h2d": "x", "stream": 0}, {"name": "use", "time": "1ms", "reads": ["x"], "stream": 1}],
}


def repeatable(fields):
    """Without what differs between two runs of one command."""
    kept = {name: value for name, value in fields.items() if name not in ("arguments", "planning_us")}
    return kept | ({"schedulers": [repeatable(plan) for plan in kept["schedulers"]]} if "schedulers" in kept else {})


@pytest.mark.parametrize("name", SHIPPED)
def test_simulate_gives_what_the_command_gives(name, command_json):
    with ThreadPoolExecutor() as pool:
        expected = pool.submit(command_json, "simulate", name)
        assert repeatable(dovetail.simulate(name).to_dict()) == repeatable(expected.result())


@pytest.mark.parametrize(
    ("words", "keywords"),
    [
        (
            "simulate layers -m a100 -s reuse --set layers=6 --memory-limit 300MiB --iterations 10",
            dict(machine="a100", scheduler="reuse", params={"layers": 6}, memory_limit=300 * 2**20, iterations=10),
        ),
        (
            "simulate jobs -s auto:evaluations=40 --seed 7 --backend cuda-graph",
            dict(scheduler="auto:evaluations=40", seed=7, backend="cuda-graph"),
        ),
        (
            "simulate file-layers -s reuse --host-memory-limit 256MiB --scratch .",
            dict(scheduler="reuse", host_memory_limit="256MiB", scratch=Path()),
        ),
        ("check hand-written", {}),
        ("compare two-jobs --iterations 5", dict(iterations=5)),
        ("compare two-jobs --placements", dict(placements=True)),
        (
            "compare layers -s serial,reuse --memory-limit 512MiB,1GiB",
            dict(scheduler=["serial", "reuse"], memory_limit=["512MiB", 2**30]),
        ),
        (
            "compare saxpy -s serial --memory-kinds pinned,pageable",
            dict(scheduler="serial", memory_kinds=["pinned", "pageable"]),
        ),
    ],
)
def test_a_keyword_does_what_its_flag_does(words, keywords, command_json):
    function, workload, *_ = words.split()
    result = getattr(dovetail, function)(workload, **keywords)
    assert repeatable(result.to_dict()) == repeatable(command_json(*words.split()))


def test_a_dict_means_what_its_file_means():
    Path("workload.yaml").write_text(json.dumps(CHAIN))
    from_dict, from_file = (
        dovetail.simulate(workload, machine="ideal", params={"weights": np.int64(3_000_000)})
        for workload in (CHAIN, Path("workload.yaml"))
    )
    assert from_dict.h2d_bytes == 4_000_000
    assert repeatable(from_dict.to_dict()) == repeatable(from_file.to_dict())


def test_any_mapping_iterable_or_number_may_stand_in_a_dict():
    ops = (MappingProxyType({"name": np.str_(f"k{at}"), "time": "1ms", "reads": {"x"}}) for at in range(2))
    result = dovetail.simulate({"buffers": ({"name": "x", "size": np.int32(1000)},), "ops": ops}, scheduler="serial")
    assert result.h2d_bytes == 1000
    assert [op["name"] for op in result.ops if op["kind"] == "kernel"] == ["k0", "k1"]


def test_a_dict_that_contains_itself_is_refused():
    workload = {"ops": []}
    workload["ops"].append(workload)
    with pytest.raises(dovetail.InputError, match="does it contain itself"):
        dovetail.simulate(workload)


def test_simulate_plans_again_only_when_the_verdict_is_read():
    calls = []

    def mine(problem):
        calls.append(problem)
        return problem.list_schedule(problem.upward_ranks())

    result = dovetail.simulate("layers", scheduler=mine, memory_limit="512MiB", machine="h100")
    planned = len(calls)
    assert result.ok and result.predicted_us > 0 and result.ops and repr(result) and "verdict" in dir(result)
    assert len(calls) == planned
    assert result.verdict == result.to_dict()["verdict"]
    assert result.verdict["text"] in " ".join(str(result).split())
    assert len(calls) > planned


def test_a_machine_may_be_a_dict():
    result = dovetail.simulate(CHAIN, machine={"name": "mine", "base": "ideal"})
    assert (result.machine, result.predicted_us) == ("mine", dovetail.simulate(CHAIN, machine="ideal").predicted_us)


@pytest.mark.parametrize("name", ['a "b": {c}, #d', "größe 😀", "null", "back\\slash"])
def test_text_in_a_dict_stays_text(name):
    assert dovetail.simulate({"ops": [{"name": name, "time": "1ms"}]}).ops[0]["name"] == name


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (dict(workload={"ops": [{"name": "a", "time": "soon"}]}), r"^workload\['ops'\]\[0\]\['time'\]: .*soon"),
        (dict(workload={"ops": [{"name": "a", "time": object()}]}), r"^workload\['ops'\]\[0\]\['time'\]: .*object"),
        (dict(workload={"ops": [{"name": "a", (1, 2): 3}]}), r"^workload\['ops'\]\[0\]\[\(1, 2\)\]: a key must be"),
        (dict(workload={"ops": [{"name": "\ud800"}]}), r"^workload\['ops'\]\[0\]\['name'\]: .*not valid Unicode"),
        (dict(workload={"params": {1: 1, "1": 2}}), r"^workload\['params'\]\['1'\]: duplicate key"),
        (dict(machine={"streams": {}, "name": [[], "a"], "base": "ideal"}), r"^machine\['name'\]: expected a single"),
        (dict(machine={"base": "ideal", "colour": 1}), r"^machine\['colour'\]: "),
        (dict(workload="gem"), "did you mean 'gemm'"),
        (dict(scheduler="serail"), "did you mean 'serial'"),
        (dict(memory_limit="much"), "^memory_limit"),
        (dict(memory_limit=-1), "^memory_limit: -1"),
        (dict(memory_limit=1000), "limit"),
        (dict(iterations=0), "^iterations: 0"),
        (dict(backend="metal"), "metal"),
        (dict(params={"wieghts": 1}), "did you mean 'weights'"),
        (dict(plan="plan.json", scheduler="serial"), "give one of them"),
        (dict(report=""), "^report"),
        (dict(workload="a\0b"), "is not a path"),
        (dict(params={"weights": "\ud800"}), "not valid Unicode"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises(dovetail.InputError, match=message):
        dovetail.simulate(**{"workload": CHAIN, **keywords})


@pytest.mark.parametrize(
    ("function", "wrong", "right"),
    [
        (dovetail.simulate, "iteration", "iterations"),
        (dovetail.simulate, "memory_limt", "memory_limit"),
        (dovetail.run, "schedular", "scheduler"),
        (dovetail.check, "worklaod", "workload"),
        (dovetail.compare, "placement", "placements"),
        (dovetail.calibrate, "backed", "backend"),
        (dovetail.study, "outptu", "output"),
        (dovetail.from_networkx, "procesors", "processors"),
        (dovetail.Graph().plan, "memory_limt", "memory_limit"),
        (dovetail.Graph().task, "afer", "after"),
    ],
)
def test_an_unknown_keyword_is_refused_with_the_nearest(function, wrong, right):
    with pytest.raises(TypeError, match=rf"^{function.__name__}\(\) .*'{wrong}'; did you mean '{right}'"):
        function(**{wrong: 1})


def limits_of(memory_limit):
    plans = dovetail.compare(CHAIN, machine="h100", scheduler="reuse", memory_limit=memory_limit).schedulers
    return [plan.get("memory_limit_bytes") for plan in plans]


@pytest.mark.parametrize("text", ["1GiB..4GiB", "1GiB..5GiB", "1GiB..1GiB", "8MiB,1GiB..2GiB"])
def test_compare_takes_the_commands_limits(command_json, text):
    Path("chain.yaml").write_text(json.dumps(CHAIN))
    plans = command_json("compare", "chain.yaml", "-m", "h100", "-s", "reuse", "--memory-limit", text)["schedulers"]
    assert limits_of(text) == limits_of([text]) == [plan["memory_limit_bytes"] for plan in plans]


@pytest.mark.parametrize("none", [None, "unlimited"])
def test_a_limit_may_be_none(none):
    assert set(limits_of(["1GiB", none])) == {2**30, *limits_of(None)}
    assert dovetail.simulate(CHAIN, memory_limit=none, host_memory_limit=none).ok


@pytest.mark.parametrize(("text", "message"), [("2GiB..1GiB", "rise"), ("0..1GiB", "rise"), ("1,5GiB", "its unit")])
def test_bad_limits_are_refused(text, message):
    with pytest.raises(dovetail.InputError, match=f"^memory_limit: .*{message}"):
        limits_of(text)


def test_a_race_is_a_finding_and_no_exception():
    result = dovetail.check(RACE)
    assert not result.ok
    assert result.findings[0]["message"].split()[0] in str(result)
    assert dovetail.check("hand-written").ok


def test_outputs_are_written_and_a_saved_plan_predicts_the_same():
    first = dovetail.simulate(CHAIN, save_plan="plan.json", report="page.html", trace="trace.json", dot=Path("g.dot"))
    assert Path("page.html").read_text() == first.to_html()
    assert json.loads(Path("trace.json").read_text())["traceEvents"]
    assert Path("g.dot").read_text().startswith("digraph")
    assert dovetail.simulate(CHAIN, plan="plan.json").predicted_us == first.predicted_us


def test_an_output_never_replaces_an_input():
    Path("workload.yaml").write_text(json.dumps(CHAIN))
    with pytest.raises(dovetail.InputError, match="an input"):
        dovetail.simulate("workload.yaml", report="./workload.yaml")
    assert json.loads(Path("workload.yaml").read_text()) == CHAIN


@pytest.mark.filterwarnings("ignore:the prediction is for")
def test_run_checks_measures_and_saves():
    values = np.arange(1024, dtype=np.float32)
    np.save("x.npy", values)
    workload = {
        "buffers": [
            {"name": "x", "size": 4096, "load": "x.npy"},
            {"name": "y", "size": 4096, "load": "x.npy", "save": "y.npy"},
        ],
        "ops": [{"name": "add", "kernel": "saxpy", "reads": ["x"], "updates": ["y"], "args": {"a": 2}}],
    }
    result = dovetail.run(workload, backend="cpu", machine="ideal", timeout="60s")
    assert result.ok and result.verified and result.measured_us > 0
    assert np.array_equal(np.load("y.npy"), 3 * values)


def test_calibrate_writes_a_machine_that_plans_can_use():
    profile = dovetail.calibrate(backend="cpu", output="here.yaml", progress=False)
    assert profile.links[0]["bytes_per_us"] > 0
    compared = dovetail.compare(CHAIN, scheduler=["serial", "reuse"], machine="here.yaml", backend="cpu", run=True)
    assert compared.machine == profile.machine
    assert [plan["verified"] for plan in compared.schedulers] == [True, True]


def test_a_device_that_is_not_there_is_an_error():
    with pytest.raises(dovetail.Error, match=r"GPU|CUDA|cuda"):
        dovetail.run(CHAIN, backend="cuda", device=1000)


def test_a_warning_names_the_callers_line():
    with pytest.warns(UserWarning, match="no effect") as caught:
        dovetail.simulate("two-jobs", memory_limit="1GiB")
    assert caught[0].filename == __file__
