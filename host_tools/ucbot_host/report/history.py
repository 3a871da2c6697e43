"""A log's settings and what happened between its trials, in the user's own names and units."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ucbot.experiment.design import arms_of, is_tuning
from ucbot.experiment.log import records
from ucbot.experiment.planners.lifespans import FOR_EVER
from ucbot.experiment.result import text_of
from ucbot.experiment.units.parameters import parameters_of
from ucbot.rover import faults
from ucbot_host.base import advice
from ucbot_host.base.names import listed, table_of
from ucbot_host.logs.reader import Log
from ucbot_host.settings import revisions
from ucbot_host.settings.camera import CHANNELS

# What the robot calls a setting, then its key in robot.toml and the robot's units to one of those.
_RENAMED = {
    "trial_ms": ("trial_s", 1000),
    "max_duty": ("max_duty_pct", 10),
    "near_size": ("near_size", 1000),
    "far_size": ("far_size", 1000),
    "cutoff_mv": ("cutoff_v", 1000),
    "camera.settle_ms": ("camera.settle_s", 1000),
    "options.exploration": ("learner.exploration", 1000),
    "options.blocks": ("learner.blocks_pct", 1),
}
_TABLES = {"options": "learner.", "robot": ""}
# Budgets, which change no trial, and what the user never writes.
_NO_NEWS = {
    *("arms", "digest", "user_code", "trials", "limit_s", "countdown_ms", "unpowered_mv"),
    *("firmware", "options.lifespans", "options.trials", "options.pairs", "options.start"),
    *("revisions", "options.kin"),
    *("order", "needs_target", "measures", "robot.from_profile", "robot.reference_mv"),
}
_SHOWN_APART = {
    *("options.ranges", "options.score", "near_sizes"),
    *("camera.colour", "camera.signature", "camera.target", "camera.targets"),
}


@dataclass(frozen=True)
class Moment:
    after_trial: int
    kind: str
    text: str
    struck_out: tuple[int, int] | None = None  # a void's first and last trial


def timeline(log: Log, experiment: int) -> list[Moment]:
    rows = [row for row in log.rows if row.setting.experiment == experiment]
    moments = []
    first, last = (rows[0].trial.number, rows[-1].trial.number) if rows else (0, 0)
    settings: dict[str, Any] = {}
    for event in log.events:
        content, kind, text = event.content, "", ""
        if event.kind == records.SETTINGS:
            if event.after_trial >= first:
                kind, text = "change", change(settings, content)
            settings = content
        elif event.kind == records.NOTE:
            kind, text = "note", content["text"]
        elif event.kind == records.VOID and content["first"] <= last and content["last"] >= first:
            moments.append(_void(event.after_trial, content))
        elif event.kind == records.END and content["fault"] > faults.STOPPED:
            kind, text = "halt", advice.reason(content["fault"])
        if text and event.experiment == experiment:
            moments.append(Moment(event.after_trial, kind, text))
    moments += [
        Moment(before.trial.number, "boot", "The robot restarted.")
        for before, after in pairwise(rows)
        if before.setting.boot != after.setting.boot
    ]
    return sorted(moments, key=lambda moment: moment.after_trial)


def _void(after_trial: int, void: dict[str, Any]) -> Moment:
    first, last = void["first"], void["last"]
    trials = f"Trial {first} was" if first == last else f"Trials {first} to {last} were"
    text = ": ".join(filter(None, [f"{trials} struck out", void["reason"]]))
    return Moment(after_trial, "void", text, (first, last))


def change(before: dict[str, Any], after: dict[str, Any]) -> str:
    """A change of settings as the user made it, such as "spiral.speed_mm_s from 170 to 130"."""
    if not before:
        return ""
    if news := revisions.news(before.get("revisions", ()), after.get("revisions", ())):
        return "; ".join(each[0].lower() + each[1:].rstrip(".") for each in news)
    if _tuned(after) != _tuned(before):
        return f"the tuning of {_tuned(after)} began" if _tuned(after) else _ended(before, after)
    was, now = general_settings(before), general_settings(after)
    # Other settings come and go only with a new release of the firmware.
    optional = ("learner.", "targets.", "tuning.")
    shared = {key: now[key] for key in now if key in was or key.startswith(optional)}
    parts = _differences({k: was[k] for k in was if k in now or k.startswith(optional)}, shared)
    old, new = behaviour_settings(before), behaviour_settings(after)
    kept = [name for name in new if name in old]
    for name in kept:
        parts += [f"{name}.{each}" for each in _differences(old[name], new[name])]
    had, has = _tables_by_identity(before), _tables_by_identity(after)
    renamed = {had[each]: has[each] for each in has if each in had and had[each] not in new}
    parts += [f"{name} renamed {to}" for name, to in renamed.items()]
    if added := [name for name in new if name not in old and name not in renamed.values()]:
        parts.append(f"{listed(added)} added")
    if gone := [name for name in old if name not in new and name not in renamed]:
        parts.append(f"{listed(gone)} removed")
    # The same settings under a new identity can only be new code.
    fresh = {name for identity, name in has.items() if identity not in had}
    edited = [name for name in kept if name in fresh and old[name] == new[name]]
    if edited and not (parts and len(fresh) == len(new)):
        every = len(edited) == len(new) > 1
        whose = "the reward, or of every behaviour," if every else listed(edited)
        parts.append(f"the code of {whose} edited")
    if not parts and before.get("firmware") != after.get("firmware"):
        parts.append("new firmware or custom.py flashed")
    return "; ".join(parts)


def _tables_by_identity(settings: dict[str, Any]) -> dict[str, str]:
    return {arm.identity: table_of(arm.name) for arm in arms_of(settings)}


def _tuned(settings: dict[str, Any]) -> str:
    return arms_of(settings)[0].name if is_tuning(settings["options"]) else ""


def _ended(tuning: dict[str, Any], after: dict[str, Any]) -> str:
    name = _tuned(tuning)
    old, new = behaviour_settings(tuning)[name], behaviour_settings(after).get(name)
    kept = [f"{name}.{each}" for each in _differences(old, new or old)]
    return "; ".join([f"the tuning of {name} ended", *kept])


def _differences(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [
        f"{key} from {old.get(key, 'its default')} to {new.get(key, 'its default')}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def general_settings(settings: dict[str, Any]) -> dict[str, str]:
    """All but the behaviours' own."""
    written = {}
    for table, content in settings.items():
        inner = content.items() if isinstance(content, dict) else [("", content)]
        for key, value in inner:
            name = f"{table}.{key}" if key else table
            if name in _RENAMED:
                written[_RENAMED[name][0]] = f"{value / _RENAMED[name][1]:g}"
            elif not {table, name} & (_NO_NEWS | _SHOWN_APART):
                written[_TABLES[table] + key if table in _TABLES else name] = _text(value)
    if settings.get("policy") == "round-robin":  # its seed is each robot's own, not the user's
        written["order"] = "shuffled" if written.pop("learner.seed", "0") != "0" else "fixed"
    if settings.get("policy") == "tuner":
        written.pop("learner.seed", None)
    if "learner.context" in written:
        written["learner.context"] = "true"
    for parameter in parameters_of(settings.get("options", {})):
        written[f"tuning.{parameter.name}"] = str(parameter)
    if score := settings.get("options", {}).get("score"):
        written["minimise" if score.get("minimise") else "maximise"] = score["name"]
        if score.get("within"):
            written["within"] = "..".join(map(text_of, score["within"]))
    return written | _targets(settings)


