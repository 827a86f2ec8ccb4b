"""What the teacher adds in their own voice: notes, verdicts, reteaches, deferrals and groups."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

import pandas as pd

from kt_core.insights.plan import Deferral
from kt_core.school.classes import check_students
from kt_core.school.tables import Records

LONGEST_NOTE = 2000


def note_on(records: Records, person: int, concept: str) -> dict[str, str]:
    """The `text` and `verdict` on this cell. Either may be empty."""
    notes = records.notes
    found = notes[(notes["person"] == person) & (notes["concept"] == concept)]
    return {name: next(iter(found[name]), "") for name in ("text", "verdict")}


def set_note(records: Records, person: int, concept: str, text: str, verdict: str) -> Records:
    """Replaces the note on this cell. An empty `verdict` leaves the model's standing."""
    check_students(records, [person])
    if len(text) > LONGEST_NOTE:
        raise ValueError(f"A note can have up to {LONGEST_NOTE:,} characters.")
    notes = records.notes
    records = replace(
        records, notes=notes[(notes["person"] != person) | (notes["concept"] != concept)]
    )
    note = {"person": person, "concept": concept, "text": text.strip(), "verdict": verdict}
    return records.extended("notes", pd.DataFrame([note])) if text.strip() or verdict else records


def log_reteach(
    records: Records, concept: str, people: Collection[int], day: date, after: str
) -> Records:
    """A concept and a day make one reteach, so logging it again adds to its students."""
    if not len(people):
        raise ValueError("Choose the students who were retaught.")
    # A day up to that of the latest marks has come, whatever this computer's clock says.
    if pd.Timestamp(day) > max(pd.Timestamp.now(), records.marks["time"].max()):
        raise ValueError("Not saved. That date is in the future. Log a reteach once it is taught.")
    check_students(records, people)
    lesson = _lesson(records, concept, day)
    people = dict.fromkeys([*records.reteaches["person"][lesson], *people])
    rows = {"person": list(people), "concept": concept, "day": pd.Timestamp(day), "after": after}
    return without_reteach(records, concept, day).extended("reteaches", pd.DataFrame(rows))


def without_reteach(records: Records, concept: str, day: date) -> Records:
    return replace(records, reteaches=records.reteaches[~_lesson(records, concept, day)])


def defer(records: Records, deferral: Deferral, day: date) -> Records:
    """Sets an action of the plan aside, in place of any earlier deferral of that action."""
    row = {"action": deferral.step, "concept": deferral.concept, "after": deferral.occasion}
    rows = pd.DataFrame([row | {"day": pd.Timestamp(day)}])
    return without_deferral(records, deferral).extended("deferrals", rows)


def without_deferral(records: Records, deferral: Deferral) -> Records:
    rows = records.deferrals
    same = (rows["action"] == deferral.step) & (rows["concept"] == deferral.concept)
    return replace(records, deferrals=rows[~same])


def set_groups(records: Records, members: pd.DataFrame) -> Records:
    """The teacher's own groups: a `team` and `concept` for each person in the index, or no rows."""
    check_students(records, members.index)
    emptied = replace(records, group_members=records.group_members[:0])
    return emptied.extended("group_members", members.assign(person=members.index))


def _lesson(records: Records, concept: str, day: date) -> pd.Series:
    rows = records.reteaches
    return (rows["concept"] == concept) & (rows["day"] == pd.Timestamp(day))
