"""The command that does the whole job on a virtual robot."""

import contextlib
import io
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucbot_host.base import output, project
from ucbot_host.base.project import DEFAULT_BOARD, DEFAULT_CAMERA, DEFAULT_POLICY
from ucbot_host.cli import running

if TYPE_CHECKING:
    from ucbot_host.board.link import Link
    from ucbot_host.logs.reader import Log
    from ucbot_host.settings.configuration import Configuration

app = typer.Typer()

_CAUTIOUS_MM_S = 120  # the first guess for every behaviour; the robot can do 200
_TRIAL_S = 8  # time enough to arrive at that speed
_COMPARING_TRIALS = 300  # at most, like the next: each stage ends once it is decided
_TUNING_TRIALS = 150
_MADE = {
    "Report": "report.html",
    "Paths": "arena.png",
    "Data": "trials.csv",
    "Settings": project.ROBOT_FILE,
}


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="Where the results go.")] = Path("ucbot-demo"),
    seed: Annotated[
        int, typer.Option(min=0, max=2**30 - 1, help="Another gives another arena, and other luck.")
    ] = 1,
) -> None:
    """Do the whole job on a virtual robot: find the quickest behaviour, tune it, and report.

    Example: ucbot demo --out first-look
    """
    from ucbot_host.board.cable import plug_in
    from ucbot_host.report.arena import draw_paths
    from ucbot_host.virtual.circuit import Circuit
    from ucbot_host.virtual.headless import make_world
    from ucbot_host.virtual.tracks import Tracks

    out.mkdir(parents=True, exist_ok=True)
    logs = out.resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        configuration = _write_first_guess(Path(scratch), seed)
        circuit = Circuit(make_world(configuration, seed))
        tracks = Tracks(circuit, keep_all=True, publish=False)
        link = plug_in(Path(scratch, "board"), configuration, circuit, "demo")
        output.say(
            f"A virtual robot must reach a red ball. Its first guess: {_CAUTIOUS_MM_S} mm/s."
        )
        log, leader = _compare(link, logs)
        draw_paths(tracks.trials, _captions(log), log.folder / _MADE["Paths"])
        output.say()
        _tune(link, leader, logs)
        shutil.copyfile(project.ROBOT_FILE, log.folder / project.ROBOT_FILE)

    output.say()
    made = [(what, out / log.folder.name / name) for what, name in _MADE.items()]
    for line in output.columns(made, "<<"):
        output.say(line)


def _write_first_guess(folder: Path, seed: int) -> "Configuration":
    """The robot.toml of `ucbot init`, but scored in seconds and at a cautious speed."""
    from ucbot_host.settings.changes import Draft
    from ucbot_host.settings.template import write_template

    write_template(folder, DEFAULT_BOARD, DEFAULT_CAMERA, DEFAULT_POLICY)
    draft = Draft(folder)
    draft.set("minimise", "duration_s")
    draft.set("run.trial_s", _TRIAL_S)
    for name in draft.configuration().file.behaviours:
        draft.set(f"{name}.speed_mm_s", _CAUTIOUS_MM_S)
    draft.save()
    configuration = draft.configuration()
    configuration.settings["options"]["coin"] = seed  # or each run would toss it differently
    return configuration


def _compare(link: "Link", logs: Path) -> tuple["Log", str]:
    """As `ucbot start --until-decided`. Gives the log, and the name of the leading behaviour."""
    from ucbot_host.board.pull import pull
    from ucbot_host.verdict.latest import decide

    running.run(link, _COMPARING_TRIALS, wait=True, by_coin=True)
    log = pull(link, logs).log
    verdict = decide(log)
    output.say(f"{verdict.headline}.")
    return log, verdict.contenders[0]


def _tune(link: "Link", behaviour: str, logs: Path) -> None:
    """As `ucbot tune`, then `ucbot keep` if the check showed a gain, and then `ucbot report`."""
    from ucbot_host.board.pull import pull
    from ucbot_host.guides import keep, tune
    from ucbot_host.report.write import write_report
    from ucbot_host.verdict.latest import judge_tuning
    from ucbot_host.verdict.outcome import Outcome

    trials = tune.set_up(link, tune.Request(behaviour, [], _TUNING_TRIALS), logs)
    running.run(link, trials, wait=True)
    verdict = judge_tuning(pull(link, logs).log)
    if verdict and verdict.outcome == Outcome.GAIN:
        with contextlib.redirect_stdout(io.StringIO()):  # the report says it all again
            keep.keep(link, logs)
    report = write_report(pull(link, logs).log.folder)
    for line in "", *report.lines:
        if line != report.story.next_step:  # which would need the robot, and it is gone
            output.say(line)


def _captions(log: "Log") -> list[tuple[str, str]]:
    """Each behaviour's name, with how often it reached the ball and how soon."""
    captions = []
    for place, arm in enumerate(log.latest.arms):
        trials = [row.trial for row in log.rows if row.valid and row.arm == place]
        times_s = [trial.duration_ms / 1000 for trial in trials if not trial.failed]
        caption = f"{len(times_s)} of {len(trials)} arrived"
        if times_s:
            caption += f", in {sum(times_s) / len(times_s):.1f} s"
        captions.append((arm.name, caption))
    return captions
