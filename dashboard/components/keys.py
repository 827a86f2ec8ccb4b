"""Answer keys in doubt, and what to do about each: change it, exclude the question, or keep it."""

from functools import partial

import streamlit as st

from dashboard import identity, session
from dashboard.components.maths import with_maths
from dashboard.views.class_view import ClassView
from dashboard.wording.assessments import key_doubt, question_name, remarking
from kt_core.insights.questions import QuestionResult, question_results, suspects
from kt_core.insights.wrong_answers import MultipleChoice, multiple_choice
from kt_core.school.edits import set_excluded
from kt_core.school.keys import change_key, classes_that_sat, confirm_key, marked_by_another_key
from kt_core.school.tables import Records
from kt_core.wording import count

SHOWN, MOST_FOLDED = 2, 30


def flagged(view: ClassView, shown: int = SHOWN) -> None:
    """The suspect keys of every paper, the latest first, and any marks that await remarking."""
    _awaiting_remark(view)
    found = view.kept(suspects, lambda: question_results(suspects(view.analysis.questions)))
    if not found:
        return
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**:material/warning: Check {count(len(found), 'answer key')}**")
        for question in found[:shown]:
            _suspect(view, question)
        if rest := found[shown:]:
            with st.expander(f"{len(rest):,} more"):
                for question in rest[:MOST_FOLDED]:
                    _suspect(view, question)
                if len(rest) > MOST_FOLDED:
                    st.caption(f"These are the latest {MOST_FOLDED}.")


def key_chooser(view: ClassView, options: MultipleChoice) -> None:
    """Lets the teacher make any chosen option the key."""
    if view.disguised:
        return
    key, question = f"key {options.occasion} {options.item}", _id_of(view, options.item)
    chooser = st.popover("Change the key", type="tertiary", key=key, on_change="rerun")
    if chooser.open:
        with chooser:
            texts = [option.text for option in sorted(options.options, key=lambda o: o.right)]
            option = st.selectbox("The right option", texts, key=f"{key} option")
            st.text(_reach(view, question))
            if st.button("Remark", type="primary", key=f"{key} remark"):
                _remark(view, question, option)


def _suspect(view: ClassView, result: QuestionResult) -> None:
    options = view.responses.found(multiple_choice).get((result.occasion, result.item))
    question = _id_of(view, result.item)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        words = f"{question_name(result)}: {key_doubt(result, options)}"
        st.markdown(with_maths(words), width="content")
        if view.disguised:
            return
        if likely := options and options.likely_key:
            offer = f"Change the key to {with_maths(likely.text)} and remark"
            if st.button(offer, icon=":material/key:", key=f"remark {question}"):
                _remark(view, question, likely.text)
        advice = "Leave it out of every estimate. Its marks are kept, and Tags can bring it back."
        if st.button("Exclude it", key=f"exclude {question}", help=advice, icon=":material/block:"):
            session.save("exclusion of a question", partial(_without, question))
        advice = "Keep the marks as they are, and stop asking."
        if st.button("The key is right", key=f"confirm {question}", help=advice):
            session.save("check of an answer key", lambda old: confirm_key(old, question))
        if likely:
            st.text(_reach(view, question), width="stretch")


def _awaiting_remark(view: ClassView) -> None:
    if view.disguised:
        return
    records = view.classroom.records
    waiting = view.kept(marked_by_another_key, lambda: marked_by_another_key(records))
    for question, marks in waiting[:MOST_FOLDED].items():
        answer = records.questions["answer"][question]
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            words = (
                f"{records.items[question]}: the course’s key is {answer}, but this class has "
                f"{count(marks, 'mark')} from another key."
            )
            st.markdown(with_maths(words), width="stretch")
            if st.button("Remark", type="primary", key=f"remark again {question}"):
                _remark(view, question, answer)


def _remark(view: ClassView, question: int, option: str) -> None:
    edit = partial(change_key, question=question, option=option)
    course, school = session.opened()[0].course, identity.school()
    session.attempt(
        f"the key. {_reach(view, question).removesuffix('.')}",
        lambda: school.change_course(course, "change of an answer key", edit),
    )


def _reach(view: ClassView, question: int) -> str:
    """Which of the classes that sat a question this user can remark, in words."""
    records, mine = view.classroom.records, [info.id for info in identity.school().classes()]
    sat = records.class_names[classes_that_sat(records, question) or list(records.opened)]
    blank = records.marks["response"][records.marks["question"] == question] == ""
    own = sat.index.isin(mine)
    return remarking(sat[own].tolist(), sat[~own].tolist(), int(blank.sum()))


def _id_of(view: ClassView, item: str) -> int:
    items = view.classroom.records.items
    return int(items.index[items == item][0])


def _without(question: int, records: Records) -> Records:
    already = records.questions.index[records.questions["excluded"]]
    return set_excluded(records, [*already, question])
