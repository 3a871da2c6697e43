"""Checks what a user's own program asks of an Experiment, and turns it into settings."""

import json
import sys
from binascii import crc32
from random import getrandbits

from ucbot import bandit
from ucbot.bandit.learner import require
from ucbot.bandit.lookup import register
from ucbot.experiment import planners
from ucbot.experiment.design import Arm, is_tuning
from ucbot.experiment.planners import rules
from ucbot.experiment.units import mend_fractions, plain, score_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence
    from typing import Any

    from ucbot.experiment.knowledge import Knowledge
    from ucbot.experiment.log.journal import Journal

MAX_MEASURES = 32
# The columns that every trials.csv has, and the other parts of a trial's record.
TAKEN_NAMES = (  # noqa: SIM905
    "robot experiment label trial boot time arm behaviour arm_id chosen_by context reward valid "
    "reason settings_id note number fault chooser plan values measures replaced choice self spoilt"
).split()
_DIRECTIONS = ("minimise", "minimize", "maximise", "maximize")
_LARGEST_NUMBER = 10**30  # well inside what a board's floats and the log can hold


def settings_from(arms: "Any", policy: "Any", options: "dict[str, Any]") -> "dict[str, Any]":
    policy, options = register(policy), _plain(options)
    names, tables = _names_and_tables(arms)
    _gather_score(options)
    if any(isinstance(value, list) for table in tables for value in table.values()):
        settings = _tuning(names, tables[0], policy, options)
    else:
        settings = _comparison(names, tables, policy, options)
    if sys.implementation.name != "micropython":  # whose dictionaries have lost the order
        settings["order"] = {name: list(table) for name, table in zip(names, tables) if table}
    mend_fractions(options)  # as reading the log will
    return settings


def _plain(given: "Any") -> "Any":
    """A copy, with lists for tuples and Python's numbers for numpy's."""
    if isinstance(given, dict):
        return {key: _plain(value) for key, value in given.items()}
    return [_plain(each) for each in given] if isinstance(given, (list, tuple)) else plain(given)


def _names_and_tables(arms: "Any") -> "tuple[list[str], list[dict[str, Any]]]":
    if not isinstance(arms, (list, tuple, dict)) or not 0 < len(arms) <= bandit.MAX_ARMS:
        raise ValueError("arms must be a list of 1 to %d names" % bandit.MAX_ARMS)
    if not all(name and isinstance(name, str) for name in arms) or len(set(arms)) < len(arms):
        raise ValueError("each arm needs a name of its own, as text")
    if not isinstance(arms, dict):
        return list(arms), [{} for _ in arms]
    if not all(isinstance(table, dict) for table in arms.values()):
        raise ValueError("give each arm's parameters as a dictionary")
    if not all(isinstance(key, str) for table in arms.values() for key in table):
        raise ValueError("each parameter needs a name, as text")
    # A board's dictionaries have no order, and the arms' numbers must be the same everywhere.
    return sorted(arms), [_plain(arms[name]) for name in sorted(arms)]


def _gather_score(options: "dict[str, Any]") -> None:
    """Put the one option "score" in place of `minimise` or `maximise`, and `within`."""
    if "score" in options:
        raise ValueError('name the score with minimise="NAME" or maximise="NAME"')
    given = [(key, options.pop(key)) for key in _DIRECTIONS if key in options]
    given = [(key, name) for key, name in given if name is not None]
    within = options.pop("within", None)
    if len(given) > 1 or (within is not None and not given):
        raise ValueError('name one score, with either minimise="NAME" or maximise="NAME"')
    if not given:
        return
    direction, name = given[0]
    check_name(name, "a score", set(TAKEN_NAMES) - {"reward", "time"})
    options["score"] = {"name": name, "minimise": direction.startswith("min")}
    if within is not None:
        options["score"]["within"] = within
        if not _is_pair(within) or not _rises(score_of(options).within):
            raise ValueError("within is the least and the most that a score can be, (low, high)")


def _is_pair(given: "Any") -> bool:
    return isinstance(given, list) and len(given) == 2 and all(map(_is_number, given))


def _rises(ends: "Sequence[int]") -> bool:
    return ends[0] < ends[1]


def _is_number(value: "Any") -> bool:
    return isinstance(value, (bool, int, float)) and abs(value) < _LARGEST_NUMBER


