"""Heatmap: who has mastered what. Topics open into concepts."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.heatmap import Heatmap, View
from dashboard.components import heatmap, tags
from dashboard.components.scrolling import scrolling_grid
from dashboard.views.topics import topics_view
from dashboard.widgets import paged
from dashboard.wording.gaps import weakest_concepts
from dashboard.wording.papers import hard_paper_note
from dashboard.wording.topics import weakest_topics
from kt_core.data.answers import OVERALL

MARKS_PER_PAGE = 20

view = session.current()
responses, topics = view.responses, topics_view(view)

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Who has mastered what", anchor=False)
        tags.offer(view)
        if topics.topics:
            heatmap.switch(topics)
    if topics.topics:
        found = weakest_topics(topics.summary.loc[list(topics.topics)])
    else:
        found = weakest_concepts(topics.summary)
    closed = bool(topics.topics) and not st.session_state.get("concepts")
    st.text(f"{found} Click {'› to open one, or ' * closed}a cell to see why.")
    if note := hard_paper_note(responses, scale=view.scale):
        st.text(note)

    with st.container(horizontal=True):
        subjects, shown, marks = [OVERALL], View.MASTERY, pd.DataFrame()
        if responses.tagged:
            subjects += heatmap.choose_columns(topics)
            views = [option.value for option in View]
            shown = View(st.selectbox("Show", views, key="scale", persist_state="session"))
        else:
            marks = view.analysis.marks[paged(view.analysis.marks.columns, MARKS_PER_PAGE, "Marks")]
        students = heatmap.choose_students(view)

    cells = Heatmap(shown, view.criteria.standard, view.scale, subjects, topics.topics)
    st.caption(heatmap.key(view, cells))
    if len(students) == 0:
        st.info("No student matches this filter.")
        st.stop()

    figure = view.kept(
        (shown, tuple(students), tuple(subjects), tuple(marks)),
        lambda: cells.figure(topics.judged, view.names[students], marks),
    )
    clicked = scrolling_grid(
        figure,
        "Mastery of each student on each topic or concept. The Student page has the same figures.",
        # A topic opens on this same page, which must then forget the click.
        key=f"heatmap {hash(tuple(subjects))}",
        on_select="rerun",
        selection_mode="points",
    )
for point in clicked["selection"]["points"][:1]:
    heatmap.follow(view, subjects, point["x"], students[point["y"] - 1] if point["y"] else None)
