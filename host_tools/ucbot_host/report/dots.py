"""What plots with a dot for each trial share: the dots, their axis, and marks for events."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ucbot_host.logs.trials import Play
from ucbot_host.report.drawing import GREY, INK, Key
from ucbot_host.report.history import Moment
from ucbot_host.verdict.betting import Floats
from ucbot_host.verdict.entries import Integers
from ucbot_host.verdict.scale import Scale

MEAN: dict[str, Any] = {"color": INK, "linewidth": 1.6}
TICK: dict[str, Any] = {"color": INK, "marker": "|", "ms": 16, "mew": 1.6, "ls": "", "zorder": 4}
DOT: dict[str, Any] = {"marker": "o", "ls": "", "ms": 3.6, "mew": 0, "color": "#6e7781"}
FAILED: dict[str, Any] = {"marker": "x", "ls": "", "ms": 6, "mew": 1.4, "color": "#cf222e"}

_SHADE = "#eef0f3"
_SQUEEZED: dict[str, Any] = {"marker": "s", "ls": "", "ms": 9, "color": _SHADE, "mec": GREY}
_STRIP = {"x": 0.25, "y": 0.15}  # of the length of the rest of the axis
_MAX_POINTS = 800
_MAX_MARKS = 100
_MARKS = {"boot": "o", "change": "D", "note": "v", "void": "x", "halt": "s"}


def bins_of(length: int) -> Integers:
    """Where each bin begins."""
    bins = min(length, max(12, min(length // 20, 60)))
    return np.arange(bins) * length // bins


def sampled(length: int) -> NDArray[np.bool_]:
    """Which dots to draw. It is random, as every nth trial could fall in step with round-robin."""
    return np.random.default_rng(0).random(length) < _MAX_POINTS / max(length, 1)


class Dots:
    """Some trials, each drawn at its own score. A failure is a cross at the worst end."""

    def __init__(self, plays: Sequence[Play], scale: Scale) -> None:
        self._scale = scale
        self._rewards = rewards = np.array([play.reward for play in plays])
        self._failed = np.array([play.failed for play in plays])
        self.scores = scale.value(rewards)
        scored = rewards if self._failed.all() else rewards[~self._failed]
        low, high = np.quantile(scored, [0.05, 0.95], method="nearest")
        room = 1.5 * (high - low) or 1  # a trial further out than this is unusual
        self._usual = (low - room <= rewards) & (rewards <= high + room)
        self._shown = np.zeros(len(plays), bool)
        for kind in self._usual, ~self._usual:  # so that thinning never hides a rare trial
            self._shown[kind] = sampled(int(kind.sum()))

    @property
    def keys(self) -> list[Key]:
        """For a plot with an axis of scores."""
        keys = [("failed", FAILED)] if self._failed.any() else []
        return keys if self._usual.all() else [*keys, ("squeezed", _SQUEEZED)]

    @property
    def caption(self) -> str:
        text = "Each dot is one trial."
        if not self._shown.all():
            text = f"Each dot is one trial, of a random sample of about {_MAX_POINTS}."
        if self._failed.any():
            text += " A failure is drawn at the worst end."
        if not self._usual.all():
            text += " The axis is squeezed where it is shaded, to make room for a few far trials."
        return text

    def draw(
        self, axes: Axes, places: Floats, style: dict[str, Any], among: Any = True, on: str = "y"
    ) -> None:
        """Draws the trials that the mask `among` picks, with their scores `on` that axis."""
        for kind, look in (~self._failed, style), (self._failed, FAILED):
            mask = kind & among & self._shown
            points = places[mask], self.scores[mask]
            axes.plot(*(points if on == "y" else points[::-1]), **look)

    def fit_axis(self, axes: Axes, on: str = "y", also: Sequence[float] | Floats = ()) -> None:
        """Makes an axis hold every trial, and `also` these rewards."""
        usual = np.append(self._rewards[self._usual], also)
        edge = 0.06 * np.ptp(usual) or 0.05
        low, high = self._scale.ends(usual.min() - edge, usual.max() + edge)
        ticks = MaxNLocator(5 if on == "x" else 6, steps=[1, 2, 2.5, 5]).tick_values(low, high)
        ticks = [tick for tick in ticks if low <= tick <= high]
        # One far trial would flatten all the rest, so each side gets a strip for any such trials.
        least, most = min(low, self.scores.min()), max(high, self.scores.max())
        strip = _STRIP[on] * (high - low)
        # The axis maps these scores to these places, with straight lines between them.
        scores = [least - 1e3 * strip, least, low, high, most, most + 1e3 * strip]
        start = low - strip if least < low else low
        end = high + strip if most > high else high
        places = [start - 1e3 * strip, start, low, high, end, end + 1e3 * strip]
        squeeze = partial(np.interp, xp=scores, fp=places), partial(np.interp, xp=places, fp=scores)
        axis = axes.xaxis if on == "x" else axes.yaxis
        shade = axes.axvspan if on == "x" else axes.axhspan
        limits = [low, high]
        for side, (inner, outer, sign) in enumerate([(low, least, -1), (high, most, 1)]):
            if inner != outer:
                limits[side] = outer + sign * strip / 5
                shade(inner, limits[side], color=_SHADE, zorder=0, linewidth=0)
                ticks.append(float(f"{outer:.3g}") if abs(outer) < 1000 else round(outer))
        if limits != [low, high]:
            set_scale = axes.set_xscale if on == "x" else axes.set_yscale
            set_scale("function", functions=squeeze)
        axis.set_ticks(ticks, [f"{tick:z.6g}" for tick in ticks])
        axes.set(**{f"{on}lim": limits})
        axis.grid(True)


def nudges(count: int) -> Floats:
    """Random offsets from -1 to 1, to part dots that would hide each other."""
    return np.random.default_rng(0).uniform(-1, 1, count)


def draw_mean(axes: Axes, across: Floats, rewards: Floats) -> None:
    """A line through the means of neighbouring trials."""
    edges = np.sort(across)[bins_of(len(across))]
    bins = np.unique(edges).searchsorted(across, "right") - 1  # equal values share a bin
    sums = np.bincount(bins, across), np.bincount(bins, rewards)
    axes.plot(*(each / np.bincount(bins) for each in sums), **MEAN)


def _mark_style(kind: str) -> dict[str, Any]:
    return {"marker": _MARKS[kind], "color": INK, "mfc": "white", "ls": "", "ms": 5.5}


def mark_keys(moments: Sequence[Moment]) -> list[Key]:
    return [(kind, _mark_style(kind)) for kind in _MARKS if any(m.kind == kind for m in moments)]


def draw_marks(axes: Axes, moments: Sequence[Moment]) -> str:
    """Marks what happened above a plot of trials, and gives the words that explain the marks."""
    along_top = axes.get_xaxis_transform()
    for level, (kind, style) in enumerate(mark_keys(moments)):
        marked = [moment for moment in moments if moment.kind == kind]
        marked = marked[:: len(marked) // _MAX_MARKS + 1]
        # A void is drawn at the trials that it struck out, whenever it was made.
        spans = [each.struck_out or (each.after_trial + 1, each.after_trial) for each in marked]
        places = [(first + last) / 2 for first, last in spans]
        height = 1.02 - 0.04 * level  # several may fall between the same two trials
        if struck := [(first - 0.5, last - first + 1) for first, last in spans if last >= first]:
            axes.broken_barh(struck, (0, 1), color="#d5d9de", zorder=0, transform=along_top)
        axes.vlines(places, 0, height, GREY, linewidth=0.7, zorder=1, transform=along_top)
        axes.plot(places, [height] * len(places), **style, transform=along_top, clip_on=False)
    if not moments:
        return ""
    text = " The marks along the top are listed under “What happened”."
    if any(moment.struck_out for moment in moments):
        text += " An upright grey band is where trials were voided."
    return text
