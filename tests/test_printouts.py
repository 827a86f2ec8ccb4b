"""The printouts as PDFs from Chromium and Firefox, and the workbook as LibreOffice opens it."""

import io

import pandas as pd
import pytest
from builders import papers
from driving import view_of
from printing import PAPERS, firefox, in_libreoffice, sheets

from dashboard.reports.handouts import handouts_html
from dashboard.reports.parents import parents_html
from dashboard.reports.plan import plan_html
from dashboard.reports.starter import starter_html
from dashboard.reports.tables import mastery_table, mastery_workbook
from kt_core.school import School
from kt_core.school.assessments import set_again
from kt_core.school.combining import records_of
from kt_core.school.scales import Scale, with_scale
from kt_core.simulation.demo_course import save_demo
from kt_core.simulation.students import simulate_class
from kt_core.wording import percent

LONG = " and what may be deduced from it in unfamiliar contexts with MANY WORDY DEMANDS"
SURNAME = "Montgomery-Featherstonehaugh"
STUDENTS = 6

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def crowded():
    """More of everything than a page has room for, and all of it with long names."""
    answers = papers([[0.3, 0.8] * 14] * 24, questions=1, students=STUDENTS, marks=12)
    homework = answers["week"] % 4 == 0
    answers = answers.assign(
        name=f"Wilhelmina {SURNAME} " + answers["student"],
        topics="Topic " + (answers["concepts"].str[1:].astype(int) // 2).astype("str") + LONG,
        concepts=answers["concepts"] + LONG,
        item=answers["item"] + LONG,
        assessment=answers["assessment"].mask(homework, "HW " + answers["assessment"]) + LONG,
    )
    undone = homework & (answers["student"] == "A00")
    return view_of(records_of(answers[~undone].drop(columns=["week", "class"])))


@pytest.fixture(scope="module")
def firefox_pdf(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as pdf:
        yield pdf


@pytest.fixture(params=["Chromium", "Firefox"])
def printed(request):
    """A function from HTML and a paper's name to the text on each sheet."""
    if request.param == "Firefox":
        pdf = request.getfixturevalue("firefox_pdf")
        return lambda html, paper: sheets(pdf(html, paper))
    page = request.getfixturevalue("page")

    def in_chromium(html, paper):
        page.set_content(html)
        return sheets(page.pdf(format=paper))

    return in_chromium


def test_each_page_for_parents_is_one_sheet_about_one_student(printed, crowded):
    html, ids = parents_html(crowded), crowded.names.index
    for paper in PAPERS:
        found = printed(html, paper)
        assert [[student for student in ids if student in sheet] for sheet in found] == [
            [student] for student in ids
        ]
        for heading in ("Tests and quizzes", "Topics", "Homework", "Strengths", "not a grade"):
            assert all(heading in sheet for sheet in found)


def test_no_slip_is_cut_across_two_sheets(printed, crowded):
    for paper in PAPERS:
        found = printed(handouts_html(crowded), paper)
        assert len(found) > 1
        assert sum(sheet.count(SURNAME) for sheet in found) == STUDENTS
        assert all(sheet.count(SURNAME) == sheet.count("not a grade") for sheet in found)


def test_a_plan_that_fills_its_room_is_one_sheet(printed):
    answers = simulate_class(students=100, concepts=20, planted=-0.2).answers
    answers["name"] = f"Wilhelmina {SURNAME} " + answers["student"]
    answers["concepts"] += LONG
    html = plan_html(view_of(records_of(answers)))
    assert "more on This week" in html
    for paper in PAPERS:
        (sheet,) = printed(html, paper)
        assert "not for grading" in sheet


def test_a_starter_has_its_questions_on_one_sheet_and_its_answers_on_another(printed):
    records = School().records(save_demo(School()))
    bank = records.questions
    ids = bank.index[bank["concepts"].isin(["Fractions", "Probability"])][[0, 3, -3, -4, -5]]
    html = starter_html(set_again(records, "Starter", ids), "Starter", simulated=True)
    for paper in PAPERS:
        questions, answers = printed(html, paper)
        assert "no rain" in questions
        assert ("0.45" in questions, "0.45" in answers) == (False, True)
        assert "$" not in questions + answers


@pytest.mark.parametrize("scale", [Scale(), Scale.numbered(1, 4, meets=3)], ids=["%", "levels"])
def test_libreoffice_shows_the_workbooks_figures_and_runs_none_of_its_text(scale, tmp_path):
    odd = ["=1+1", "{=SUM(A1)}", "+44 🙂", "ليلى", "@cmd", "0042"]
    answers = papers([[0.4, 0.8]] * 2, students=len(odd), marks=4).drop(columns=["week", "class"])
    answers["name"] = answers["student"].str[1:].astype(int).map(odd.__getitem__)
    view = view_of(with_scale(records_of(answers.replace({"c0": "=2*3"})), scale))
    shown = in_libreoffice(mastery_workbook(view), tmp_path)
    assert set(shown) >= {"Mastery", "Verdicts", "Marks", "Details", "About"}
    grid = pd.read_csv(io.StringIO(shown["Mastery"]), dtype="str", index_col=0)
    assert (set(grid.index), list(grid)) == (set(odd), ["Overall", "=2*3", "c1"])
    for row in mastery_table(view).itertuples():
        figure = scale.figure(row.mastery) if scale.levels else percent(row.mastery)
        assert grid.loc[row.name, row.concept] == figure
