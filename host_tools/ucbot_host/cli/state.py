"""A robot's state, as JSON and as text."""

from typing import TYPE_CHECKING, Any

from ucbot import ONE
from ucbot.experiment.result import text_of
from ucbot.experiment.units import decimals, score_of
from ucbot.link import frames
from ucbot.rover import faults
from ucbot.rover.summary import ENDINGS
from ucbot.rover.wheels import top_speed
from ucbot_host.base import advice, output
from ucbot_host.base.names import assignments, listed
from ucbot_host.guides.tuning import as_typed, progress_in, progress_line

if TYPE_CHECKING:
    from ucbot_host.board.link import Live

ACTIVITIES = ("idle", "preparing", "counting down", "running", "testing", "waiting for its button")
_BONUS = "The bonus draws the learner back to a behaviour. It is not an error bar."
_TELLING_PLAYS = 10
_MOST_PERCENT = 100
_MOST_NAMED = 5
_WRONG_SCALE = (
    "These rewards are next to nothing. A reward of your own gives ONE (32768) or True for full "
    'marks; for a score in its own units, put maximise = "NAME" or minimise = "NAME" in robot.toml.'
)


def describe(live: "Live", bulletin: dict[str, Any]) -> dict[str, Any]:
    fault, detail = bulletin["ending"] or (faults.NONE, "")
    calibration = dict(bulletin["robot"])
    score, tuning = score_of(bulletin["options"]), progress_in(bulletin)
    return {
        "name": calibration.pop("name"),
        "id": bulletin["id"],
        "state": ACTIVITIES[live.activity],
        "fault": advice.explain(fault, detail, bool(tuning)) if fault > faults.STOPPED else None,
        **{key: bulletin[key] for key in ("board", "camera", "policy", "experiment", "label")},
        "trials": bulletin["trials"],
        "until": live.until or None,
        "room": bulletin["room"],
        "battery_v": bulletin["battery_mv"] / 1000 or None,
        "top_speed_mm_s": top_speed(bulletin),
        "options": bulletin["options"],
        "score": {"name": score.name, "minimise": score.minimise},
        "arms": [_arm(index, bulletin) for index in range(len(bulletin["arms"]))],
        "tuning": tuning,
        "coin": _coin(bulletin),
        "warning": _WRONG_SCALE if _has_wrong_scale(bulletin) else None,
        "deployed": _deployed(bulletin.get("deployed")),
        "calibration": calibration,
    }


def _arm(index: int, bulletin: dict[str, Any]) -> dict[str, Any]:
    """One arm's figures.

    A reward's mean counts a failure as 0. A score's leaves failures out, and counts them.
    """
    name, _, plays, mean, radius = bulletin["arms"][index]
    arm = {"name": name, "plays": plays, "mean": None, "radius": None}
    if bulletin.get("averages"):
        scored, code = (each[index] for each in bulletin["averages"])
        arm["failed"] = plays - scored
        if scored:
            arm["mean"] = decimals.decode(code)
    elif plays:
        arm |= {"mean": mean / ONE, "radius": radius / ONE}
    return arm | {"retired": index in bulletin["retired"]}


def _coin(bulletin: dict[str, Any]) -> dict[str, Any] | None:
    """How the coin's contest stands, by the arms' names. None if there has been none."""
    progress, choosing = bulletin.get("coin"), bulletin.get("by_coin", False)
    if not (progress or choosing):
        return None
    names, means = [arm[0] for arm in bulletin["arms"]], [arm[3] for arm in bulletin["arms"]]
    left = progress["contenders"] if progress else range(len(names))
    conquerors = progress["beaten_by"] if progress else ()
    return {
        "choosing": choosing,
        "contenders": [names[arm] for arm in left],
        "beaten_by": {
            names[arm]: names[by] for arm, by in enumerate(conquerors) if arm not in left
        },
        "decided": len(left) == 1,
        "behind_on_average": len(left) == 1 and means[left[0]] < max(means),
    }


def coin_line(state: dict[str, Any]) -> str:
    """Who is left, or what was decided."""
    coin = state["coin"]
    left = coin["contenders"]
    if coin["decided"]:
        beaten = [name for name, by in coin["beaten_by"].items() if by == left[0]]
        claim = f"usually beats {listed(beaten, _MOST_NAMED)}" if beaten else "is the only one left"
        doubt = ", but it is behind on average" if coin["behind_on_average"] else ""
        return f"Decided: {left[0]} {claim}{doubt}."
    if not coin["choosing"]:
        return f"The coin has not yet decided among {listed(left, _MOST_NAMED)}."
    if state["state"] == ACTIVITIES[frames.IDLE]:
        return f"The button carries on with the coin, among {listed(left, _MOST_NAMED)}."
    return f"The coin is choosing among {listed(left, _MOST_NAMED)}."


