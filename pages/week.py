"""This week: what to reteach, and to whom."""

import streamlit as st

from dashboard import navigation, session
from dashboard.forms import plan

WIDTHS = (4, 5, 3.6)
COLUMNS = len(WIDTHS)

now = session.current()

with st.container(horizontal=True, vertical_alignment="center"):
    st.header("This week", anchor=False)
    plan.take_away(now)
with st.container(horizontal=True, vertical_alignment="center"):
    st.text(now.basis, width="stretch")
    if (ready := len(now.classroom.suggested_tags)) or not now.work.tagged:
        navigation.link("tags", "Tag the questions" + f": {ready} suggested" * bool(ready))
    navigation.link("reteaching", "Log a reteach")

for number, (name, lines) in enumerate(now.plan.items()):
    if number % COLUMNS == 0:
        columns = st.columns(WIDTHS, border=True, gap="xsmall")
    with columns[number % COLUMNS].container(gap="xxsmall", key=f"section-{number}"):
        plan.section(now, name, lines, shown=3 if number < COLUMNS else 2)
