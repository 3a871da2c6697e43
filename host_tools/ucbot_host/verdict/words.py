"""A verdict's headline and reasons, in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucbot_host.base.names import assignments, listed
from ucbot_host.base.output import count
from ucbot_host.verdict.betting import RISK
from ucbot_host.verdict.doubts import Doubt, turns
from ucbot_host.verdict.drift import Drift
from ucbot_host.verdict.entries import Entry
from ucbot_host.verdict.match import Match
from ucbot_host.verdict.scale import Scale

CONFIDENCE = f"{1 - RISK:.0%}"
_MAX_HEADLINE = 80  # letters
_MAX_HEADLINE_NAMES = 40  # letters; longer names go in the text below
_DOUBTS = {
    Doubt.BLOCKS: "The two were played in a few long blocks, so drift could explain the lead.",
    Doubt.DRIFT: (
        "The lead is not clear among trials played close in time, so drift could explain it."
    ),
    Doubt.CARRY_OVER: (
        "The lead is not clear among trials that followed the same behaviour, so what one trial "
        "leaves to the next could explain it."
    ),
    Doubt.SWITCHING: (
        "The lead is not clear once repeats are set against repeats, and switches against "
        "switches, so a cost of changing behaviour could explain it."
    ),
    Doubt.OVERTAKEN: (
        "It is clearly behind in the latest trials, so something has changed; drop the trials "
        "before that with `--leave-out`, or begin a new experiment."
    ),
}


def _headed(
    form: str, names: str, nameless: str, detail: str, naming: str = "It is {}."
) -> tuple[str, str]:
    """A headline and the text below it, which takes over the names if they are long."""
    if len(names) <= _MAX_HEADLINE_NAMES:
        return form.format(names), detail
    return nameless, f"{naming.format(names)} {detail}"


def _subject(name: str) -> str:
    """An arm's name for a headline, unless it is too long. The text below names it anyway."""
    return name if len(name) <= _MAX_HEADLINE_NAMES else "One behaviour"


def setting(claim: str, values: Mapping[str, Any], detail: str) -> tuple[str, str]:
    """A headline that ends with a behaviour's values, unless they would make it too long."""
    shown = assignments(values, ", ")
    full = f"{claim} {shown}"
    if len(full) <= _MAX_HEADLINE:
        return full, detail
    return f"{claim} these values", f"{shown}. {detail}"


def won(second: Match, scale: Scale) -> tuple[str, str]:
    detail = (
        f"Its {_means(second, scale)}, and its true mean beats every other behaviour's with "
        f"{CONFIDENCE} confidence."
    )
    return _headed("{} is best", second.leader.name, "There is a winner", detail, "{} is best.")


def usually_better(beaten: Sequence[Match], rivals: int, scale: Scale) -> tuple[str, str]:
    """The headline and text for a usual winner. `beaten` has the closest rival first."""
    closest, names = beaten[0], listed([match.rival.name for match in beaten])
    headline = f"{closest.leader.name} usually beats {names}"
    headline += typically(closest.typical_gap, scale, or_more=len(beaten) > 1)
    detail = (
        f"It wins more trials than it loses, with {CONFIDENCE} confidence. Its "
        f"{_means(closest, scale)}, but that is not proved of the true means"
    )
    detail += "." if scale.bounded else ", which would need a range."
    if len(beaten) < rivals:
        detail += " The rest were beaten by others."
    if not any(leader.failed for leader, _ in closest.pairs):
        detail += f" {unseen(sum(leader.plays for leader, _ in closest.pairs))}"
    if len(headline) > _MAX_HEADLINE:
        return f"{_subject(closest.leader.name)} usually wins", f"{headline}. {detail}"
    return headline, detail


def typically(gap: float, scale: Scale, or_more: bool = False) -> str:
    """The words for a gap between medians. None is given if it is not a lead."""
    if gap <= 0:
        return ""
    text = f", typically by {scale.amount(gap)}"
    return f"{text} or more" if or_more else text


def unseen(trials: int) -> str:
    """How common a disaster could be, and yet miss this many trials one time in 20."""
    one_in = round(1 / (1 - RISK ** (1 / trials)))
    return (
        f"In {count(trials, 'trial')}, a failure as common as 1 in {one_in:,} could have gone "
        "unseen."
    )


