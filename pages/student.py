"""Student: where one student stands, and why."""

import streamlit as st

from dashboard import session
from dashboard.charts import explanation
from dashboard.charts.student import journey, profile
from dashboard.forms import verdict
from dashboard.widgets import chart, paged
from kt_core.explain.sentences import tell, trust
from kt_core.insights.gaps import findings
from kt_core.insights.trends import axes_for
from kt_core.insights.verdicts import grounds

CONCEPTS_PER_PAGE = 20

now = session.current()
work, bar = now.work, now.bar

with st.container(horizontal=True):
    student = st.selectbox(
        "Student",
        now.names.index,
        format_func=now.names.get,
        key="student",
        persist_state="session",
    )
    concept = st.selectbox("Concept", work.concepts, key="concept", persist_state="session")
name = now.names[student]
cells = now.cells_of(student)
if cells.empty:
    st.info("This student had no marks by then. Choose a later moment under “As of”.")
    st.stop()
cell = cells.loc[concept]
verdict.headline(cell)
st.text(" ".join([grounds(cell, bar, dated=work.dated), *findings(cell, bar).values()]))
verdict.last_word(now, cell)
advice = st.container()

left, right = st.columns(2, gap="large")
with left:
    st.caption("Every concept, with its 95% interval, beside the class.")
    concepts = paged(work.concepts, CONCEPTS_PER_PAGE, "Concepts")
    chart(
        profile(cells, concepts, concept, bar.line),
        "The student's mastery of every concept, beside the class mean.",
    )
if not cell["answers"]:
    verdict.next_question(now, cell, advice)
    st.stop()
with right:
    st.caption("The chosen concept, as the marks came in.")
    steps = now.analysis.steps.query("student == @student and concept == @concept")
    chart(
        journey(steps, cell, axes_for(steps)[0], bar.line),
        "The student's mastery of the chosen concept over time, with their scores.",
    )

st.subheader("Why", anchor=False)
with st.spinner("Working out why…"):
    why = now.analysis.explanations(student, concept)
story = tell(why["shap"], name, bar.line)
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

verdict.next_question(now, cell, advice)

# Stability takes several more explanations, so it comes after everything else is drawn.
for column, method in ((left, "shap"), (right, "lime")):
    with column, st.spinner("Checking…"):
        st.caption(trust(why[method]))
