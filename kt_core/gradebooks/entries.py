"""Entries: every cell of marks in a sheet, in reading order, with what the sheet says about it."""

import html
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.data.arrays import Floats, Ints
from kt_core.gradebooks.bulk import factorized, in_pieces, stable_order
from kt_core.gradebooks.cells import cell_name
from kt_core.gradebooks.choices import marked_against_key
from kt_core.gradebooks.errors import quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.limits import MOST_ANSWERS, check
from kt_core.gradebooks.marks import parse_marks
from kt_core.gradebooks.rows import Rows
from kt_core.gradebooks.score_columns import FIELDS, RARER_FIELDS, ScoreColumn
from kt_core.gradebooks.tags import clean_tags, topic_of_each
from kt_core.gradebooks.texts import Texts, combinations, distinct_rows

CLOCK = r"(\d\d?:\d\d(:\d\d)?( ?[ap]m)?)?"
NOT_DONE = "not (attempted|submitted)|exempt"


@dataclass(frozen=True)
class Entries:
    header: Header
    described: dict[Role, int]
    works: list[ScoreColumn]
    row: Ints
    work: Ints
    serial: Floats
    """The number that the exporting system gave each answer, or NaN."""
    cells: Texts
    fields: dict[Role, Texts]
    """Concepts are joined by semicolons."""

    @classmethod
    def of(cls, header: Header, rows: Rows, works: list[ScoreColumn]) -> Self:
        body, format_ = rows.body, header.format
        check(len(body) * len(works), MOST_ANSWERS, "marks")
        body, serial = _in_serial_order(header, body)
        fields = _fields(header, works, body)
        cells = Texts.interleaved([_first_filled(header, w.columns, body) for w in works])
        if Role.STATUS in fields:
            cells = cells.blanked(fields[Role.STATUS].matches(NOT_DONE))
        if Role.KEY in fields:
            cells = marked_against_key(cells, fields[Role.KEY])
            one_mark = Texts.constant("1", len(cells)).blanked(fields[Role.KEY].blank)
            fields[Role.POINTS] = fields[Role.POINTS].otherwise(one_mark)
        entries = cls(
            header,
            rows.described,
            works,
            row=body.repeat(len(works)) if len(works) > 1 else body,
            serial=serial.repeat(len(works)) if len(works) > 1 else serial,
            work=np.tile(np.arange(len(works)), len(body))
            if len(works) > 1
            else np.zeros(len(body), int),
            cells=cells,
            fields=fields,
        )
        return entries._once_each() if format_.once_per else entries

    def __getitem__(self, entries: Ints) -> Self:
        fields = {role: texts[entries] for role, texts in self.fields.items()}
        row, work, cells = self.row[entries], self.work[entries], self.cells[entries]
        return replace(
            self, row=row, work=work, serial=self.serial[entries], cells=cells, fields=fields
        )

    def place(self, entry: int, role: Role | None = None) -> str:
        """Where an entry's mark is, or its field with this role."""
        work, row = self.works[self.work[entry]], self.row[entry]
        column, title = work.columns[0], work.heading
        if role and role in work.sources and not work.texts.get(role):
            column = work.sources[role][0]
            title = self.header.titles[column]
        elif role:
            row = self.described.get(role, self.header.row)
        return f"cell {cell_name(row, column)} (row {row + 1}, column {quoted(title)})"

    def _once_each(self) -> Self:
        """One entry, with all the concepts, for an answer logged once per concept or option."""
        # An entry whose serial number is its own repeats no other.
        rises = np.concatenate([[True], self.serial[1:] > self.serial[:-1], [True]])
        if not len(doubtful := np.flatnonzero(~(rises[1:] & rises[:-1]))):
            return self
        columns = (self.header.find(title) for title in self.header.format.once_per)
        same, earliest = distinct_rows(
            [
                self.header.sheet.column(at)[self.row[doubtful]].used()
                for at in columns
                if at is not None
            ]
        )
        if len(earliest) == len(doubtful):
            return self
        original = np.arange(len(self.row))
        original[doubtful] = doubtful[earliest[same]]
        answer, first = factorized(original, len(original))
        tags = self.fields[Role.CONCEPTS]
        joined = tags[first]
        repeat = pd.Series(answer).groupby(answer).cumcount().to_numpy()
        for number in range(1, min(repeat.max(initial=0), 30) + 1):
            further = np.full(len(first), len(tags.values))
            further[answer[repeat == number]] = tags.codes[repeat == number]
            joined = joined.joined(Texts(further, pd.Series([*tags.values, ""], dtype="str")), ";")
        once = self[first]
        return replace(once, fields=once.fields | {Role.CONCEPTS: joined.changed(clean_tags)})


