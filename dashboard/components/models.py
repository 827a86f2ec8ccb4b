"""The parts of the Models page."""

import pandas as pd
import streamlit as st

from dashboard import identity, session
from dashboard.charts import models
from dashboard.views import caches
from dashboard.views.class_view import ClassView
from dashboard.widgets import bullets, chart, download_csv, literal, paged, working
from dashboard.wording import models as wording
from kt_core import TRACERS
from kt_core.evaluation import SPLITS, Comparison
from kt_core.evaluation.trial import Trial
from kt_core.explain import METHODS
from kt_core.school import ClassInfo
from kt_core.school.curriculum import prerequisites
from kt_core.tracers import ADD_DEEP, installed

SENTENCES_PER_PAGE = 30
ON_LATER_MARKS = {
    "later RMSE": "How far mastery missed the next two to five answers. Lower is better.",
    "later order": "Its correlation with those answers, among classmates. Higher is better.",
    "weak precision": "Of concepts put below the standard early on, the share that then were.",
    "weak recall": "Of concepts on which later marks were below the standard, the share foreseen.",
}
PENALTIES = {
    "expo": "ExpO",
    "ftsd": "FTSD",
    "knowledge_aware": "knowledge-aware loss",
    "right_reasons": "right reasons",
}
ABOUT_PENALTIES = """Each adds a point to the charts: the network, trained to avoid one fault.

- **ExpO:** explanations that miss the network.
- **FTSD:** steps in mastery that a straight line cannot follow.
- **Knowledge-aware loss:** mastery well beyond that of a prerequisite.
- **Right reasons:** mastery that rests on unrelated concepts."""
BASELINE = "Additive baseline"
ON_NEXT_ANSWER = {
    "AUC": "How often a right answer was expected more than a wrong one. 0.5 is chance.",
    "AUC low": "The low end of its 95% interval, from resampling the students.",
    "AUC high": "The high end of that interval.",
    "accuracy": "The share of answers called correctly. Half marks or more count as right.",
    "F1": "The harmonic mean of precision and recall, for right answers.",
    "log loss": "The cost of being sure and wrong. Lower is better.",
    "RMSE": "The typical distance from the expected score to the real one. Lower is better.",
    "calibration error": "The mean gap between expected and real scores, in ten bins.",
    "m1": "From −1 to 1: how regularly mastery moves the way of the answer.",
    "w1": "How far one answer moves the average concept. Lower is steadier.",
    "fit seconds": "The time that one fit took.",
}


def title(model: str) -> str:
    return TRACERS[model].title


def choose(info: ClassInfo) -> None:
    offered, current = installed(), caches.model_of(info)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Model for this class", offered, offered.index(current), title, width=300
        )
        if st.button("Use this model", disabled=chosen == info.model):
            identity.school().set_model(info.id, chosen)
            session.done(f"This class now uses {title(chosen)}.")
    if len(offered) < len(TRACERS):
        st.caption(ADD_DEEP)


def findings(view: ClassView) -> None:
    tracer = view.analysis.tracer
    st.text(f"Mastery is {tracer.meaning}.")
    if sentences := wording.findings(tracer.findings()):
        shown = paged(sentences, SENTENCES_PER_PAGE, "Sentences")
        bullets(shown, "findings")
    else:
        st.caption("This model has no parameters that can be put into words.")