def _targets(settings: dict[str, Any]) -> dict[str, str]:
    camera, written = settings.get("camera", {}), {}
    # The first release had one target, and logged both of its descriptions.
    only = camera.get("signature" if "pixy" in camera.get("model", "") else "colour")
    for name, look in camera.get("targets", {None: only} if only else {}).items():
        table = "target" if name == camera.get("target") else f"targets.{name}"
        if isinstance(look, int):
            written[f"{table}.signature"] = _text(look)
        elif look:
            written |= {
                f"{table}.{c}": _text(look[2 * n : 2 * n + 2]) for n, c in enumerate(CHANNELS)
            }
    for name, size in settings.get("near_sizes", {}).items():
        written[f"targets.{name}.near_size"] = f"{size / 1000:g}"
    return written


def behaviour_settings(settings: dict[str, Any]) -> dict[str, dict[str, str]]:
    """Each behaviour's table."""
    lifespans = settings.get("options", {}).get("lifespans")
    tables: dict[str, dict[str, list[Any]]] = {}
    for number, (name, behaviour, parameters, _) in enumerate(arms_of(settings)):
        table = tables.setdefault(table_of(name), defaultdict(list))
        own = {"use": behaviour} if behaviour not in ("", table_of(name)) else {}
        if lifespans and lifespans[number] != FOR_EVER:
            own |= {"max_plays": lifespans[number]} if lifespans[number] else {"retired": True}
        for key, value in (own | parameters).items():
            if value not in table[key]:
                table[key].append(value)
    return {
        name: {key: _text(each[0] if len(each) == 1 else each) for key, each in table.items()}
        for name, table in tables.items()
    }


def all_settings(settings: dict[str, Any]) -> dict[str, str]:
    return dict(sorted(general_settings(settings).items())) | {
        f"behaviours.{name}": ", ".join(f"{key} = {value}" for key, value in table.items())
        for name, table in behaviour_settings(settings).items()
        if table
    }


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else text_of(value)
