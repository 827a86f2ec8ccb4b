"""The Simulator page's settings, and its figures."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard.charts import models, trends
from dashboard.charts.heatmap import shares_grid
from dashboard.widgets import bullets, chart
from kt_core.data.memo import memoized
from kt_core.evaluation import Comparison
from kt_core.evaluation.replication import Replication
from kt_core.insights.trends import Axis
from kt_core.tracers.fq_ada.simulation import Simulation
from kt_core.tracers.knowing import MASTERED

SHOWN_LEARNERS = 15
SETTINGS = {
    "learners": ("Learners", 10, 2000, 10),
    "concepts": ("Concepts", 1, 20, 1),
    "answers": ("Answers each", 5, 200, 5),
    "learning": ("Learning, η", 0.0, 1.0, 0.05),
    "forgetting": ("Forgetting, ρ", 0.0, 1.0, 0.05),
    "slip": ("Slip", 0.0, 0.5, 0.05),
    "guess": ("Guess", 0.0, 0.5, 0.05),
    "steepness": ("Steepness, α", 0.0, 20.0, 0.5),
    "gamma": ("Boost, γ", 0.0, 2.0, 0.1),
}
"""Each setting's label, least and greatest values, and step."""


def settings() -> Simulation:
    paper = Simulation()
    with (
        st.form("simulation", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        chosen = {
            name: st.number_input(
                label, least, most, getattr(paper, name), step, key=name, width=90
            )
            for name, (label, least, most, step) in SETTINGS.items()
        }
        st.form_submit_button("Simulate", type="primary")
    return Simulation(**chosen)


@memoized(2)
def replication(chosen: Simulation) -> Replication:
    return Replication(chosen)


def learning(run: Replication) -> None:
    _pairs(_learning(run))


@memoized(2)
def _learning(run: Replication) -> dict[str, go.Figure]:
    trend, along = run.trend, Axis.ATTEMPT
    curve = trend.mastery.assign(low=float("nan"))
    names = pd.Series(run.final.index, run.final.index)
    width = 100 * (trend.mastery["high"] - trend.mastery["mean"]).max()
    band = f"Mean mastery with its 95% confidence band, which is within ±{width:.1f} points."
    grid = f"Mastery of each concept at the end, for up to {SHOWN_LEARNERS} learners."
    paths = f"The paths of up to {trends.MOST_LINES} learners."
    return {
        "Mean mastery, over learners and concepts.": trends.score_rate(curve, along, "Mastery"),
        band: trends.score_rate(trend.mastery, along, "Mastery"),
        "The share of answers that were right.": trends.score_rate(trend.scores, along),
        "Each learner’s mean mastery at the end.": trends.histogram(run.final.mean(axis=1)),
        paths: trends.spaghetti(trend, along, names, [], MASTERED),
        grid: shares_grid(run.final, SHOWN_LEARNERS),
        "Mean mastery for five values of γ.": models.sensitivity(run.sensitivity),
    }


def prediction(run: Replication, comparison: Comparison) -> None:
    """`comparison` is the run's own."""
    sentences, figures = _prediction(run, tuple(comparison.trials), comparison)
    bullets(sentences, "prediction")
    _pairs(figures)


@memoized(2, ignoring=["comparison"])
def _prediction(
    run: Replication, fitted: tuple[str, ...], comparison: Comparison
) -> tuple[list[str], dict[str, go.Figure]]:
    if not fitted:
        return comparison.sentences, {}
    return comparison.sentences, {
        "The share of answers called correctly.": models.dots(comparison.table, "accuracy"),
        "AUC, with its 95% interval.": models.dots(comparison.table, "AUC"),
        "ROC curves.": models.roc_curves(comparison),
    }


def _pairs(figures: dict[str, go.Figure]) -> None:
    for number, (caption, figure) in enumerate(figures.items()):
        if number % 2 == 0:
            columns = st.columns(2, gap="large")
        with columns[number % 2]:
            st.caption(caption)
            chart(figure, caption)
