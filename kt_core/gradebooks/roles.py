"""The one place where each column is given its role.

The first rule with anything to say decides. The caller's word comes first, then what the file
states, then the values, and the wording of the title last. A column that no rule speaks for is
asked about: holding numbers does not make it work.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from kt_core.gradebooks import clues
from kt_core.gradebooks.cells import UNSAVED_FORMULA
from kt_core.gradebooks.evidence import Evidence
from kt_core.gradebooks.labels import Role, label_words
from kt_core.gradebooks.score_columns import Column

MOST_GROUPS, LONGEST_GROUP = 30, 40
"""A column of words with more kinds, or longer ones, holds remarks."""


class Decision(NamedTuple):
    role: Role | None
    reason: str
    could_be_label: bool = False


Rule = Callable[[Evidence, int], Decision | None]
OFFERED = Decision(Role.IGNORE, "It is about the student", could_be_label=True)
HIDDEN, EMPTY = "It is hidden", "It is empty"
UNDECIDED = Decision(None, "Nothing shows what these numbers are")


def decide_columns(evidence: Evidence) -> list[Column]:
    """Every column that has a title or a value."""
    rules = MARKBOOK_RULES if evidence.is_markbook else EXPORT_RULES
    decisions = {}
    for at in range(len(evidence.titles)):
        decision = next(filter(None, (rule(evidence, at) for rule in rules)), UNDECIDED)
        if decision.role is None and evidence.options.chosen.undecided:
            decision = Decision(evidence.options.chosen.undecided, "You said so")
        decisions[at] = decision
    decisions |= _total_as_only_mark(evidence, decisions)
    decisions |= _hidden(evidence, decisions)
    return [
        Column(
            evidence.header.sheet.name,
            at,
            evidence.name(at),
            role,
            why,
            evidence.samples[at],
            offered,
        )
        for at, (role, why, offered) in decisions.items()
        if evidence.titles[at] or evidence.samples[at] or role != Role.IGNORE
    ]


def _chosen(evidence: Evidence, at: int) -> Decision | None:
    return Decision(role, "You said so") if (role := evidence.chosen(at)) else None


# What the file states.


def _about_the_row(evidence: Evidence, at: int) -> Decision | None:
    if role := evidence.claimed.get(at):
        return Decision(role, "Its title says so" if evidence.titles[at] else "It heads each row")
    return Decision(Role.CLASS, "Its title says so") if at == evidence.class_column else None


def _companion(evidence: Evidence, at: int) -> Decision | None:
    if at not in evidence.companions:
        return None
    role, owner = evidence.companions[at]
    return Decision(role, f"It goes with “{evidence.works[owner].texts[Role.ITEM]}”")


def _attendance(evidence: Evidence, at: int) -> Decision | None:
    title = evidence.works[at].texts[Role.ITEM] if at in evidence.works else ""
    if clues.ATTENDANCE.fullmatch(label_words(title)):
        return Decision(Role.COUNTER, "Attendance is not work")
    return None


def _exported(evidence: Evidence, at: int) -> Decision:
    """An export's description, or a table with a row per answer, leaves nothing open."""
    if at in evidence.works:
        return Decision(Role.MARK, f"{evidence.header.format.name} puts marks here")
    words = evidence.words[at]
    if clues.ABOUT_THE_STUDENT.fullmatch(words):
        return OFFERED
    if clues.SUMMARY.fullmatch(words) or clues.ADDS_UP.fullmatch(words):
        return Decision(Role.TOTAL, "Its title says so")
    if clues.COUNTER.fullmatch(words):
        return Decision(Role.COUNTER, "Its title says so")
    return Decision(Role.IGNORE, "It holds no marks in this layout")


def _empty(evidence: Evidence, at: int) -> Decision | None:
    if not evidence.values[at].distinct:
        return Decision(Role.IGNORE, EMPTY)
    if not evidence.titles[at] and at < evidence.first_name_column:
        return Decision(Role.IGNORE, "It has no title, and stands before the names")
    return None


def _keyed(evidence: Evidence, at: int) -> Decision | None:
    return (
        Decision(Role.RESPONSE, "It is marked against the key") if evidence.is_keyed(at) else None
    )


