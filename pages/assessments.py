"""Assessments: each paper's marks, its wrong answers, and suspect keys."""

import streamlit as st

from dashboard import session
from dashboard.charts.questions import marks_grid
from dashboard.components import keys, questions
from dashboard.components.scrolling import scrolling_grid
from dashboard.widgets import paged
from dashboard.wording.assessments import below_standard, paper_scale, paper_summary
from dashboard.wording.papers import hard_paper_note
from kt_core.insights.questions import hardest_first, paper_result

STUDENTS_PER_PAGE, QUESTIONS_PER_PAGE, MOST_OCCASIONS = 50, 40, 500

view = session.current()
responses = view.responses

st.header("How each paper went", anchor=False)
keys.flagged(view)
with st.container(horizontal=True, vertical_alignment="bottom"):
    latest_first = responses.table["occasion"].cat.categories[::-1][:MOST_OCCASIONS]
    occasion = st.selectbox("Assessment", latest_first, key="occasion", width=420)
    if st.button("Type marks in", icon=":material/keyboard:", help="For this paper, or a new one."):
        session.go("type_marks", sheet=occasion)

paper = responses.found(paper_result, occasion)
st.text(
    f"{paper_summary(paper, view.scale)} {below_standard(paper.questions, view.criteria.standard)}"
)
if note := hard_paper_note(responses, occasion, view.scale):
    st.text(note)

st.subheader("The hardest questions", anchor=False)
questions.hardest(view, hardest_first(paper.questions), linked=False)

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("Marks", anchor=False)
    students = paged(paper.totals.index, STUDENTS_PER_PAGE, "Students")
    shown = paged(paper.questions, QUESTIONS_PER_PAGE, "Questions")
blue = "meets the standard" if paper_scale(paper, view.scale).levels else "is half marks or more"
st.caption(f"The lowest total is first, and the class row is the mean. Blue {blue}.")
figure = view.kept(
    (occasion, tuple(students), *shown),
    lambda: marks_grid(paper, view.names[students], shown, view.scale),
)
scrolling_grid(figure, "Each student's marks on each question.")
questions.statistics(view.analysis.questions[view.analysis.questions["occasion"] == occasion])
