"""Forecast: the next assessment, and how well earlier ones were foreseen."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.progress import misses, ranges
from dashboard.widgets import chart, paged, working
from dashboard.wording import forecasts
from kt_core.data.answers import OVERALL
from kt_core.insights.track_record import Errors

STUDENTS_PER_PAGE, MOST_CONCEPTS = 40, 12

view = session.current()
responses, scale = view.responses, view.scale


def show_misses(errors: Errors, measure: str, alt: str) -> None:
    table = errors.by_assessment.rename(columns=forecasts.METHODS)
    title = f"{measure}, in {scale.unit}"
    chart(view.kept((misses, measure), lambda: misses(table, title, scale)), alt)


ahead, behind = st.columns(2, gap="large")
with ahead:
    st.header("The next assessment", anchor=False)
    with st.container(horizontal=True):
        concepts = [OVERALL]
        if responses.tagged:
            concepts = st.multiselect(
                "On",
                responses.concepts[1:],
                responses.concepts[1:][-2:],
                max_selections=MOST_CONCEPTS,
            )
        questions = st.number_input("Questions", 1, 200, 10, width=130)
    if concepts:
        forecast = view.analysis.forecast(tuple(concepts), questions)
        st.text(forecasts.next_assessment(forecast, scale))
        students: pd.DataFrame = paged(forecast.students, STUDENTS_PER_PAGE, "Students")
        figure = view.kept(
            (ranges, tuple(concepts), questions, *students.index),
            lambda: ranges(students, view.names, view.criteria.standard, scale),
        )
        chart(figure, "Each student's forecast and range.")
    else:
        st.info("Choose the concepts that it will test.")

with behind:
    st.header("Track record", anchor=False)
    with working("Fitting the model to each earlier moment…") as progress:
        record = view.analysis.track_record(progress)
    if record:
        st.caption("Each forecast used only the marks before it. Shorter bars are better.")
        st.subheader("Later marks on each concept", anchor=False)
        st.text(forecasts.on_concepts(record, scale))
        if record.concepts:
            show_misses(record.concepts, "RMSE", "How far mastery missed later marks.")
            st.caption(
                "The additive baseline is the class’s mean on the concept, plus the student’s "
                "general lead."
            )
        st.subheader("Totals", anchor=False)
        st.text(forecasts.on_totals(record, scale))
        show_misses(
            record.totals, "Mean miss", "How far each method missed the totals, at each assessment."
        )
    else:
        st.info("The track record starts with the second assessment.")
