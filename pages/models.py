"""Models: choose this class's model, read what it found, and compare it with the others."""

import streamlit as st

from dashboard import session
from dashboard.forms import models

st.header("Models", anchor=False)
models.choose(session.opened()[0])
now = session.current()

comparing, found = st.tabs(["Compare models", "What this model found"])
with found:
    models.findings(now)
with comparing:
    if comparison := models.compared(now):
        models.results(comparison)
        if comparison.trials:
            models.explainability(now, comparison)
