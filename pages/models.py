"""Models: choose this class's model, read what it found, and compare it with the others."""

import streamlit as st

from dashboard import caches, session
from dashboard.forms import models

st.header("Models", anchor=False)
info = session.opened()[0]
models.choose(info)
now = session.current()

comparing, found = st.tabs(["Compare models", "What this model found"])
with found:
    models.findings(now)
with comparing:
    if comparison := models.compared(now):
        models.results(comparison, caches.model_of(info))
        if comparison.trials:
            models.explainability(now, comparison)
