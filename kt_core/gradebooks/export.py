"""Tables as CSV that a spreadsheet can open safely."""

import pandas as pd

from kt_core.gradebooks.cells import FORMULA_START


def to_csv(table: pd.DataFrame) -> str:
    """Text that would run as a formula gets a leading apostrophe, which the reader takes off."""
    safe = {
        column: cells.mask(cells.str.match(FORMULA_START), "'" + cells)
        for column, cells in table.select_dtypes("str").items()
    }
    return table.assign(**safe).to_csv(index=False, lineterminator="\n")