def _fields(header: Header, works: list[ScoreColumn], body: Ints) -> dict[Role, Texts]:
    """What the sheet says of each entry, such as its question, concepts and date."""
    rarer = (role for role in RARER_FIELDS if any(work.has(role) for work in works))
    fields = {role: _field(header, works, body, role) for role in (*FIELDS, *rarer)}
    if header.format.html:
        for role in {Role.ITEM, Role.RESPONSE} & fields.keys():
            fields[role] = fields[role].used().changed(_without_html)
    if (prefix := header.find(header.format.item_prefix)) is not None:
        fields[Role.ITEM] = header.sheet.column(prefix)[body].joined(fields[Role.ITEM], " / ")
    if Role.TOPICS not in fields:
        return fields | {Role.CONCEPTS: _concepts(header, fields[Role.CONCEPTS], body)}
    topics = fields[Role.TOPICS]
    concepts = _concepts(header, fields[Role.CONCEPTS].otherwise(topics), body)
    return fields | {Role.CONCEPTS: concepts, Role.TOPICS: topic_of_each(concepts, topics)}


def _field(header: Header, works: list[ScoreColumn], body: Ints, role: Role) -> Texts:
    """Each entry's text for a role: its column of marks' own, or else a cell in its row."""
    titled = [work.texts.get(role, "") for work in works]
    sources = [work.sources.get(role, []) for work in works]
    if len(set(titled)) == 1 and not any(sources):
        return Texts.constant(titled[0], len(body) * len(works))
    if not any(sources):
        texts = Texts.of(titled)
        return Texts(np.tile(texts.codes, len(body)), texts.values)
    if not any(titled) and all(source == sources[0] for source in sources):
        cells = _first_filled(header, sources[0], body, role)
        return cells if len(works) == 1 else cells[np.arange(len(body)).repeat(len(works))]
    columns = [
        _first_filled(header, source, body, role)
        if source and not text
        else Texts.constant(text, len(body))
        for text, source in zip(titled, sources, strict=True)
    ]
    return Texts.interleaved(columns)


def _first_filled(
    header: Header, columns: list[int], body: Ints, role: Role | None = None
) -> Texts:
    first, *rest = (header.sheet.column(column)[body] for column in columns)
    if role == Role.POINTS and header.format.out_of:
        counts = np.nansum([parse_marks(cells, {}).mark for cells in (first, *rest)], axis=0)
        return Texts.of([f"{number:g}" for number in counts])
    for other in rest:
        # A date and a time of day may have a column each.
        if role == Role.TIME and other.matches(CLOCK).all():
            first = first.joined(other, " ")
        elif role == Role.TIME and first.matches(CLOCK).all():
            first = other.joined(first, " ")
        else:
            first = first.otherwise(other)
    return first


def _concepts(header: Header, tags: Texts, body: Ints) -> Texts:
    format_ = header.format
    tags = tags.used()
    if format_.concept_separator != ";":
        tags = tags.changed(lambda names: names.str.replace(";", ",").replace("NA", ""))
    if format_.concept_separator:
        tags = tags.changed(lambda names: names.str.replace(format_.concept_separator, ";"))
    if (column := header.find(format_.concept_ids)) is not None:
        # A row with several concepts numbers them all but names only one.
        codes, pairs = combinations({"ids": header.sheet.column(column)[body], "name": tags})
        pairs["ids"] = pairs["ids"].str.removesuffix(".0").replace("NA", "")
        name_of = dict(pairs[pairs["name"] != ""].to_numpy())
        names = []
        for ids, name in pairs.to_numpy():
            unnamed = [number for number in ids.split("_") if number and number not in name_of]
            named = [name_of[number] for number in ids.split("_") if number in name_of]
            if name and name not in named:
                named, unnamed = [name, *named], unnamed[1:]
            names.append(";".join([*named, *(f"Skill {number}" for number in unnamed)]))
        tags = Texts(codes, pd.Series(names, dtype="str"))
    return tags.changed(clean_tags)


def _without_html(texts: pd.Series) -> pd.Series:
    bare = texts.str.replace(r"</?(p|b|i|em|strong|span|div|br)\b[^<>]*>", "", regex=True)
    return bare.map(lambda text: " ".join(html.unescape(text).split()))


def _in_serial_order(header: Header, rows: Ints) -> tuple[Ints, Floats]:
    """The rows and their serial numbers, which are NaN if the file has none."""
    if (column := header.find(header.format.sort_by)) is None:
        return rows, np.full(len(rows), np.nan)
    texts = header.sheet.column(column)[rows]
    serial = texts.each(lambda values: np.concatenate(in_pieces(_numbers, pa.array(values))))
    order = stable_order(serial)
    return rows[order], serial[order]


def _numbers(texts: pa.Array) -> Floats:
    """NaN for any text that is not a plain number."""
    is_number = pc.ascii_is_decimal(texts)
    if is_number.false_count:
        is_number = pc.match_substring_regex(texts, r"^[0-9]+(\.[0-9]*)?$")
    return pc.if_else(is_number, texts, "nan").cast(pa.float64()).to_numpy()
