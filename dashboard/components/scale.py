"""Choosing a course's grading scale."""

from functools import partial

import streamlit as st

from dashboard import session
from dashboard.drafts import form_key
from dashboard.views.class_view import ClassView
from kt_core.school.scales import MOST_LEVELS, Scale, suggested_scale, with_scale
from kt_core.school.tables import Records

RUBRIC = Scale.numbered(1, 4, meets=3)


def form(records: Records) -> None:
    """Percentages or levels, for every class of the course."""
    saved = Scale.of(records)
    suggested = suggested_scale(records.marks["score"], records.marks["points"])
    start = saved if saved.levels else suggested or RUBRIC
    offered = bool(suggested and not saved.levels)
    title = f"Grading scale: {_levels(saved) if saved.levels else 'percentages'}"
    with st.expander(title, offered), st.form(form_key("scale"), border=False):
        if offered:
            st.text("These marks look like levels.")
        with st.container(horizontal=True):
            lowest, highest, meets = (
                st.number_input(label, 0, MOST_LEVELS, int(level.name), width=170)
                for label, level in (
                    ("Lowest level", start.levels[0]),
                    ("Highest level", start.levels[-1]),
                    ("Meets the standard", start.passing),
                )
            )
        st.caption(
            "Level 3 of 4 is entered as 3 marks out of 4. Your saved marks stay as they are."
        )
        with st.container(horizontal=True):
            in_levels = st.form_submit_button("Use these levels")
            in_percent = st.form_submit_button("Use percentages", disabled=not saved.levels)
    if in_levels:
        session.save(
            "scale", lambda now: with_scale(now, Scale.numbered(lowest, highest, meets=meets))
        )
    if in_percent:
        session.save("scale", partial(with_scale, scale=Scale()))


def offer(view: ClassView) -> None:
    """One click to use levels, where the marks look like them and the course has none."""
    if view.scale.levels or view.disguised:
        return
    table = view.responses.table
    if scale := view.kept(
        suggested_scale, lambda: suggested_scale(table["score"], table["points"])
    ):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"These marks look like {_levels(scale)}.")
            if st.button("Use levels", icon=":material/stairs:", help="Change this under Set-up."):
                session.save("scale", partial(with_scale, scale=scale))


def _levels(scale: Scale) -> str:
    lowest, highest = scale.levels[0].name, scale.levels[-1].name
    return f"levels {lowest} to {highest}, where {scale.passing.name} meets the standard"
