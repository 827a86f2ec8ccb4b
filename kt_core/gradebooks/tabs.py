"""Put a workbook's sheets together.

Sheets with different students are classes, and those with the same students are more work.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.arrays import Ints
from kt_core.gradebooks.errors import quoted, quoted_list
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.parts import Part, telling_name, title_line
from kt_core.gradebooks.questions import item_names
from kt_core.gradebooks.roll import Roll
from kt_core.gradebooks.texts import Texts
from kt_core.gradebooks.titles import QUESTION_NUMBER

LEAST_MARKS_IN_A_COPY = 6


def join_sheets(parts: list[Part], notes: list[str]) -> Part:
    roll = Roll()
    kept: list[Part] = []
    persons: list[Ints] = []
    for part in parts:
        person = roll.enrol(part)[part.marks["person"]]
        originals = (
            old
            for old, theirs in zip(kept, persons, strict=True)
            if _repeats(part, person, old, theirs)
        )
        if original := next(originals, None):
            notes.append(f"Left out {quoted(part.name)}, which repeats {quoted(original.name)}.")
        else:
            kept.append(part)
            persons.append(person)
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

    return replace(
        kept[0],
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


def _repeats(part: Part, person: Ints, earlier: Part, earlier_person: Ints) -> bool:
    """The same marks again, perhaps as percentages."""
    if (
        part.is_named_for_work
        or len(person) < LEAST_MARKS_IN_A_COPY
        or not np.isin(person, earlier_person).all()
    ):
        return False

    def table(of: Part, who: Ints) -> pd.DataFrame:
        labels = of.questions["label"].to_numpy()[of.marks["question"]]
        found = {"who": who, "label": labels, "score": of.marks["score"]}
        return (
            pd.DataFrame(found | {"date": of.texts[Role.TIME].series()})
            .dropna()
            .drop_duplicates(["who", "label"], keep="last")
        )

    both = table(part, person).merge(table(earlier, earlier_person), "left", ["who", "label"])
    same_day = (both["date_x"] == both["date_y"]) | (both["date_x"] == "")
    return bool((((both["score_x"] - both["score_y"]).abs() < 0.0051) & same_day).all())


def _questions(parts: list[Part], classes: list[str]) -> tuple[pd.DataFrame, list[Ints]]:
    """All the sheets' questions, and for each sheet the number of each of its own among them."""
    tables = [_described(part, name) for part, name in zip(parts, classes, strict=True)]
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


def _described(part: Part, class_name: str) -> pd.DataFrame:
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
    title = next(filter(None, (without_class(t, class_name) for t in titles)), part.name)
    described = {"class": class_name, "sheet title": title, "in a quiz": in_a_quiz}
    return questions.assign(**described, content=content)
