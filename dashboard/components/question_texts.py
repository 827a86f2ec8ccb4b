"""The form in which questions get their text, answer and link."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.components.maths import with_maths
from dashboard.drafts import draft_of
from dashboard.widgets import literal
from dashboard.wording.classes import question_name
from kt_core.school.question_texts import LONGEST, set_question_texts
from kt_core.school.tables import Records

COLUMNS = {
    "item": st.column_config.TextColumn("Question", disabled=True),
    "text": st.column_config.TextColumn("Text", width="large"),
    "answer": st.column_config.TextColumn("Answer"),
    "link": st.column_config.TextColumn("Link"),
}
MOST_PREVIEWS = 10


def table(records: Records) -> None:
    st.caption(
        r"Starters show this text. Put maths between dollar signs, as in `$\frac{3}{4}$`. "
        "Changing an answer changes no marks."
    )
    draft = draft_of("question texts", records)
    start = draft.start.questions
    start = start.assign(
        item=list(map(question_name, draft.start.items, start["assessment"], strict=True))
    )
    start = start[draft.start.originals == start.index]
    edited = st.data_editor(
        start[list(COLUMNS)], column_config=COLUMNS, hide_index=True, placeholder="", key=draft.key
    )
    typed = start.assign(**edited.fillna(""))

    def edit(now: Records) -> Records:
        before, after, saved = map(_fields, (start, typed, now.questions))
        own = draft.changes(
            before, after, saved, lambda at, value: f"“{value}” for {start['item'][at[0]]}"
        )
        return set_question_texts(now, {(at, column): v for (at, _, column), v in own.items()})

    if st.button("Save texts", type="primary", key=f"{draft.key} save"):
        session.save("change of question texts", edit)
    changed = typed[(typed[["text", "answer"]] != start[["text", "answer"]]).any(axis=1)]
    for row in changed.head(MOST_PREVIEWS).itertuples():
        with st.container(border=True, gap="xsmall"):
            st.caption(literal(f"Preview of {row.item}"))
            st.markdown(with_maths(row.text))
            if row.answer:
                st.markdown(f"Answer: {with_maths(row.answer)}")


def _fields(questions: pd.DataFrame) -> dict[tuple[int, str, str], str]:
    return {
        (at, label, column): value
        for column in LONGEST
        for at, label, value in questions[["label", column]].itertuples()
    }
