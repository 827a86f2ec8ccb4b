"""Reading a teacher's file: bytes → cells → layout → answers."""

from kt_core.gradebooks.errors import DateOrderNeeded, GradebookError, MaximaNeeded
from kt_core.gradebooks.reader import Gradebook, read_gradebook

__all__ = ["DateOrderNeeded", "Gradebook", "GradebookError", "MaximaNeeded", "read_gradebook"]
