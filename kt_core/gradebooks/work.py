"""A column of marks, and what it is the marks for."""

from dataclasses import dataclass, field

from kt_core.gradebooks.labels import Role

FIELDS = (Role.ITEM, Role.VARIANT, Role.CONCEPTS, Role.POINTS, Role.TIME, Role.ASSESSMENT)


@dataclass(frozen=True)
class Work:
    """A column of marks. Each of its `FIELDS` is one text for all rows, or comes from columns."""

    columns: list[int]
    heading: str
    texts: dict[Role, str] = field(default_factory=dict)
    sources: dict[Role, list[int]] = field(default_factory=dict)
    key: str = ""
    """The exporting system's own id for it, which outlasts a change of title."""
    percent: bool = False
    """Bare numbers are percentages."""
