"""The reasons on the Student page: the sentences, the bars, and the marks behind each bar."""

import pandas as pd
import streamlit as st

from dashboard.charts import explanation
from dashboard.components import verdict
from dashboard.views.class_view import ClassView
from dashboard.views.reasons import Reasons
from dashboard.widgets import bullets, chart, literal
from dashboard.wording import explanations, verdicts
from dashboard.wording.evidence import evidence
from dashboard.wording.gaps import diagnosis
from dashboard.wording.papers import hard_paper_note
from kt_core.insights.cells import Cell
from kt_core.school.scales import Scale
from kt_core.wording import count

SCORE = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)
COLUMNS = {"Date": st.column_config.DateColumn(format="D MMM YYYY"), "Score": SCORE}


def summary(view: ClassView, reasons: Reasons, cell: Cell) -> None:
    name, standard = view.names[cell.student], view.criteria.standard
    st.text(explanations.summary(reasons.story, name, standard, view.scale))


def bars(view: ClassView, reasons: Reasons, name: str) -> None:
    shap, scale = reasons.by("shap"), view.scale
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("**SHAP.** What each piece of work adds or takes away. The bars add up exactly.")
        ends = "Typical classmate", name
        steps = view.kept(
            (reasons, "shap"),
            lambda: explanation.waterfall(shap.base, shap.contributions, *ends, scale),
        )
        chart(steps, "SHAP waterfall of the reasons.")
    with right:
        st.caption("**LIME.** A second opinion on the same work. The bars should look alike.")
        weights = view.kept(
            (reasons, "lime"), lambda: explanation.weights(reasons.by("lime").contributions, scale)
        )
        chart(weights, "LIME bars of the reasons.")


def in_words(view: ClassView, reasons: Reasons, cell: Cell) -> None:
    """The marks behind the longest bars, beside how far to trust the verdict."""
    name, criteria, scale = view.names[cell.student], view.criteria, view.scale
    told = explanations.reasons(reasons.story, name, criteria.standard, scale)
    latest = reasons.game.own_work["occasion"].iloc[-1]
    told += [hard_paper_note(view.responses, latest, scale), diagnosis(cell, scale)]
    left, right = st.columns(2, gap="large")
    with left:
        bullets(filter(None, told), "reasons")
    with right:
        st.text(f"Can I trust this? {verdicts.trust(cell, reasons.story.occasions)}")
        st.text(verdicts.grounds(cell, criteria, scale, dated=view.responses.dated))
        if not reasons.game.members:
            verdict.next_question(view, cell)
        # Stability takes several more explanations, so it comes after all else is drawn.
        with st.spinner("Checking the bars…"):
            st.text(explanations.bars_sentence(reasons.bar_check))


@st.fragment
def marks(reasons: Reasons, scale: Scale) -> None:
    st.caption("Open a bar to see its questions, with this student’s marks and the class’s.")
    sizes = reasons.game.known["group"].value_counts()
    for number, (group, share) in enumerate(reasons.by("shap").contributions.items()):
        effect = f"{explanation.signed(share, scale)} {scale.unit}"
        title = f"**{literal(group.strip())}** · {effect} · {count(sizes[group], 'answer')}"
        opened = st.expander(title, key=f"bar {number}", on_change="rerun")
        if opened.open:
            opened.dataframe(
                evidence(reasons.game, group, scale),
                column_config=COLUMNS | {"Classmates": SCORE},
                hide_index=True,
                placeholder="–",
            )


def technical(view: ClassView, reasons: Reasons, cell: Cell) -> None:
    """Folded away: how well the bars fit, and the estimate as the model puts it together."""
    folded = st.expander("Technical figures", key="technical figures", on_change="rerun")
    if not folded.open:
        return
    with folded:
        figures = explanations.bars_figures(reasons.bar_check, *map(reasons.by, ("shap", "lime")))
        st.caption(" ".join([*figures, "Lower is better for fidelity and stability."]))
        _own_terms(reasons, view.names[cell.student], view.scale)


def _own_terms(reasons: Reasons, name: str, scale: Scale) -> None:
    if (parts := reasons.breakdown) is not None:
        st.caption("The model’s own parts of this estimate. They add up exactly.")
        steps = explanation.waterfall(parts.iloc[0], parts.iloc[1:], parts.index[0], name, scale)
        chart(steps, "The parts of the estimate.")
    if not (by_feature := reasons.by_feature):
        return
    shares = pd.DataFrame({method: why.shares for method, why in by_feature.items()})
    shown = explanations.largest_features(shares)
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("**SHAP.** What each of the model’s features adds or takes away.")
        start = by_feature["shap"].base_share
        steps = explanation.waterfall(start, shown["shap"], "Average in the class", name, scale)
        chart(steps, "SHAP waterfall of the features.")
    with right:
        st.caption("**LIME.** A second opinion on the same features.")
        chart(explanation.weights(shown["lime"], scale), "LIME bars of the features.")
