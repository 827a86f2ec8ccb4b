"""Topic: how the class has moved, which questions went wrong, and whether a reteach worked."""

import streamlit as st

from dashboard import session
from dashboard.components import questions, reteach, subjects, topic
from dashboard.views.topics import topics_view
from dashboard.widgets import literal
from dashboard.wording.assessments import below_standard
from dashboard.wording.topics import movement, standing
from kt_core.insights.questions import hardest_on
from kt_core.insights.trends import axes_for

view = session.current()
topics, responses = topics_view(view), view.responses

with st.container(horizontal=True):
    subject = subjects.selector(topics)
    axis = st.selectbox("Along", view.kept(axes_for, lambda: axes_for(responses.table)), width=170)
    highlighted = st.multiselect(
        "Highlight students",
        view.names.index,
        format_func=view.name_of,
        placeholder="Nobody",
        key="highlighted",
        persist_state="session",
    )
concepts = topics.concepts_in(subject)
if subject in topics.topics:
    trend = view.analysis.topic_trend(topics.topics[subject], axis, tuple(highlighted))
else:
    trend = view.analysis.trend(subject, axis, tuple(highlighted))

with st.container(gap="xsmall"):
    st.header(literal(f"{subject.strip()}: how the class has moved"), anchor=False)
    st.text(f"{standing(topics.summary.loc[subject], view.scale)} {movement(trend, view.scale)}")
    topic.neighbours(topics, subject)
over_time, now = st.columns([2, 1], gap="medium")
with over_time:
    topic.paths(view, subject, trend, axis, highlighted)
with now:
    topic.spread(view, subject)

st.subheader("Which questions went wrong", anchor=False)
hardest = responses.found(hardest_on, *concepts)
st.text(f"{below_standard(hardest, view.criteria.standard)} The hardest come first.")
questions.hardest(view, hardest, linked=True)

st.subheader("Did it work?", anchor=False)
reteach.outcomes(view, concepts)
reteach.log(view, concepts)

st.subheader("Look further", anchor=False)
if (reasons := st.expander("Why some are weak", key="class reasons", on_change="rerun")).open:
    with reasons:
        topic.class_reasons(view, subject)
title = "Scores over time, the learning curve, and what goes together"
if (curves := st.expander(title, key="curves", on_change="rerun")).open:
    with curves:
        topic.practice(view, subject, trend, axis)
