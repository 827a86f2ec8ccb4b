"""Put two courses' records together, and give records new ids."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from kt_core.gradebooks.titles import assessment_in, unused_name
from kt_core.school.curriculum import one_row_per_concept, without_cycle
from kt_core.school.edits import unmarked, with_renames
from kt_core.school.pairing import united
from kt_core.school.tables import REFERENCES, SCHEMA, Records

QUESTION = ["assessment", "label", "variant"]


def shared_titles(course: Records, other: Records) -> dict[str, bool]:
    """The assessments of `other` whose titles `course` has too, and whether the two look alike.

    Alike means the same questions, with the same marks available. Only a teacher can say that two
    papers are one.
    """
    ours, theirs = _papers(course), _papers(other)
    return {
        title: ours[title.casefold()] == theirs[title.casefold()]
        for title in other.questions["assessment"].unique()
        if title.casefold() in ours
    }


def joined(course: Records, other: Records, same: Collection[str]) -> Records:
    """One course with the classes of both.

    Args:
        course: The whole course that stays. Its tags, topics and scale hold where both speak.
        other: The whole course that joins it.
        same: Those of the `shared_titles` that are one paper. The rest are numbered apart.

    Raises:
        ValueError: If the prerequisites of both, taken together, form a cycle.
    """
    spelling = {title.casefold(): title for title in course.questions["assessment"].unique()}
    taken = {*course.questions["assessment"], *other.questions["assessment"]}
    titles = {}
    for title in shared_titles(course, other):
        titles[title] = spelling[title.casefold()] if title in same else unused_name(title, taken)
        taken.add(titles[title])
    other = replace(other, first_free={n: course.next_ids(n, 1)[0] for n in SCHEMA})
    other = _respelled(retitled_assessments(other, titles), course)

    ours = course.questions.reset_index(names="id")[["id", *QUESTION]]
    twins = other.questions.reset_index(names="twin").merge(ours, on=QUESTION)
    twins = twins.drop_duplicates("twin").drop_duplicates("id").set_index("id")
    course = replace(course, questions=_with_twins(course.questions, twins))
    other = replace(other, questions=other.questions.drop(twins["twin"]))
    other = with_ids(other, {"questions": dict(zip(twins["twin"], twins.index, strict=True))})

    tables = {name: pd.concat([getattr(course, name), getattr(other, name)]) for name in SCHEMA}
    tables["students"] = tables["students"][~tables["students"].index.duplicated()]
    # A student who is in both may bring the same marks twice, as from a restored backup.
    tables["marks"] = united(course.marks, other.marks)
    tables["absences"] = unmarked(tables["absences"], tables["marks"])
    tables["concepts"] = _both_curricula(course.concepts, other.concepts)
    tables["levels"] = course.levels if len(course.levels) else other.levels
    distinct = {"renames": ["old"], "labels": ["person", "name"]}
    for name, columns in (distinct | {"aliases": list(SCHEMA["aliases"])}).items():
        tables[name] = tables[name].drop_duplicates(columns)
    tables = {name: table.sort_index() for name, table in tables.items()}
    return without_cycle(replace(course, **tables, opened=(*course.opened, *other.opened)))


def retitled_assessments(records: Records, titles: Mapping[str, str]) -> Records:
    """With each assessment in `titles` under its new title, in every class.

    The old titles are remembered, for files that go on using them.
    """
    if not titles:
        return records
    after = replace(
        records,
        questions=with_titles(records.questions, titles),
        sittings=records.sittings.replace({"title": titles}),
        reteaches=records.reteaches.replace({"after": titles}),
        deferrals=records.deferrals.replace({"after": titles}),
        retitles=records.retitles.replace({"new": titles}),
    )
    changed = pd.DataFrame(list(titles.items()), columns=["old", "new"])
    both = after.extended("retitles", changed).retitles
    return replace(after, retitles=both[both["old"] != both["new"]].drop_duplicates())


def with_titles(questions: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """Questions with new assessment titles, also where a label such as "Quiz 1 Q2" holds one."""
    labels = [
        titles[title] + label.removeprefix(title)
        if title in titles and title in (label, assessment_in(label))
        else label
        for title, label in zip(questions["assessment"], questions["label"], strict=True)
    ]
    return questions.assign(
        assessment=questions["assessment"].replace(titles), label=pd.array(labels, "str")
    )


def with_ids(records: Records, ids: Mapping[str, Mapping[int, int]]) -> Records:
    """With other ids for some rows, and all references to them. `ids` is by table, then old id."""
    tables = {}
    for name in SCHEMA:
        rows = getattr(records, name)
        for column, table in REFERENCES.items():
            if column in rows and ids.get(table):
                rows = rows.assign(**{column: _mapped(rows[column], ids[table])})
        if name == "questions" and ids.get(name):
            original = rows["original"]
            rows = rows.assign(original=original.map(ids[name]).astype(float).fillna(original))
        if ids.get(name):
            rows = rows.set_axis(_mapped(rows.index.to_series(), ids[name]).array).sort_index()
        tables[name] = rows
    opened = tuple(ids.get("classes", {}).get(old, old) for old in records.opened)
    return replace(records, **tables, opened=opened)


def renumbered(records: Records, first_free: Mapping[str, int]) -> Records:
    """With every row under a new id, counting up from `first_free`."""
    ids = {
        name: {old: first_free.get(name, 1) + at for at, old in enumerate(table.index)}
        for name in SCHEMA
        if len(table := getattr(records, name))
    }
    # The id of an original that has been removed could now fall to another question.
    original = records.questions["original"].where(lambda id_: id_.isin(records.questions.index))
    records = replace(records, questions=records.questions.assign(original=original))
    return replace(with_ids(records, ids), first_free=first_free)


def _with_twins(questions: pd.DataFrame, twins: pd.DataFrame) -> pd.DataFrame:
    """With what only another course says of the same questions. `twins` is by our ids."""
    questions, ours = questions.copy(), questions.loc[twins.index]
    for column, flag in (("concepts", "own_tags"), ("answer", "answer_checked")):
        same = (ours[column] == "") | (ours[column] == twins[column])
        questions.loc[twins.index, flag] = ours[flag] | (twins[flag] & same)
    for column in ("concepts", "text", "answer", "link"):
        questions.loc[twins.index, column] = ours[column].mask(ours[column] == "", twins[column])
    questions.loc[twins.index, "excluded"] = ours["excluded"] | twins["excluded"]
    questions.loc[twins.index, "key"] = pd.array(
        list(map(joined_keys, ours["key"], twins["key"], strict=True)), "str"
    )
    return questions


def joined_keys(*cells: str) -> str:
    """One question's `key`, with the ids in all of these. Each class's copy has its own."""
    return ";".join(dict.fromkeys(filter(None, ";".join(cells).split(";"))))


def _both_curricula(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Our concepts and then the rest of theirs, each with the prerequisites that either gives."""
    both = one_row_per_concept(pd.concat([ours, theirs]))
    return both.set_axis(both.index.sort_values())


def _mapped(values: pd.Series, ids: Mapping[int, int]) -> pd.Series:
    return values.map(pd.Series(ids)).fillna(values).astype("int64")


def _papers(records: Records) -> dict[str, set[tuple]]:
    questions = records.questions.fillna({"points": 0})
    papers = questions.groupby(questions["assessment"].str.casefold())
    columns = ["label", "variant", "points"]
    return {title: set(rows[columns].itertuples(index=False)) for title, rows in papers}


def _respelled(other: Records, course: Records) -> Records:
    """With its concepts under the names that `course` has for them."""
    columns = {"questions": ["concepts"], "concepts": ["name", "prerequisites"]}
    columns |= {name: ["concept"] for name, table in SCHEMA.items() if "concept" in table}
    tables = {}
    for name, cells in columns.items():
        rows = getattr(other, name)
        tables[name] = rows.assign(**{c: with_renames(course, rows[c]) for c in cells})
    return replace(other, **tables)
