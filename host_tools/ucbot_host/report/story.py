"""A study told as one story: what was compared, what won, what is in use, and one next step."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import fmean

from ucbot_host.base.names import assignments, listed
from ucbot_host.base.output import columns, count, plain
from ucbot_host.report import plots
from ucbot_host.report.findings import Findings, Tuned
from ucbot_host.report.history import Moment, all_settings
from ucbot_host.report.sections import (
    Line,
    Listing,
    Section,
    class_section,
    contest_section,
    grid_section,
    tuning_section,
)
from ucbot_host.report.study import Study
from ucbot_host.verdict import Verdict
from ucbot_host.verdict.outcome import Outcome
from ucbot_host.verdict.steps import Source

_TERMINAL_ROWS = 12
_BRIEF_LETTERS = 130
_ONLY_VALUES = re.compile(r"(The best values that it found are )?\w+=\S+( \w+=\S+)*")


@dataclass(frozen=True)
class Story:
    """That of one robot, or of several."""

    about: str
    headline: str
    brief: str  # a line of evidence, for the terminal
    lead: Section  # whose verdict gives the next step
    sections: Sequence[Section]
    chapters: Mapping[str, str] = field(default_factory=dict)  # if no one section has the answer
    overview: Listing | None = None  # of several robots or classes
    robots: Mapping[str, "Story"] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    moments: Sequence[Moment] = ()
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def next_step(self) -> str:
        return self.lead.verdict.next_step

    @property
    def opens_with_lead(self) -> bool:
        """Whether the lead section's own verdict is the whole answer."""
        return not (self.chapters or self.overview)

    @property
    def all_sections(self) -> list[Section]:
        return [*self.sections, *(each for own in self.robots.values() for each in own.sections)]

    def lines(self) -> list[str]:
        """For the terminal: the answer in three lines, a table, and anything that undermines it."""
        lines = [f"{self.about}: {self.headline}.", self.brief, self.next_step]
        if table := self.overview or next(iter(self.lead.tables), None):
            rows = [line.cells for line in table.lines[:_TERMINAL_ROWS]]
            lines += ["", *columns([table.headings, *rows], table.align)]
            if more := len(table.lines) - len(rows):
                lines.append(f"The page has {more} more.")
        if self.warnings:
            lines += ["", *self.warnings]
        return [plain(line) for line in lines]


def story_of(study: Study) -> Story:
    colours = plots.choose_colours(study.findings)
    robots = {
        robot: _of_robot(list(results), study, colours)
        for robot, results in groupby(study.results, lambda each: each.robot)
    }
    if len(robots) == 1:
        (story,) = robots.values()
        return replace(story, warnings=[*story.warnings, *study.remarks])
    classes = [class_section(n, group, colours) for n, group in enumerate(study.classes, 1)]
    warnings = [*_shared_once(robots), *study.remarks]
    if len(classes) == 1:
        about = count(len(study.classes[0].members), "robot")
        return replace(_plain(about, classes[0], classes), robots=robots, warnings=warnings)
    lines = []
    for place, group in enumerate(study.classes):
        names = listed([member.title for member in group.members])
        classes[place] = replace(classes[place], title=f"The class of {names}")
        lines.append(Line([names, classes[place].verdict.headline]))
    grouped = {member.robot for group in study.classes for member in group.members}
    alone = {robot: story for robot, story in robots.items() if robot not in grouped}
    lines += [Line([robot, story.headline], link=robot) for robot, story in alone.items()]
    return Story(
        count(len(robots), "log"),
        f"There are {len(lines)} separate answers",
        "They did not all play the same behaviours in the same way, or cannot be pooled.",
        _most_pressing([*classes, *(story.lead for story in alone.values())]),
        classes,
        overview=Listing("The answers", ["log", "answer"], "<<", lines),
        robots=robots,
        warnings=warnings,
    )


def _shared_once(robots: Mapping[str, Story]) -> Iterator[str]:
    """The robots' warnings, each with the names of those that it is about."""
    for warning in dict.fromkeys(each for story in robots.values() for each in story.warnings):
        names = [robot for robot, story in robots.items() if warning in story.warnings]
        yield f"{listed(names)}: {warning}"


def _most_pressing(sections: Sequence[Section]) -> Section:
    """The first that is still undecided, or else the first."""
    return min(sections, key=lambda section: _is_decided(section.verdict))


def _is_decided(verdict: Verdict) -> bool:
    return bool(verdict.choice) or verdict.outcome in (Outcome.GAIN, Outcome.NO_GAIN)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.) ", text) if text else []


def _plain(about: str, lead: Section, sections: Sequence[Section]) -> Story:
    return Story(about, lead.verdict.headline, _brief(lead.verdict), lead, sections)


def _brief(verdict: Verdict) -> str:
    """As much of the verdict's detail as makes a short line. The table has a setting's values."""
    told = sentences(verdict.detail)
    brief, *rest = [each for each in told if not _ONLY_VALUES.fullmatch(each)] or told
    if verdict.withheld:  # its second sentence gives the reason
        return " ".join([brief, *rest[:1]])
    for sentence in rest:
        if len(brief) + len(sentence) > _BRIEF_LETTERS:
            break
        brief += f" {sentence}"
    return brief


