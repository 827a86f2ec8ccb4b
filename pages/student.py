"""Student: where one student stands, and why."""

import streamlit as st

from dashboard import session
from dashboard.forms import verdict, why
from dashboard.forms.record import whole_record
from dashboard.forms.what_if import what_if
from kt_core.insights.gaps import diagnosis
from kt_core.insights.grounds import grounds

now = session.current()
work, bar = now.work, now.bar

with st.container(horizontal=True):
    student = st.selectbox(
        "Student",
        now.names.index,
        format_func=now.name_of,
        key="student",
        persist_state="session",
    )
    concept = st.selectbox("Concept", work.concepts, key="concept", persist_state="session")
name = now.names[student]
cells = now.cells_of(student)
cell = cells.loc[concept]
verdict.headline(cell)
st.text(f"{grounds(cell, bar, dated=work.dated)} {diagnosis(cell)}".strip())
if not cell["answers"]:
    verdict.next_question(now, cell)
verdict.last_word(now, cell)

explained, behind, change, record, terms = st.tabs(
    ["Why", "The marks behind it", "What would change it", "Whole record", "The model’s own terms"],
    key="student tab",
    on_change="rerun",
)
if record.open or not cell["answers"]:
    with record if record.open else st.container():
        whole_record(now, cells, concept)
    st.stop()

reasons = now.analysis.reasons(student, concept)
if explained.open:
    with explained:
        why.story(reasons, name, bar.standard)
        why.trust(reasons, cell)
        why.bars(reasons, name)
        # Stability takes several more explanations, so it comes after the bars are drawn.
        why.fit_of_bars(reasons)
        verdict.next_question(now, cell)
elif behind.open:
    with behind:
        why.marks(reasons)
elif change.open:
    with change:
        st.text("\n".join(reasons.what_would_change(cell["model_verdict"], bar)))
        what_if(reasons.board, cell, bar)
else:
    with terms:
        why.own_terms(reasons, name)
