"""Each sample export, grown large, beside pandas reading it: python -m benchmarks.formats

A sample's students are copied under new names and ids, with new times of day. The times are by the
wall clock, so run it on an idle machine.
"""

import csv
import io
import json
import random
import re
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.timing import wall_seconds
from kt_core import read_gradebook
from kt_core.gradebooks.labels import IDENTITY
from kt_core.gradebooks.sheets import File

SAMPLES = Path(__file__).parents[1] / "tests" / "samples"
STUDENTS, LOG_ROWS = 5000, 200_000
"""The rows of a grown file that has a row per student, and of one that has a row per answer."""
LETTERS = str.maketrans("0123456789", "abcdefghik")


def grown(sample: Path, folder: Path) -> Path:
    gradebook, chance = read_gradebook(sample, maxima="highest"), random.Random(7)
    rows = File.of(sample).first_sheet(next(iter(gradebook.sheets), None)).top
    who = {column.position for column in gradebook.columns if column.role in IDENTITY}
    known = {*gradebook.people["student"], *gradebook.people["name"]}
    known |= {word for name in known for word in name.split()}
    own = [n for n, row in enumerate(rows) if any(row[at] in known - {""} for at in who)]

    def copied(cell: str, at: int, copy: int) -> str:
        if at not in who:
            return re.sub(r"(?<=[ T])\d\d?:\d\d(:\d\d)?", clock, cell)
        if re.search(r"\d", cell):
            return re.sub(r"\d+", rf"\g<0>{copy:05}", cell, count=1)
        return cell and cell + str(copy).translate(LETTERS)

    def clock(old: re.Match[str]) -> str:
        seconds = f":{chance.randrange(60):02}" if old[1] else ""
        return f"{chance.randint(1, 12):02}:{chance.randrange(60):02}{seconds}"

    size = LOG_ROWS if len(own) > 2 * len(gradebook.people) else STUDENTS
    rows[own[0] : own[-1] + 1] = [
        [copied(cell, at, copy) for at, cell in enumerate(rows[n])]
        for copy in range(size // len(own))
        for n in own
    ]
    if (path := folder / sample.name).suffix == ".xlsx":
        pd.DataFrame(rows).to_excel(path, header=False, index=False, engine="xlsxwriter")
    else:
        csv.writer(text := io.StringIO(), delimiter=_separator(path)).writerows(rows)
        path.write_bytes(text.getvalue().encode())
    return path


def ours(path: Path) -> pd.DataFrame:
    return read_gradebook(path, maxima="highest").answers


def theirs(path: Path) -> pd.DataFrame:
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="calamine")
    return pd.read_csv(path, sep=_separator(path), low_memory=False)


def _separator(path: Path) -> str:
    return "\t" if path.suffix == ".txt" else ","


if __name__ == "__main__":
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in json.loads((SAMPLES / "index.json").read_text("utf-8")):
            path = grown(SAMPLES / name, Path(folder))
            one, other = wall_seconds(partial(ours, path), partial(theirs, path), repeats=3)
            table[name] = {"read_gradebook": one, "pandas": other, "ratio": one / other}
    print(pd.DataFrame(table).T.round(3).to_string())
