"""This week: the three things to do, with whom, and what to hand out."""

import streamlit as st

from dashboard import navigation, session
from dashboard.components import groups, notices, plan, scale, tags

view = session.current()

with st.container(horizontal=True, vertical_alignment="center"):
    st.header("This week", anchor=False)
    plan.downloads(view)
with st.container(horizontal=True, vertical_alignment="center"):
    st.text(view.basis, width="stretch")
    navigation.link("starter", "Make a starter")
    navigation.link("type_marks", "Type marks in")
    tags.offer(view)
scale.offer(view)

to_do, rest, grouped, students = st.tabs(
    ["To do", "The rest", "Groups", "Students"], key="week tab", on_change="rerun"
)
if to_do.open:
    with to_do:
        plan.chosen(view)
        notices.about_the_class(view)
elif rest.open:
    with rest:
        plan.rest(view)
elif grouped.open:
    with grouped:
        groups.show(view)
elif students.open:
    with students:
        notices.about_students(view)
