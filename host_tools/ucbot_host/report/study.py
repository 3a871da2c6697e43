"""Loads what a report is about, and sets robots with the same arms beside each other."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ucbot_host.base.errors import UserError
from ucbot_host.base.names import listed
from ucbot_host.logs import any_table, own_table
from ucbot_host.logs.classroom import find_logs
from ucbot_host.logs.folders import board_of, unqualified
from ucbot_host.logs.reader import Log, holds_log, load_log
from ucbot_host.logs.sheet import Sheet, Wanted, heading_for, read_sheet
from ucbot_host.logs.table import CSV_NAME, is_edited
from ucbot_host.logs.trials import Goal, Identity
from ucbot_host.report.findings import Findings, Tuned
from ucbot_host.report.grids import Grid, grids_in
from ucbot_host.report.question import LeftOut, Question
from ucbot_host.report.results import Results, results_in, with_history
from ucbot_host.report.rewards import yardstick_for
from ucbot_host.verdict import Verdict
from ucbot_host.verdict.latest import source_of
from ucbot_host.verdict.robots import class_means, judge_class
from ucbot_host.verdict.scale import Yardstick
from ucbot_host.verdict.steps import Source, advise


@dataclass(frozen=True)
class Class:
    members: list[Findings]
    verdict: Verdict
    means: dict[Identity, float]


@dataclass
class Study:
    question: Question
    results: list[Findings | Tuned] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    logs: dict[str, Log] = field(default_factory=dict)  # by robot; none if a table was read

    @property
    def findings(self) -> list[Findings]:
        return [each for each in self.results if isinstance(each, Findings)]

    @cached_property
    def grids(self) -> list[Grid]:
        return [grid for findings in self.findings for grid in grids_in(findings)]


def make_study(question: Question) -> Study:
    study = Study(question)
    robots = _read_table(study) if _is_table(question) else _read_logs(study)
    for span in question.left_out:
        if not any(map(span.covers, robots)):
            raise UserError(f"there is no robot {span.robot!r} here; choose from {listed(robots)}.")
        study.remarks.append(_about(span, study.results))
    if len({each.robot for each in study.findings}) > 1:
        _form_classes(study)
    return study


def _is_table(question: Question) -> bool:
    """Whether to read the path as a table.

    An untouched trials.csv stands for the log beside it, unless a column is asked for.
    """
    path = question.path
    if not path.exists() or path.is_dir():
        return False
    if path.name.casefold() != CSV_NAME or not holds_log(path.parent) or question.arms:
        return True
    if is_edited(load_log(path.parent)):
        return True
    column = heading_for(question.reward or "")
    return bool(column) and read_sheet(path, {"--arm": ["behaviour"]}).has(column)


def _wanted(question: Question) -> Wanted:
    """The columns that a table with a row for each trial would have."""
    wanted: Wanted = {f"--arm {arm}": [heading_for(arm)] for arm in question.arms}
    option = "--reward"
    if question.minimise or question.maximise:
        option = "--minimise" if question.minimise else "--maximise"
    wanted = wanted or {"--arm": any_table.ARM_HEADINGS}
    return wanted | {option: [heading_for(question.column or "reward")]}


def _read_table(study: Study) -> list[str]:
    question = study.question
    sheet = read_sheet(question.path, _wanted(question))
    if not own_table.is_trials_csv(sheet) or question.arms:
        study.results.append(_in_any_table(sheet, question))
        return [sheet.path.stem]
    if not sheet.holds(_wanted(question)):
        raise sheet.lacks(_wanted(question))
    found = _in_trials_csv(sheet, question)
    for each in found:
        meaning = f"It is the column {each.background.scale.name} of {sheet.path.name}."
        study.results.append(replace(each, background=replace(each.background, meaning=meaning)))
    return list(dict.fromkeys(each.robot for each in study.results))


def _in_trials_csv(sheet: Sheet, question: Question) -> Results:
    found = []
    for table in own_table.tables_in(sheet, question.is_left_out):
        source = Source.ROVER if table.rover else Source.BOARD
        for each in results_in(table, question, yardstick_for(table, question, sheet), source):
            # Further trials go to the usual folder, and not to this file.
            origin = replace(each.background.origin, pulled="ucbot report")
            found.append(replace(each, background=replace(each.background, origin=origin)))
    return found


def _in_any_table(sheet: Sheet, question: Question) -> Findings | Tuned:
    if question.experiment is not None:
        raise UserError(f"{sheet.path} is not ucbot's own table, so it is all one experiment.")
    goal, arms = question.goal(Goal()), list(dict.fromkeys(map(heading_for, question.arms)))
    is_left_out = partial(question.is_left_out, sheet.path.stem)
    if sheet.holds(_wanted(question)):
        if goal.name != "reward":
            goal = replace(goal, name=sheet.title(heading_for(goal.name)))
        table = any_table.long_table(sheet, arms, goal, is_left_out)
        meaning = f"It is the column {goal.name} of {sheet.path.name}."
        warnings = [
            f"The rows are pooled whatever their {each}; to judge one alone, give it its own file."
            for each in any_table.pooled_columns(sheet, arms)
        ]
    elif arms := any_table.wide_columns(sheet, arms, goal.name):
        goal = replace(goal, name=question.column or "score")
        table = any_table.wide_table(sheet, arms, goal, is_left_out)
        meaning = ""
        warnings = [
            f"Each row is read as a round of {listed([sheet.title(each) for each in arms])}. The "
            "verdict assumes that you shuffled the order within each round."
        ]
    else:
        raise sheet.lacks(_wanted(question))
    (found,) = results_in(table, question, Yardstick(goal), Source.TABLE)
    return replace(found, background=replace(found.background, meaning=meaning, warnings=warnings))


def _in_log(robot: str, log: Log, question: Question) -> Results:
    if question.arms:
        raise UserError("--arm names a table's column; leave it out, or name a CSV file.")
    table = replace(own_table.trials_in(log), robot=robot)
    found = results_in(table, question, yardstick_for(table, question, log), source_of(log))
    return with_history(found, log, table, question)


def _read_logs(study: Study) -> list[str]:
    """Adds every log to the study, and gives the robots' names.

    One unreadable log among several is named, and does not cost the others their report.
    """
    folders = {folder.resolve().name: folder for folder in find_logs(study.question.path)}
    logs, found, errors = {}, {}, []
    for robot, folder in folders.items():
        try:
            log = load_log(folder)
            found[robot], logs[robot] = _in_log(robot, log, study.question), log
        except UserError as error:
            errors.append(error)
            study.remarks.append(f"{robot} is not in this report: {error}")
    if not logs:
        raise errors[0]
    # Trials counted twice could make a false winner. The longest copy stays.
    for robot in sorted(logs, key=lambda name: (len(logs[name].rows), -len(name))):
        if twin := [name for name in logs if name != robot and _overlap(logs[robot], logs[name])]:
            del logs[robot]
            study.remarks.append(f"{robot} is not in this report: it is a copy of {twin[0]}.")
    study.results = [each for robot in logs for each in found[robot]]
    study.logs = logs
    return list(folders)


def _overlap(one: Log, other: Log) -> bool:
    """Whether these are copies of one log that have some trial in common."""
    if one.id != other.id:
        return False
    trials = {row.trial.number: row.trial for row in one.rows}
    return any(trials.get(row.trial.number) == row.trial for row in other.rows)


def _about(span: LeftOut, results: list[Findings | Tuned]) -> str:
    trials = f"{span.first} to {span.last}" + (f" of {span.robot}" if span.robot else "")
    dropped = (n for each in results if span.covers(each.robot) for n in each.left_out)
    if any(span.first <= number <= span.last for number in dropped):
        return f"Trials {trials} are left out, as asked."
    return f"There are no trials {trials} to leave out."


def _form_classes(study: Study) -> None:
    boards = {robot: board_of(log.folder) for robot, log in study.logs.items()}
    alike: dict[object, list[Findings]] = defaultdict(list)
    for each in study.findings:
        contest, scale = each.contest, each.contest.scale
        if unplayed := [entry.name for entry in contest.entries if not entry.plays]:
            why = f"it has no valid trials of {listed(unplayed)}"
            study.remarks.append(f"{each.title} is in no class verdict: {why}.")
        elif len(contest.entries) > 1:
            arms = frozenset(entry.identity for entry in contest.entries)
            score = scale if scale.bounded else (scale.name, scale.minimise)
            alike[contest.context, each.label.casefold(), arms, score].append(each)
    for group in alike.values():
        for members in _by_experiment(group, boards):
            if len({boards.get(each.robot) or each.robot for each in members}) > 1:
                study.classes.append(_class_of(members))
            elif len(members) == 1 and members[0].background.origin.source == Source.ROVER:
                study.remarks.append(
                    f"{members[0].title} is judged alone: no other robot has played the same "
                    "behaviours under the same settings and experiment label."
                )


def _by_experiment(group: list[Findings], boards: dict[str, str]) -> list[list[Findings]]:
    """Splits a group of logs into classes.

    If a board has run several experiments, such as carpet and tile, only namesakes belong together.
    """
    known = [boards[each.robot] for each in group if boards.get(each.robot)]
    if len(set(known)) == len(known) or group[0].background.origin.source == Source.ROVER:
        return [group]
    named = defaultdict(list)
    for each in group:
        named[unqualified(each.robot)].append(each)
    return list(named.values())


def _class_of(members: list[Findings]) -> Class:
    robots = {each.title: (each.contest, each.verdict) for each in members}
    origins = [each.background.origin for each in members]
    origin = replace(
        origins[0],
        robot="each of these robots",
        every=True,
        steerable=all(each.steerable for each in origins),
        ended=any(each.ended for each in origins),
    )
    return Class(members, advise(judge_class(robots, origin.margin), origin), class_means(robots))
