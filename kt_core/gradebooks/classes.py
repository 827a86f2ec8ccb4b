"""Whether an id or a name that turns up in two classes is one child, who moved, or two children."""

import re

import pandas as pd

from kt_core.gradebooks.names import could_be_one, is_code
from kt_core.wording import listing

NO_CLASS = "No class"


def across_classes(people: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Each row's `student`, with the class added in brackets where two children would share one.

    `people` has `student`, `name` and `class`, with a row for each student in each class.
    """
    student = people["student"].copy()
    shared = people[student.duplicated(keep=False)]
    if shared.empty:
        return student
    # Where most of a class's ids recur in another, each class numbers its own students.
    recurring = shared["class"].value_counts()
    sizes = people["class"].value_counts()[recurring.index]
    renumbered = bool(((recurring > 1) & (2 * recurring > sizes)).any())

    holders: dict[str, list[tuple[int, str, str]]] = {}
    for at, key, name, group in shared[["student", "name", "class"]].itertuples():
        holders.setdefault(key, []).append((at, name, group))
    apart: dict[int, str] = {}
    for key, rows in holders.items():
        children: list[tuple[str, str]] = []
        homes = {}
        for at, name, group in rows:
            same = (home for known, home in children if _is_one_child(key, name, known, renumbered))
            if (home := next(same, None)) is None:
                children.append((name, home := group))
            homes[at] = home
        if len(children) > 1:
            apart |= {at: f"{key} ({home})" for at, home in homes.items()}
    if apart:
        keys = listing(student[list(apart)].unique())
        notes.append(f"Kept apart students in different classes who share a name or id: {keys}.")
        student[list(apart)] = list(apart.values())
    return student


def _is_one_child(key: str, name: str, other: str, renumbered: bool) -> bool:
    """Are the holders of one `key` in two classes one child? Never if the key is only a name."""
    name, other = ("" if is_code(text) else text for text in (name, other))
    key_is_name = any(text and key.casefold().startswith(text.casefold()) for text in (name, other))
    if key_is_name and "@" not in key:
        return False
    if name and other:
        return could_be_one(name, other, key)
    return not renumbered or bool(re.search(r"@|[1-9]\d{5}", key))
