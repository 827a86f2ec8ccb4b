"""Read an uploaded file, asking whatever it does not say, with a sensible answer filled in."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.forms.layout import ask_layout
from dashboard.store import Store
from dashboard.widgets import literal
from kt_core.gradebooks import (
    DateOrderNeeded,
    Gradebook,
    GradebookError,
    LayoutNeeded,
    MaximaNeeded,
    ScaleNeeded,
    read_gradebook,
)
from kt_core.gradebooks.sheets import File
from kt_core.records.matching import share_known
from kt_core.records.suggestions import fitting_layout, suggested_maxima, suggested_share
from kt_core.records.tables import Records

T = TypeVar("T")
REMEMBERED_READINGS = 12
LEAST_SHARE_KNOWN = 0.25
BEST_SHEET = "The one with the marks"


class Reading(NamedTuple):
    key: str
    gradebook: Gradebook
    layout: dict[str, str]
    """What the teacher said that each column holds, if they were asked."""


def ask_and_read(upload: UploadedFile, records: Records) -> Reading | None:
    """None until the file can be read. `records` are those of the class that it will join."""
    file, key = File(upload.name, upload.getvalue()), upload.file_id
    options: dict[str, Any] = {}
    try:
        if len(sheets := _once(key, "sheets", file.sheet_names)) > 1:
            sheet = st.selectbox("Sheet", [BEST_SHEET, *sheets], key=f"sheet {key}")
            options["sheet"] = None if sheet == BEST_SHEET else sheet
        top = _once(key, f"top {options}", lambda: file.top(options.get("sheet")))
        layout = fitting_layout(top, Store().layouts())
        by_hand = st.toggle("Choose the columns myself", key=f"by hand {key}")
        if not by_hand:
            try:
                return Reading(key, _read(file, key, options | _columns(layout), records), {})
            except LayoutNeeded as error:
                st.warning(literal(str(error)))
        if layout := ask_layout(top, layout, key):
            return Reading(
                key, _read(file, f"{key} by hand", options | _columns(layout), records), layout
            )
    except GradebookError as error:
        st.error(literal(str(error)))
    return None


def likeliest_class(upload: UploadedFile, classes: list[int]) -> int | None:
    """The class that has the file's students, if any has. The first, if the file cannot say."""

    def choose() -> int | None:
        gradebook = read_gradebook(upload.getvalue(), maxima="highest", day_first=True)
        shares = {class_id: share_known(Store().roll(class_id), gradebook) for class_id in classes}
        best = max(shares, key=shares.__getitem__)
        return best if shares[best] >= LEAST_SHARE_KNOWN else None

    try:
        return _once(upload.file_id, f"class among {sorted(classes)}", choose)
    except GradebookError:
        return classes[0]


def forget_all_but(uploads: list[UploadedFile]) -> None:
    keys = tuple(upload.file_id for upload in uploads)
    kept = st.session_state.get("readings", {})
    st.session_state["readings"] = {key: kept[key] for key in kept if key.startswith(keys)}


def _columns(layout: dict[str, str]) -> dict[str, Any]:
    return {"columns": {title: role for title, role in layout.items() if role}}


def _read(file: File, key: str, options: dict[str, Any], records: Records) -> Gradebook:
    """Each thing that the reader lacks is asked once, and then it tries again."""
    maxima: dict[str, float] = {}
    while True:
        try:
            gradebook = _once(key, repr(options), lambda: read_gradebook(file, **options))
        except MaximaNeeded as error:
            if error.highest.keys() <= maxima.keys():
                raise
            maxima |= _ask_maxima(error.highest, records, key)
            options["maxima"] = maxima
        except DateOrderNeeded as error:
            options["day_first"] = _ask_date_order(error.example, key)
        except ScaleNeeded as error:
            if "scale" in options:
                raise
            options["scale"] = _ask_scale(error.words, key)
        else:
            if not gradebook.words or "scale" in options:
                return gradebook
            options["scale"] = _ask_scale(gradebook.words, key)


def _once(key: str, what: str, work: Callable[[], T]) -> T:
    """Streamlit runs the page again at every click, which must not mean reading the file again."""
    results = st.session_state["readings"].setdefault(key, {})
    if what not in results:
        try:
            with st.spinner("Reading…"):
                results[what] = work()
        except GradebookError as error:
            results[what] = error
        if len(results) > REMEMBERED_READINGS:
            del results[next(iter(results))]
    if isinstance(results[what], GradebookError):
        raise results[what]
    return results[what]


def _ask_maxima(highest: dict[str, float], records: Records, key: str) -> dict[str, float]:
    st.markdown("**What is each out of?** The file does not say. Please check these guesses.")
    table = pd.DataFrame({"Best mark": highest, "Out of": suggested_maxima(records, highest)})
    edited = st.data_editor(
        table.rename_axis("Work").reset_index(),
        column_config={"Out of": st.column_config.NumberColumn(min_value=0.01, required=True)},
        disabled=["Work", "Best mark"],
        hide_index=True,
        key=f"maxima {key} {hash(tuple(highest))}",
    )
    return dict(zip(highest, edited["Out of"], strict=True))


def _ask_date_order(example: str, key: str) -> bool:
    orders = ["Day first", "Month first"]
    question = f"**Which comes first in dates such as {literal(example)}?**"
    american = (st.context.locale or "").casefold() == "en-us"
    return (
        st.radio(question, orders, int(american), horizontal=True, key=f"order {key}") == orders[0]
    )


def _ask_scale(words: list[str], key: str) -> dict[str, float]:
    st.markdown("**What does each letter or word stand for?** One left blank counts as no mark.")
    table = pd.DataFrame(
        {"Word": words, "Percent": [round(100 * suggested_share(w), 1) for w in words]}
    )
    edited = st.data_editor(
        table,
        column_config={"Percent": st.column_config.NumberColumn(min_value=0, max_value=100)},
        disabled=["Word"],
        hide_index=True,
        key=f"scale {key} {hash(tuple(words))}",
    )
    return (edited.set_index("Word")["Percent"].dropna() / 100).to_dict()
