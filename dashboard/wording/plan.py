"""The plan's actions and groups, as plain text."""

from collections.abc import Iterable, Sequence

import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.actions import Action, Step
from kt_core.insights.evidence import SittingMarks
from kt_core.insights.grouping import EXTENSION, MOST, Group
from kt_core.insights.questions import QuestionResult
from kt_core.insights.wrong_answers import MultipleChoice
from kt_core.school.scales import Scale
from kt_core.wording import day, listing, out_of

NOTHING_TO_DO = "Nothing needs reteaching: nobody is clearly below the standard."
ALL_IN_HAND = "Nothing else needs reteaching."
FURTHEST, MOST_GROUPS = 3, 2
STEPS = {
    Step.RETEACH: "Reteach",
    Step.GROUP: "Small group",
    Step.CHECK: "Check",
    Step.REVIEW: "Go over",
}
UNTAGGED_TITLES = {
    Step.RETEACH: "Go over recent work",
    Step.GROUP: "Help those who are behind",
    Step.CHECK: "Set a few more questions",
}


def step(action: Action) -> str:
    if action.step != Step.GROUP or 1 < len(action.students) <= MOST:
        return STEPS[action.step]
    return "One student" if len(action.students) == 1 else "Groups"


def title(action: Action) -> str:
    if action.step == Step.REVIEW:
        return f"{step(action)} {action.occasion}"
    if action.concept == OVERALL:
        return UNTAGGED_TITLES[action.step]
    return f"{step(action)}{':' * (action.step == Step.GROUP)} {action.concept}"


def who(action: Action) -> str:
    """How many it would help, and how sure that is."""
    behind, weak = len(action.students), action.weak
    share = f"{behind:,} of {action.assessed:,}"
    match action.step:
        case Step.RETEACH:
            return f"With everyone: {share} {_are(behind)} behind."
        case Step.REVIEW:
            return f"With everyone: {share} scored below the standard."
        case Step.GROUP:
            more = f", and {behind - weak:,} more probably {_are(behind - weak)}" * (behind > weak)
            return f"{weak:,} of {action.assessed:,} {_are(weak)} weak{more}."
    grounds = {0: "a question whose key is in doubt", 1: "one question"}
    return (
        f"{share} may be behind, but that rests on {grounds.get(action.questions, 'few marks')}. "
        "Set two or three more before you reteach."
    )


def evidence(action: Action, sittings: Sequence[SittingMarks], scale: Scale) -> str:
    """The marks that an action rests on. Practice is told apart from tests and quizzes."""
    lead = "The class averaged"
    if action.step == Step.GROUP:
        lead = "They averaged" if len(action.students) > 1 else "They got"
    if not all(sitting.together for sitting in sittings):
        return f"{lead} {scale.precisely(action.marks)} in their recent work on it."
    sorts = ([one for one in sittings if one.practice == practice] for practice in (False, True))
    parts = [_marks(own, scale) for own in sorts if own]
    return f"{lead} {', and '.join(parts)}." if parts else ""


def in_brief(action: Action, scale: Scale) -> str:
    """`who` and `evidence` in a few words, for a list."""
    doubt = "may be " * (action.step == Step.CHECK)
    said = f"{len(action.students):,} of {action.assessed:,} {doubt}behind"
    if not pd.isna(action.marks):
        said += f"; {'they' if action.step == Step.GROUP else 'the class'} got "
        said += scale.precisely(action.marks)
        said += " on one question" if action.questions == 1 else " lately"
    return f"{said}."


def order(action: Action) -> str:
    """What comes before it in the curriculum or, failing that, what builds on it."""
    if first := action.first:
        verb = _are(first.students)
        return f"{first.concept} first: {first.students:,} of them {verb} behind on that too."
    if needed := action.dependents:
        return f"Needed for {listing(needed, 2)}."
    return ""


def shared_wrong_answer(question: MultipleChoice) -> str:
    """Such as "11 of 30 chose 2/5". It is empty if no wrong option is shared."""
    option = question.shared_wrong
    return f"{len(option.students):,} of {question.sat:,} chose {option.text}" if option else ""


def question_marks(question: QuestionResult, scale: Scale) -> str:
    scale = scale.for_points(question.available)
    if scale.levels or question.available == 1:
        return f"{scale.precisely(question.facility)} on average"
    return f"{out_of(question.gained, question.available)} on average"


def worst_questions(questions: Sequence[QuestionResult]) -> str:
    """Such as "Q3, Q7 of Test 1; Q2 of Quiz 4"."""
    papers = dict.fromkeys(question.occasion for question in questions)
    labels = {paper: [q.label for q in questions if q.occasion == paper] for paper in papers}
    return "; ".join(
        paper if own == [paper] else f"{listing(own)} of {paper}" for paper, own in labels.items()
    )


def focus(group: Group) -> str:
    return {EXTENSION: "Extension work", OVERALL: "General practice"}.get(
        group.concept, group.concept
    )


def group_title(group: Group) -> str:
    """A lone student who is left over from the groups on concepts is not called a group."""
    alone = len(group.students) == 1 and group.concept in (OVERALL, EXTENSION)
    return f"{'On their own' if alone else f'Group {group.number}'}: {focus(group)}"


def members(action: Action, groups: Sequence[Group], names: pd.Series, most: int) -> list[str]:
    """Who is in an action's groups, and up to `most` others who need it. A check names nobody."""
    if action.step == Step.CHECK:
        return []
    if action.step != Step.GROUP:
        return [f"Furthest behind: {named(action.students[:FURTHEST], names)}"]
    seated = {student for group in groups for student in group.students}
    lines = [f"Group {group.number}: {named(group.students, names)}" for group in groups]
    if len(groups) > MOST_GROUPS:
        lines = [f"Groups {listing((str(group.number) for group in groups), MOST)} work on it."]
    if others := [student for student in action.students if student not in seated]:
        lead = "Also behind" if groups else "Behind"
        lines.append(f"{lead}, but in other groups: {named(others, names, most)}")
    return lines


def named(students: Iterable[str], names: pd.Series, most: int = 2 * MOST) -> str:
    """These students' names, in the order of `names`."""
    return listing(names[names.index.isin(list(students))], most)


def _marks(sittings: Sequence[SittingMarks], scale: Scale) -> str:
    """Of sittings of one sort, latest first. A lone mark may be a percentage of unknown worth."""
    gained, available = sum(one.gained for one in sittings), sum(one.available for one in sittings)
    marks = f"{out_of(gained, available)} marks"
    if scale.levels or available == len(sittings):
        marks = scale.precisely(gained / available)
    if len(sittings) == 1:
        return f"{marks} in {_dated(sittings[0])}"
    work = "pieces of practice" if sittings[0].practice else "assessments"
    return f"{marks} over {len(sittings)} {work}, up to {_dated(sittings[0])}"


def _dated(sitting: SittingMarks) -> str:
    """A title with a year in it has its date already."""
    if sitting.day is None or str(sitting.day.year) in sitting.occasion:
        return sitting.occasion
    return f"{sitting.occasion} ({day(sitting.day).rpartition(' ')[0]})"


def _are(number: int) -> str:
    return "is" if number == 1 else "are"
