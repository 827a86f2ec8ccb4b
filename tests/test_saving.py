"""“Saved” means saved, whatever another tab has done meanwhile."""

import pandas as pd
import pytest
from builders import built_once, change_named
from driving import answers, click, go, labelled, start, stored, week, words

from kt_core.school import School, edits
from kt_core.school.teaching import note_on, set_groups, set_note

FILE = "Name,Quiz /10,Test /10\nTopic,Ratio,Angles\nAnn Lee,4,2\nBo Roy,6,9\nCy Fox,1,3"
TEST_MARK = 2
"""Ann's, which the Records page offers first."""


@pytest.fixture(autouse=True)
@built_once
def class_id():
    return stored(FILE)


def elsewhere(edit):
    change_named(School(), "7B", "another tab's change", edit)


def saved():
    return School().records(School().classes()[0].id)


def says_saved(app):
    return any(toast.value.startswith("Saved") for toast in app.toast)


def error(app):
    assert not says_saved(app)
    return app.error[0].value.replace("\\", "").replace("\u2060", "")


def test_a_mark_is_saved_after_an_unrelated_change():
    app = start("records")
    app.number_input[0].set_value(7.0)
    elsewhere(lambda now: edits.correct_mark(now, 1, 0.5))
    assert says_saved(click(app, "Correct the mark"))
    assert saved().marks["score"][[1, TEST_MARK]].tolist() == [0.5, 0.7]


def test_a_clash_over_a_mark_is_shown_and_saving_again_settles_it():
    app = start("records")
    app.number_input[0].set_value(7.0)
    elsewhere(lambda now: edits.correct_mark(now, TEST_MARK, 0.5))
    assert "meanwhile saved 5 of 10" in error(click(app, "Correct the mark"))
    assert (app.number_input[0].value, saved().marks["score"][TEST_MARK]) == (7, 0.5)
    assert says_saved(click(app, "Correct the mark"))
    assert saved().marks["score"][TEST_MARK] == 0.7


@pytest.mark.parametrize("value", [12.0, -1.0])
def test_an_impossible_mark_is_refused(value):
    app = start("records")
    app.number_input[0].set_value(value)
    assert "between 0 and the marks available" in error(click(app, "Correct the mark"))
    assert (app.number_input[0].value, saved().marks["score"][TEST_MARK]) == (value, 0.2)


@pytest.mark.parametrize(
    ("page", "button"),
    [
        ("records", "Correct the mark"),
        ("records", "Save dates"),
        ("tags", "Save tags"),
        ("tags", "Save texts"),
        ("students", "Rename the student"),
        ("courses", "Save name and year"),
        ("courses", "Name the course"),
        ("student", "Save the note"),
    ],
)
def test_an_untouched_form_saves_nothing_and_undoes_nothing(page, button):
    app = start(page)
    elsewhere(lambda now: edits.set_excluded(edits.set_tags(now, {1: "Rates"}), [1]))
    elsewhere(lambda now: set_note(edits.correct_mark(now, TEST_MARK, 1), 1, "Overall", "Hi", ""))
    before = School().classes()
    assert "nothing to save" in words(click(app, button))
    assert (says_saved(app), School().classes()) == (False, before)


def test_a_note_joins_another_tabs_verdict_and_clashes_with_its_note():
    app = start("student")
    app.text_area[0].set_value("Mine")
    elsewhere(lambda now: set_note(now, 1, "Overall", "Theirs", "weak"))
    assert "the note “Theirs”" in error(click(app, "Save the note"))
    assert app.text_area[0].value == "Mine"
    assert says_saved(click(app, "Save the note"))
    assert note_on(saved(), 1, "Overall") == {"text": "Mine", "verdict": "weak"}
    assert click(app, "Undo note").text_area[0].value == "Theirs"


def test_a_note_on_a_concept_that_has_gone_is_handed_back():
    app = start("student")
    labelled(app.selectbox, "Concept").select("Ratio").run()
    app.text_area[0].set_value("Took an hour to write")
    elsewhere(lambda now: edits.rename_concepts(now, ["Ratio"], "Rates"))
    assert "Not saved" in error(click(app, "Save the note"))
    assert "Took an hour to write" in words(app)
    assert saved().notes.empty


def test_tags_clash_only_on_the_same_question():
    app = start("tags")
    labelled(app.multiselect, "and also").select("Quiz")
    labelled(app.multiselect, "Give the picked").set_value(["Angles"])
    elsewhere(lambda now: edits.set_tags(now, {1: "Rates", 2: "Shape"}))
    assert "saved Quiz as “Rates”." in error(click(app, "Save tags"))
    assert says_saved(click(app, "Save tags"))
    assert saved().questions["concepts"].tolist() == ["Angles", "Shape"]


def test_a_form_shows_what_is_saved_when_its_page_is_opened_again():
    app = start("records")
    elsewhere(lambda now: edits.correct_mark(now, TEST_MARK, 0.5))
    assert go(go(app, "tags"), "records").number_input[0].value == 5


def test_renaming_a_concept_that_has_gone_is_refused():
    app = start("curriculum")
    labelled(app.multiselect, "These concepts").select("Ratio")
    labelled(app.text_input, "become").set_value("Number")
    elsewhere(lambda now: edits.rename_concepts(now, ["Ratio"], "Rates"))
    assert "still has" in error(click(app, "Rename"))
    assert set(answers()["concepts"]) == {"Rates", "Angles"}


def test_groups_from_another_tab_are_not_replaced_unseen():
    app = week("Groups")
    app.multiselect[0].select("Ann Lee").run()
    theirs = pd.DataFrame({"team": [2, 1, 2], "concept": "Ratio"}, [1, 2, 3])
    elsewhere(lambda now: set_groups(now, theirs))
    assert "other groups" in error(click(app, "Move and keep"))
    assert says_saved(click(app, "Move and keep"))
    assert saved().group_members.set_index("person")["team"].to_dict() == {1: 1, 2: 1, 3: 2}
