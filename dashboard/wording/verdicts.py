"""A cell's marks, why it has its verdict, and how far to trust that, in plain text."""

import pandas as pd

from kt_core.insights.cells import JudgedCell, StandingCell
from kt_core.insights.verdicts import (
    ENOUGH_FOR_SECURE,
    ENOUGH_FOR_WEAK,
    ROUNDING,
    SPANS,
    STALE_DAYS,
    Ground,
    MasteryCriteria,
    Verdict,
)
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count, out_of, percent

LARGE_TOTAL = 50
SPAN_NAMES = {
    "recent": "the recent marks",
    "wider": "the marks counted a little further back",
    "latest": "the latest marks",
}


def marks(gained: float, available: float, scale: Scale) -> str:
    """Such as "4 of 25 marks", or their mean as a level."""
    if scale.levels:
        return scale.precisely(gained / available)
    if is_lone_percentage(gained, available):
        return percent(gained)
    about = "" if _rounded_total(gained, available) == gained else "about "
    return f"{about}{total(gained, available)} mark{'' if available == 1 else 's'}"


def total(gained: float, available: float) -> str:
    """Such as "4 of 25", or "85%"."""
    if is_lone_percentage(gained, available):
        return percent(gained)
    return out_of(_rounded_total(gained, available), available)


def _rounded_total(gained: float, available: float) -> float:
    """A percentage adds a fraction of one mark to a total. A large total is shown without it."""
    return gained if available < LARGE_TOTAL or _is_whole_or_half(gained) else round(gained, 0)


def is_lone_percentage(gained: float, available: float) -> bool:
    """A score with no marks available counts as a share of one mark."""
    return available == 1 and not _is_whole_or_half(gained)


def _is_whole_or_half(gained: float) -> bool:
    return round(2 * gained, 6) % 1 == 0


def marks_so_far(cell: StandingCell, scale: Scale = PERCENTAGES) -> str:
    """Such as "4 of 25 marks, and 3 of 9 lately", for a cell that has marks."""
    words = marks(cell.gained, cell.available, scale)
    if scale.levels:
        latest = f"Most recently {scale.precisely(cell.last_score)}"
        return f"{latest}, and {words} on average" if cell.answers > 1 else latest
    if cell.recent_available < cell.available:
        words += f", and {total(cell.recent_gained, cell.recent_available)} lately"
    return words.capitalize()


def in_brief(cell: StandingCell, scale: Scale) -> str:
    """For a label: "4 of 25", or the most recent level."""
    if scale.levels:
        return f"last {scale.precisely(cell.last_score)}"
    return total(cell.gained, cell.available)


def recent_marks(cell: StandingCell, scale: Scale) -> str:
    """`in_brief`, for the recent marks alone."""
    if scale.levels:
        return in_brief(cell, scale)
    return total(cell.recent_gained, cell.recent_available)


def grounds(
    cell: JudgedCell, criteria: MasteryCriteria, scale: Scale = PERCENTAGES, *, dated: bool = True
) -> str:
    """Why the cell has its `model_verdict`. Unless all marks are `dated`, days are a bound."""
    if cell.ground == Ground.NO_MARKS:
        return "There are no marks to go on."
    said = [_reason(cell, criteria, scale), interval(cell.low, cell.high, cell.answers, scale)]
    if cell.days_since >= (1 if cell.model_verdict == Verdict.WAS_WEAK else STALE_DAYS):
        days = count(int(cell.days_since), "day")
        said.append(f"It was last checked {'' if dated else 'up to '}{days} earlier.")
    return " ".join(said)


def interval(low: float, high: float, answers: int, scale: Scale) -> str:
    if pd.isna(low):
        return f"This model gives no interval. The estimate is from {count(answers, 'answer')}."
    ends = f"{scale.precisely(low)} to {scale.precisely(high)}"
    return f"The 95% interval is {ends}, from {count(answers, 'answer')}."


