"""From uploaded files to saved classes."""

from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from dashboard import identity, session
from dashboard.components.destination import ask_destination
from dashboard.components.preview import Form, ask_about, show_details, show_reading
from dashboard.components.reading import Reading, ask_and_read, cache_of, holds_only_tags
from dashboard.components.schedule import ask_schedule
from dashboard.views.uploads import UploadCache
from dashboard.widgets import literal
from dashboard.wording import uploads as wording
from kt_core.gradebooks.sheets import File
from kt_core.school.edits import set_schedule
from kt_core.school.importing import Import
from kt_core.school.uploading import Saved, Upload
from kt_core.wording import listing


class Stage(NamedTuple):
    """The upload after some of its files."""

    upload: Upload
    state: Hashable
    """Stands for the saved courses, and for all that has been said about these files."""
    readings: tuple[Reading, ...] = ()
    results: tuple[Import, ...] = ()


def import_files(uploads: list[UploadedFile]) -> None:
    school = identity.school()
    uploads, tags = _without_tags(uploads)
    cache = cache_of(uploads[0].file_id)
    versions = frozenset((one.store, one.id, one.course, one.version) for one in school.classes())
    stage = Stage(cache.preview(versions, lambda: Upload(Saved(school))), versions)
    files, saving, details = st.container(), st.container(), st.container()
    for file in uploads:
        with files.container(border=True):
            if len(uploads) > 1:
                st.markdown(f"**{literal(file.name)}**")
            if reading := ask_and_read(file, stage.upload, tags):
                stage = _with_file(stage, file.name, reading)
                with details:
                    st.markdown(f"##### How {literal(file.name)} was read")
                    show_details(reading)
    if len(stage.readings) == len(uploads):
        with saving:
            _offer_to_save(stage, cache, versions)


def _offer_to_save(stage: Stage, cache: UploadCache, versions: Hashable) -> None:
    """`versions` stands for the saved courses, which another window may change at any moment."""
    upload = stage.upload
    schedules = cache.preview(("schedules", stage.state), lambda: _undated_work(upload))
    schedules = {names: _ask_schedule(names, table, upload) for names, table in schedules.items()}
    summary, shown = wording.changes(stage.results), st.session_state.get("previewed")
    st.session_state["previewed"] = versions, summary
    many = len(upload.classes) > 1
    label = f"Save {wording.classes(len(upload.classes))}" if many else "Save and open the class"
    is_empty = all(records.marks.empty for records in upload.changed.values())
    if not st.button(label, type="primary", disabled=is_empty):
        return
    if shown and shown[0] != versions and shown[1] != summary:
        st.warning("Not saved. Another window has changed the class. Check the preview again.")
        return
    for names, schedule in schedules.items():
        for name in names:
            upload = upload.edited(name, partial(set_schedule, schedule=schedule))
    _save(upload, stage.readings, summary)


def _with_file(stage: Stage, file_name: str, reading: Reading) -> Stage:
    """Unchanged until the file has somewhere to go."""
    so_far = stage.upload
    if not (placement := ask_destination(reading, file_name, so_far, stage.state)):
        return stage
    where, homes = repr((placement.classes, placement.course)), so_far.homes(placement)
    # Answers name people by number, so they hold only while the numbers mean the same.
    earlier = (len(records.students) for records in so_far.changed.values())
    people = hash((*reading.gradebook.people["student"], *earlier))
    forms = {course: Form(f"{reading.key} {where} {people} {course}") for course in homes}
    choices = {course: form.choices for course, form in forms.items()}
    state = (stage.state, reading.key, reading.options, where, repr(choices))
    with st.spinner("Comparing with what is saved…"):
        add = partial(so_far.add, placement, choices)
        upload, results = cache_of(reading.key).preview(state, add)
    if len(results) > 1:
        st.info(
            "These classes are in separate courses, so they share no questions and nobody can "
            "move between them. To change that, join them first: Set-up, Classes."
        )
    for course, result in results.items():
        if len(results) > 1:
            st.markdown(f"##### {literal(listing(homes[course]))}")
        strangers = sum(at not in result.matches.doubts for at in result.matches.offers)
        if strangers > max(3, len(result.students) / 2):
            st.warning("Many of these students are new to this class. Is it the right one?")
        ask_about(result, placement.gradebook, forms[course])
    show_reading(reading)
    st.markdown(f"**{wording.changes(results.values())}**")
    readings = (*stage.readings, reading)
    return Stage(upload, state, readings, (*stage.results, *results.values()))


def _without_tags(uploads: list[UploadedFile]) -> tuple[list[UploadedFile], File | None]:
    """The gradebooks, and any table of tags that came with them."""
    tags = next(filter(holds_only_tags, uploads), None) if len(uploads) > 1 else None
    return [u for u in uploads if u is not tags], File(tags.name, tags.getvalue()) if tags else None


def _undated_work(upload: Upload) -> dict[tuple[str, ...], pd.DataFrame]:
    """The classes that gain undated work, with all that they have. Those alike share a table."""
    classes, tables = defaultdict(list), {}
    for name, table in upload.undated_work().items():
        alike = repr(table[["title", "position", "day"]].to_numpy().tolist())
        classes[alike].append(name)
        tables[alike] = table
    return {tuple(classes[alike]): table for alike, table in tables.items()}


def _ask_schedule(names: tuple[str, ...], table: pd.DataFrame, upload: Upload) -> pd.DataFrame:
    whose = f" of {literal(listing(names))}" if len(names) < len(upload.classes) else ""
    with st.expander(f"Dates or order of the undated work{whose}", expanded=len(table) > 1):
        return ask_schedule(table, f"schedule {hash((names, *table['title']))}")


def _save(upload: Upload, readings: tuple[Reading, ...], summary: str) -> None:
    school = identity.school()
    try:
        with st.spinner("Saving…", show_time=True):
            ids = upload.save(school)
    except ValueError as error:
        st.error(literal(str(error)))
        return
    for reading in readings:
        if reading.layout:
            school.remember_layout(reading.layout)
        if reading.scale:
            school.remember_word_shares(reading.scale)
    session.open_class(
        info.id if (info := st.session_state.get("info")) and info.id in ids else ids[0]
    )
    del st.session_state["readings"]
    saved = f"Saved {wording.classes(len(ids))}: " if len(ids) > 1 else ""
    session.done(saved + summary, "week")
