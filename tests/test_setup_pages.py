"""The Set-up pages and the sidebar."""

from datetime import date

import pytest
from builders import built_once, merged
from driving import click, go, labelled, start, stored, words

from kt_core.school import NewCourse, School, edits, students
from kt_core.school.classes import with_class
from kt_core.school.curriculum import Concept, curriculum_of, set_curriculum

FILE = "Name,Quiz /10,Test /10\nTopic,Ratio,Angles\nAnn Lee,4,2\nBo Roy,6,9\nCy Fox,1,3"
ANN, BO = 1, 2


@pytest.fixture(autouse=True)
@built_once
def class_id():
    return stored(FILE)


def info(name="7B"):
    return next(info for info in School().classes() if info.name == name)


def saved(name="7B"):
    return School().records(info(name).id)


def elsewhere(edit, name="7B"):
    School().change(info(name).id, "another tab's change", edit)


def second_class(name="7C"):
    School().change_course(info().course, "new class", lambda now: with_class(now, name))
    School().mark_opened(info().id)
    return info(name).id


def said(app):
    return words(app).replace("\\", "").replace("\u2060", "")


def save_table(app, button, edited=None, added=(), deleted=(), table=0):
    """AppTest cannot type in a table, so this gives it what the browser would send."""
    state = {"edited_rows": edited or {}, "added_rows": list(added), "deleted_rows": list(deleted)}
    app.session_state[app.data_editor[table].key] = state
    return click(app, button)


def test_concepts_are_added_renamed_and_moved_in_one_table():
    edited = {0: {"name": "Sharing", "topic": "Number"}, 1: {"prerequisites": "ratio; Turns"}}
    save_table(start("curriculum"), "Save the curriculum", edited, [{"name": "Turns", "order": 1}])
    assert curriculum_of(saved()) == [
        Concept("Turns"),
        Concept("Sharing", "Number"),
        Concept("Angles", "", ("Sharing", "Turns")),
    ]
    assert saved().questions["concepts"].tolist() == ["Sharing", "Angles"]


def test_only_a_concept_that_no_question_tests_can_be_deleted():
    elsewhere(
        lambda now: set_curriculum(now, [Concept("Turns"), Concept("Angles", "", ("Turns",))])
    )
    app = start("curriculum")
    assert "Questions test “Angles”" in said(save_table(app, "Save the curriculum", deleted=[1]))
    save_table(app, "Save the curriculum", deleted=[0])
    assert curriculum_of(saved()) == [Concept("Angles"), Concept("Ratio")]


def test_two_tabs_edits_of_the_curriculum_are_joined_unless_they_clash_or_make_a_cycle():
    app = start("curriculum")
    theirs = [Concept("Ratio", "Number"), Concept("Angles", "Shape", ("Ratio",))]
    elsewhere(lambda now: set_curriculum(now, theirs))
    save_table(app, "Save the curriculum", {0: {"prerequisites": "Angles"}})
    assert "“Ratio” needs “Angles”, which needs “Ratio”" in said(app)
    mine = {0: {"topic": "Proportion"}}
    assert "saved “Number” as the topic" in said(save_table(app, "Save the curriculum", mine))
    save_table(app, "Save the curriculum", mine)
    assert curriculum_of(saved()) == [Concept("Ratio", "Proportion"), theirs[1]]


def test_a_curriculum_is_imported_after_a_preview():
    app = start("curriculum")
    text = b"Topic,Concept,Prerequisites\nNumber,Tables,\nNumber,Ratio,Tables"
    app.file_uploader[0].set_value(("scheme.csv", text, "text/csv")).run()
    assert "adds 1 concept and changes 1" in said(app)
    click(app, "Import the curriculum")
    assert curriculum_of(saved())[1] == Concept("Ratio", "Number", ("Tables",))


def test_a_question_gets_its_text_and_then_a_concept_from_three():
    second_class()
    elsewhere(lambda now: merged("Name,Mock /5\nAnn Lee,3", records=now).records)
    app = start("tags")
    assert "A change here holds for 7B, 7C." in said(app)
    typed = {"text": "Share $20$ in the ratio $2:3$", "answer": "8 and 12", "link": "ftp://a.org"}
    assert "must start with https" in said(save_table(app, "Save texts", {2: typed}, table=1))
    typed["link"] = "https://example.org/q"
    save_table(app, "Save texts", {2: typed}, table=1)
    assert saved("7C").questions.loc[3, list(typed)].to_dict() == typed
    assert app.pills[0].options[0] == "Ratio"
    app.pills[0].set_value(["Ratio"])
    click(app, "Save these choices")
    assert saved().questions["concepts"][3] == "Ratio"


