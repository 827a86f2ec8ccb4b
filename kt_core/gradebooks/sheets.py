"""From a file's bytes to sheets of text."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from kt_core.gradebooks.cells import Sheet
from kt_core.gradebooks.delimited import Bytes, read_delimited
from kt_core.gradebooks.errors import GradebookError, quoted_list
from kt_core.gradebooks.limits import MOST_BYTES, check_bytes
from kt_core.gradebooks.workbooks import SIGNATURES, Workbook

Source = str | os.PathLike[str] | bytes | BinaryIO
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


class File(NamedTuple):
    name: str
    data: Bytes

    @classmethod
    def of(cls, source: Source | File) -> File:
        if isinstance(source, File):
            return source
        if isinstance(source, bytes):
            check_bytes(len(source), MOST_BYTES)
            return cls("", source)
        if not isinstance(source, str | os.PathLike):
            data = cls.of(source.read(MOST_BYTES + 1)).data
            return cls(Path(str(getattr(source, "name", ""))).name, data)
        try:
            check_bytes(size := os.path.getsize(source), MOST_BYTES)
            with open(source, "rb") as file:
                if not size:  # A pipe does not know its size.
                    return cls.of(file)
                # Arrow's memory fills several times as fast as that of new bytes.
                buffer = pa.allocate_buffer(size)
                return cls(Path(source).name, buffer[: file.readinto(buffer)])
        except OSError as error:
            raise GradebookError(f"Cannot open {source}: {error.strerror}.") from error

    @property
    def is_workbook(self) -> bool:
        return bytes(self.data[:8]).startswith(SIGNATURES)

    def sheet_names(self) -> list[str]:
        """Those that are not hidden. Empty for a text file."""
        return Workbook(bytes(self.data)).visible if self.is_workbook else []

    def sheets(
        self, name: str | None = None, encoding: str | None = None, notes: list[str] | None = None
    ) -> Iterator[Sheet]:
        """The sheet with this name, or else every visible one. The bytes decide the format."""
        if not self.is_workbook:
            yield read_delimited(self.data, encoding)
            return
        workbook = Workbook(bytes(self.data))
        if name is None and notes is not None and workbook.hidden:
            notes.append(f"Left out hidden sheets: {quoted_list(workbook.hidden)}.")
        yield from map(workbook.sheet, workbook.visible if name is None else [name])

    def first_sheet(self, name: str | None = None, encoding: str | None = None) -> Sheet:
        """The sheet with this name, or else the first that is not empty."""
        return next((sheet for sheet in self.sheets(name, encoding) if sheet.height), Sheet([]))
