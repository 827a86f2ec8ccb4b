"""Long files take shortcuts that short ones do not, and must be read just the same."""

import os

import numpy as np
import pandas as pd
import pytest
from builders import SAMPLES, read
from hypothesis import given
from hypothesis import strategies as st

from kt_core import GradebookError, read_gradebook
from kt_core.gradebooks import bulk, cells, delimited

PLAIN_ROWS = "student,item,score\n" + "ann,a question,1\n" * 20_000


@pytest.mark.parametrize(
    ("name", "encoding", "rows"),
    [
        ("Zoë", "cp1252", 1),
        ("Renée Noël", "cp1252", 1),
        ("Zoë", "utf-8", 1),
        ("Zoë", "utf-16", 1),
        ("Мария Иванова", "cp1251", 10),
        ("さとう はなこ", "cp932", 1),
    ],
)
def test_one_student_at_the_end_shows_the_encoding(name, encoding, rows):
    data = (PLAIN_ROWS + f"{name},Q1,0\n" * rows).encode(encoding)
    assert read_gradebook(data).answers["student"].iloc[-1] == name


def test_bytes_that_break_the_encoding_beyond_the_lines_that_show_it_are_refused(monkeypatch):
    monkeypatch.setattr(delimited, "MOST_TELLING_BYTES", 0)
    data = PLAIN_ROWS.replace("ann", "Zoë").encode() + "Zoë,a question,0\n".encode("cp1252")
    with pytest.raises(GradebookError, match="damaged cell"):
        read_gradebook(data)


@pytest.mark.parametrize(
    "name", ["assistments.csv", "canvas_outcome_results.csv", "google_forms.csv", "schoology.csv"]
)
def test_reading_in_pieces_on_several_threads_changes_nothing(name, monkeypatch):
    whole = read_gradebook(SAMPLES / name).answers
    monkeypatch.setattr(bulk, "MANY_ROWS", 3)
    monkeypatch.setattr(cells, "SAMPLE_ROWS", 4)
    pd.testing.assert_frame_equal(read_gradebook(SAMPLES / name).answers, whole)


def test_answers_with_no_serial_number_come_last_and_are_told_apart_by_their_text():
    rows = ["x,7,c,1", "2,7,b,1", "y,7,d,0", "1,7,a,0", "x,7,c,1", "2,8,b,0", "2,7,b,1"]
    answers = read("\n".join(["order_id,user_id,problem_id,correct", *rows])).answers
    assert (answers["student"] + answers["item"]).tolist() == ["7a", "7b", "8b", "7c", "7d"]


@given(
    st.lists(st.floats(0, 1e30) | st.sampled_from([1.0, np.nan]), min_size=1)
    | st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(2**60, 2**60 + 3), min_size=1)
)
def test_the_quick_stable_order_is_numpys(keys):
    keys = np.array(keys)
    assert bulk.stable_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()


@given(st.lists(st.integers(0, 9)), st.sampled_from([10, 1000]))
def test_keys_are_numbered_as_they_appear(keys, span):
    distinct = list(dict.fromkeys(keys))
    codes, first = bulk.factorized(np.array(keys, dtype=np.int64), span)
    assert codes.tolist() == list(map(distinct.index, keys))
    assert first.tolist() == list(map(keys.index, distinct))


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="A pipe has no path here.")
def test_a_pipe_is_read_though_it_has_no_size():
    outlet, inlet = os.pipe()
    with open(outlet, "rb"):
        with open(inlet, "wb") as file:
            file.write(b"Name,Quiz /4\nAnn,3")
        assert read_gradebook(f"/dev/fd/{outlet}").answers["score"].tolist() == [0.75]
