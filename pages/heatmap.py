"""Heatmap: who has mastered what."""

import streamlit as st

from dashboard import navigation, session
from dashboard.charts.heatmap import heatmap
from dashboard.charts.style import SIGNS
from dashboard.widgets import chart, paged
from kt_core.answers import OVERALL
from kt_core.insights.ranking import headline, lowest_first, with_verdict
from kt_core.insights.verdicts import WEAK_VERDICTS, Verdict

STUDENTS_PER_PAGE, COLUMNS_PER_PAGE = 50, 20
FILTERS = {
    "Everyone": tuple(Verdict),
    "Weak on something": WEAK_VERDICTS,
    "Can't tell yet on something": (Verdict.UNSURE,),
    "Not assessed on something": (Verdict.NOT_ASSESSED,),
}

classroom, view, bar = session.current()
judged = view.judged(bar)

st.header("Who has mastered what", anchor=False)
st.text(f"{headline(judged)} Click a cell to see why.")

with st.container(horizontal=True):
    orders = {"Name": None} | {f"Lowest first: {concept}": concept for concept in view.concepts}
    sort_by = orders[st.selectbox("Sort by", orders, key="order", persist_state="session")]
    verdicts = FILTERS[st.selectbox("Students", FILTERS, key="filter", persist_state="session")]
    chosen = []
    if view.tagged:
        chosen = st.multiselect(
            "Concepts",
            view.concepts[1:],
            key="concepts",
            placeholder="All",
            persist_state="session",
        )
    students = with_verdict(judged, verdicts, chosen or view.concepts, classroom.names.index)
    if sort_by:
        students = lowest_first(judged, sort_by, students)
    students = paged(students, STUDENTS_PER_PAGE, "Students")
    if view.tagged:
        concepts = [OVERALL, *paged(chosen or view.concepts[1:], COLUMNS_PER_PAGE, "Concepts")]
        marks = view.marks.iloc[:, :0]
    else:
        concepts = [OVERALL]
        marks = view.marks[paged(view.marks.columns, COLUMNS_PER_PAGE, "Marks")]

key = " · ".join(f"{sign} {verdict}" for verdict, sign in SIGNS.items())
if view.tagged:
    st.caption(f"Mastery in percent: {key}")
else:
    st.caption(
        f"Overall is mastery in percent: {key}. No question has a concept, so the other columns "
        "are the actual marks."
    )
if (ready := len(classroom.suggested_tags)) or not view.tagged:
    invitation = "Tag the questions to see each concept" + (f": {ready} suggested" if ready else "")
    st.page_link(navigation.path("tags"), label=invitation, icon=":material/sell:")
if len(students) == 0:
    st.info("No student matches this filter.")
    st.stop()

figure = heatmap(judged, classroom.names[students], concepts, marks, bar.standard)
clicked = chart(
    figure,
    "Mastery of each student on each concept. The Student page has the same figures.",
    key="heatmap",
    on_select="rerun",
    selection_mode="points",
)
for point in clicked["selection"]["points"]:
    row, column = point["y"], point["x"]
    concept = concepts[column] if column < len(concepts) else OVERALL
    session.show(concept, student=students[row - 1] if row else None)
