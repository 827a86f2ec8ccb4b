"""The forms of the Records page."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.forms.schedule import ask_schedule
from dashboard.store import ClassInfo, Store
from dashboard.widgets import download, download_csv, literal
from kt_core import wording
from kt_core.records import edits
from kt_core.records.tables import Records

WHAT_STAYS = (
    "This cannot be undone. All that stays is a salted hash of each name, id and email, so that "
    "the next upload does not bring them back unasked. Backups and files that you have saved "
    "elsewhere are yours to delete."
)


def correct(records: Records, student: int, key: str) -> None:
    marks = edits.student_record(records, student)
    if marks.empty:
        return
    out_of = marks["points"].fillna(100)
    labels = {row.Index: _mark_label(row) for row in marks[::-1].itertuples()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mark = st.selectbox(
            "Mark to correct", labels, format_func=labels.__getitem__, key=f"mark {key}"
        )
        most = float(out_of[mark])
        value = st.number_input(
            f"Should be, out of {most:g}",
            0.0,
            most,
            marks["score"][mark] * most,
            step=1.0,
            format="%g",
            key=f"value {key} {mark}",
            width=200,
        )
        if st.button("Correct the mark"):
            session.save("correction", lambda now: edits.correct_mark(now, mark, value / most))


def merge(records: Records, student: int) -> None:
    others = records.names.drop(student)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        other = st.selectbox("The other record", others.index, None, others.get)
        if st.button("Merge it into this one", disabled=other is None) and other:
            session.save(
                "merge of two records", lambda now: edits.merge_students(now, student, other)
            )


def export_or_erase(info: ClassInfo, records: Records, student: int) -> None:
    download_csv(
        "Export everything held on this student",
        lambda: edits.everything_on(records, student),
        "student.csv",
    )
    st.caption(
        f"Erasing removes the student from this class, and clears its undo history. {WHAT_STAYS}"
    )
    sure = st.checkbox("I want to erase this student", key=f"erase {info.revision} {student}")
    if st.button("Erase the student", disabled=not sure, key=f"erasing {info.revision} {student}"):
        with session.forgetting():
            Store().erase_student(info.id, student)
        session.done("The student has been erased.")


def schedule(records: Records, key: str) -> None:
    if (assessments := edits.undated(records)).empty:
        st.info("There is no undated assessment to put in order.")
        return
    edited = ask_schedule(assessments, key)
    if st.button("Save dates and order"):
        session.save("change of dates", lambda now: edits.set_schedule(now, edited))


def whole_class(info: ClassInfo) -> None:
    store = Store()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", info.name, max_chars=80)
        renaming = st.button("Rename the class", disabled=name == info.name)
    if renaming:
        try:
            store.rename(info.id, name)
            session.done("Renamed.")
        except ValueError as error:
            st.error(literal(str(error)))

    file_name = f"{wording.file_stem(info.name)}.masterymap"
    download("Back up this class", lambda: store.backup(info), file_name)
    st.caption("A backup holds names and marks, unencrypted. Restore it on the Upload page.")
    st.text(f"Your classes are kept in {store.path}")
    with st.expander("Erase this class"):
        st.caption(WHAT_STAYS)
        sure = st.checkbox("I want to erase this class", key=f"erase {info.id}")
        if st.button("Erase the class", disabled=not sure, key=f"erasing {info.id}"):
            with session.forgetting():
                store.erase_class(info.id)
            session.done("The class has been erased.", "upload")


def _mark_label(row: pd.Series) -> str:
    when = "" if pd.isna(row.time) else f", {wording.day(row.time)}"
    mark = f"{round(row.score * row.points, 2):g} of {row.points:g}"
    return f"{row.item}{when}: {wording.percent(row.score) if pd.isna(row.points) else mark}"
