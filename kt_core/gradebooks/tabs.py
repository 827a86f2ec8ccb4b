"""Put a workbook's sheets together.

Sheets with different students are classes, and those with the same students are more work.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.data.arrays import Ints
from kt_core.data.memo import memoized
from kt_core.gradebooks.errors import quoted, quoted_list
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.parts import Part, telling_name, title_line
from kt_core.gradebooks.questions import item_names
from kt_core.gradebooks.roll import Roll, spanning
from kt_core.gradebooks.texts import Texts
from kt_core.gradebooks.titles import QUESTION_NUMBER

LEAST_MARKS_IN_A_COPY = 6


def join_sheets(parts: list[Part], notes: list[str]) -> Part:
    roll, spans = Roll(), spanning(parts)
    # The classes have to be known before a sheet that has several of them.
    enrolled = {
        at: roll.enrol(parts[at])[parts[at].marks["person"]]
        for at in sorted(range(len(parts)), key=spans.__getitem__)
    }
    originals = _without_repeats(parts, enrolled, notes)
    kept, persons = [parts[at] for at in originals], [enrolled[at] for at in originals]
    classes = roll.class_names()
    if len(kept) > 1:
        what = "classes" if len(classes) > 1 else "one class’s work"
        notes.append(f"Read these sheets as {what}: {quoted_list(part.name for part in kept)}.")

    homes = [
        Counter(roll.group[at] for at in set(own.tolist())).most_common(1)[0][0] for own in persons
    ]
    questions, numbers = _questions(kept, [classes[home] for home in homes])
    marks = {name: np.concatenate([part.marks[name] for part in kept]) for name in kept[0].marks}
    marks["person"] = np.concatenate(persons)
    marks["question"] = np.concatenate(
        [n[p.marks["question"]] for p, n in zip(kept, numbers, strict=True)]
    )
    starts = np.cumsum([0, *map(len, persons)])

    def date_place(mark: int) -> str:
        at = int(starts.searchsorted(mark, side="right")) - 1
        return f"{kept[at].date_place(mark - starts[at])} on the sheet {quoted(kept[at].name)}"

    blank = [part.unmarked for part in kept if part.unmarked is not None]
    return replace(
        kept[0],
        unmarked=frozenset().union(*blank) if len(blank) == len(kept) else None,
        people=roll.people(classes),
        questions=questions,
        marks=marks,
        texts={
            role: _chained(kept, role) for role in dict.fromkeys(r for p in kept for r in p.texts)
        },
        date_place=date_place,
        words={w: any(p.words.get(w) for p in kept) for part in kept for w in part.words},
    )


def without_class(title: str, name: str) -> str:
    """ "Ratio test - 9M1" is the same paper as "Ratio test - 9M2"."""
    bare = re.sub(rf"(?i)[ (:,–-]*(?<!\w){re.escape(name)}(?!\w)\)?", " ", title) if name else title
    return " ".join(bare.split()).strip(" :,–-")


def _chained(parts: list[Part], role: Role) -> Texts:
    return Texts.chained(
        [part.texts.get(role) or Texts.constant("", len(part.marks["score"])) for part in parts]
    )


def _without_repeats(parts: list[Part], persons: dict[int, Ints], notes: list[str]) -> list[int]:
    """The sheets that do not just give others' marks again, perhaps as percentages."""
    students = {at: set(person.tolist()) for at, person in persons.items()}

    @memoized(len(parts))
    def table(at: int) -> pd.DataFrame:
        part = parts[at]
        labels = part.questions["label"].to_numpy()[part.marks["question"]]
        found = {"who": persons[at], "label": labels, "score": part.marks["score"]}
        marks = pd.DataFrame(found | {"date": part.texts[Role.TIME].series()}).dropna()
        return marks.drop_duplicates(["who", "label"], keep="last")

    def agrees(at: int, other: int) -> bool:
        """On every mark of the students whom they share."""
        shared = table(at)[table(at)["who"].isin(students[other])]
        both = shared.merge(table(other), "left", ["who", "label"])
        same_day = (both["date_x"] == both["date_y"]) | (both["date_x"] == "")
        return bool((((both["score_x"] - both["score_y"]).abs() < 0.0051) & same_day).all())

    kept = list(persons)
    for at in reversed(persons):
        if parts[at].is_named_for_work or len(persons[at]) < LEAST_MARKS_IN_A_COPY:
            continue
        others = [n for n in kept if n != at and students[n] & students[at] and agrees(at, n)]
        if students[at] <= set().union(*(students[n] for n in others)):
            kept.remove(at)
            names = quoted_list(parts[n].name for n in others)
            notes.append(f"Left out {quoted(parts[at].name)}, which repeats {names}.")
    return sorted(kept)


def _questions(parts: list[Part], classes: list[str]) -> tuple[pd.DataFrame, list[Ints]]:
    """All the sheets' questions, and for each sheet the number of each of its own among them."""
    tables = [
        _described(part, name, alone=len(set(classes)) == 1)
        for part, name in zip(parts, classes, strict=True)
    ]
    every = pd.concat(tables, keys=range(len(parts)), names=["sheet", None]).reset_index("sheet")
    every = every.reset_index(drop=True)
    identity = ["assessment", "label", "variant"]

    # Where a class has several sheets, Q1 on one is not Q1 on another.
    if len(set(classes)) < len(classes):
        twice = every.duplicated([*identity, "class"], keep=False)
        own = every["in a quiz"] & ((every["assessment"] == "") | twice)
        titles = (every["sheet title"] + " " + every["assessment"]).str.strip()
        every["label"] = every["label"].mask(own & (every["label"] == every["assessment"]), titles)
        every["assessment"] = every["assessment"].mask(own, titles)
    # Classes share a question unless its concepts or marks available differ.
    versions = every.groupby(identity)["content"].transform("nunique")
    version = every.groupby([*identity, "content"])["class"].transform("first")
    versioned = (every["variant"] + " " + version.fillna("")).str.strip()
    every["variant"] = every["variant"].mask(versions > 1, versioned)

    number = every.groupby(identity, sort=False).ngroup().to_numpy()
    questions = every.groupby(number)[[*identity, "key"]].first()
    questions["item"] = item_names(questions, shared_titles=all(part.is_log for part in parts))
    return questions, [number[every["sheet"] == at] for at in range(len(parts))]


def _described(part: Part, class_name: str, *, alone: bool) -> pd.DataFrame:
    questions, question = part.questions, part.marks["question"]
    in_a_quiz = not part.is_log or bool(questions["label"].str.fullmatch(QUESTION_NUMBER).all())
    content = pd.Series(None, questions.index, dtype="str")
    if not part.header.score_role:
        first = np.unique(question, return_index=True)[1]
        points = pd.Series(part.marks["points"][first]).astype("str").fillna("")
        content[question[first]] = (
            part.texts[Role.CONCEPTS][first].series() + " " + points
        ).to_numpy()
    titles = (telling_name(part.header), title_line(part.header))
    # Sheets that are named only for their classes hold the same paper.
    name = part.name if alone else without_class(part.name, class_name)
    title = next(filter(None, (without_class(t, class_name) for t in titles)), name)
    described = {"class": class_name, "sheet title": title, "in a quiz": in_a_quiz}
    return questions.assign(**described, content=content)
