"""Keep students' names out of sight: in free text, and throughout a class on a projector."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from itertools import pairwise
from urllib.parse import unquote

import pandas as pd

from kt_core.data.memo import memoized
from kt_core.gradebooks.labels import plain
from kt_core.school.tables import Records

ALIASES = ("Comet", "Eclipse", "Galaxy", "Meteor", "Nebula", "Orbit", "Pulsar", "Quasar")
HIDDEN_NOTE = "(hidden in projector mode)"
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
UNSPACED = re.compile(r"[\u0e00-\u0eff\u2e80-\ud7af]")
"""Scripts in which a name can run into the words around it."""
TITLES = {
    "classes": ["name"],
    "sittings": ["title"],
    "concepts": ["name", "topic"],
    "deferrals": ["concept", "after"],
    "renames": ["old", "new"],
    "retitles": ["old", "new"],
    "notes": ["concept"],
    "reteaches": ["concept", "after"],
    "group_members": ["concept"],
}
"""The columns that hold a title, apart from those of the questions."""


def name_finder(names: list[str], *, any_case: bool = True) -> Callable[[str], set[int]]:
    """A function that gives the positions in a text of every word of these names.

    Accents make no difference, and initials and short numbers do not count. Without `any_case`,
    nor does a word in lower case, such as the "will" that is not Will.
    """
    words = {plain(word) for name in names for word in WORD.findall(name)}
    words = {w for w in words if len(w) > (3 if w.isdigit() else 1)}
    unspaced = [word for name in names for word in WORD.findall(name) if UNSPACED.match(word)]

    def is_name(word: str) -> bool:
        return plain(word) in words and (any_case or not word.islower())

    def find(text: str) -> set[int]:
        found = [word for word in WORD.finditer(text) if is_name(word[0])]
        for word in unspaced if UNSPACED.search(text) else ():
            found += re.finditer(re.escape(word), text)
        return _positions(found)

    return find


def full_name_finder(names: Iterable[str]) -> Callable[[str], set[int]]:
    """Like `name_finder`, but only where a first name and its surname stand side by side."""
    spelt = (plain(" ".join(name.split(",")[::-1])).split() for name in names)
    ends = {frozenset((words[0], words[-1])) for words in spelt if len(words) > 1}

    def find(text: str) -> set[int]:
        pairs = pairwise(WORD.finditer(text))
        return _positions(w for pair in pairs if {plain(w[0]) for w in pair} in ends for w in pair)

    return find


def masked(text: str, positions: Container[int], mask: str) -> str:
    """The text with one `mask` in place of each run of words at these positions."""
    holed = "".join("\0" if at in positions else letter for at, letter in enumerate(text))
    return re.sub("\0+(?: \0+)*", mask, holed)


def blanker(records: Records) -> Callable[[str], str]:
    """A function that puts "…" in place of the students' names in a text.

    A concept's name stays wherever it stands: "Long division" is not about Olivia Long. One that
    holds a full name, or names the only student with marks on it, is not the course's.
    """
    find, find_full = name_finder(known_as(records)), full_name_finder(records.students["name"])
    tags = records.questions["concepts"].str.split(";").explode()
    curriculum = []
    for concept in filter(find, tags.unique()):
        marks = records.marks[records.marks["question"].isin(tags.index[tags == concept])]
        people = marks["person"].unique()
        alone = len(people) == 1 < len(records.students)
        if not (alone and name_finder(known_as(records, people))(concept)):
            curriculum.append(re.compile(rf"(?<!\w){re.escape(concept)}(?!\w)", re.IGNORECASE))

    def blank(text: str) -> str:
        if not (found := find(text)):
            return text
        spared = _positions(match for concept in curriculum for match in concept.finditer(text))
        return masked(text, (found - spared) | (found & find_full(text)), "…")

    return blank


def retitled(records: Records, change: Callable[[str], str]) -> Records:
    """With `change` made to the title of every assessment, question and concept."""
    tables = {
        name: with_changed(getattr(records, name), columns, change)
        for name, columns in TITLES.items()
    }
    tables["concepts"] = with_changed(tables["concepts"], ["prerequisites"], _each(change))
    return replace(records, **tables | {"questions": retitled_questions(records.questions, change)})


def retitled_questions(questions: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """`retitled`, for the questions of a class or of a gradebook."""
    texts = ["assessment", "label", "variant", "text"]
    return with_changed(with_changed(questions, texts, change), ["concepts"], _each(change))


def known_as(records: Records, people: Iterable[int] | None = None) -> list[str]:
    """Every name and id of these students, or of all."""
    people = records.students.index if people is None else list(people)
    students = records.students[records.students.index.isin(people)]
    aliases = records.aliases["value"][records.aliases["person"].isin(people)]
    return [*students["name"], *(key.partition("@")[0] for key in [*students["student"], *aliases])]


def title_hider(records: Records, course: Records | None = None) -> Callable[[str], str]:
    """Like `blanker`, but texts that differ stay different.

    The names of the whole `course` go too, except from a question's wording and options: some
    class is bound to have the Sam of "Sam has 3 apples".
    """
    blank, twins = blanker(records), Counter[str]()
    blank_all = blanker(course) if course else str
    questions = records.questions
    wordings = {*questions["text"], *questions["answer"], *records.marks["response"].unique()}

    @memoized(sys.maxsize)
    def hidden(text: str) -> str:
        shown = blank(text) if text in wordings else blank_all(blank(text))
        if shown == text:
            return text
        twins[shown] += 1
        return shown if twins[shown] == 1 else f"{shown} ({twins[shown]})"

    return hidden


def disguised(records: Records, secret: str, hide: Callable[[str], str] | None = None) -> Records:
    """The same marks under aliases, for showing only. `secret` decides who gets which alias.

    Ids become numbers in the same order, so every estimate stays as it is. Titles go through
    `hide`, or a `title_hider`. Group labels are left out, and so is a link that holds a name.
    """
    students = records.students
    draw = students.index.map(lambda p: hashlib.sha256(f"{secret} {p}".encode()).hexdigest())
    find = name_finder(known_as(records))
    words = [word for word in ALIASES if not find(word)] or ["#"]
    aliases = [
        f"{words[number % len(words)]} {number // len(words) + 1}"
        for number in draw.argsort().argsort()
    ]
    current = replace(records, renames=records.renames[:0], retitles=records.retitles[:0])
    hide = hide or title_hider(records)
    records = retitled(current, hide)
    notes, questions = records.notes, with_changed(records.questions, ["answer"], hide)
    return replace(
        records,
        students=students.assign(student=records.anonymous_keys, name=aliases).astype("str"),
        questions=with_changed(questions, ["link"], lambda url: "" if find(unquote(url)) else url),
        marks=with_changed(records.marks, ["response"], hide),
        aliases=records.aliases[:0],
        labels=records.labels[:0],
        # A note can give a child away without naming them.
        notes=notes.assign(text=notes["text"].where(notes["text"] == "", HIDDEN_NOTE)),
    )


def with_changed(
    table: pd.DataFrame, columns: Iterable[str], change: Callable[[str], str]
) -> pd.DataFrame:
    """With `change` made to each cell of those of these columns that the table has."""
    changed = {}
    for name in (name for name in columns if name in table):
        codes, texts = table[name].factorize()
        changed[name] = pd.array(list(map(change, texts)), "str").take(codes, allow_fill=True)
    return table.assign(**changed)


def _each(change: Callable[[str], str]) -> Callable[[str], str]:
    """`change`, for each name in a cell of concepts."""
    return lambda cell: ";".join(map(change, cell.split(";")))


def _positions(matches: Iterable[re.Match[str]]) -> set[int]:
    return {at for match in matches for at in range(*match.span())}
