import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pytest
from builders import SAMPLES, change_named, demo_records, marks_of, merged, read

from kt_core import read_gradebook
from kt_core.insights.verdicts import MasteryCriteria
from kt_core.school import School, StoreError, door, edits
from kt_core.school.exporting import everything_on
from kt_core.school.importing import Choices, import_gradebook
from kt_core.school.joining import renumbered
from kt_core.school.store import database
from kt_core.school.tables import SCHEMA

CANVAS = read_gradebook(SAMPLES / "canvas_gradebook.csv")


def upload(gradebook, target="7B", **choices):
    erased = School().erased()
    return change_named(
        School(),
        target,
        "upload",
        lambda now: import_gradebook(now, gradebook, Choices(**choices), erased).records,
    )


def undo(class_id):
    School().undo(class_id, School().last_change(class_id))


def assert_same(one, other):
    """Apart from their ids, and the name of the class."""
    one, other = renumbered(one, {}), renumbered(other, {})
    for name in SCHEMA.keys() - {"classes"}:
        pd.testing.assert_frame_equal(
            getattr(one, name), getattr(other, name), check_index_type=False
        )


def everything_on_disk():
    return b"".join(path.read_bytes() for path in School().path.parent.iterdir()).lower()


def test_records_and_settings_come_back_whole_for_each_class():
    gradebook = read_gradebook(SAMPLES / "datashop_kdd.txt")
    first, second = upload(CANVAS), upload(gradebook, "Robert'); DROP TABLE marks;--")
    School().set_criteria(first, MasteryCriteria(0.6, 0.9))
    School().mark_opened(first)
    assert_same(School().records(first), merged(CANVAS).records)
    assert_same(School().records(second), merged(gradebook).records)
    assert [(info.id, info.criteria) for info in School().classes()] == [
        (first, MasteryCriteria(0.6, 0.9)),
        (second, MasteryCriteria()),
    ]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a user's data folder private itself")
def test_only_the_owner_can_read_it():
    upload(CANVAS)
    assert School().path.stat().st_mode & 0o077 == School().path.parent.stat().st_mode & 0o077 == 0


def test_the_same_file_again_is_no_change_and_undo_steps_back():
    class_id = upload(CANVAS)
    before, info = School().records(class_id), School().classes()[0]
    change = School().last_change(class_id)
    upload(CANVAS)
    assert School().classes()[0] == info
    School().change(class_id, "tags", lambda now: edits.set_tags(now, {1: "Fractions"}))
    School().change(class_id, "merge", lambda now: edits.merge_students(now, 3, 4))
    with pytest.raises(StoreError, match="changed in another window"):
        School().undo(class_id, change)
    for _ in range(2):
        undo(class_id)
    assert_same(School().records(class_id), before)
    assert School().last_change(class_id) == change
    undo(class_id)
    assert School().classes() == []
    assert b"fablewick" not in everything_on_disk()


def test_two_tabs_at_once_neither_lose_nor_double():
    other = read("Name,Extra\nSøren Pretendsen,1")
    change_named(School(), "7B", "class", lambda now: now)
    with ThreadPoolExecutor(6) as pool:
        (class_id,) = set(pool.map(upload, [CANVAS, other] * 3))
    records = School().records(class_id)
    assert (len(records.marks), len(records.students)) == (33, 7)


KILLED_MIDWAY = """
import os, sys
sys.path.append(sys.argv[1])
from builders import demo_records
from kt_core.school import School
from kt_core.school.store import rows

def write_and_die(db, *arguments, write=rows.write):
    db.execute("PRAGMA cache_size = 1")  # so that half-written pages reach the file
    write(db, *arguments)
    os._exit(9)

rows.write = write_and_die
School().change(School().classes()[0].id, "upload", demo_records)
"""


def test_an_import_killed_midway_leaves_the_class_as_it_was():
    class_id = upload(CANVAS)
    size = School().path.stat().st_size
    assert subprocess.call([sys.executable, "-c", KILLED_MIDWAY, Path(__file__).parent]) == 9
    assert School().path.stat().st_size > size
    assert_same(School().records(class_id), merged(CANVAS).records)


def test_a_full_disk_leaves_the_class_as_it_was(monkeypatch):
    @contextmanager
    def nearly_full(path, **_):
        with database.connected(path) as db:
            db.execute(f"PRAGMA max_page_count = {path.stat().st_size // 4096 + 3}")
            yield db

    class_id = upload(CANVAS)
    monkeypatch.setattr(door, "connected", nearly_full)
    with pytest.raises(StoreError, match="disk is full"):
        School().change(class_id, "upload", demo_records)
    assert_same(School().records(class_id), merged(CANVAS).records)


def run_sql(statement):
    with closing(sqlite3.connect(School().path)) as db:
        db.execute(statement)


def spoil_the_marks(path):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'marks'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (spoil_the_marks, "damaged"),
        (lambda path: run_sql("PRAGMA application_id = 1"), "not from Mastery Map"),
        (lambda path: run_sql("PRAGMA user_version = 99"), "newer Mastery Map"),
    ],
)
def test_a_damaged_or_newer_store_is_left_untouched(spoil, message):
    class_id = upload(CANVAS)
    spoil(School().path)
    before = everything_on_disk()
    for use in (lambda: School().records(class_id), lambda: upload(CANVAS, "8C")):
        with pytest.raises(StoreError, match=message):
            use()
    assert everything_on_disk() == before


