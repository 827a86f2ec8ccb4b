"""The pages, and how to reach one from another."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

_INSTALLED = Path(__file__).parent / "_pages"
FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parent.parent / "pages"

ICONS = {
    "heatmap": "grid_on",
    "trajectories": "show_chart",
    "student": "person",
    "upload": "upload_file",
    "tags": "sell",
    "records": "folder_managed",
}


def pages(first: str) -> list[StreamlitPage]:
    return [
        st.Page(path(name), title=name.title(), icon=f":material/{icon}:", default=name == first)
        for name, icon in ICONS.items()
    ]


def path(name: str) -> Path:
    return FOLDER / f"{name}.py"
