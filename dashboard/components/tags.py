"""The forms of the Tags page."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.components.maths import with_maths
from dashboard.drafts import draft_of
from dashboard.views.class_view import ClassView
from dashboard.widgets import download_csv, literal, paged
from kt_core.gradebooks import GradebookError
from kt_core.gradebooks.sheets import File
from kt_core.school.edits import concepts_of, set_excluded, set_tags
from kt_core.school.tables import Records
from kt_core.school.tag_files import read_tags, tag_table
from kt_core.school.tagging import Shortlist
from kt_core.wording import count

MOST_OFFERED = 20


class Field(NamedTuple):
    """A cell of the table. The label is there because an undo frees a question's id for another."""

    question: int
    label: str
    column: str


def offer(view: ClassView) -> None:
    """A link to the Tags page, if the class has no tags or some are suggested."""
    if ready := len(view.classroom.suggested_tags):
        navigation.link("tags", f"Tag the questions: {ready:,} suggested")
    elif not view.responses.tagged:
        navigation.link("tags", "Tag the questions to see each concept")


def table(records: Records, suggested: pd.DataFrame) -> None:
    draft = draft_of("tags", (records, suggested))
    records, suggested = draft.start
    # What is still to be tagged comes first, so that no suggestion is saved unseen.
    questions = records.questions
    questions = questions.iloc[
        ((questions["concepts"] != "") | questions["own_tags"]).argsort(kind="stable")
    ]
    with st.form(f"{draft.key} form", border=False):
        edited = st.data_editor(
            _rows(records, questions, suggested),
            column_config={
                "Pick": st.column_config.CheckboxColumn(width=55),
                "Concepts": st.column_config.TextColumn(width=300),
                "Text": st.column_config.TextColumn(width="medium"),
                "Exclude": st.column_config.CheckboxColumn(
                    width=80, help="Leave a faulty question out of every estimate."
                ),
            },
            disabled=["Assessment", "Question", "Text", "Suggested because"],
            hide_index=True,
            placeholder="",
            key=draft.key,
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            concepts = st.multiselect(
                "Give the picked questions these concepts",
                concepts_of(records),
                accept_new_options=True,
                placeholder="Choose or type",
            )
            titles = st.multiselect(
                "and also every question in",
                filter(None, questions["assessment"].unique()),
                placeholder="Choose assessments",
            )
            saving = st.form_submit_button("Save tags", type="primary")
    if not saving:
        return
    picked = edited["Pick"] | questions["assessment"].isin(titles)
    if bool(concepts) != picked.any():
        st.error("To tag several questions at once, choose both the questions and the concepts.")
        return
    tags = edited["Concepts"].fillna("").mask(picked, ";".join(concepts))
    start = _fields(questions)
    cleared = tags.index[tags.index.isin(suggested.index) & (tags == "")]
    typed = _fields(questions.assign(concepts=tags, excluded=edited["Exclude"]))

    def edit(now: Records) -> Records:
        own = draft.changes(start, typed, _fields(now.questions), partial(_describe, records))
        new_tags, excluded = _left_untagged(now, cleared), now.questions["excluded"].to_dict()
        for field, value in own.items():
            (new_tags if field.column == "concepts" else excluded)[field.question] = value
        return set_excluded(set_tags(now, new_tags), [at for at, out in excluded.items() if out])

    session.save("change of tags", edit)


def choose(records: Records, listed: dict[int, Shortlist]) -> None:
    draft = draft_of("choices", (records, listed))
    records, listed = draft.start
    if not listed:
        st.info(
            "Once the course has concepts, each untagged question that has text is offered the "
            "three likeliest here."
        )
        return
    st.caption("Choices come from each question’s wording. They get better as you tag more.")
    concepts = concepts_of(records)
    offered, picked = paged(list(listed.items()), MOST_OFFERED, "Questions"), {}
    with st.form(f"{draft.key} form", border=False):
        for question, offer in offered:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                likely = st.pills(
                    with_maths(offer.text),
                    offer.concepts,
                    selection_mode="multi",
                    default=list(offer.concepts[: offer.confident]),
                    format_func=literal,
                    key=f"{draft.key} {question}",
                    width="stretch",
                )
                other = st.selectbox(
                    "Another concept",
                    [concept for concept in concepts if concept not in offer.concepts],
                    None,
                    key=f"{draft.key} {question} other",
                    placeholder="Or another concept",
                    label_visibility="collapsed",
                    width=280,
                )
            picked[question] = [*likely, other] if other else likely
        saving = st.form_submit_button("Save these choices", type="primary", key=draft.key)
    if not saving:
        return
    questions = records.questions
    tags = pd.Series({at: ";".join(names) for at, names in picked.items()}, dtype="str")
    typed = _fields(questions.loc[tags.index].assign(concepts=tags))

    def edit(now: Records) -> Records:
        describe = partial(_describe, records)
        own = draft.changes(_fields(questions), typed, _fields(now.questions), describe)
        cleared = [at for at, names in picked.items() if listed[at].confident and not names]
        chosen = {field.question: value for field, value in own.items()}
        return set_tags(now, _left_untagged(now, cleared) | chosen)

    session.save("change of tags", edit)


def exchange(records: Records) -> None:
    download_csv("Export the tags", lambda: tag_table(records), "tags.csv")
    upload = st.file_uploader("A file with the columns Question and Concepts", type=["csv", "xlsx"])
    if not upload:
        return
    try:
        tags, unmatched = read_tags(records, File.of(upload.getvalue()))
    except GradebookError as error:
        st.error(literal(str(error)))
        return
    st.write(
        f"It tags {count(len(tags), 'question')}. Rows that fit no question here: {unmatched}."
    )
    if st.button("Import the tags", disabled=not tags):
        session.save("import of tags", lambda now: set_tags(now, tags))


def _rows(records: Records, questions: pd.DataFrame, suggested: pd.DataFrame) -> pd.DataFrame:
    """The table to edit, with suggestions filled in. Empty columns are left out."""
    items = records.items[questions.index]
    within = [
        item.removeprefix(f"{title} ")
        for item, title in zip(items, questions["assessment"], strict=True)
    ]
    shown = pd.DataFrame(
        {
            "Pick": False,
            "Assessment": questions["assessment"].mask(questions["assessment"] == items, ""),
            "Question": within,
            "Text": questions["text"].mask(questions["text"] == questions["label"], ""),
            "Concepts": suggested["concepts"]
            .reindex(questions.index)
            .fillna(questions["concepts"]),
            "Suggested because": suggested["reason"].reindex(questions.index, fill_value=""),
            "Exclude": questions["excluded"],
        }
    )
    return shown.drop(
        columns=[c for c in ("Assessment", "Text", "Suggested because") if (shown[c] == "").all()]
    )


def _left_untagged(records: Records, cleared: Iterable[int]) -> dict[int, str]:
    """Clearing a suggestion is a decision too, so that it is not made again."""
    untagged = records.questions.index[records.questions["concepts"] == ""]
    return dict.fromkeys(untagged.intersection(list(cleared)), "")


def _describe(records: Records, field: Field, value: str | bool) -> str:
    said = {True: "excluded", False: "not excluded", "": "untagged"}.get(value, f"“{value}”")
    return f"{records.items[field.question]} as {said}"


def _fields(questions: pd.DataFrame) -> dict[Field, str | bool]:
    return {
        Field(at, label, column): value
        for column in ("concepts", "excluded")
        for at, label, value in questions[["label", column]].itertuples()
    }
