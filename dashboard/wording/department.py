"""What the Department page and its reports say."""

from collections.abc import Sequence

import pandas as pd

from kt_core.insights.department.grid import WeakSpot
from kt_core.insights.department.groups import Group
from kt_core.insights.department.marks import Depth, Part
from kt_core.insights.department.shortfalls import Shortfall, Shortfalls
from kt_core.school.scales import Scale
from kt_core.wording import count, day, listing

FEW_QUESTIONS = 3
MOST_SPOTS = 3
"""Of topics, and again of concepts."""

NOT_A_RANKING = (
    "Classes differ in who is in them, so these figures do not compare teachers. A class may be "
    "behind on something that it has not been taught yet."
)
SMALL_GROUPS = (
    "Marks are left out of a group’s figures where the group has fewer than five students, or "
    "where subtracting one figure from another would give so few away."
)
INTERVALS = (
    "Each gap is in marks on the same questions, with its 95% interval. About one interval in "
    "twenty misses zero by chance alone."
)
BEHIND_SIGN, BEHIND_WITHIN_SIGN = "▼", "▽"


def basis(table: pd.DataFrame, classes: int, scale: Scale, standard: float) -> str:
    """What the figures rest on, given the answers."""
    until = f" up to {day(table['time'].max())}" if table["time"].notna().any() else ""
    return (
        f"From {count(len(table), 'mark')} of {count(table['student'].nunique(), 'student')} in "
        f"{_classes(classes)}{until}, against a standard of {scale.say(standard)}."
    )


def grid_key(scale: Scale) -> str:
    return (
        f"Figures are {'levels' if scale.levels else 'percentages'}: blue meets the standard and "
        f"orange does not. {BEHIND_SIGN} marks where a class is behind its own general level, and "
        f"{BEHIND_WITHIN_SIGN} a topic with such a concept in it."
    )


def separate_courses(names: Sequence[str]) -> str:
    """For a teacher who has these classes outside the open course."""
    verb = "is in another course" if len(names) == 1 else "are in other courses"
    return (
        f"{listing(names, 4)} {verb}, and so not shown here. Classes that follow one scheme of "
        "work appear side by side once you join their courses."
    )


def chosen_spots(spots: Sequence[WeakSpot]) -> list[WeakSpot]:
    """The lowest few topics, and then the lowest few concepts."""
    return [
        spot
        for depth in (Depth.TOPIC, Depth.CONCEPT)
        for spot in [spot for spot in spots if spot.part.depth == depth][:MOST_SPOTS]
    ]


def weak_spot(spot: WeakSpot, scale: Scale) -> str:
    thin = f", on just {count(spot.questions, 'question')}" * (spot.questions < FEW_QUESTIONS)
    return (
        f"{part_name(spot.part)}: {scale.precisely(spot.mastery)}, low in {spot.classes_below} of "
        f"{_classes(spot.classes)}{thin}."
    )


def other_spots(spots: Sequence[WeakSpot]) -> str:
    """What is left to say after the `chosen_spots`."""
    if not spots:
        return "No topic or concept is well below the standard in most classes."
    more = len(spots) - len(chosen_spots(spots))
    others = f" {more} more {'is' if more == 1 else 'are'} weak too." * (more > 0)
    return f"Mean mastery is below the standard in the course, and in most classes.{others}"


def shortfall(found: Shortfall, scale: Scale) -> str:
    *others, last = (part.name for part in found.parts)
    what = f"{', '.join(others)} and {last}" if others else last
    return (
        f"{found.class_name} is behind on {what}: its {found.students} students averaged "
        f"{scale.precisely(found.marks)}, where their other work suggests about "
        f"{scale.precisely(found.expected)}."
    )


def shortfalls_method(result: Shortfalls, class_name: str | None = None) -> str:
    """What was looked for, to follow any findings on the department or on one class."""
    if not result.tested or class_name not in (None, *result.tested):
        return (
            "This needs two classes of at least five students who have answered the same "
            "questions, tagged with several concepts."
        )
    opening = "Nothing else stands out" if result.found else "Nothing stands out"
    return (
        f"{opening}, allowing for chance in {count(result.cells, 'comparison')}. A class that is "
        "low throughout is not listed, and a small gap can be missed."
    )


def part_name(part: Part) -> str:
    return f"{part.name} (topic)" if part.depth == Depth.TOPIC else part.name


def group_name(group: Group) -> str:
    values = [value or "blank" for value in group.values]
    return f"{group.label}: {' or '.join(values) if len(values) < 4 else listing(values, 2)}"


def interval(gap: pd.Series, scale: Scale) -> str:
    """For a row of `group_gaps`."""
    return f"{scale.signed(gap['gap'])} ({scale.signed(gap['low'])} to {scale.signed(gap['high'])})"


def gap_sentence(group: Group, part: Part, gap: pd.Series, scale: Scale) -> str:
    """For a row of `group_gaps`."""
    where = "overall" if part.depth == Depth.COURSE else f"on {part.name}"
    side = (
        "behind" if gap["high"] < 0 else "ahead of" if gap["low"] > 0 else "not clearly apart from"
    )
    return (
        f"The {gap['students']:.0f} students marked “{group_name(group)}” are {side} the other "
        f"{gap['others']:.0f} {where}: {interval(gap, scale)} {scale.unit}."
    )


def _classes(number: int) -> str:
    return f"{number} class{'es' * (number != 1)}"
