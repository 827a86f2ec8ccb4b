"""The Student page."""

import pytest
from browsing import server, settle
from builders import papers
from driving import STUDENT_TABS, click, figures, go, labelled, start, stored, tab, words
from playwright.sync_api import expect

from kt_core import make_tracer, read_gradebook
from kt_core.gradebooks.export import to_csv
from kt_core.school import School
from kt_core.simulation.demo_course import save_demo


@pytest.fixture
def thin():
    """Forty-eight concepts in eight topics. A00 has no mark on c7."""
    answers = papers([[0.3, 0.5, 0.7, 0.85] * 12] * 2, questions=1, students=12, marks=3)
    answers["topics"] = "Topic " + (answers["concepts"].str[1:].astype(int) // 6).astype("str")
    answers = answers.query("student != 'A00' or concepts != 'c7'").drop(columns=["week", "class"])
    stored(read_gradebook(to_csv(answers).encode()))
    return answers


def opened(student, subject):
    return start("student", student=student, concept=subject)


def test_marks_come_first_then_one_sentence_then_both_explanations_unfolded(with_demo):
    app = opened("D02", "Ratio")
    order = [part.type for part in app.main if part.type in ("subheader", "text", "plotly_chart")]
    assert order[:4] == ["subheader", "text", "plotly_chart", "plotly_chart"]
    assert app.main.subheader[0].value.startswith("4 of 25 marks")
    assert app.main.text[0].value.replace("Ben K.", "Ben").count(".") == 1
    assert "fidelity" not in words(app)


def test_a_topic_is_explained_and_opens_into_its_concepts(thin):
    app = opened("A03", "Topic 1")
    mastery = make_tracer().fit(thin).topic_mastery(thin).set_index(["student", "topic"])["mastery"]
    _, bars, ends = figures(app)[0]["data"]
    assert ends["x"][0] + sum(bars["x"]) == pytest.approx(100 * mastery["A03", "Topic 1"], abs=0.5)
    assert f"A03 is at {ends['x'][1]:.0f}% on Topic 1" in words(app)
    assert "of 36 marks" in app.main.subheader[0].value
    assert "on c8" in words(next(b for b in app.button if " c8 " in b.label).click().run())
    rows = figures(tab(app, "Whole record"))[2]["layout"]["yaxis"]["ticktext"]
    assert len(rows) == 1 + 8 + 6
    assert "on Topic 1" in words(click(app, "Topic 1"))


def test_a_cell_that_is_not_assessed_has_no_empty_tabs(thin):
    app = opened("A00", "c7")
    assert "Not assessed" in words(app)
    assert "To find out, ask" in words(app)
    assert not app.tabs
    labelled(app.selectbox, "Student").select("A01").run()
    assert [found.label for found in app.tabs] == STUDENT_TABS


@pytest.mark.parametrize("address", [{"student": "999", "on": "1"}, {"class": "x", "on": "-1"}])
def test_an_address_that_means_nothing_opens_the_first_student(with_demo, address):
    app = start(None)
    app.query_params.update(address)
    selector = labelled(go(app, "student").selectbox, "Student")
    assert selector.index == 0


def test_a_reload_keeps_the_student_and_the_address_names_nobody(page, tmp_path):
    school = School(folder=tmp_path / "classes")
    school.mark_opened(demo := save_demo(school))
    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}/student")
        student = page.get_by_role("combobox", name="Student")
        student.click()
        page.get_by_role("option", name="Ben K.").click()
        settle(page)
        page.get_by_role("button", name="Proportion").click()
        expect(page.get_by_text("Ben K. is at")).to_contain_text("on Proportion")
        assert all(pair.split("=")[1].isdigit() for pair in page.url.split("?")[1].split("&"))

        # Meanwhile another tab opens another class.
        school.mark_opened(next(info.id for info in school.classes() if info.id != demo))
        page.reload()
        expect(page.get_by_text("Ben K. is at")).to_contain_text("on Proportion")

        page.get_by_role("button", name="For parents").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="This student’s page").click()
        assert download.value.path().read_text("utf-8").count("<h1><bdi>Ben K.") == 1
