"""Put a workbook's sheets together.

Sheets with different students are classes, and those with the same students are more work.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.arrays import Ints
from kt_core.gradebooks.clues import names_work
from kt_core.gradebooks.errors import quoted, quoted_list
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.names import SHORTEST_UNIQUE_ID, could_be_one, is_code, name_key
from kt_core.gradebooks.parts import Part, telling_name, title_line
from kt_core.gradebooks.questions import item_names
from kt_core.gradebooks.roster import IDENTIFIERS, one_row_each
from kt_core.gradebooks.texts import Texts
from kt_core.gradebooks.titles import QUESTION_NUMBER, numbered

TERM = r"(?i).*\b(autumn|fall|winter|spring|summer|term|semester|quarter|[tq][1-6])\b.*"
CLASS_CODE = r"\b\d\d?[a-z]\w*|\b(?:class|set|period|section|group) \w+"
LEAST_MARKS_IN_A_COPY = 6


def join_sheets(parts: list[Part], notes: list[str]) -> Part:
    roll = _Roll()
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
            notes.append(
                f"Left out {quoted(_name(part))}, which repeats {quoted(_name(original))}."
            )
        else:
            kept.append(part)
            persons.append(person)
    classes = roll.class_names()
    if len(kept) > 1:
        what = "classes" if len(classes) > 1 else "one class’s work"
        notes.append(f"Read these sheets as {what}: {quoted_list(map(_name, kept))}.")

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
        return f"{kept[at].date_place(mark - starts[at])} on the sheet {quoted(_name(kept[at]))}"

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


def _name(part: Part) -> str:
    return part.header.sheet.name


def _names_work(part: Part) -> bool:
    return names_work(_name(part)) or bool(re.fullmatch(TERM, _name(part)))


def _chained(parts: list[Part], role: Role) -> Texts:
    return Texts.chained(
        [part.texts.get(role) or Texts.constant("", len(part.marks["score"])) for part in parts]
    )


class _Roll:
    """The people on the sheets so far. Those of sheets with the same students share a group."""

    def __init__(self) -> None:
        self.group: list[int] = []
        self._people: list[dict] = []
        self._holders: dict[str, list[int]] = {}
        self._sheets: list[list[Part]] = []
        self._rows: list[pd.DataFrame] = []
        self._numbers: list[int] = []

    def enrol(self, part: Part) -> Ints:
        """The number on the roll of each of the sheet's people."""
        people = part.people.to_dict("records")
        matches = [self._matches(person, part) for person in people]
        votes = Counter(group for found in matches for group in {self.group[at] for at in found})
        group, overlap = votes.most_common(1)[0] if votes else (-1, 0)
        if 2 * sum(map(bool, matches)) <= len(people) and 2 * overlap <= self.group.count(group):
            group, matches = len(self._sheets), [[] for _ in people]
            self._sheets.append([])
        self._sheets[group].append(part)

        numbers: dict[int, None] = {}
        for person, found in zip(people, matches, strict=True):
            found = [at for at in found if at not in numbers]
            found = [at for at in found if self.group[at] == group] or found
            numbers[found[0] if len(found) == 1 else self._add(person, group)] = None
        self._rows.append(part.people)
        self._numbers += numbers
        return np.array(list(numbers))

    def class_names(self) -> list[str]:
        names = pd.Series([_class_name(parts) for parts in self._sheets], dtype="str")
        firsts = pd.Series([_name(parts[0]) for parts in self._sheets], dtype="str")
        return numbered(names.mask(names.duplicated(keep=False), firsts)).tolist()

    def people(self, classes: list[str]) -> pd.DataFrame:
        rows = pd.concat(self._rows, ignore_index=True).fillna("")
        people = one_row_each(rows, np.array(self._numbers))
        if len(classes) > 1:
            by_sheet = pd.Series([classes[group] for group in self.group], dtype="str")
            people["class"] = people["class"].mask(people["class"] == "", by_sheet)
        people["student"] = people["student"].groupby(people["class"]).transform(numbered)
        return people

    def _add(self, person: dict, group: int) -> int:
        for key in (*_ids(person), _name_key(person)):
            self._holders.setdefault(key, []).append(len(self._people))
        self._people.append(person)
        self.group.append(group)
        return len(self._people) - 1

    def _matches(self, person: dict, part: Part) -> list[int]:
        """Who on the roll this may be: by an id that the names bear out, or else by name."""
        ids, name = _ids(person), _name_key(person)

        def fits(at: int, shared_id: str) -> bool:
            known = self._people[at]
            if person["class"] and known["class"] and person["class"] != known["class"]:
                return False
            if not shared_id:
                theirs = (known[role] for role in IDENTIFIERS)
                pairs = zip((person[role] for role in IDENTIFIERS), theirs, strict=True)
                return not any(
                    min(len(a), len(b)) >= SHORTEST_UNIQUE_ID and a != b for a, b in pairs
                )
            if name and _name_key(known):
                return could_be_one(person["name"], known["name"])
            return len(shared_id) > SHORTEST_UNIQUE_ID or _is_more_work(
                part, self._sheets[self.group[at]][0]
            )

        by_id = [at for key in ids for at in self._holders.get(key, []) if fits(at, key)]
        by_name = (at for at in self._holders.get(name, []) if name and fits(at, ""))
        return list(dict.fromkeys(by_id or by_name))


def _ids(person: dict) -> list[str]:
    code = person["name"] if is_code(person["name"]) else ""
    return [text.casefold() for text in (*(person[role] for role in IDENTIFIERS), code) if text]


def _name_key(person: dict) -> str:
    """It keeps the number that tells namesakes apart, and cannot be taken for an id."""
    if not person["name"] or is_code(person["name"]):
        return ""
    return (
        " "
        + name_key(person["name"])
        + ("" if _ids(person) else person["student"][len(person["name"]) :])
    )


def _is_more_work(part: Part, earlier: Part) -> bool:
    """Bare ids such as 1, 2, 3 are the same children only on sheets that are named for work."""
    if not _names_work(part) or not _names_work(earlier):
        return False
    one, other = (re.findall(CLASS_CODE, _name(p).casefold()) for p in (part, earlier))
    return one == other


def _class_name(parts: list[Part]) -> str:
    """What "9A Autumn" and "9A Spring" have in common."""
    first, *rest = (_name(part).split() for part in parts)
    common = " ".join(word for word in first if all(word in words for words in rest))
    return parts[0].stated_class or common or _name(parts[0])


def _repeats(part: Part, person: Ints, earlier: Part, earlier_person: Ints) -> bool:
    """The same marks again, perhaps as percentages."""
    if (
        _names_work(part)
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
    title = next(filter(None, (without_class(t, class_name) for t in titles)), _name(part))
    described = {"class": class_name, "sheet title": title, "in a quiz": in_a_quiz}
    return questions.assign(**described, content=content)
