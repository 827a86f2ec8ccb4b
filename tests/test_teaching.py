"""The teacher's own notes, verdicts, reteaches and groups, through edits, the store and erasure."""

import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from builders import change_named, merged

from dashboard.views.classroom import Classroom
from kt_core.school import School, edits
from kt_core.school.exporting import everything_on
from kt_core.school.naming import HIDDEN_NOTE, disguised
from kt_core.school.tables import SCHEMA
from kt_core.school.teaching import log_reteach, set_groups, set_note

DAY = date(2026, 10, 1)
FILE = "Name,Quiz /4,Zoë Quux resit /4,Bo Quux resit /4\nTopic,A,B,B\nZoë Quux,1,2,\nWill Roy,3,,\nBo Quux,0,,1"


def taught(records=None):
    records = set_note(merged(FILE, records=records).records, 1, "A", "Was unwell", "secure")
    records = set_note(records, 1, "B", "Ask again", "")
    records = set_note(records, 3, "A", "Will sits by ZOE, and will help", "weak")
    records = log_reteach(log_reteach(records, "A", [1], DAY, "Quiz"), "A", [1, 2], DAY, "Quiz")
    return set_groups(records, pd.DataFrame({"team": [1, 1, 2], "concept": "A"}, [1, 2, 3]))


def test_they_follow_merged_concepts_and_merged_students():
    records = edits.rename_concepts(taught(), ["A", "B"], "C")
    assert records.notes.iloc[0].tolist() == [1, 1, "C", "Was unwell\nAsk again", "secure"]
    assert set(records.reteaches["concept"]) == set(records.group_members["concept"]) == {"C"}
    records = edits.merge_students(records, 2, 1)
    assert records.notes["person"].tolist() == records.group_members["person"].tolist() == [2, 3]
    assert records.reteaches["person"].tolist() == [2]


def test_an_empty_note_is_removed_and_nobody_is_no_reteach():
    assert len(set_note(taught(), 1, "A", " ", "").notes) == 2
    with pytest.raises(ValueError, match="Choose the students"):
        log_reteach(taught(), "A", [], DAY, "")
    with pytest.raises(ValueError, match="no longer in the class"):
        set_note(taught(), 9, "A", "x", "")


def test_a_students_export_has_them_and_erasure_takes_them():
    class_id = change_named(School(), "7B", "upload", taught)
    own = everything_on(School().records(class_id), 1)
    assert own["record"].value_counts().to_dict() == {
        "student": 1,
        "marks": 2,
        "enrolments": 1,
        "notes": 2,
        "reteaches": 1,
        "group_members": 1,
    }
    School().keep_fitted(School().classes()[0], "digest", b"learned from them")
    for student in (1, 2):
        School().erase_student(class_id, student, School().records(class_id).notes["text"].tolist())
    assert School().records(class_id).notes["text"].tolist() == [
        "(erased) sits by (erased), and will help"
    ]
    assert not any(trace in School().path.read_bytes() for trace in (b"unwell", b"learned from"))


def test_a_disguised_class_has_no_name_and_the_same_marks():
    real, hidden = taught(), disguised(taught(), "secret")
    text = "".join(getattr(hidden, name).to_csv() for name in SCHEMA).casefold()
    assert not [word for word in ("zoë", "zoe", "quux", "will", "roy", "unwell") if word in text]
    assert set(hidden.notes["text"]) == {HIDDEN_NOTE}
    assert hidden.answers()["item"].nunique() == 3
    assert hidden.answers()["score"].tolist() == real.answers()["score"].tolist()


def test_aliases_shuffle_the_class_and_leave_the_fit_alone(with_demo):
    real = School().records(with_demo)
    one, other = (disguised(real, secret) for secret in ("a", "b"))
    assert one.names.is_unique
    assert one.names.index.tolist() not in (real.names.index.tolist(), other.names.index.tolist())
    assert Classroom(one).digest == Classroom(real).digest


def test_a_store_of_format_2_opens_whole_and_so_does_its_backup():
    School().path.parent.mkdir()
    shutil.copy(Path(__file__).parent / "stores" / "format-2.sqlite", School().path)
    (info,) = School().classes()
    assert (info.projector, School().fitted(info.id, "digest")) == (True, b"weights")
    School().restore(School().backup(info.id))
    for found in School().classes():
        room = Classroom(School().records(found.id))
        assert (found.model, len(room.table)) == ("average", 5)
        assert room.notes["verdict"].tolist() == ["secure", "", "weak"]
        assert room.notes["text"].iloc[0] == "Was unwell"
        assert room.reteaches == [("A", ("Zoë Quux", "Will Roy"), pd.Timestamp(DAY), "Quiz")]
        assert room.group_members["team"].to_dict() == {"Zoë Quux": 1, "Will Roy": 1, "Bo Quux": 2}
