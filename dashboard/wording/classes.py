"""What classes, courses and questions are called in lists, and the order of classes."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.school import ClassInfo
from kt_core.wording import listing


def natural(name: str) -> list[int | str]:
    """A sort key that puts 9M2 before 9M10, and both before 10X1."""
    parts = re.split(r"(\d{1,9})", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def in_order(classes: Iterable[ClassInfo]) -> list[ClassInfo]:
    """Archived classes last, and the rest by name, with those of a named course together."""
    return sorted(
        classes,
        key=lambda c: (c.archived, natural(c.course_name or c.name), natural(c.name), c.year, c.id),
    )


def class_label(info: ClassInfo, classes: Collection[ClassInfo]) -> str:
    """Its name, its course if the real `classes` are of several, and its year if archived."""
    several = not info.simulated and any(
        c.course != info.course for c in classes if not c.simulated
    )
    course = info.course_name if several and info.course_name not in info.name else ""
    ended = f"{info.year} archived".strip() if info.archived else ""
    return " · ".join(filter(None, [info.name, course, ended]))


def course_label(course: int, classes: Iterable[ClassInfo]) -> str:
    """Its name, or else those of its first few classes."""
    own = in_order(info for info in classes if info.course == course)
    return own[0].course_name or listing(dict.fromkeys(info.name for info in own), 3)


def shared_by(what: str, names: Iterable[str]) -> str:
    """Says that `what`, a plural, are the course's. Empty if it has just one class."""
    if len(names := sorted(names, key=natural)) < 2:
        return ""
    return f"{what} belong to the course. A change here holds for {listing(names, 6)}."


def question_name(item: str, assessment: str) -> str:
    """With its assessment in front, unless its name holds that already."""
    name = cited(item, assessment)
    return name if assessment in name else f"{assessment}: {name}"


def cited(item: str, assessment: str) -> str:
    """A question's name in a sentence. A bare number, such as Q26, gets its assessment in front."""
    return f"{assessment} {item}".strip() if re.fullmatch(QUESTION_NUMBER, item) else item


def cited_names(answers: pd.DataFrame) -> dict[str, str]:
    """`cited`, by item, for each question in a table of answers."""
    pairs = answers[["item", "assessment"]].drop_duplicates("item").itertuples(index=False)
    return {item: cited(item, assessment) for item, assessment in pairs}
