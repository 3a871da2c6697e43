"""A behaviour whose parameters list several values: its landscape, and the setting to use."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ucbot_host.base.names import listed_values, table_of
from ucbot_host.report.findings import Findings
from ucbot_host.verdict import Entry, Verdict, words
from ucbot_host.verdict.landscape import MIN_TRIALS, Dimension, Surface, SurfaceView
from ucbot_host.verdict.outcome import Outcome
from ucbot_host.verdict.steps import Source, after_grid


@dataclass(frozen=True, eq=False)
class Grid:
    findings: Findings
    name: str
    values: dict[Entry, dict[str, Any]]  # those that each arm takes from the lists

    @cached_property
    def surface(self) -> Surface:
        settings = list(self.values.values())
        dimensions = [_dimension(key, [each[key] for each in settings]) for key in settings[0]]
        by_identity = {entry.identity: values for entry, values in self.values.items()}
        plays = [
            play._replace(values=by_identity[play.identity])
            for play in self.findings.valid
            if play.identity in by_identity
        ]
        return Surface([each for each in dimensions if len(each.levels) > 1], plays)

    @cached_property
    def recommended(self) -> Entry:
        """The surface's peak, which borrows from its neighbours, unless a verdict has chosen."""
        played = [entry for entry in self.values if entry.plays]
        heights = dict(
            zip(played, self.surface.heights([self.values[e] for e in played]), strict=True)
        )
        choice = self.findings.verdict.choice
        return max(heights, key=lambda each: (each.name == choice, each.has_worked, heights[each]))

    @property
    def best(self) -> dict[str, Any]:
        return self.values[self.recommended]

    @property
    def leads(self) -> bool:
        """Whether it holds the contest's leader."""
        return any(entry.name in self.findings.verdict.contenders[:1] for entry in self.values)

    @cached_property
    def landscape(self) -> SurfaceView:
        return SurfaceView(self.surface, self.best)

    @cached_property
    def verdict(self) -> Verdict:
        overall, background = self.findings.verdict, self.findings.background
        is_table = background.origin.source == Source.TABLE and self.name == self.findings.robot
        if self.recommended.name == overall.choice:
            outcome, claim = overall.outcome, "Use" if is_table else f"Use {self.name} with"
            detail = f"Compared with each other setting, it is proved {overall.outcome}."
        else:
            outcome, claim = Outcome.UNCHECKED, f"{self.name} seems to do best with"
            if is_table:
                claim = "The best setting seems to be"
            detail = self._estimate()
        next_step = after_grid(background.origin, self.name)
        verdict = Verdict(
            outcome,
            *words.setting(claim, self.best, detail),
            next_step,
            contenders=(self.recommended.name,),
        )
        return background.worded(verdict)

    def _estimate(self) -> str:
        height = self.findings.background.scale.value(self.surface.heights([self.best])[0])
        text = (
            f"A smooth surface through {len(self.surface.plays):,} trials is best there, at about "
            f"{float(f'{height:.3g}'):g}. That is an estimate, and not a proof."
        )
        if not any(effect.clear for effect in self.landscape.effects):
            text = f"No parameter clearly matters yet, so the peak may be noise. {text}"
        if self.findings.verdict.withheld:
            text += " What withholds the verdict on these trials may mislead it too."
        return text


def _dimension(name: str, values: list[Any]) -> Dimension:
    """A parameter's levels. Words stay as listed; numbers rise, by ratio if so spaced."""
    levels = list(dict.fromkeys(values))
    if any(isinstance(level, str) for level in levels):
        return Dimension(name, levels)
    levels.sort()
    if len(levels) < 3 or not 0 < 8 * levels[0] <= levels[-1]:
        return Dimension(name, levels)
    steps, ratios = np.diff(levels), np.diff(np.log(levels))
    ratios_are_more_even = ratios.std() / ratios.mean() < steps.std() / steps.mean()
    return Dimension(name, levels, bool(ratios_are_more_even))


def grids_in(findings: Findings) -> Iterator[Grid]:
    tables: dict[tuple[str, ...], dict[Entry, dict[str, Any]]] = defaultdict(dict)
    for entry in findings.contest.entries:
        if findings.background.origin.source == Source.TABLE:
            values = findings.setup.arms[entry.arms[0]].parameters
            if values:  # the table has a column for each
                tables[findings.robot, *values][entry] = values
                continue
        if len(entry.identity) == 1 and (values := listed_values(entry.name)):
            tables[table_of(entry.name), *values][entry] = values
    for (name, *_), arms in tables.items():
        played = {tuple(values.values()) for entry, values in arms.items() if entry.plays}
        enough = sum(entry.plays for entry in arms) >= MIN_TRIALS
        if len(played) > 1 and enough and any(entry.has_worked for entry in arms):
            yield Grid(findings, name, arms)
