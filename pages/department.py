"""Department: the classes of a course, side by side."""

import streamlit as st

from dashboard import identity, navigation, session
from dashboard.components import department
from dashboard.views import caches
from dashboard.widgets import working
from dashboard.wording import department as words
from dashboard.wording.classes import in_order

(info, classroom), school = session.opened(), identity.school()
if classroom.table.empty:
    st.info("This class has no marks yet. Open one that has, to see its course’s classes.")
    st.stop()
with working("Gathering each class’s marks…") as progress:
    view = caches.department_of(school, info, progress)
    classes = view.course.classes

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.header("Classes side by side", anchor=False)
    department.downloads(view)
st.caption(words.basis(view.table, len(classes), view.scale, view.criteria.standard))

apart = [
    caches.title_of(school, other)
    for other in in_order(school.classes())
    if other.course != info.course and other.simulated == info.simulated and not other.archived
]
if len(classes) < 2:
    department.other_courses(apart, alone=True)

department.findings(view)
parts = department.grid(view)
if not view.records.topics:
    navigation.link("curriculum", "File the concepts under topics, for a shorter grid")
if view.breakdowns:
    department.gaps(view, parts)
if len(classes) > 1:
    department.other_courses(apart, alone=False)
