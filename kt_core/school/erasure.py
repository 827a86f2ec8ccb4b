"""Erase students, and recognise them and their mentions later without knowing who they were."""

import hashlib
import hmac
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple, Self
from urllib.parse import unquote

import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.gradebook import LABEL_PREFIX
from kt_core.school import naming
from kt_core.school.edits import aliases_by_student, without_students
from kt_core.school.tables import Alias, Records

MASK = "(erased)"
SHORTEST_TELLING_ID = 4
"""Shorter ids are often row numbers, which the next class will have too."""


class Mention(NamedTuple):
    """A text of the course's or of a classmate's that has a word of a student's name."""

    text: str
    places: list[str]
    positions: set[int]
    """Of the characters to take out: the name, or all of a link."""
    personal: bool
    """It is no classmate's, and has their full name or is of work that nobody else did."""


@dataclass(frozen=True)
class Erased:
    """All that stays of erased students: salted hashes of what they were known by, and of the
    texts from which the teacher had their names taken out."""

    salt: bytes = b""
    hashes: frozenset[str] = frozenset()

    def hashes_of(self, aliases: list[Alias]) -> set[str]:
        return self._hashed(_keys(aliases)) | self._hashed(_names(aliases))

    def with_mention(self, mention: Mention, taken: Collection[str]) -> Self:
        """Knows how to scrub this text too, into none of the lower-case titles that are `taken`."""
        key = mention.text.lower()
        erased = self._with([("text", key), *((f"letter {at}", key) for at in mention.positions)])
        for twin in range(2, len(taken) + 2):
            if erased.scrubbed(mention.text).lower() not in taken:
                break
            erased = erased._with([(f"twin {twin}", key)])
        return erased

    def scrubbed(self, text: str) -> str:
        """The text as erasures have left it. Any other text comes back as it is."""
        while self._any([("text", key := text.lower())]):
            positions = {at for at in range(len(text)) if self._any([(f"letter {at}", key)])}
            if not positions:
                break
            twin = next(n for n in count(1) if not self._any([(f"twin {n + 1}", key)]))
            text = naming.masked(text, positions, MASK if twin == 1 else f"(erased {twin})")
        return text

    def includes(self, aliases: list[Alias]) -> bool:
        """Could this person be one of them?"""
        return self._any(_keys(aliases) + _names(aliases))

    def surely(self, aliases: list[Alias]) -> bool:
        """A name could be a classmate's too. An id or an email could not."""
        return self._any(_keys(aliases))

    def exactly(self, aliases: list[Alias]) -> bool:
        """For a student from a backup, who is known by all that the erased one was."""
        return self._any(_keys(aliases) or _names(aliases))

    def _with(self, aliases: list[Alias]) -> Self:
        return replace(self, hashes=self.hashes | self._hashed(aliases))

    def _any(self, aliases: list[Alias]) -> bool:
        return bool(self.hashes) and not self.hashes.isdisjoint(self._hashed(aliases))

    def _hashed(self, aliases: list[Alias]) -> set[str]:
        texts = (f"{kind}:{value}".encode() for kind, value in aliases)
        return {hmac.new(self.salt, text, hashlib.sha256).hexdigest() for text in texts}


def mentions(records: Records, students: Collection[int]) -> list[Mention]:
    """Wherever these students may be named outside their own records. "3 May" may be May Wong."""
    rest, known = without_students(records, students), naming.known_as(records, students)
    capitalised, any_case = (naming.name_finder(known, any_case=case) for case in (False, True))
    in_full = naming.full_name_finder(records.students["name"][list(students)])
    namesake = naming.full_name_finder(rest.students["name"])
    shared, own = (
        _question_texts(one.questions[one.questions.index.isin(one.marks["question"])])
        for one in (rest, records)
    )
    kinds, classmates = _course_texts(rest), _classmates_texts(rest)
    links = set(rest.questions["link"])

    found = []
    for text in kinds | classmates:
        words = unquote(text) if text in links else text
        if positions := capitalised(words) or any_case(words):
            named = bool(in_full(words)) and not namesake(words)
            alone = text in own and text not in shared
            places = [*([kinds[text]] if text in kinds else []), *classmates.get(text, [])]
            positions = set(range(len(text))) if text in links else positions
            personal = text not in classmates and (named or alone)
            found.append(Mention(text, places, positions, personal))
    return found


