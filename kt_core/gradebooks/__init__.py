"""Reading a teacher's file: bytes → sheets → header, rows and columns of work → answers."""

from kt_core.gradebooks.errors import (
    DateOrderNeeded,
    FarDate,
    GradebookError,
    LayoutNeeded,
    MaximaNeeded,
    RolesNeeded,
    ScaleNeeded,
)
from kt_core.gradebooks.gradebook import Gradebook
from kt_core.gradebooks.reader import read_gradebook

__all__ = [
    "DateOrderNeeded",
    "FarDate",
    "Gradebook",
    "GradebookError",
    "LayoutNeeded",
    "MaximaNeeded",
    "RolesNeeded",
    "ScaleNeeded",
    "read_gradebook",
]