def _total(evidence: Evidence, at: int) -> Decision | None:
    work, values = evidence.works[at], evidence.values[at]
    if at in evidence.parts:
        return Decision(Role.TOTAL, "It adds up other columns")
    if evidence.is_titled_total(at):
        return Decision(Role.TOTAL, "Its title says so")
    title = work.texts[Role.ITEM]
    if values.has_percentages or work.scale:
        is_odd = not clues.names_work(title)
    else:
        is_odd = evidence.is_itemised and not (
            evidence.has_maximum(at) or clues.names_a_question(title)
        )
    sounds_so = clues.ADDS_UP.fullmatch(evidence.words[at]) or clues.ALSO_A_TOPIC.fullmatch(
        label_words(title)
    )
    suspect = sounds_so or (is_odd and len(set(values.numbers)) > 4)
    if suspect and evidence.sums.is_average(at, values.marks):
        return Decision(Role.TOTAL, "It averages other columns")
    return None


def _stated(evidence: Evidence, at: int) -> Decision | None:
    if evidence.has_maximum(at):
        return Decision(Role.MARK, "Its marks available are given")
    if evidence.says_otherwise(at):
        return None
    if evidence.works[at].has(Role.CONCEPTS):
        return Decision(Role.MARK, "It has a concept")
    if evidence.works[at].has(Role.RESPONSE):
        return Decision(Role.MARK, "It goes with a column of chosen options")
    return None


# What the values show, unless the title rules out work.


def _not_work(evidence: Evidence, at: int) -> Decision | None:
    if not evidence.says_otherwise(at):
        return None
    if any(p.fullmatch(evidence.words[at]) for p in (clues.ABOUT_THE_STUDENT, *clues.CLASSES)):
        return OFFERED
    is_counter = clues.COUNTER.fullmatch(evidence.words[at]) and evidence.values[at].mostly_numbers
    return Decision(Role.COUNTER if is_counter else Role.IGNORE, "Its title is not that of work")


def _words(evidence: Evidence, at: int) -> Decision | None:
    values = evidence.values[at]
    cells = {cell.casefold() for cell in values.words}
    flags = all(clues.FLAG.fullmatch(cell.casefold()) for cell in values.distinct)
    is_work = clues.names_work(evidence.titles[at]) or clues.SUBJECT.fullmatch(evidence.words[at])
    is_question = clues.names_a_question(evidence.titles[at])
    if flags and (evidence.states_maxima or not (is_question if evidence.is_itemised else is_work)):
        return OFFERED._replace(reason="It says yes or no, and has no marks available")
    if values.mostly_numbers or (len(values.numbers) and is_work):
        return None
    if cells == {UNSAVED_FORMULA.casefold()}:
        return None if is_work else UNDECIDED
    if not cells:
        return Decision(Role.MARK if is_work else Role.IGNORE, "It has no marks yet")
    if len(cells) > MOST_GROUPS or max(map(len, cells)) > LONGEST_GROUP:
        return Decision(Role.IGNORE, "It holds text")
    scale = {word.casefold() for word in evidence.options.scale}
    if all(cell in scale or clues.GRADE.fullmatch(cell) for cell in cells):
        return (
            Decision(Role.MARK, "It holds grades")
            if is_work or not evidence.states_maxima
            else UNDECIDED
        )
    if is_work and not any(re.search(r"\d", cell) for cell in cells):
        return Decision(Role.MARK, "Its title names a piece of work")
    return OFFERED._replace(reason="It holds words")


def _numbering(evidence: Evidence, at: int) -> Decision | None:
    values = evidence.values[at]
    if values.are_long_numbers:
        return Decision(Role.IGNORE, "Its numbers are too long to be marks")
    if at < evidence.first_name_column and (values.count_up or values.are_distinct_integers):
        return Decision(Role.COUNTER, "It numbers the rows")
    if values.count_up and values.numbers[0] == 1 and not clues.names_work(evidence.titles[at]):
        return (
            Decision(Role.COUNTER, "It numbers the rows") if len(values.numbers) > 3 else UNDECIDED
        )
    is_run = values.count_up and len(values.numbers) > 5
    return UNDECIDED if is_run and not clues.names_a_question(evidence.titles[at]) else None