def _of_robot(results: list[Findings | Tuned], study: Study, colours: plots.Colours) -> Story:
    contests = [each for each in results if isinstance(each, Findings)]
    tuned = next((each for each in results if isinstance(each, Tuned)), None)
    groups = [_of_contest(findings, study, colours) for findings in contests]
    leads, sections = [group[0] for group in groups], [each for group in groups for each in group]
    about = _about(results[0])
    if tuned and contests:
        story = _compared_and_tuned(about, contests, leads, sections, tuned)
    elif tuned:
        tuning = tuning_section(tuned)
        story = _plain(f"{about}, tuning {tuned.check.tuning.name}", tuning, [tuning])
    elif len(contests) == 1:
        situation = f", {contests[0].contest.situation}" if contests[0].contest.context else ""
        story = _plain(about + situation, leads[0], sections)
    else:
        pairs = zip(contests, leads, strict=True)
        lines = [Line([each.contest.situation, lead.verdict.headline]) for each, lead in pairs]
        story = Story(
            about,
            f"Each of {len(contests)} contexts has its own answer",
            "Trials are compared only with those that began in the same situation.",
            _most_pressing(leads),
            sections,
            overview=Listing("The answers", ["context", "answer"], "<<", lines),
        )
    settings: dict[str, str] = {}
    for each in reversed(results):  # a comparison's are the fuller, and a tuning adds its ranges
        settings |= all_settings(each.background.settings)
    return replace(
        story,
        warnings=list(dict.fromkeys(w for section in story.sections for w in section.warnings)),
        moments=results[0].background.moments,
        settings=dict(sorted(settings.items())),
    )


def _about(result: Findings | Tuned) -> str:
    if result.background.origin.source == Source.TABLE:
        return result.robot
    about = f"{result.robot}, experiment {result.setup.experiment}"
    label = result.background.experiments[result.setup.experiment]
    return f"{about} ({label})" if label else about


def _of_contest(findings: Findings, study: Study, colours: plots.Colours) -> list[Section]:
    """A contest's sections. A grid that holds the leader comes first, as it answers sooner."""
    grids = [grid for grid in study.grids if grid.findings is findings]
    contest = contest_section(findings, colours)
    if grids:
        contest = replace(contest, title=f"{contest.title}, with each setting taken on its own")
    return [
        *(grid_section(grid) for grid in grids if grid.leads),
        contest,
        *(grid_section(grid) for grid in grids if not grid.leads),
    ]


def _compared_and_tuned(
    about: str,
    contests: list[Findings],
    leads: list[Section],
    sections: list[Section],
    tuned: Tuned,
) -> Story:
    tuning, first = tuning_section(tuned), tuned.earlier or contests[0]
    names = listed([entry.name for entry in first.contest.entries])
    won = first.verdict.headline if tuned.earlier else leads[0].verdict.headline
    chapters = {
        "Compared": f"{names}, in {count(len(first.valid), 'trial')}.",
        "Tuned": _gain(tuned),
    }
    if tuned.earlier:
        chapters["Compared"] += f" {won}."
        chapters["Compared again"] = f"{leads[0].verdict.headline}."
        story = _plain(about, _most_pressing(leads), [tuning, *sections])
    else:
        story = Story(about, won, _gain(tuned), tuning, [*sections, tuning])
    if in_use := _in_use(tuned):
        values, which = in_use
        chapters["Now"] = f"{which}: {values}."
        if not tuned.earlier:
            story = replace(story, brief=f"{story.brief} {which}.")
    return replace(story, chapters=chapters)


def _gain(tuned: Tuned) -> str:
    """What the tuning came to, in a sentence."""
    if tuned.verdict.outcome != Outcome.GAIN:
        return f"{tuned.verdict.headline}."
    scale, name = tuned.background.scale, tuned.check.tuning.name
    before, after = (fmean(play.reward for play in side) for side in tuned.sides)
    by = "" if scale.name == "reward" else f" by {scale.amount(after - before)}"
    return (
        f"Tuning helped {name}{by}: in the check, its mean {scale.name} went from "
        f"{scale.text(before)} to {scale.text(after)}."
    )


def _in_use(tuned: Tuned) -> tuple[str, str] | None:
    """The tuned behaviour's values on the robot, and whose they are. Only a rover's are known."""
    tuning, origin = tuned.check.tuning, tuned.background.origin
    if origin.source != Source.ROVER or origin.ended or not tuning.start:
        return None
    if tuning.running:
        return f"the robot is still set to tune {tuning.name}", "No values are kept yet"
    if tuning.kept:
        values = assignments(tuning.best, ", ")
        return f"{tuning.kept_as} with {values}", "The tuned values are in use"
    for arm in tuned.arms_now:
        if arm.name == tuning.name and arm.parameters.keys() >= tuning.start.keys():
            now = {key: arm.parameters[key] for key in tuning.start}
            which = "The starting values" if now == tuning.start else "Other values"
            return f"{arm.name} with {assignments(now, ', ')}", f"{which} are in use"
    return None
