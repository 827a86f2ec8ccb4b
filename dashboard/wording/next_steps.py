"""Strengths and next steps, in words for the student or for a parent."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from dashboard.wording.verdicts import marks
from kt_core.data.answers import OVERALL
from kt_core.insights.cells import Cell
from kt_core.insights.gaps import Gap
from kt_core.insights.next_steps import Merit, Need, NextStep, Strength
from kt_core.insights.verdicts import STALE_DAYS
from kt_core.school.scales import Scale

LONGEST_TITLE = 48


class Point(NamedTuple):
    """A heading, and a sentence or two under it."""

    title: str
    text: str


@dataclass(frozen=True)
class Voice:
    """Who is spoken to.

    Args:
        scale: The course's scale.
        nameless: Takes students' names out of a title.
        to_student: Whether to say "you". Otherwise the words suit a parent.
    """

    scale: Scale
    nameless: Callable[[str], str]
    to_student: bool

    def strength(self, strength: Strength) -> Point:
        cell, you = strength.cell, self.to_student
        text = {
            Merit.SECURE: "You have shown that you can do this." if you else "This is secure.",
            Merit.GOOD_START: "A good start, and we need to see a little more.",
            Merit.BEST_SO_FAR: f"Some of {'your' if you else 'the'} best work so far.",
        }[strength.merit]
        # A verdict of the teacher's own may not rest on the marks.
        return Point(self._title(cell), text if cell.overridden else f"{self._marks(cell)} {text}")

    def step(self, step: NextStep) -> Point:
        cell, you = step.cell, self.to_student
        said = [self._marks(cell)] if cell.marks_low or not cell.overridden else []
        if step.need == Need.TEACHERS_CHOICE:
            said.append(
                "Your teacher would like you to practise this."
                if you
                else "The teacher recommends practice here."
            )
        elif step.need == Need.POLISH:
            said.append("There is room to go further.")
        elif cell.gap == Gap.HERE:
            said.append(
                f"{'Your other' if you else 'Other'} work is stronger, so this is worth extra time."
            )
        elif cell.gap == Gap.CLASS:
            said.append("Many in the class found this hard.")
        if questions := self._questions(step):
            said.append(f"{'Have' if you else 'It would help to have'} another go at {questions}.")
        else:
            said.append("Ask for some practice." if you else "The teacher can suggest practice.")
        return Point(self._title(cell), " ".join(said))

    def _title(self, cell: Cell) -> str:
        whole = "Your work overall" if self.to_student else "Work overall"
        return whole if cell.concept == OVERALL else shortened(self.nameless(cell.concept))

    def _marks(self, cell: Cell) -> str:
        got = marks(cell.recent_gained, cell.recent_available, self.scale)
        if cell.days_since >= STALE_DAYS:
            got += ", a while ago"
        elif cell.recent_available < cell.available:
            got += " lately"
        return f"You got {got}." if self.to_student else f"{got[0].upper()}{got[1:]}."

    def _questions(self, step: NextStep) -> str:
        """Such as "Q3 and Q26 in Autumn test": a question's number means nothing by itself."""
        papers = []
        for assessment, questions in groupby(step.retries, lambda question: question.assessment):
            labels = [q.item.removeprefix(assessment).strip(" :-") for q in questions]
            named = " and ".join(_cited(self.nameless(label)) for label in labels if label)
            papers.append(" in ".join(filter(None, [named, shortened(self.nameless(assessment))])))
        return ", and ".join(papers)


def shortened(title: str) -> str:
    """Cut to a length at which a page's worth still fits on the page."""
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1].rstrip() + "…"


def _cited(label: str) -> str:
    """A question that goes by its own words is quoted."""
    return f"“{shortened(label)}”" if label.count(" ") > 1 else shortened(label)
