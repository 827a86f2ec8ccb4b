"""Student: where one student stands, and why."""

import streamlit as st

from dashboard import session
from dashboard.charts import explanation
from dashboard.charts.student import journey, profile
from dashboard.charts.style import SIGNS
from dashboard.widgets import chart, paged
from kt_core.explain.sentences import tell, trust
from kt_core.insights.trends import axes_for
from kt_core.insights.verdicts import Verdict, class_summary, grounds
from kt_core.wording import percent

CONCEPTS_PER_PAGE = 20

classroom, view, bar = session.current()
judged = view.judged(bar)

with st.container(horizontal=True):
    student = st.selectbox(
        "Student",
        classroom.names.index,
        format_func=classroom.names.get,
        key="student",
        persist_state="session",
    )
    concept = st.selectbox("Concept", view.concepts, key="concept", persist_state="session")
name = classroom.names[student]
cells = judged[judged["student"] == student].set_index("concept")
if cells.empty:
    st.info("This student had no marks by then. Choose a later moment under “As of”.")
    st.stop()
cell = cells.loc[concept]
assessed = cell["verdict"] != Verdict.NOT_ASSESSED

verdict = f"{SIGNS[cell['verdict']]} {cell['verdict'].capitalize()}, at {percent(cell['mastery'])}"
st.header(verdict if assessed else "Not assessed", anchor=False)
st.text(grounds(cell, bar, dated=view.dated))

left, right = st.columns(2, gap="large")
with left:
    st.caption("Every concept, with its 95% interval, beside the class.")
    concepts = paged(view.concepts, CONCEPTS_PER_PAGE, "Concepts")
    chart(
        profile(cells, class_summary(judged)["mastery"], concepts, concept, bar.standard),
        "The student's mastery of every concept, beside the class mean.",
    )
if not assessed:
    st.stop()
with right:
    st.caption("The chosen concept, as the marks came in.")
    steps = view.steps[(view.steps["student"] == student) & (view.steps["concept"] == concept)]
    chart(
        journey(steps, cell, axes_for(steps)[0], bar.standard),
        "The student's mastery of the chosen concept over time, with their scores.",
    )

st.subheader("Why", anchor=False)
with st.spinner("Working out why…"):
    why = view.explanations(student, concept)
story = tell(why["shap"], name, bar.standard)
st.text(story.gap)
st.text("\n".join(f"•  {reason}" for reason in story.reasons))

left, right = st.columns(2, gap="large")
with left:
    st.markdown("**From a typical classmate to this student** (SHAP)")
    st.caption("Each bar is what one piece of work adds or takes away. They add up exactly.")
    chart(explanation.waterfall(why["shap"], name), "SHAP waterfall of the reasons.")
with right:
    st.markdown("**A second opinion** (LIME)")
    st.caption("The same work, weighed by another method. The bars should look alike.")
    chart(explanation.weights(why["lime"]), "LIME bars of the reasons.")

# Stability takes several more explanations, so it comes after everything else is drawn.
for column, method in ((left, "shap"), (right, "lime")):
    with column, st.spinner("Checking…"):
        st.caption(trust(why[method]))