def trust(cell: JudgedCell, occasions: int) -> str:
    """Whether a cell's marks, from so many `occasions`, are enough, spread out and recent."""
    answers, ground = count(cell.answers, "answer"), cell.ground
    if cell.recent_evidence < ENOUGH_FOR_SECURE and cell.model_verdict == Verdict.UNSURE:
        return f"Not yet: it rests on only {answers}."
    if ground == Ground.DISAGREED:
        return "Not yet: the estimate and the student’s own marks point different ways."
    if ground == Ground.CLASS_MOVED:
        return "Not yet: the estimate has moved, and the student has no new mark to bear that out."
    if ground not in (Ground.AGREED, Ground.OWN_MARKS):
        return f"Not yet: after {answers}, the student could still be either side of the standard."
    doubts = [f"it rests on only {answers}"] * bool(cell.recent_evidence < ENOUGH_FOR_SECURE)
    doubts += ["all the marks come from one piece of work"] * (occasions == 1)
    if cell.days_since >= STALE_DAYS:
        doubts.append(f"the latest mark is {count(int(cell.days_since) // 7, 'week')} old")
    elif cell.model_verdict == Verdict.WAS_WEAK:
        doubts.append("the estimate has moved since the latest mark")
    if ground == Ground.OWN_MARKS:
        doubts.append("the student’s own marks are clear, but the estimate is less so")
    if doubts:
        return f"In part: {', and '.join(doubts)}."
    return (
        f"Yes: it rests on {answers} in {occasions:,} pieces of work, and the recent marks agree "
        "with the estimate."
    )


def _reason(cell: JudgedCell, criteria: MasteryCriteria, scale: Scale) -> str:
    def span(name: str) -> tuple[float, float]:
        return getattr(cell, f"{name}_gained"), getattr(cell, f"{name}_available")

    def shown(name: str) -> str:
        return marks(*span(name), scale) if scale.levels else total(*span(name))

    def meets(name: str) -> bool:
        gained, available = span(name)
        return available > 0 and gained >= (criteria.standard - ROUNDING) * available

    recent = shown("recent").capitalize()
    standard = f"the standard of {scale.say(criteria.standard)}"
    match cell.ground:
        case Ground.AGREED if cell.model_verdict == Verdict.SECURE:
            return f"The recent marks and the estimate both meet {standard}."
        case Ground.AGREED if cell.model_verdict == Verdict.WEAK:
            return f"The recent marks and the estimate are both below {standard}."
        case Ground.AGREED:
            return f"The marks and the estimate were both below {standard} at the last check."
        case Ground.OWN_MARKS if scale.levels:
            side = "meet" if cell.model_verdict == Verdict.SECURE else "are below"
            return (
                f"The last three pieces of work all {side} {standard}, which decides the verdict."
            )
        case Ground.OWN_MARKS:
            return (
                f"The student’s own marks decide this verdict: {shown('run')} over the "
                "latest sittings leaves little doubt. The estimate is left as the model gave it."
            )
        case Ground.LOOKS_WEAK:
            return (
                f"{recent} is low, but weak takes about three questions’ worth of work, so it "
                "needs a check."
            )
        case Ground.LOOKS_SECURE:
            return (
                f"{recent} looks good, but secure takes about four questions’ worth of work, so it "
                "needs a check."
            )
        case Ground.DISAGREED:
            high = cell.mastery >= criteria.standard
            name = next(name for name in SPANS if meets(name) != high)
            return (
                f"The estimate {'meets' if high else 'is below'} {standard}, but "
                f"{SPAN_NAMES[name]}, {shown(name)}, {'do not' if high else 'meet it'}, so "
                "it needs a check."
            )
        case Ground.CLASS_MOVED:
            return (
                "The estimate has moved since this student’s last mark here. That alone gives no "
                "new verdict, so it needs a check."
            )
    if cell.recent_evidence < ENOUGH_FOR_WEAK:
        return f"{recent} is too little to go on, so it needs a check."
    # Rounding must not make the chance look like the one that a verdict needs.
    chance = min(max(cell.chance, 1.01 - criteria.confidence), criteria.confidence - 0.01)
    return (
        f"The chance of meeting {standard} is about {percent(chance)}, and a verdict needs "
        f"{percent(criteria.confidence)} one way or the other."
    )
