"""The forms of the Curriculum page."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from dashboard import identity, session
from dashboard.components.course import save_course
from dashboard.drafts import Draft, draft_of, form_key
from dashboard.widgets import download_csv, literal
from kt_core.gradebooks import GradebookError
from kt_core.gradebooks.sheets import SUFFIXES, File
from kt_core.school.curriculum import Concept, Revision, curriculum_of
from kt_core.school.curriculum_files import curriculum_table, import_curriculum, read_curriculum
from kt_core.school.edits import concepts_of, reordered, revise_curriculum
from kt_core.school.tables import Records
from kt_core.wording import count

TEXTS = ["topic", "name", "prerequisites"]
COLUMNS = {
    "saved": None,
    "order": st.column_config.NumberColumn(
        "Order", min_value=1, step=1, width=60, help="Type a place to move the concept there."
    ),
    "topic": st.column_config.TextColumn("Topic"),
    "name": st.column_config.TextColumn("Concept"),
    "prerequisites": st.column_config.TextColumn(
        "Prerequisites", width="large", help="Concepts to learn first, with semicolons between."
    ),
    "questions": st.column_config.NumberColumn("Questions", disabled=True, width=80),
}


def table(records: Records) -> None:
    draft = draft_of("curriculum", _rows(records))
    with st.form(f"{draft.key} form", border=False):
        edited = st.data_editor(
            draft.start,
            column_config=COLUMNS,
            num_rows="dynamic",
            hide_index=True,
            placeholder="",
            key=draft.key,
        )
        saving = st.form_submit_button("Save the curriculum", type="primary")
    if saving:
        tidied = edited[TEXTS].fillna("").map(lambda cell: " ".join(cell.split()))
        typed = edited.assign(**tidied, saved=edited["saved"].fillna(""))
        save_course(
            "change of curriculum",
            lambda now: revise_curriculum(now, _revision(draft, typed, _rows(now))),
        )


def rename(records: Records) -> None:
    with (
        st.form("rename", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        draft = draft_of("old concepts", concepts_of(records))
        old = st.multiselect("These concepts", draft.start, placeholder="Choose", key=draft.key)
        new = st.text_input("become", key=form_key("new concept"))
        saving = st.form_submit_button("Rename")
    if saving:
        course = session.opened()[0].course
        session.attempt(
            "renaming of concepts", lambda: identity.school().rename_concepts(course, old, new)
        )


def exchange(records: Records) -> None:
    download_csv("Export the curriculum", lambda: curriculum_table(records), "curriculum.csv")
    upload = st.file_uploader(
        "A file with the columns Topic, Concept and Prerequisites",
        type=list(SUFFIXES),
        key=form_key("curriculum file"),
    )
    if not upload:
        return
    try:
        given = read_curriculum(File.of(upload.getvalue()))
        after = import_curriculum(records, given)
    except (GradebookError, ValueError) as error:
        st.error(literal(str(error)))
        return
    before, rows = set(curriculum_of(records)), curriculum_of(after)
    new = len(rows) - len(before)
    st.write(
        f"It adds {count(new, 'concept')} and changes {len(set(rows) - before) - new:,}. Concepts "
        "that are not in the file stay, at the end. This is how the curriculum will be:"
    )
    st.dataframe(curriculum_table(after), hide_index=True, height=250)
    if st.button("Import the curriculum", type="primary"):
        save_course("import of a curriculum", lambda now: import_curriculum(now, given))


def _rows(records: Records) -> pd.DataFrame:
    """The table to edit. The hidden column `saved` tells a renamed concept from a new one."""
    cells = [(c.topic, c.name, "; ".join(c.prerequisites)) for c in curriculum_of(records)]
    rows = pd.DataFrame(cells, columns=TEXTS, dtype="str")
    tested = records.questions["concepts"].str.split(";").explode().value_counts()
    questions = tested.reindex(rows["name"], fill_value=0).to_numpy(float)
    return rows.assign(saved=rows["name"], order=rows.index + 1.0, questions=questions)[
        list(COLUMNS)
    ]


def _revision(draft: Draft[pd.DataFrame], typed: pd.DataFrame, saved: pd.DataFrame) -> Revision:
    """What is `saved` now, with the cells that this tab has changed and the rows it has added."""
    start = _fields(draft.start)
    deleted = {(name, "name"): "" for name in draft.start["saved"]}
    own = draft.changes(start, deleted | _fields(typed), _fields(saved), _describe)
    cells = _fields(saved) | own
    kept = [name for name in saved["saved"] if cells[name, "name"]]
    rows: dict[str | int, Concept] = {
        name: _concept(cells[name, column] for column in TEXTS) for name in kept
    }
    places: dict[str | int, float] = {}
    before = draft.start.set_index("saved")["order"]
    for number, row in enumerate(typed.itertuples()):
        if not row.saved and (row.topic or row.name or row.prerequisites):
            rows[number] = _concept([row.topic, row.name, row.prerequisites])
        if pd.notna(row.order) and row.order != before.get(row.saved):
            places[row.saved or number] = row.order
    order = reordered(list(rows), {key: at for key, at in places.items() if key in rows})
    renames = {name: rows[name].name for name in kept if rows[name].name != name}
    return Revision([rows[key] for key in order], renames)


def _fields(rows: pd.DataFrame) -> dict[tuple[str, str], str]:
    return rows[rows["saved"] != ""].set_index("saved")[TEXTS].stack().to_dict()


def _concept(cells: Iterable[str]) -> Concept:
    topic, name, prerequisites = cells
    return Concept(name, topic, tuple(prerequisites.split(";")))


def _describe(field: tuple[str, str], value: str) -> str:
    concept, column = field
    return f"“{value}” as the {column} of {concept}"
