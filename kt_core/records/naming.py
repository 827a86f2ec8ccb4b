"""Keep students' names out of sight: in free text, and throughout a class on a projector."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import pandas as pd

from kt_core.gradebooks.labels import plain
from kt_core.records.tables import Records

ALIASES = ("Comet", "Eclipse", "Galaxy", "Meteor", "Nebula", "Orbit", "Pulsar", "Quasar")
HIDDEN_NOTE = "(hidden in projector mode)"
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
UNSPACED = re.compile(r"[\u0e00-\u0eff\u2e80-\ud7af]")
"""Scripts in which a name can run into the words around it."""


def blanker(names: list[str], mask: str, *, any_case: bool = True) -> Callable[[str], str]:
    """A function that puts `mask` in place of every word of these names.

    Accents make no difference, and initials and short numbers stay. Without `any_case`, so does
    a word in lower case, such as the "will" that is not Will.
    """
    words = {plain(word) for name in names for word in WORD.findall(name)}
    words = {w for w in words if len(w) > (3 if w.isdigit() else 1)}
    unspaced = [word for name in names for word in WORD.findall(name) if UNSPACED.match(word)]

    def is_name(word: str) -> bool:
        return plain(word) in words and (any_case or not word.islower())

    def blank(text: str) -> str:
        for word in unspaced if UNSPACED.search(text) else ():
            text = text.replace(word, mask)
        return WORD.sub(lambda word: mask if is_name(word[0]) else word[0], text)

    return blank


def known_as(records: Records, people: Iterable[int] | None = None) -> list[str]:
    """Every name and id of these students, or of all."""
    people = records.students.index if people is None else list(people)
    students = records.students[records.students.index.isin(people)]
    aliases = records.aliases["value"][records.aliases["person"].isin(people)]
    return [*students["name"], *(key.partition("@")[0] for key in [*students["student"], *aliases])]


def disguised(records: Records, secret: str) -> Records:
    """The same marks under aliases, for showing only. `secret` decides who gets which alias.

    Ids become numbers in the same order, so every estimate stays as it is.
    """
    students = records.students
    draw = students.index.map(lambda p: hashlib.sha256(f"{secret} {p}".encode()).hexdigest())
    blank = blanker(known_as(records), "…")
    words = [word for word in ALIASES if blank(word) == word] or ["#"]
    aliases = [
        f"{words[number % len(words)]} {number // len(words) + 1}"
        for number in draw.argsort().argsort()
    ]
    ids = students["student"].rank(method="first").map("{:08.0f}".format)
    questions, twins = records.questions, Counter[str]()

    @cache
    def hidden(text: str) -> str:
        """Texts that differ stay different."""
        if (shown := blank(text)) == text:
            return text
        twins[shown] += 1
        return shown if twins[shown] == 1 else f"{shown} ({twins[shown]})"

    def titles(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table.assign(**{name: table[name].map(hidden).astype("str") for name in columns})

    tags = questions["concepts"].map(lambda cell: ";".join(map(hidden, cell.split(";"))))
    notes = records.notes
    return replace(
        records,
        students=students.assign(student=ids, name=aliases).astype("str"),
        aliases=records.aliases[:0],
        renames=records.renames[:0],
        questions=titles(questions, "assessment", "label", "variant").assign(
            concepts=tags.astype("str")
        ),
        assessments=titles(records.assessments, "title"),
        # A note can give a child away without naming them.
        notes=titles(notes, "concept").assign(
            text=notes["text"].where(notes["text"] == "", HIDDEN_NOTE)
        ),
        reteaches=titles(records.reteaches, "concept", "after"),
        seats=titles(records.seats, "concept"),
    )
