"""Which question each entry answers, and what to call it."""

import numpy as np
import pandas as pd

from kt_core.data.arrays import Ints
from kt_core.gradebooks.bulk import first_places
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.texts import Texts, distinct_rows, table_of
from kt_core.gradebooks.titles import QUESTION_NUMBER, numbered, one_spelling


def list_questions(entries: Entries) -> tuple[Ints, pd.DataFrame]:
    """Each entry's question, and the questions: `label`, `variant`, `assessment` and `key`.

    The first three together tell them apart.
    """
    header, fields = entries.header, entries.fields
    works = pd.Series(range(len(entries.works)), dtype="str")
    assessment = fields[Role.ASSESSMENT].used().changed(one_spelling)
    if header.score_role and not header.hand_kept and not header.format.one_quiz:
        # These exports have a row per assignment, unless they are logs of practice.
        is_log = header.score_role == Role.SCORE
        assessment = assessment if is_log else assessment.otherwise(fields[Role.ITEM])
    parts = {"label": fields[Role.ITEM], "variant": fields[Role.VARIANT], "assessment": assessment}
    codes, first = distinct_rows([*parts.values(), Texts(entries.work, works)])
    if not header.score_role:
        # Keep to the order of the columns, whoever was absent from the first row.
        order = np.argsort(entries.work[first], kind="stable")
        codes, first = np.argsort(order)[codes], first[order]
    elif (blank := fields[Role.ITEM].blank & ~entries.cells.blank).any():
        raise GradebookError(f"Row {entries.row[blank.argmax()] + 1} has a mark but no question.")

    keys = Texts(entries.work, pd.Series([work.key for work in entries.works], dtype="str"))
    questions = table_of(parts | {"key": keys}, first)
    # Two columns with one title are two questions.
    if len(entries.works) > 1 and not questions["label"].is_unique:
        repeat = questions.groupby(list(parts)).cumcount()
        second = (questions["variant"] + " #" + (repeat + 1).astype("str")).str.strip()
        questions["variant"] = questions["variant"].mask(repeat > 0, second)
    return codes, questions


def item_names(questions: pd.DataFrame, *, shared_titles: bool = False) -> pd.Series:
    """A name for each question, made longer only where it has to be to tell two apart.

    With `shared_titles`, a title that is more than a number is one question in every assessment.
    """
    label, assessment, variant = (questions[name] for name in ("label", "assessment", "variant"))
    if label.is_unique:
        return label
    in_several = assessment.groupby(label).transform("nunique") > 1
    if shared_titles:
        in_several &= label.str.fullmatch(QUESTION_NUMBER)
    names = label.mask(
        in_several & (assessment != "") & (assessment != label), assessment + " " + label
    )
    clash = (variant.groupby(names).transform("nunique") > 1) & (variant != "")
    names = names.mask(clash, names + " (" + variant.str.removeprefix("#") + ")")
    return names if shared_titles else numbered(names)


def all_tags(concepts: Texts, question: Ints, size: int) -> pd.Series:
    """For each question, every concept that any of its entries has."""
    both = question * len(concepts.values) + concepts.codes
    pairs = first_places(both, size * len(concepts.values))
    tags = concepts[pairs].series().set_axis(question[pairs])
    if not tags.index.is_unique:
        every: dict[int, dict[str, None]] = {}
        for number, cell in zip(tags.index.tolist(), tags.tolist(), strict=True):
            every.setdefault(number, {}).update(dict.fromkeys(filter(None, cell.split(";"))))
        tags = pd.Series({number: ";".join(names) for number, names in every.items()})
    return tags.reindex(range(size), fill_value="").astype("str")
