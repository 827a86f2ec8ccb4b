"""The forms of the Tags page."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.widgets import download_csv, literal
from kt_core.gradebooks import GradebookError
from kt_core.gradebooks.sheets import File
from kt_core.records.edits import concepts_of, rename_concepts, set_excluded, set_tags
from kt_core.records.tables import Records
from kt_core.records.tag_files import read_tags, tag_table
from kt_core.wording import count


def table(records: Records, suggested: pd.DataFrame, key: str) -> None:
    questions = records.questions
    shown = pd.DataFrame(
        {
            "Pick": False,
            "Assessment": questions["assessment"].mask(
                questions["assessment"] == records.items, ""
            ),
            "Question": records.items,
            "Concepts": suggested["concepts"]
            .reindex(questions.index)
            .fillna(questions["concepts"]),
            "Suggested because": suggested["reason"].reindex(questions.index, fill_value=""),
            "Exclude": questions["excluded"],
        }
    )
    shown = shown.drop(
        columns=[c for c in ("Assessment", "Suggested because") if (shown[c] == "").all()]
    )
    with st.form(key, border=False):
        edited = st.data_editor(
            shown,
            column_config={
                "Pick": st.column_config.CheckboxColumn(width=55),
                "Concepts": st.column_config.TextColumn(width="large"),
                "Exclude": st.column_config.CheckboxColumn(
                    width=80, help="Leave a faulty question out of every estimate."
                ),
            },
            disabled=["Assessment", "Question", "Suggested because"],
            hide_index=True,
            placeholder="",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            concepts = st.multiselect(
                "Give the picked questions these concepts",
                concepts_of(records),
                accept_new_options=True,
                placeholder="Choose or type",
            )
            titles = st.multiselect(
                "and also all of these assessments", filter(None, records.assessments["title"])
            )
            saving = st.form_submit_button("Save tags", type="primary")
    if not saving:
        return
    picked = edited["Pick"] | questions["assessment"].isin(titles)
    if bool(concepts) != picked.any():
        st.error("To tag several questions at once, choose both the questions and the concepts.")
        return
    tags = edited["Concepts"].fillna("").mask(picked, ";".join(concepts))
    # Clearing a suggestion is a decision too, so that it is not made again.
    tags = tags[(tags != questions["concepts"]) | tags.index.isin(suggested.index)].to_dict()
    excluded = edited.index[edited["Exclude"]]
    session.save("change of tags", lambda now: set_excluded(set_tags(now, tags), excluded))


def rename(records: Records) -> None:
    with (
        st.form("rename", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        old = st.multiselect("These concepts", concepts_of(records))
        new = st.text_input("become")
        saving = st.form_submit_button("Rename")
    if saving and old:
        session.save("renaming of concepts", lambda now: rename_concepts(now, old, new))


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
