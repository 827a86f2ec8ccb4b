"""What would change a verdict, and other marks to try. Nothing here is saved."""

import pandas as pd
import streamlit as st

from dashboard.charts.student import journey
from dashboard.charts.style import SIGNS
from dashboard.views.class_view import ClassView
from dashboard.views.reasons import Reasons
from dashboard.widgets import chart, table_height
from dashboard.wording.classes import cited_names
from dashboard.wording.explanations import what_would_change
from dashboard.wording.verdicts import marks_so_far
from kt_core.explain.changes import MOST_FURTHER, RIGHT_ANSWERS, FurtherWork, imagine
from kt_core.insights.cells import Cell
from kt_core.insights.trends import axes_for
from kt_core.insights.verdicts import Ground
from kt_core.school.scales import Scale


@st.fragment
def what_if(view: ClassView, reasons: Reasons, cell: Cell) -> None:
    game, criteria, scale = reasons.game, view.criteria, view.scale
    work = RIGHT_ANSWERS
    if scale.levels:
        work = FurtherWork(scale.passing.score, scale.full_marks, per_sitting=1)
    names = cited_names(game.known)
    st.text("\n".join(what_would_change(reasons.changes(criteria, work), scale, names)))
    own = game.own_work[::-1]
    key = f"what if {hash((cell.student, cell.concept, scale, *own['item'], *own['score']))}"
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("Add work, or type over a score. Nothing is saved.")
        further, changed = _further(scale, key), _retyped(own, scale, key)
    then, steps = imagine(game, changed, further, criteria, work)
    with right:
        imagined = bool(len(changed) or further)
        lead = "It would be" if imagined else "As it stands, it is"
        estimate = scale.precisely(then.mastery)
        st.subheader(f"{lead} {SIGNS[then.verdict]} {then.verdict}, at {estimate}", anchor=False)
        real = (
            f" With the real marks it is {cell.model_verdict}, at {scale.precisely(cell.mastery)}."
        )
        decided = " They alone decide the verdict." if then.ground == Ground.OWN_MARKS else ""
        st.caption(f"{marks_so_far(then, scale)}.{decided}{real * imagined}")
        path = journey(steps, then, axes_for(steps)[0], criteria.standard, scale)
        chart(path, "Mastery with these marks.")


def _further(scale: Scale, key: str) -> list[float]:
    """The scores that the teacher adds: so many failures, and then so many successes."""
    labels = {0.0: "More wrong answers", 1.0: "Then more right answers"}
    if scale.levels:
        labels = {
            scale.failing.score: f"More work at level {scale.failing.name}",
            scale.passing.score: f"Then more at level {scale.passing.name}",
        }
    with st.container(horizontal=True):
        return [
            score
            for score, label in labels.items()
            for _ in range(st.number_input(label, 0, MOST_FURTHER, key=f"{key} {label}"))
        ]


def _retyped(own: pd.DataFrame, scale: Scale, key: str) -> pd.Series:
    """The scores that the teacher has typed over, by their labels in `own`."""
    questions = own["item"].map(cited_names(own))
    shown = pd.DataFrame({"Question": questions, "Score": scale.full_marks * own["score"]})
    column = st.column_config.NumberColumn(
        "Level" if scale.levels else "Score, %",
        min_value=0,
        max_value=scale.full_marks,
        format="%.1f" if scale.levels else "%.0f",
        required=True,
    )
    edited = st.data_editor(
        shown,
        column_config={"Score": column},
        disabled=["Question"],
        hide_index=True,
        height=table_height(len(shown), 7),
        key=key,
    )
    return edited["Score"][edited["Score"] != shown["Score"]].dropna() / scale.full_marks