def _has_wrong_scale(bulletin: dict[str, Any]) -> bool:
    """Whether the rewards look like counts or percentages. Means are rounded, perhaps to 0."""
    if "score" in bulletin["options"] or sum(arm[2] for arm in bulletin["arms"]) < _TELLING_PLAYS:
        return False
    rewards = [arm[3] for arm in bulletin["arms"]]
    if bulletin["last"]:
        rewards.append(bulletin["last"][3] or 0)
    return 0 < max(rewards) <= _MOST_PERCENT


def lines(state: dict[str, Any]) -> list[str]:
    label = f" ({state['label']})" if state["label"] else ""
    until = f" until trial {state['until']}" if state["until"] else ""
    battery = f"{state['battery_v']:.2f} V" if state["battery_v"] else "unknown"
    opening = [f"{state['name']}: {state['state']}{until}"]
    if state["fault"]:
        opening.append(f"Halted: {state['fault']}")
    if state["deployed"]:
        opening.append(deployment(state["deployed"]))
    return [
        *opening,
        f"Experiment {state['experiment']}{label}, {state['policy']}, "
        f"{output.count(state['trials'], 'trial')} logged, room for {state['room']} more",
        f"Board {state['board']}, camera {state['camera']}, battery {battery}, "
        f"top speed {state['top_speed_mm_s']} mm/s",
        "",
        *arm_table(state),
    ]


def _deployed(stored: dict[str, Any] | None) -> dict[str, Any] | None:
    if not stored:
        return None
    deployed = dict(stored)
    deployed["values"] = as_typed(stored["values"], deployed.pop("order", ()))
    return deployed


def deployment(deployed: dict[str, Any]) -> str:
    name = f"{deployed['name']} {assignments(deployed['values'])}".strip()
    return (
        f"Deployed: a start runs {name} for up to {deployed['limit_s'] / 60:.4g} min, and logs "
        "nothing. `ucbot deploy --off` returns to experimenting."
    )


def outcome(
    options: dict[str, Any], fault: int, score: int | None, failed: bool = False, ended: int = 0
) -> str:
    """How a trial went, in a few words. `score` is its code, in an experiment with `options`."""
    if fault:
        words = f"failed, {advice.reason(fault)}" if failed else advice.reason(fault)
    elif "score" in options:
        words = f"{options['score']['name']} {decimals.text(score or 0)}"
    else:
        words = f"reward {(score or 0) / ONE:.3f}"
    return f"{words} ({ENDINGS[ended]})" if ended and (failed or not fault) else words


def arm_table(state: dict[str, Any]) -> list[str]:
    if state["tuning"]:
        table = [progress_line(state["arms"][0]["name"], state["tuning"])]
        if "score" in state["options"]:
            table.append(f"{_aim(state)} Failed trials: {state['arms'][0].get('failed', 0)}.")
    elif "score" in state["options"]:
        table = _score_table(state)
    else:
        table = _reward_table(state)
    if state["coin"]:
        table.append(coin_line(state))
    return [*table, state["warning"]] if state["warning"] else table


def _aim(state: dict[str, Any]) -> str:
    verb = "Minimising" if state["score"]["minimise"] else "Maximising"
    return f"{verb} {state['score']['name']}."


def _score_table(state: dict[str, Any]) -> list[str]:
    mean_heading = f"mean {state['score']['name']}"
    rows: list[tuple[object, ...]] = [(_heading(state), "plays", "failed", mean_heading)]
    for arm in state["arms"]:
        # The robot rounds a mean at every trial, so only four of its digits are sure.
        mean = "-" if arm["mean"] is None else text_of(float(f"{arm['mean']:.4g}"))
        rows.append((_label(arm, state), arm["plays"], arm["failed"], mean))
    return [*output.columns(rows, "<>>>"), f"{_aim(state)} A mean leaves out the failed trials."]


def _reward_table(state: dict[str, Any]) -> list[str]:
    rows: list[tuple[object, ...]] = [(_heading(state), "plays", "mean", "bonus")]
    for arm in state["arms"]:
        mean = f"{arm['mean']:.3f}" if arm["plays"] else "-"
        bonus = f"{arm['radius']:.3f}" if arm["radius"] else "-"
        rows.append((_label(arm, state), arm["plays"], mean, bonus))
    if not any(arm["radius"] for arm in state["arms"]):
        return output.columns([row[:3] for row in rows], "<>>")
    return [*output.columns(rows, "<>>>"), _BONUS]


def _heading(state: dict[str, Any]) -> str:
    return "first behaviour" if "sequence" in state["options"] else "behaviour"


def _label(arm: dict[str, Any], state: dict[str, Any]) -> str:
    if state["coin"] and arm["name"] in state["coin"]["beaten_by"]:
        return f"{arm['name']} (beaten)"
    return f"{arm['name']} (retired)" if arm["retired"] else arm["name"]
