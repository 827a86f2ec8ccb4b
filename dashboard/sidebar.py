"""The settings that hold on every page."""

import streamlit as st

from dashboard.classroom import Classroom
from kt_core.insights.verdicts import Bar
from kt_core.wording import count, whole_points


def draw(classroom: Classroom) -> None:
    with st.sidebar:
        st.text(classroom.title)
        st.caption(
            f"{count(len(classroom.names), 'student')}, {count(len(classroom.table), 'mark')}"
        )
        if classroom.simulated:
            st.info("Simulated data. These students are invented.", icon=":material/science:")
        st.selectbox(
            "As of",
            classroom.cutoffs,
            key="as_of",
            help="Look back to an earlier day or assessment. Later marks are left out.",
        )
        st.slider(
            "Standard",
            min_value=30,
            max_value=95,
            value=whole_points(Bar.standard),
            step=5,
            format="%d%%",
            key="standard",
            help="The score that counts as having mastered a concept.",
        )
        st.slider(
            "Confidence",
            min_value=55,
            max_value=95,
            value=whole_points(Bar.confidence),
            step=5,
            format="%d%%",
            key="confidence",
            help="How sure the estimate must be before it says secure or weak.",
        )
        st.caption(f"Mastery here is {classroom.tracer.meaning}.")
