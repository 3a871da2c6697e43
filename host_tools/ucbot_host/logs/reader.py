"""Reads a log, placing each trial among the settings, boots and voids around it."""

import json
import statistics
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ucbot.experiment.log import records
from ucbot.experiment.log.history import Progress
from ucbot.experiment.log.segments import SUFFIX, Segments
from ucbot_host.base.errors import UserError
from ucbot_host.logs.rows import Event, Row, Setting

if TYPE_CHECKING:
    import pandas

SEGMENTS_FOLDER = "segments"
UNFINISHED_FILE = "pull-unfinished"  # while it exists, the segments may stop short
PULLED_FILE = "pulled-at"  # holds the time at which the last whole pull ended
MAX_SEGMENT_BYTES = 1 << 20  # a robot's are about 16 KB


@dataclass
class Log:
    folder: Path
    robot: str = ""
    id: str = ""  # the same in every copy of one log
    latest: Setting = field(default_factory=Setting)
    segment_numbers: list[int] = field(default_factory=list)  # its own, oldest first
    rows: list[Row] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    damaged_bytes: int = 0
    missing_trials: int = 0  # lost to damage, or erased before this folder was pulled to
    missing_voids: int = 0  # likewise; trials that they struck out may be marked valid
    unfinished: bool = False  # the last pull broke off, so the robot may hold more
    pulled: datetime | None = None  # with its time zone; None if no pull has noted a time
    unbroken_from: int = 0  # the segment from which on nothing is missing, but for damage
    rover: bool = True  # False for a log that the user's own program wrote
    sources: dict[str, str] = field(default_factory=dict)  # custom.py, by the firmware's digest

    def source(self, setting: Setting) -> str:
        """custom.py as it was under these settings; empty if there was none, or it is not held."""
        return self.sources.get(setting.settings.get("firmware", ""), "")

    def to_pandas(self) -> "pandas.DataFrame":
        """The columns of trials.csv. pandas must be installed."""
        from ucbot_host.logs.frame import to_frame

        return to_frame(self)


def segments_of(folder: Path) -> Segments:
    """A log's segments. A pull puts them in a subfolder, and an Experiment does not."""
    return Segments(str(folder if _has_segments(folder) else folder / SEGMENTS_FOLDER))


def holds_log(folder: Path) -> bool:
    return (folder / SEGMENTS_FOLDER).is_dir() or _has_segments(folder)


def no_log_in(folder: Path) -> UserError:
    return UserError(
        f"{folder} holds no ucbot log; name a folder that `ucbot pull` or an Experiment wrote."
    )


def _has_segments(folder: Path) -> bool:
    return not (folder / SEGMENTS_FOLDER).is_dir() and any(folder.glob("[0-9]" * 6 + SUFFIX))


def scan_segment(
    segments: Segments, number: int, measures: Sequence[str] = ()
) -> Iterator[tuple[int, Any]]:
    path = segments.path(number)
    if segments.size(number) > MAX_SEGMENT_BYTES:
        raise UserError(f"{path} is too large to be part of a ucbot log; move it away.")
    try:
        for kind, content in records.decode(records.split(segments.read(number)), measures):
            if kind == records.SEGMENT and content["format"] > records.FORMAT:
                raise UserError(f"{path} comes from a newer release; update ucbot to read it.")
            yield kind, content
    except (ValueError, KeyError, TypeError, struct.error):
        raise _not_ours(path) from None


def load_log(folder: str | Path) -> Log:
    """One robot's log, from its folder as `ucbot pull` or an Experiment wrote it."""
    log = Log(Path(folder))
    if not holds_log(log.folder):
        raise no_log_in(log.folder)
    segments = segments_of(log.folder)
    reading = _Reading(log)
    owners = {number: _log_id_of(segments, number) for number in segments.numbers()}
    log.id = statistics.mode([owner for owner in owners.values() if owner] or [""])
    for number, owner in owners.items():
        if owner and owner != log.id:  # another log's file has strayed in
            log.damaged_bytes += segments.size(number)
            continue
        if not log.segment_numbers or log.segment_numbers[-1] != number - 1:
            log.unbroken_from = number
        log.segment_numbers.append(number)
        try:
            reading.fold(scan_segment(segments, number, reading.measures))
        except (LookupError, TypeError):
            raise _not_ours(segments.path(number)) from None
    log.unfinished = (log.folder / UNFINISHED_FILE).exists()
    log.pulled = _time_of_pull(log.folder)
    log.robot, log.latest = reading.name or log.folder.resolve().name, reading.setting
    return log


def _time_of_pull(folder: Path) -> datetime | None:
    try:
        return datetime.fromisoformat((folder / PULLED_FILE).read_text().strip()).astimezone()
    except (OSError, ValueError):
        return None


def _log_id_of(segments: Segments, number: int) -> str:
    for kind, content in scan_segment(segments, number):
        if kind in records.CHECKPOINTS and isinstance(content, dict):
            return str(content.get("log", ""))
    return ""


def _not_ours(path: str) -> UserError:
    return UserError(f"{path} holds a record that no ucbot wrote; pull it again.")


