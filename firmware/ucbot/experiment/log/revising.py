"""Changes what counts in a log, by a void or a correction. Trials are never rewritten."""

from ucbot.experiment.log import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.experiment.log.journal import Journal

_VOIDS_KEPT = 8  # in checkpoints, for a host that missed them before another erased them


def void(journal: "Journal", first: int, last: "int | None", reason: str) -> None:
    """Strike out the trials from `first` to `last`, or with no `last`, just the one."""
    if last is None:
        last = first
    _require_trial(first, 1, journal.history.trials, "void")
    _require_trial(last, first, journal.history.trials, "void")
    journal.catch_up()
    revise(journal, {"first": first, "last": last}, reason)


def correct(journal: "Journal", number: int, value: "Any", spoilt: bool) -> None:
    """Give a trial another ending: a score, or None for a failure, unless it was `spoilt`."""
    _require_trial(number, 1, journal.history.trials, "correct")
    journal.catch_up()
    score = None if spoilt else journal.history.knowledge.score.code(value)
    failed = score is None and not spoilt
    revise(journal, {"corrected": [number, score, failed]})


def _require_trial(number: object, lowest: int, highest: int, verb: str) -> None:
    if not (isinstance(number, int) and lowest <= number <= highest):
        raise ValueError("there is no trial %r to %s" % (number, verb))


def revise(
    journal: "Journal", change: "dict[str, Any]", reason: str = "", state: "Any" = None
) -> None:
    """Log a `change`, as `relearn` takes it, and learn again. The host may supply the `state`."""
    history = journal.history
    journal.make_room()  # so that a new segment opens with the state before the change
    with journal:
        if state is None:
            history.knowledge = None  # frees its memory for the new one
            from ucbot.experiment.log.relearn import relearn

            history.knowledge = relearn(journal.segments, history, change)
        else:
            history.knowledge.load(state)
            state.clear()  # frees its memory for the checkpoint
        void = b""
        if "first" in change:
            voids = history.voids[1 - _VOIDS_KEPT :]
            number = voids[-1][0] + 1 if voids else 1
            history.voids = voids + [[number, change["first"], change["last"]]]
            void = records.pack(records.VOID, dict(change, reason=reason))
        # The checkpoint repeats the change, so either record is enough if damage takes the other.
        checkpoint = dict(history.checkpoint(), **change)
        journal.write(void, *records.pack_in_parts(records.CHECKPOINT, checkpoint))
