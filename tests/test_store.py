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
from builders import SAMPLES, marks_of, merged, read

from dashboard.store import Store, StoreError, database, store
from kt_core import read_gradebook
from kt_core.demo import demo_records
from kt_core.insights.verdicts import Bar
from kt_core.records import edits
from kt_core.records.importing import Choices, import_gradebook
from kt_core.records.tables import SCHEMA

CANVAS = read_gradebook(SAMPLES / "canvas_gradebook.csv")


def upload(gradebook, target="7B", **choices):
    erased = Store().erased()
    return Store().change(
        target,
        "upload",
        lambda now: import_gradebook(now, gradebook, Choices(**choices), erased).records,
    )


def assert_same(one, other):
    for name in SCHEMA:
        pd.testing.assert_frame_equal(
            getattr(one, name), getattr(other, name), check_index_type=False
        )


def everything_on_disk():
    return b"".join(path.read_bytes() for path in Store().path.parent.iterdir()).lower()


def test_records_and_settings_come_back_whole_for_each_class():
    gradebook = read_gradebook(SAMPLES / "datashop_kdd.txt")
    first, second = upload(CANVAS), upload(gradebook, "Robert'); DROP TABLE marks;--")
    Store().set_bar(first, Bar(0.6, 0.9))
    Store().mark_opened(first)
    assert_same(Store().load(first), merged(CANVAS).records)
    assert_same(Store().load(second), merged(gradebook).records)
    assert [(info.id, info.bar) for info in Store().classes()] == [
        (first, Bar(0.6, 0.9)),
        (second, Bar()),
    ]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a user's data folder private itself")
def test_only_the_owner_can_read_it():
    upload(CANVAS)
    assert Store().path.stat().st_mode & 0o077 == Store().path.parent.stat().st_mode & 0o077 == 0


def test_the_same_file_again_is_no_change_and_undo_steps_back():
    class_id = upload(CANVAS)
    before, info = Store().load(class_id), Store().classes()[0]
    upload(CANVAS)
    assert Store().classes()[0] == info
    Store().change(class_id, "tags", lambda now: edits.set_tags(now, {1: "Fractions"}))
    Store().change(class_id, "merge", lambda now: edits.merge_students(now, 3, 4))
    with pytest.raises(StoreError, match="changed in another window"):
        Store().undo(info)
    for _ in range(2):
        Store().undo(Store().classes()[0])
    assert_same(Store().load(class_id), before)
    assert Store().classes()[0] == info


def test_two_tabs_at_once_neither_lose_nor_double():
    other = read("Name,Extra\nSøren Pretendsen,1")
    with ThreadPoolExecutor(6) as pool:
        (class_id,) = set(pool.map(upload, [CANVAS, other] * 3))
    records = Store().load(class_id)
    assert (len(records.marks), len(records.students)) == (33, 7)


KILLED_MIDWAY = """
import os
from dashboard.store import Store, revisions
from kt_core.demo import demo_records

def save_and_die(db, *arguments, save=revisions.save):
    db.execute("PRAGMA cache_size = 1")  # so that half-written pages reach the file
    save(db, *arguments)
    os._exit(9)

revisions.save = save_and_die
Store().change("7B", "upload", demo_records)
"""


def test_an_import_killed_midway_leaves_the_class_as_it_was():
    class_id = upload(CANVAS)
    size = Store().path.stat().st_size
    assert subprocess.call([sys.executable, "-c", KILLED_MIDWAY]) == 9
    assert Store().path.stat().st_size > size
    assert_same(Store().load(class_id), merged(CANVAS).records)


def test_a_full_disk_leaves_the_class_as_it_was(monkeypatch):
    @contextmanager
    def nearly_full(path):
        with database.connected(path) as db:
            db.execute(f"PRAGMA max_page_count = {path.stat().st_size // 4096 + 3}")
            yield db

    class_id = upload(CANVAS)
    monkeypatch.setattr(store, "connected", nearly_full)
    with pytest.raises(StoreError, match="disk is full"):
        Store().change(class_id, "upload", demo_records)
    assert_same(Store().load(class_id), merged(CANVAS).records)


def run_sql(statement):
    with closing(sqlite3.connect(Store().path)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-8192] + b"\xff" * 8192), "damaged"),
        (lambda path: run_sql("PRAGMA application_id = 1"), "not from Mastery Map"),
        (lambda path: run_sql("PRAGMA user_version = 99"), "newer Mastery Map"),
    ],
)
def test_a_damaged_or_newer_store_is_left_untouched(spoil, message):
    class_id = upload(CANVAS)
    spoil(Store().path)
    before = everything_on_disk()
    for use in (lambda: Store().load(class_id), lambda: upload(CANVAS, "8C")):
        with pytest.raises(StoreError, match=message):
            use()
    assert everything_on_disk() == before


def test_migrations_run_once_and_all_or_nothing(monkeypatch):
    class_id, real = upload(CANVAS), database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", [*real, ("DELETE FROM marks", "NOT SQL")])
    with pytest.raises(StoreError):
        Store().classes()
    monkeypatch.setattr(database, "MIGRATIONS", [*real, ("UPDATE classes SET name = name || '!'",)])
    assert [Store().classes()[0].name for _ in range(2)] == ["7B!", "7B!"]
    assert len(Store().load(class_id).marks) == 32


