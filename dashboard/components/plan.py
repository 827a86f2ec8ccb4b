"""The plan's actions on This week, each with its evidence and what can be done about it."""

from datetime import date
from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.components.maths import with_maths
from dashboard.components.questions import question_text
from dashboard.drafts import form_key
from dashboard.reports.handouts import handouts_html
from dashboard.reports.plan import plan_html
from dashboard.reports.tables import mastery_table, mastery_workbook
from dashboard.views.class_view import ClassView
from dashboard.views.week import Card, week_view
from dashboard.widgets import download, download_csv, literal, table_height
from dashboard.wording import plan as words
from dashboard.wording.assessments import question_name
from kt_core.insights.actions import Action, Step
from kt_core.insights.grouping import MOST
from kt_core.insights.plan import CHOSEN, Deferral
from kt_core.school.teaching import defer, log_reteach, without_deferral
from kt_core.wording import count, file_stem

MOST_QUESTIONS, MOST_NAMES = 5, 40
ICONS = {
    Step.RETEACH: "campaign",
    Step.GROUP: "groups",
    Step.CHECK: "help",
    Step.REVIEW: "campaign",
}


def downloads(view: ClassView) -> None:
    stem, printing = file_stem(view.title), {"icon": ":material/print:"}
    advice = "Open the file, and print it from your browser."
    download("Plan", partial(plan_html, view), f"{stem}-plan.html", help=advice, **printing)
    download("Slips", partial(handouts_html, view), f"{stem}-slips.html", help=advice, **printing)
    download("Excel", partial(mastery_workbook, view), f"{stem}-mastery.xlsx")
    download_csv("CSV", partial(mastery_table, view), f"{stem}-mastery.csv")


def chosen(view: ClassView) -> None:
    """The three actions, side by side."""
    plan = view.plan
    if not plan.actions:
        st.success(week_view(view).nothing_to_do)
    else:
        columns = st.columns(CHOSEN, gap="xsmall")
        for number, action in enumerate(plan.chosen):
            with columns[number]:
                _card(view, action, number)
    if plan.deferred:
        st.caption(f"{count(len(plan.deferred), 'action')} set aside, under The rest.")


def rest(view: ClassView) -> None:
    """The other actions as a list, beside the card of the one that is picked."""
    actions = [*view.plan.rest, *view.plan.deferred]
    if not actions:
        st.text("There is nothing else to do.")
        return
    st.text("In order of how much each would help. Pick one to see its evidence.")
    listed, picked = st.columns([2, 1], gap="xsmall")
    table = pd.DataFrame(
        {
            "Action": [
                words.title(action) + " (set aside)" * (action in view.plan.deferred)
                for action in actions
            ],
            "Why": [words.in_brief(action, view.scale) for action in actions],
        }
    )
    # The choice is a position, so it must not outlast the list.
    key = form_key(f"other actions {hash(tuple(table['Action']))}")
    choice = listed.dataframe(
        table,
        height=table_height(len(table), 13),
        hide_index=True,
        key=key,
        on_select="rerun",
        selection_mode="single-row-required",
    )
    with picked:
        _card(view, actions[next(iter(choice["selection"]["rows"]), 0)], CHOSEN)


def _card(view: ClassView, action: Action, place: int) -> None:
    card = week_view(view).card(action)
    height: Literal["stretch", "content"] = "stretch" if place < CHOSEN else "content"
    # A click on a page that another tab has outdated must not reach the action now in its place.
    key = f"{action.step} {action.concept}"
    with st.container(border=True, height=height, gap="xsmall", key=f"action-{place}"):
        label, icon = f":primary[**{literal(card.title)}**]", f":material/{ICONS[action.step]}:"
        if st.button(label, type="tertiary", icon=icon, key=f"open {key}"):
            if action.step == Step.REVIEW:
                session.go("assessments", occasion=action.occasion)
            session.go("topic", concept=action.concept)
        with st.container(height=height, gap="xsmall"):
            st.text(f"{card.who} {card.evidence}".strip())
            if card.wrong_answer:
                st.markdown(with_maths(card.wrong_answer))
            members = words.members(action, view.plan.groups_for(action), view.names, MOST)
            for line in filter(None, (card.order, *members)):
                st.text(line)
        with st.container(horizontal=True, gap="xsmall"):
            with (more := st.popover("Questions", key=f"questions {key}", on_change="rerun")):
                if more.open:
                    with st.container(gap="xxsmall", key=f"notices-questions-{place}"):
                        _questions(view, action, card, key)
            if view.latest and not view.disguised:
                _done_button(view, action, key)
                _deferral_button(view, action, key)


def _questions(view: ClassView, action: Action, card: Card, key: str) -> None:
    if view.responses.tagged and st.button("Make a starter on it", key=f"starter {key}"):
        session.go("starter", aim=action.concept)
    if not card.questions:
        st.text("No recent question was below the standard.")
    for question in card.questions[:MOST_QUESTIONS]:
        name = literal(question_name(question))
        label = f":primary[**{name}**] · {words.question_marks(question, view.scale)}"
        if st.button(label, type="tertiary", key=f"{key} {question.occasion} {question.item}"):
            session.go("assessments", occasion=question.occasion)
        text = question_text(view, question)
        if text and text != question.label:
            st.markdown(with_maths(text))
    st.text(f"Behind: {words.named(action.students, view.names, MOST_NAMES)}")


def _done_button(view: ClassView, action: Action, key: str) -> None:
    students = view.plan.audience(action) or view.names.index
    who = "everyone" if len(students) == len(view.names) else count(len(students), "student")
    advice = f"Logs that you retaught it today, to {who}. Later marks will show if it worked."
    # A check is done when its marks are in, and that must not be logged as a lesson.
    label = "Retaught" if action.step == Step.CHECK else "Done"
    if st.button(label, key=f"done {key}", help=advice):
        people = view.classroom.people[list(students)].tolist()
        after = view.responses.table["occasion"].cat.categories[-1]
        session.save(
            "reteach", lambda old: log_reteach(old, action.concept, people, date.today(), after)
        )


def _deferral_button(view: ClassView, action: Action, key: str) -> None:
    deferral = Deferral.of(action)
    if action in view.plan.deferred:
        if st.button("Bring back", key=f"bring back {key}"):
            session.save("return of an action", lambda old: without_deferral(old, deferral))
    elif st.button("Not now", key=f"not now {key}", help="Sets it aside until it has new marks."):
        session.save("setting an action aside", lambda old: defer(old, deferral, date.today()))