def _comparison(
    names: "list[str]", tables: "list[dict[str, Any]]", policy: str, options: "dict[str, Any]"
) -> "dict[str, Any]":
    if options.get("context") is not None and not 2 <= options["context"] <= rules.MAX_CONTEXTS:
        raise ValueError("context is how many situations there are, 2 to %d" % rules.MAX_CONTEXTS)
    budget = options.get("trials")
    if budget is not None and not (isinstance(budget, int) and budget > 0):
        raise ValueError("trials must be a whole number from 1 up, not %r" % (budget,))
    if options.pop("until_decided", False):
        if len(names) < 2:
            raise ValueError("until_decided needs two arms or more to decide among")
        options["until_decided"] = True
        if "seed" in options:
            options["coin"] = options.pop("seed")
            require("the seed", options["coin"], 0, (1 << 30) - 1)
    if policy == "round-robin" and "seed" not in options:
        options["seed"] = 1  # or each arm would always follow the same other
    rules.check(policy, len(names), options)
    bandit.make(policy, len(names), **planners.policy_options(options))  # which checks them
    # A context splits each arm's statistics, and in a sequence each depends on all the rest.
    shared: list[Any] = [options.get("context", 0)]
    if options.get("sequence"):
        shared += [options["sequence"], [identity(name, t) for name, t in zip(names, tables)]]
    shared += _score_name(options)
    described = [[name, name, t, identity(name, t, shared)] for name, t in zip(names, tables)]
    return {"policy": policy, "options": options, "arms": described}


def _tuning(
    names: "list[str]", table: "dict[str, Any]", policy: str, options: "dict[str, Any]"
) -> "dict[str, Any]":
    if policy != "ucb1":
        raise ValueError("ranges have a learner of their own; leave out the policy")
    if len(names) > 1:
        raise ValueError("ranges tune one arm at a time; leave out the others")
    options.pop("until_decided", None)  # a tuning's check runs until it is decided anyway
    tuned = sorted(key for key in table if isinstance(table[key], list))
    fixed = {key: table[key] for key in table if key not in tuned}
    options["ranges"] = [[key] + table[key] for key in tuned]
    planners.make("tuner", 1, options)  # which checks the ranges and the options
    arm = [names[0], names[0], fixed, identity(names[0], fixed, tuned + _score_name(options))]
    return {"policy": "tuner", "options": options, "arms": [arm]}


def _score_name(options: "dict[str, Any]") -> "list[Any]":
    """What an identity takes from the score. The log holds raw scores, so the rest may change."""
    return [[options["score"]["name"]]] if "score" in options else []


def identity(name: str, parameters: "dict[str, Any]", shared: "Any" = ()) -> str:
    """A checksum of an arm's name and parameters, which is the same on every runtime."""
    lines = [name]
    for key in sorted(parameters):
        value = parameters[key]
        if isinstance(value, str):
            lines.append('%s="%s"' % (key, value))
        elif not _is_number(value):
            raise ValueError("%s's %s must be a number or a word, not %r" % (name, key, value))
        elif value == int(value):
            lines.append("%s=%d" % (key, int(value)))
        else:
            lines.append("%s=%.5e" % (key, value))
    return "%08x" % crc32("\n".join(lines + [json.dumps(shared)]).encode())


def carry_on(settings: "dict[str, Any]", journal: "Journal") -> None:
    """Complete the options from the log. A seed that was not given is drawn once, and then kept."""
    options, history = settings["options"], journal.history
    if is_tuning(options):
        known = _known_of(Arm(*settings["arms"][0]).identity, journal)
        if "seed" not in options:
            options["seed"] = known.design.options.get("seed", 0) if known else getrandbits(30)
        if known and options.get("trials"):
            _renew_budget(options, known)
    elif "until_decided" in options and "coin" not in options:
        logged = history.design.options if history.design else {}
        options["coin"] = logged["coin"] if "coin" in logged else getrandbits(30)


def _known_of(identity: str, journal: "Journal") -> "Knowledge | None":
    """What this experiment last knew of an arm, or None if the arm is new."""
    history = journal.history
    if not history.design:
        return None
    if identity in history.design.identities:
        return history.knowledge
    from ucbot.experiment.log.relearn import former_knowledge

    return former_knowledge(journal.segments, history, identity)


def _renew_budget(options: "dict[str, Any]", known: "Knowledge") -> None:
    """Give a tuning whose ranges have changed a whole new budget, as `ucbot tune` does."""
    from ucbot.experiment.planners.tuning import budget_options

    if known.design.options["ranges"] == options["ranges"]:
        earlier = known.design.options.get("earlier", 0)
    else:
        earlier = known.planner.plays()
    if earlier:
        pairs = options.get("pairs")
        options.update(budget_options(options["trials"], earlier))
        options["pairs"] = pairs or options["pairs"]


def check_measures(measures: "Sequence[str]", options: "dict[str, Any]") -> None:
    if not isinstance(measures, (list, tuple)) or len(measures) > MAX_MEASURES:
        raise ValueError("measures must be a list of at most %d names" % MAX_MEASURES)
    for name in measures:
        check_name(name, "a measure")
        if measures.count(name) > 1 or name == score_of(options).name:
            raise ValueError("the name %s is taken; call the measure something else" % name)


def check_name(name: str, what: str, taken: "Container[str]" = TAKEN_NAMES) -> None:
    """Raises ValueError unless this can head a column of trials.csv."""
    word = isinstance(name, str) and all(c.isalpha() or c in "0123456789_" for c in name)
    if not (word and name[:1].isalpha()):
        raise ValueError("%r cannot name %s; use letters, digits and _" % (name, what))
    if name in taken:
        raise ValueError("the name %s is taken; give %s another name" % (name, what))
