"""Who each row of a file is about."""

import pandas as pd

from kt_core.gradebooks.labels import Role


def identify(columns: dict[Role, pd.Series]) -> pd.DataFrame:
    """Each row's `student`, which is the most stable id that the row has, and `name`.

    Either is "" where the row gives none.
    """
    blank = pd.Series("", index=next(iter(columns.values())).index, dtype="str")

    def first_of(*choices: pd.Series) -> pd.Series:
        chosen = blank
        for choice in choices:
            chosen = chosen.mask(chosen == "", choice)
        return chosen

    id_, email, student, name, first, last = (
        columns.get(role, blank)
        for role in (Role.ID, Role.EMAIL, Role.STUDENT, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME)
    )
    if Role.LAST_NAME in columns:
        # Beside "Surname", a column called "Name" holds first names.
        name = (first_of(first, name) + " " + last).str.strip()
    ids = first_of(id_, email)
    name = first_of(name, student.where(ids != "", ""), first)
    return pd.DataFrame({"student": first_of(ids, student, name), "name": name})


def one_spelling(texts: pd.Series) -> pd.Series:
    """Texts that differ only in letter case all take their most common spelling."""
    spellings = texts.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    usual = spellings.to_series().groupby(spellings.str.casefold()).transform("first")
    return texts.map(usual).astype("str")