def test_a_store_of_format_1_opens_whole():
    Store().path.parent.mkdir()
    shutil.copy(Path(__file__).parent / "stores" / "format-1.sqlite", Store().path)
    (info,) = Store().classes()
    answers = Store().load(info.id).answers()
    assert (info.name, info.bar, info.last_change) == ("7B", Bar(0.6, 0.9), "correction")
    assert answers.drop(columns="time").to_numpy().tolist() == [
        ["0041", "Quiz", "Fractions", 0.25, 4.0, "Quiz", "Zoë Fablewick"],
    ]
    assert answers["time"].tolist() == [pd.Timestamp("2026-09-14")]
    assert Store().layouts() == [{"Kid": "student"}]
    assert Store().erased().includes([("name", "pip notreal")])
    Store().undo(info)
    assert Store().load(info.id).answers()["score"].tolist() == [0.75]


def test_a_backup_restores_beside_the_class_and_holds_no_other():
    upload(read("Name,Quiz\nSomeone Else,1"), "8C")
    class_id = upload(CANVAS)
    Store().set_bar(class_id, Bar(0.6, 0.9))
    backup = Store().backup(Store().classes()[0])
    assert b"Someone" not in backup
    restored, left_out = Store().restore(backup)
    assert_same(Store().load(restored), Store().load(class_id))
    assert (Store().classes()[0][1:4], left_out) == (("7B (2)", False, Bar(0.6, 0.9)), 0)
    for broken in (b"", b"marks", backup[:9000], Store().path.read_bytes()):
        with pytest.raises(StoreError, match="damaged"):
            Store().restore(broken)


def test_an_erased_student_leaves_no_trace_and_does_not_come_back_unasked():
    class_id = upload(CANVAS)
    Store().change(class_id, "correction", lambda now: edits.correct_mark(now, 1, 0.1))
    backup = Store().backup(Store().classes()[0])
    assert b"fablewick" in everything_on_disk()
    Store().erase_student(class_id, 1)
    assert not any(trace in everything_on_disk() for trace in (b"fablewick", b"004101", b"zoe"))
    assert not Store().classes()[0].undoable

    for name in ("canvas_gradebook", "google_classroom", "handkept_markbook"):
        upload(read_gradebook(SAMPLES / f"{name}.csv"))
    assert Store().restore(backup)[1] == 1
    assert b"fablewick" not in everything_on_disk()
    upload(CANVAS, welcome_back=[0])
    assert "Fablewick, Zoë" in Store().load(class_id).names.tolist()


def test_erasing_one_of_two_namesakes_leaves_the_other_alone():
    class_id = upload(CANVAS)
    Store().erase_student(class_id, 3)
    before = marks_of(Store().load(class_id).answers())
    upload(CANVAS)
    assert marks_of(Store().load(class_id).answers()) == before


def test_a_deleted_class_leaves_no_trace_and_erases_nobody():
    kept = upload(read("Name,Quiz\nSomeone Else,1"), "8C")
    Store().delete_class(upload(CANVAS, "Seventh"))
    assert not any(trace in everything_on_disk() for trace in (b"notreal", b"seventh", b"decimals"))
    assert [info.id for info in Store().classes()] == [kept]
    assert_same(Store().load(upload(CANVAS)), merged(CANVAS).records)


def test_a_deleted_class_is_restored_without_the_student_who_was_erased():
    class_id = upload(CANVAS)
    backup = Store().backup(Store().classes()[0])
    Store().erase_student(class_id, 1)
    names = Store().load(class_id).names.tolist()
    Store().delete_class(class_id)
    restored, left_out = Store().restore(backup)
    assert (Store().load(restored).names.tolist(), left_out) == (names, 1)


@pytest.mark.parametrize("target", ["8C", "7B"])
def test_neither_a_namesake_nor_an_undone_return_ends_an_erasure(target):
    class_id = upload(read("Name,Quiz\nAnn Lee,1\nBo Roy,1"))
    Store().erase_student(class_id, 1)
    admitted = upload(read("Name,Oral\nAnn Lee,1"), target, welcome_back=[0])
    upload(read("Name,Essay\nAnn Lee,1"), target)
    assert (Store().load(admitted).answers()["name"] == "Ann Lee").sum() == 2
    for _ in range(2 * (target == "7B")):
        Store().undo(Store().classes()[0])
    upload(read("Name,Test\nAnn Lee,1\nBo Roy,0"))
    assert Store().load(class_id).names.tolist() == ["Bo Roy"]


def test_a_students_export_has_their_marks_and_nobody_elses():
    record = edits.student_record(merged(CANVAS).records, 3)
    assert (set(record["student"]), len(record)) == ({"4103"}, 5)
    assert "login pnotreal03" in record["known_as"].iloc[0]


def test_erasure_reaches_titles_short_ids_and_middle_names():
    class_id = upload(read("Name,Zelda Quux resit\nZelda Quux,1\nAnn Lee,1"))
    upload(read("ID,Quiz\n101,1"))
    for student in (1, 3):
        Store().erase_student(class_id, student)
    assert b"quux" not in everything_on_disk()
    upload(read("Name,Test\nZelda M. Quux,1"))
    upload(read("ID,Test\n101,1"))
    assert Store().load(class_id).names.tolist() == ["Ann Lee"]
