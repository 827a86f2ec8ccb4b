"""What an open tab must follow at once, so that it shows no name that it should not."""

from typing import NamedTuple, Self

from kt_core.school import School


class Privacy(NamedTuple):
    projector: bool
    erased: int
    """Goes up with each erasure of a student whom the user could see."""

    @classmethod
    def of(cls, school: School) -> Self:
        return cls(school.projector(), len(school.erased().hashes))