def test_migrations_run_once_and_all_or_nothing(monkeypatch):
    class_id, real = upload(CANVAS), database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", [*real, ("DELETE FROM marks", "NOT SQL")])
    with pytest.raises(StoreError):
        School().classes()
    monkeypatch.setattr(database, "MIGRATIONS", [*real, ("UPDATE classes SET name = name || '!'",)])
    assert [School().classes()[0].name for _ in range(2)] == ["7B!", "7B!"]
    assert len(School().records(class_id).marks) == 32


def test_a_store_of_format_1_opens_whole():
    School().path.parent.mkdir()
    shutil.copy(Path(__file__).parent / "stores" / "format-1.sqlite", School().path)
    (info,) = School().classes()
    answers = School().records(info.id).answers()
    assert (info.name, info.criteria, School().last_change(info.id).description) == (
        "7B",
        MasteryCriteria(0.6, 0.9),
        "correction",
    )
    assert answers.drop(columns=["time", "kind"]).to_numpy().tolist() == [
        ["0041", "Quiz", "Fractions", 0.25, 4.0, "Quiz", "Zoë Fablewick"],
    ]
    assert answers["time"].tolist() == [pd.Timestamp("2026-09-14")]
    assert School().layouts() == [{"Kid": "student"}]
    assert School().erased().includes([("name", "pip notreal")])
    undo(info.id)
    assert School().records(info.id).answers()["score"].tolist() == [0.75]


def test_a_backup_restores_beside_the_class_and_holds_no_other():
    upload(read("Name,Quiz\nSomeone Else,1"), "8C")
    class_id = upload(CANVAS)
    School().set_criteria(class_id, MasteryCriteria(0.6, 0.9))
    backup = School().backup(School().classes()[0].id)
    assert b"Someone" not in backup
    restored, left_out = School().restore(backup)
    assert_same(School().records(restored), School().records(class_id))
    assert (School().classes()[0][1:4], left_out) == (
        ("7B (2)", False, MasteryCriteria(0.6, 0.9)),
        0,
    )
    for broken in (b"", b"marks", backup[:9000], School().path.read_bytes()):
        with pytest.raises(StoreError, match="damaged"):
            School().restore(broken)


def test_an_erased_student_leaves_no_trace_and_does_not_come_back_unasked():
    class_id = upload(CANVAS)
    School().change(class_id, "correction", lambda now: edits.correct_mark(now, 1, 0.1))
    backup = School().backup(School().classes()[0].id)
    assert b"fablewick" in everything_on_disk()
    School().erase_student(class_id, 1)
    assert not any(trace in everything_on_disk() for trace in (b"fablewick", b"004101", b"zoe"))
    assert not School().last_change(class_id)

    for name in ("canvas_gradebook", "google_classroom", "handkept_markbook"):
        upload(read_gradebook(SAMPLES / f"{name}.csv"))
    assert School().restore(backup)[1] == 1
    assert b"fablewick" not in everything_on_disk()
    upload(CANVAS, welcome_back=[0])
    assert "Fablewick, Zoë" in School().records(class_id).names.tolist()


def test_erasing_one_of_two_namesakes_leaves_the_other_alone():
    class_id = upload(CANVAS)
    School().erase_student(class_id, 3)
    before = marks_of(School().records(class_id).answers())
    upload(CANVAS)
    assert marks_of(School().records(class_id).answers()) == before


def test_a_deleted_class_leaves_no_trace_and_erases_nobody():
    kept = upload(read("Name,Quiz\nSomeone Else,1"), "8C")
    School().delete_class(upload(CANVAS, "Seventh"))
    assert not any(trace in everything_on_disk() for trace in (b"notreal", b"seventh", b"decimals"))
    assert [info.id for info in School().classes()] == [kept]
    assert_same(School().records(upload(CANVAS)), merged(CANVAS).records)


def test_a_deleted_class_is_restored_without_the_student_who_was_erased():
    class_id = upload(CANVAS)
    backup = School().backup(School().classes()[0].id)
    School().erase_student(class_id, 1)
    names = School().records(class_id).names.tolist()
    School().delete_class(class_id)
    restored, left_out = School().restore(backup)
    assert (School().records(restored).names.tolist(), left_out) == (names, 1)


@pytest.mark.parametrize("target", ["8C", "7B"])
def test_neither_a_namesake_nor_an_undone_return_ends_an_erasure(target):
    class_id = upload(read("Name,Quiz\nAnn Lee,1\nBo Roy,1"))
    School().erase_student(class_id, 1)
    admitted = upload(read("Name,Oral\nAnn Lee,1"), target, welcome_back=[0])
    upload(read("Name,Essay\nAnn Lee,1"), target)
    assert (School().records(admitted).answers()["name"] == "Ann Lee").sum() == 2
    for _ in range(2 * (target == "7B")):
        undo(class_id)
    upload(read("Name,Test\nAnn Lee,1\nBo Roy,0"))
    assert School().records(class_id).names.tolist() == ["Bo Roy"]


def test_a_students_export_has_their_marks_and_nobody_elses():
    record = everything_on(merged(CANVAS).records, 3)
    assert (set(record["student"]), sum(record["record"] == "marks")) == ({"4103"}, 5)
    assert "login pnotreal03" in record["known_as"].iloc[0]


def test_erasure_reaches_titles_short_ids_and_middle_names():
    class_id = upload(read("Name,Zelda Quux resit\nZelda Quux,1\nAnn Lee,1"))
    upload(read("ID,Quiz\n101,1"))
    for student in (1, 3):
        School().erase_student(class_id, student)
    assert b"quux" not in everything_on_disk()
    upload(read("Name,Test\nZelda M. Quux,1"))
    upload(read("ID,Test\n101,1"))
    assert School().records(class_id).names.tolist() == ["Ann Lee"]
