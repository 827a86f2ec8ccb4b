"""Ask for dates, and for the order of assessments."""

from datetime import date

import pandas as pd
import streamlit as st

COLUMNS = {
    "title": st.column_config.TextColumn("Assessment", disabled=True),
    "position": st.column_config.NumberColumn("Order", required=True, step=1),
    "day": st.column_config.DateColumn("Date", format="D MMM YYYY"),
}


def ask_schedule(assessments: pd.DataFrame, key: str) -> pd.DataFrame:
    """For assessments that no file dated."""
    st.caption(
        "Later work counts for more, so put these in the order in which they were sat. Dates are "
        "optional. Without them, nothing is shown against the calendar."
    )
    table = assessments[list(COLUMNS)].astype({"position": float})
    return st.data_editor(table, column_config=COLUMNS, hide_index=True, placeholder="", key=key)


def ask_day[Day: (date, date | None)](label: str, day: Day, key: str) -> Day:
    """Saving must check the date. The box's limits are wide, as it ignores a date beyond them."""
    return st.date_input(label, day, date(1900, 1, 1), date(2999, 12, 31), key=key, width=170)


def day_or_none(moment: pd.Timestamp | date | None) -> date | None:
    return None if pd.isna(moment) else pd.Timestamp(moment).date()
