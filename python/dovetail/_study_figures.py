"""Figures of a study, with a line for each scheduler."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import matplotlib
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from . import _native
from ._console import _printable
from ._errors import InputError

Rows = list[dict[str, Any]]

_GAP = "Gap to the best scheduler"
_OPTION = "param_scheduler_"


class PaperFigure(Figure):
    """Its PDF has no Type 3 fonts, which publishers refuse."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context({"pdf.fonttype": 42}):
            super().savefig(*arguments, **options)


def profile(rows: Rows, ax: Axes | None) -> Axes:
    """Dolan and Moré's performance profile. The line of a scheduler that failed somewhere ends below 100%."""
    by_scheduler: dict[str, list[float | None]] = defaultdict(list)
    for row in rows:
        by_scheduler[row["scheduler"]].append(row["over_best"])
    widest = 1.04 * max(row["over_best"] or 0 for row in rows) or 0.01
    ax = ax or _new_axes()
    lines: dict[str, Artist] = {}
    for (name, cases), style in zip(by_scheduler.items(), _styles(), strict=False):
        gaps = sorted(gap for gap in cases if gap is not None)
        parts = [count / len(cases) for count in (*range(len(gaps) + 1), len(gaps))]
        lines[name] = ax.step([0, *gaps, widest], parts, where="post", linestyle=style["linestyle"])[0]
    ax.set(xlim=(0, widest), ylim=(0, 1.02))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return _labelled(ax, _GAP, "Instances within that gap", lines)


def sweep(rows: Rows, x: str, y: str | None, ax: Axes | None) -> Axes:
    """The mean of `y` at each `x`, with its 95% confidence interval."""
    x, y = _column(rows, x), _column(rows, y or "over_best")
    if any(isinstance(row.get(y), str) for row in rows):
        raise InputError(f"y must be a column of numbers, and {y!r} holds text")
    is_text = any(isinstance(row.get(x), str) for row in rows)
    series: dict[str, dict[Any, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        # A scheduler without the swept option is a baseline for those with it.
        if not row["error"] and row.get(y) is not None and (row.get(x) is not None or x.startswith(_OPTION)):
            series[_without_option(row["scheduler"], x)][str(row[x]) if is_text else row.get(x)].append(row[y])
    if not series:
        raise InputError(f"no case has both {x!r} and {y!r}")

    ax = ax or _new_axes()
    words = list(dict.fromkeys(word for points in series.values() for word in points)) if is_text else []
    lines: dict[str, Artist] = {}
    for number, ((name, points), style) in enumerate(zip(series.items(), _styles(), strict=False)):
        colour = f"C{number}"
        if baseline := points.pop(None, None):
            lines[name] = ax.axhline(_native.estimate(baseline)[0], color=colour, linestyle=style["linestyle"])
        if points:
            ordered = sorted((words.index(at) if is_text else at, *_native.estimate(ys)) for at, ys in points.items())
            places, means, margins = zip(*ordered, strict=True)
            lines[name] = ax.errorbar(places, means, margins, color=colour, capsize=2, elinewidth=0.6, **style).lines[0]
    if is_text:
        ax.set_xticks(range(len(words)), map(_printable, words), parse_math=False, usetex=False)
    if y == "over_best":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return _labelled(ax, x.removeprefix("param_"), _GAP if y == "over_best" else y.removeprefix("param_"), lines)


def _column(rows: Rows, name: str) -> str:
    columns = dict.fromkeys(key for row in rows for key in row)
    for column in (f"param_{name}", name):
        if column in columns:
            return column
    raise InputError(f"there is no column {name!r}; there are {', '.join(columns)}")


def _without_option(scheduler: str, column: str) -> str:
    name, _, options = scheduler.partition(":")
    kept = [option for option in options.split(",") if _OPTION + option.partition("=")[0] != column]
    return f"{name}:{','.join(kept)}".removesuffix(":")


def _styles() -> Iterator[dict[str, Any]]:
    """They tell the lines apart in black and white."""
    for linestyle, marker in zip(itertools.cycle(["-", "--", "-.", ":"]), itertools.cycle("os^vDP*")):
        yield {"linestyle": linestyle, "marker": marker, "markersize": 4}


def _new_axes() -> Axes:
    return pyplot.figure(figsize=(5.5, 3.2), layout="constrained", FigureClass=PaperFigure).add_subplot()


def _labelled(ax: Axes, x: str, y: str, lines: Mapping[str, Artist]) -> Axes:
    legend = ax.legend(list(lines.values()), [""] * len(lines), fontsize="small")
    for place, text in zip([ax.xaxis.label, ax.yaxis.label, *legend.get_texts()], [x, y, *lines], strict=True):
        _set_plain_text(place, text)
    ax.grid(alpha=0.3)
    return ax


def _set_plain_text(place: Text, text: str) -> None:
    place.set(text=_printable(text), parse_math=False, usetex=False)
