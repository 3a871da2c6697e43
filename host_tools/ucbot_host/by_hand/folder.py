"""Opens an Experiment's folder on this computer for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ucbot.experiment import Experiment
from ucbot.experiment.log import LogFull, Refused
from ucbot.experiment.log.segments import Segments
from ucbot_host.base.errors import UserError
from ucbot_host.logs.folders import OWNER_FILE
from ucbot_host.logs.reader import SEGMENTS_FOLDER


def holds_experiment(folder: str | Path) -> bool:
    try:
        return bool(Segments(str(folder)).numbers())
    except (OSError, ValueError):  # it may be any word of a note
        return False


def split_off_folder(words: list[str]) -> tuple[Path | None, list[str]]:
    """The first word if it names an experiment's folder, and the other words."""
    if words and holds_experiment(words[0]):
        return Path(words[0]), words[1:]
    return None, words


def refuse_a_copy(folder: Path) -> None:
    if (folder / SEGMENTS_FOLDER).is_dir() or (folder.parent / OWNER_FILE).is_file():
        raise UserError(
            f"{folder} is a copy of a robot's log, which only that robot can add to; "
            "name another folder."
        )


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turns what an Experiment says of a mistake into a command's error."""
    try:
        yield
    except LogFull:
        raise UserError("this computer's disk is full; free some space and try again.") from None
    except (ValueError, Refused) as error:
        raise UserError(f"{error}.") from None


@contextmanager
def opened(folder: Path) -> Iterator[Experiment]:
    """The experiment that is there already. A mistyped name makes no folder."""
    refuse_a_copy(folder)
    if not holds_experiment(folder):
        raise UserError(
            f"there is no experiment in {folder}; check the name, or begin one, as in "
            f"`ucbot ask {folder} wing_mm=60..120 --maximise metres`."
        )
    with plain_errors():
        experiment = Experiment(str(folder))
        if not experiment.settings:
            raise UserError(f"the log in {folder} is too damaged to carry on; use a new folder.")
        yield experiment
