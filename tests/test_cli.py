import io
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from builders import SAMPLES

from dashboard.cli import main, parser
from kt_core import make_tracer, read_gradebook
from kt_core.evaluation import compare
from kt_core.gradebooks.export import to_csv
from kt_core.gradebooks.formats import FORMATS

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        main(list(map(str, arguments)))
        return pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"student": str})

    return run


def test_read_and_trace_print_what_the_library_gives(run, demo, tmp_path):
    (path := tmp_path / "marks.csv").write_text(to_csv(demo), encoding="utf-8")
    assert run("read", path)["score"].tolist() == pytest.approx(demo["score"].tolist())
    answers = read_gradebook(path).answers
    tracer = make_tracer().fit(answers.query("time <= '2026-10-16'"))
    expected = tracer.mastery(answers, as_of="2026-10-16")
    found = run("trace", path, "--as-of", "2026-10-16")
    pd.testing.assert_frame_equal(found[list(expected)], expected, atol=1e-6)
    assert len(run("trace", path, "--overall", "--model", "average")) == len(expected) + 30


def test_several_files_make_one_class(run):
    found = run("trace", SAMPLES / "canvas_gradebook.csv", SAMPLES / "moodle_quiz.csv")
    assert (len(found), found["answers"].sum(), set(found["concept"])) == (7, 60, {"Overall"})


def test_a_folder_is_traced_file_by_file_and_a_bad_one_stops_nothing(run, demo, tmp_path, capsys):
    (tmp_path / "7a.csv").write_text(to_csv(demo), encoding="utf-8")
    (tmp_path / "7b.csv").write_text("Just a note")
    (tmp_path / "7c.CSV").write_text(to_csv(demo[:500]), encoding="utf-8")
    (tmp_path / "~$7a.xlsx").write_text("a lock file")
    with pytest.raises(SystemExit, match="1 of 3 files could not be traced"):
        main(["trace", str(tmp_path)])
    printed = capsys.readouterr()
    assert "7b.csv: Not traced." in printed.err
    tables = dict(list(pd.read_csv(io.StringIO(printed.out)).groupby("file")))
    assert list(tables) == ["7a.csv", "7c.CSV"]
    for name, table in tables.items():
        alone = run("trace", tmp_path / name)
        pd.testing.assert_frame_equal(table.drop(columns="file").reset_index(drop=True), alone)


def test_an_ambiguous_file_names_the_flag_that_settles_it(run, tmp_path):
    (path := tmp_path / "marks.csv").write_text("Kid,Quiz,Essay\nDate,03/04/2026,\nAnn,17,A")
    flags = []
    for advice, more in {
        "--column": ["--column", "Kid=student"],
        "--maxima": ["--maxima", "Quiz=20"],
        "--day-first": ["--month-first", "--scale", "A=90"],
    }.items():
        with pytest.raises(SystemExit, match=advice):
            run("read", path, *flags)
        flags += more
    assert run("read", path, *flags)["score"].tolist() == [0.85, 0.9]


def test_help_loads_no_heavy_library():
    code = "import sys, dashboard.cli; print({'pandas', 'streamlit'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_flag_and_format_is_documented():
    docs = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    top = parser()
    commands = top._subparsers._group_actions[0].choices.values()
    flags = {flag for p in (top, *commands) for flag in re.findall(r"--[a-z-]+", p.format_help())}
    assert not [name for name in (*flags, *(f.name for f in FORMATS)) if name not in docs]


def test_the_library_example_in_the_docs_runs(demo, tmp_path, monkeypatch):
    example = re.search(
        r"```python\n(.*?)```", (ROOT / "docs" / "library.md").read_text("utf-8"), re.S
    )
    (tmp_path / "marks.csv").write_text(to_csv(demo), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(example[1], names := {})
    assert names["why"].contributions.sum() < 0


def test_compare_prints_the_librarys_table(run, demo, tmp_path):
    (path := tmp_path / "marks.csv").write_text(to_csv(demo), encoding="utf-8")
    found = run("compare", path, "--models", "BKT, average", "--split", "student")
    expected = compare(read_gradebook(path).answers, ["bkt", "average"], by="student").table
    assert found["AUC"].tolist() == pytest.approx(expected["AUC"].tolist(), abs=1e-4)
    with pytest.raises(SystemExit, match="no tracer called 'magic'"):
        run("compare", path, "--models", "magic")
