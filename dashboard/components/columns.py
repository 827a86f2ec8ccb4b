"""Show what each column of a file is taken to hold, and let the teacher change any of them."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard.widgets import literal, table_height
from kt_core.gradebooks.errors import quoted_list
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.score_columns import Column

ROLE_NAMES = {
    Role.MARK: "Mark",
    Role.PERCENT: "Mark, as a percentage",
    Role.SCORE: "Score",
    Role.POINTS: "Marks available",
    Role.RESPONSE: "Chosen option",
    Role.KEY: "Right option",
    Role.TOTAL: "Total (left out)",
    Role.COUNTER: "Counter (left out)",
    Role.IGNORE: "Other (left out)",
    Role.STUDENT: "Student",
    Role.NAME: "Name",
    Role.FIRST_NAME: "First name",
    Role.LAST_NAME: "Last name",
    Role.ID: "Id",
    Role.OTHER_ID: "Second id",
    Role.EMAIL: "Email",
    Role.USERNAME: "Username",
    Role.CLASS: "Class",
    Role.LABEL: "Group label",
    Role.ITEM: "Question",
    Role.VARIANT: "Version of the question",
    Role.KIND: "Type of question",
    Role.STATUS: "Whether attempted",
    Role.CONCEPTS: "Concepts",
    Role.TOPICS: "Topics",
    Role.TIME: "Date",
    Role.ASSESSMENT: "Assessment",
}
ROLES_BY_NAME = {name: str(role) for role, name in ROLE_NAMES.items()}


def chosen_roles(key: str) -> dict[str, str]:
    """What the teacher has changed for this file: a role for each column's name."""
    return st.session_state.setdefault(f"roles {key}", {})


def ask_about_undecided(names: list[str], key: str) -> None:
    st.warning(
        f"Do these columns hold marks? The file does not show: {literal(quoted_list(names))}. "
        "Answer for them all, or for each in the table."
    )
    with st.container(horizontal=True):
        for label, role in (("They are marks", Role.MARK), ("Leave them out", Role.IGNORE)):
            answer = dict.fromkeys(names, str(role))
            st.button(label, f"{label} {key}", on_click=chosen_roles(key).update, args=[answer])


def ask_about_labels(columns: Sequence[Column], key: str) -> None:
    """Offers the columns that sort students into groups. None is kept unless it is chosen."""
    kept = list(dict.fromkeys(column.name for column in columns if column.role == Role.LABEL))
    names = [column.name for column in columns if column.could_be_label or column.name in kept]
    widget = f"labels {key} {kept}"

    def change() -> None:
        chosen = st.session_state[widget]
        roles = dict.fromkeys(kept, str(Role.IGNORE)) | dict.fromkeys(chosen, str(Role.LABEL))
        chosen_roles(key).update(roles)

    if names:
        st.multiselect(
            "Group labels to keep",
            dict.fromkeys(names),
            kept,
            placeholder="None",
            help="They let you compare groups of students, and play no part in any estimate.",
            width=480,
            key=widget,
            on_change=change,
        )


def show_columns(columns: Sequence[Column], key: str) -> None:
    """A row for each column. Those that several sheets share are shown once."""
    chosen = chosen_roles(key)
    distinct: dict[tuple[str, Role | None], Column] = {}
    for column in columns:
        distinct.setdefault((column.name, column.role), column)
    shown = sorted(distinct.values(), key=lambda column: column.role is not None)
    editor = f"columns {key} {hash(tuple(distinct))}"

    def change() -> None:
        for row, edit in st.session_state[editor]["edited_rows"].items():
            chosen[shown[int(row)].name] = ROLES_BY_NAME[edit["Holds"] or ROLE_NAMES[Role.IGNORE]]

    if shown:
        table = {
            "Column": [column.name for column in shown],
            "Holds": [column.role and ROLE_NAMES[column.role] for column in shown],
            "First values": [" · ".join(text[:30] for text in column.values) for column in shown],
            "Why": [column.reason for column in shown],
        }
        holds = st.column_config.SelectboxColumn(options=list(ROLES_BY_NAME), required=True)
        st.caption("What each column holds. Double-click under Holds to change it.")
        st.data_editor(
            pd.DataFrame(table),
            column_config={"Holds": holds},
            disabled=["Column", "First values", "Why"],
            hide_index=True,
            placeholder="Choose…",
            height=table_height(len(shown), 8),
            key=editor,
            on_change=change,
        )
    if chosen:
        st.button("Undo my changes to the columns", f"undo roles {key}", on_click=chosen.clear)