def erase(
    records: Records, students: Collection[int], erased: Erased, texts: Collection[str] | None
) -> tuple[Records, Erased]:
    """The records without these students, and what is remembered of them.

    Their names go from the `texts` chosen among their `mentions`: with None, the personal ones.
    """
    taken, scrubbed = _lower_case_texts(records), {}
    for mention in mentions(records, students):
        if mention.personal if texts is None else mention.text in texts:
            erased = erased.with_mention(mention, taken)
            scrubbed[mention.text] = erased.scrubbed(mention.text)
            taken.add(scrubbed[mention.text].lower())
    aliases = aliases_by_student(records)
    hashes = erased.hashes.union(*(erased.hashes_of(aliases[student]) for student in students))
    rest = reworded(without_students(records, students), lambda text: scrubbed.get(text, text))
    return rest, replace(erased, hashes=hashes)


def reworded(records: Records, change: Callable[[str], str]) -> Records:
    """With `change` made to every text that `mentions` looks in. A link that it changes goes."""
    questions = naming.with_changed(records.questions, ["answer"], change)
    after = replace(
        records,
        questions=naming.with_changed(questions, ["link"], lambda a: a if change(a) == a else ""),
        notes=naming.with_changed(records.notes, ["text"], change),
        labels=naming.with_changed(records.labels, ["name", "value"], change),
        marks=naming.with_changed(records.marks, ["response"], change),
    )
    return naming.retitled(after, change)


def without_mentions(
    gradebook: Gradebook, people: Iterable[list[Alias]], records: Records, erased: Erased
) -> Gradebook:
    """The file with its texts as erasures have left them. `people` are those who are in it.

    Another class may have a "Ben resit" of its own. So a text changes only if this class has the
    scrubbed one, or has neither and the file holds someone who was erased.
    """
    if not erased.hashes:
        return gradebook
    known = _lower_case_texts(records)
    holds_erased = any(map(erased.includes, people))

    def change(text: str) -> str:
        scrubbed = text if text.lower() in known else erased.scrubbed(text)
        return scrubbed if holds_erased or scrubbed.lower() in known else text

    labels = {
        column: LABEL_PREFIX + change(column.removeprefix(LABEL_PREFIX))
        for column in gradebook.people
        if column.startswith(LABEL_PREFIX)
    }
    questions = naming.retitled_questions(gradebook.questions, change)
    return replace(
        gradebook,
        title=change(gradebook.title),
        questions=naming.with_changed(questions, ["answer"], change),
        people=naming.with_changed(gradebook.people, labels, change).rename(columns=labels),
        marks=naming.with_changed(gradebook.marks, ["response"], change),
    )


def _question_texts(questions: pd.DataFrame) -> dict[str, str]:
    """Each text in these questions, with what kind of text it is."""
    return {
        **dict.fromkeys(questions["answer"], "Answer"),
        **dict.fromkeys(
            [*questions["label"], *questions["variant"], *questions["text"]], "Question"
        ),
        **dict.fromkeys(questions["assessment"], "Assessment"),
        **dict.fromkeys(questions["concepts"].str.split(";").explode(), "Concept"),
        **dict.fromkeys(questions["link"], "Link"),
    }


def _course_texts(records: Records) -> dict[str, str]:
    """`_question_texts`, with every other title and the classes' names."""
    others = (getattr(records, name)[columns] for name, columns in naming.TITLES.items())
    titles = {title: "Earlier title" for table in others for title in table.to_numpy().ravel()}
    titles |= dict.fromkeys(records.classes["name"], "Class")
    return titles | _question_texts(records.questions)


def _classmates_texts(records: Records) -> dict[str, list[str]]:
    """Each text in the students' own records, with the places where it stands."""
    places = defaultdict(list)
    for note in records.notes.itertuples():
        places[note.text].append(f"Note on {records.names[note.person]}")
    for text in pd.concat([records.labels["name"], records.labels["value"]]).unique():
        places[text].append("Group label")
    for text in records.marks["response"].unique():
        places[text].append("Option chosen by a classmate")
    return places


def _lower_case_texts(records: Records) -> set[str]:
    return {text.lower() for text in (*_course_texts(records), *_classmates_texts(records))}


def _names(aliases: list[Alias]) -> list[Alias]:
    """With and without middle names."""
    names = [value.split() for kind, value in aliases if kind == "name"]
    return [
        ("name", " ".join(form)) for words in names for form in (words, words[:1] + words[1:][-1:])
    ]


def _keys(aliases: list[Alias]) -> list[Alias]:
    shortest = SHORTEST_TELLING_ID if _names(aliases) else 0
    return [
        (k, value) for k, value in aliases if k != "name" and (k != "id" or len(value) >= shortest)
    ]
