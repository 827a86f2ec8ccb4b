"""Put a file's questions into a course, as saved ones or as new ones."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.school import papers
from kt_core.school.edits import with_renames
from kt_core.school.joining import joined_keys, retitled_assessments
from kt_core.school.row_keys import distinct
from kt_core.school.same_work import PaperMatch, SameWork, same_work
from kt_core.school.tables import Records


class Recognised(NamedTuple):
    records: Records
    """With the file's new questions."""
    ids: pd.Series
    """The records' id for each of the file's questions."""
    of_marks: pd.Series
    """The same for each mark. It differs where classes have saved one column as separate papers."""
    work: dict[str, PaperMatch]
    titles: dict[str, str]
    """The saved title of each of the file's papers."""


def incoming_questions(records: Records, gradebook: Gradebook, title: str) -> pd.DataFrame:
    """The file's questions, `described`, with `title` for those that name no assessment."""
    given = gradebook.questions
    return papers.described(
        given.assign(
            assessment=given["assessment"].replace("", title),
            concepts=with_renames(records, given["concepts"]),
            own_tags=False,
            points=gradebook.marks.groupby("question")["points"].max(),
        ).drop(columns="answer", errors="ignore")
    )


def with_questions(
    records: Records,
    gradebook: Gradebook,
    title: str,
    chosen: Mapping[str, str | None],
    *,
    is_guess: bool,
    may_rename: bool,
) -> Recognised:
    """Recognises the file's questions, and adds the rest.

    Args:
        records: The course.
        gradebook: The file. Its marks have the records' `person` and `class_id`.
        title: For the questions that name no assessment.
        chosen: The teacher's answers: for a paper, the saved one that it is, or None for new work.
        is_guess: Whether `title` comes from the file's name, and not from the teacher.
        may_rename: Whether a saved column takes the new title that the file has for it.
    """
    incoming, marks = incoming_questions(records, gradebook, title), gradebook.marks
    classes = marks["class_id"].unique().tolist()
    found = same_work(records, gradebook, incoming, title if is_guess else "")
    if title in found.work and not is_guess:
        # A teacher who types the title of work that the class has sat means that work.
        sat = records.sittings["title"][records.sittings["class_id"].isin(classes)]
        if len(same := sat[sat.str.casefold() == title.casefold()]):
            found.work[title] = found.work[title]._replace(likely=same.iloc[0], evident=True)
            found.own = {key: saved for key, saved in found.own.items() if key[0] != title}
    chosen = {
        paper: saved
        for paper, saved in chosen.items()
        if paper in found.work and saved in (None, *found.work[paper].candidates)
    }
    targets = {p: saved for p, work in found.work.items() if (saved := chosen.get(p, work.likely))}

    saved = papers.described(records.questions)
    own = {saved for (paper, _), saved in found.own.items() if paper not in chosen}
    known = _known(saved, incoming, {"": "", **targets}, own)
    titles = _titles(records, saved, incoming, targets, classes)
    after, fresh = _updated(records, incoming, known), incoming.index.drop(list(known))
    ids = known | dict(zip(fresh, after.next_ids("questions", len(fresh)), strict=True))
    if len(fresh):
        after = after.extended("questions", _as_new(incoming.loc[fresh], titles, saved))
    by_question = pd.Series(ids, dtype="int64")
    of_marks = marks["question"].map(by_question)

    for (paper, class_id), other in found.own.items():
        if paper not in chosen and other != targets[paper]:
            theirs = marks["question"].map(_known(saved, incoming, {paper: other}, own))
            of_marks = of_marks.mask((marks["class_id"] == class_id) & theirs.notna(), theirs)
    if may_rename and found.renamed:
        after = _with_new_titles(after, found, incoming, targets, classes)
    return Recognised(after, by_question, of_marks.astype("int64"), found.work, titles)


def _known(
    saved: pd.DataFrame, incoming: pd.DataFrame, targets: Mapping[str, str], own: Collection[str]
) -> dict[int, int]:
    """The saved question that each of the file's is, within the paper that `targets` gives it."""
    columns = ["paper", "key", "slot", "version", "points"]
    theirs: dict[int, tuple] = {
        at: (targets[paper], *rest)
        for at, (paper, *rest) in _by_id(incoming, columns).items()
        if paper in targets
    }
    wanted = set(targets.values())
    ours = {at: row for at, row in _by_id(saved, columns).items() if row[0] in wanted}

    def ways(paper: str, key: str, slot: str, version: str, points: float) -> list[list[tuple]]:
        by_id = [(paper, one) for one in key.split(";") if one]
        return [by_id, [(paper, slot, version)], [(paper, slot, points)]]

    def differ(at: int, other: int, way: int) -> bool:
        (paper, key, slot, version, _), (_, keys, _, other_version, _) = theirs[at], ours[other]
        # A question that was replaced in a quiz has another id. So has a copy for another class.
        systems = map(papers.system_of, keys.split(";"))
        replaced = way and key and slot and paper in own and papers.system_of(key) in systems
        return bool(replaced or (way == 2 and version and other_version))

    found: dict[int, int] = {}
    for way in range(3):
        free, taken = defaultdict(list), set(found.values())
        for other in (other for other in ours if other not in taken):
            for clue in ways(*ours[other])[way]:
                free[clue].append(other)
        for at in [at for at in theirs if at not in found]:
            twins = (other for clue in ways(*theirs[at])[way] for other in free[clue])
            if twin := next((t for t in twins if t not in taken and not differ(at, t, way)), None):
                found[at] = twin
                taken.add(twin)
    return found