class _Reading(Progress):
    """Keeps the rows and events that the firmware's own fold passes over.

    A segment names its own arms, so that damage never files a trial under another's. Where it
    has lost its settings record, the nearest settings with the same arms stand in.
    """

    def __init__(self, log: Log) -> None:
        super().__init__()
        self.name = ""
        self.setting = Setting()
        self._log = log
        self._latest = 0  # unlike `trials`, this takes no account of what damage may hide
        self._void_number = 0
        self._void: Any = None  # the one whose checkpoint is yet to come
        self._struck: set[tuple[int, int]] = set()
        self._notes: list[str] = []  # those that wait for their experiment's first trial
        self._logged: dict[str, Any] = {}  # the latest settings record
        self._known: dict[str, dict[str, Any]] = {}  # the latest for each design
        self._waiting: dict[str, list[Row]] = {}  # rows whose design has had no settings yet

    def apply(self, kind: int, content: Any) -> None:
        if kind == records.SEGMENT and self._was_cut_short(content):
            self._log.unbroken_from = self._log.segment_numbers[-1]
        super().apply(kind, content)
        if kind == records.TRIAL:
            self._add_row(content)
        elif kind == records.DAMAGE:
            self._log.damaged_bytes += content
        elif kind == records.SOURCE:
            text = self._log.sources.get(content["firmware"], "")
            if content["at"] == len(text):
                self._log.sources[content["firmware"]] = text + content["text"]
        else:
            if kind in records.CHECKPOINTS:
                self._add_checkpoint(content)
            elif kind == records.SETTINGS:
                self._add_settings(content)
            else:
                self._add_event(kind, content)
            self._renew_setting(content["boot_time"] if kind == records.RUN else None)

    def _was_cut_short(self, next_header: dict[str, Any]) -> bool:
        """Whether the last segment grew after its last pull here, and was erased elsewhere."""
        return next_header["trials"] > self.trials or next_header.get("voids", []) != self.voids

    def begin_segment(self) -> None:
        super().begin_segment()
        self._renew_setting()

    def _renew_setting(self, boot_time: int | None = None) -> None:
        if boot_time is None:
            boot_time = self.setting.boot_time if self.boots == self.setting.boot else 0
        settings = self._known.get(self._design_key(), {})
        self.setting = Setting(
            settings, self.experiment, self.label, self.boots, boot_time, self.measures
        )

    def _design_key(self) -> str:
        return json.dumps(self.design, sort_keys=True) if self._arms_known else ""

    def _add_row(self, trial: records.Trial) -> None:
        row = Row(trial, self.setting)
        self._log.rows.append(row)
        self._reach(trial.number - 1)
        self._latest = trial.number
        if self._notes:
            row.note, self._notes = "\n".join(self._notes), []
        if self._arms_known and not self.setting.settings:
            self._waiting.setdefault(self._design_key(), []).append(row)

    def _add_checkpoint(self, content: dict[str, Any]) -> None:
        log = self._log
        self._reach(content["trials"])
        if "first" in content and self._void != (content["first"], content["last"]):
            self._add_void(content["first"], content["last"])
        self._void = None
        if "corrected" in content:
            _correct(log.rows, *content["corrected"])
        for number, first, last in self.voids:  # another folder may have the only record of one
            if number > self._void_number and log.rows:
                log.missing_voids += number - self._void_number - 1
                if (first, last) not in self._struck and last >= log.rows[0].trial.number:
                    self._add_void(first, last)
            self._void_number = max(self._void_number, number)

    def _add_void(self, first: int, last: int) -> None:
        self._add_event(records.VOID, {"first": first, "last": last, "reason": ""})

    def _reach(self, trial: int) -> None:
        self._log.missing_trials += max(0, trial - self._latest)
        self._latest = trial

    def _add_settings(self, settings: dict[str, Any]) -> None:
        if settings != self._logged:
            self._logged, self._log.rover = settings, "robot" in settings
            self.name = settings["robot"]["name"] if self._log.rover else ""
            self._add_event(records.SETTINGS, settings)
        self._known[self._design_key()] = self._logged
        for row in self._waiting.pop(self._design_key(), ()):
            row.setting = replace(row.setting, settings=self._logged)

    def _add_event(self, kind: int, content: dict[str, Any]) -> None:
        rows = self._log.rows
        self._log.events.append(Event(self._latest, kind, content, self.experiment))
        if kind == records.VOID:
            self._void = content["first"], content["last"]
            self._struck.add(self._void)
            _strike(rows, *self._void)
        elif kind == records.NOTE and rows and rows[-1].setting.experiment == self.experiment:
            rows[-1].note = "\n".join(filter(None, [rows[-1].note, content["text"]]))
        elif kind == records.NOTE:
            self._notes.append(content["text"])


def _correct(rows: list[Row], number: int, score: int | None, failed: bool) -> None:
    for row in reversed(rows):
        if row.trial.number == number:
            row.trial.end(score, failed)
            break


def _strike(rows: list[Row], first: int, last: int) -> None:
    for row in reversed(rows):
        if row.trial.number < first:
            break
        row.voided = row.voided or row.trial.number <= last
