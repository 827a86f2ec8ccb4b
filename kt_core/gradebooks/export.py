"""Tables as CSV that a spreadsheet can open safely."""

import io

import pandas as pd

from kt_core.gradebooks.cells import FORMULA_START


def to_csv(table: pd.DataFrame) -> str:
    """Text that would run as a formula gets a leading apostrophe, which the reader takes off."""
    safe = {
        column: cells.mask(cells.str.match(FORMULA_START), "'" + cells)
        for column, cells in table.select_dtypes("str").items()
    }
    return table.assign(**safe).to_csv(index=False, lineterminator="\n")


def joined_csv(tables: list[str]) -> str:
    """Several results of `to_csv` as one. A column that some lack is blank for those."""
    headers = [table.partition("\n")[0] for table in tables]
    if len(set(headers)) > 1:
        read = (pd.read_csv(io.StringIO(text), dtype="str", na_filter=False) for text in tables)
        return pd.concat(read).to_csv(index=False, lineterminator="\n")
    return "".join([*tables[:1], *(table.partition("\n")[2] for table in tables[1:])])
