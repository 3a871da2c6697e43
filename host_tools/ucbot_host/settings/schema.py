"""What robot.toml may hold, and which of its keys scores a trial. Each table has a module."""

import ast
from typing import Any

from ucbot.rover.scores import IN_SECONDS
from ucbot.rover.summary import MEASURES
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import DEFAULT_BOARD, DEFAULT_POLICY
from ucbot_host.settings.camera import CameraTable, Target, Targets
from ucbot_host.settings.code import Function, built_in
from ucbot_host.settings.custom import Custom
from ucbot_host.settings.learning import LearnerTable
from ucbot_host.settings.reading import TomlTable, choose
from ucbot_host.settings.run import RunTable
from ucbot_host.settings.tuning import TuningTable


class RobotFile(TomlTable):
    board: str = DEFAULT_BOARD
    policy: str = DEFAULT_POLICY
    reward: str = "approach"
    minimise: str | None = None  # a measure, in place of the reward
    minimize: str | None = None
    maximise: str | None = None
    maximize: str | None = None
    learner: LearnerTable = LearnerTable()
    run: RunTable = RunTable()
    camera: CameraTable = CameraTable()
    target: Target = Target()
    targets: Targets = {}
    behaviours: dict[str, dict[str, Any]]
    tuning: TuningTable | None = None


SCORE_KEYS = ("reward", "minimise", "minimize", "maximise", "maximize")
_NOT_EARNED = ("battery_mv", "uptime_s", "bad_packets", "ended")
_BUILT_IN = [*IN_SECONDS, *(name for name in MEASURES if name not in _NOT_EARNED)]


def choose_score(file: RobotFile, custom: Custom) -> tuple[Function, dict[str, Any]]:
    """The reward and the options that go with it. A measure stands as a reward with no code."""
    given = [key for key in SCORE_KEYS if key in file.model_fields_set] or ["reward"]
    if len(given) > 1:
        raise UserError(f"{' and '.join(given)} each say how to score a trial; keep one of them.")
    key, rewards = given[0], built_in().rewards | custom.library.rewards
    name = getattr(file, key)
    if key == "reward":
        if name not in rewards and name in (*custom.measures, *_BUILT_IN):
            raise UserError(
                f'{name} is a measure; write maximise = "{name}" or minimise = "{name}".'
            )
        return rewards[choose("reward", name, rewards)], {}
    if name not in custom.measures:
        if name in rewards:
            raise UserError(f'{name} is a reward, not a measure; write reward = "{name}".')
        name = choose("measure", name, [*custom.measures, *_BUILT_IN])
    reading = ast.parse(f"trial.{IN_SECONDS.get(name, name)}").body if name in _BUILT_IN else []
    score = {"name": name, "minimise": key.startswith("min")}
    return Function(name, {}, "", "", tuple(reading)), {"score": score}
