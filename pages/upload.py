"""Upload: the first screen."""

from importlib.resources import files

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.classroom import Classroom
from dashboard.widgets import literal
from kt_core import GradebookError, read_gradebook
from kt_core.demo import demo_class


def start(answers: pd.DataFrame, title: str, *, simulated: bool = False) -> None:
    with st.spinner("Working out mastery…", show_time=True):
        session.open_class(Classroom(answers, title, simulated=simulated))
    st.switch_page(navigation.path("heatmap"))


st.header("Mastery Map", anchor=False)
st.write("See who has mastered which concept, how sure that is, and why.")
upload = st.file_uploader("Your gradebook", type=["csv", "tsv", "txt"])
if st.button("Try the demo class"):
    start(demo_class(), "Demo class (simulated)", simulated=True)
for name in ("row-per-student", "row-per-answer"):
    template = files("dashboard") / "templates" / f"{name}.csv"
    st.download_button(f"Template: {name}", template.read_bytes(), template.name, "text/csv")
if upload:
    try:
        start(read_gradebook(upload.getvalue()).answers, upload.name)
    except GradebookError as error:
        st.error(literal(str(error)))
