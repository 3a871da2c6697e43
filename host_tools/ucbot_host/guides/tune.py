"""Sets a tuning up in robot.toml and on a robot."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ucbot.experiment.design import design_of
from ucbot.experiment.inheriting import can_inherit
from ucbot.experiment.planners.tuning import pairs_for
from ucbot.experiment.result import text_of
from ucbot.experiment.units import mend_fractions
from ucbot.experiment.units.parameters import parameters_of
from ucbot_host.base import output, project
from ucbot_host.base.names import assignments
from ucbot_host.board.link import Link
from ucbot_host.board.pull import pull
from ucbot_host.guides.retune import apply_changes
from ucbot_host.logs.reader import Log
from ucbot_host.logs.recognising import arms_for
from ucbot_host.logs.tuning import rows_of
from ucbot_host.settings import code, ranges
from ucbot_host.settings.arms import ListedArm
from ucbot_host.settings.changes import Draft
from ucbot_host.settings.configuration import robot_file
from ucbot_host.settings.custom import read_custom
from ucbot_host.settings.reading import check, read_toml
from ucbot_host.settings.schema import RobotFile
from ucbot_host.settings.speeds import fastest
from ucbot_host.settings.tuning import DEFAULT_TRIALS, TuningTable, arms_in, present_values


@dataclass(frozen=True)
class Request:
    """What the user asked of `ucbot tune`."""

    name: str
    ranges: list[str]
    trials: int | None

    def draft(
        self, tops: dict[str, int], log: Log | None = None
    ) -> tuple[Draft, TuningTable, list[str]]:
        """robot.toml with this tuning, its table, and what to say of it. It is all checked.

        `tops` are the robot's limits, or empty before there is a robot. With its `log`, a new
        tuning of a grid starts from the grid's best setting.
        """
        draft = Draft()
        stored = _robot_file().tuning
        name, arms = listed_arms(self.name)
        remarks = []
        if stored and listed_arms(stored.behaviour)[0] != name:
            remarks.append(f"This sets aside the tuning of {stored.behaviour}; its trials stay.")
            stored = None
        asked = ranges.parse(self.ranges, name, arms, use_all=not stored, tops=tops)
        wanted = (stored.ranges if stored else {}) | asked
        if tops:
            remarks += ranges.clip(wanted, tops)
        start = stored.start if stored else {}
        if not tops:  # any of a grid's settings will do, until a log can say which is best
            start = present_values(arms)
        elif log and not stored and len(arms) > 1:
            start = _best_of_grid(log, name)
            if start:
                remarks.append(f"It starts from the grid's best setting, {assignments(start)}.")
        table = TuningTable(
            behaviour=name,
            trials=self.trials or (stored.trials if stored else DEFAULT_TRIALS),
            earlier=stored.earlier if stored else 0,
            seed=stored.seed if stored else None,
            start=start,
            ranges=wanted,
        )
        _put(draft, table)
        return draft, table, remarks


def is_set_up(link: Link, request: Request) -> bool:
    """Whether the robot already has this very tuning."""
    bulletin = link.bulletin()
    draft, table, _ = request.draft(fastest(bulletin))
    _carry_on(draft, table, bulletin)
    return draft.configuration().settings["digest"] == bulletin["digest"]


def set_up(link: Link, request: Request, out: Path) -> int:
    """Sends the tuning to the robot. Gives the most trials that it now has to play."""
    bulletin, log = link.bulletin(), pull(link, out).log
    draft, table, remarks = request.draft(fastest(bulletin), log)
    [arm] = arms_for(draft.configuration(), bulletin["robot"], bulletin["arms"], log)
    if [each[1] for each in bulletin["arms"]] == [arm.identity]:
        played = bulletin["tuning"]["played"]
        is_unfinished = bulletin["tuning"]["left"] and _carry_on(draft, table, bulletin)
    else:
        played = sum(row.valid for row in rows_of(log, arm.identity, bulletin["experiment"]))
        is_unfinished = False
    if not is_unfinished:
        _put(draft, table.model_copy(update={"earlier": played}))  # a whole new budget
    apply_changes(link, draft, {}, out, explain=False)

    for remark in remarks:
        output.say(remark)
    left = link.bulletin()["tuning"]["left"]
    tuned = {each.name: each for each in parameters_of(draft.configuration().settings["options"])}
    rows = [(key, str(tuned[key]), text_of(arm.parameters[key])) for key in table.ranges]
    for line in output.columns([("parameter", "range", "starting value"), *rows], "<>>"):
        output.say(line)
    known = f", on top of the {played} that it has learnt from" if played else ""
    output.say(f"Tuning {arm.name} for up to {output.count(left, 'trial')}{known}.")
    if borrowed := link.bulletin()["tuning"]["borrowed"]:
        output.say(f"It also learns from {output.count(borrowed, 'earlier trial')} of {arm.name}.")
    if left >= (checks := 2 * pairs_for(table.trials)):
        output.say(f"The last {checks} or fewer check the best values against the starting ones.")
    return left


def _carry_on(draft: Draft, table: TuningTable, bulletin: dict[str, Any]) -> bool:
    """Give the draft the robot's own count of earlier trials, and say if that is the same tuning.

    Checks end early, so the robots of a class differ in that count.
    """
    options = bulletin["options"]
    mend_fractions(options)
    _put(draft, table.model_copy(update={"earlier": options.get("earlier", 0)}))
    drafted = design_of(draft.configuration().settings)
    return can_inherit(drafted, drafted._replace(options=options))


def _best_of_grid(log: Log, name: str) -> dict[str, Any]:
    """The setting that the report recommends. Empty if the grid has had too few trials."""
    from ucbot_host.report.question import Question
    from ucbot_host.report.study import make_study

    grids = make_study(Question(log.folder)).grids if log.rows else []
    return next((dict(grid.best) for grid in grids if grid.name == name), {})


def listed_arms(name: str) -> tuple[str, list[ListedArm]]:
    """A behaviour's name as robot.toml spells it, and the arms that its table makes."""
    behaviours = code.built_in().behaviours | read_custom(project.root()).library.behaviours
    return arms_in(name, _robot_file().behaviours, behaviours)


def _robot_file() -> RobotFile:
    return check(RobotFile, read_toml(robot_file(project.root())).unwrap(), project.ROBOT_FILE)


def _put(draft: Draft, table: TuningTable) -> None:
    unused = {key for key in ("earlier", "start") if not getattr(table, key)}
    draft.set("tuning", table.model_dump(exclude=unused, exclude_none=True))
    draft.configuration()
