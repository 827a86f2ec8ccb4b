"""The words that teachers put at the head of a column or the start of a row."""

import re
from enum import Enum


class Role(Enum):
    """What a label introduces. Each value is a pattern for the whole label, as `plain` gives it."""

    ID = (
        r"((student|pupil|learner|user|candidate|admission|roll|sis user) ?)?id|id number|upn|"
        r"(student|pupil|candidate|admission|roll) (number|no)"
    )
    EMAIL = r"e ?mail( address)?|user ?name"
    STUDENT = r"(student|pupil|learner)s?"
    NAME = r"((student|pupil|learner|full|display) ?)?names?"
    FIRST_NAME = r"(first|given|fore) ?name|first"
    LAST_NAME = r"(last|family|sur) ?name|last"
    ITEM = r"(item|question|problem|task)s?( (id|number|no|name|title))?"
    CONCEPTS = r"(concept|topic|skill|standard|tag|objective)s?( (name|s))?"
    SCORE = r"score|correct|result|grade"
    PERCENT = r"percent|percentage|%|(score|mark|result|grade) %"
    MARK = r"marks?|(marks?|points) (gained|earned|awarded|scored)|raw (score|mark)"
    POINTS = (
        r"points|pts|out of|(max|maximum|possible|available|full)( (marks?|points|score))?|"
        r"(marks?|points) (available|possible)"
    )
    TIME = r"time|timestamp|dates?|date (sat|taken|set)|date ?time"
    ASSESSMENT = r"(assessment|quiz|test|assignment)( (name|title))?"


IDENTITY = (Role.ID, Role.EMAIL, Role.STUDENT, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME)
SCORES = (Role.SCORE, Role.MARK, Role.PERCENT)

_SUMMARY = (
    r"((class|overall|grand|course|term|weighted|running|current|final|group|question) )?"
    r"(totals?|average|avg|mean|median|sum|subtotal)( (marks?|points|score|%|percent|grade))*"
    r"( (out of )?\d+)?|(final|overall|current|course) (score|grade|mark|points|%)|overall"
)
_SUMMARY_ROW = _SUMMARY + r"|(min|minimum|highest|lowest)( (mark|score))?|facility|count|std? ?dev"
_NOT_WORK = (
    r"class|set|group|section|form|year( group)?|period|gender|sex|age|dob|date of birth|teacher|"
    r"comments?|notes?|rank|position|attendance( %)?|absences|(target|predicted)( grade)?|no|#|"
    r"sen|send|eal|pp|fsm|phone|house|seat"
)


def plain(label: str) -> str:
    """Lower case, with punctuation as single spaces."""
    return " ".join(re.findall(r"[^\W_]+|[%#]", label.casefold()))


def role_of(label: str) -> Role | None:
    words = plain(label)
    return next((role for role in Role if re.fullmatch(role.value, words)), None)


def is_summary(title: str) -> bool:
    """A total or an average. "Final exam" and "Average speed" are real work."""
    return bool(re.fullmatch(_SUMMARY, plain(title)))


def is_summary_row(label: str) -> bool:
    return bool(re.fullmatch(_SUMMARY_ROW, plain(label)))


def is_not_work(title: str) -> bool:
    """Something else that markbooks record about a student."""
    return bool(re.fullmatch(_NOT_WORK, plain(title)))
