"""From a file's bytes to sheets of text."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kt_core.gradebooks.cells import Sheet
from kt_core.gradebooks.delimited import read_delimited
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.limits import MOST_BYTES, check
from kt_core.gradebooks.workbooks import SIGNATURES, Workbook

Source = str | os.PathLike[str] | bytes | BinaryIO
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


class File(NamedTuple):
    name: str
    data: bytes

    @classmethod
    def of(cls, source: Source) -> "File":
        if isinstance(source, bytes):
            check(len(source), MOST_BYTES, "bytes")
            return cls("", source)
        if not isinstance(source, str | os.PathLike):
            data = cls.of(source.read(MOST_BYTES + 1)).data
            return cls(Path(str(getattr(source, "name", ""))).name, data)
        try:
            check(os.path.getsize(source), MOST_BYTES, "bytes")
            with open(source, "rb") as file:
                return cls.of(file)
        except OSError as error:
            raise GradebookError(f"Cannot open {source}: {error.strerror}.") from error

    def sheet_names(self) -> list[str]:
        """Empty for a text file."""
        return Workbook(self.data).names if self.data.startswith(SIGNATURES) else []

    def sheets(self, name: str | None = None) -> Iterator[Sheet]:
        """The sheet with this name, or else every one. The contents decide the kind of file."""
        if not self.data.startswith(SIGNATURES):
            yield read_delimited(self.data)
            return
        workbook = Workbook(self.data)
        yield from map(workbook.sheet, workbook.names if name is None else [name])

    def top(self, name: str | None = None) -> list[list[str]]:
        """The first rows of the sheet with this name, or of the first that has any."""
        return next((sheet.top for sheet in self.sheets(name) if sheet.height), [])
