"""The settings that hold on every page."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import streamlit as st

from dashboard import identity, navigation, session
from dashboard.views import caches
from dashboard.views.classroom import Cutoff
from dashboard.widgets import literal, showing_errors
from dashboard.wording.classes import class_label, in_order
from kt_core import TRACERS, make_tracer
from kt_core.gradebooks.titles import numbered
from kt_core.school import ClassInfo, StoreError
from kt_core.school.scales import Scale
from kt_core.tracers import DEFAULT_TRACER
from kt_core.wording import count, day, whole_points


def draw(classes: list[ClassInfo]) -> None:
    with st.sidebar:
        _choose_class(classes)
        info, classroom = session.opened()
        records = classroom.records
        marks = records.marks["person"].isin(records.on_roll).sum()
        st.caption(f"{count(len(records.on_roll), 'student')}, {count(marks, 'mark')}")
        if info.simulated:
            st.info("Simulated data. These students are invented.", icon=":material/science:")
        as_of = st.selectbox(
            "As of",
            classroom.cutoffs,
            key="as_of",
            help="Look back to an earlier day or assessment. Later marks play no part.",
        )
        _set_criteria(info, Scale.of(records))
        model = caches.model_of(info)
        named = f" ({TRACERS[model].title})" * (model != DEFAULT_TRACER)
        st.caption(f"Mastery here is {make_tracer(model).meaning}{named}.")
        if model != info.model:
            st.warning("The model chosen for this class is not installed, so this is the default.")
        st.toggle(
            "Projector mode",
            info.projector,
            key=f"projector {info.projector}",
            on_change=identity.school().set_projector,
            args=[not info.projector],
            help="Aliases in place of names, in shuffled order, on every page and download.",
        )
        _watch_other_tabs()
        # The key ties the button to the change that it named when it was drawn.
        change = None if info.projector else identity.school().last_change(info.id)
        if change and st.button(
            literal(f"Undo {change.description}"),
            icon=":material/undo:",
            key=f"undo {change.revision}",
        ):
            identity.school().undo(info.id, change)
            session.done(f"Undone: {change.description}.")
    _say_if_past(classroom.cutoffs[as_of])


def _say_if_past(cutoff: Cutoff) -> None:
    """Above every page's heading."""
    # The slot is always there, so that the page below keeps its place and its open tabs.
    slot = st.empty()
    if cutoff == Cutoff():
        return
    moment = day(cutoff.day) if cutoff.occasion is None else f"just after {cutoff.occasion}"
    with slot.container(horizontal=True, vertical_alignment="center"):
        if st.session_state["page name"] in navigation.LOOKING_BACK:
            st.warning(
                f"**Looking back to {literal(moment)}.** Estimates leave out later marks. Your "
                "notes and verdicts are hidden, since they speak of today.",
                icon=":material/history:",
            )
        else:
            st.info("This page does not look back. It shows the latest marks.")
        st.button("Back to today", on_click=session.choose, args=["as_of", ""])


def _watch_other_tabs() -> None:
    script = Path(__file__).with_name("projector.js").read_text("utf-8")
    watcher = st.components.v2.component("projector_watcher", js=script)
    data = {"privacy": list(st.session_state["privacy"])}
    watcher(key="projector-watcher", data=data, on_switched_change=lambda: None)


def _choose_class(classes: list[ClassInfo]) -> None:
    now, school = st.session_state["info"], identity.school()
    archived = [info for info in classes if info.archived and info.id != now.id]
    hidden = set() if st.session_state.get("show archived") else {info.id for info in archived}
    shown = [info for info in in_order(classes) if info.id not in hidden]
    if now.projector:
        # A course may be named after a student, as a class may.
        shown = [c._replace(name=caches.title_of(school, c), course_name="") for c in shown]
    names = numbered(pd.Series({info.id: class_label(info, shown) for info in shown})).to_dict()
    # A new year's classes may have the very names of the last's, so the key holds their ids.
    key = f"class {now.id} {hash(tuple(names.items()))}"
    chosen = st.selectbox("Class", names, list(names).index(now.id), names.__getitem__, key=key)
    if archived:
        st.checkbox(f"List archived classes ({len(archived)})", key="show archived")
    if chosen != now.id:
        session.open_class(chosen)
        st.rerun()


def _set_criteria(info: ClassInfo, scale: Scale) -> None:
    if scale.levels:
        st.caption(f"The standard is {scale.say(scale.criteria(info.criteria).standard)}.")
    else:
        _slider(info, "standard", 30, "The score that counts as mastered.")
    _slider(info, "confidence", 55, "How sure it must be to say secure or weak.")


def _slider(info: ClassInfo, criterion: str, least: int, meaning: str) -> None:
    """Its key does not change with its value, or the browser would take the focus from it."""
    state, key, school = st.session_state, f"{criterion} {info.id}", identity.school()

    def save() -> None:
        with showing_errors(StoreError):
            saved = next((own for own in school.classes() if own.id == info.id), info).criteria
            school.set_criteria(info.id, replace(saved, **{criterion: state[key] / 100}))

    if state.get(key) != (value := whole_points(getattr(info.criteria, criterion))):
        state[key] = value
    st.slider(
        criterion.capitalize(),
        least,
        95,
        step=5,
        format="%d%%",
        key=key,
        help=meaning,
        on_change=save,
    )
