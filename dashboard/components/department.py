"""The parts of the Department page."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.charts.department import gaps_chart
from dashboard.reports import grids
from dashboard.reports.department import class_html, department_html, department_workbook
from dashboard.views.department import DepartmentView
from dashboard.widgets import chart, download, literal, paged
from dashboard.wording import department as words
from kt_core.gradebooks.titles import numbered
from kt_core.insights.department.grid import outline
from kt_core.insights.department.marks import WHOLE, Depth, Part
from kt_core.wording import file_stem

OPEN = "department part"
"""The key of the selector that says what the grid is opened on."""
ROWS_PER_PAGE, ROW_HEIGHT, CLASSES_IN_VIEW = 60, 28, 8
LETTER, PADDING, WIDEST_TITLE = 7, 22, 260
"""In pixels."""


def findings(view: DepartmentView) -> None:
    """Each is a button that opens the grid on it. Those that need no mastery are shown first."""
    shortfalls, scale = view.shortfalls, view.scale

    def line(text: str, part: Part, key: str) -> None:
        st.button(
            f"{literal(text)} :primary[**›**]",
            key,
            on_click=session.choose,
            args=[OPEN, part],
            type="tertiary",
        )

    behind, weak = st.columns(2, gap="medium")
    with behind, st.container(key="findings-behind", gap="xsmall"):
        st.subheader("Behind their own general level", anchor=False)
        for at, found in enumerate(shortfalls.found):
            part = found.parts[0] if len(found.parts) == 1 else WHOLE
            line(words.shortfall(found, scale), part, f"behind {at}")
        st.caption(words.shortfalls_method(shortfalls))
    with weak, st.container(key="findings-weak", gap="xsmall"):
        st.subheader("Weak across the course", anchor=False)
        with st.spinner("Working out each class’s mastery…", show_time=True):
            spots = view.weak_spots
        for at, spot in enumerate(words.chosen_spots(spots)):
            line(words.weak_spot(spot, scale), spot.part, f"weak {at}")
        st.caption(words.other_spots(spots))


def grid(view: DepartmentView) -> tuple[Part, ...]:
    """Draws the classes side by side. Returns the part that is open, and those inside it."""
    course = view.course
    with st.container(horizontal=True, vertical_alignment="bottom"):
        openable = [part for part in outline(course) if part in course.children]
        opened = st.selectbox("Open", openable, format_func=words.part_name, key=OPEN, width=280)
        if opened != WHOLE:
            parent = next(part for part in openable if opened in course.children[part])
            st.button(
                "Back", on_click=session.choose, args=[OPEN, parent], icon=":material/arrow_back:"
            )
        groups = [group for found in view.breakdowns.values() for group in found.groups]
        group = None
        if groups:
            group = st.selectbox(
                "Students", groups, None, words.group_name, placeholder="Everyone", width=200
            )
        # Mastery borrows from classmates, and so would understate how a group differs.
        shown = st.selectbox("Show", ["Marks"] if group else ["Mastery", "Marks"], width=150)
        parts = (opened, *paged(course.children[opened], ROWS_PER_PAGE, "Rows"))

    first, *inside = grids.figure_rows(view, parts, marks=shown == "Marks", group=group)
    counts = [grids.students_row(view, opened, group)]
    if opened.depth == Depth.CONCEPT and not group:
        counts += grids.verdict_rows(view, opened.name)
    scroll = ", and scroll sideways for more classes" * (len(course.classes) > CLASSES_IN_VIEW)
    st.caption(f"{words.grid_key(view.scale)} Click a row to open it{scroll}.")
    _table([*counts, first, *inside], course.classes.tolist(), openable, f"grid {opened}")
    st.caption(words.SMALL_GROUPS if group else words.NOT_A_RANKING)
    return parts


def other_courses(names: Sequence[str], *, alone: bool) -> None:
    """Says how to bring in the teacher's other classes. `alone` is for a course of one class."""
    if names:
        (st.info if alone else st.caption)(literal(words.separate_courses(names)))
        navigation.link("courses", "Join courses")
    elif alone:
        st.info("This course has one class so far. Add another to see them side by side.")


def gaps(view: DepartmentView, parts: tuple[Part, ...]) -> None:
    st.subheader("Gaps between groups", anchor=False)
    with st.container(horizontal=True):
        group = st.selectbox("Group", view.compared_groups, format_func=words.group_name, width=200)
        name = st.selectbox("In", view.course.classes, None, placeholder="All classes", width=200)
    found = view.gaps(group, parts, name)
    if found.empty:
        st.text(f"There is no figure to show. {words.SMALL_GROUPS}")
        return
    st.text(words.gap_sentence(group, parts[found.index[0]], found.iloc[0], view.scale))
    chart(
        gaps_chart(found, [parts[at].name for at in found.index], view.scale),
        "The group's gap on each row of the grid, with its interval. The workbook has the figures.",
    )
    st.caption(f"{words.INTERVALS} {words.SMALL_GROUPS}")


def downloads(view: DepartmentView) -> None:
    stem = f"{file_stem(view.title)}-department"
    with st.popover("Reports", icon=":material/download:"):
        download("Department report", lambda: department_html(view), f"{stem}.html")
        download("Department workbook", lambda: department_workbook(view), f"{stem}.xlsx")
        name = st.selectbox("Report on one class", view.course.classes)
        download("Class report", lambda: class_html(view, name), f"{file_stem(name)}-report.html")


def _table(rows: Sequence[grids.Row], classes: list[str], openable: list[Part], key: str) -> None:
    """A table scrolls where a chart's labels would overprint, and it works by keyboard."""
    columns = numbered(pd.Series([" ", grids.EVERYONE, *classes])).tolist()
    texts = pd.DataFrame([[r.title, *(c.text for c in r.cells)] for r in rows], columns=columns)
    styles = pd.DataFrame([["", *(c.style for c in r.cells)] for r in rows], columns=columns)
    config = {
        name: st.column_config.TextColumn(
            width=min(LETTER * max(map(len, [name, *texts[name]])) + PADDING, WIDEST_TITLE),
            pinned=not at,
            alignment="center" if at else "left",
        )
        for at, name in enumerate(columns)
    }

    def clicked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            if (part := rows[row].part) and part in openable:
                session.choose(OPEN, part)

    st.dataframe(
        texts.style.apply(lambda _: styles, axis=None),
        width="content",
        height="content",
        row_height=ROW_HEIGHT,
        hide_index=True,
        column_config=config,
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
    )
