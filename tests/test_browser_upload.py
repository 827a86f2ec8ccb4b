"""Choosing a class and changing a column's role, in Chromium."""

from browsing import save, server, settle, upload
from playwright.sync_api import expect
from spreadsheets import DEPARTMENT, workbook


def test_a_class_is_chosen_and_a_role_is_changed_in_the_preview(page, tmp_path):
    (tmp_path / "test.xlsx").write_bytes(workbook(DEPARTMENT))
    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}")
        upload(page, tmp_path / "test.xlsx")
        page.get_by_role("combobox", name="2 classes").click()
        page.get_by_role("option", name="9A (3 students)").click()
        expect(page.get_by_text("6 marks for 3 students on 2 questions")).to_be_visible()
        settle(page)

        # The table is drawn on a canvas, so go from its first cell to Q2's role by keyboard.
        page.get_by_test_id("stDataFrame").first.click(position={"x": 30, "y": 50})
        for key in (*["ArrowDown"] * 4, "ArrowRight", "Enter"):
            page.wait_for_timeout(100)
            page.keyboard.press(key)
        page.get_by_role("option", name="Other (left out)").click()
        expect(page.get_by_text("3 marks for 3 students on 1 question")).to_be_visible()
        save(page)
        expect(page.get_by_text("3 students, 3 marks")).to_be_visible()
