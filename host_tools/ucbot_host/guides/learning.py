"""After new settings: brings back the statistics that they restore, and says what starts afresh."""

import contextlib
from typing import Any

from ucbot.experiment.design import Arm
from ucbot_host.base import output, project
from ucbot_host.base.errors import UserError
from ucbot_host.base.keyboard import confirms
from ucbot_host.base.names import listed
from ucbot_host.board import probe, revise
from ucbot_host.board.link import Link
from ucbot_host.board.port import Port
from ucbot_host.logs.recognising import Named, arms_for, options_for
from ucbot_host.settings import revisions
from ucbot_host.settings.configuration import Configuration
from ucbot_host.settings.speeds import beyond_the_cap

_SOURCE_CHARACTERS = 4000  # in one record, which the robot must hold whole
_MOST_NAMED = 8
_MANY_TRIALS = 20  # a fifth of what a battery gives


def ask_before_losing_much(device: str, configuration: Configuration) -> None:
    """Raises unless the user agrees, if a flash would make the robot set many trials aside."""
    if probe.probe(device, None, []).state != probe.ROBOT:
        return
    with Link(Port(device)) as link:
        bulletin, log = link.bulletin(), None
        if bulletin["trials"] < _MANY_TRIALS:
            return
        if configuration.user_source and not link.live().activity:
            with contextlib.suppress(UserError):  # a flash may be just what this robot needs
                log = revise.fetch(link, project.logs())[0]
    kept = {
        arm.identity for arm in arms_for(configuration, bulletin["robot"], bulletin["arms"], log)
    }
    lost = [arm for arm in bulletin["arms"] if arm[1] not in kept and arm[2]]
    trials = sum(arm[2] for arm in lost)
    if trials < _MANY_TRIALS:
        return
    whose = listed([arm[0] for arm in lost], _MOST_NAMED)
    if bulletin.get("tuning"):
        whose = f"the tuning of {whose}"
    output.complain(
        f"After this flash {bulletin['robot']['name']} would no longer count {trials} trials of "
        f"{whose}, as they were played with other code or settings. They stay in its log."
    )
    if not confirms("Flash anyway?"):
        raise UserError(
            "nothing was flashed. To keep those trials, undo the change to custom.py or "
            "robot.toml; even an added `print` counts as other code."
        )


def settle(link: Link, configuration: Configuration, before: Named | None, had: list[str]) -> None:
    """Brings back a just-flashed robot's statistics, and puts custom.py in its log.

    It had the arms `before`. `had` are the names of the revisions that it was under.
    """
    bulletin, out, log = link.bulletin(), project.logs(), None
    warn_of_speeds(configuration.settings, bulletin["robot"])
    if bulletin["trials"] and bulletin["room"]:
        log, plays = revise.bring_back(link, out)
        arms = arms_for(configuration, bulletin["robot"], before or (), log)
        options = options_for(configuration, bulletin["robot"], log)
        if arms != log.latest.arms or "kin" in options:
            settings = {"arms": arms, "options": options}
            link.call("set", revise.STAY_MS, settings=settings, calibration={})
            log, plays = revise.bring_back(link, out)
        if before and set(plays) != {arm[1] for arm in before}:
            reasons = revisions.news(had, revisions.in_force(bulletin["robot"]))
            output.say(effect(arms, before, plays, reasons))
        elif (gained := sum(plays.values()) - sum(arm[2] for arm in bulletin["arms"])) > 0:
            output.say(f"The learner has got back {output.count(gained, 'earlier trial')}.")
    source = configuration.user_source
    if bulletin["room"] and not (log and log.source(log.latest) == source):
        for at in range(0, len(source), _SOURCE_CHARACTERS):
            crc = revise.stage(link, source[at : at + _SOURCE_CHARACTERS])
            link.call("source", firmware=bulletin["firmware"], at=at, crc=crc)
    if log:
        revise.release(link, log)


def warn_of_speeds(settings: dict[str, Any], calibration: dict[str, Any]) -> None:
    for warning in beyond_the_cap(settings | {"robot": calibration}):
        output.complain(f"warning: {warning}")


def effect(arms: list[Arm], before: Named, plays: dict[str, int], reasons: list[str]) -> str:
    """What a change has done to the statistics, given each identity's plays after it.

    `reasons` are the news of any revisions that came with it.
    """
    kept = {arm[1] for arm in before}
    joining = [arm for arm in arms if arm.identity not in kept]
    back = [arm for arm in joining if plays.get(arm.identity)]
    afresh = [arm for arm in joining if arm not in back]
    if not joining:
        return "All statistics are kept."
    if reasons and len(afresh) == len(arms):
        return " ".join([*reasons, "All statistics start afresh. The old trials stay in the log."])
    if len(afresh) == len(arms):
        return "All statistics start afresh. Undoing the change brings the old ones back."
    sentences = list(reasons)
    if back:
        trials = output.count(sum(plays[arm.identity] for arm in back), "trial")
        names = listed([arm.name for arm in back], _MOST_NAMED)
        sentences.append(f"Statistics are back for {names}, from {trials}.")
    if afresh:
        sentences.append(f"Starting afresh: {listed([arm.name for arm in afresh], _MOST_NAMED)}.")
    if len(joining) < len(arms):
        sentences.append("The rest keep their statistics.")
    return " ".join(sentences)
