"""What to say to a program that uses an Experiment wrongly. A board loads this only then."""

from ucbot.experiment.log import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ucbot.experiment.knowledge import Knowledge
    from ucbot.experiment.log.history import History


def question_scale(knowledge: "Knowledge", tiny: int) -> None:
    """Say so if rewards are meant to reach ONE, and no arm's mean is more than `tiny`."""
    planner = knowledge.planner
    if not knowledge.scale and all(planner.mean(arm) <= tiny for arm in range(planner.arms)):
        print(
            "ucbot: these rewards are next to nothing, as full marks is ONE (32768). For a "
            'score in your own units, give maximise="NAME" or minimise="NAME".'
        )


def require_one_writer(ours: "History", on_flash: "History") -> None:
    """Raises Refused if others have added more to the log than notes and voids."""
    for field in "log_id", "trials", "experiment", "settings", "measures":
        if getattr(ours, field) != getattr(on_flash, field):
            raise Refused(
                "another Experiment has since written to this folder; use that one, or give "
                "each a folder of its own"
            )


def wrong_context(context: int, count: int) -> ValueError:
    """The error for a context that is not among the `count` that the experiment has."""
    if count:
        return ValueError("the context must be from 1 to %d, not %r" % (count, context))
    return ValueError("to choose by context, make the experiment with context=N")


def edited_choice(parameter: str) -> ValueError:
    return ValueError(
        "%s has changed since this choice was made; to play values of your own, give them to "
        "choose(values=...)" % parameter
    )
