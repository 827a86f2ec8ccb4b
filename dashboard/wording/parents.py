"""The rows and sentences of the page for parents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dashboard.wording.next_steps import shortened
from dashboard.wording.verdicts import is_lone_percentage, marks, total
from kt_core.insights.cells import Cell
from kt_core.insights.verdicts import ROUNDING, Verdict
from kt_core.school.report_cards import Result
from kt_core.school.scales import Scale
from kt_core.wording import count, day, listing, percent

STANDINGS = {
    Verdict.SECURE: "Secure",
    Verdict.WEAK: "Needs practice",
    Verdict.WAS_WEAK: "Needed practice",
    Verdict.NOT_ASSESSED: "Not assessed",
}
LEANINGS = {
    (True, True): "Looks good so far",
    (True, False): "Good, but lower lately",
    (False, True): "Better lately",
    (False, False): "May need practice",
}
"""Where there is no verdict: by whether all the marks, and the recent ones, meet the standard."""
MOST_NAMED = 2


class Row(NamedTuple):
    """One line of a table: the student's marks, beside the class's mean."""

    title: str
    remark: str
    """A date, or where the student stands."""
    own: str
    others: str
    own_share: float | None
    class_share: float | None


def result_row(result: Result, scale: Scale) -> Row:
    scale = scale.for_points(result.points)
    when, mean = "" if result.day is None else day(result.day), result.class_mean
    if not result.available:
        own = "Absent" if result.absent else "No mark"
        return Row(result.title, when, own, _mean(mean, scale), None, mean)
    own, share = _total(result.gained, result.available, scale), result.gained / result.available
    return Row(result.title, when, own, _mean(mean, scale), share, mean)


def subject_row(
    title: str, cell: Cell, class_mean: float | None, standard: float, scale: Scale
) -> Row:
    """A topic or a concept with marks. In levels, it gives the most recent."""
    overall, recent = cell.gained / cell.available, cell.recent_gained / cell.recent_available
    leaning = LEANINGS[overall >= standard - ROUNDING, recent >= standard - ROUNDING]
    standing = STANDINGS.get(cell.verdict, "Not certain yet" if cell.overridden else leaning)
    if scale.levels:
        own, share = scale.precisely(cell.last_score).capitalize(), cell.last_score
    else:
        own, share = _total(cell.gained, cell.available, scale), overall
    return Row(title, standing, own, _mean(class_mean, scale), share, class_mean)


def homework(pieces: Sequence[Result], nameless: Callable[[str], str], scale: Scale) -> str:
    """Empty if none was set."""
    if not pieces:
        return ""
    done = [piece for piece in pieces if piece.available]
    words = f"{len(done)} of {count(len(pieces), 'piece')} done"
    if done:
        mean = sum(piece.gained / piece.available for piece in done) / len(done)
        in_levels = all(scale.for_points(piece.points).levels for piece in done)
        average = scale.precisely(mean) if in_levels else f"{percent(mean)} of the marks"
        words += f", averaging {average}"
    if missing := [shortened(nameless(p.title)) for p in pieces[::-1] if not p.available]:
        words += f". There is no mark for {listing(missing, MOST_NAMED)}"
    return words + "."


def _total(gained: float, available: float, scale: Scale) -> str:
    if scale.levels:
        return marks(gained, available, scale).capitalize()
    if is_lone_percentage(gained, available):
        return percent(gained)
    return f"{total(gained, available)} ({percent(gained / available)})"


def _mean(share: float | None, scale: Scale) -> str:
    return "" if share is None else scale.precisely(share).capitalize()
