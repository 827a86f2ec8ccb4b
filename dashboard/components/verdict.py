"""On the Student page: the verdict, the teacher's own note or verdict, and what to ask next."""

from functools import partial

import streamlit as st

from dashboard import session
from dashboard.charts.style import OVERRIDE_SIGN, SIGNS
from dashboard.drafts import Draft, draft_of
from dashboard.views.class_view import ClassView
from dashboard.wording.classes import cited_names
from dashboard.wording.verdicts import marks_so_far
from kt_core.insights.cells import Cell
from kt_core.insights.verdicts import Verdict
from kt_core.school.scales import Scale
from kt_core.school.tables import Records
from kt_core.school.teaching import LONGEST_NOTE, note_on, set_note

CHOICES = {
    "": "The model’s",
    Verdict.SECURE: "Secure",
    Verdict.UNSURE: "Can't tell yet",
    Verdict.WEAK: "Weak",
}


def headline(cell: Cell, scale: Scale) -> None:
    """The marks, and then the verdict with the estimate."""
    words = f"{SIGNS[cell.verdict]} {cell.verdict.capitalize()}"
    estimate = f", at {scale.precisely(cell.mastery)}" if cell.answers else ""
    with st.container(gap=None):
        if cell.answers:
            st.subheader(marks_so_far(cell, scale), anchor=False)
        if cell.overridden:
            st.header(f"{words}, by your verdict {OVERRIDE_SIGN}", anchor=False)
            st.caption(f"The model says: {cell.model_verdict}{estimate}.")
        else:
            st.header(words + estimate if cell.answers else "Not assessed", anchor=False)
    if cell.note:
        st.text(f"{OVERRIDE_SIGN} Your note: {cell.note}")


def note_form(view: ClassView, cell: Cell) -> None:
    # Set by a click on Save. The form that was clicked may be gone by now.
    sent_from, sent = st.session_state.pop("sent note", (None, ""))
    if view.disguised or not view.latest:
        return
    person, concept = view.classroom.people[cell.student], cell.concept
    saved = note_on(view.classroom.records, person, concept)
    draft = draft_of(f"note {person} {hash((cell.student, concept))}", saved)
    if sent_from not in (None, draft.key):
        st.error("Not saved. Another window has changed that student or concept. You typed:")
        st.text(sent)
    with (
        st.expander("Add a note, or give your own verdict", icon=":material/edit:"),
        st.form(f"{draft.key} form", border=False),
    ):
        start = draft.start
        verdict = st.radio(
            "Verdict",
            CHOICES,
            list(CHOICES).index(start["verdict"]),
            CHOICES.__getitem__,
            key=f"{draft.key} verdict",
            horizontal=True,
            help="Yours goes into the plan, and holds until you change it. The estimate stays.",
        )
        longest = max(LONGEST_NOTE, len(start["text"]))
        text = st.text_area("Note", start["text"], 68, longest, key=draft.key)
        if st.form_submit_button("Save the note", on_click=_keep_note, args=[draft.key]):
            typed = {"text": text.strip(), "verdict": verdict}
            session.save("note", partial(_with_note, draft, person, concept, typed))


def next_question(view: ClassView, cell: Cell) -> None:
    if cell.verdict == Verdict.SECURE:
        return
    if not (found := view.analysis.next_questions(cell.student, cell.concept)):
        return
    settle, practise = found
    names = view.kept(cited_names, lambda: cited_names(view.responses.table))
    again = " again, or one like it" * settle.seen
    expected = view.scale.say(practise.expected)
    words = f"For practice, {names[practise.item]} suits best: expect about {expected}."
    if cell.verdict in (Verdict.UNSURE, Verdict.NOT_ASSESSED):
        ask = names[settle.item] + again
        words = f"To find out, ask {ask}: its answer would tell you most. {words}"
    st.text(words)


def _keep_note(key: str) -> None:
    st.session_state["sent note"] = (key, st.session_state[key])


def _with_note(
    draft: Draft[dict[str, str]], person: int, concept: str, typed: dict[str, str], now: Records
) -> Records:
    def describe(field: str, value: str) -> str:
        return f"the verdict “{CHOICES[value]}”" if field == "verdict" else f"the note “{value}”"

    saved = note_on(now, person, concept)
    own = draft.changes(draft.start, typed, saved, describe)
    return set_note(now, person, concept, **saved | own) if own else now
