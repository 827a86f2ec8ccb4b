"""Reteaches: what came of each, and the form that logs one."""

from collections.abc import Sequence
from datetime import date

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.progress import before_and_later
from dashboard.components.schedule import ask_day
from dashboard.drafts import form_key
from dashboard.views.class_view import ClassView
from dashboard.widgets import chart, literal, paged
from dashboard.wording.reteaching import headline, sentences
from dashboard.wording.starters import recheck_title
from kt_core.data.answers import OVERALL
from kt_core.insights.reteaching import Outcome, Reteach, Status
from kt_core.school.teaching import log_reteach, without_reteach
from kt_core.wording import count, day, listing

PER_PAGE = 6


def outcomes(view: ClassView, concepts: Sequence[str]) -> None:
    """The reteaches of these concepts, latest first. The one just logged goes on top, and open."""
    found = [r for r in view.classroom.reteaches if r.concept in concepts or OVERALL in concepts]
    if not found:
        st.text("No reteach is logged yet. Log one, and its result appears when marks follow it.")
    logged = st.session_state.get("logged reteach")
    found.sort(key=lambda reteach: (reteach.concept, reteach.day.date()) != logged)
    for number, reteach in enumerate(paged(found, PER_PAGE, "Reteaches")):
        outcome = view.analysis.did_it_work(reteach)
        lesson = f"{reteach.concept}, {day(reteach.day)}, {count(len(reteach.students), 'student')}"
        key = form_key(f"reteach {number} {reteach.concept} {reteach.day}")
        title = f"{literal(lesson)}: **{headline(outcome)}**"
        if (opened := st.expander(title, number == 0, key=key, on_change="rerun")).open:
            with opened:
                _outcome(view, reteach, outcome, key)


def log(view: ClassView, concepts: Sequence[str]) -> None:
    """The form, filled in from this week's plan. Overall among `concepts` offers them all."""
    if view.disguised:
        return
    with st.expander("Log a reteach", icon=":material/add:"):
        _form(view, view.responses.concepts if OVERALL in concepts else concepts)


def _outcome(view: ClassView, reteach: Reteach, outcome: Outcome, key: str) -> None:
    words, picture = st.columns(2, gap="large")
    with words:
        for sentence in sentences(outcome, view.scale):
            st.text(sentence)
        st.text(f"Retaught: {listing(view.names[view.names.index.isin(reteach.students)], 12)}")
        if outcome.status == Status.AWAITING_MARKS and st.button(
            "Make a recheck", f"{key} recheck", type="primary"
        ):
            session.go("starter", aim=recheck_title(reteach))
        if not view.disguised and st.button(
            "Remove this reteach", f"{key} remove", icon=":material/delete:"
        ):
            session.save(
                "removal of a reteach",
                lambda old: without_reteach(old, reteach.concept, reteach.day),
            )
    if len(outcome.students):
        with picture:
            st.caption("Students above the line scored more after it than just before.")
            figure = before_and_later(outcome.students, view.names, view.scale)
            chart(figure, "Marks after it, against marks before.", key=f"{key} chart")


def _form(view: ClassView, concepts: Sequence[str]) -> None:
    planned = {action.concept: view.plan.audience(action) for action in view.plan.actions}
    groups = {concept: students for concept, students in planned.items() if students}
    table = view.classroom.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # Without keys, new marks from another tab would reset these choices as they are saved.
        offered = dict.fromkeys(c for c in [*planned, *concepts] if c in concepts)
        concept = st.selectbox("Concept retaught", offered, key=form_key("retaught"))
        key = form_key(f"retaught {concept}")
        when = ask_day("Date", date.today(), form_key("retaught on"))
        days, occasions = table["time"].dt.normalize(), table["occasion"]
        earlier = occasions[~(days > pd.Timestamp(when))].drop_duplicates().sort_values()[::-1]
        after = next(iter(earlier), "")
        # Dates cannot place marks that have none, or that are of the same day.
        if (days.isna() | (days == pd.Timestamp(when))).any():
            after = st.selectbox("It came after", earlier.tolist(), key=f"{key} {when}")
        everyone = st.toggle("The whole class", concept not in groups, key=f"everyone {concept}")
    students = list(view.names.index)
    if not everyone:
        students = st.multiselect(
            "Students", students, groups.get(concept, []), view.names.get, key=key
        )
    if st.button("Log the reteach", type="primary", key=f"{key} save"):
        people = view.classroom.people[students].tolist()
        st.session_state["logged reteach"] = (concept, when)
        session.save("reteach", lambda records: log_reteach(records, concept, people, when, after))
