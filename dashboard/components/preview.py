"""Show what a file would change in a course, and ask about whatever is in doubt."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components.columns import ask_about_labels, show_columns
from dashboard.components.reading import Reading
from dashboard.widgets import bullets, literal, table_height
from dashboard.wording import uploads as wording
from kt_core.gradebooks import Gradebook
from kt_core.school.enrolling import Leaver, Move
from kt_core.school.importing import Choices, Differing, Import
from kt_core.wording import count, listing

SAMPLE_ROWS = 200
MOST_ASKED = 60
MOST_UNFOLDED = 5
SOMEONE_NEW, NEW_WORK = 0, ""
PERCENT = st.column_config.NumberColumn(format="percent")


@dataclass(frozen=True)
class Form:
    """The teacher's answers about one file and course.

    A widget notes its answer as soon as it changes, so the import is worked out once for a click,
    before any of them is drawn.
    """

    key: str

    @property
    def choices(self) -> Choices:
        return st.session_state.get(f"choices {self.key}", Choices())

    def noting(self, name: str, change: Callable[[Choices, Any], Choices]) -> dict[str, Any]:
        """A widget's `key` and `on_change`. `change` is given the widget's new value."""
        key = f"{name} {self.key}"

        def note() -> None:
            st.session_state[f"choices {self.key}"] = change(self.choices, st.session_state[key])

        return {"key": key, "on_change": note}

    def noting_entry(self, field: str, entry: object, suggestion: object) -> dict[str, Any]:
        """Likewise, for one entry of a mapping in `Choices`. 0 and "" are noted as None."""

        def change(choices: Choices, value: object) -> Choices:
            value = value if isinstance(value, bool) else value or None
            changed: dict[str, Any] = {field: {**getattr(choices, field), entry: value}}
            return replace(choices, **changed)

        return self.noting(f"{field} {entry} {suggestion}", change)


def show_reading(reading: Reading) -> None:
    """What was read, and what was left out."""
    gradebook = reading.gradebook
    st.text(wording.read_as(gradebook))
    bullets(gradebook.notes or ["Nothing was left out."], reading.key)
    ask_about_labels(gradebook.columns, reading.key)


def show_details(reading: Reading) -> None:
    """What each column holds, and the first marks."""
    gradebook = reading.gradebook
    show_columns(gradebook.columns, reading.key)
    with st.expander("The first marks, as read"):
        sample = gradebook.answers.head(SAMPLE_ROWS).replace("", None).dropna(axis=1, how="all")
        st.dataframe(sample, column_config={"score": PERCENT}, hide_index=True, height=220)


def ask_about(result: Import, gradebook: Gradebook, form: Form) -> None:
    """Everything that the import has on offer, with its suggestions filled in."""
    if gradebook.title:
        typed = form.choices.title
        st.text_input(
            "Name of this assessment",
            typed or result.title,
            help="Give the name of one that the class has sat to add to it or to correct it.",
            width=480,
            **form.noting(f"title {typed or result.title}", lambda c, t: replace(c, title=t)),
        )
    _ask_about_people(result, wording.people(gradebook), form)
    _ask_about_enrolments(result, form)
    _ask_about_similar_work(result, form)
    _ask_about_saved_work(result, form)
    if len(result.differences):
        _ask_about_differences(result, form)


def _ask_about_people(result: Import, names: pd.Series, form: Form) -> None:
    doubts = result.matches.doubts
    offers = {at: own for at, own in result.matches.offers.items() if at not in result.erased}
    doubtful_first = sorted(filter(offers.get, offers), key=lambda at: at not in doubts)
    asked = doubtful_first[:MOST_ASKED]
    if asked:
        st.markdown("**Who are these?** The class has nobody under quite these names.")
        students, columns = wording.students(result.records), st.columns(3)
    for place, person in enumerate(asked):
        likely = doubts[person].likely if person in doubts else None
        options = {student: students[student] for student in offers[person]}
        options[SOMEONE_NEW] = "Someone new"
        chosen = form.choices.students.get(person, likely)
        columns[place % 3].selectbox(
            f"{literal(names[person])} is",
            options,
            list(options).index(chosen if chosen in options else SOMEONE_NEW),
            options.__getitem__,
            **form.noting_entry("students", person, hash((likely, *options))),
        )
    if rest := [at for at in offers if at not in asked and at not in doubts]:
        st.text(f"New to the class: {listing(names[rest], MOST_ASKED)}.")
    if result.erased:
        st.warning(
            f"Left out {count(len(result.erased), 'student')} whose name, id or email matches "
            "someone you erased."
        )
        st.multiselect(
            "Add them after all",
            result.erased,
            [person for person in form.choices.welcome_back if person in result.erased],
            names.get,
            **form.noting("back", lambda c, people: replace(c, welcome_back=tuple(people))),
        )


def _ask_about_enrolments(result: Import, form: Form) -> None:
    offered: list[tuple[str, Move | Leaver, str]] = [
        *(("moves", one, wording.move(result.records, one)) for one in result.moves),
        *(("leavers", one, wording.leaver(result.records, one)) for one in result.leavers),
    ]
    if not offered:
        return
    st.markdown("**Has the class changed?** Whoever moves or leaves keeps all their marks.")
    with st.container(height=260 if len(offered) > 2 * MOST_UNFOLDED else "content", gap=None):
        for field, one, sentence in offered:
            st.checkbox(
                literal(sentence),
                getattr(form.choices, field).get(one.student, one.likely),
                **form.noting_entry(field, one.student, one.likely),
            )


def _ask_about_similar_work(result: Import, form: Form) -> None:
    if not (unsure := {paper: work for paper, work in result.work.items() if not work.evident}):
        return
    question = "**Is this new work?** The course has work like it."
    if is_long := len(unsure) > MOST_UNFOLDED:
        shared = sum(bool(form.choices.work.get(p, work.likely)) for p, work in unsure.items())
        question += f" {shared} of these {len(unsure)} count as the same."
    st.markdown(question)
    with st.expander("Check each") if is_long else st.container():
        columns = st.columns(2)
        for place, (paper, work) in enumerate(list(unsure.items())[:MOST_ASKED]):
            options = {s: wording.saved_work(result.records, s) for s in work.candidates}
            options[NEW_WORK] = "New work"
            chosen = form.choices.work.get(paper, work.likely)
            columns[place % 2].selectbox(
                f"“{literal(paper)}” is",
                options,
                list(options).index(chosen if chosen in options else NEW_WORK),
                options.__getitem__,
                **form.noting_entry("work", paper, work),
            )


def _ask_about_saved_work(result: Import, form: Form) -> None:
    if not (evident := [paper for paper, work in result.work.items() if work.evident]):
        return

    def change(choices: Choices, new: list[str]) -> Choices:
        rest = {p: saved for p, saved in choices.work.items() if p not in evident}
        return replace(choices, work={**rest, **dict.fromkeys(new)})

    st.multiselect(
        f"The class already has {count(len(evident), 'assessment')} in this file. "
        "Is any of that new work after all?",
        evident,
        [paper for paper in evident if form.choices.work.get(paper, True) is None],
        placeholder="No",
        **form.noting(f"new work {hash(tuple(evident))}", change),
    )


def _ask_about_differences(result: Import, form: Form) -> None:
    rows = result.differences.head(SAMPLE_ROWS)
    table = {
        "Student": rows["person"].map(result.records.names),
        "Question": rows["question"].map(result.records.items),
        "Saved": rows["saved"],
        "In this file": rows["score"],
    }
    options = list(Differing)
    st.radio(
        f"**{count(len(result.differences), 'mark')} not as saved**",
        options,
        index=options.index(result.differing),
        horizontal=True,
        **form.noting(f"differing {result.differing}", lambda c, d: replace(c, differing=d)),
    )
    st.dataframe(
        pd.DataFrame(table),
        column_config={"Saved": PERCENT, "In this file": PERCENT},
        hide_index=True,
        placeholder="excused",
        height=table_height(len(rows), 6),
    )
