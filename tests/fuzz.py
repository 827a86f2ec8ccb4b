"""Damage the sample files, then read, merge and trace them: python tests/fuzz.py SEED SECONDS

Each must give answers or a GradebookError, within caps on memory and time. The first file to show
each kind of fault is kept in the current folder. It needs Linux, and is not run by CI.
"""

import io
import random
import re
import resource
import signal
import sys
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path
from textwrap import dedent

import test_column_roles
import test_departments
import test_export_quirks
import test_look_alikes
import test_workbooks
from builders import SAMPLES, merged
from spreadsheets import DEPARTMENT, workbook

from kt_core import GradebookError, make_tracer, read_gradebook
from kt_core.gradebooks.labels import Role
from kt_core.school.combining import combine

MOST_BYTES, MOST_SECONDS = 6 * 2**30, 10
CELLS = [
    *("", " ", "0", "-1", "1e308", "1e-320", "nan", "inf", "9" * 400, "0/0", "7/0", "3/4", "50%"),
    *("1,5", "٣", "²", "½", "A", "EX", "2026-02-30", "0001-01-01", "9999-12-31", "13/13/2026"),
    *("2026-09-07", "45000.5", "12:00", "Name", "Score", "Total", "Max", "Date", "Concepts"),
    *(
        "Points Possible",
        "Overall",
        ";",
        "a;b",
        '"',
        "\0",
        "\n",
        "\t",
        "(",
        "{x}",
        "\\",
        "=1",
        "🙂",
    ),
    *("Key", "B", "Class", "9A", "Topic", "Skill", "NA", "2.6E+16", "1773650000", "2062-09-07"),
    *("Q1 Max", "Points", "Q1 [4]", "Quiz %", "Date:", "TRUE", "Quiz 31/02/2026", "#FORMULA"),
    *("Q1", "Q1 /0", "Q1 (10)", "x" * 5000, "\u200b", "ß", "İ"),
]


OPTIONS = [{}, {"maxima": "highest", "day_first": True, "far_dates": "correct"}]
OPTIONS.append(OPTIONS[1] | {"columns": {"*": "mark"}})


def layouts():
    """The sample files, the tests' own, and workbooks that are given as the text of each sheet."""
    texts = [text for text, _ in test_export_quirks.QUIRKS.values()]
    texts += [*test_column_roles.MAXIMA.values(), *test_departments.KEYED.values()]
    looks = (test_workbooks.looks_in_xlsx, test_workbooks.looks_in_xls, test_workbooks.looks_in_ods)
    matrix = [{"A": test_departments.MATRIX, "B": tags} for tags in test_departments.TAGS.values()]
    year = test_look_alikes.CLASSES | {"All": test_look_alikes.markbook(test_look_alikes.STATED)}
    return [
        *[year] * 3,
        *(path.read_bytes() for path in sorted(SAMPLES.iterdir()) if path.suffix != ".json"),
        *(dedent(text).strip().encode() for text in texts),
        *[test_workbooks.saved(make()) for make in looks] * 3,
        *[DEPARTMENT, DEPARTMENT | {"Spring": DEPARTMENT["9A"]}] * 8,
        *matrix * 2,
    ]


def with_roles_changed(data, options, chance):
    """Any column given any role, as the preview allows."""
    names = [column.name for column in read_gradebook(data, **options).columns]
    return options | {"columns": {chance.choice(names): chance.choice(list(Role)) for _ in "ab"}}


def damaged_text(data, chance):
    rows = [re.split(rb"([,;\t]|(?<=>)|(?=<))", line) for line in data.split(b"\n")]
    for _ in range(chance.randint(1, 4)):
        row = chance.choice(rows[:4] if chance.random() < 0.4 else rows)
        at, cell = chance.randrange(0, len(row), 2), chance.choice(CELLS).encode()
        match chance.randrange(9):
            case 0:
                rows.insert(chance.randrange(len(rows)), list(row))
            case 1:
                rows = [other for other in rows if other is not row] or rows
            case 2:
                rows = rows[: chance.randint(1, len(rows))]
            case 3:
                rows = [other[:at] + other[at + 2 :] or [b""] for other in rows]
            case 4:
                rows = [other[: at + 2] + other[at:] for other in rows]
            case 5:
                rows[1:] = [[*other[:at], cell, *other[at + 1 :]] for other in rows[1:]]
            case _:
                row[at] = cell
    return b"\n".join(map(b"".join, rows))


def damaged(data, chance):
    if isinstance(data, dict):
        name = chance.choice(list(data))
        text = damaged_text(data[name].encode(), chance).decode()
        return workbook(data | {name: re.sub('[\0"]', "", text)})
    if chance.random() < 0.1:
        at = chance.randrange(len(data))
        return (
            data[:at] + chance.randbytes(chance.randint(0, 4)) + data[at + chance.randint(0, 9) :]
        )
    if not data.startswith(b"PK"):
        return damaged_text(data, chance)
    source = zipfile.ZipFile(io.BytesIO(data))
    victim = chance.choice(
        [name for name in source.namelist() if name.startswith(("xl/", "content"))]
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            part = source.read(name)
            if name == victim:
                spot = chance.choice(list(re.finditer(rb'(?<=>)[^<]+|(?<==")[^"]+', part)))
                cell = chance.choice([*CELLS, "XFD1048576", "A1:XFD1048576"]).encode()
                part = part[: spot.start()] + cell + part[spot.end() :]
            archive.writestr(name, part)
    return file.getvalue()


def check(data, options):
    gradebook = read_gradebook(data, **options)
    mastery = make_tracer().fit(gradebook.answers).mastery(gradebook.answers)
    assert mastery["mastery"].between(0, 1).all(), "mastery is no share"
    once = merged(gradebook).records
    assert merged(gradebook, records=once).records.answers().equals(once.answers()), "twice differs"
    combined, _ = combine([gradebook, gradebook])
    assert combined["score"].between(0, 1).all(), "combining loses marks"


def too_slow(*_):
    raise KeyboardInterrupt("too slow")


if __name__ == "__main__":
    chance, end = random.Random(sys.argv[1]), time.monotonic() + float(sys.argv[2])
    samples = layouts()
    check((SAMPLES / "zipgrade.csv").read_bytes(), {})
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGALRM, too_slow)
    outcomes = Counter()
    while time.monotonic() < end:
        data = damaged(chance.choice(samples), chance)
        signal.alarm(MOST_SECONDS)
        try:
            options = chance.choice(OPTIONS)
            if chance.random() < 0.3:
                options = with_roles_changed(data, options, chance)
            check(data, options)
            outcomes["read"] += 1
        except GradebookError:
            outcomes["refused"] += 1
        except BaseException as error:  # A panic in a compiled library is no Exception.
            ours = [
                f for f in traceback.extract_tb(error.__traceback__) if ".venv" not in f.filename
            ]
            kind = f"{type(error).__name__} {Path(ours[-1].filename).stem} {ours[-1].lineno}"
            if not outcomes[kind]:
                Path(kind).write_bytes(data)
                print(kind, str(error)[:200], options, flush=True)
            outcomes[kind] += 1
    signal.alarm(0)
    print(outcomes)
