"""The pieces of the Topic page. Its subject is Overall, a concept, or a topic under its label."""

from collections.abc import Sequence

import streamlit as st

from dashboard import session
from dashboard.charts import trends
from dashboard.charts.explanation import beeswarm
from dashboard.components import subjects
from dashboard.views.class_view import ClassView
from dashboard.views.topics import TopicsView, topics_view
from dashboard.widgets import chart, literal, working
from dashboard.wording import explanations
from dashboard.wording import topics as words
from kt_core.data.answers import OVERALL
from kt_core.insights.concepts import ConceptPair, concept_pairs, learning_curve
from kt_core.insights.ranking import weak_on
from kt_core.insights.topics import by_topic
from kt_core.insights.trends import Axis, Trend
from kt_core.wording import count, listing


def neighbours(topics: TopicsView, subject: str) -> None:
    """A button for each subject one step down, or for a concept's topic."""
    if topic := topics.topic_of.get(subject):
        subjects.button(topic.label, f"All of {literal(topic.name)}", upward=True)
        return
    inside = topics.topics if subject == OVERALL else topics.concepts_in(subject)
    if not (names := [name for name in inside if name != subject]):
        return
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.text("Class average:")
        for name in names:
            result = words.class_result(topics.summary.loc[name], topics.scale)
            subjects.button(name, f"{literal(name)} :gray[{result}]")


def paths(view: ClassView, subject: str, trend: Trend, axis: Axis, highlighted: list[str]) -> None:
    """The spaghetti plot, and whom it leaves out."""
    if absent := [view.names[s] for s in highlighted if s not in trend.paths]:
        st.text(f"No marks on this, and so no line to highlight: {listing(absent)}.")
    if trend.paths.shape[1] > trends.MOST_LINES:
        st.caption(
            "The grey lines are a sample of the students. The class means rest on "
            f"{trend.paths.shape[1]:,} of the {len(view.names):,}."
        )
    standard = view.criteria.standard
    figure = view.kept(
        (paths, subject, axis, *highlighted),
        lambda: trends.spaghetti(trend, axis, view.names, highlighted, standard, view.scale),
    )
    chart(figure, "Each student's mastery over time, with the class mean.")


def spread(view: ClassView, subject: str) -> None:
    judged = topics_view(view).judged
    st.caption("Where the students with marks on it stand now.")
    figure = view.kept(
        (spread, subject),
        lambda: trends.distribution(
            judged[judged["concept"] == subject], view.criteria.standard, view.scale
        ),
    )
    chart(figure, "The number of students at each level of mastery.")


def class_reasons(view: ClassView, subject: str) -> None:
    """Which pieces of work account for the weak verdicts. It runs the model for each student."""
    topics = topics_view(view)
    if not (weak := view.kept(weak_on, lambda: weak_on(topics.judged)).get(subject)):
        st.text("The model finds nobody weak on this.")
        return
    with working("Explaining each weak verdict…") as progress:
        topic, standard = topics.topics.get(subject), view.criteria.standard
        found = view.analysis.class_reasons(topic or subject, weak, standard, progress)
    said = explanations.class_reasons(found, view.scale)
    st.text(" ".join([f"The model finds {count(len(weak), 'student')} weak.", *said]))
    st.caption(
        "Each dot is a student, placed by how far that work moves their estimate (SHAP). Click one "
        "to see their marks."
    )
    clicked = chart(
        beeswarm(explanations.class_table(found), view.names, view.scale),
        "How far each piece of work moves each weak student's estimate.",
        key="beeswarm",
        on_select="rerun",
        selection_mode="points",
    )
    for point in clicked["selection"]["points"]:
        session.show(subject, found.contributions.index[point["customdata"]])


def practice(view: ClassView, subject: str, trend: Trend, axis: Axis) -> None:
    """The scores themselves, the learning curve, and the concepts that go with this one."""
    topics, responses = topics_view(view), view.responses
    left, right = st.columns(2, gap="large")
    with left:
        st.text("The scores themselves, with partial credit. Harder questions pull them down.")
        chart(
            trends.score_rate(trend.scores, axis, scale=view.scale),
            "The class's mean score over time.",
        )
    with right:
        tagged = responses.found(by_topic) if subject in topics.topics else responses
        if curve := tagged.found(learning_curve, subject):
            st.text(words.learning(curve, view.scale))
            chart(
                trends.score_rate(curve.scores, Axis.ATTEMPT, scale=view.scale),
                "The mean score at each attempt.",
            )
        else:
            st.text("A learning curve takes at least eight students with four answers each.")
    st.text(words.goes_with(_pairs(view, topics.concepts_in(subject))))


def _pairs(view: ClassView, concepts: Sequence[str]) -> list[ConceptPair]:
    pairs = view.responses.found(concept_pairs)
    return [p for p in pairs if not {OVERALL, p.concept, p.other}.isdisjoint(concepts)]
