"""The Department page, its reports, and the command that makes them."""

import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from browsing import downloaded, server, settle
from builders import papers
from driving import click, go, labelled, start, words
from playwright.sync_api import expect
from staffing import member

from dashboard.cli import main
from dashboard.components.department import ROW_HEIGHT
from dashboard.reports.department import class_html, department_html, department_workbook
from dashboard.views import caches
from dashboard.views.classroom import Cutoff
from kt_core.gradebooks.export import to_csv
from kt_core.insights.department.marks import Depth, Part
from kt_core.school import NewCourse, School
from kt_core.school.combining import records_of
from kt_core.school.joining import renumbered
from kt_core.school.scales import Scale, with_scale
from kt_core.tracers.base import Tracer

LABEL = "Zqfunded"


def quietly(share):
    pass


def year_group():
    """Three classes. B is behind on Shape, and c5 is hard for everyone."""
    levels = {"A": [0.85] * 5, "B": [0.25] * 2 + [0.8] * 3, "C": [0.75] * 5}
    answers = pd.concat(papers([[*own, 0.3]] * 2, name=n, marks=2) for n, own in levels.items())
    topics = {f"c{at}": ("Shape", "Number", "Data")[at // 2] for at in range(6)}
    answers = answers.drop(columns="week").reset_index(drop=True)
    return answers.assign(name="Kid " + answers["student"], topics=answers["concepts"].map(topics))


def save(answers, name="Year 9", labelled=True):
    """Every fourth student has the label."""
    records = records_of(answers)
    rows = pd.DataFrame({"person": records.students.index[::4], "name": LABEL, "value": "Y"})
    records = records.extended("labels", rows) if labelled else records
    course = NewCourse(name)
    edit = {course: lambda empty: renumbered(records, empty.first_free)}
    opened = School().change_courses("upload", edit)[course]
    School().mark_opened(opened[0])
    return opened


def department():
    return caches.department_of(School(), School().classes()[0], quietly)


def grid(app):
    return app.dataframe[0].value.set_index(" ")


def test_the_grid_opens_from_topics_into_concepts_and_questions():
    save(answers := year_group())
    app = start("department")
    assert grid(app).index.tolist() == ["Students", "Overall", "Shape", "Number", "Data"]
    assert grid(app).loc["Students"].to_dict() == {"All": "90", "A": "30", "B": "30", "C": "30"}
    assert [cell for cell in grid(app).stack() if "▼" in cell] == [grid(app).loc["Shape", "B"]]
    assert grid(click(app, "B is behind on Shape")).index[1:].tolist() == ["Shape", "c0", "c1"]
    assert "Overall" in grid(click(app, "Back")).index
    shown = grid(click(app, "c5"))
    assert (
        shown.loc[["Students weak", "Can’t tell yet", "Students secure"], "A"].astype(int).sum()
        == 30
    )
    marks = answers.query("item == 'Paper 1 Q6.1' and `class` == 'C'")["score"].mean()
    assert shown.loc["Paper 1 Q6.1 (marks)", "C"] == f"{100 * marks:.0f}"


def test_each_classs_figure_is_the_one_on_its_own_pages_and_the_course_is_fitted_once(monkeypatch):
    fits, fit = [], Tracer.fit
    monkeypatch.setattr(Tracer, "fit", lambda *given: fits.append(1) or fit(*given))
    save(year_group())
    shares = department().mastery((Part(Depth.CONCEPT, "c0"), Part(Depth.TOPIC, "Shape"))).shares
    for info in School().classes():
        view = caches.view_of(School(), info, Cutoff(), quietly)
        topics = view.analysis.tracer.topic_mastery(view.analysis.table)
        own = view.judged.query("concept == 'c0'"), topics.query("topic == 'Shape'")
        expected = [rows["mastery"].mean() for rows in own]
        assert shares[:, "ABC".index(info.name)] == pytest.approx(expected, abs=0.005)
        assert caches.department_of(School(), info, quietly) is department()
    assert len(fits) == 1


def test_a_teacher_sees_their_own_classes_and_a_lead_sees_all():
    a, b, c = save(year_group())
    course = School().classes()[0].course
    staff = (
        member("lead", courses={course}),
        member("ann", classes={a, b}),
        member("bob", classes={c}),
    )
    views = [caches.department_of(school, school.classes()[0], quietly) for school in staff]
    assert ["".join(view.course.classes) for view in views] == ["ABC", "AB", "C"]
    assert [len(view.records.students) for view in views] == [90, 60, 30]
    assert "B is behind" not in department_html(views[2])


def test_a_course_marked_in_levels_is_shown_in_levels():
    first, *_ = save(answers := year_group())
    School().change(first, "scale", lambda now: with_scale(now, Scale.numbered(0, 4, meets=3)))
    assert float(grid(start("department")).loc["Number", "A"]) == pytest.approx(3.4, abs=0.2)
    sheets = pd.read_excel(io.BytesIO(department_workbook(department())), None, engine="openpyxl")
    assert sheets["Marks"]["All"][0] == pytest.approx(4 * answers["score"].mean(), abs=1e-3)


def test_a_row_opens_at_a_click_and_a_classs_report_downloads(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MASTERYMAP_DATA_DIR", str(tmp_path / "classes"))
    save(year_group())
    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}/department")
        expect(page.get_by_test_id("stDataFrame").locator("canvas").first).to_be_visible()
        settle(page)
        box = page.get_by_test_id("stDataFrame").bounding_box()
        page.mouse.click(box["x"] + 30, box["y"] + 35 + 2.5 * ROW_HEIGHT)
        expect(page.get_by_role("button", name="Back")).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Reports").click()
        assert b"Report on <bdi>A</bdi>" in downloaded(page, "Class report")


def test_an_archived_class_is_left_out():
    *_, last = save(year_group())

    def archived(records):
        return replace(
            records, classes=records.classes.assign(archived=records.classes.index == last)
        )

    School().change(last, "archiving", archived)
    assert department().course.classes.tolist() == ["A", "B"]


def test_a_teacher_with_separate_courses_is_told_how_to_join_them(with_demo):
    for name in "AB":
        save(papers([[0.6, 0.7]], name=name), name, labelled=False)
    app = start("department")
    assert app.info[0].value.startswith("A is in another course")
    assert "Join courses" in [link.proto.label for link in app.main.get("page_link")]


def test_a_group_filters_the_marks_and_has_its_gap():
    save(answers := year_group())
    app = start("department")
    gap = f"23 students marked “{LABEL}: Y” are not clearly apart from the other 67"
    assert gap in words(app)
    labelled(app.selectbox, "Students").select_index(0).run()
    chosen = answers[answers["student"].isin(answers["student"].unique()[::4])]
    assert grid(app).loc["Overall", "All"] == f"{100 * chosen['score'].mean():.0f}"
    assert grid(app).loc["Students"].tolist() == ["23", "8", "7", "8"]


def test_labels_never_enter_a_model_a_slip_or_projector_mode(tmp_path):
    answers = year_group()
    save(answers, labelled=False)
    plain = department()
    save(answers.assign(**{"class": answers["class"] + "2"}), "Labelled")
    assert list(department().breakdowns) == [LABEL]
    assert np.allclose(department().judged["mastery"], plain.judged["mastery"])
    assert School().anonymous_course(School().classes()[0].course).labels.empty

    School().set_projector(True)
    app, view = start("department"), department()
    assert "Students" not in [box.label for box in app.selectbox]
    sheets = pd.read_excel(io.BytesIO(department_workbook(view)), None, engine="openpyxl")
    shown = [words(app), department_html(view), class_html(view, "A2"), *sheets]
    assert not [text for text in shown if LABEL in text or "Gaps" in text]

    slips = report(tmp_path, "--slips", tmp_path / "slips.html") / "slips.html"
    assert "Kid A00" in slips.read_text("utf-8")
    assert LABEL not in slips.read_text("utf-8")


def test_projector_mode_takes_any_classs_students_out_of_titles():
    answers = year_group().replace({"name": {"Kid C03": "Zebulon Quux"}})
    save(answers.replace({"item": {"Paper 1 Q6.1": "Zebulon resit"}}))
    assert "Zebulon resit (marks)" in grid(click(start("department"), "c5")).index
    School().set_projector(True)
    shown = grid(click(go(start(), "department"), "c5"))
    assert len(shown) == 11
    assert "Zebulon" not in shown.to_string() + class_html(department(), "A")


def report(folder, *flags, answers=None):
    answers = year_group() if answers is None else answers
    answers[LABEL] = np.where(answers["student"].str[1:].astype(int) % 4 == 0, "Y", "N")
    (folder / "year.csv").write_text(to_csv(answers), encoding="utf-8")
    main(["report", str(folder / "year.csv"), f"--column={LABEL}=label", *map(str, flags)])
    return folder


def test_the_command_writes_reports_that_need_no_network_and_name_no_student(tmp_path):
    odd = {"concepts": {"c3": "=1+1"}, "topics": {"Number": "<img src=x>"}}
    flags = {"department": "all.html", "class-reports": "c.html", "department-workbook": "all.xlsx"}
    outputs = (f"--{flag}={tmp_path / name}" for flag, name in flags.items())
    report(tmp_path, *outputs, answers=year_group().replace(odd))
    pages = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("*.html")}
    assert {name: "B is behind on Shape" in text for name, text in pages.items()} == {
        "all": True,
        "c-A": False,
        "c-B": True,
        "c-C": False,
    }
    for text in pages.values():
        assert "&lt;img src=x&gt;" in text
        assert f"{LABEL}: Y" in text
        assert not re.search(r"<img|<script|<link|https?:|Kid |\bnan\b", text)
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert not [c for sheet in book for row in sheet.rows for c in row if c.data_type == "f"]
    sheets = pd.read_excel(tmp_path / "all.xlsx", None, engine="openpyxl")
    assert sheets["Behind"][["class", "on"]].to_numpy().tolist() == [["B", "Shape"]]
    assert sheets["Marks"]["All"][0] == pytest.approx(year_group()["score"].mean(), abs=1e-4)
    assert sheets["Gaps"]["students"].min() >= 5


def test_the_command_wants_something_to_write_and_a_file_for_each(tmp_path):
    with pytest.raises(SystemExit, match="--out"):
        report(tmp_path)
    with pytest.raises(SystemExit, match="will not do"):
        report(tmp_path, f"--out={tmp_path / 'c-B.html'}", f"--class-reports={tmp_path / 'c.html'}")
