"""The caller's answers to what a file does not say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from kt_core.gradebooks.cells import column_letter
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.marks import Scale

Maxima = Mapping[str, float] | Literal["highest"] | None
FarDates = Literal["keep", "correct"] | None
UNDECIDED = "*"
"""In place of a column's name, stands for every column that would otherwise be asked about."""


class ChosenRoles:
    """What the caller says that columns hold, each named by its title or as "column F"."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        if unknown := [role for role in columns.values() if role not in tuple(Role)]:
            raise GradebookError(
                f"A column cannot hold {quoted(unknown[0])}. Choose from {', '.join(Role)}."
            )
        self._roles = {name.casefold(): Role(role) for name, role in columns.items()}
        self.undecided = self._roles.pop(UNDECIDED, None)

    def of(self, position: int, title: str) -> Role | None:
        if not self._roles:
            return None
        names = (placed_name(position, title), placed_name(position, ""), title)
        return next(filter(None, (self._roles.get(name.casefold()) for name in names)), None)

    def in_row(self, titles: list[str]) -> dict[int, Role]:
        if not self._roles:
            return {}
        return {at: role for at, title in enumerate(titles) if (role := self.of(at, title))}


def placed_name(position: int, title: str) -> str:
    """A name for a column that has no title, or shares its title with another."""
    place = f"column {column_letter(position)}"
    return f"{title} ({place})" if title else place


@dataclass(frozen=True)
class Options:
    """Those of `read_gradebook` that bear on one sheet."""

    chosen: ChosenRoles
    maxima: Maxima = None
    scale: Scale = field(default_factory=dict)
    prefix: str = ""
    """Goes before a question's name in `maxima`, to tell apart those of several sheets."""

    def __post_init__(self) -> None:
        if isinstance(self.maxima, str) and self.maxima != "highest":
            raise GradebookError('maxima must be "highest" or a mapping of column to marks.')
        for name, marks in self.given_maxima.items():
            if not 0 < marks < float("inf"):
                raise GradebookError(f"The maximum for {quoted(name)} must be more than 0.")
        if any(not 0 <= share <= 1 for share in self.scale.values()):
            raise GradebookError("Each share in the scale must be from 0 to 1.")

    @property
    def given_maxima(self) -> dict[str, float]:
        """By column or question. One given for this sheet overrides one given for all."""
        given = dict(self.maxima) if isinstance(self.maxima, Mapping) else {}
        own = (name for name in given if self.prefix and name.startswith(self.prefix))
        return given | {name.removeprefix(self.prefix): given[name] for name in own}