def _by_id(table: pd.DataFrame, columns: list[str]) -> dict[int, tuple]:
    rows = zip(*(table[column].tolist() for column in columns), strict=True)
    return dict(zip(table.index.tolist(), rows, strict=True))


def _titles(
    records: Records,
    saved: pd.DataFrame,
    incoming: pd.DataFrame,
    targets: Mapping[str, str],
    classes: list[int],
) -> dict[str, str]:
    """New work gets a title of its own: with its class if another has that title, or a number."""
    saved_titles, given = (dict(distinct(t, ["paper", "assessment"])) for t in (saved, incoming))
    sat = distinct(records.sittings, ["class_id", "title"])
    own = {title.casefold() for class_id, title in sat if class_id in classes}
    taken = {title.casefold() for title in saved_titles.values()}
    elsewhere, reserved = taken - own, {title.casefold() for title in given.values()}
    class_name = records.classes["name"][classes[0]] if len(classes) == 1 else ""
    titles = {"": ""} | {paper: saved_titles[target] for paper, target in targets.items()}
    for paper, title in given.items():
        if paper not in titles:
            stem = (
                f"{title} ({class_name})" if class_name and title.casefold() in elsewhere else title
            )
            titles[paper], number = stem, 1
            while (key := titles[paper].casefold()) in taken or (number > 1 and key in reserved):
                titles[paper] = f"{stem} ({(number := number + 1)})"
            taken.add(key)
    return titles


def _updated(records: Records, incoming: pd.DataFrame, known: Mapping[int, int]) -> Records:
    """Saved questions take the file's concepts, unless the teacher gave theirs, and its ids."""
    given = _by_id(incoming, ["concepts", "key"])
    saved = _by_id(records.questions, ["concepts", "key", "own_tags"])
    changed = {}
    for at, question in known.items():
        (tags, key), (old_tags, keys, own_tags) = given[at], saved[question]
        new = (tags if tags and not own_tags else old_tags, joined_keys(keys, key))
        if new != (old_tags, keys):
            changed[question] = new
    if not changed:
        return records
    questions = records.questions.copy()
    questions.loc[list(changed), ["concepts", "key"]] = list(changed.values())
    return replace(records, questions=questions)


def _as_new(fresh: pd.DataFrame, titles: Mapping[str, str], saved: pd.DataFrame) -> pd.DataFrame:
    """Under their saved titles. Questions inherit the concepts that their quiz has as one mark."""
    inherited: dict[str, str] = {}
    for title, label, concepts in _by_id(saved, ["assessment", "label", "concepts"]).values():
        if label == title:
            inherited.setdefault(title, concepts)
    keys, rows = set(saved["key"].tolist()), []
    columns = ["paper", "assessment", "label", "version", "concepts", "slot", "key", "points"]
    for paper, old, label, version, tags, slot, key, points in _by_id(fresh, columns).values():
        title = titles[paper]
        label = title + label.removeprefix(old) if old and label.startswith(old) else label
        # An id stays with the question that had it first.
        key = "" if not slot and key in keys else key
        rows.append((title, label, version, tags or inherited.get(title, ""), key, points))
    return pd.DataFrame(
        rows, columns=["assessment", "label", "variant", "concepts", "key", "points"]
    )


def _with_new_titles(
    records: Records,
    found: SameWork,
    incoming: pd.DataFrame,
    targets: Mapping[str, str],
    classes: list[int],
) -> Records:
    """A column takes the title that it now has in the file, if no other class has sat it."""
    titles = records.questions["assessment"]
    sizes, taken = titles.value_counts(), set(titles.str.casefold())
    shared = set(records.sittings["title"][~records.sittings["class_id"].isin(classes)])
    given = dict(distinct(incoming, ["paper", "assessment"]))
    former, class_names = records.retitles["old"].str.casefold(), records.classes["name"]
    taken |= set(former)
    changes = {}
    for paper in sorted(found.renamed & targets.keys()):
        old, new = targets[paper], given[paper].casefold()
        is_own = sizes.get(old) == 1 and old not in shared
        if is_own and new not in {*taken, *papers.stems(old, set(class_names.str.casefold()))}:
            changes[old] = given[paper]
            taken.add(new)
    return retitled_assessments(records, changes) if changes else records