def test_a_student_moves_with_their_marks_and_comes_back():
    target, app = second_class(), start("students")
    labelled(app.selectbox, "Move to").select(target).run()
    click(app, "Move the student")
    assert saved("7C").answers()["score"].tolist() == [0.4, 0.2]
    assert app.sidebar.caption[0].value == "2 students, 4 marks"
    assert labelled(app.selectbox, "Student").options[-1] == "Ann Lee (now in 7C)"
    click(app, "Bring back")
    assert (len(saved().on_roll), len(saved("7C").on_roll)) == (3, 0)


def test_a_move_to_another_course_says_what_to_do():
    other = stored("Name,Quiz\nDi Ng,1", "8A")
    School().mark_opened(info().id)
    app = start("students")
    labelled(app.selectbox, "Move to").select(other).run()
    assert "join their courses" in said(app)
    assert labelled(app.button, "Move the student").disabled


def test_students_leave_return_join_and_get_names_and_labels():
    app = click(start("students"), "Mark as left")
    assert ANN not in saved().on_roll
    click(app, "Bring back")
    labelled(app.text_input, "Name").set_value("Ann Park")
    elsewhere(lambda now: students.rename_student(now, ANN, "Annie Lee"))
    assert "meanwhile saved “Annie Lee”" in said(click(app, "Rename the student"))
    click(app, "Rename the student")
    labelled(app.text_input, "Full name").set_value("Di Ng")
    click(app, "Add the student")
    assert sorted(saved().names[saved().on_roll]) == ["Ann Park", "Bo Roy", "Cy Fox", "Di Ng"]
    labelled(app.text_input, "Label").set_value("Name")
    labelled(app.multiselect, "For").set_value([1, 2])
    click(app, "Give the label")
    save_table(app, "Save labels", {0: {"label:Name": None}, 3: {"label:Name": "N"}})
    assert saved().labels.to_numpy().tolist() == [[2, "Name", "Y"], [4, "Name", "N"]]


def test_records_in_two_classes_are_merged_into_one_of_them():
    target = second_class()
    elsewhere(lambda now: merged("Name,Mock\nAnnie Li,1", records=now).records, "7C")
    app = start("students")
    labelled(app.selectbox, "The other record").select(4).run()
    labelled(app.selectbox, "The class that").select(target).run()
    click(app, "Merge it")
    assert saved("7C").answers()["name"].tolist() == ["Ann Lee"] * 3
    assert ANN not in saved().on_roll


def test_erasure_names_its_classes_and_takes_a_namesake_only_if_told():
    School().move_student(info().id, ANN, second_class(), None)
    for name in ("8A", "8B"):
        stored("Name,Quiz\nAnn Lee,1\nEd Oak,0", name)
    School().mark_opened(info("7C").id)
    app = start("students")
    labelled(app.checkbox, "I want to erase").check().run()
    assert "Ann Lee will be erased from 7B, 7C." in said(app)
    labelled(app.checkbox, "Also erase the one in 8A").check().run()
    click(app, "Erase the student")
    assert not app.error
    having = [c.name for c in School().classes() if "Ann Lee" in set(saved(c.name).names)]
    assert having == ["8B"]


def test_correcting_the_mark_of_a_student_just_erased_says_so():
    app = start("records")
    app.number_input[0].set_value(7.0)
    School().erase_student(info().id, ANN)
    assert "has been erased in another window" in click(app, "Correct the mark").toast[0].value
    assert saved().marks["score"].tolist() == [0.6, 0.9, 0.1, 0.3]


def test_correcting_the_mark_of_a_student_just_merged_says_so():
    app = start("records")
    app.number_input[0].set_value(7.0)
    elsewhere(lambda now: students.merge_into_class(now, BO, ANN, info().id))
    assert "has been merged in another window" in said(click(app, "Correct the mark"))
    assert 0.7 not in saved().marks["score"].tolist()


