"""Names and values as users read them: lists of names, settings, and the names of arms."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ucbot.experiment.result import text_of

_MOST_LETTERS = 35  # for each name that a list may hold; longer ones leave room for fewer


def listed(names: Sequence[str], most: int = 4) -> str:
    """Names joined with commas and "and": as many as are easy to read, and a count of the rest."""
    longest = max([1, *map(len, names)])
    room = min(most, max(2, most * _MOST_LETTERS // longest))
    if len(names) > room:
        names = [*names[: room - 1], f"{len(names) - room + 1} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def assignments(values: Mapping[str, Any], separator: str = " ") -> str:
    """Such as "wing_mm=80 nose=blunt"."""
    return separator.join(f"{name}={text_of(value)}" for name, value in values.items())


def table_of(arm: str) -> str:
    """The name of an arm's table in robot.toml: "chase", for "chase speed_mm_s=120"."""
    return re.sub(r"( \w+=[\w.+-]{1,40})+$", "", arm)


def listed_values(arm: str) -> dict[str, Any]:
    """The values that an arm takes from its table's lists, which follow that name."""
    pairs = (word.split("=") for word in arm[len(table_of(arm)) :].split())
    return {key: _number_or_word(text) for key, text in pairs}


def _number_or_word(text: str) -> int | float | str:
    if re.fullmatch(r"-?\d{1,10}", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?\d*\.?\d+(e[+-]?\d)?", text) else text
