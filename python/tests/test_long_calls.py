import os
import signal
import sys
import threading
import time

import pytest

import dovetail
from dovetail._console import Console

SECONDS = 300


class Enough(Exception):
    pass


@pytest.mark.parametrize("scheduler", ["auto", "iterated-greedy"])
def test_ctrl_c_from_a_thread_that_runs_meanwhile_stops_a_search(scheduler):
    has_begun = threading.Event()

    def press():
        has_begun.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        dovetail.simulate("jobs", scheduler=f"{scheduler}:seconds={SECONDS}", progress=lambda *_: has_begun.set())
    assert time.monotonic() - start < SECONDS / 10


def test_what_a_progress_function_raises_stops_the_work():
    def listen(task, done, total):
        raise Enough(task, done, total)

    with pytest.raises(Enough) as raised:
        dovetail.simulate("jobs", scheduler=f"auto:seconds={SECONDS}", progress=listen)
    assert [type(value) for value in raised.value.args] == [str, int, int]


@pytest.mark.parametrize(("progress", "shown"), [(True, "\rsearch\\x1b 1/4\r" + " " * 14 + "\r"), (False, "")])
def test_a_terminal_gets_a_line_of_progress_that_is_erased(progress, shown, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with Console(progress) as console:
        console.progress("too early", 0, 4)
        later = time.monotonic() + 1
        monkeypatch.setattr(time, "monotonic", lambda: later)
        console.progress("search\x1b", 1, 4)
    assert capsys.readouterr().err == shown


@pytest.mark.parametrize(("seconds", "shown"), [(10, ""), (20, "search 1/4\n")])
def test_a_log_gets_progress_only_from_long_work(seconds, shown, capsys, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    with Console() as console:
        monkeypatch.setattr(time, "monotonic", lambda: seconds)
        console.progress("search", 1, 4)
    assert capsys.readouterr().err == shown
