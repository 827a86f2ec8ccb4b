"""One student's whole record: the way round its topics, its chart, and the page for parents."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.student import journey, profile
from dashboard.charts.style import SIGNS
from dashboard.components import subjects
from dashboard.reports.parents import parents_html
from dashboard.views.class_view import ClassView
from dashboard.views.topics import TopicsView, topics_view
from dashboard.widgets import chart, download, literal, paged
from dashboard.wording.verdicts import in_brief
from kt_core.data.answers import OVERALL
from kt_core.insights.cells import Cell
from kt_core.insights.trends import axes_for
from kt_core.school.scales import Scale
from kt_core.wording import file_stem

ROWS_PER_PAGE, MOST_BUTTONS = 24, 8


def for_parents(view: ClassView, student: str) -> None:
    with st.popover("For parents", icon=":material/print:"):
        st.caption("One page for each student. Open the file, and print it from your browser.")
        own, whole = (f"{file_stem(of)}-parents.html" for of in (view.names[student], view.title))
        download("This student’s page", partial(parents_html, view, [student]), own)
        download("The whole class’s pages", partial(parents_html, view), whole)


def neighbours(topics: TopicsView, cells: pd.DataFrame, subject: str, scale: Scale) -> None:
    """Buttons for the subjects inside this one, or beside it. Of many, the lowest are shown.

    `cells` holds the student's rows of `TopicsView.judged`, by subject.
    """
    topic = topics.topics.get(subject) or topics.topic_of.get(subject)
    inside = cells.loc[list(topic.concepts) if topic else [*topics.topics, *topics.loose]]
    lowest = inside["mastery"].where(inside["answers"] > 0, 2.0).nsmallest(MOST_BUTTONS).index
    above = topic.label if topic and subject != topic.label else OVERALL
    with st.container(horizontal=True, gap="xsmall"):
        if subject != OVERALL:
            subjects.button(above, literal(above.strip()), upward=True)
        for row in inside[inside.index.isin(lowest) & (inside.index != subject)].itertuples():
            label = f"{SIGNS[row.verdict]} {literal(row.concept.strip())}"
            marks = f" :gray[{in_brief(row, scale)}]" if row.answers else ""
            subjects.button(row.concept, label + marks)


def whole_record(view: ClassView, cells: pd.DataFrame, cell: Cell) -> None:
    """Every topic, with the open one's concepts, and the open concept over time."""
    topics, standard = topics_view(view), view.criteria.standard
    opened = topics.topics.get(cell.concept) or topics.topic_of.get(cell.concept)
    rows = [s for s in topics.subjects if topics.topic_of.get(s) in (None, opened)]
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("Each estimate with its 95% interval, beside the class. Click one to open it.")
        shown = paged(rows, ROWS_PER_PAGE, "Rows")
        chart(
            profile(cells.loc[list(shown)], cell.concept, topics.topics, standard, view.scale),
            "The student's mastery of each topic and concept, beside the class mean.",
            key="profile",
            on_select=partial(_open_clicked, shown),
            selection_mode="points",
        )
    if cell.answers and cell.concept not in topics.topics:
        with right:
            st.caption("The estimate as the marks came in.")
            steps = view.analysis.steps_of(cell.student, cell.concept)
            chart(
                journey(steps, cell, axes_for(steps)[0], standard, view.scale),
                "The student's mastery of the chosen concept over time, with their scores.",
            )


def _open_clicked(shown: Sequence[str]) -> None:
    for point in st.session_state["profile"]["selection"]["points"]:
        session.choose(subjects.KEY, shown[point["y"]])
