"""How much the reader takes on."""

from kt_core.gradebooks.errors import GradebookError

MOST_BYTES = 500 * 2**20
MOST_UNPACKED_BYTES = 500 * 2**20
MOST_SHEET_CELLS = 20_000_000
MOST_COLUMNS = 10_000
MOST_ANSWERS = 10_000_000


def check(size: int, limit: int, unit: str) -> None:
    if size > limit:
        most = (
            f"{limit // 2**20} M{unit.replace('bytes', 'B')}"
            if "bytes" in unit
            else f"{limit:,} {unit}"
        )
        raise GradebookError(f"The file is over the limit of {most}. Split it by class or by term.")
