"""The forms that are about the whole roll: group labels, and new students."""

from datetime import date

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.components.schedule import ask_day
from dashboard.components.students import whereabouts
from dashboard.drafts import draft_of, form_key
from kt_core.school import students
from kt_core.school.amendments import checked_day
from kt_core.school.tables import Records

LABEL = "label:"
"""Keeps a label that is called "Name" apart from the column of names."""


def table(records: Records) -> None:
    draft = draft_of("roll", records)
    records = draft.start
    names = list(records.labels["name"].unique())
    labels = _labels(records, names)
    status = [whereabouts(records, person) for person in labels.index]
    shown = pd.DataFrame({"Name": records.names, **({"Status": status} if any(status) else {})})
    if not names:
        st.dataframe(shown, hide_index=True)
        return
    with st.form(f"{draft.key} form", border=False):
        edited = st.data_editor(
            shown.join(labels.add_prefix(LABEL)),
            column_config={LABEL + name: st.column_config.TextColumn(name) for name in names},
            disabled=list(shown),
            hide_index=True,
            placeholder="",
            key=draft.key,
        )
        saving = st.form_submit_button("Save labels")
    if not saving:
        return
    typed = edited.drop(columns=list(shown)).set_axis(names, axis=1).fillna("")

    def edit(now: Records) -> Records:
        start, own, saved = (t.stack().to_dict() for t in (labels, typed, _labels(now, names)))
        changes = draft.changes(
            start, own, saved, lambda at, value: f"{at[1]} “{value}” for {records.names[at[0]]}"
        )
        return students.set_labels(now, changes)

    session.save("change of labels", edit)


def add_label(records: Records) -> None:
    st.caption("Labels, such as a funding flag, filter what you see. No estimate uses them.")
    draft = draft_of("labelled", records.names.to_dict())
    with st.form(f"{draft.key} form", border=False):
        with st.container(horizontal=True):
            name = st.text_input("Label", placeholder="EAL", key=f"{draft.key} name")
            value = st.text_input("Value", "Y", key=f"{draft.key} value")
        people = st.multiselect(
            "For",
            draft.start,
            format_func=draft.start.get,
            placeholder="Choose students",
            key=draft.key,
        )
        saving = st.form_submit_button("Give the label")
    if saving and not people:
        st.error("Choose the students who are to have the label.")
    elif saving:
        values = {(person, name): value for person in people}
        session.save("change of labels", lambda now: students.set_labels(now, values))


def add_student(records: Records) -> None:
    key = form_key("new student")
    with st.form(f"{key} form", border=False):
        name = st.text_input("Full name", key=key)
        with st.container(horizontal=True):
            known_as = st.text_input("Id or email, if your files have one", key=f"{key} id")
            day = ask_day("Joined", date.today() if len(records.marks) else None, f"{key} day")
        saving = st.form_submit_button("Add the student")
    if saving:
        session.save(
            "new student", lambda now: students.add_student(now, name, known_as, checked_day(day))
        )


def _labels(records: Records, names: list[str]) -> pd.DataFrame:
    """Students down and these labels across."""
    values = records.labels.groupby(["person", "name"])["value"].last().unstack()
    return values.reindex(index=records.names.index, columns=names).fillna("").astype("str")
