"""In real Chromium: the Set-up pages' tables, and the sidebar by keyboard."""

from browsing import server, settle, type_in_table, visit
from builders import change_named, merged
from playwright.sync_api import expect

from kt_core.school import School
from kt_core.school.curriculum import Concept, curriculum_of
from kt_core.school.teaching import set_note

FILE = "Name,Quiz /10,Test /10\nTopic,Ratio,Angles\nAnn Quux,4,2\nBo Roy,6,9"


def test_setting_up_a_class_while_another_tab_saves(page, tmp_path):
    school = School(folder=tmp_path / "classes")
    change_named(school, "7B", "upload", lambda now: merged(FILE, records=now).records)

    def press(button, answer):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_text(answer).first).to_be_visible()
        settle(page)

    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}/curriculum")
        expect(page.get_by_role("button", name="Save the curriculum")).to_be_visible()
        settle(page)
        page.get_by_role("slider", name="Standard").focus()
        for _ in range(3):
            page.keyboard.press("ArrowRight")
            page.wait_for_timeout(500)
            settle(page)
        assert school.classes()[0].criteria.standard == 0.85

        type_in_table(page, 1, 3, "ratio", first=80)
        school.change(1, "note", lambda now: set_note(now, 1, "Ratio", "Close", ""))
        press("Save the curriculum", "Saved: change of curriculum")
        assert curriculum_of(school.records(1)) == [
            Concept("Ratio"),
            Concept("Angles", "", ("Ratio",)),
        ]

        visit(page, "Records")
        page.get_by_role("spinbutton", name="Should be").fill("7")
        school.erase_student(1, 1)
        expect(page.get_by_text("has been erased in another window")).to_be_visible()
        settle(page)
        expect(page.get_by_role("spinbutton", name="Should be")).to_have_value("9")
        assert school.records(1).marks["score"].tolist() == [0.6, 0.9]
