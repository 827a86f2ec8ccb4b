"""The flags that `trace` and `report` share: the model, the standard, the day and the class."""

from argparse import Namespace
from datetime import date
from typing import NamedTuple, Self

import pandas as pd

from kt_core import make_tracer
from kt_core.data.answers import known_by
from kt_core.gradebooks.errors import quoted, quoted_list
from kt_core.insights.verdicts import MasteryCriteria
from kt_core.school.combining import latest_classes
from kt_core.tracers.base import Tracer
from kt_core.wording import in_name_order


class Judging(NamedTuple):
    tracer: Tracer
    """Not yet fitted."""
    criteria: MasteryCriteria
    as_of: date | None

    @classmethod
    def of(cls, options: Namespace) -> Self:
        """Raises ValueError for a flag that makes no sense."""
        if not (0 < options.standard < 100 and 50 < options.confidence < 100):
            raise ValueError("--standard must be between 0 and 100, and --confidence 50 and 100.")
        criteria = MasteryCriteria(options.standard / 100, options.confidence / 100)
        return cls(make_tracer(options.model), criteria, _date(options.as_of))

    def known(self, answers: pd.DataFrame) -> pd.DataFrame:
        """The answers up to `as_of`. Raises ValueError if there are none."""
        if not self.as_of:
            return answers
        if answers["time"].isna().all():
            raise ValueError("--as-of needs dates, and this file has none.")
        if not (known := known_by(answers, self.as_of)).any():
            raise ValueError(f"There are no marks by {self.as_of}.")
        return answers[known]


def students_by_class(answers: pd.DataFrame, only: str | None) -> dict[str, list[str]]:
    """The students who are now in each class, or in `only`. With no classes, the name is ""."""
    classes = {"": answers["student"].unique().tolist()}
    if "class" in answers:
        homes = latest_classes(answers)
        members = homes.groupby(homes).groups
        classes = {name: members[name].tolist() for name in in_name_order(members)}
    if only is not None and only not in classes:
        found = quoted_list(filter(None, classes)) or "none"
        raise ValueError(f"There is no class called {quoted(only)}. The classes are: {found}.")
    return classes if only is None else {only: classes[only]}


def _date(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError as error:
        raise ValueError(f"--as-of needs a date such as 2026-10-31, not {text}.") from error
