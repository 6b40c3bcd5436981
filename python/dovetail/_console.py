"""Shows what long work has to say, on standard error."""

import sys
import time
import warnings
from collections.abc import Callable

Progress = bool | Callable[[str, int, int], object]
"""Whether to show progress and notes, or a function that is told the task, the count done, and the total or 0."""

_TASK_WIDTH = 40
_LOG_INTERVAL_SECONDS = 15  # a log keeps every line, so it gets only those of long work


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class Console:
    """The listener that `watch` of the compiled module takes. Leaving its `with` block erases the progress line."""

    def __init__(self, progress: Progress = True, stop: Callable[[], None] = lambda: None) -> None:
        self.stop = stop
        self._progress = progress
        self._redraws = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._due = time.monotonic() + (0.4 if self._redraws else _LOG_INTERVAL_SECONDS)
        self._drawn_width = 0

    def __enter__(self) -> "Console":
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def progress(self, task: str, done: int, total: int) -> None:
        if callable(self._progress):
            self._progress(task, done, total)
        elif self._progress and time.monotonic() >= self._due:
            self._due = time.monotonic() + (0.1 if self._redraws else _LOG_INTERVAL_SECONDS)
            count = f" {done}/{total}" if total else f": {done}" if done else ""
            self._draw(_printable(task)[:_TASK_WIDTH] + count)

    def note(self, message: str) -> None:
        if self._progress:
            self._erase()
            print(*map(_printable, message.splitlines()), sep="\n", file=sys.stderr)

    def warn(self, message: str) -> None:
        self._erase()
        warnings.warn(message, stacklevel=_frames_in_package())

    def _draw(self, line: str) -> None:
        if self._redraws:
            print("\r" + line.ljust(self._drawn_width), end="", file=sys.stderr, flush=True)
            self._drawn_width = len(line)
        else:
            print(line, file=sys.stderr)

    def _erase(self) -> None:
        if self._drawn_width:
            print("\r" + " " * self._drawn_width, end="\r", file=sys.stderr, flush=True)
            self._drawn_width = 0


def _frames_in_package() -> int:
    """The stack level at which a warning names the caller's line."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level
