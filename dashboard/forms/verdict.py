"""The top of the Student page: the verdict, the teacher's last word, and what to ask next."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.style import OWN_WORD, SIGNS
from dashboard.outlook import Outlook
from kt_core.insights.grounds import marks_so_far
from kt_core.insights.verdicts import Verdict
from kt_core.records.teaching import LONGEST_NOTE, set_note
from kt_core.wording import percent

CHOICES = {
    "": "The model’s",
    Verdict.SECURE: "Secure",
    Verdict.UNSURE: "Can't tell yet",
    Verdict.WEAK: "Weak",
}


def headline(cell: pd.Series) -> None:
    if cell["answers"]:
        st.subheader(marks_so_far(cell), anchor=False)
    words = f"{SIGNS[cell['verdict']]} {cell['verdict'].capitalize()}"
    estimate = f", at {percent(cell['mastery'])}" if cell["answers"] else ""
    if cell["overridden"]:
        st.header(f"{words}, by your verdict {OWN_WORD}", anchor=False)
        st.caption(f"The model says: {cell['model_verdict']}{estimate}.")
    else:
        st.header(words + estimate if cell["answers"] else "Not assessed", anchor=False)


def last_word(now: Outlook, cell: pd.Series) -> None:
    if cell["note"]:
        st.text(f"{OWN_WORD} Your note: {cell['note']}")
    if now.disguised or not now.latest:
        return
    person, concept = now.classroom.people[cell["student"]], cell["concept"]
    own = cell["verdict"] if cell["overridden"] else ""
    with (
        st.expander("Add a note, or give your own verdict", icon=":material/edit:"),
        st.form(f"note {hash((now.title, person, concept, own, cell['note']))}", border=False),
    ):
        verdict = st.radio(
            "Verdict",
            CHOICES,
            list(CHOICES).index(own),
            CHOICES.__getitem__,
            horizontal=True,
            help="Yours goes into the plan, and holds until you change it. The estimate stays.",
        )
        text = st.text_area("Note", cell["note"], 68, max(LONGEST_NOTE, len(cell["note"])))
        if st.form_submit_button("Save the note"):
            session.save("note", lambda records: set_note(records, person, concept, text, verdict))


def next_question(now: Outlook, cell: pd.Series) -> None:
    if cell["verdict"] == Verdict.SECURE:
        return
    if not (found := now.analysis.next_questions(cell["student"], cell["concept"])):
        return
    settle, practise = found
    again = " again, or one like it" * settle.seen
    words = f"For practice, {practise.item} suits best: expect about {percent(practise.expected)}."
    if cell["verdict"] in (Verdict.UNSURE, Verdict.NOT_ASSESSED):
        words = f"To find out, ask {settle.item}{again}: its answer would tell you most. {words}"
    st.text(words)
