"""A question as a teacher reads it: its text, how the class did, and who chose each option."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.components.keys import key_chooser
from dashboard.components.maths import with_maths
from dashboard.views.class_view import ClassView
from dashboard.widgets import literal, paged
from dashboard.wording.assessments import chose, question_marks, question_name
from kt_core.insights.questions import QuestionResult
from kt_core.insights.wrong_answers import MultipleChoice, multiple_choice
from kt_core.wording import count

SHOWN, PER_PAGE = 3, 24


def hardest(view: ClassView, questions: Sequence[QuestionResult], *, linked: bool) -> None:
    """The first few questions side by side, with the rest one click away.

    If `linked`, each leads to its paper on the Assessments page.
    """
    _cards(view, questions[:SHOWN], linked)
    if rest := questions[SHOWN:]:
        more = st.expander(
            count(len(rest), "other question"), key="more questions", on_change="rerun"
        )
        if more.open:
            with more:
                _cards(view, paged(rest, PER_PAGE, "Other questions"), linked)


def statistics(stats: pd.DataFrame) -> None:
    """Rows of `question_stats`, folded away."""
    with st.expander("Technical figures"):
        st.caption(
            "Facility is the mean score. Discrimination, from −1 to 1, is how well a question goes "
            "with students’ other work."
        )
        st.dataframe(
            stats[["label", "concepts", "students", "facility", "discrimination", "suspect"]]
            .round(2)
            .rename(columns={"label": "question", "suspect": "check the key"}),
            column_config={"facility": st.column_config.NumberColumn(format="percent")},
            hide_index=True,
            placeholder="–",
        )


def question_text(view: ClassView, question: QuestionResult) -> str:
    """Its wording, or "" if the course has none."""
    records = view.classroom.records
    return "".join(records.questions["text"][records.items == question.item]).strip()


def _cards(view: ClassView, questions: Sequence[QuestionResult], linked: bool) -> None:
    for first in range(0, len(questions), SHOWN):
        row = questions[first : first + SHOWN]
        for column, question in zip(st.columns(SHOWN, gap="xsmall"), row, strict=False):
            with column.container(border=True, height="stretch", gap="xxsmall"):
                _card(view, question, linked)


def _card(view: ClassView, question: QuestionResult, linked: bool) -> None:
    text = question_text(view, question)
    name = question.occasion if text and question.label == text else question_name(question)
    st.markdown(f"**{with_maths(text) if text else literal(name.strip())}\u2060**")
    about = [name] * bool(text) + [", ".join(question.concepts)] * bool(question.concepts)
    if about:
        st.caption(literal(" · ".join(about)))
    st.text(question_marks(question, view.scale))
    if question.doubt:
        st.markdown(":orange[:material/warning: Its answer key may be wrong.]")
    if options := view.responses.found(multiple_choice).get((question.occasion, question.item)):
        _options(view, options)
    if linked:
        if st.button(
            "Open the paper ›", type="tertiary", key=f"{question.occasion} {question.item}"
        ):
            session.go("assessments", occasion=question.occasion)
    elif options:
        key_chooser(view, options)


def _options(view: ClassView, question: MultipleChoice) -> None:
    """Each option opens on the names of those who chose it."""
    for option in question.options:
        words = (
            f"{'✓' if option.right else '✗'} {chose(option, question)} {with_maths(option.text)}"
        )
        shared = option == question.shared_wrong
        with st.expander(f"**{words}\u2060**" if shared else words, shared):
            st.text(" · ".join(view.names[view.names.index.isin(option.students)]))