def compared(view: ClassView) -> Comparison | None:
    """None until the teacher has asked for a comparison that can be made."""
    quick = [model for model in TRACERS if not TRACERS[model].neural]
    before = st.session_state.get("compared", (None, quick, SPLITS[0]))
    with (
        st.form("compare", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        chosen = st.multiselect("Models", installed(), before[1], title)
        by = st.selectbox("Split by", SPLITS, SPLITS.index(before[2]), width=130)
        if st.form_submit_button("Compare", type="primary"):
            st.session_state["compared"] = before = (view.classroom.digest, chosen, by)
    if before[0] != view.classroom.digest or not before[1]:
        st.info("Choose some models, and compare how well each foresees this class’s marks.")
        return None
    try:
        with working("Fitting and testing each model…") as progress:
            return view.analysis.comparison(before[1], before[2], view.criteria.standard, progress)
    except ValueError as error:
        st.info(literal(str(error)))
        return None


def results(comparison: Comparison, current: str) -> None:
    """`current` is the model that the class uses."""
    if comparison.trials:
        st.info(wording.advice(comparison, current))
    bullets(comparison.sentences, "comparison")
    if not comparison.trials:
        return
    table = comparison.table
    download_csv("Download the figures", table.reset_index, "comparison.csv")
    if table["later RMSE"].notna().any():
        st.subheader("Later marks on each concept", anchor=False)
        st.caption(
            "This judges the number on the heatmap, so choose a model by it. Point at a column’s "
            "title to see what it means."
        )
        later = table[list(ON_LATER_MARKS)].rename(index=title)
        baseline = table[["additive RMSE", "additive order"]].iloc[0].to_numpy()
        later.loc[BASELINE, ["later RMSE", "later order"]] = baseline
        _figures(later.round(6).sort_values("later RMSE", kind="stable"), ON_LATER_MARKS)
    st.subheader("The very next answer", anchor=False)
    st.caption("The figures of the research literature. They do not judge mastery itself.")
    _figures(table[list(ON_NEXT_ANSWER)].rename(index=title), ON_NEXT_ANSWER)
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("Calibration. On the diagonal, a model’s 70% really is 70%.")
        chart(models.calibration(comparison), "Actual against expected scores, for each model.")
    with right:
        st.caption("ROC curves. Higher is better at telling right answers from wrong ones.")
        chart(models.roc_curves(comparison), "Each model's ROC curve.")
    st.caption(
        "AUC, with its 95% interval. A difference can be clear though two intervals overlap."
    )
    chart(models.dots(table, "AUC"), "Each model's AUC with its interval.")


def _figures(table: pd.DataFrame, meanings: dict[str, str]) -> None:
    columns = {
        name: st.column_config.NumberColumn(format="%.3f", help=meaning)
        for name, meaning in meanings.items()
    }
    st.dataframe(table, column_config=columns, placeholder="–", height="content", width="content")


def explainability(view: ClassView, comparison: Comparison) -> None:
    st.subheader("Accuracy against explainability", anchor=False)
    trials = {title(model): trial for model, trial in comparison.trials.items()}
    with st.container(horizontal=True):
        method = st.selectbox("Explained by", METHODS, format_func=str.upper, width=130)
        networks = [model for model in comparison.trials if TRACERS[model].neural]
        penalties = []
        if networks:
            penalties = st.multiselect(
                "Also train each network with",
                PENALTIES,
                format_func=PENALTIES.__getitem__,
                placeholder="No penalty",
                help=ABOUT_PENALTIES,
            )
    trials |= _penalised(view, networks, penalties)
    with working("Explaining a few estimates with each model…") as progress:
        figures = view.analysis.explainability(trials, comparison.split.table, progress)
    errors = pd.Series({name: trial.figures["RMSE"] for name, trial in trials.items()})
    quality: pd.DataFrame = figures.xs(method, level="method")
    axes = {
        "fidelity": "How far the bars miss the model, in points",
        "stability": "How far one changed mark moves the bars, in points",
    }
    for column, (name, axis) in zip(st.columns(2, gap="large"), axes.items(), strict=True):
        with column:
            st.caption(f"Error against {name}. The bottom left is best.")
            figure = models.error_against(errors, quality[name], axis)
            chart(figure, f"Each model's error against the {name} of its explanations.")


def _penalised(view: ClassView, networks: list[str], penalties: list[str]) -> dict[str, Trial]:
    """A trial of each network with each penalty, by the name to show."""
    needs, found = tuple(prerequisites(view.classroom.records).items()), {}
    contest = (st.session_state["compared"][2], view.criteria.standard)
    for penalty in penalties:
        try:
            for model in networks:
                name = f"{title(model)} + {PENALTIES[penalty]}"
                with working(f"Training {name}…") as progress:
                    found[name] = view.analysis.penalised(model, penalty, needs, contest, progress)
        except ValueError as error:
            st.info(str(error).replace(penalty, f"Training with {PENALTIES[penalty]}"))
    return found
