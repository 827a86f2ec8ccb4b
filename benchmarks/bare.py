"""The yardstick for `benchmarks.pages`: a Streamlit app that only shows recorded pages.

It has no sidebar and no controls, and computes nothing.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st


@st.cache_resource
def recorded(name: str) -> list[tuple[str, Any]]:
    import plotly.io

    def loaded(kind: str, value: str) -> Any:
        if kind == "dataframe":
            import pandas as pd

            return pd.read_feather(value)
        return plotly.io.from_json(value) if kind == "plotly_chart" else value

    return [(k, loaded(k, v)) for k, v in json.loads(Path(f"{name}.json").read_text("utf-8"))]


def show(name: str) -> None:
    for number, (kind, value) in enumerate(recorded(name)):
        if kind != "plotly_chart":
            getattr(st, kind)(value)
        elif name != "heatmap":
            st.plotly_chart(value, key=str(number), config={"displayModeBar": False})
        elif st.plotly_chart(value, on_select="rerun")["selection"]["points"]:
            st.switch_page(next(page for page in menus[""] if page.url_path == "student"))


st.set_page_config(layout="wide")
menus = {
    menu: [
        st.Page(partial(show, name), title=title, url_path=name, default=name == "week")
        for name, (title, _) in entries.items()
    ]
    for menu, entries in json.loads(Path("menu.json").read_text("utf-8")).items()
}
st.navigation(menus, position="top").run()
