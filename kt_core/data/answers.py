"""The answers table: one row per graded answer, each student's rows in the order answered."""

from collections import Counter
from datetime import date
from itertools import cycle

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags

OVERALL = "Overall"
"""The estimate that every answer counts toward, tagged or not."""

REQUIRED = ("student", "item", "score")
COLUMNS = ("student", "item", "concepts", "score", "time", "points", "assessment", "name")
COURSE_COLUMNS = ("class", "topics", "kind")
"""Optional columns that `tidy` keeps, and does not add."""

When = date | str | None


def split_concepts(tags: str) -> list[str]:
    """The distinct concepts in a `concepts` cell, in alphabetical order."""
    return sorted({tag.strip() for tag in tags.split(";")} - {"", OVERALL})


def topic_of_concepts(table: pd.DataFrame) -> dict[str, str]:
    """The topic of each concept that has one, from a tidy table's `concepts` and `topics`.

    A lone topic covers all of its row's concepts. A concept that is filed under several topics
    goes to the one with most answers. Raises ValueError if a row's names cannot be paired.
    """
    if "topics" not in table:
        return {}
    votes = Counter[tuple[str, str]]()
    rows = table.groupby(["concepts", "topics"], observed=True).size()
    for (tags, headings), answers in rows.items():
        concepts, topics = ([name.strip() for name in cell.split(";")] for cell in (tags, headings))
        if len(topics) not in (1, len(concepts)):
            raise ValueError(
                f"topics is {headings!r} where concepts is {tags!r}. Give each concept a topic."
            )
        for concept, topic in zip(concepts, cycle(topics)):
            if topic and concept not in ("", OVERALL):
                votes[concept, topic] += answers
    return dict(pair for pair, _ in reversed(votes.most_common()))


def tidy(answers: pd.DataFrame, *, compact: bool = False) -> pd.DataFrame:
    """A copy with every column present and typed: absent text is "", other gaps are NaN or NaT.

    With `compact`, categorical columns stay as they are, which saves memory.
    Raises ValueError, naming the column, if this is not an answers table.
    """
    if missing := [column for column in REQUIRED if column not in answers]:
        raise ValueError(f"The answers table has no column called {' or '.join(missing)}.")
    given = [column for column in COURSE_COLUMNS if column in answers]
    table = answers.reindex(columns=[*COLUMNS, *given]).reset_index(drop=True)
    for column in REQUIRED:
        if (blank := table[column].array.isna()).any():
            raise ValueError(
                f"{column} is missing in row {blank.argmax()}. Fill it in or drop the row."
            )
    for column in ("student", "item", "concepts", "assessment", "name", *given):
        cells = table[column]
        if cells.dtype == "str" and not cells.array.isna().any():
            continue
        if not (compact and cells.dtype == "category"):
            table[column] = cells.astype("str").fillna("") if column in answers else ""
    for column in ("score", "points"):
        if table[column].dtype != float:
            table[column] = table[column].astype(float)
    score = table["score"].to_numpy()
    if (outside := ~((score >= 0) & (score <= 1))).any():
        row = outside.argmax()
        raise ValueError(f"score is {score[row]:g} in row {row}. It must be from 0 to 1.")
    if table["time"].dtype != "datetime64[us]":
        table["time"] = _times(table["time"])
    return table


def model_columns(table: pd.DataFrame) -> list[str]:
    """The columns of a tidy table that a tracer reads."""
    return [*COLUMNS, *(column for column in COURSE_COLUMNS if column in table)]


def continuing(table: pd.DataFrame, further: pd.DataFrame) -> pd.DataFrame:
    """`further` answers with the columns of a tidy `table`, each in its student's latest class."""
    further = further.reindex(columns=model_columns(table))
    if "class" in table:
        further["class"] = further["student"].map(table.groupby("student")["class"].last())
    if "topics" in table:
        topics = topic_of_concepts(table)
        further["topics"] = further["concepts"].map(lambda concept: topics.get(concept, ""))
    return further.assign(kind="") if "kind" in table else further


def _times(times: pd.Series) -> pd.Series:
    if times.isna().all():
        return pd.Series(pd.NaT, index=times.index, dtype="datetime64[us]")
    if pd.api.types.is_numeric_dtype(times):
        raise ValueError("time holds numbers. Give dates, or leave the column out.")
    if not pd.api.types.is_datetime64_any_dtype(times):
        times = pd.to_datetime(times, format="ISO8601", utc=True)
    return times.dt.tz_localize(None).dt.as_unit("us")


def filled_times(table: pd.DataFrame) -> pd.Series:
    """Each row's time, where an undated row takes that of the student's nearest earlier row.

    Undated rows at the start of a student's record take their first time.
    """
    times = table["time"]
    if (undated := times.array.isna()).all() or not undated.any():
        return times
    return times.groupby(table["student"]).ffill().groupby(table["student"]).bfill()


def known_by(table: pd.DataFrame, as_of: When) -> Flags:
    """Which rows had been answered by `as_of`. A date without a time means the end of that day."""
    if as_of is None:
        return np.ones(len(table), dtype=bool)
    moment = pd.Timestamp(as_of).tz_localize(None)
    times = filled_times(table)
    if moment == moment.normalize():
        times = times.dt.normalize()
    return ~(times > moment).to_numpy()


def on_concept(table: pd.DataFrame, *concepts: str) -> Flags:
    """Which rows count toward any of `concepts`."""
    if OVERALL in concepts:
        return np.ones(len(table), dtype=bool)
    wanted = set(concepts)
    matching = [tags for tags in table["concepts"].unique() if wanted & set(split_concepts(tags))]
    return table["concepts"].isin(matching).to_numpy()


def display_names(table: pd.DataFrame) -> pd.Series:
    """What to call each student, indexed by id. Namesakes get their id in brackets."""
    table = table[["student", "name"]].drop_duplicates(keep="last").astype("str")
    names = table["name"].mask(table["name"] == "").groupby(table["student"]).last()
    ids = names.index.to_series()
    names = names.fillna(ids)
    return names.mask(names.duplicated(keep=False) & (names != ids), names + " (" + ids + ")")
