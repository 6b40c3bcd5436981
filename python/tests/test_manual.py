"""Runs the manual's Python blocks, those of a page in order. Blocks marked `python gpu` go on from there."""

import re
from pathlib import Path

import pytest

import dovetail

ROOT = Path(__file__).parents[2]
TUTORIALS = ["docs/tutorials/loops.md", "docs/tutorials/heuristic.md"]

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def run_blocks(page, marks):
    blocks = re.findall(rf"^```{marks}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    names = {"__name__": "__main__"}
    for block in blocks:
        exec(compile(block, page, "exec"), names)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/traces.md", *TUTORIALS])
def test_the_examples_run(page):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib")
    run_blocks(page, "python")


def test_the_tutorial_shows_the_program_that_ctest_runs():
    program = (ROOT / "examples/loops.cpp").read_text()
    assert f"```cpp\n{program}```" in (ROOT / "docs/tutorials/loops.md").read_text()


def test_the_examples_for_pytorch_run():
    pytest.importorskip("torch")
    pytest.importorskip("safetensors")
    run_blocks("docs/pytorch.md", "python")


@pytest.mark.gpu
def test_the_examples_for_a_gpu_run():
    pytest.importorskip("cupy")
    run_blocks("docs/python.md", "python(?: gpu)?")


def test_the_tutorials_recordings_give_the_times_that_it_quotes():
    page = (ROOT / "docs/tutorials/trace.md").read_text()
    slow, fast = (dovetail.simulate(ROOT / f"examples/{name}.json.gz") for name in ("slow", "fast"))
    promised = slow.proposals[0]["predicted_us"]
    assert f"Proposal 1     {promised / 1000:.4g} ms" in page
    assert fast.recorded_us == pytest.approx(promised, rel=0.02) and not fast.proposals


@pytest.mark.gpu
def test_the_tutorials_program_and_its_cure_agree():
    pytest.importorskip("torch")
    run_blocks("docs/tutorials/trace.md", "python gpu")
