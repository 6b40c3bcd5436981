"""What the commands give back."""

from __future__ import annotations

import html
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from . import _native
from ._console import Console, Progress
from ._heuristics import Schedulers

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_JUDGED = ("verdict", "proposals")
"""The fields that `simulate` works out only when they are read."""


class _JsonFields:
    """Offers the fields of a command's JSON as attributes."""

    def to_json(self) -> str:
        """What the command prints with --json."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The same as a new dict."""
        return dict(json.loads(self.to_json()))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (fields := self._fields_for(name)):
            raise AttributeError(f"this {type(self).__name__} has no field {name!r}", name=name, obj=self)
        return fields[name]

    def _fields_for(self, name: str) -> dict[str, Any]:
        return self._fields

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]


class Result(_JsonFields):
    """A plan with its prediction, and its measurement if it ran; from `compare`, the best of several.

    The fields of the command line's JSON are attributes: `predicted_us`, `measured_us`, `ops`, `schedulers` and so on.
    Printing it gives the command's text, and a notebook shows its timeline.
    """

    def __init__(self, outcome: _native.Outcome, own: Schedulers | None = None, progress: Progress = True) -> None:
        self._outcome, self._own, self._progress = outcome, own or Schedulers(), progress
        self._verdict_came_late = outcome.awaits_verdict()

    def _judged(self) -> _native.Outcome:
        """The verdict's advice may cost a hundred times what the plan did, so `simulate` leaves it until it is read."""
        if self._outcome.awaits_verdict():
            self._own.calls.stopped = False
            with Console(self._progress, self._own.calls.stop) as console:
                self._outcome = self._outcome.with_verdict(self._own.heuristics, console)
        return self._outcome

    @cached_property
    def _summary(self) -> dict[str, Any]:
        return dict(json.loads(self._outcome.summary()))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self._outcome.json()))

    @cached_property
    def _judged_fields(self) -> dict[str, Any]:
        return self.to_dict()

    def _fields_for(self, name: str) -> dict[str, Any]:
        if name in _JUDGED:
            return self._judged_fields
        return self._summary if name in self._summary else self._fields

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *(_JUDGED if self._verdict_came_late else ())})

    @property
    def ok(self) -> bool:
        """Whether there is a plan, and neither a race nor wrong data was found."""
        return self._outcome.has_plan() and not self._outcome.found_fault()

    def to_json(self) -> str:
        """What the command prints with --json."""
        return self._judged().json()

    def to_text(self, *, ops: bool = False) -> str:
        """What the command prints. With `ops` it lists every op, however many there are."""
        return self._judged().text(ops)

    def to_html(self) -> str:
        """A page with timelines that works offline."""
        return self._judged().html()

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each op, or from `compare` for each plan. Needs pandas."""
        import pandas

        return pandas.DataFrame(self._fields.get("schedulers", self._fields.get("ops", [])))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws the timeline, or from `compare` each plan's time, on `ax` or on a new figure. Needs matplotlib."""
        from . import _result_plots

        return _result_plots.plot(self._fields, ax)

    def __str__(self) -> str:
        return self.to_text()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Result cannot be pickled or copied, but its to_dict() can")

    def __repr__(self) -> str:
        shown = ("workload", "machine", "scheduler", "predicted_us", "measured_us")
        return f"<Result {' '.join(f'{name}={self._summary[name]!r}' for name in shown if name in self._summary)}>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        style = "width: 100%; height: 42em; border: 0; resize: vertical"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'


class Profile(_JsonFields):
    """The main figures of a calibrated machine. The fields of `dovetail calibrate --json` are attributes."""

    def __init__(self, json_text: str, text: str) -> None:
        self._json, self._text = json_text, text

    def to_json(self) -> str:
        """What the command prints with --json."""
        return self._json

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Profile machine={self.machine!r} device={self.device!r}>"
