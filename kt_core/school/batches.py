"""A batch of new marks, from a file or from the grid, and the one way into the records."""

import pandas as pd

from kt_core.school.classes import with_sittings
from kt_core.school.details import with_absences
from kt_core.school.enrolling import SPELL
from kt_core.school.pairing import CELL
from kt_core.school.row_keys import is_among
from kt_core.school.tables import Records


def with_batch(records: Records, batch: pd.DataFrame) -> Records:
    """With these new marks and absences, and a sitting for any assessment that had none.

    `batch` has `class_id`, `person`, `question` and `score`, and any other columns of the marks. A
    score of NaN is an absence, which counts only in a class that the student was enrolled in.
    """
    is_absence = batch["score"].isna()
    marks, absent = batch[~is_absence], batch.loc[is_absence, ["class_id", *CELL]]
    absent = absent[is_among(absent, records.enrolments, SPELL)]
    after = records.extended("marks", marks.assign(imported=marks["score"]))
    return with_sittings(with_absences(after, absent))
