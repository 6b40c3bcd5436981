import functools
import json
import pathlib
import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import pytest

import dovetail

COMMAND = [sys.executable, "-m", "dovetail", "study"]
STUDY = """
params: {graphs: 2}
workloads:
  - for: {ccr: [0.5, 2], seed: 1..graphs}
    do: [{generate: layered, layers: 4, width: 4, ccr: ccr, seed: seed}]
  - {file: saxpy, set: {size: 1MiB}}
schedulers: [heft, cpop]
"""
CODE = """
from __future__ import annotations
import dataclasses

SCALE = 1

@dataclasses.dataclass
class Weights:
    sign: int = 1
    def of(self, rank):
        return self.sign * rank

def scaled(rank):
    return SCALE * Weights().of(rank) if "a" in {"a", "b", "c"} else 0

def mine(problem, bonus=0):
    return problem.list_schedule([scaled(rank) for rank in problem.upward_ranks()])
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.yaml").write_text(STUDY)


def without_planning(rows):
    return [{key: value for key, value in row.items() if key != "planning_us"} for row in rows]


def journal_length():
    return len(pathlib.Path("o/journal-0-of-1.jsonl").read_text().strip().splitlines())


def my_heft(problem, bonus=0.0):
    return problem.list_schedule(problem.upward_ranks())


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        ("heft", [], {}),
        ("kumar", [], {}),
        (
            "s.yaml",
            ["--set", "graphs=1", "--seed", "5", "-m", "t4"],
            {"params": {"graphs": 1}, "seed": 5, "machine": "t4"},
        ),
    ],
)
def test_python_gives_what_the_command_gives(name, flags, options):
    printed = json.loads(subprocess.check_output([*COMMAND, name, "--json", *flags]))
    result = dovetail.study(name, **options)
    assert without_planning(result.cases) == without_planning(printed["cases"])
    assert without_planning(result.schedulers) == without_planning(printed["schedulers"])


def test_python_goes_on_from_the_commands_journal_and_writes_the_same_files():
    text = subprocess.check_output([*COMMAND, "s.yaml", "-o", "o", "--standings", "t.tex", "--standings", "t.md"])
    table = pathlib.Path("o/results.csv").read_text()
    pathlib.Path("o/results.csv").unlink()
    result = dovetail.study("s.yaml", output="o")
    assert journal_length() == 10
    assert (repr(result), pathlib.Path("o/results.csv").read_text()) == (text.decode(), table)
    assert (result.to_latex(), result.to_markdown()) == (
        pathlib.Path("t.tex").read_text(),
        pathlib.Path("t.md").read_text(),
    )


def test_an_error_in_a_dict_names_its_keys():
    with pytest.raises(dovetail.InputError, match=r"study\['workloads'\]\[0\]\['layers'\]"):
        dovetail.study({"workloads": [{"generate": "layered", "layers": 0}], "schedulers": "heft"})


def test_a_study_runs_the_code_that_it_names_beside_its_own_file():
    pathlib.Path("in").mkdir()
    pathlib.Path("in/mine.py").write_text(CODE)
    pathlib.Path("in/s.yaml").write_text("{workloads: heft-paper, schedulers: cpop, heuristics: [mine.py:mine]}")
    cases = dovetail.study("in/s.yaml").cases
    assert [(case["scheduler"], case["predicted_us"]) for case in cases] == [("cpop", 86), ("mine", 80)]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (None, "cannot read"),
        ("mine = 3", "has no function 'mine'"),
        ("def mine(:", r"SyntaxError.*mine\.py, line 1"),
        ("\nimport not_installed", r"ModuleNotFoundError.*\(mine\.py:2\)"),
    ],
)
def test_code_that_cannot_be_loaded_is_an_error_at_its_place_in_the_study(code, message):
    if code is not None:
        pathlib.Path("mine.py").write_text(code)
    pathlib.Path("s.yaml").write_text("workloads: heft-paper\nschedulers: cpop\nheuristics: mine.py:mine")
    with pytest.raises(dovetail.InputError, match=f"s.yaml:3:13: .*{message}"):
        dovetail.study("s.yaml")


@pytest.mark.parametrize(
    ("old", "new"),
    [("SCALE = 1", "SCALE = 2"), ("bonus=0", "bonus=1"), ("sign * rank", "sign + rank"), ("int = 1", "int = 2")],
)
def test_a_change_to_what_a_heuristic_uses_renews_its_cases_and_no_others(old, new):
    lengths = []
    for code in (CODE, CODE + "\nupward_ranks = 1", CODE.replace(old, new)):
        pathlib.Path("mine.py").write_text(code)
        dovetail.study({"workloads": "heft-paper", "schedulers": "auto", "heuristics": "mine.py:mine"}, output="o")
        lengths.append(journal_length())
    assert lengths == [2, 2, 3]


def test_another_process_finds_a_heuristics_results_until_a_module_that_it_uses_changes():
    script = """
        import dovetail, helper
        def mine(problem):
            return helper.mine(problem)
        dovetail.study({"workloads": "heft-paper", "schedulers": "heft"}, heuristics=[mine], output="o")
    """
    lengths = []
    for code in (CODE, CODE, CODE.replace("SCALE = 1", "SCALE = 22")):
        pathlib.Path("helper.py").write_text(code)
        subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True)
        lengths.append(journal_length())
    assert lengths == [2, 2, 3]


def test_a_heuristics_failure_is_not_kept():
    def needs_a_file(problem):
        pathlib.Path("weights").read_text()
        return my_heft(problem)

    study = {"workloads": "heft-paper", "schedulers": "needs_a_file"}
    again = functools.partial(dovetail.study, study, heuristics=[needs_a_file], output="o")
    assert "FileNotFoundError" in again().cases[0]["error"]
    pathlib.Path("weights").touch()
    assert again().cases[0]["predicted_us"] == 80


def test_the_tables_have_a_column_of_numbers_for_each_swept_value():
    pytest.importorskip("pandas")
    result = dovetail.study("s.yaml")
    table = result.to_pandas()
    assert list(table["param_ccr"].dropna()) == [0.5] * 4 + [2] * 4
    assert list(table["param_size"].dropna()) == [2**20] * 2
    means = table.groupby("scheduler")["over_best"].mean()
    assert means.to_dict() == pytest.approx(result.standings()["over_best"].to_dict())


def test_the_figures_draw_the_results():
    pytest.importorskip("matplotlib")
    result = dovetail.study("s.yaml")
    heft = result.plot().lines[0]
    wins = next(one["wins"] for one in result.schedulers if one["scheduler"] == "heft")
    assert max(y for x, y in heft.get_xydata() if x < 1e-9) == wins / 5
    times = [case["predicted_us"] for case in result.cases if case["scheduler"] == "heft"]
    means = result.plot("ccr", "predicted_us").lines[0].get_xydata().ravel().tolist()
    assert means == pytest.approx([0.5, sum(times[:2]) / 2, 2, sum(times[2:4]) / 2])
    with pytest.raises(dovetail.InputError, match=r"no column 'crr'.*param_ccr"):
        result.plot("crr")


def test_a_swept_option_is_one_line_and_other_schedulers_are_level():
    pytest.importorskip("matplotlib")
    study = {"workloads": "heft-paper", "schedulers": ["cpop", "my_heft:bonus=1", "my_heft:bonus=2"]}
    ax = dovetail.study(study, heuristics=[my_heft]).plot("scheduler_bonus", "predicted_us")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["cpop", "my_heft"]
    assert (list(ax.lines[0].get_ydata()), ax.lines[1].get_xydata().tolist()) == ([86, 86], [[1, 80], [2, 80]])


def test_figures_become_svg_and_pdf_in_which_names_stay_text():
    matplotlib = pytest.importorskip("matplotlib")

    def odd(problem):
        return my_heft(problem)

    odd.__name__ = r"_$\nonsense$<b>"
    study = {"workloads": {"file": "heft-paper", "name": r"$$\oops$$"}, "schedulers": "heft"}
    figure = dovetail.study(study, heuristics=[odd]).plot("workload").figure
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig("f.svg")
    assert {odd.__name__, r"$\oops$"} <= set(ElementTree.parse("f.svg").getroot().itertext())
    figure.savefig("f.pdf")
    pdf = pathlib.Path("f.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_bad_value_in_a_workloads_dict_is_named():
    with pytest.raises(dovetail.InputError, match=r"^study\['workloads'\]\[1\]\['ops'\]\[0\]\['time'\]: "):
        dovetail.study({"workloads": ["jobs", {"ops": [{"time": object()}]}], "schedulers": ["auto"]})
