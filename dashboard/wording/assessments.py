"""How a class did on a paper and its questions, and what is in doubt about an answer key."""

from collections.abc import Sequence

from dashboard.wording.verdicts import is_lone_percentage
from kt_core.insights.questions import Doubt, PaperResult, QuestionResult
from kt_core.insights.responses import marks_share
from kt_core.insights.wrong_answers import MultipleChoice, Option
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count, day, listing, out_of, percent


def question_name(question: QuestionResult) -> str:
    """Its paper and its number."""
    if question.label == question.occasion or question.label.startswith(f"{question.occasion} "):
        return question.label
    return f"{question.occasion}, {question.label}"


def paper_scale(paper: PaperResult, scale: Scale) -> Scale:
    """The course's scale, unless some question is not marked in its levels."""
    in_levels = all(scale.for_points(question.available).levels for question in paper.questions)
    return scale if in_levels else PERCENTAGES


def is_percentage(paper: PaperResult) -> bool:
    """Is it one score for each student, with no marks available, as homework often is?"""
    scores = paper.scores.stack().dropna()
    first, *others = paper.questions
    return not others and any(is_lone_percentage(score, first.available) for score in scores)


def paper_summary(paper: PaperResult, scale: Scale) -> str:
    """Who sat it, and their totals. Marks are given where all were out of the same number."""
    totals, shares = paper.totals, marks_share(paper.totals)
    when = f" on {day(paper.day)}" if paper.day else ""
    scale = paper_scale(paper, scale)
    average, low, high = map(scale.precisely, (shares.mean(), shares.min(), shares.max()))
    same_maximum = totals["marks_available"].round(6).nunique() == 1
    if same_maximum and not (scale.levels or is_percentage(paper)):
        gained = totals["marks_gained"]
        average = f"{out_of(*totals.mean())} ({average})"
        low, high = figure(gained.min()), figure(gained.max())
    spread = f", and totals ran from {low} to {high}" * (low != high)
    return f"{count(len(totals), 'student')} sat it{when}. The class averaged {average}{spread}."


def below_standard(questions: Sequence[QuestionResult], standard: float) -> str:
    below = sum(question.facility < standard for question in questions)
    every = count(len(questions), "question")
    if len(questions) == 1:
        return f"The class {'was below' if below else 'met'} the standard on its one question."
    if not below:
        return f"The class met the standard on all {every}."
    return f"The class was below the standard on {below:,} of {every}."


def question_marks(question: QuestionResult, scale: Scale) -> str:
    """The marks come before the percentage."""
    full = f"{question.full_marks:,} of {question.students:,}" if question.full_marks else "nobody"
    if scale.for_points(question.available).levels:
        mean = scale.precisely(question.facility)
        return f"The class averaged {mean}, and {full} got the top level."
    mean = percent(question.facility)
    if question.available != 1:
        mean = f"{out_of(question.gained, question.available)} ({mean})"
    elif round(question.gained * question.students, 6) == question.full_marks:
        return f"{full.capitalize()} got it right ({mean})."
    return f"The class averaged {mean}, and {full} got full marks."


def chose(option: Option, question: MultipleChoice) -> str:
    """Such as "11 of 30 chose", for the option to follow."""
    return f"{len(option.students):,} of {question.sat:,} chose"


def key_doubt(question: QuestionResult, options: MultipleChoice | None = None) -> str:
    """What is odd about a question that has a `doubt`."""
    if options and (likely := options.likely_key):
        marked = [option.text for option in options.options if option.right]
        now = f"{listing(marked)} is" if marked else "nobody was"
        return (
            f"{likely.stronger} of the {options.stronger} stronger students chose {likely.text}, "
            f"but {now} marked right."
        )
    if question.doubt == Doubt.STRONGER_DID_WORSE:
        return "Stronger students did worse on it."
    return f"The class scored {percent(question.facility)} on it, far below similar questions."


def remarking(own: Sequence[str], others: Sequence[str], without_option: int) -> str:
    """Whom a change of key reaches, given the classes that sat the question."""
    words = f"Remarking covers {listing(own, 8)}."
    if others:
        words += f" {not_remarked(others)}"
    if without_option:
        words += f" It leaves {count(without_option, 'mark')} here with no option saved."
    return words


def not_remarked(others: Sequence[str]) -> str:
    return f"Not remarked from here, as other teachers have them: {listing(others, 8)}."


def figure(marks: float) -> str:
    """A number of marks as a teacher writes it: "6", or "7.5"."""
    return f"{marks:.1f}".removesuffix(".0")