def failures(matches: Sequence[Match]) -> str:
    """Each arm's failures, and the leader's trials that do not count. Empty if there are none."""
    arms = [[leader for leader, _ in matches[0].pairs]]
    arms += [[rival for _, rival in match.pairs] for match in matches]
    tallies = []
    for arm in arms:
        failed, plays = sum(entry.failed for entry in arm), sum(entry.plays for entry in arm)
        if failed:
            tallies.append(f"{arm[0].name} in {failed:,} of {plays:,}")
    sentences = [f"Trials that failed count as the worst: {listed(tallies)}."] if tallies else []
    if lost := sum(entry.lost for entry in arms[0]):
        sentences.append(
            f"This leaves out {count(lost, 'spoilt or voided trial')} of {arms[0][0].name}."
        )
    return " ".join(sentences)


def behind(beaten: Sequence[Match], scale: Scale) -> str:
    closest, names = beaten[0], listed([match.rival.name for match in beaten])
    text = (
        f"{closest.leader.name} usually beats {names}, yet its mean {scale.name} of "
        f"{scale.text(closest.means[0])} is not the best, so it is not recommended."
    )
    if len(closest.pairs) == 1 and closest.by_coin and closest.means[0] < closest.means[1]:
        ours, theirs = closest.tossed_samples
        if ours.mean > theirs.mean:
            text += (
                f" It is ahead of {closest.rival.name} in the trials that the coin picked between "
                "them. If only the order of the others was against it, `--leave-out` drops them."
            )
    return text


def usually_wins_but_behind(name: str) -> str:
    return f"{_subject(name)} usually wins, but is behind on average"


def good_enough(
    names: Sequence[str], mean: float, margin: float, more: int | None, scale: Scale
) -> tuple[str, str]:
    closer = "; a smaller `--margin` asks for a closer answer."
    detail = (
        f"{names[0]} has a mean {scale.name} of {scale.text(mean)}, and it is within "
        f"{scale.gap(margin)} of the best with {CONFIDENCE} confidence. It is not proved better "
        f"than {listed(names[1:])}"
    )
    detail += f". {forecast(more)}" if more else closer
    return f"{_subject(names[0])} is good enough", detail


def leads(closest: Match, scale: Scale) -> str:
    return f"{closest.leader.name} leads: its {_means(closest, scale)}."


def _means(match: Match, scale: Scale) -> str:
    text = f"mean {scale.name} is {scale.text(match.means[0])}"
    if match.is_played:
        text += f", against {scale.text(match.means[1])} for {match.rival.name}"
    return text


def forecast(more: int | None) -> str:
    if not more:
        return "No practical number of trials is likely to settle it."
    return f"If the gaps hold, roughly {more:,} more trials in a shuffled order would settle it."


def means_unproved(more: int | None, scale: Scale) -> str:
    text = "Which has the best true mean is not proved"
    return f"{text}. {forecast(more)}" if scale.bounded else f"{text}, and that needs a range."


def unproved(leader: str) -> str:
    return f"{_subject(leader)} leads, but the order of the trials could explain it"


def doubted(match: Match, doubt: Doubt) -> str:
    if len(match.pairs) > 1 or turns(match.leader, match.rival) > 1:
        return _DOUBTS[doubt]
    first, second = sorted(match.pairs[0], key=lambda entry: entry.trials[0])
    return (
        f"All the trials of {first.name} came before all those of {second.name}, so drift could "
        "explain the lead."
    )


def too_close(names: Sequence[str], detail: str) -> tuple[str, str]:
    nameless, naming = "Too close to call", "Still in the running: {}."
    return _headed("Too close to call between {}", listed(names), nameless, detail, naming)


def barely_tried(leader: str, unknown: Sequence[Entry], detail: str) -> tuple[str, str]:
    headline = f"{_subject(leader)} leads, with {count(len(unknown), 'rival')} barely tried"
    names = listed([entry.name for entry in unknown])
    return headline, f"There are too few valid trials of {names} to rule anything out. {detail}"


def too_few(unknown: Sequence[Entry], entries: Sequence[Entry]) -> str:
    if not any(entry.plays for entry in entries):
        return "The current behaviours have no valid trials."
    never = [entry.name for entry in unknown if not entry.plays]
    names, how_many = (never, "no") if never else ([e.name for e in unknown], "too few")
    return f"There are {how_many} valid trials of {listed(names)}."


def drifted(drift: Drift, scale: Scale) -> str:
    rose = scale.value(drift.change) > scale.value(0.0)
    return (
        f"Rewards drifted: {f'those of {drift.arm}' if drift.arm else 'they'} were "
        f"{scale.gap(drift.change)} {'higher' if rose else 'lower'} after trial "
        f"{drift.trial} than before."
    )