def _written_as_marks(evidence: Evidence, at: int) -> Decision | None:
    values = evidence.values[at]
    if at in evidence.summed and not evidence.is_itemised:
        return Decision(Role.MARK, "It counts towards a total")
    # Beside marks, a percentage is as likely to sum them up, unless it has the title of one.
    work = evidence.works[at]
    in_percent = (values.has_percentages or work.scale) and (
        not evidence.is_itemised
        or evidence.items[work.texts[Role.ITEM].casefold()] > 1
        or clues.SUBJECT.fullmatch(label_words(work.texts[Role.ITEM]))
    )
    # 3/11 and 4/12 are as likely to be dates or classes.
    in_fractions = len(values.denominators) == 1 or (
        values.denominators and not evidence.is_itemised
    )
    if in_fractions or in_percent:
        return Decision(Role.MARK, "Its cells say what they are out of")
    has_ticks = any(cell in "✓✔✗✘" for cell in values.distinct)
    if values.has_absences or (has_ticks and not evidence.is_itemised):
        return Decision(Role.MARK, "It has absences or ticks")
    return None


# What the title suggests.


def _titled_as_work(evidence: Evidence, at: int) -> Decision | None:
    title = evidence.works[at].texts[Role.ITEM]
    if clues.names_a_question(title):
        return Decision(Role.MARK, "Its title names a question")
    if at < evidence.first_name_column or evidence.stands_apart(at):
        return None
    if clues.names_work(title) or re.search(
        r"\d{4}|\d/\d+/\d", evidence.works[at].texts[Role.TIME]
    ):
        return Decision(Role.MARK, "Its title names a piece of work, or it is dated")
    return None


def _like_work(evidence: Evidence, at: int) -> Decision | None:
    """Weak clues, which count only where no other column has a maximum or a question's number."""
    facet = clues.facet_of(evidence.titles[at]).role
    if at < evidence.first_name_column or evidence.is_itemised or facet not in (None, Role.MARK):
        return None
    if clues.SUBJECT.fullmatch(evidence.words[at]):
        return Decision(Role.MARK, "Its title names a subject or topic")
    if (at in evidence.series and not evidence.names_some_work) or evidence.share_a_scale:
        return Decision(Role.MARK, "It is one of a set of like columns")
    return None


EXPORT_RULES: tuple[Rule, ...] = (_chosen, _about_the_row, _attendance, _companion, _exported)
MARKBOOK_RULES: tuple[Rule, ...] = (
    *(_chosen, _about_the_row, _companion, _empty, _attendance, _keyed, _total, _stated),
    *(_not_work, _words, _numbering, _written_as_marks, _titled_as_work, _like_work),
)


def _total_as_only_mark(evidence: Evidence, decisions: dict[int, Decision]) -> dict[int, Decision]:
    """Where nothing is broken down, the total is the mark: for choice, one with a known maximum."""
    if not evidence.is_markbook or any(
        role in (None, Role.MARK, Role.PERCENT, Role.SCORE)
        or (role == Role.RESPONSE and evidence.is_keyed(at))
        for at, (role, *_) in decisions.items()
    ):
        return {}
    totals = [at for at, d in decisions.items() if d.role == Role.TOTAL and not evidence.chosen(at)]

    def merit(at: int) -> tuple[bool, bool]:
        values = evidence.values[at]
        in_percent = values.has_percentages or evidence.works[at].scale or evidence.words[at] == "%"
        return values.mostly_numbers, bool(evidence.has_maximum(at) or in_percent)

    if not totals:
        return {}
    best = max(totals, key=merit)
    if not merit(best)[1] and any(re.match("incorrect|wrong", words) for words in evidence.words):
        # Beside a count of wrong answers, a score may be a game's points.
        role = evidence.options.chosen.undecided
        return {best: Decision(role, "You said so") if role else UNDECIDED}
    return {best: Decision(Role.MARK, "It is the only mark")}


def _hidden(evidence: Evidence, decisions: dict[int, Decision]) -> dict[int, Decision]:
    """Hidden marks do not count, though a hidden id or maximum still does its job."""
    return {
        at: Decision(Role.IGNORE, HIDDEN)
        for at in evidence.header.sheet.formatting.hidden_columns & evidence.works.keys()
        if not evidence.chosen(at)
        and at not in evidence.companions
        and decisions[at].role in (None, Role.MARK, Role.RESPONSE)
    }
