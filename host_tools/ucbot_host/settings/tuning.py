"""The [tuning] table: which behaviour is being tuned, over what ranges, and for how long."""

import statistics
from dataclasses import replace
from typing import Any

from pydantic import Field

from ucbot.experiment.planners.tuning import LEAST_TRIALS, budget_options
from ucbot.experiment.units.parameters import Parameter, parameter_from, parameters_of
from ucbot.tuner import MAX_RANGES
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import MAX_TRIALS
from ucbot_host.settings.arms import ListedArm, checked_value, has_unit, limits, make_arms
from ucbot_host.settings.code import Function, Value
from ucbot_host.settings.learning import LearnerTable
from ucbot_host.settings.reading import TomlTable, choose, unknown

DEFAULT_TRIALS = 300  # about one battery


class TuningTable(TomlTable):
    behaviour: str
    trials: int = Field(DEFAULT_TRIALS, ge=LEAST_TRIALS, le=MAX_TRIALS)  # the check's included
    earlier: int = Field(0, ge=0, le=100 * MAX_TRIALS)  # trials that it had before those
    start: dict[str, Any] = {}  # which to start from, where a parameter lists several values
    seed: int | None = Field(None, ge=0, lt=2**30)  # without one, each robot has its own
    ranges: dict[str, list[Any]]


def arms_in(
    name: str, tables: dict[str, dict[str, Any]], behaviours: dict[str, Function]
) -> tuple[str, list[ListedArm]]:
    """The name of a behaviour's table as robot.toml spells it, and the arms that it makes."""
    try:
        name = name if name in tables else choose("behaviour", name, tables)
    except UserError:
        if name in behaviours:
            raise UserError(f"{name} is not in the experiment; add [behaviours.{name}]") from None
        table, *values = name.split(" ")
        if table in tables and values:
            raise UserError(
                f"`tune` takes the name {table} alone; to start from that arm's values, first run "
                f"`ucbot set {' '.join(f'{table}.{each}' for each in values)}`."
            ) from None
        raise
    return name, make_arms({name: tables[name]}, behaviours)


def present_values(arms: list[ListedArm]) -> dict[str, Any]:
    """Each parameter's value, or the middle one if it lists several."""
    listed: dict[str, list[Any]] = {
        key: [arm.parameters[key] for arm in arms] for key in arms[0].parameters
    }
    return {key: statistics.median_low(values) for key, values in listed.items()}


def plan_tuning(
    tuning: TuningTable,
    tables: dict[str, dict[str, Any]],
    behaviours: dict[str, Function],
    learner: LearnerTable,
) -> tuple[ListedArm, dict[str, Any]]:
    """The one arm that a tuning plays, with its starting values, and the planner's options."""
    name, arms = arms_in(tuning.behaviour, tables, behaviours)
    clashes = {
        "learner.context": learner.context,
        "learner.sequence": learner.sequence > 1,
        "learner.blocks_pct": learner.blocks_pct,
        f"{name}.max_plays": "max_plays" in tables[name],
        f"{name}.retired": tables[name].get("retired"),
    }
    for key, used in clashes.items():
        if used:
            raise UserError(
                "a tuning plays one behaviour for its whole budget, with new values each time, so "
                f"it does not combine with {key}; turn that off with `ucbot set {key}=default`."
            )
    listed = [pair for arm in arms for pair in arm.parameters.items()]
    picked = {key: value for key, value in listed if tuning.start.get(key) == value}
    present = present_values(arms) | picked
    if not 1 <= len(tuning.ranges) <= MAX_RANGES:
        raise UserError(
            f"a tuning takes 1 to {MAX_RANGES} ranges, not {len(tuning.ranges)}; "
            "name the parameters that matter most."
        )
    for key in tuning.ranges.keys() - present.keys():
        raise UserError(f"tuning: {unknown('parameter', key, present)}")
    ranges = {
        key: checked_range(key, given, arms[0], present[key])
        for key, given in tuning.ranges.items()
    }
    for key, value in present.items():
        is_settled = key in tuning.ranges or key in picked
        if not is_settled and any(arm.parameters[key] != value for arm in arms):
            raise UserError(
                f"{name}.{key} lists several values, and a tuning plays only one; "
                f"tune {key} too, or set it to one value."
            )
    options = {
        "ranges": [[key, *ranges[key]] for key in sorted(ranges)],
        "start": {key: present[key] for key in tuning.ranges},
        **budget_options(tuning.trials, tuning.earlier),
    }
    if tuning.seed is not None:
        options["seed"] = tuning.seed
    return replace(arms[0], name=name, parameters=present), options


def checked_parameter(key: str, given: list[Any]) -> Parameter:
    """The firmware's parameter for a range or a list of words, which holds it exactly."""
    ends = given[:2]
    are_numbers = len(ends) == 2 and all(type(end) in (int, float) for end in ends)
    if are_numbers and ends[0] == ends[1]:
        raise UserError(f"{key}={ends[0]}..{ends[1]} leaves nothing to tune; give a wider range.")
    if are_numbers and ends[0] > ends[1]:
        low, high = ends
        raise UserError(f"{key}={low}..{high} runs backwards; write {key}={high}..{low}.")
    try:
        parameter = parameter_from(key, given)
        for end in ends:
            parameter.code(end)
    except ValueError as error:
        raise UserError(f"{error!s:.200}.") from None
    return parameter


def checked_range(key: str, given: list[Any], arm: ListedArm, start: Value) -> list[Any]:
    """A range as the robot takes it: of words, fractions or whole numbers, as suits."""
    parameter, default = checked_parameter(key, given), arm.behaviour.defaults[key]
    if isinstance(default, str) != isinstance(given[0], str):
        kind = f"words, as in {key}={default},other" if isinstance(default, str) else "LOW..HIGH"
        raise UserError(f"{key}={parameter} will not do, as its default is {default}; give {kind}.")
    if isinstance(default, str):
        if start not in given:
            raise UserError(
                f"{key}={parameter} lacks the present value, {start}, which the check needs; add "
                f"it, or first run `ucbot set {key}={given[0]}`."
            )
        return [checked_value(key, word, default) for word in given]
    ends, (least, most) = given[:2], limits(key)
    if ends[0] < least or ends[1] > most:
        raise UserError(f"{key}={parameter} will not do; stay within {least}..{most}.")
    if has_unit(key):  # a speed of 150.0 is as good as 150
        ends = [checked_value(key, end, default) for end in ends]
    if any(isinstance(value, float) for value in (*ends, start)):
        ends = [float(end) for end in ends]
    return [*ends, *given[2:]]


def identifying(parameters: dict[str, Value], options: dict[str, Any]) -> dict[str, Value | None]:
    """What an arm's identity takes from its parameters. A tuned one counts only by its name, so
    that other ranges and starting values keep what has been learnt."""
    return {**parameters, **{each.name: None for each in parameters_of(options)}}
