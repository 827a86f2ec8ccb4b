import io
import os

import openpyxl
import pandas as pd
import pytest

from dashboard.cli import main
from kt_core.gradebooks.export import to_csv
from kt_core.simulation.students import simulate_class

ODD = ["=1+1", "{=SUM(A1)}", "<img src=x>", "https://example.org", "+44 🙂", "ليلى"]


def report(answers, folder, *flags):
    (folder / "7B.csv").write_text(to_csv(answers), encoding="utf-8")
    paths = {"--out": "plan.html", "--slips": "slips.html", "--workbook": "mastery.xlsx"}
    outputs = (f"{flag}={folder / name}" for flag, name in paths.items())
    main(["report", str(folder / "7B.csv"), *outputs, *flags])
    return [(folder / name).read_bytes() for name in paths.values()]


def test_the_plan_says_what_to_reteach_and_each_slip_names_one_student(demo, tmp_path):
    demo = demo.replace({"item": {"End-of-term test Q12": "Ben's puzzle"}})
    plan, slips, _ = (content.decode(errors="replace") for content in report(demo, tmp_path))
    assert plan.index("1. Reteach Probability") < plan.index("Ben K.") < plan.index("Who else")
    names = [name.split()[0] for name in demo["name"].unique()]
    each = slips.split("<article>")[1:]
    assert [sum(name in slip for name in names) for slip in each] == [1] * 30
    assert not [word for word in ("weak", "behind", "%") if word in "".join(each)]
    assert "Have another go at" in next(slip for slip in each if "Ben K." in slip)
    assert os.name == "nt" or (tmp_path / "plan.html").stat().st_mode & 0o077 == 0


def test_what_users_type_stays_text_in_every_export(tmp_path):
    answers = simulate_class(students=6, concepts=6, planted=-2).answers
    for column, source in (("name", "student"), ("concepts", "concepts")):
        answers[column] = answers[source].map(dict(zip(answers[source].unique(), ODD, strict=True)))
    plan, slips, workbook = report(answers, tmp_path)
    assert b"<img" not in plan + slips
    assert b"&lt;img src=x&gt;" in plan
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    grid = pd.read_excel(io.BytesIO(workbook), index_col=0, engine="openpyxl")
    assert set(grid.index) == set(grid.columns[1:]) == set(ODD)
    assert grid.stack().between(0, 1).all()


@pytest.mark.parametrize("out", ["7B.csv", "plan.txt", "nowhere/plan.html"])
def test_a_report_never_overwrites_the_gradebook(demo, tmp_path, out):
    (path := tmp_path / "7B.csv").write_text(to_csv(demo), encoding="utf-8")
    with pytest.raises(SystemExit, match=r"will not do|cannot be written"):
        main(["report", str(path), "--out", str(tmp_path / out)])
    assert path.read_text("utf-8") == to_csv(demo)
