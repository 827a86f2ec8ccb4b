"""Groups: who works with whom, and on what."""

import streamlit as st

from dashboard import session
from dashboard.forms import groups
from dashboard.widgets import download_csv
from kt_core.insights.grouping import with_verdicts

now = session.current()

st.header("Who works with whom", anchor=False)
if len(now.names) < 2:
    st.info("Groups take at least two students.")
    st.stop()
seats = with_verdicts(groups.choose(now), now.judged)
groups.cards(now, seats)
if now.latest and not now.disguised:
    groups.adjust(now, seats)
download_csv("Download the groups", lambda: groups.table(now, seats), "groups.csv")