def test_a_mark_is_redated_removed_and_added():
    app = start("records")
    labelled(app.date_input, "Date").set_value(date(2026, 9, 7))
    click(app, "Correct the mark")
    assert saved().marks["time"].dropna().dt.date.to_dict() == {2: date(2026, 9, 7)}
    elsewhere(lambda now: edits.correct_mark(now, 2, 0.5))
    assert "meanwhile saved 5 of 10" in said(click(app, "Remove the mark"))
    click(app, "Remove the mark")
    assert len(saved().marks) == 5
    labelled(app.number_input, "Mark, out of 10").set_value(8.0)
    click(app, "Add the mark")
    assert saved().answers().query("name == 'Ann Lee'")["score"].tolist() == [0.4, 0.8]


def test_a_sitting_is_reordered_retitled_and_deleted():
    app = save_table(start("records"), "Save dates", {1: {"position": 1, "kind": "practice"}})
    assert saved().answers().iloc[0][["item", "kind"]].tolist() == ["Test", "practice"]
    labelled(app.text_input, "gets the title").set_value("Ratio check")
    click(app, "Rename the assessment")
    labelled(app.selectbox, "Assessment to delete").select(2).run()
    click(app, "Delete the assessment")
    assert set(saved().answers()["item"]) == {"Ratio check"}


def test_courses_are_joined_with_the_papers_that_the_teacher_says_are_one():
    stored("Name,Quiz /10,Test /10\nDi Ng,5,5", "7C")
    School().mark_opened(info().id)
    app = start("courses")
    labelled(app.selectbox, "The other course").select(info("7C").course).run()
    labelled(app.checkbox, "Quiz").check().run()
    click(app, "Join the courses")
    labelled(app.text_input, "Course name").set_value("Year 7")
    click(app, "Name the course")
    assert info("7C").course_name == "Year 7"
    assert saved("7C").answers()[["item", "concepts"]].to_numpy().tolist() == [
        ["Quiz", "Ratio"],
        ["Test (2)", ""],
    ]
    stored("Name,Quiz /10,Test /10,Mock /10\nDi Ng,5,5,9", "7C")
    assert saved("7C").answers()["item"].tolist() == ["Quiz", "Test (2)", "Mock"]


def test_a_new_year_has_empty_classes_whose_pages_work_and_the_old_are_out_of_the_way():
    second_class()
    app, other = start("courses"), start("courses")
    for tab in (app, other):
        labelled(tab.text_input, "Year that ends").set_value("2026")
        labelled(tab.text_input, "New year").set_value("2027")
        click(tab, "Start the new year")
    assert "Another window has changed" in said(other)
    assert sorted((c.name, c.year, c.archived) for c in School().classes()) == [
        (name, year, year == "2026") for name in ("7B", "7C") for year in ("2026", "2027")
    ]
    assert (len(saved().students), len(saved().questions)) == (0, 2)
    for page in ("week", "heatmap", "curriculum", "tags", "students", "records", "courses"):
        assert not go(app, page).error
    assert app.sidebar.selectbox[0].options == ["7B", "7C"]
    labelled(app.checkbox, "List archived").check().run()
    assert app.sidebar.selectbox[0].options[2:] == ["7B · 2026 archived", "7C · 2026 archived"]
    app.sidebar.selectbox[0].select(1).run()
    assert "Rename one of them" in said(click(app, "Bring back from the archive"))
    labelled(app.text_input, "Name").set_value("Old 7B")
    click(click(app, "Save name and year"), "Bring back from the archive")
    assert not info("Old 7B").archived


def test_the_sidebar_lists_classes_in_natural_order_with_their_courses():
    def course(*names):
        return lambda now: with_class(with_class(now, names[0]), names[1])

    changes = {NewCourse("Year 10"): course("X10", "X2"), NewCourse("Year 9"): course("9M2", "9M1")}
    School().change_courses("upload", changes)
    options = start("courses").sidebar.selectbox[0].options
    assert options == ["7B", "9M1 · Year 9", "9M2 · Year 9", "X2 · Year 10", "X10 · Year 10"]


def test_looking_back_is_said_above_the_page():
    app = start()
    assert "Looking back" not in said(app)
    labelled(app.selectbox, "As of").select("After Quiz").run()
    assert "Looking back to just after Quiz" in said(go(app, "student"))
    assert "Looking back" not in said(click(app, "Back to today"))
